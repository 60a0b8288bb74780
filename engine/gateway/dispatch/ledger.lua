-- What agents have spent.
--
--   tokens:DAY   an agent -> its tokens; DAY counts from the epoch, in UTC

local KEPT_SECONDS = 2 * 86400

function lib.tokens_used(day, agent)
  return redis.call('HGET', lib.key('tokens', day), agent)
end

function ops.ledger_add(day, agent, tokens)
  local key = lib.key('tokens', day)
  local is_first = redis.call('HINCRBY', key, agent, tokens) == tonumber(tokens)
  if is_first then redis.call('EXPIRE', key, KEPT_SECONDS) end
end

-- For what a single node spent, which may be copied twice.
function ops.ledger_import(day, agent, tokens)
  local more = tokens - (lib.tokens_used(day, agent) or 0)
  if more > 0 then ops.ledger_add(day, agent, more) end
  return more > 0
end

function ops.ledger_totals(day)
  return redis.call('HGETALL', lib.key('tokens', day))
end
