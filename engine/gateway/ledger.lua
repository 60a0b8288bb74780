-- What agents have spent.
--
--   tokens:DAY   an agent -> its tokens; DAY counts from the epoch, in UTC

local KEPT_SECONDS = 2 * 86400

function lib.tokens_used(day, agent)
  return redis.call('HGET', lib.key('tokens', day), agent)
end

function ops.ledger_add(day, agent, tokens)
  redis.call('HINCRBY', lib.key('tokens', day), agent, tokens)
  redis.call('EXPIRE', lib.key('tokens', day), KEPT_SECONDS)
end

function ops.ledger_totals(day)
  return redis.call('HGETALL', lib.key('tokens', day))
end
