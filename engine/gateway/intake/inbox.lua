-- Messages are the jobs of queue.lua that outlast their callers.
--
--   seen:EVENT   a hash: job, while the message waits or is set aside; then what it was answered
--   inbox        the IDs of those that wait, scored by themselves
--   set-aside    the IDs of those that are set aside, scored by when they expire
--   suspended    the IDs of those that are suspended, scored by themselves

local waiting, set_aside, LISTED, EXCERPT_BYTES = lib.key('inbox'), lib.key('set-aside'), 1000, 240
local suspended = lib.key('suspended')

local function remember(event, kept_ms, ...)
  if event == '' then return end
  local seen = lib.key('seen', event)
  redis.call('DEL', seen)
  redis.call('HSET', seen, ...)
  if kept_ms then redis.call('PEXPIRE', seen, kept_ms) end
end

local function put_aside(id, reason, kept_ms)
  local key = lib.key('job', id)
  redis.call('HSET', key, 'reason', reason, 'callers', '')
  redis.call('PEXPIRE', key, kept_ms)
  redis.call('ZADD', set_aside, lib.now + kept_ms, id)
  remember(lib.job(id, 'event'), kept_ms, 'job', id)
end

local function put_in_line(id, job)
  redis.call('ZADD', waiting, id, id)
  remember(job.event, nil, 'job', id)
  lib.enqueue(id, job)
end

-- The config may have changed, so the node that claims it says whether it is pinned.
function lib.run_again(id)
  local key, job = lib.key('job', id), { pinned = '' }
  job.event, job.agent, job.lane, job.bytes, job.urgent, job.sender =
    lib.job(id, 'event', 'agent', 'lane', 'bytes', 'urgent', 'sender')
  redis.call('PERSIST', key)
  redis.call('HSET', key, 'replay', '1', 'reason', '', 'pinned', '', 'quota', '', 'halt', '')
  put_in_line(id, job)
end

function lib.conclude_message(id, outcome, text, kept_ms)
  redis.call('ZREM', waiting, id)
  local event, agent, lane, matched_by, patient, halt, turn =
    lib.job(id, 'event', 'agent', 'lane', 'matchedBy', 'patient', 'halt', 'turn')
  -- Its node may have ended it before it heard of the stop.
  if halt == 'stopped' and outcome ~= 'ok' then outcome = halt end
  if outcome == 'suspended' then
    redis.call('ZADD', suspended, id, id)
    redis.call('HSET', lib.key('job', id), 'callers', '')
    return remember(event, nil, 'job', id)
  elseif outcome ~= 'ok' and outcome ~= 'stopped' then
    return put_aside(id, text, kept_ms)
  end
  redis.call('DEL', lib.key('job', id))
  -- A channel's reply is the outbox's to keep, where forget finds it by the turn.
  remember(event, kept_ms, 'agent', agent, 'session', lane, 'matchedBy', matched_by,
    'reply', patient == '' and text or '', 'outcome', outcome, 'turn', turn or '')
end

table.insert(lib.on_beat, function()
  redis.call('ZREMRANGEBYSCORE', set_aside, '-inf', lib.now)
end)

-- The verdict for a repeat, or else nil and the ID of an earlier try that was set aside.
local function as_repeat(job)
  if job.event == '' then return nil end
  local id, agent, session, matched_by, reply, outcome = unpack(redis.call('HMGET',
    lib.key('seen', job.event), 'job', 'agent', 'session', 'matchedBy', 'reply', 'outcome'))
  if agent or (id and job.callers == '') then
    return { 'answered', agent, session, matched_by, reply, outcome }
  elseif id and redis.call('ZSCORE', suspended, id) then
    return { 'answered', '', '', '', '', 'suspended' }
  elseif id and redis.call('ZSCORE', waiting, id) then
    local absence = lib.absence(job)
    if absence then return absence end
    redis.call('HSET', lib.key('job', id), 'callers', lib.job(id, 'callers') .. ',' .. job.callers)
    return { 'waiting', lib.job(id, 'agent', 'lane', 'matchedBy') }
  end
  return nil, id
end

function ops.inbox_offer(handling, past_share, share, reason, kept_ms, agent_limit, lane_limit,
    byte_limit, ...)
  local job, flat = lib.fields(...)
  local verdict, earlier = as_repeat(job)
  verdict = verdict or handling == 'run' and lib.refusal(job, agent_limit, lane_limit, byte_limit)
  if verdict then return verdict end
  verdict = { 'new' }
  if handling == 'run' and past_share ~= 'run' and lib.sender_bytes(job) >= tonumber(share) then
    verdict, handling = { 'past-share' }, past_share
  end
  if handling == 'leave-out' then return verdict end
  local id = lib.store_job(flat)
  if earlier then
    -- As the same turn, it goes on from its stored steps.
    local turn = lib.job(earlier, 'turn')
    if turn then redis.call('HSET', lib.key('job', id), 'turn', turn, 'replay', '1') end
    redis.call('DEL', lib.key('job', earlier))
    redis.call('ZREM', set_aside, earlier)
  end
  if handling ~= 'run' then
    put_aside(id, reason, kept_ms)
  elseif job.halt ~= '' then
    lib.conclude_message(id, job.halt, '', kept_ms)
  else
    put_in_line(id, job)
  end
  return verdict
end

-- For a message that a single node answered or stopped.
function ops.inbox_remember(event, received, kept_ms, agent, session, matched_by, reply, outcome)
  local left_ms = received + kept_ms - lib.now
  if left_ms <= 0 or redis.call('EXISTS', lib.key('seen', event)) == 1 then return false end
  remember(event, left_ms, 'agent', agent, 'session', session, 'matchedBy', matched_by,
    'reply', reply, 'outcome', outcome)
  return true
end

-- A page of all messages: the next cursor, and for each its key, whether it waits, its event, its
-- session and its turn.
function ops.inbox_scan(cursor)
  local page = redis.call('SCAN', cursor, 'MATCH', lib.key('*'), 'COUNT', LISTED, 'TYPE', 'hash')
  local rows = {}
  for _, key in ipairs(page[2]) do
    local kind, name = key:match('^(%a+):(.*)', #lib.key('') + 1)
    local session = kind == 'seen' and redis.call('HGET', key, 'session')
    if session then
      rows[#rows + 1] = { key, false, name, session, redis.call('HGET', key, 'turn') or '' }
    elseif kind == 'job' and lib.job(name, 'kind') == 'message' then
      rows[#rows + 1] = { key, redis.call('ZSCORE', waiting, name) ~= false,
        lib.job(name, 'event', 'lane', 'turn') }
    end
  end
  return { page[1], rows }
end

-- Of a key from inbox_scan, unless its message waits.
function ops.inbox_erase(key)
  local id = key:match('^job:(.*)', #lib.key('') + 1)
  if id and redis.call('ZREM', set_aside, id) + redis.call('ZREM', suspended, id) == 0 then
    return false
  end
  if id then redis.call('DEL', lib.key('seen', lib.job(id, 'event') or '')) end
  return redis.call('DEL', key)
end

local function by_number(a, b)
  return tonumber(a) < tonumber(b)
end

function ops.inbox_retry(chosen)
  local ids, count = chosen == '0' and redis.call('ZRANGE', set_aside, 0, -1) or { chosen }, 0
  table.sort(ids, by_number)
  for _, id in ipairs(ids) do
    local agent, patient = lib.job(id, 'agent', 'patient')
    if patient == '1' and agent ~= '' and redis.call('ZREM', set_aside, id) == 1 then
      lib.run_again(id)
      count = count + 1
    end
  end
  return count
end

-- Newest first. The items of a row are in the order of enum row_item.
function ops.inbox_list()
  local ids, rows = redis.call('ZREVRANGE', waiting, 0, LISTED - 1), {}
  for _, id in ipairs(redis.call('ZREVRANGE', set_aside, 0, LISTED - 1)) do ids[#ids + 1] = id end
  table.sort(ids, by_number)
  for i = #ids, math.max(#ids - LISTED + 1, 1), -1 do
    local received, lane, reason, body = lib.job(ids[i], 'received', 'lane', 'reason', 'body')
    if body then
      local whole, message = pcall(cjson.decode, body)
      rows[#rows + 1] = { ids[i], redis.call('ZSCORE', waiting, ids[i]) ~= false, received, lane,
        reason, (whole and message.text or ''):sub(1, EXCERPT_BYTES) }
    end
  end
  return rows
end

function ops.inbox_counts()
  return { redis.call('ZCARD', waiting), redis.call('ZCOUNT', set_aside, lib.now, '+inf') }
end
