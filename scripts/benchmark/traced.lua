-- One of sysbench's own workloads, with a line in a file for each attempt at a transaction: when its
-- first write began and when it ended, in seconds of the Unix epoch, and its error code or 0.

local ffi = require("ffi")
ffi.cdef("int gettimeofday(long *time, void *zone);")

require(os.getenv("WORKLOAD"))

local trace = assert(io.open(os.getenv("TRACE"), "a"))
trace:setvbuf("line")

local time = ffi.new("long[2]")
local function now()
   ffi.C.gettimeofday(time, nil)
   return tonumber(time[0]) + tonumber(time[1]) / 1e6
end

local writes_began

local function record(code)
   local ended = now()
   trace:write(string.format("%.6f %.6f %d\n", writes_began or ended, ended, code))
   writes_began = nil
end

local first_write = execute_index_updates
function execute_index_updates()
   writes_began = now()
   first_write()
end

local transaction = event
function event()
   transaction()
   record(0)
end

function sysbench.hooks.before_restart_event(failure)
   record(failure.sql_errno)
   con:query("ROLLBACK")
end
