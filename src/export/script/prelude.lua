-- Runs before a script. It removes what reaches outside, makes the rest give the same results on every run, and
-- charges steps for the loops inside C functions. It calls only locals, since a script may replace any global.

local append, log, spend, stop_for_memory = ...
local error, rawget, select, tonumber, type = error, rawget, select, tonumber, type
local getmetatable, setmetatable, next, pcall, tostring = getmetatable, setmetatable, next, pcall, tostring
local find, format, gsub, rep = string.find, string.format, string.gsub, string.rep
local concat, insert, move, remove = table.concat, table.insert, table.move, table.remove
local pack, sort, unpack = table.pack, table.sort, table.unpack
local min, randomseed = math.min, math.randomseed

for _, name in ipairs({ "collectgarbage", "dofile", "load", "loadfile", "require", "warn" }) do
  _G[name] = nil
end
string.dump = nil

local function expect(kind, value, name)
  if type(value) ~= kind then
    error(format("bad argument to '%s' (%s expected, got %s)", name, kind, type(value)))
  end
end

local function metamethod(value, name)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, name) or nil
end

-- Limits

local function unless_out_of_memory(succeeded, ...)
  if not succeeded and ... == "not enough memory" then stop_for_memory() end
  return succeeded, ...
end

function _G.pcall(...)
  return unless_out_of_memory(pcall(...))
end

local function handled(handler, succeeded, ...)
  if succeeded then return true, ... end
  return false, (select(2, unless_out_of_memory(pcall(handler, ...))))
end

-- Lua would call the handler from inside the hook that counts steps, where steps are not counted.
function _G.xpcall(action, handler, ...)
  expect("function", handler, "xpcall")
  return handled(handler, unless_out_of_memory(pcall(action, ...)))
end

-- Steps are not counted in a finalizer either, and both it and a weak table show when the collector runs.
function _G.setmetatable(value, metatable)
  if type(metatable) == "table" and (rawget(metatable, "__gc") ~= nil or rawget(metatable, "__mode") ~= nil) then
    error("__gc and __mode are not available in an exporter")
  end
  return (setmetatable(value, metatable))
end

-- In floats, which do not wrap around. An argument of the wrong type is left to the function itself.
local function spend_range(first, last)
  local steps = (tonumber(last or 0) or 0) + 0.0 - (tonumber(first or 0) or 0)
  if steps > 16 then spend(steps) end
end

local function length(list)
  return type(list) == "table" and #list or 0
end

function string.rep(text, count, separator)
  spend_range(0, count)
  return (rep(text, count, separator))
end

function table.concat(list, separator, first, last)
  spend_range(first, last or length(list))
  return (concat(list, separator, first, last))
end

function table.insert(list, ...)
  if select("#", ...) == 2 then spend_range(..., length(list)) end
  insert(list, ...)
end

function table.move(from, first, last, at, to)
  spend_range(first, last)
  return (move(from, first, last, at, to))
end

function table.remove(list, at)
  if at then spend_range(at, length(list)) end
  return (remove(list, at))
end

-- Addresses

local HAS_ADDRESS = { table = true, ["function"] = true, userdata = true }
local serials, last_serial = setmetatable({}, { __mode = "k" }), 0

local function text_of(value)
  -- Only the result shows whether there is a __tostring, since __metatable can hide it.
  local text = tostring(value)
  if not HAS_ADDRESS[type(value)] or not find(text, format("%p", value), 1, true) then return text end
  if not serials[value] then
    last_serial = last_serial + 1
    serials[value] = last_serial
  end
  return type(value) .. ": " .. serials[value]
end
_G.tostring = text_of

local function as_text_where_addressed(...)
  local values = pack(...)
  for at = 1, values.n do
    if HAS_ADDRESS[type(values[at])] then values[at] = text_of(values[at]) end
  end
  return unpack(values, 1, values.n)
end

function string.format(template, ...)
  if type(template) == "string" and find(template, "p", 1, true) and find(gsub(template, "%%%%", ""), "%%[-%d]*p") then
    error("%p is not available in an exporter, since addresses differ between runs")
  end
  return (format(template, as_text_where_addressed(...)))
end

-- Order

local RANKS = { number = 1, string = 2, boolean = 3 }

local function precedes(a, b)
  local rank, other_rank = RANKS[type(a)] or 4, RANKS[type(b)] or 4
  if rank ~= other_rank then return rank < other_rank end
  return rank <= 2 and a < b or a == false and b == true
end

local function sorted_keys(map)
  local keys, strings, others = {}, {}, {}
  for key in next, map do
    local rank = RANKS[type(key)]
    local list = rank == 1 and keys or rank == 2 and strings or not rank and others
    if list then list[#list + 1] = key end
  end
  if #others > 1 then error("keys that are tables or functions have no fixed order; keep them in a list") end
  sort(keys)
  sort(strings)
  move(strings, 1, #strings, #keys + 1, keys)
  if rawget(map, false) ~= nil then keys[#keys + 1] = false end
  if rawget(map, true) ~= nil then keys[#keys + 1] = true end
  keys[#keys + 1] = others[1]
  return keys
end

-- A traversal may clear fields as it goes.
local function first_present(map, keys, from)
  for at = from, #keys do
    local value = rawget(map, keys[at])
    if value ~= nil then return at, keys[at], value end
  end
  return #keys
end

function _G.pairs(map)
  local custom = metamethod(map, "__pairs")
  if custom then return custom(map) end
  expect("table", map, "pairs")
  local keys, at = sorted_keys(map), 0
  return function()
    local key, value
    at, key, value = first_present(map, keys, at + 1)
    return key, value
  end, map, nil
end

local traversals = setmetatable({}, { __mode = "k" })

function _G.next(map, previous)
  expect("table", map, "next")
  if previous == nil or not traversals[map] then traversals[map] = sorted_keys(map) end
  local keys = traversals[map]
  local low, high = 1, #keys + 1
  while previous ~= nil and low < high do
    local middle = (low + high) // 2
    if precedes(previous, keys[middle]) then high = middle else low = middle + 1 end
  end
  local _, key, value = first_present(map, keys, low)
  if key == nil then return nil end
  return key, value
end

local function ascending(a, b)
  return a < b
end

-- A stable merge sort. Lua's own picks pivots by the clock, which shuffles equal items.
function table.sort(list, less)
  expect("table", list, "sort")
  less = less or ascending
  local count, from, to, width = #list, {}, {}, 1
  for at = 1, count do from[at] = list[at] end
  while width < count do
    for start = 1, count, 2 * width do
      local middle, stop = min(start + width, count + 1), min(start + 2 * width, count + 1)
      local left, right = start, middle
      for at = start, stop - 1 do
        if left == middle or right < stop and less(from[right], from[left]) then
          to[at], right = from[right], right + 1
        else
          to[at], left = from[left], left + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, count, 1, list)
end

function math.randomseed(seed, ...)
  return randomseed(seed or 0, ...)
end
randomseed(0)

-- Output

function _G.write(...)
  local values = pack(...)
  for at = 1, values.n do
    if type(values[at]) ~= "number" then expect("string", values[at], "write") end
    append(values[at])
  end
end

function _G.print(...)
  local values = pack(...)
  for at = 1, values.n do values[at] = text_of(values[at]) end
  log(concat(values, "\t") .. "\n")
end
