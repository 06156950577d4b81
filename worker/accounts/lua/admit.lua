--include accounts/lua/keys.lua
--include accounts/lua/window.lua
-- Checks a key, or the admin secret that the caller has compared, and counts the call.
local MINUTE = 60

local function failures() return window_of('failed:' .. input.address, input.max_failures, MINUTE) end

local function fail()
  local taken = take(failures(), 1)
  return taken.refused and {refused = 'locked', rate = taken} or {refused = 'unknown'}
end

-- Were a right guess let in meanwhile, the limit would slow no one down.
if input.is_guessable and failures().used >= input.max_failures then return fail() end
if not input.digest then return input.is_right and {} or fail() end

local record = key_record(input.digest)
local id, account, kind, scopes, used, revoked, configured = unpack(
  redis.call('HMGET', record, 'id', 'account', 'kind', 'scopes', 'used', 'revoked', 'configured')
)
if not id and input.is_configured then return {refused = 'unadopted'} end
if not id or (configured and not input.is_configured) then return fail() end
if revoked then return {refused = 'revoked'} end
local rpm, budget, suspended = unpack(
  redis.call('HMGET', account_key(account), 'rate_limit_rpm', 'monthly_credits', 'suspended')
)
if suspended then return {refused = 'suspended'} end

if now - (used or 0) > MINUTE then redis.call('HSET', record, 'used', now) end
rpm = tonumber(rpm) or input.rpm
return {
  id = id,
  account = account,
  kind = kind,
  scopes = scopes,
  has_budget = kind == 'test' or budget ~= false,
  rate = rpm > 0 and take(window_of('key:' .. id, rpm, MINUTE), input.calls) or nil,
}
