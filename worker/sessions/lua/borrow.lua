--include sessions/lua/session.lua
--include lua/workers.lua
if not is_own() then return false end
local holder = redis.call('GET', writer)
-- A worker that has died will never give the session back.
if holder and is_alive(holder:match('^(.*) ')) then
  return { busy = true }
end
redis.call('SET', writer, input.writer, 'PX', math.ceil(input.seconds * 1000))
renew()
return login_in(session)
