--include monitors/lua/monitor.lua
-- Ends a check: its charge, its place in the history, the new baseline and its events, in one step.
local id = input.id
local monitor = monitor_key(id)
if redis.call('HGET', monitor, 'lease') == input.lease and input.charge > balance(input.payer) then
  return 'unpaid'
end
if not may_conclude(id, input.lease) then return 'too_late' end
charge(input.payer, input.charge)

local function remember(part)
  local history, weight = monitor .. ':' .. part, 'bytes:' .. part
  redis.call('ZADD', history, input.number, input.check)
  local bytes = redis.call('HINCRBY', monitor, weight, #input.check)
  local size = redis.call('ZCARD', history)
  while size > input.history_length or (size > 1 and bytes > input.history_bytes) do
    bytes = redis.call('HINCRBY', monitor, weight, -#redis.call('ZPOPMIN', history)[1])
    size = size - 1
  end
end

remember(input.changed and 'changes' or 'checks')
save(id, input.record)
if input.readings == '' then
  redis.call('UNLINK', monitor .. ':readings')
elseif input.readings then
  redis.call('SET', monitor .. ':readings', input.readings)
end
-- A schedule that was changed during the check has set its own time.
if redis.call('HGET', monitor, 'cron') == input.cron then save(id, {cron_due = input.due}) end
local crawl = redis.call('HGET', monitor, 'crawl')
if crawl and input.record.baseline then
  discard_crawl_in(id, 'baseline_crawl', input.replaced_crawl_ended)
  redis.call('HDEL', monitor, 'crawl')
  save(id, {baseline_crawl = crawl})
end
discard_crawl_in(id, 'crawl')

local wanted = redis.call('HGET', monitor, 'events')
for _, event in ipairs(input.events) do
  if wanted:find(event.name, 1, true) then
    for channel in channels_of(id):gmatch('%S+') do
      local item = event[channel == 'webhook' and 'body' or 'alert']
      if item then queue_webhook(outbox_of(id, channel), item) end
    end
  end
end
reschedule(id)
return 'recorded'
