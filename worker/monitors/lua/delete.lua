--include monitors/lua/monitor.lua
local id = input.id
local monitor = monitor_key(id)
discard_crawl_in(id, 'crawl')
discard_crawl_in(id, 'baseline_crawl')
for channel in channels_of(id):gmatch('%S+') do drop_webhooks(outbox_of(id, channel)) end
redis.call('ZREM', DUE, id)
redis.call('ZREM', list_of(input.account), id)
redis.call('UNLINK', monitor, monitor .. ':checks', monitor .. ':changes', monitor .. ':readings')
