--include jobs/lua/job.lua
--include lua/leases.lua
-- Entries that have been taken under a lease, and not yet committed.
-- lw:shifts:solo  string: the one lease, of any job, that is trying a quarantined entry
local SOLO = 'lw:shifts:solo'
local CRASHES_TO_QUARANTINE = 2

local function may_work(lease, id) return is_leased(lease) and is_open(job_key(id)) end

local function end_solo(lease)
  if redis.call('GET', SOLO) == lease then redis.call('DEL', SOLO) end
end

-- Lease -> the entries that are pending under it.
local function pending_by_lease(job)
  local held, pending = {}, redis.call('HGETALL', job .. ':pending')
  for at = 1, #pending, 2 do
    local lease, queue, item = string.match(pending[at + 1], '^(%S+) (%S+) (.*)$')
    held[lease] = held[lease] or {}
    table.insert(held[lease], {key = pending[at], queue = queue, item = item})
  end
  return held
end

local function put_back(job, entries, crashed)
  for _, entry in ipairs(entries) do
    redis.call('HDEL', job .. ':pending', entry.key)
    local crashes = crashed and redis.call('HINCRBY', job .. ':strikes', entry.key, 1)
      or count_of(job .. ':strikes', entry.key)
    if crashes >= CRASHES_TO_QUARANTINE then
      redis.call('RPUSH', job .. ':suspects', entry.queue .. ' ' .. entry.item)
    else
      enqueue(job, entry.queue, {entry.item}, 'LPUSH')
    end
  end
end

-- What is pending under a lease that is not in the table was held by a worker that died.
local function recover(job)
  for lease, entries in pairs(pending_by_lease(job)) do
    if not is_leased(lease) then put_back(job, entries, true) end
  end
end
