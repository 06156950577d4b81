--include accounts/lua/ledger.lua
--include monitors/lua/schedule.lua
--include webhooks/queue.lua
-- lw:job:ID            hash: the record and its counts; outage:HOST is the JSON of a paused
--                      host's outage, and paused:HOST when it is tried again
-- lw:job:ID:index      sorted set: a row per commit -> how many lines there are after it
-- lw:job:ID:pages      hash: key -> its line's number and state
-- lw:job:ID:carried    hash: key of a page inherited from `since` -> its blob
-- lw:job:ID:previews, :failures   lists: the first lines of each state, in brief
-- lw:job:ID:users      set: the jobs and monitors that still need its results
-- lw:turns             sorted set: account with open jobs -> when it last got a lease
-- lw:turns:ACCOUNT     sorted set: open job -> when it last got a lease
-- lw:jobs:ended, lw:jobs:unswept   sorted sets: job -> when it ended
--
-- The frontier, which goes when the job ends. An item is an entry's key, a space and its JSON.
-- lw:job:ID:lane:QUEUE list: a host queue, the items of one level and host; QUEUE is "LEVEL:HOST"
-- lw:job:ID:ready      sorted set: host queue of the current level -> when to try its host next
-- lw:job:ID:later      sorted set: any other host queue -> its level
-- lw:job:ID:pending    hash: key -> "LEASE QUEUE ITEM"
-- lw:job:ID:suspects   list: "QUEUE ITEM" for quarantined entries, which are tried alone
-- lw:job:ID:strikes    hash: key -> its crash count: how many workers died holding it
-- lw:job:ID:seen       set: every key admitted or skipped
-- lw:job:ID:contents   hash: content hash -> the first URL that had it
-- lw:job:ID:good       hash: host -> the JSON of the page that it last served
-- lw:job:ID:templates  string: the selectors learnt from a model; :templates:lock guards it

local function job_key(id) return 'lw:job:' .. id end

local function queue_key(job, queue) return job .. ':lane:' .. queue end

local function host_of(queue) return string.match(queue, ':(.*)$') end

local function is_open(job)
  local status = redis.call('HGET', job, 'status')
  return status == 'queued' or status == 'running'
end

local function count_of(job, field) return tonumber(redis.call('HGET', job, field)) or 0 end

local function is_given_up(outage) return outage and cjson.decode(outage).is_given_up end

local function payer_of(job) return cjson.decode(redis.call('HGET', job, 'payer')) end

-- An account's monitors take turns apart from its own jobs, and do not count as open jobs.
local function turn_taker(account, monitor) return monitor and account .. ':monitors' or account end

local function enqueue(job, queue, items, push)
  if redis.call(push or 'RPUSH', queue_key(job, queue), unpack(items)) > #items then return end
  local level = tonumber(string.match(queue, '^%d+'))
  if level <= count_of(job, 'level') then
    redis.call('ZADD', job .. ':ready', now, queue)
  else
    redis.call('ZADD', job .. ':later', level, queue)
  end
end

-- Counts are gathered here and written once, since a sitemap brings 50,000 URLs in one step.
local counts = {}

local function count(field, by) counts[field] = (counts[field] or 0) + (by or 1) end

local function save_counts(job)
  for field, by in pairs(counts) do
    if by ~= 0 then redis.call('HINCRBY', job, field, by) end
  end
  counts = {}
end

-- Yields each line of the text as {key, queue, JSON, depth}. Only an entry that gives a result
-- line has a depth.
local function entries_in(text)
  local next_line = string.gmatch(text, '(%S*) (%S+) (%d*) ([^\n]+)')
  return function()
    local key, queue, depth, json = next_line()
    return key and {key, queue, json, depth ~= '' and depth or nil}
  end
end

local function see(job, entry)
  if redis.call('SADD', job .. ':seen', entry[1]) == 0 then return false end
  if entry[4] then
    count('remaining')
    count('kinds:page')
    count('depths:' .. entry[4])
  end
  return true
end

-- Redis keeps a script's commands in memory until it ends, so one queue's entries go in together.
local MOST_ADMITTED = 1000
local admitted, admitted_to = {}, nil

local function save_admitted(job)
  if #admitted > 0 then enqueue(job, admitted_to, admitted) end
  admitted = {}
end

-- Call `save_admitted` after the last.
local function admit(job, entry)
  if not see(job, entry) then return false end
  if entry[2] ~= admitted_to or #admitted >= MOST_ADMITTED then save_admitted(job) end
  admitted[#admitted + 1], admitted_to = entry[1] .. ' ' .. entry[3], entry[2]
  return true
end

local function final_status(job, reason)
  if reason == 'cancelled' then return 'cancelled' end
  if reason == 'max_duration' then return 'timeout' end
  if reason == 'error' then return 'failed' end
  -- Otherwise credits ran out, or a Scrapy component closed the spider and gave the reason.
  local is_whole = reason == 'exhausted' or reason == 'limit'
  if is_whole and count_of(job, 'failed') == 0 then return 'completed' end
  return count_of(job, 'completed') > 0 and 'partial' or 'failed'
end

local function finish(id, reason, problem)
  local job = job_key(id)
  if not is_open(job) then return end
  local status = final_status(job, reason)
  redis.call('HSET', job, 'status', status, 'stop_reason', reason, 'finished', now)
  if problem then redis.call('HSET', job, 'error', problem) end
  for _, queues in ipairs({':ready', ':later'}) do
    for _, queue in ipairs(redis.call('ZRANGE', job .. queues, 0, -1)) do
      redis.call('UNLINK', queue_key(job, queue))
    end
  end
  local parts = {'ready', 'later', 'pending', 'suspects', 'strikes', 'seen', 'contents', 'session',
    'good', 'templates'}
  for _, part in ipairs(parts) do
    redis.call('UNLINK', job .. ':' .. part)
  end
  local account, monitor, tell = unpack(redis.call('HMGET', job, 'account', 'monitor', 'tell:done'))
  account = turn_taker(account, monitor)
  redis.call('ZREM', 'lw:turns:' .. account, id)
  if redis.call('EXISTS', 'lw:turns:' .. account) == 0 then
    redis.call('ZREM', 'lw:turns', account)
  end
  if monitor then wake_monitor(monitor, id) end
  redis.call('ZADD', 'lw:jobs:ended', now, id)
  redis.call('ZADD', 'lw:jobs:unswept', now, id)
  local ending = (status == 'partial' or status == 'timeout') and 'completed' or status
  if tell or redis.call('HEXISTS', job, 'tell:' .. ending) == 1 then
    queue_webhook('job:' .. id, 'done')
  end
end

-- Moves on to the next level when this one is committed, and ends the job when nothing is left.
local function advance(id)
  local job = job_key(id)
  local busy = redis.call('EXISTS', job .. ':ready', job .. ':pending', job .. ':suspects') > 0
  local next_level = redis.call('ZRANGE', job .. ':later', 0, 0, 'WITHSCORES')[2]
  if not busy and not next_level then return finish(id, 'exhausted') end
  if count_of(job, 'lines') >= count_of(job, 'limit') then return finish(id, 'limit') end
  -- The same bound as `most_unreported` in lacewing/tally.py.
  local most_unreported = math.max(1000, 30 * count_of(job, 'limit'))
  if count_of(job, 'unreported') >= most_unreported then return finish(id, 'limit') end
  -- A run pays for a page before its items come, and ends at the first page that it cannot pay for.
  local is_short = balance(payer_of(job)) < count_of(job, 'price')
  if is_short and redis.call('HGET', job, 'kind') ~= 'run' then return finish(id, 'credits') end
  if busy then return end
  redis.call('HSET', job, 'level', next_level)
  for _, queue in ipairs(redis.call('ZRANGEBYSCORE', job .. ':later', next_level, next_level)) do
    redis.call('ZADD', job .. ':ready', now, queue)
  end
  redis.call('ZREMRANGEBYSCORE', job .. ':later', next_level, next_level)
end
