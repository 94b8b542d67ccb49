-- The globals that a script sees. The real ones, with the binding's way into Java, stay out of its reach.
local host = ...
local error, pcall, type, rawget, rawset, tonumber, unpack = error, pcall, type, rawget, rawset, tonumber, unpack
local find, gsub, rep, check = string.find, string.gsub, string.rep, host.check

local globals = {_VERSION = _VERSION}
for name in ('assert error gcinfo getmetatable ipairs next pairs rawequal rawget select setmetatable tonumber tostring type'):gmatch('%S+') do
  globals[name] = _G[name]
end

-- Scripts share the interpreter, so they get views of its tables that they cannot change.
local views = {}

local function refuseChange()
  error('Attempt to modify a readonly table')
end

local function readOnly(contents)
  local view = setmetatable({}, {__index = contents, __newindex = refuseChange, __metatable = false})
  views[view] = true
  return view
end

function globals.rawset(target, key, value)
  if views[target] then refuseChange() end
  return rawset(target, key, value)
end

local insert = table.insert

function table.insert(target, ...)
  if views[target] then refuseChange() end
  return insert(target, ...)
end

local environment = readOnly(globals)
globals._G = environment

-- Loading. Lua does not verify bytecode, which it knows by its first byte; after a blank, all is text.

local function loadText(source, name)
  local chunk, problem = loadstring(' ' .. source, name or source)
  if not chunk then
    check()
    return nil, problem
  end
  return setfenv(chunk, environment)
end
globals.loadstring = loadText

function globals.load(read, name)
  local pieces = {}
  for piece in read do
    if piece == '' then break end
    pieces[#pieces + 1] = piece
  end
  return loadText(table.concat(pieces), name or '=(load)')
end

-- Catching errors.

local function unlessStopped(ok, ...)
  if not ok then check() end
  return ok, ...
end

local function withErrorAsText(ok, ...)
  if ok then return ok, ... end
  check()
  local problem = ...
  local text = type(problem) == 'table' and rawget(problem, 'err')
  return false, type(text) == 'string' and text or problem
end

function globals.pcall(...)
  return withErrorAsText(pcall(...))
end

local function handled(handler, ok, ...)
  if ok then return ok, ... end
  local _, result = unlessStopped(pcall(handler, (...)))
  return false, result
end

-- Lua's own would run the handler inside the hook that stops the script, where nothing could stop the handler.
function globals.xpcall(body, handler)
  return handled(handler, unlessStopped(pcall(body)))
end

local function orRaise(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

local coroutines = {running = coroutine.running, status = coroutine.status, yield = coroutine.yield}

function coroutines.create(body)
  local thread = coroutine.create(body)
  host.watch(thread)
  host.forbidReuse() -- The binding never lets go of a thread that has called Java.
  return thread
end

function coroutines.resume(...)
  return unlessStopped(coroutine.resume(...))
end

function coroutines.wrap(body)
  local thread = coroutines.create(body)
  return function(...) return orRaise(coroutine.resume(thread, ...)) end
end

-- Library functions that could overflow the native stack or an integer, or take memory faster than it is checked.

local MAX_PATTERN_ITEMS, MAX_GSUB_DEPTH, MAX_INDEX = 200, 16, 2 ^ 30

local function checkPattern(pattern)
  if type(pattern) == 'string' and #pattern > MAX_PATTERN_ITEMS then
    local _, items = gsub(gsub(pattern, '%%.', ''), '[?*+%-(]', '')
    if items > MAX_PATTERN_ITEMS then error('pattern too complex') end
  end
end

function string.find(text, pattern, start, plain)
  if not plain then checkPattern(pattern) end
  return find(text, pattern, start, plain)
end

for _, name in ipairs({'match', 'gmatch'}) do
  local search = string[name]
  string[name] = function(text, pattern, start)
    checkPattern(pattern)
    return search(text, pattern, start)
  end
end

local gsubDepth = 0

local function leaveGsub(...)
  gsubDepth = gsubDepth - 1
  return orRaise(...)
end

function string.gsub(text, pattern, replacement, count)
  checkPattern(pattern)
  if type(replacement) == 'string' then return gsub(text, pattern, replacement, count) end
  if gsubDepth >= MAX_GSUB_DEPTH then error('calls of gsub nest too deeply') end
  gsubDepth = gsubDepth + 1
  return leaveGsub(pcall(gsub, text, pattern, replacement, count))
end

function string.rep(text, count)
  host.checkSize(math.max(#tostring(text), 1) * (tonumber(count) or 0))
  return rep(text, count)
end

local function checkIndex(index)
  index = tonumber(index)
  if index and not (-MAX_INDEX < index and index < MAX_INDEX) then error('too many results to unpack') end
end

function globals.unpack(list, first, last)
  if first or last then
    checkIndex(first)
    checkIndex(last)
  end
  return unpack(list, first, last)
end

function globals.collectgarbage(option)
  if option == 'count' or option == 'collect' or option == nil then return collectgarbage(option) end
  return 0
end

string.dump, string.gfind = nil, string.gmatch
getmetatable('').__metatable = false
math.randomseed(os.time())

for name, library in pairs({
  string = string, table = table, math = math, coroutine = coroutines, os = {clock = os.clock},
  redis = host.redis, server = host.redis, bit = host.bit, struct = host.struct, cjson = host.cjson, cmsgpack = host.cmsgpack,
}) do
  globals[name] = readOnly(library)
end

setmetatable(globals, {__index = function(_, name)
  error("Script attempted to access nonexistent global variable '" .. tostring(name) .. "'")
end})

-- For the host.

local function compile(source)
  local chunk, problem = loadText(source, '@user_script')
  return chunk or error(problem, 0)
end

local function placeInScript()
  for level = 2, 100 do
    local frame = debug.getinfo(level, 'Sl')
    if not frame then break end
    if frame.source == '@user_script' then return 'user_script:' .. frame.currentline end
  end
  return 'user_script:1' -- A tail call has taken its frame.
end

-- Returns the error line, with a zero byte where the script's name belongs.
local function describeError(problem)
  local place = placeInScript()
  local text
  if type(problem) == 'table' then
    text = rawget(problem, 'err')
    if type(text) ~= 'string' then text = 'ERR unknown error' end
  else
    text = 'ERR ' .. gsub(tostring(problem), '^library:%d+', place)
  end
  return gsub(text, '%z', ' ') .. '\0' .. place .. '.'
end

return compile, describeError, globals, 'KEYS', 'ARGV'
