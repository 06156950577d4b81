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

-- The most specific name wins, as in HostLimiter.pace_of.
local function pace_of(host)
  for _, name in ipairs({host, (string.gsub(host, ':%d+$', ''))}) do
    if limits.paces[name] then return limits.paces[name] end
    for at in string.gmatch(name, '()%.') do
      local pace = limits.paces['*' .. string.sub(name, at)]
      if pace then return pace end
    end
  end
  return limits.paces['*']
end

-- Grants the first so many of the permits. Returns how many, and the seconds to wait for the next.
local function try_permits(host, ids, urgent)
  local state, pace = host_state(host), pace_of(host)
  local interval = math.max(pace.interval, state.backoff_until > now and state.backoff or 0)
  local gap = math.max(interval, state.crawl_delay)
  local due = state.last_start + (state.waived == 1 and interval or gap)
  local free_at = math.max(due, state.paused_until)
  if free_at > now then return 0, free_at - now end
  -- A hold ends as soon as its caller has a permit.
  if not urgent and state.held_until > now then return 0, limits.poll end
  redis.call('ZREMRANGEBYSCORE', permits_key(host), '-inf', now)
  local granted = math.min(gap > 0 and 1 or #ids, pace.concurrency - redis.call('ZCARD', permits_key(host)))
  if granted <= 0 then return 0, limits.poll end
  lease_permits(host, {unpack(ids, 1, granted)})
  redis.call('HSET', host_key(host), 'last_start', now, 'last_permit', ids[granted], 'waived', 0)
  -- Long enough for a Crawl-delay that this request is about to fetch.
  keep_for(host_key(host), gap + 60)
  return granted, gap > 0 and gap or limits.poll
end

for host, ids in pairs(limits.released) do redis.call('ZREM', permits_key(host), unpack(ids)) end
for host, ids in pairs(limits.waived) do
  local latest = redis.call('HGET', host_key(host), 'last_permit')
  for _, id in ipairs(ids) do
    if id == latest then redis.call('HSET', host_key(host), 'waived', 1) end
  end
end
for host, seconds in pairs(limits.backoffs) do
  redis.call('HSET', host_key(host), 'backoff', seconds, 'backoff_until', now + limits.backoff_seconds)
  keep_for(host_key(host), limits.backoff_seconds)
end
