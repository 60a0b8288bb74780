-- The nodes of agents that keep something on a disk of their own.
--
--   pins     an agent -> its node
--   absent   the nodes that have just gone, scored by when callers stop waiting for them

local pins, absent = lib.key('pins'), lib.key('absent')

function lib.pinned_node(agent)
  return redis.call('HGET', pins, agent)
end

function lib.pin(agent, node)
  local former = lib.pinned_node(agent)
  redis.call('HSET', pins, agent, node)
  if former and former ~= node then lib.offer_afresh(former) end
end

-- Returns the agent's node. named is the one that this artifact names, or ''. A running node keeps
-- its agent until a rollout is over, or each message could take it to another disk.
function lib.settle_pin(agent, named, artifact)
  local former = lib.pinned_node(agent)
  local node = named ~= '' and named or former or lib.node_of(lib.member)
  if node == former or (former and lib.member_of(former) and lib.dissenter(artifact)) then
    return former
  end
  lib.pin(agent, node)
  return node
end

local function absence_of(node)
  return 'the agent is pinned to the node "' .. node .. '", which is not running'
end

-- For so long that it is not worth waiting for.
local function is_away(node)
  return not lib.member_of(node) and not redis.call('ZSCORE', absent, node)
end

-- The verdict for a job whose caller would wait for such a node.
function lib.absence(job)
  local node = job.pinned ~= '' and (job.node ~= '' and job.node or lib.pinned_node(job.agent))
  return node and is_away(node) and { 'refused', absence_of(node) } or nil
end

-- One that left is probably restarting. This comes before its jobs are offered to it again.
table.insert(lib.on_retire, 1, function(member, left)
  redis.call('ZADD', absent, lib.now + (left and lib.lease_ms or 0), lib.node_of(member))
end)

table.insert(lib.on_join, function()
  redis.call('ZREM', absent, lib.node_of(lib.member))
end)

-- A patient job stays, and its caller only learns that the wait may be long.
local function send_callers_away(node, lane)
  for _, id in ipairs(redis.call('LRANGE', lib.key('turns', lane), 0, -1)) do
    local callers, patient = lib.job(id, 'callers', 'patient')
    if patient == '' then
      lib.tell(callers, 'result', 'unavailable ' .. absence_of(node))
      redis.call('HSET', lib.key('job', id), 'callers', '')
    else
      lib.tell(callers, 'stranded', '')
    end
  end
end

-- For a conversation that was offered to a node which is no member.
function lib.strand(node, lane)
  if is_away(node) then send_callers_away(node, lane) end
end

table.insert(lib.on_beat, function()
  for _, node in ipairs(redis.call('ZRANGEBYSCORE', absent, '-inf', lib.now)) do
    redis.call('ZREM', absent, node)
    for _, waiting in ipairs(lib.waiting_for(node)) do send_callers_away(node, waiting.lane) end
  end
end)

-- Unpins the jobs of artifacts that are not in use. Returns whether there were any.
local function unpin_outdated(node, in_use)
  local any = false
  for _, waiting in ipairs(lib.waiting_for(node)) do
    for _, id in ipairs(redis.call('LRANGE', lib.key('turns', waiting.lane), 0, -1)) do
      if not in_use[lib.job(id, 'artifact')] then
        redis.call('HSET', lib.key('job', id), 'pinned', '')
        any = true
      end
    end
  end
  return any
end

-- A new config may have freed, moved or removed an agent whose node will never return. Whoever
-- claims its jobs then decides by that config, and pins them again if it still says so.
function ops.pins_review()
  local in_use, reviewed = {}, {}
  for _, about in pairs(lib.members()) do in_use[about.artifact] = true end
  for _, node in ipairs(redis.call('HVALS', pins)) do
    if not reviewed[node] and is_away(node) and unpin_outdated(node, in_use) then
      lib.offer_afresh(node)
    end
    reviewed[node] = true
  end
end

function ops.pin(agent, node)
  if not lib.member_of(node) then return 0 end
  lib.pin(agent, node)
  return 1
end

function ops.pins()
  local agents, rows = redis.call('HKEYS', pins), {}
  table.sort(agents)
  for i, agent in ipairs(agents) do
    local node = lib.pinned_node(agent)
    rows[i] = { agent, node, lib.member_of(node) ~= false }
  end
  return rows
end
