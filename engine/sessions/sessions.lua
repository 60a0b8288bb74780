-- Runs one order of a session store, and answers with the stored version, a number and a list.
-- An agent's keys start with PREFIX:AGENT:, where PREFIX is the cluster's or else "ocl". Its id has
-- no colon, so no session can name a key of another agent.
--
--   version       of this format; an append raises an older one
--   session:KEY   a list of lines
--   blobs:KEY     a hash of the bytes that those lines name, by their SHA-256
--   lasting       the sessions' keys, scored by their last activity
--   one-off       the same
--   appended:ID   for a minute, so that an append that is sent again is not doubled

local cluster, agent, ours, verb, session, is_one_off = unpack(ARGV, 1, 6)
local FIRST_ARGUMENT, MOST_ARGUMENTS, LINES_AT_ONCE = 7, 6, 32

local own = (cluster ~= '' and cluster or 'ocl') .. ':' .. agent .. ':'
local lines, blobs = own .. 'session:' .. session, own .. 'blobs:' .. session
local kind, other_kind = own .. 'lasting', own .. 'one-off'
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

-- After its arguments come a name and the bytes for each blob, and then the lines.
function verbs.append(id, remembered_ms, active_ms, ticket_key, ticket, blob_count)
  local appended = own .. 'appended:' .. id
  -- Redis holds only a script's first write against maxmemory, so that must be one that it refuses.
  if redis.call('SET', appended, '', 'XX', 'PX', remembered_ms) then return end
  check_fence(ticket_key, ticket)
  if ticket_key == '' then outdate_copies() end
  if stored_version ~= ours then redis.call('SET', own .. 'version', ours) end
  redis.call('SET', appended, '', 'PX', remembered_ms)
  if redis.call('ZADD', kind, active_ms, session) == 1 then
    redis.call('ZREM', other_kind, session)
  end
  local first_blob = FIRST_ARGUMENT + MOST_ARGUMENTS
  local first_line = first_blob + 2 * blob_count
  for i = first_blob, first_line - 1, 2 do redis.call('HSET', blobs, ARGV[i], ARGV[i + 1]) end
  for i = first_line, #ARGV, LINES_AT_ONCE do
    redis.call('RPUSH', lines, unpack(ARGV, i, math.min(i + LINES_AT_ONCE - 1, #ARGV)))
  end
end

-- The fence keeps a turn from reading at a primary that has been replaced.
function verbs.read(cursor, page_bytes, ticket_key, ticket)
  check_fence(ticket_key, ticket)
  local left, room, found = redis.call('LLEN', lines), tonumber(page_bytes), {}
  if cursor ~= '0' then left = math.min(left, tonumber(cursor)) end
  -- It starts with few, since one line with a picture of version 1 in it fills a page.
  local count = 1
  while left > 0 and room > 0 do
    count = math.min(2 * count, LINES_AT_ONCE)
    local some = redis.call('LRANGE', lines, math.max(left - count, 0), left - 1)
    for i = #some, 1, -1 do
      if room <= 0 then break end
      found[#found + 1], room, left = some[i], room - #some[i], left - 1
    end
  end
  return left, found
end

function verbs.fetch(sha256, ticket_key, ticket)
  check_fence(ticket_key, ticket)
  return 0, { redis.call('HGET', blobs, sha256) }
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
    redis.call('UNLINK', lines, blobs)
    redis.call('ZREM', kind, session)
  end
end

local version, number, list = tonumber(stored_version or ours) or 0, 0, {}
if version >= 1 and version <= tonumber(ours) then
  local last = math.min(#ARGV, FIRST_ARGUMENT + MOST_ARGUMENTS - 1)
  number, list = verbs[verb](unpack(ARGV, FIRST_ARGUMENT, last))
end
return { version, number or 0, list or {} }
