--include lua/workers.lua
--include monitors/lua/monitor.lua
-- Leases the monitors that are due. One whose lease expired is due again, and its check goes on
-- under the same number.
local function begin_check(id, lease)
  local monitor = monitor_key(id)
  local scope, crawl, expired = unpack(redis.call('HMGET', monitor, 'scope', 'crawl', 'lease'))
  if expired then redis.call('HINCRBY', monitor, 'strikes', 1) end
  if not crawl then
    redis.call('HDEL', monitor, 'asked', 'outdated')
    save(id, {began = now})
  end
  -- The crawl is named before it is made, so that a crash cannot leave one that nobody knows of.
  if scope == 'site' and not crawl then
    save(id, {crawl = lease})
    redis.call('SADD', job_key(lease) .. ':users', owner_of(id))
  end
  save(id, {lease = lease})
end

local due, leases = due_subjects(DUE, 'check', input.looked_at)
local workers, busy = math.max(1, #live_workers()), {}
for _, lease in ipairs(leases) do busy[lease.host] = (busy[lease.host] or 0) + 1 end
for _, id in ipairs(due) do
  if #leases + #new_leases >= input.per_worker * workers then break end
  local host = redis.call('HGET', monitor_key(id), 'host')
  busy[host] = (busy[host] or 0) + 1
  local excess = busy[host] - input.per_host * workers
  if excess > 0 then
    -- A crowd on one host steps back, so that it holds up no other host's monitors.
    redis.call('ZADD', DUE, now + excess * input.spacing, id)
  else
    begin_check(id, grant({kind = 'check', subject = id, host = host}).id)
  end
end
return new_leases
