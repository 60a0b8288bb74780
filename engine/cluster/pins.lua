-- The nodes of agents that keep something on a disk of their own.
--
--   pins     an agent -> its node
--   absent   the nodes that have just gone, scored by when callers stop waiting for them

local pins, absent = lib.key('pins'), lib.key('absent')

function lib.pinned_node(agent)
  return redis.call('HGET', pins, agent)
end

-- named is the node that the config names, or ''.
function lib.pin(agent, named)
  local former = lib.pinned_node(agent)
  local node = named ~= '' and named or former or lib.node_of(lib.member)
  if node == former then return end
  redis.call('HSET', pins, agent, node)
  if former then lib.offer_afresh(former) end
end

local function absence_of(node)
  return 'the agent is pinned to the node "' .. node .. '", which is not running'
end

-- Why an agent's node is not worth waiting for, if so.
function lib.absence(agent, named)
  local node = named ~= '' and named or lib.pinned_node(agent)
  return node and not lib.member_of(node) and not redis.call('ZSCORE', absent, node)
    and absence_of(node)
end

-- One that left is probably restarting.
table.insert(lib.on_retire, function(member, left)
  redis.call('ZADD', absent, lib.now + (left and lib.lease_ms or 0), lib.node_of(member))
end)

table.insert(lib.on_join, function()
  redis.call('ZREM', absent, lib.node_of(lib.member))
end)

local function send_callers_away(node, lane)
  for _, id in ipairs(redis.call('LRANGE', lib.key('turns', lane), 0, -1)) do
    local callers, patient = lib.job(id, 'callers', 'patient')
    if patient == '' then
      lib.tell(callers, 'result', 'unavailable ' .. absence_of(node))
      redis.call('HSET', lib.key('job', id), 'callers', '')
    end
  end
end

table.insert(lib.on_beat, function()
  for _, node in ipairs(redis.call('ZRANGEBYSCORE', absent, '-inf', lib.now)) do
    redis.call('ZREM', absent, node)
    for _, waiting in ipairs(lib.waiting_for(node)) do send_callers_away(node, waiting.lane) end
  end
end)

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
