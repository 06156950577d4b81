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
  local key = host_key(input.host)
  local is_held_for_it = input.urgent and redis.call('HGET', key, 'held_for') == input.permit
  if granted == 1 then
    if is_held_for_it then redis.call('HDEL', key, 'held_until', 'held_for') end
    return 0
  end
  if input.urgent and wait < input.patience then
    local is_alone = is_held_for_it or host_state(input.host).held_until <= now
    redis.call('HSET', key, 'held_for', is_alone and input.permit or '')
    hold_host(input.host, 'held_until', wait + input.hold)
  end
  return wait
end
