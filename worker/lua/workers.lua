-- lw:workers  sorted set: worker id -> when its heartbeat expires
local WORKERS = 'lw:workers'

local function live_workers()
  return redis.call('ZRANGEBYSCORE', WORKERS, now, '+inf')
end

local function is_alive(worker) return (tonumber(redis.call('ZSCORE', WORKERS, worker)) or 0) >= now end
