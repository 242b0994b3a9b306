-- What an application does with orders, in the text protocol. --kind picks the event.

sysbench.cmdline.options = {
   table_size = { "Orders", 10000 },
   kind = { "The name of one of `events`", "insert" },
}

local CITIES, WAITING_JOBS, ROWS_PER_INSERT = 50, 100, 1000
local STATES = { "open", "taken", "done", "done", "done", "done", "cancelled" }
local WORDS = {}
for word in ([[the please at to call door when you arrive left right gate main entrance behind near
   station airport hotel two three bags child seat wait outside blue building second floor thanks
   running late park street corner opposite bakery ring bell dog friendly wheelchair needed quiet
   ride terminal arrivals north south side parking lot pharmacy school office tower lobby]]):gmatch("%S+") do
   WORDS[#WORDS + 1] = word
end

local INSERT = "INSERT INTO orders (rider_id, driver_id, city_id, state, fare, created, code, address, note) VALUES "
local TABLES = {
   "cities (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL)",
   "riders (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, city_id INT NOT NULL)",
   [[orders (id BIGINT AUTO_INCREMENT PRIMARY KEY, rider_id INT NOT NULL, driver_id INT NOT NULL,
      city_id INT NOT NULL, state VARCHAR(12) NOT NULL, fare DECIMAL(8,2) NOT NULL, created DATETIME NOT NULL,
      code CHAR(12) NOT NULL, address VARCHAR(120) NOT NULL, note TEXT NOT NULL,
      KEY (rider_id), KEY (driver_id), KEY (city_id, created), KEY (state, created), KEY (code))]],
   "counters (id INT PRIMARY KEY, n BIGINT NOT NULL)",
   "jobs (id BIGINT AUTO_INCREMENT PRIMARY KEY, payload TEXT NOT NULL)",
}

local connection
local random = sysbench.rand.uniform

local function riders() return math.ceil(sysbench.opt.table_size / 10) end

-- The first words of the list are the most common.
local function words(count)
   local picked = {}
   for place = 1, count do picked[place] = WORDS[random(1, random(1, #WORDS))] end
   return table.concat(picked, " ")
end

local function order(created)
   return string.format("(%d, %d, %d, '%s', %d.%02d, '%s', '%s', '%d %s', '%s')",
      random(1, riders()), random(1, math.ceil(riders() / 10)), random(1, CITIES), STATES[random(1, #STATES)],
      random(3, 90), random(0, 99), os.date("!%F %T", created), sysbench.rand.string("@@@-########"),
      random(1, 300), words(4), words(random(0, 30)))
end

local function fill(start, count, row)
   for first = 1, count, ROWS_PER_INSERT do
      local rows = {}
      for id = first, math.min(first + ROWS_PER_INSERT - 1, count) do rows[#rows + 1] = row(id) end
      connection:query(start .. table.concat(rows, ", "))
   end
end

local function query(sql, ...) return connection:query(sql:format(...)) end

local events = {}

function events.insert() connection:query(INSERT .. order(os.time())) end

function events.orm()
   local rider, id = random(1, riders()), random(1, sysbench.opt.table_size)
   query("SELECT riders.id, riders.name, riders.city_id FROM riders WHERE riders.id = %d LIMIT 1", rider)
   query("SELECT o.id, o.state, o.fare, o.created FROM orders o WHERE o.rider_id = %d ORDER BY o.id DESC LIMIT 10", rider)
   query("SELECT o.*, r.name FROM orders o INNER JOIN riders r ON r.id = o.rider_id WHERE o.id = %d", id)
   query([[SELECT o.id, o.fare, r.name, c.name FROM orders o INNER JOIN riders r ON r.id = o.rider_id
      LEFT JOIN cities c ON c.id = o.city_id WHERE o.rider_id = %d AND o.state = 'done']], random(1, riders()))
   if random(1, 5) == 1 then query("UPDATE orders SET note = '%s' WHERE orders.id = %d", words(8), id) end
   query("COMMIT")
end

function events.count() query("SELECT COUNT(*) FROM orders") end

-- What a table's first count costs: a hint makes it read the rows each time.
function events.count_rows() query("SELECT COUNT(*) FROM orders FORCE INDEX (rider_id)") end

function events.count_where() query("SELECT COUNT(*) FROM orders WHERE state = 'done'") end

function events.sum() query("SELECT SUM(fare) FROM orders") end

function events.group_by() query("SELECT state, city_id, COUNT(*), SUM(fare) FROM orders GROUP BY state, city_id") end

function events.hot_row() query("UPDATE counters SET n = n + 1 WHERE id = 1") end

function events.queue()
   query("INSERT INTO jobs (payload) VALUES ('%s')", words(10))
   query("BEGIN")
   local job = query("SELECT id, payload FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED"):fetch_row()
   if job then query("DELETE FROM jobs WHERE id = %s", job[1]) end
   query("COMMIT")
end

function prepare()
   thread_init()
   for _, definition in ipairs(TABLES) do query("CREATE TABLE %s", definition) end
   local start = os.time() - sysbench.opt.table_size
   fill("INSERT INTO cities VALUES ", CITIES, function(id) return ("(%d, '%s')"):format(id, words(1)) end)
   fill("INSERT INTO riders VALUES ", riders(), function(id)
      return ("(%d, '%s', %d)"):format(id, words(2), random(1, CITIES))
   end)
   fill(INSERT, sysbench.opt.table_size, function(id) return order(start + id) end)
   fill("INSERT INTO jobs (payload) VALUES ", WAITING_JOBS, function() return ("('%s')"):format(words(10)) end)
   query("INSERT INTO counters VALUES (1, 0)")
end

function thread_init()
   connection = sysbench.sql.driver():connect()
   if sysbench.opt.kind == "orm" then query("SET autocommit = 0") end
end

function event() events[sysbench.opt.kind]() end
