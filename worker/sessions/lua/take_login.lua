--include sessions/lua/session.lua
local login = is_own() and redis.call('HGET', session, 'login')
return login and redis.call('SET', session .. ':paused', 1, 'NX', 'EX', input.pause)
  and { login = login }
