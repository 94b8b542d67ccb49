-- Packs values into C structures and back, by the formats of the struct library that Redis has, as on x86-64.
local host = ...
local binary = host.binary

local SIZES = {b = 1, B = 1, h = 2, H = 2, i = 4, I = 4, l = 8, L = 8, T = 8, f = 4, d = 8, x = 1, c = 1, s = 0}
local TAKES_SIZE = {i = true, I = true, c = true, ['!'] = true}
local MAX_INTEGER_BYTES, MAX_ALIGNMENT = 32, 8

local function checkText(value)
  if type(value) ~= 'string' and type(value) ~= 'number' then
    error('bad argument (string expected, got ' .. type(value) .. ')')
  end
  return value .. ''
end

-- Returns a function that takes the offset so far, and gives the next field: letter, size, padding before it, byte order.
local function fieldsOf(format)
  format = checkText(format)
  local position, alignment, littleEndian = 1, 1, true
  return function(offset)
    while position <= #format do
      local letter = format:sub(position, position)
      local digits = TAKES_SIZE[letter] and format:match('^%d*', position + 1) or ''
      position = position + 1 + #digits
      local size = tonumber(digits) or SIZES[letter]
      if letter == '<' or letter == '>' then
        littleEndian = letter == '<'
      elseif letter == '!' then
        alignment = size or MAX_ALIGNMENT
        if math.frexp(alignment) ~= 0.5 then error('alignment ' .. alignment .. ' is not a power of 2') end
      elseif letter == 'c' or letter == 's' then
        return letter, size, 0
      elseif size then
        if size < 1 or size > MAX_INTEGER_BYTES then
          error('integral size ' .. size .. ' is not within the limit of ' .. MAX_INTEGER_BYTES)
        end
        return letter, size, -offset % math.min(size, alignment), littleEndian
      elseif letter ~= ' ' then
        error("invalid format option '" .. letter .. "'")
      end
    end
  end
end

local function packField(letter, size, littleEndian, value)
  if letter == 's' then return checkText(value) .. '\0' end
  if letter == 'c' then
    local text = checkText(value)
    if #text < size then error('string too short') end
    return size == 0 and text or text:sub(1, size)
  end
  local number = tonumber(value) or error('bad argument (number expected, got ' .. type(value) .. ')')
  local isFloat = letter == 'f' or letter == 'd'
  local bytes = isFloat and binary.fromFloat(number, size) or binary.fromInteger(math.modf(number), size)
  return littleEndian and bytes:reverse() or bytes
end

local function unpackNumber(letter, bytes)
  if letter == 'f' or letter == 'd' then return binary.toFloat(bytes, 1, #bytes) end
  return binary.toInteger(bytes, 1, #bytes, letter == letter:lower())
end

local struct = {}

function struct.pack(format, ...)
  local nextField, values, used, pieces, offset = fieldsOf(format), {...}, 0, {}, 0
  while true do
    local letter, size, padding, littleEndian = nextField(offset)
    if not letter then return table.concat(pieces) end
    local piece = '\0'
    if letter ~= 'x' then
      used = used + 1
      piece = ('\0'):rep(padding) .. packField(letter, size, littleEndian, values[used])
    end
    pieces[#pieces + 1] = piece
    offset = offset + #piece
  end
end

-- Returns the values, and the position after them.
function struct.unpack(format, data, start)
  data = checkText(data)
  local nextField, values, offset = fieldsOf(format), {}, (start or 1) - 1
  if offset < 0 then error('offset must be 1 or greater') end
  while true do
    local letter, size, padding, littleEndian = nextField(offset)
    if not letter then break end
    offset = offset + padding
    if letter == 's' then
      size = (data:find('\0', offset + 1, true) or error('unfinished string in data')) - offset
    elseif letter == 'c' and size == 0 then
      size = tonumber(table.remove(values)) or error("format 'c0' needs a previous size")
    end
    if size < 0 or offset + size > #data then error('data string too short') end
    local bytes = data:sub(offset + 1, offset + size)
    offset = offset + size
    if letter == 's' or letter == 'c' then
      values[#values + 1] = letter == 's' and bytes:sub(1, -2) or bytes
    elseif letter ~= 'x' then
      values[#values + 1] = unpackNumber(letter, littleEndian and bytes:reverse() or bytes)
    end
  end
  values[#values + 1] = offset + 1
  return unpack(values)
end

function struct.size(format)
  local nextField, offset = fieldsOf(format), 0
  while true do
    local letter, size, padding = nextField(offset)
    if not letter then return offset end
    if size == 0 then error("option '" .. (letter == 's' and 's' or 'c0') .. "' has no fixed size") end
    offset = offset + padding + size
  end
end

host.struct = struct
