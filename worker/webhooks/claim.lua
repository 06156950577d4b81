--include webhooks/queue.lua
--include lua/leases.lua
-- Leases the outboxes that are due.
for _, owner in ipairs((due_subjects(OUTBOXES, 'webhook', input.count))) do
  grant({kind = 'webhook', subject = owner})
end
return new_leases
