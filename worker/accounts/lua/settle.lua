--include accounts/lua/receipt.lua
-- Answers what was charged, unless the balance is short.
if input.hold then redis.call('ZREM', holds_key(input.payer), input.hold) end
local due = math.max(0, input.credits - prepaid())
if not charge(input.payer, due) then return end
note_on_receipt(input.credits, due)
return due
