-- The counterpart of oltp_point_select: one prepared statement, which draws an id.

sysbench.cmdline.options = { table_size = { "Unused", 0 } }

function thread_init()
   connection = sysbench.sql.driver():connect()
   statement = connection:prepare("SELECT NEXTVAL(ids)")
end

function event()
   statement:execute()
end
