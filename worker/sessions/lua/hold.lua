--include sessions/lua/session.lua
if not is_own() then return false end
redis.call(input.holds and 'SADD' or 'SREM', holders, input.monitor)
renew()
