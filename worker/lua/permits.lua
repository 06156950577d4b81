--include lua/host_state.lua
local limits = input.limits

local function permits_key(host) return host_key(host) .. ':permits' end

local function keep_for(key, seconds)
  if redis.call('PTTL', key) < seconds * 1000 then
    redis.call('PEXPIRE', key, math.ceil(seconds * 1000) + 1000)
  end
end

local function lease_permits(host, ids)
  local leases = {}
  for at, id in ipairs(ids) do leases[2 * at - 1], leases[2 * at] = now + limits.lease, id end
  redis.call('ZADD', permits_key(host), unpack(leases))
  redis.call('EXPIRE', permits_key(host), math.ceil(limits.lease))
end

local function hold_host(host, field, seconds)
  if now + seconds > host_state(host)[field] then
    redis.call('HSET', host_key(host), field, now + seconds)
    keep_for(host_key(host), seconds)
  end
end

-- Grants the first so many of the permits. Returns how many, and the seconds to wait for the next.
local function try_permits(host, ids, urgent)
  local state = host_state(host)
  local gap = math.max(limits.interval, state.crawl_delay)
  local free_at = math.max(state.last_start + gap, state.paused_until, urgent and 0 or state.held_until)
  if free_at > now then return 0, free_at - now end
  redis.call('ZREMRANGEBYSCORE', permits_key(host), '-inf', now)
  local granted = math.min(gap > 0 and 1 or #ids, limits.concurrency - redis.call('ZCARD', permits_key(host)))
  if granted <= 0 then return 0, limits.poll end
  lease_permits(host, {unpack(ids, 1, granted)})
  redis.call('HSET', host_key(host), 'last_start', now)
  -- Long enough for a Crawl-delay that this request is about to fetch.
  keep_for(host_key(host), gap + 60)
  return granted, gap > 0 and gap or limits.poll
end

for host, ids in pairs(limits.released) do redis.call('ZREM', permits_key(host), unpack(ids)) end
