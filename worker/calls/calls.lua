--include lua/workers.lua
-- A call in flight. Callers who name the same topic while it lasts share it.
-- lw:call:TOPIC  hash: its `id`; the `call` until a `worker` takes it; `to:INBOX` for each listener
local KEY = 'lw:call:' .. input.topic
local current = redis.call('HGET', KEY, 'id')

-- Answers the id of the call that the caller now listens to.
local function join()
  if not current then
    redis.call('HSET', KEY, 'id', input.id, 'call', input.call)
    redis.call('PEXPIRE', KEY, input.lifetime_ms)
  end
  redis.call('HSET', KEY, 'to:' .. input.inbox, 1)
  return current or input.id
end

local function take()
  local call = current == input.id and redis.call('HGET', KEY, 'call')
  if not call then return end
  redis.call('HSET', KEY, 'worker', input.worker)
  redis.call('HDEL', KEY, 'call')
  return {call = call, left_ms = redis.call('PTTL', KEY)}
end

local function send()
  if current ~= input.id then return end
  for _, field in ipairs(redis.call('HKEYS', KEY)) do
    local inbox = field:match('^to:(.+)')
    if inbox and input.parcel then
      local parcel = inbox .. ':' .. input.parcel
      redis.call('SET', parcel, input.message, 'EX', 30)
      redis.call('PUBLISH', inbox, parcel)
    elseif inbox then
      redis.call('PUBLISH', inbox, input.message)
    end
  end
  if input.last then redis.call('DEL', KEY) end
end

local function state()
  if current ~= input.id then return 'ended' end
  local worker = redis.call('HGET', KEY, 'worker')
  if worker then return is_alive(worker) and 'running' or 'orphaned' end
  return #live_workers() > 0 and 'queued' or 'no_worker'
end
