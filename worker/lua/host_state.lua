-- lw:host:HOST          hash: last_start, paused_until, held_until, crawl_delay, backoff,
--                       backoff_until, last_permit, waived (1 if that permit fetched no page),
--                       held_for (the permit that it is held for, unless there are several)
-- lw:host:HOST:permits  sorted set: permit id -> when its lease expires
local function host_key(host) return 'lw:host:' .. host end

local function host_state(host)
  local fields, state = {'last_start', 'paused_until', 'held_until', 'crawl_delay', 'backoff', 'backoff_until', 'waived'}, {}
  for at, value in ipairs(redis.call('HMGET', host_key(host), unpack(fields))) do
    state[fields[at]] = tonumber(value) or 0
  end
  return state
end
