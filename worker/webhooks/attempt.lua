--include webhooks/queue.lua
--include lua/leases.lua
-- Records an attempt at the outbox's first item, and answers the item to send now. With none to
-- send, it releases the lease.
local owner = input.owner
local outbox = 'lw:outbox:' .. owner
local state, attempt = outbox .. ':state', input.attempt

if attempt and redis.call('LINDEX', outbox, 0) == input.item then
  redis.call('HSETNX', state, 'failing_since', now)
  attempt.attempt = redis.call('HINCRBY', state, 'attempts', 1)
  local failing_for = now - redis.call('HGET', state, 'failing_since')
  local wait = nil
  if attempt.delivered then
    redis.call('DEL', state)
  elseif input.is_refused and redis.call('LLEN', outbox) > 1 then
    -- The receiver works, and the item that it will not take must not hold up the next.
    redis.call('DEL', state)
  elseif failing_for < input.give_up_after then
    wait = math.min(input.first_wait * 2 ^ math.min(attempt.attempt - 1, 30), input.longest_wait)
  else
    -- The receiver has been down for a day: each later item gets one try, until one succeeds.
    redis.call('HDEL', state, 'attempts')
  end
  attempt.will_retry = wait ~= nil
  redis.call('LPUSH', outbox .. ':attempts', cjson.encode(attempt))
  redis.call('LTRIM', outbox .. ':attempts', 0, input.attempts_kept - 1)
  if wait then
    redis.call('ZADD', OUTBOXES, now + wait, owner)
    return release(input.lease)
  end
  redis.call('LPOP', outbox)
end

local item = redis.call('LINDEX', outbox, 0)
if item then return is_leased(input.lease) and item end
-- An outage that is over by the next item must not cost that item its retries.
redis.call('DEL', state)
redis.call('ZREM', OUTBOXES, owner)
release(input.lease)
