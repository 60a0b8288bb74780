-- The jobs that wait or run, in order within each conversation. A conversation that has jobs has
-- exactly one entry in one of the streams, which offers its first job to the nodes.
--
--   job:ID          a hash: the fields of queue.c, and callers, replay, reason, quota and halt
--   jobs            the last ID
--   turns:LANE      a conversation's IDs, oldest first
--   queued          an agent -> how many jobs it has, and a quota -> the bytes of its jobs
--   shares          a sender -> the bytes of its jobs
--   stopped:TURN    set for a day, so that neither it nor a late hand-off of it is submitted
--   ready           the stream that a node with room takes from
--   urgent          the one for jobs that a turn waits for, which need no room
--   ready:NODE      the one for jobs that only that node can run
--
-- Pinned jobs use the quota /NODE, so that a node that stays away holds up no others. The rest use
-- the quota ''.
--
-- A caller is "MEMBER NUMBER", and a job's callers are joined by commas.

local queued, shares = lib.key('queued'), lib.key('shares')

-- The streams that gained an entry which this batch did not take -> whom to tell, or ''.
lib.unread = {}

function lib.job(id, ...)
  return unpack(redis.call('HMGET', lib.key('job', id), ...))
end

-- The fields of a job, from the arguments of an operation.
function lib.fields(...)
  local flat, job = { ... }, {}
  for i = 1, #flat, 2 do job[flat[i]] = flat[i + 1] end
  return job, flat
end

function lib.tell(callers, topic, text)
  for member, number in (callers or ''):gmatch('([^, ]+) (%d+)') do
    lib.send(member, topic, number .. ' ' .. text)
  end
end

local function offer(lane, node, agent, pinned, urgent)
  node = node or pinned ~= '' and lib.pinned_node(agent)
  local stream = node and lib.key('ready', node) or lib.key(urgent ~= '' and 'urgent' or 'ready')
  redis.call('XADD', stream, '*', 'lane', lane)
  lib.unread[stream] = not node and '' or lib.member_of(node) or nil
  if not lib.unread[stream] then lib.strand(node, lane) end
end

-- To the given node, or else to those that may run the job.
function lib.offer(lane, node)
  local first = redis.call('LINDEX', lib.key('turns', lane), 0)
  if first then offer(lane, node, lib.job(first, 'agent', 'pinned', 'urgent')) end
end

table.insert(lib.on_end, function()
  for stream, member in pairs(lib.unread) do
    lib.send(member, 'work', stream == lib.key('ready') and 'needs-room' or '')
  end
end)

function lib.store_job(flat)
  local id = string.format('%d', redis.call('INCR', lib.key('jobs')))
  redis.call('HSET', lib.key('job', id), 'received', lib.now, unpack(flat))
  return id
end

local function add(hash, field, amount)
  if field and redis.call('HINCRBY', hash, field, amount) == 0 then
    redis.call('HDEL', hash, field)
  end
end

function lib.sender_bytes(job)
  return tonumber(redis.call('HGET', shares, job.sender) or 0)
end

function lib.enqueue(id, job)
  local quota = job.pinned ~= '' and '/' .. lib.settle_pin(job.agent, job.node, job.artifact) or ''
  if quota ~= '' then redis.call('HSET', lib.key('job', id), 'quota', quota) end
  add(queued, job.agent, 1)
  add(queued, quota, job.bytes)
  add(shares, job.sender, job.bytes)
  if redis.call('RPUSH', lib.key('turns', job.lane), id) == 1 then
    offer(job.lane, nil, job.agent, job.pinned, job.urgent)
  end
end

-- Takes a later job off its conversation, or else the first, whose entry in a stream must be gone.
-- Returns its ID, kind and callers.
function lib.dequeue(lane, later)
  local id = later or redis.call('LPOP', lib.key('turns', lane))
  if later then redis.call('LREM', lib.key('turns', lane), -1, later) end
  local agent, bytes, quota, kind, callers, sender =
    lib.job(id, 'agent', 'bytes', 'quota', 'kind', 'callers', 'sender')
  add(queued, agent, -1)
  add(queued, quota or '', -bytes)
  add(shares, sender, -bytes)
  if not later then lib.offer(lane) end
  return id, kind, callers
end

function lib.queued_bytes()
  return redis.call('HGET', queued, '')
end

-- What a command imports was taken before, and a schedule has nobody to try again.
local function is_past_quota(job, byte_limit)
  if job.pinned == '' or lib.is_visitor or (job.kind == 'job' and job.patient ~= '') then
    return false
  end
  local node = job.node ~= '' and job.node or lib.pinned_node(job.agent)
  return node and tonumber(redis.call('HGET', queued, '/' .. node) or 0) >= tonumber(byte_limit)
end

-- Why this job cannot be kept waiting, if so.
function lib.refusal(job, agent_limit, lane_limit, byte_limit)
  if is_past_quota(job, byte_limit) then return { 'node-full' } end
  if job.patient ~= '' or job.callers == '' then return nil end
  if tonumber(redis.call('HGET', queued, job.agent) or 0) >= tonumber(agent_limit) then
    return { 'agent-full' }
  elseif redis.call('LLEN', lib.key('turns', job.lane)) >= tonumber(lane_limit) then
    return { 'conversation-full' }
  end
  return lib.absence(job)
end

-- Only a scheduled run is ever submitted twice.
local function was_stopped(job)
  for turn in (job.askers .. (job.patient ~= '' and job.turn or '')):gmatch('[^\n]+') do
    if redis.call('EXISTS', lib.key('stopped', turn)) == 1 then return true end
  end
end

function ops.queue_submit(agent_limit, lane_limit, byte_limit, ...)
  local job, flat = lib.fields(...)
  local refusal = lib.refusal(job, agent_limit, lane_limit, byte_limit)
  if refusal then return refusal end
  if was_stopped(job) then
    lib.tell(job.callers, 'result', 'stopped the turn was stopped')
  else
    lib.enqueue(lib.store_job(flat), job)
  end
  return { 'new' }
end
