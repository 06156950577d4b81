--include jobs/lua/job.lua
--include lua/leases.lua
-- lw:monitor:ID          hash: the record. While a check is under way it has `lease` (a worker is
--                        on it) or `crawl` (its crawl), or both
-- lw:monitor:ID:checks   sorted set: JSON of a check that found no change -> its number
-- lw:monitor:ID:changes  sorted set: JSON of a check that found one -> its number
-- lw:account:ACCOUNT:monitor   sorted set: its monitors, in the order of their ids

local function owner_of(id) return 'monitor:' .. id end

local function list_of(account) return 'lw:account:' .. account .. ':monitor' end

local function save(id, fields)
  for field, value in pairs(fields) do redis.call('HSET', monitor_key(id), field, value) end
end

-- The next check counts from the start of the last one, so downtime leaves no backlog.
local function reschedule(id)
  local lease, crawl, asked, paused, began, interval = unpack(
    redis.call('HMGET', monitor_key(id), 'lease', 'crawl', 'asked', 'paused', 'began', 'interval')
  )
  if lease or crawl then return end
  if paused == '1' and not asked then return redis.call('ZREM', DUE, id) end
  redis.call('ZADD', DUE, (asked or not began) and now or began + interval, id)
end

-- Retention deletes the crawl on its next round, since it seems to have ended long ago.
local function discard_crawl(id, crawl)
  redis.call('SREM', job_key(crawl) .. ':users', owner_of(id))
  finish(crawl, 'cancelled')
  redis.call('ZADD', 'lw:jobs:ended', 0, crawl)
end

local function discard_crawl_in(id, field)
  local crawl = redis.call('HGET', monitor_key(id), field)
  redis.call('HDEL', monitor_key(id), field)
  if crawl then discard_crawl(id, crawl) end
end

-- Releases the lease. Answers whether it was still the monitor's, with the options unchanged.
local function may_conclude(id, lease)
  local monitor = monitor_key(id)
  release(lease)
  if redis.call('HGET', monitor, 'lease') ~= lease then return false end
  redis.call('HDEL', monitor, 'lease', 'strikes')
  if redis.call('HDEL', monitor, 'outdated') == 0 then return true end
  reschedule(id)
  return false
end
