-- Applies batches to one partition. writes.rs describes the arguments and the reply.
local hash, sub, byte = KEYS[1], string.sub, string.byte
local FENCED, EXPIRED = -1, -2

local taken = 0
local function take()
  taken = taken + 1
  return ARGV[taken]
end

-- Numbers stay strings of eight bytes: Lua's own hold only 53 bits, and its `<` may follow a locale.
local function numbers(text)
  return sub(text, 1, 8), sub(text, 9, 16), sub(text, 17, 24), sub(text, 25, 32), sub(text, 33, 40)
end

local function is_below(left, right)
  for place = 1, 8 do
    local mine, theirs = byte(left, place), byte(right, place)
    if mine ~= theirs then return mine < theirs end
  end
  return false
end

local function higher(left, right) return is_below(left, right) and right or left end

local function successor(number)
  for place = 8, 1, -1 do
    local digit = byte(number, place)
    if digit < 255 then
      return sub(number, 1, place - 1) .. string.char(digit + 1) .. string.rep('\0', 8 - place)
    end
  end
  return number
end

local function holds(from, to, version)
  if to == '' then return sub(redis.call('HGET', hash, from) or '', 1, 8) == version end
  repeat
    local page = redis.call('HRANGEBYLEX', hash, from, to, 'LIMIT', 0, 100)
    for place = 2, #page, 2 do
      if page[place] ~= '' and is_below(version, page[place]) then return false end
    end
    from = #page == 200 and '(' .. page[199]
  until not from
  return true
end

local keeper, log_prefix, log_suffix = take(), take(), take()
local heading = redis.call('HGET', hash, 'heading')
if not heading or sub(heading, 33) ~= keeper then return { heading } end
local version, clock, horizon, fence = numbers(heading)
local changes, reply = {}, { heading }

local function apply()
  local begun, schema_version, least_clock, least_horizon, least_fence = numbers(take())
  local checks, puts, deletes = tonumber(take()), tonumber(take()), tonumber(take())
  local decides = take() == '1'
  if is_below(schema_version, fence) then return FENCED end
  if is_below(begun, horizon) then return EXPIRED end
  for position = 0, checks - 1 do
    if not holds(take(), take(), take()) then return position end
  end
  version, clock = successor(version), higher(clock, least_clock)
  horizon, fence = higher(horizon, least_horizon), higher(fence, least_fence)
  if decides then clock = successor(clock) end
  local mark = version .. clock
  for _ = 1, puts do
    local field = take()
    changes[field] = mark .. take()
  end
  for _ = 1, deletes do changes[take()] = '' end
  if decides then changes[log_prefix .. clock .. log_suffix] = mark .. take() end
  changes.heading = mark .. horizon .. fence .. keeper
  return mark
end

while taken < #ARGV do
  local length = tonumber(take())
  local last = taken + length
  reply[#reply + 1] = apply()
  taken = last
end
if not changes.heading then return reply end

local fields, emptied = {}, {}
for field, value in pairs(changes) do
  fields[#fields + 1] = field
  fields[#fields + 1] = value
  if value == '' then emptied[#emptied + 1] = field end
end
redis.call('HSET', hash, unpack(fields))
if #emptied > 0 then redis.pcall('HDEL', hash, unpack(emptied)) end
reply[1] = changes.heading
return reply
