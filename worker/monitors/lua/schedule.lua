-- lw:monitors:due  sorted set: monitor -> when it next needs a worker
local DUE = 'lw:monitors:due'

local function monitor_key(id) return 'lw:monitor:' .. id end

-- Its crawl has ended, so a worker can conclude its check.
local function wake_monitor(id, crawl)
  local awaited, lease = unpack(redis.call('HMGET', monitor_key(id), 'crawl', 'lease'))
  if awaited == crawl and not lease then redis.call('ZADD', DUE, now, id) end
end
