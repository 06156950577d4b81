--include accounts/lua/ledger.lua
-- Tries of one request cost together what the dearest of them costs alone.

-- Enough for a client's longest silence, its pause and one more try.
local RECEIPT_SECONDS = 20 * 60
-- Or one credit would buy any number of fresh fetches.
local MOST_TRIES = 10

local attempt = input.receipt and input.receipt.attempt
local receipt = attempt and account_key(input.payer.account) .. ':receipt:' .. input.receipt.digest
if receipt and redis.call('HLEN', receipt) > MOST_TRIES and redis.call('HEXISTS', receipt, attempt) == 0 then
  receipt = false
end

-- What other tries have paid and this one has not yet used.
local function prepaid()
  if not receipt then return 0 end
  local paid, used = unpack(redis.call('HMGET', receipt, 'paid', attempt))
  return (paid or 0) - (used or 0)
end

local function note_on_receipt(used, paid)
  if not receipt or used == 0 then return end
  redis.call('HINCRBY', receipt, attempt, used)
  redis.call('HINCRBY', receipt, 'paid', paid)
  redis.call('EXPIRE', receipt, RECEIPT_SECONDS)
end
