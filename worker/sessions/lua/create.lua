--include sessions/lua/session.lua
redis.call('ZREMRANGEBYSCORE', index, '-inf', now)
if redis.call('ZCARD', index) >= input.most then return false end
redis.call(
  'HSET', session, 'account', input.account, 'state', input.state, 'ttl', input.ttl,
  'created', now, 'logged_in_selector', input.logged_in_selector
)
if input.login ~= '' then redis.call('HSET', session, 'login', input.login) end
renew()
return true
