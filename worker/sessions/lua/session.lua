-- lw:session:ID             hash: account, state, ttl, created, used, logged_in_selector, login
-- lw:session:ID:monitors    set: the monitors that use it. While it has one, it does not expire
-- lw:session:ID:paused      set while its login may not be replayed
-- lw:session:ID:writer      "WORKER TOKEN" of the one scrape that may change it now
-- lw:account:ID:sessions    sorted set: session id -> when it expires
-- lw:job:ID:session         hash: a job's copy of state and logged_in_selector
local session = 'lw:session:' .. input.id
local writer = session .. ':writer'
local holders = session .. ':monitors'
local index = 'lw:account:' .. input.account .. ':sessions'

local function is_own() return redis.call('HGET', session, 'account') == input.account end

local function renew()
  local ttl = tonumber(redis.call('HGET', session, 'ttl'))
  redis.call('HSET', session, 'used', now)
  if redis.call('EXISTS', holders) == 1 then
    redis.call('PERSIST', session)
    return redis.call('ZADD', index, '+inf', input.id)
  end
  redis.call('PEXPIRE', session, math.ceil(ttl * 1000))
  redis.call('ZADD', index, now + ttl, input.id)
end

local function login_in(key)
  local login = redis.call('HMGET', key, 'state', 'logged_in_selector')
  return { state = login[1], logged_in_selector = login[2] }
end
