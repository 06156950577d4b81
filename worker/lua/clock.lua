--include lua/leases.lua
-- Every wait and lease is a time on Redis's clock. When that clock is set back, this moves them
-- back with it, or a host, a job or a key would be held up for as long as the step.
--
-- lw:clock  string: when this last ran
local CLOCK = 'lw:clock'
-- A time this near is left alone: it may have been written since the step, as a lease's end is.
local NEAR_SECONDS = 10
local SCHEDULES = {
  '^lw:workers$', '^lw:leases:ends$', '^lw:turns', '^lw:outboxes$', '^lw:monitors:due$',
  '^lw:job:%w+:ready$', '^lw:host:.*:permits$', '^lw:account:.*:holds:',
}

local step = (tonumber(redis.call('GET', CLOCK)) or now) - now
redis.call('SET', CLOCK, now)
if step < 2 then return false end

local function moved(time)
  return time > now + NEAR_SECONDS and math.max(now, time - step) or time
end

local function move_scores(key)
  local later = redis.call('ZRANGEBYSCORE', key, now, '+inf', 'WITHSCORES')
  for at = 1, #later, 2 do redis.call('ZADD', key, moved(tonumber(later[at + 1])), later[at]) end
end

local function move_fields(key)
  local fields = redis.call('HGETALL', key)
  for at = 1, #fields, 2 do
    local time = tonumber(fields[at + 1])
    if time and time > now then redis.call('HSET', key, fields[at], moved(time)) end
  end
end

local function move(key)
  for _, pattern in ipairs(SCHEDULES) do
    if key:find(pattern) then return move_scores(key) end
  end
  if key:find('^lw:host:') and redis.call('TYPE', key).ok == 'hash' then return move_fields(key) end
  if key:find('^lw:rate:') then
    redis.call('PEXPIRE', key, math.floor(redis.call('PTTL', key) - step * 1000))
  end
end

-- SCAN may give a key twice.
local cursor, seen = '0', {}
repeat
  local found = redis.call('SCAN', cursor, 'MATCH', 'lw:*', 'COUNT', 1000)
  cursor = found[1]
  for _, key in ipairs(found[2]) do
    if not seen[key] then move(key) end
    seen[key] = true
  end
until cursor == '0'

for _, id in ipairs(redis.call('HKEYS', LEASES)) do
  local lease = find_lease(id)
  lease.granted = moved(lease.granted)
  save_lease(lease)
end
return step
