--include lua/permits.lua
--include jobs/lua/pending.lua
-- Takes entries for a lease, each with a permit for its host.
local id, lease = input.id, input.lease
local job, claims = job_key(id), {}
local QUEUES_AT_ONCE = 200
-- A commit may end a pause early, so a paused host is looked at this often.
local PAUSE_POLL_SECONDS = 0.25

local function mark_running()
  if redis.call('HSETNX', job, 'started', now) == 1 then redis.call('HSET', job, 'status', 'running') end
end

local function finish_if_overdue()
  local started, max_duration, listened, patience =
    unpack(redis.call('HMGET', job, 'started', 'max_duration', 'listened', 'patience'))
  if max_duration and now > started + max_duration then finish(id, 'max_duration') end
  if patience and now > listened + patience then finish(id, 'cancelled') end
end

local function affordable_pages()
  local payer = payer_of(job)
  return math.floor((balance(payer) - on_hold(payer)) / count_of(job, 'price'))
end

-- How many more entries may be pending, by the job's limit, its concurrency and its credits.
local function room_in_job()
  local is_run = redis.call('HGET', job, 'kind') == 'run'
  local at_once = tonumber(redis.call('HGET', job, 'at_once')) or math.huge
  local lines_left = count_of(job, 'limit') - count_of(job, 'lines')
  return math.min(lines_left, at_once, is_run and 1 or affordable_pages()) - redis.call('HLEN', job .. ':pending')
end

local function keys_of(items)
  local keys = {}
  for at, item in ipairs(items) do keys[at] = string.match(item, '^%S+') end
  return keys
end

-- Answers the permits' ids, how many of them were granted, and how long to wait for the next.
local function permits_for(host, wanted, outage)
  local permits = {}
  if host == '' or input.unpaced[host] or is_given_up(outage) then return permits, wanted end
  for at = 1, wanted do permits[at] = input.permit_prefix .. (#claims + at) end
  return permits, try_permits(host, permits, false)
end

-- Makes pending as many of the items as get a permit. Answers how many and, if that is not all,
-- how long to wait.
local function claim(queue, items)
  local host = host_of(queue)
  local outage, paused_until = unpack(redis.call('HMGET', job, 'outage:' .. host, 'paused:' .. host))
  local is_trial = outage and not is_given_up(outage)
  if is_trial and tonumber(paused_until) > now then return 0, PAUSE_POLL_SECONDS end
  local permits, granted, wait = permits_for(host, is_trial and 1 or #items, outage)
  if granted == 0 then return 0, wait end
  if is_trial then redis.call('HSET', job, 'paused:' .. host, now + input.trial_seconds) end
  local keys, pending = keys_of(items), {}
  local crashes = redis.call('HMGET', job .. ':strikes', unpack(keys))
  for at = 1, granted do
    pending[2 * at - 1], pending[2 * at] = keys[at], lease .. ' ' .. queue .. ' ' .. items[at]
    local entry = string.sub(items[at], #keys[at] + 2)
    claims[#claims + 1] = {entry, permits[at] or false, tonumber(crashes[at]) or 0, outage}
  end
  redis.call('HSET', job .. ':pending', unpack(pending))
  return granted, granted < #items and wait or nil
end

-- The list's first items, after dropping those that a redirect has already led to.
local function first_unreported(list, room)
  while room > 0 do
    local items, dropped = redis.call('LRANGE', list, 0, room - 1), 0
    if #items == 0 then break end
    for at, place in ipairs(redis.call('HMGET', job .. ':pages', unpack(keys_of(items)))) do
      if place then dropped = dropped + redis.call('LREM', list, 1, items[at]) end
    end
    if dropped == 0 then return items end
    count('remaining', -dropped)
  end
end

local function take_from(queue, room)
  local list = queue_key(job, queue)
  local items, granted, wait = first_unreported(list, room), 0, nil
  if items then granted, wait = claim(queue, items) end
  if granted > 0 then redis.call('LTRIM', list, granted, -1) end
  if redis.call('EXISTS', list) == 0 then
    redis.call('ZREM', job .. ':ready', queue)
  else
    -- A host with all its permits out may have one again as soon as a visit ends.
    redis.call('ZADD', job .. ':ready', now + (wait ~= limits.poll and wait or 0), queue)
  end
  return wait
end

-- Answers how long to wait until a host may have more.
local function take_from_ready_hosts(wanted)
  local soonest = input.idle
  for _, queue in ipairs(redis.call('ZRANGEBYSCORE', job .. ':ready', 0, now, 'LIMIT', 0, QUEUES_AT_ONCE)) do
    if #claims >= wanted then break end
    local host_room = input.per_host - (input.busy[host_of(queue)] or 0)
    soonest = math.min(soonest, take_from(queue, math.min(wanted - #claims, host_room)) or soonest)
  end
  local next_ready = tonumber(redis.call('ZRANGE', job .. ':ready', 0, 0, 'WITHSCORES')[2])
  return next_ready and (next_ready > now and math.min(soonest, next_ready - now) or soonest)
end

-- A page that may kill its worker runs alone, so that it takes no other page with it.
local function take_quarantined(quarantined)
  if pending_by_lease(job)[lease] then return end
  local queue, item = string.match(quarantined, '^(%S+) (.*)$')
  local granted, wait = claim(queue, {item})
  if granted == 1 then
    redis.call('LPOP', job .. ':suspects')
    redis.call('SET', SOLO, lease)
  end
  return wait
end

if not may_work(lease, id) then return {closed = true} end
mark_running()
finish_if_overdue()
if not is_open(job) then return {closed = true} end

local solo, quarantined = redis.call('GET', SOLO), redis.call('LINDEX', job .. ':suspects', 0)
if solo == lease then return {claims = claims} end
if quarantined and input.count > 0 and not (solo and is_leased(solo)) then
  return {claims = claims, wait = take_quarantined(quarantined)}
end

local room = room_in_job()
local wait = take_from_ready_hosts(math.min(input.count, room))
save_counts(job)
if #claims == 0 then advance(id) end
if not is_open(job) then return {closed = true} end
return {claims = claims, wait = #claims < room and wait or nil}
