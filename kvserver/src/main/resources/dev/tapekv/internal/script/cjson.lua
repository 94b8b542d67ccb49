-- JSON, with the interface and the default settings of the cjson library that Redis has.
local host = ...
local byte, char, find, format, gsub, match, sub = string.byte, string.char, string.find, string.format, string.gsub, string.match, string.sub
local concat, floor, type, next, tonumber = table.concat, math.floor, type, next, tonumber

local MAX_DEPTH = 1000
local null = newproxy()

local ESCAPED = {['"'] = '"', ['\\'] = '\\', ['/'] = '/', b = '\b', f = '\f', n = '\n', r = '\r', t = '\t'}
local ESCAPES = {['\127'] = '\\u007f'}
for code = 0, 31 do ESCAPES[char(code)] = format('\\u%04x', code) end
for letter, character in pairs(ESCAPED) do ESCAPES[character] = '\\' .. letter end

local function quote(text)
  return '"' .. gsub(text, '[%z\1-\31"\\/\127]', ESCAPES) .. '"'
end

local function encodeNumber(number)
  if number - number ~= 0 then error('Cannot serialise number: must not be NaN or Inf') end
  return format('%.14g', number)
end

-- Nil for a table that is not an array. An empty one is an object.
local function arrayLength(value)
  local count, highest = 0, 0
  for key in next, value do
    if type(key) ~= 'number' or key < 1 or key % 1 ~= 0 then return nil end
    count = count + 1
    if key > highest then highest = key end
  end
  if highest > 10 and highest > 2 * count then error('Cannot serialise table: excessively sparse array') end
  return count > 0 and highest or nil
end

local function encodeKey(key)
  if type(key) == 'string' then return quote(key) end
  if type(key) == 'number' then return '"' .. encodeNumber(key) .. '"' end
  error('Cannot serialise ' .. type(key) .. ': table key must be a number or string')
end

local function encode(value, depth)
  local kind = type(value)
  if kind == 'string' then return quote(value) end
  if kind == 'number' then return encodeNumber(value) end
  if kind == 'boolean' then return tostring(value) end
  if value == nil or value == null then return 'null' end
  if kind ~= 'table' then error('Cannot serialise ' .. kind .. ': type not supported') end
  if depth > MAX_DEPTH then error('Cannot serialise, excessive nesting (' .. depth .. ')') end
  local length, pieces = arrayLength(value), {}
  if length then
    for i = 1, length do pieces[i] = encode(rawget(value, i), depth + 1) end
    return '[' .. concat(pieces, ',') .. ']'
  end
  for key, element in next, value do
    pieces[#pieces + 1] = encodeKey(key) .. ':' .. encode(element, depth + 1)
  end
  return '{' .. concat(pieces, ',') .. '}'
end

-- Each reader takes the text and the position of a token, and returns a value and the position after it.

local QUOTE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT = byte('",:[]{}', 1, -1)
local TOKENS = {
  [QUOTE] = 'T_STRING', [COMMA] = 'T_COMMA', [COLON] = 'T_COLON', [OPEN_ARRAY] = 'T_ARR_BEGIN', [CLOSE_ARRAY] = 'T_ARR_END',
  [OPEN_OBJECT] = 'T_OBJ_BEGIN', [CLOSE_OBJECT] = 'T_OBJ_END',
}
local WORDS = {['true'] = true, ['false'] = false, null = null}

local function expected(what, text, position, found)
  found = found
    or (position > #text and 'T_END')
    or TOKENS[byte(text, position)]
    or (find(text, '^%-?%d', position) and 'T_NUMBER')
    or 'invalid token'
  error('Expected ' .. what .. ' but found ' .. found .. ' at character ' .. position)
end

-- Returns the next token's first byte, and its position.
local function peek(text, position)
  local first = byte(text, position)
  if first and first <= 32 then
    position = match(text, '^[ \t\r\n]*()', position)
    first = byte(text, position)
  end
  return first, position
end

local function utf8(code)
  if code < 0x80 then return char(code) end
  local bytes, room = '', 0x40
  repeat
    bytes = char(0x80 + code % 0x40) .. bytes
    code, room = floor(code / 0x40), room / 2
  until code < room
  return char(0x100 - 2 * room + code) .. bytes
end

local function readEscape(text, position)
  local letter = sub(text, position + 1, position + 1)
  if letter ~= 'u' then
    return ESCAPED[letter] or expected('value', text, position, 'invalid escape code'), position + 2
  end
  local code = tonumber(match(text, '^%x%x%x%x', position + 2) or '', 16)
  if code and (code < 0xD800 or code > 0xDFFF) then return utf8(code), position + 6 end
  local low = code and code < 0xDC00 and match(text, '^\\u([dD][c-fC-F]%x%x)', position + 6)
  if not low then expected('value', text, position, 'invalid unicode escape code') end
  return utf8(0x10000 + (code - 0xD800) * 0x400 + tonumber(low, 16) - 0xDC00), position + 12
end

local function readString(text, position)
  local pieces
  position = position + 1
  while true do
    local plain, after = match(text, '^([^"\\%z]*)()', position)
    local stop = byte(text, after)
    if stop == QUOTE then return pieces and concat(pieces) .. plain or plain, after + 1 end
    if not stop or stop == 0 then expected('value', text, after, 'unexpected end of string') end
    pieces = pieces or {}
    local count = #pieces
    pieces[count + 1] = plain
    pieces[count + 2], position = readEscape(text, after)
  end
end

local read

local function readArray(text, position, depth)
  local array, count = {}, 0
  local token, after = peek(text, position + 1)
  if token == CLOSE_ARRAY then return array, after + 1 end
  repeat
    count = count + 1
    array[count], after = read(text, position + 1, depth)
    token, position = peek(text, after)
  until token ~= COMMA
  if token ~= CLOSE_ARRAY then expected('comma or array end', text, position) end
  return array, position + 1
end

local function readObject(text, position, depth)
  local object = {}
  local token, after = peek(text, position + 1)
  if token == CLOSE_OBJECT then return object, after + 1 end
  repeat
    token, position = peek(text, position + 1)
    if token ~= QUOTE then expected('object key string', text, position) end
    local key, afterKey = readString(text, position)
    token, position = peek(text, afterKey)
    if token ~= COLON then expected('colon', text, position) end
    object[key], after = read(text, position + 1, depth)
    token, position = peek(text, after)
  until token ~= COMMA
  if token ~= CLOSE_OBJECT then expected('comma or object end', text, position) end
  return object, position + 1
end

function read(text, start, depth)
  local token, position = peek(text, start)
  if token == QUOTE then return readString(text, position) end
  if token == OPEN_ARRAY or token == OPEN_OBJECT then
    if depth >= MAX_DEPTH then
      error('Found too many nested data structures (' .. depth + 1 .. ') at character ' .. position)
    end
    return (token == OPEN_ARRAY and readArray or readObject)(text, position, depth + 1)
  end
  local word, after = match(text, '^([%w.+%-]*)()', position)
  local value = WORDS[word]
  if value == nil then value = tonumber(word) or expected('value', text, position) end
  return value, after
end

local cjson = {null = null}

function cjson.encode(...)
  if select('#', ...) ~= 1 then error("bad argument #1 to 'encode' (expected 1 argument)") end
  return encode((...), 1)
end

function cjson.decode(text)
  if type(text) ~= 'string' and type(text) ~= 'number' then
    error("bad argument #1 to 'decode' (string expected, got " .. type(text) .. ')')
  end
  text = text .. ''
  local value, after = read(text, 1, 0)
  local token, position = peek(text, after)
  if token then expected('the end', text, position) end
  return value
end

host.cjson = cjson
