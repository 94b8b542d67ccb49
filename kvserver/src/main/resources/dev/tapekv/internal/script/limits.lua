-- Stops a script that has run out of time or memory. The reason is kept by the host; here the script is only unwound, by
-- an error that everything which catches errors raises again.
local host = ...
local error, getinfo, collectgarbage, mustStop = error, debug.getinfo, collectgarbage, host.mustStop

local INSTRUCTIONS_BETWEEN_CHECKS = 1000
local maxKiB = host.maxBytes / 1024
local outOfMemory = false

local function noteOutOfMemory()
  if not outOfMemory then
    outOfMemory = true
    host.outOfMemory()
  end
end

function host.check()
  if collectgarbage('count') > 2 * maxKiB then noteOutOfMemory() end
  if mustStop() then error() end
end

-- For a call that would take this many bytes at once.
function host.checkSize(bytes)
  if bytes > host.maxBytes then
    noteOutOfMemory()
    error()
  end
end

function host.watch(thread)
  debug.sethook(thread, host.check, '', INSTRUCTIONS_BETWEEN_CHECKS)
end

-- The allocator cannot be replaced. But a finalizer runs after each collection, inside library functions too.
local function checkAfterNextCollection()
  getmetatable(newproxy(true)).__gc = function()
    checkAfterNextCollection()
    if collectgarbage('count') > maxKiB then
      noteOutOfMemory()
      if getinfo(2, 'l') then error() end -- With no function below, it is Java that allocates, and must not be unwound.
    end
  end
end

-- A whole collection whenever memory has doubled. In steps, a string that doubles would outrun it.
collectgarbage('setstepmul', 0)
checkAfterNextCollection()
debug.sethook(host.check, '', INSTRUCTIONS_BETWEEN_CHECKS)
