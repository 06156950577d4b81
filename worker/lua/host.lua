--include lua/permits.lua
for _, permit in ipairs(input.renew or {}) do
  if redis.call('ZSCORE', permits_key(permit.host), permit.id) then
    lease_permits(permit.host, {permit.id})
  end
end
if input.crawl_delay then
  redis.call('HSET', host_key(input.host), 'crawl_delay', input.crawl_delay)
  keep_for(host_key(input.host), input.remember)
end
if input.pause then hold_host(input.host, 'paused_until', input.pause) end
if input.permit then
  local granted, wait = try_permits(input.host, {input.permit}, input.urgent)
  if granted == 1 then return 0 end
  if input.urgent and wait < input.patience then
    hold_host(input.host, 'held_until', wait + input.hold)
  end
  return wait
end
