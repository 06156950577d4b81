--include lua/host_state.lua
--include jobs/lua/job.lua
-- How long the hosts that a job is visiting, or will visit last, have asked us to wait.
local job, holds, known = job_key(input.id), {}, {}
local queues = redis.call('ZRANGE', job .. ':ready', -20, -1)
for _, pending in ipairs(redis.call('HVALS', job .. ':pending')) do
  queues[#queues + 1] = string.match(pending, '^%S+ (%S+)')
end
for _, queue in ipairs(queues) do
  if not known[queue] then
    known[queue] = true
    local host = host_of(queue)
    local state = host_state(host)
    holds[host] = {math.max(state.paused_until - now, 0), state.crawl_delay}
  end
end
return holds
