--include accounts/lua/receipt.lua
-- Answers the balance, if there is a limit, and whether it covered the hold beside all others.
local payer, left = input.payer, balance(input.payer) + prepaid()
if left == math.huge then return {covered = true} end
local covered = input.hold and left - on_hold(payer) >= input.credits
if covered then
  redis.call('ZREMRANGEBYSCORE', holds_key(payer), '-inf', now)
  redis.call('ZADD', holds_key(payer), now + input.seconds, input.hold)
end
return {balance = left, covered = covered}
