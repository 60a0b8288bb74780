-- Runs one order of a session store, and answers with the stored version, a number and a list.
-- An agent's keys start with PREFIX:AGENT:, where PREFIX is the cluster's or else "ocl". Its id has
-- no colon, so no session can name a key of another agent.
--
--   version       of this format
--   session:KEY   a list of lines
--   lasting       the sessions' keys, scored by their last activity
--   one-off       the same
--   appended:ID   for a minute, so that an append that is sent again is not doubled

local cluster, agent, ours, verb, session, is_one_off = unpack(ARGV, 1, 6)
local FIRST_ARGUMENT, LINES_AT_ONCE = 7, 32

local own = (cluster ~= '' and cluster or 'ocl') .. ':' .. agent .. ':'
local lines, kind, other_kind = own .. 'session:' .. session, own .. 'lasting', own .. 'one-off'
if is_one_off ~= '' then kind, other_kind = other_kind, kind end

-- Before a change that no turn makes: has the nodes of a cluster read the history afresh. The two
-- keys are those of claims.lua.
local function outdate_copies()
  if cluster == '' then return end
  if redis.call('EXISTS', cluster .. '::ticket:' .. session) == 1 then
    error({ err = 'RUNNING a turn of ' .. session .. ' is under way; try again' })
  end
  redis.call('DEL', cluster .. '::ran:' .. session)
end

local function check_fence(ticket_key, ticket)
  if ticket_key ~= '' and redis.call('GET', ticket_key) ~= ticket then
    error({ err = 'FENCED this node no longer has the conversation' })
  end
end

local stored_version, verbs = redis.call('GET', own .. 'version'), {}

function verbs.append(id, remembered_ms, active_ms, ticket_key, ticket)
  local appended = own .. 'appended:' .. id
  -- Redis holds only a script's first write against maxmemory, so that must be one that it refuses.
  if redis.call('SET', appended, '', 'XX', 'PX', remembered_ms) then return end
  check_fence(ticket_key, ticket)
  if ticket_key == '' then outdate_copies() end
  if not stored_version then redis.call('SET', own .. 'version', ours) end
  redis.call('SET', appended, '', 'PX', remembered_ms)
  if redis.call('ZADD', kind, active_ms, session) == 1 then
    redis.call('ZREM', other_kind, session)
  end
  for i = FIRST_ARGUMENT + 5, #ARGV, LINES_AT_ONCE do
    redis.call('RPUSH', lines, unpack(ARGV, i, math.min(i + LINES_AT_ONCE - 1, #ARGV)))
  end
end

-- The fence keeps a turn from reading at a primary that has been replaced.
function verbs.read(cursor, page_bytes, ticket_key, ticket)
  check_fence(ticket_key, ticket)
  local left, room, found = redis.call('LLEN', lines), tonumber(page_bytes), {}
  if cursor ~= '0' then left = math.min(left, tonumber(cursor)) end
  while left > 0 and room > 0 do
    local some = redis.call('LRANGE', lines, math.max(left - LINES_AT_ONCE, 0), left - 1)
    for i = #some, 1, -1 do
      if room <= 0 then break end
      found[#found + 1], room, left = some[i], room - #some[i], left - 1
    end
  end
  return left, found
end

function verbs.list(limit, oldest_first)
  local range = oldest_first ~= '' and 'ZRANGE' or 'ZREVRANGE'
  return redis.call('ZCARD', kind),
    limit ~= '0' and redis.call(range, kind, 0, limit - 1, 'WITHSCORES')
end

function verbs.remove(active_ms)
  local last = redis.call('ZSCORE', kind, session)
  if last and tonumber(last) <= tonumber(active_ms) then
    outdate_copies()
    redis.call('UNLINK', lines)
    redis.call('ZREM', kind, session)
  end
end

local version, number, list = stored_version or ours, 0, {}
if version == ours then
  number, list = verbs[verb](unpack(ARGV, FIRST_ARGUMENT, math.min(#ARGV, FIRST_ARGUMENT + 4)))
end
return { tonumber(version) or 0, number or 0, list or {} }
