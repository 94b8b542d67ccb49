-- The library that a script knows as redis, and as server.
local host = ...

local major, minor, patch = host.redisVersion:match('(%d+)%.(%d+)%.(%d+)')

local redis = {
  call = host.call,
  pcall = host.pcall,
  LOG_DEBUG = 0, LOG_VERBOSE = 1, LOG_NOTICE = 2, LOG_WARNING = 3,
  REPL_NONE = 0, REPL_AOF = 1, REPL_SLAVE = 2, REPL_REPLICA = 2, REPL_ALL = 3,
  REDIS_VERSION = host.redisVersion,
  REDIS_VERSION_NUM = major * 65536 + minor * 256 + patch,
}

local function fail(reason)
  error({err = 'ERR ' .. reason})
end

local function asText(value)
  return (type(value) == 'string' or type(value) == 'number') and value .. '' or nil
end

local function isOneString(...)
  return select('#', ...) == 1 and type((...)) == 'string'
end

function redis.error_reply(...)
  if not isOneString(...) then return {err = 'ERR wrong number or type of arguments'} end
  local line = (...):gsub('^%-', ''):gsub('[\r\n]+$', '')
  return {err = line:find(' ', 1, true) and line or 'ERR ' .. line}
end

function redis.status_reply(...)
  if not isOneString(...) then return {err = 'ERR wrong number or type of arguments'} end
  return {ok = (...)}
end

function redis.sha1hex(...)
  if select('#', ...) ~= 1 then fail('wrong number of arguments') end
  return host.sha1hex(asText((...)) or '')
end

function redis.log(level, ...)
  if select('#', ...) == 0 then fail('server.log() requires two arguments or more.') end
  level = tonumber(level) or fail('First argument must be a number (log level).')
  if not (level >= redis.LOG_DEBUG and level <= redis.LOG_WARNING) then fail('Invalid log level.') end
  local words = {}
  for i = 1, select('#', ...) do
    words[#words + 1] = asText((select(i, ...)))
  end
  host.log(level, table.concat(words, ' '))
end

function redis.setresp(version)
  version = tonumber(version)
  if version ~= 2 and version ~= 3 then fail('RESP version must be 2 or 3.') end
  host.useResp3(version == 3)
end

-- Effects are all that is ever replicated, and every one of them is.
function redis.replicate_commands() return true end
function redis.set_repl() end

-- There is one user, who may do everything, and no debugger.
function redis.acl_check_cmd() return true end
function redis.breakpoint() return false end
function redis.debug() end

host.redis = redis
