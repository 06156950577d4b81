-- lw:accounts                    sorted set: every account's id, in the order of the ids
-- lw:account:ID                  hash: the fields of `Consumer`; a limit that is not set is absent
-- lw:account:ID:keys             hash: key id -> the key's digest
-- lw:account:ID:usage:YYYY-MM    hash: credits under "DAY KIND ROUTE", "live" and "test DAY"
-- lw:account:ID:holds:KIND       sorted set: "CREDITS ID" of work under way -> when it lapses
-- lw:account:ID:receipt:DIGEST   hash: what a request's tries have `paid`; each try's id -> its cost
-- lw:key:DIGEST                  hash: the fields of `Key`
-- lw:keys:issued                 string: set for good by the first key that is made or revoked
-- lw:rate:NAME                   string: a key's or an address's count in its present window
local ACCOUNTS, ISSUED = 'lw:accounts', 'lw:keys:issued'

local function account_key(id) return 'lw:account:' .. id end
