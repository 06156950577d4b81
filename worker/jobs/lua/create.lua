--include jobs/lua/job.lua
--include lua/idempotency.lua
local id, record = input.id, input.record
local taker = turn_taker(record.account, record.monitor)
local job, turns = job_key(id), 'lw:turns:' .. taker

if redis.call('EXISTS', job) == 1 then return {id = id} end

local repeated = answer_to_repeat(job_key)
if repeated then return repeated end
if not record.monitor and redis.call('ZCARD', turns) >= input.max_open_jobs then
  return {refused = 'queue_full'}
end
if balance(cjson.decode(record.payer)) < tonumber(record.price) then return {refused = 'credits'} end
if record.since then
  if redis.call('EXISTS', job_key(record.since)) == 0 then return {refused = 'since'} end
  redis.call('SADD', job_key(record.since) .. ':users', id)
end

redis.call('ZREM', 'lw:jobs:unswept', id)
redis.call('HSET', job, 'status', 'queued', 'created', now)
for field, value in pairs(record) do redis.call('HSET', job, field, value) end
if record.patience then redis.call('HSET', job, 'listened', now) end
for entry in entries_in(input.seeds) do admit(job, entry) end
save_admitted(job)
save_counts(job)
if not record.monitor then
  redis.call('ZADD', 'lw:account:' .. record.account .. ':' .. record.kind, 0, id)
end
-- A new job or account has never had a turn, so it is first in line.
redis.call('ZADD', turns, 0, id)
redis.call('ZADD', 'lw:turns', 'NX', 0, taker)
if record['tell:started'] then queue_webhook('job:' .. id, 'started') end
note_request(id)
return {id = id}
