-- MessagePack, with the interface of the cmsgpack library that Redis has.
local host = ...
local byte, char, sub, type, next = string.byte, string.char, string.sub, type, next
local fromInteger, toInteger = host.binary.fromInteger, host.binary.toInteger
local fromFloat, toFloat = host.binary.fromFloat, host.binary.toFloat

-- A table that lies deeper is packed as nil, which also ends a cycle.
local MAX_DEPTH = 16

local function packNumber(number)
  if number % 1 ~= 0 or number < -2 ^ 63 or number >= 2 ^ 63 then
    local single = fromFloat(number, 4)
    return toFloat(single, 1, 4) == number and '\202' .. single or '\203' .. fromFloat(number, 8)
  end
  if number >= -32 and number < 128 then return char(number % 256) end
  for power = 0, 3 do
    local size = 2 ^ power
    if number >= 0 and number < 256 ^ size then return char(0xcc + power) .. fromInteger(number, size) end
    if number < 0 and number >= -(256 ^ size) / 2 then return char(0xd0 + power) .. fromInteger(number, size) end
  end
end

-- A tag with the count in it, or the tag for 16 bits, or the one after that for 32.
local function header(count, shortTag, shortLimit, longTag)
  if count < shortLimit then return char(shortTag + count) end
  if count < 0x10000 then return char(longTag) .. fromInteger(count, 2) end
  return char(longTag + 1) .. fromInteger(count, 4)
end

local function measure(value)
  local count, highest = 0, 0
  for key in next, value do
    count = count + 1
    highest = type(key) == 'number' and key >= 1 and key % 1 == 0 and math.max(highest, key) or math.huge
  end
  return count, highest == count
end

local function pack(value, pieces, depth)
  local kind = type(value)
  if kind == 'string' then
    pieces[#pieces + 1] = (#value >= 32 and #value < 256) and char(0xd9, #value) or header(#value, 0xa0, 32, 0xda)
    pieces[#pieces + 1] = value
  elseif kind == 'number' then
    pieces[#pieces + 1] = packNumber(value)
  elseif kind == 'boolean' then
    pieces[#pieces + 1] = value and '\195' or '\194'
  elseif kind ~= 'table' or depth == MAX_DEPTH then
    pieces[#pieces + 1] = '\192'
  else
    local count, isArray = measure(value)
    if isArray then
      pieces[#pieces + 1] = header(count, 0x90, 16, 0xdc)
      for i = 1, count do pack(value[i], pieces, depth + 1) end
    else
      pieces[#pieces + 1] = header(count, 0x80, 16, 0xde)
      for key, element in next, value do
        pack(key, pieces, depth + 1)
        pack(element, pieces, depth + 1)
      end
    end
  end
end

-- Each reader takes the data, a position and a size or count, and returns a value and the position after it.

local read

local function need(data, position, size)
  if position + size - 1 > #data then error('Missing bytes in input.') end
  return position + size
end

local function readUnsigned(data, position, size)
  local after = need(data, position, size)
  return toInteger(data, position, size), after
end

local function readSigned(data, position, size)
  local after = need(data, position, size)
  return toInteger(data, position, size, true), after
end

local function readFloat(data, position, size)
  local after = need(data, position, size)
  return toFloat(data, position, size), after
end

local function readString(data, position, size)
  local after = need(data, position, size)
  return sub(data, position, after - 1), after
end

local function readArray(data, position, count)
  local array = {}
  for i = 1, count do
    array[i], position = read(data, position)
  end
  return array, position
end

local function readMap(data, position, count)
  local map = {}
  for _ = 1, count do
    local key, valuePosition = read(data, position)
    map[key], position = read(data, valuePosition)
  end
  return map, position
end

local function counted(reader)
  return function(data, position, size)
    local count, after = readUnsigned(data, position, size)
    return reader(data, after, count)
  end
end

local function constant(value)
  return function(_, position) return value, position end
end

-- By tag.
local readers, sizes = {[0xc0] = constant(nil), [0xc2] = constant(false), [0xc3] = constant(true)}, {}

local function define(firstTag, reader, ...)
  for i, size in ipairs({...}) do
    readers[firstTag + i - 1], sizes[firstTag + i - 1] = reader, size
  end
end

define(0xca, readFloat, 4, 8)
define(0xcc, readUnsigned, 1, 2, 4, 8)
define(0xd0, readSigned, 1, 2, 4, 8)
define(0xd9, counted(readString), 1, 2, 4)
define(0xdc, counted(readArray), 2, 4)
define(0xde, counted(readMap), 2, 4)

function read(data, position)
  local tag = byte(data, position) or error('Missing bytes in input.')
  position = position + 1
  if tag < 0x80 then return tag, position end
  if tag < 0x90 then return readMap(data, position, tag - 0x80) end
  if tag < 0xa0 then return readArray(data, position, tag - 0x90) end
  if tag < 0xc0 then return readString(data, position, tag - 0xa0) end
  if tag >= 0xe0 then return tag - 256, position end
  return (readers[tag] or error('Bad data format in input.'))(data, position, sizes[tag])
end

-- Returns the offset to go on from, which is -1 at the end, and up to so many values.
local function unpackFrom(data, offset, limit)
  if type(data) ~= 'string' then error('bad argument #1 (string expected, got ' .. type(data) .. ')') end
  if offset < 0 or limit < 0 then
    error('Invalid request to unpack with offset of ' .. offset .. ' and limit of ' .. limit .. '.')
  end
  if offset > #data then error('Start offset ' .. offset .. ' greater than input length ' .. #data .. '.') end
  local values, count, position = {}, 0, offset + 1
  while position <= #data and count < limit do
    count = count + 1
    values[count], position = read(data, position)
  end
  return position > #data and -1 or position - 1, unpack(values, 1, count)
end

local cmsgpack = {}

function cmsgpack.pack(...)
  if select('#', ...) == 0 then error('MessagePack pack needs input.') end
  local values, pieces = {...}, {}
  for i = 1, select('#', ...) do pack(values[i], pieces, 0) end
  return table.concat(pieces)
end

function cmsgpack.unpack(data)
  return select(2, unpackFrom(data, 0, math.huge))
end

function cmsgpack.unpack_one(data, offset)
  return unpackFrom(data, tonumber(offset or 0), 1)
end

function cmsgpack.unpack_limit(data, limit, offset)
  return unpackFrom(data, tonumber(offset or 0), tonumber(limit))
end

host.cmsgpack = cmsgpack
