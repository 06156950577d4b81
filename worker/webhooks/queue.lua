-- An owner, such as "job:ID", has an outbox whose items are delivered in order.
-- lw:outbox:OWNER           list: the items still to deliver
-- lw:outbox:OWNER:state     hash: the first item's attempts, and when they began
-- lw:outbox:OWNER:attempts  list: the latest attempts, newest first
-- lw:outboxes               sorted set: owner -> when to try next
local OUTBOXES = 'lw:outboxes'

local function queue_webhook(owner, item)
  redis.call('RPUSH', 'lw:outbox:' .. owner, item)
  redis.call('ZADD', OUTBOXES, 'NX', now, owner)
end

local function drop_webhooks(owner)
  local outbox = 'lw:outbox:' .. owner
  redis.call('UNLINK', outbox, outbox .. ':state', outbox .. ':attempts')
  redis.call('ZREM', OUTBOXES, owner)
end
