-- Numbers as big-endian bytes, for struct and cmsgpack. Lua 5.1 has only doubles, so all of it is arithmetic.
local host = ...
local byte, char, floor, frexp, ldexp, huge, unpack = string.byte, string.char, math.floor, math.frexp, math.ldexp, math.huge, unpack

local binary = {}

-- The low bytes of an integer, in two's complement.
function binary.fromInteger(number, size)
  local bytes = {}
  for i = size, 1, -1 do
    bytes[i] = number % 256
    number = floor(number / 256)
  end
  return char(unpack(bytes))
end

function binary.toInteger(text, position, size, signed)
  local number = byte(text, position)
  if signed and number > 127 then number = number - 256 end
  for i = position + 1, position + size - 1 do
    number = number * 256 + byte(text, i)
  end
  return number
end

-- IEEE 754, by size: the bits of the fraction that share two bytes with sign and exponent, and the exponent's bias.
local TOP_FRACTION_BITS, BIAS = {[4] = 7, [8] = 4}, {[4] = 127, [8] = 1023}

local function roundToEven(number)
  local whole = floor(number)
  local rest = number - whole
  return (rest > 0.5 or (rest == 0.5 and whole % 2 == 1)) and whole + 1 or whole
end

function binary.fromFloat(number, size)
  local bias, topBits, lowBits = BIAS[size], TOP_FRACTION_BITS[size], 8 * (size - 2)
  local one = 2 ^ (topBits + lowBits)
  local negative = number < 0 or 1 / number < 0
  local magnitude = math.abs(number)
  local exponent, fraction = 2 * bias + 1, 0
  if number ~= number then
    fraction = one / 2
  elseif magnitude == 0 then
    exponent = 0
  elseif magnitude < huge then
    local power = math.max(select(2, frexp(magnitude)) - 1, 1 - bias)
    local scaled = roundToEven(ldexp(magnitude, topBits + lowBits - power))
    local biased = power + bias - 1 + floor(scaled / one)
    if biased < exponent then exponent, fraction = biased, scaled % one end
  end
  local top = (negative and 0x8000 or 0) + exponent * 2 ^ topBits + floor(fraction / 2 ^ lowBits)
  return binary.fromInteger(top, 2) .. binary.fromInteger(fraction, size - 2)
end

function binary.toFloat(text, position, size)
  local bias, topBits, lowBits = BIAS[size], TOP_FRACTION_BITS[size], 8 * (size - 2)
  local top = binary.toInteger(text, position, 2)
  local exponent = floor(top % 0x8000 / 2 ^ topBits)
  local fraction = top % 2 ^ topBits * 2 ^ lowBits + binary.toInteger(text, position + 2, size - 2)
  local magnitude
  if exponent == 2 * bias + 1 then
    magnitude = fraction == 0 and huge or math.abs(0 / 0)
  else
    local leadingOne = exponent > 0 and 2 ^ (topBits + lowBits) or 0
    magnitude = ldexp(leadingOne + fraction, math.max(exponent, 1) - bias - topBits - lowBits)
  end
  return top >= 0x8000 and -magnitude or magnitude
end

host.binary = binary
