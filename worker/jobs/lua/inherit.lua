--include jobs/lua/job.lua
-- Accepts the pages that a job inherits, and lets go of the crawl that they came from.
local job = job_key(input.id)
local since = redis.call('HGET', job, 'since')
if not since or redis.call('HSETNX', job, 'carried', input.blobs) == 0 then
  redis.call('UNLINK', input.draft)
  return false
end
if input.blobs ~= '' then
  redis.call('RENAME', input.draft, job .. ':carried')
  redis.call('PERSIST', job .. ':carried')
end
local plan = redis.call('HGET', job_key(since), 'plan')
if plan then redis.call('HSETNX', job, 'plan', plan) end
redis.call('SREM', job_key(since) .. ':users', input.id)
return true
