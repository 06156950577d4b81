--include lua/permits.lua
--include jobs/lua/shifts.lua
local id, shift = input.id, input.shift
local job = job_key(id)
if not may_work(shift, id) then return {closed = true} end

if redis.call('HSETNX', job, 'started', now) == 1 then redis.call('HSET', job, 'status', 'running') end
local state = redis.call('HMGET', job, 'started', 'max_duration', 'listened', 'patience')
if state[2] and now > state[1] + state[2] then finish(id, 'max_duration') end
if state[4] and now > state[3] + state[4] then finish(id, 'cancelled') end
if not is_open(job) then return {closed = true} end

local claims = {}

local function keys_of(items)
  local keys = {}
  for at, item in ipairs(items) do keys[at] = string.match(item, '^%S+') end
  return keys
end

-- Claims the first so many of the items, each with a permit for their host. Returns how many and,
-- if that is not all, how long to wait for the next permit.
local function claim(lane, items)
  local host, permits, granted, wait = host_of(lane), {}, #items, nil
  if host ~= '' and not input.unpaced[host] then
    for at = 1, #items do permits[at] = input.permit_prefix .. (#claims + at) end
    granted, wait = try_permits(host, permits, false)
  end
  if granted == 0 then return 0, wait end
  local keys, pending = keys_of(items), {}
  local strikes = redis.call('HMGET', job .. ':strikes', unpack(keys))
  for at = 1, granted do
    pending[2 * at - 1], pending[2 * at] = keys[at], shift .. ' ' .. lane .. ' ' .. items[at]
    local entry = string.sub(items[at], #keys[at] + 2)
    claims[#claims + 1] = {entry, permits[at] or false, tonumber(strikes[at]) or 0}
  end
  redis.call('HSET', job .. ':pending', unpack(pending))
  return granted, granted < #items and wait or nil
end

-- The queue's first items, after dropping those that a redirect has already led to.
local function first_unreported(queue, room)
  while room > 0 do
    local items, dropped = redis.call('LRANGE', queue, 0, room - 1), 0
    if #items == 0 then break end
    for at, place in ipairs(redis.call('HMGET', job .. ':pages', unpack(keys_of(items)))) do
      if place then dropped = dropped + redis.call('LREM', queue, 1, items[at]) end
    end
    if dropped == 0 then return items end
    count('remaining', -dropped)
  end
end

local function take_from(lane, room)
  local queue = job .. ':lane:' .. lane
  local items, granted, wait = first_unreported(queue, room), 0, nil
  if items then granted, wait = claim(lane, items) end
  if granted > 0 then redis.call('LTRIM', queue, granted, -1) end
  if redis.call('EXISTS', queue) == 0 then
    redis.call('ZREM', job .. ':ready', lane)
  else
    -- A host with all its permits out may have one again as soon as a visit ends.
    redis.call('ZADD', job .. ':ready', now + (wait ~= limits.poll and wait or 0), lane)
  end
  return wait
end

-- A page that may kill its worker runs alone, so that it takes no other page with it.
local solo, suspect = redis.call('GET', SOLO), redis.call('LINDEX', job .. ':suspects', 0)
if solo == shift then return {claims = claims} end
if suspect and not solo and input.count > 0 then
  if #pending_of(job, shift) > 0 then return {claims = claims} end
  local lane, item = string.match(suspect, '^(%S+) (.*)$')
  local granted, wait = claim(lane, {item})
  if granted == 1 then
    redis.call('LPOP', job .. ':suspects')
    redis.call('SET', SOLO, shift)
  end
  return {claims = claims, wait = wait}
end

local payer = payer_of(job)
local affordable = math.floor((balance(payer) - on_hold(payer)) / count_of(job, 'price'))
local at_once = tonumber(redis.call('HGET', job, 'at_once')) or affordable
local unreserved = math.min(count_of(job, 'limit') - count_of(job, 'lines'), affordable, at_once)
  - redis.call('HLEN', job .. ':pending')
local wanted, soonest = math.min(input.count, unreserved), input.idle
local LANES_AT_ONCE = 200
for _, lane in ipairs(redis.call('ZRANGEBYSCORE', job .. ':ready', 0, now, 'LIMIT', 0, LANES_AT_ONCE)) do
  if #claims >= wanted then break end
  local host_room = input.per_host - (input.busy[host_of(lane)] or 0)
  soonest = math.min(soonest, take_from(lane, math.min(wanted - #claims, host_room)) or soonest)
end
save_counts(job)
if #claims == 0 then advance(id) end
if not is_open(job) then return {closed = true} end

local next_turn = tonumber(redis.call('ZRANGE', job .. ':ready', 0, 0, 'WITHSCORES')[2])
if not next_turn or #claims >= unreserved then return {claims = claims} end
return {claims = claims, wait = next_turn > now and math.min(soonest, next_turn - now) or soonest}
