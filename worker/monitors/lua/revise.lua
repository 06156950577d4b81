--include monitors/lua/monitor.lua
local id = input.id
local monitor = monitor_key(id)
if redis.call('HGET', monitor, 'options') ~= input.former_options then return false end

for channel in channels_of(id):gmatch('%S+') do
  if not input.record.channels:find(channel, 1, true) then drop_webhooks(outbox_of(id, channel)) end
end
save(id, input.record)
if input.new_subject then
  discard_crawl_in(id, 'crawl')
  discard_crawl_in(id, 'baseline_crawl')
  redis.call('HDEL', monitor, 'baseline', 'hash', 'began')
  if redis.call('HEXISTS', monitor, 'lease') == 1 then save(id, {outdated = 1}) end
end
reschedule(id)
return true
