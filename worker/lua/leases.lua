-- The one table of leases, for crawl tasks, checks and webhooks. A lease that expires is only
-- dropped here. Each user of the table puts back what it finds held under a lease that is gone.
--
-- lw:leases         hash: id -> JSON of `id`, `kind`, `subject`, `granted` and its kind's own fields
-- lw:leases:ends    sorted set: id -> when it expires
-- lw:leases:looked  string: when a heartbeat last looked for expired ones
local LEASES, ENDS, LOOKED = 'lw:leases', 'lw:leases:ends', 'lw:leases:looked'
local RECHECK_SECONDS = 1

local function is_leased(id) return redis.call('HEXISTS', LEASES, id) == 1 end

local function find_lease(id)
  local stored = redis.call('HGET', LEASES, id)
  return stored and cjson.decode(stored)
end

local function leases_of(kind)
  local found = {}
  for _, stored in ipairs(redis.call('HVALS', LEASES)) do
    local lease = cjson.decode(stored)
    if lease.kind == kind then found[#found + 1] = lease end
  end
  return found
end

local function save_lease(lease) redis.call('HSET', LEASES, lease.id, cjson.encode(lease)) end

-- What this script has granted. Its input must have what `leases.terms` gives.
local new_leases = {}

local function grant(lease)
  lease.id, lease.granted = input.lease_prefix .. #new_leases, now
  save_lease(lease)
  redis.call('ZADD', ENDS, now + input.lease_seconds, lease.id)
  new_leases[#new_leases + 1] = lease
  return lease
end

local function release(id)
  redis.call('HDEL', LEASES, id)
  redis.call('ZREM', ENDS, id)
end

-- For a schedule, a sorted set of subject -> when it is due. Answers the due subjects that have
-- no lease, and the leases of that kind. A leased subject stays in the schedule and is looked at
-- again each second, which is how it comes back if its lease expires.
local function due_subjects(schedule, kind, most)
  local due, free, leased = redis.call('ZRANGEBYSCORE', schedule, 0, now, 'LIMIT', 0, most), {}, {}
  local leases = #due > 0 and leases_of(kind) or {}
  for _, lease in ipairs(leases) do leased[lease.subject] = true end
  for _, subject in ipairs(due) do
    if leased[subject] then
      redis.call('ZADD', schedule, now + RECHECK_SECONDS, subject)
    else
      free[#free + 1] = subject
    end
  end
  return free, leases
end

-- After a long silence it may be Redis that was away, and then no worker could renew a lease.
-- Each gets a moment to do so, or its work would be blamed for a crash.
local function excuse_silence()
  local silence, moment = now - (redis.call('GET', LOOKED) or now), input.lease_seconds / 2
  redis.call('SET', LOOKED, now, 'EX', 86400)
  if silence < moment then return end
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', ENDS, now - silence, now + moment)) do
    redis.call('ZADD', ENDS, now + moment, id)
  end
end

-- Renews a worker's leases and drops all that have expired. Answers those that it should give up.
local function heartbeat()
  local retiring = {}
  for _, id in ipairs(input.held) do
    local lease = find_lease(id)
    if lease then redis.call('ZADD', ENDS, now + input.lease_seconds, id) end
    if not lease or lease.retiring then retiring[#retiring + 1] = id end
  end
  excuse_silence()
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', ENDS, 0, now)) do release(id) end
  return retiring
end
