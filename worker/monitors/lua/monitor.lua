--include jobs/lua/job.lua
--include lua/leases.lua
-- lw:monitor:ID          hash: the record. While a check is under way it has `lease` (a worker is
--                        on it) or `crawl` (its crawl), or both
-- lw:monitor:ID:checks   sorted set: JSON of a check that found no change -> its number
-- lw:monitor:ID:changes  sorted set: JSON of a check that found one -> its number
-- lw:monitor:ID:readings string: JSON of what its conditions last read
-- lw:account:ACCOUNT:monitor   sorted set: its monitors, in the order of their ids

local function owner_of(id) return 'monitor:' .. id end

-- Each channel has its own outbox, so that one which is down holds up no other.
local function outbox_of(id, channel)
  return channel == 'webhook' and owner_of(id) or 'alert:' .. id .. ':' .. channel
end

local function channels_of(id)
  local channels, events = unpack(redis.call('HMGET', monitor_key(id), 'channels', 'events'))
  -- A record of format 1 has no `channels`, and has `events` only if it has a webhook.
  return channels or (events and events ~= '' and 'webhook') or ''
end

local function list_of(account) return 'lw:account:' .. account .. ':monitor' end

local function save(id, fields)
  for field, value in pairs(fields) do redis.call('HSET', monitor_key(id), field, value) end
end

-- The next check counts from the start of the last one, so downtime leaves no backlog. For a
-- `cron` schedule, `cron_due` has that time.
local function reschedule(id)
  local lease, crawl, asked, paused, began, interval, cron, cron_due = unpack(redis.call(
    'HMGET', monitor_key(id),
    'lease', 'crawl', 'asked', 'paused', 'began', 'interval', 'cron', 'cron_due'
  ))
  if lease or crawl then return end
  if paused == '1' and not asked then return redis.call('ZREM', DUE, id) end
  if asked or not began then return redis.call('ZADD', DUE, now, id) end
  redis.call('ZADD', DUE, cron and cron ~= '' and cron_due or began + interval, id)
end

-- Retention deletes the crawl on its next round, since it seems to have ended long ago. An `ended`
-- that is less long ago puts that off.
local function discard_crawl(id, crawl, ended)
  redis.call('SREM', job_key(crawl) .. ':users', owner_of(id))
  finish(crawl, 'cancelled')
  redis.call('ZADD', 'lw:jobs:ended', ended or 0, crawl)
end

local function discard_crawl_in(id, field, ended)
  local crawl = redis.call('HGET', monitor_key(id), field)
  redis.call('HDEL', monitor_key(id), field)
  if crawl then discard_crawl(id, crawl, ended) end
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
