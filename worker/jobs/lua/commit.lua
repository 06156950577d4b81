--include jobs/lua/pending.lua
-- While a lease lasts, all that was taken under it is still pending, so each outcome counts once.
-- ARGV[2] and on hold the entries that each outcome found.
local id = input.id
local job = job_key(id)
if not may_work(input.lease, id) then return false end
end_solo(input.lease)

local BRIEFS = {completed = ':previews', failed = ':failures'}
local lines, limit = count_of(job, 'lines'), count_of(job, 'limit')
local tell_pages = redis.call('HEXISTS', job, 'tell:page') == 1
-- For each line, skip and find in the blob, "1" if it was accepted.
local marks = {lines = {}, skips = {}, found = {}}
local duplicates, adopted = {}, {}
local payer = payer_of(job)
local budget, spent, is_short = balance(payer), 0, false

local function mark(kind, accepted) table.insert(marks[kind], accepted and '1' or '0') end

local function accept(line, entry_key)
  if redis.call('HEXISTS', job .. ':pages', line.key) == 1 then return false end
  local place = lines .. ' ' .. line.state
  redis.call('HSET', job .. ':pages', line.key, place, entry_key, place)
  redis.call('SADD', job .. ':seen', line.key)
  if line.content and redis.call('HSETNX', job .. ':contents', line.content, line.url) == 0 then
    duplicates[tostring(lines)] = redis.call('HGET', job .. ':contents', line.content)
    count('duplicates')
  end
  if line.is_copy then count('duplicates') end
  local briefs = BRIEFS[line.state] and job .. BRIEFS[line.state]
  if briefs and redis.call('LLEN', briefs) < input.briefs then
    redis.call('RPUSH', briefs, line.brief)
  end
  if tell_pages then queue_webhook('job:' .. id, 'page:' .. lines) end
  if line.change then count('changes:' .. line.change) end
  if line.metric then redis.call('HINCRBY', 'lw:metrics', line.metric, 1) end
  spent = spent + line.credits
  count(line.state)
  count('lines')
  lines = lines + 1
  return true
end

local function note_health(outcome)
  local host = host_of(outcome.entry[2])
  if outcome.good_page then redis.call('HSET', job .. ':good', host, outcome.good_page) end
  local before = redis.call('HGET', job, 'outage:' .. host)
  if is_given_up(before) then return end
  if outcome.outage then
    redis.call('HSET', job, 'outage:' .. host, outcome.outage, 'paused:' .. host, now + outcome.pause)
  elseif before then
    redis.call('HDEL', job, 'outage:' .. host, 'paused:' .. host)
  end
end

local function apply(outcome, found)
  note_health(outcome)
  redis.call('HDEL', job .. ':pending', outcome.entry[1])
  spent = spent + (outcome.credits or 0)
  if outcome.plan then redis.call('HSET', job, 'plan', outcome.plan) end
  if outcome.again then
    return enqueue(job, outcome.again[2], {outcome.again[1] .. ' ' .. outcome.again[3]})
  end
  if outcome.entry[4] then count('remaining', -1) end
  local accepted = outcome.line and accept(outcome.line, outcome.entry[1])
  if outcome.line then mark('lines', accepted) end
  if outcome.skip then
    mark('skips', not accepted)
    if not accepted then
      count('skipped:' .. outcome.skip)
      count('unreported')
    end
  end
  local follows = accepted or not (outcome.line and outcome.skip)
  for entry in entries_in(found) do
    local new = follows and (admit(job, entry) or adopted[entry[1]])
    adopted[entry[1]] = nil
    if entry[4] then mark('found', new) end
  end
  save_admitted(job)
  for _, skip in ipairs(outcome.left_out) do
    local key, seen_as, reason, kind = unpack(skip)
    local new = follows and redis.call('SISMEMBER', job .. ':seen', key) == 0
      and redis.call('SADD', job .. ':seen', seen_as) == 1
    mark('skips', new)
    if new then
      count('skipped:' .. reason)
      count('kinds:' .. kind)
    end
  end
end

for _, outcome in ipairs(input.outcomes) do
  outcome.entry = entries_in(outcome.entry)()
  outcome.again = outcome.again and entries_in(outcome.again)()
  if outcome.adopted then adopted[outcome.entry[1]] = see(job, outcome.entry) end
end
for at, outcome in ipairs(input.outcomes) do
  if lines >= limit then break end
  -- This outcome and those after it get no marks, and their entries still count as remaining.
  is_short = spent + (outcome.credits or outcome.line and outcome.line.credits or 0) > budget
  if is_short then break end
  apply(outcome, ARGV[at + 1])
end
charge(payer, spent)
count('credits', spent)
save_counts(job)
redis.call('HDEL', job, 'aborts')

local row = cjson.encode({
  blob = input.blob,
  at = now,
  lines = table.concat(marks.lines),
  skips = table.concat(marks.skips),
  found = table.concat(marks.found),
  duplicates = duplicates,
  completed = count_of(job, 'completed'),
  failed = count_of(job, 'failed'),
  remaining = count_of(job, 'remaining'),
})
-- The number in front keeps rows with no line of their own in order.
local number = redis.call('ZCARD', job .. ':index')
redis.call('ZADD', job .. ':index', lines, string.format('%010d', number) .. row)
if is_short then finish(id, 'credits') else advance(id) end
return true
