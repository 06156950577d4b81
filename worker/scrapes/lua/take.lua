-- Takes an RQ job and, unless its flight has ended, that flight's request.
local data, timeout = unpack(redis.call('HMGET', input.job, 'data', 'timeout'))
if not data then return end
redis.call('DEL', input.job)
input.topic, input.id = unpack(cjson.decode(data)[3])
--include scrapes/lua/flight.lua
local request = current == input.id and redis.call('HGET', FLIGHT, 'request')
if request then
  redis.call('HSET', FLIGHT, 'worker', input.worker)
  redis.call('HDEL', FLIGHT, 'request')
  return {data = data, timeout = timeout, request = request, left_ms = redis.call('PTTL', FLIGHT)}
end
