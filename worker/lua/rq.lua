-- Queues an RQ job that `JobQueue.draft` made, with only the fields that RQ needs to run it.
local function enqueue(job)
  redis.call('HSET', job.key, 'data', job.data, 'origin', job.origin, 'timeout', job.timeout)
  redis.call('EXPIRE', job.key, job.timeout)
  redis.call('RPUSH', job.queue, job.id)
  -- A worker's own queue would otherwise outlive it for good.
  if redis.call('TTL', job.queue) < job.timeout then redis.call('EXPIRE', job.queue, job.timeout) end
end
