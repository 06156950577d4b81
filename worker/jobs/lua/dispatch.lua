--include lua/workers.lua
--include jobs/lua/pending.lua
-- Shares the workers' places among the open jobs. A crawl's lease has its job as `subject`, the
-- `account` whose turn it was, and a `worker` once one has started it. A lease that is `retiring`
-- only waits for its last pages, and takes no place.

local workers, started, queued = live_workers(), {}, {}
-- How many places are taken, by worker, by job, by account, and by worker and job together.
local taken = setmetatable({}, {__index = function() return 0 end})

local function occupy(worker, lease, places)
  local names = {worker, lease.subject, 'account:' .. lease.account, worker .. lease.subject}
  for _, name in ipairs(names) do taken[name] = taken[name] + places end
end

local function read_places()
  for _, lease in ipairs(leases_of('crawl')) do
    if not lease.worker then
      queued[#queued + 1] = lease
    elseif not lease.retiring then
      started[#started + 1] = lease
      occupy(lease.worker, lease, 1)
    end
  end
  table.sort(started, function(a, b) return a.granted < b.granted end)
end

local function fits(worker, id) return taken[worker] < input.places and taken[worker .. id] == 0 end

local function free_place(id)
  for _, worker in ipairs(workers) do
    if fits(worker, id) then return worker end
  end
end

-- Retires a lease that has had its time, and answers its worker. An account takes places only
-- from itself and from those that have more. A job that has several places gives way first.
local function make_room(account)
  local own, chosen, chosen_rank = taken['account:' .. account], nil, 0
  for _, lease in ipairs(started) do
    local theirs = taken['account:' .. lease.account]
    local rank = theirs + (taken[lease.subject] > 1 and #started or 0)
    local may_give_way = not lease.retiring and lease.granted + input.least_seconds <= now
    if may_give_way and (lease.account == account or theirs > own) and rank > chosen_rank then
      chosen, chosen_rank = lease, rank
    end
  end
  if not chosen then return end
  chosen.retiring = true
  save_lease(chosen)
  occupy(chosen.worker, chosen, -1)
  redis.call('ZADD', 'lw:turns:' .. chosen.account, 'XX', 'GT', now, chosen.subject)
  return chosen.worker
end

-- A turn in the future is a job that is backing off after a failure.
local function jobs_in_turn(account)
  local most = #started + #queued + #new_leases + 1
  return redis.call('ZRANGEBYSCORE', 'lw:turns:' .. account, 0, now, 'LIMIT', 0, most)
end

-- A job that has just given way waits a while before it makes another do so.
local function first_place(account)
  for _, id in ipairs(jobs_in_turn(account)) do
    if taken[id] == 0 then
      local waited = now - redis.call('ZSCORE', 'lw:turns:' .. account, id)
      return free_place(id) or (waited >= input.least_seconds and make_room(account)), id
    end
  end
end

local function further_place(account)
  for _, id in ipairs(jobs_in_turn(account)) do
    local worker = free_place(id)
    if worker then return worker, id end
  end
end

-- Grants one lease, to the first account in turn for which `find_place` has a worker and a job.
local function grant_next(find_place)
  for _, account in ipairs(redis.call('ZRANGE', 'lw:turns', 0, -1)) do
    local worker, id = find_place(account)
    if worker then
      occupy(worker, grant({kind = 'crawl', subject = id, account = account}), 1)
      redis.call('ZADD', 'lw:turns:' .. account, now, id)
      redis.call('ZADD', 'lw:turns', now + #new_leases / 1e4, account)
      return true
    end
  end
end

local function dispatch()
  if redis.call('EXISTS', 'lw:turns') == 0 then return {} end
  read_places()
  for _, lease in ipairs(queued) do
    local worker = free_place(lease.subject)
    if worker then occupy(worker, lease, 1) else release(lease.id) end
  end
  while grant_next(first_place) do end
  while grant_next(further_place) do end
  local recovered = {}
  for _, lease in ipairs(leases_of('crawl')) do
    if not recovered[lease.subject] then recover(job_key(lease.subject)) end
    recovered[lease.subject] = true
  end
  return new_leases
end

local function start()
  local lease = find_lease(input.lease)
  if not lease or lease.worker then return 'gone' end
  read_places()
  if not fits(input.worker, lease.subject) then return 'no_place' end
  lease.worker = input.worker
  save_lease(lease)
  return 'started'
end

local function stop()
  local lease = find_lease(input.lease)
  if not lease then return end
  local job = job_key(lease.subject)
  put_back(job, pending_by_lease(job)[lease.id] or {}, false)
  end_solo(lease.id)
  release(lease.id)
  if input.problem and is_open(job) then
    local aborts = redis.call('HINCRBY', job, 'aborts', 1)
    redis.call('ZADD', 'lw:turns:' .. lease.account, now + aborts, lease.subject)
    if aborts >= input.max_aborts then finish(lease.subject, 'error', input.problem) end
  end
end
