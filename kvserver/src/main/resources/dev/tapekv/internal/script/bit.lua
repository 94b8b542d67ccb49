-- Operations on 32-bit integers, with the interface of LuaBitOp. Every result is signed.
local host = ...
local floor = math.floor

local function tobit(value)
  local number = tonumber(value) or error('bad argument (number expected, got ' .. type(value) .. ')')
  if number % 1 ~= 0 then number = (number + 0x18000000000000) - 0x18000000000000 end -- Rounds, a half to even.
  number = number % 0x100000000
  if number ~= number then return 0 end
  return number >= 0x80000000 and number - 0x100000000 or number
end

local function unsigned(value)
  return tobit(value) % 0x100000000
end

local bit = {tobit = tobit}

for _, name in ipairs({'band', 'bor', 'bxor'}) do
  local combine = host[name]
  bit[name] = function(first, ...)
    local result = tobit(first)
    for i = 1, select('#', ...) do
      result = combine(result, tobit((select(i, ...))))
    end
    return result
  end
end

function bit.bnot(value)
  return -1 - tobit(value)
end

function bit.lshift(value, count)
  return tobit(unsigned(value) * 2 ^ (tobit(count) % 32))
end

function bit.rshift(value, count)
  return tobit(floor(unsigned(value) / 2 ^ (tobit(count) % 32)))
end

function bit.arshift(value, count)
  return floor(tobit(value) / 2 ^ (tobit(count) % 32))
end

function bit.rol(value, count)
  local shifted = unsigned(value) * 2 ^ (tobit(count) % 32)
  return tobit(shifted % 0x100000000 + floor(shifted / 0x100000000))
end

function bit.ror(value, count)
  return bit.rol(value, -tobit(count))
end

function bit.bswap(value)
  return host.binary.toInteger(host.binary.fromInteger(tobit(value), 4):reverse(), 1, 4, true)
end

function bit.tohex(value, digits)
  digits = digits == nil and 8 or tobit(digits)
  local number = unsigned(value)
  local text = (digits < 0 and '%04X%04X' or '%04x%04x'):format(floor(number / 0x10000), number % 0x10000)
  return text:sub(9 - math.min(math.abs(digits), 8))
end

host.bit = bit
