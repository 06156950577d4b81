--include monitors/lua/monitor.lua
local id = input.id
if redis.call('HGET', monitor_key(id), 'options') ~= input.former_options then return false end
save(id, {options = input.options, paused = 1})
reschedule(id)
return true
