-- Keep a page, then drop the oldest ones while the cache is over its budget.
local pages, times, size = unpack(KEYS)
local key, page = ARGV[1], ARGV[2]
local now, oldest, budget = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])

local used = redis.call('INCRBY', size, #page - redis.call('HSTRLEN', pages, key))
redis.call('HSET', pages, key, page)
redis.call('ZADD', times, now, key)

while true do
  local first = redis.call('ZRANGE', times, 0, 0, 'WITHSCORES')
  if not first[1] or (used <= budget and tonumber(first[2]) >= oldest) then
    break
  end
  used = redis.call('DECRBY', size, redis.call('HSTRLEN', pages, first[1]))
  redis.call('HDEL', pages, first[1])
  redis.call('ZREM', times, first[1])
end

-- A cache that is no longer used goes as a whole.
for _, name in ipairs(KEYS) do redis.call('EXPIRE', name, math.ceil(now - oldest)) end
