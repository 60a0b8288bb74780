-- Leases on membership. A member's id is NODE/PROCESS.COUNT.
--
--   version   of this format
--   members   their ids, scored by the end of their leases
--   nodes     a node's name -> its present member
--   about     a member -> what it says of itself, as JSON
--   keyed     a member -> a digest of its config's API token, or '' if that has none

local FORMAT_VERSION = '2'
local members, nodes, about = lib.key('members'), lib.key('nodes'), lib.key('about')
local keyed = lib.key('keyed')

-- Functions to call with a member that has just gone and whether it left of its own accord, as a
-- member joins, and as one renews its lease.
lib.on_retire, lib.on_join, lib.on_beat = {}, {}, {}

-- A command of format 1 could write without setting it.
local function stored_version()
  return redis.call('GET', lib.key('version')) or '1'
end

function lib.node_of(member)
  return member:match('^[^/]*')
end

function lib.member_of(node)
  return redis.call('HGET', nodes, node)
end

function lib.is_member(member)
  return redis.call('ZSCORE', members, member) ~= false
end

function lib.check_fence()
  if lib.is_member(lib.member) then return end
  if redis.call('EXISTS', lib.key('version')) == 0 then
    lib.refuse("EMPTY it has lost the cluster's data: sessions, notes, pins and waiting messages")
  end
  lib.refuse('FENCED this node was silent for too long, and others have taken over from it')
end

-- Each member's id -> what it says of itself.
function lib.members()
  local found, flat = {}, redis.call('HGETALL', about)
  for i = 1, #flat, 2 do found[flat[i]] = cjson.decode(flat[i + 1]) end
  return found
end

local function retire(member, left)
  redis.call('ZREM', members, member)
  redis.call('HDEL', nodes, lib.node_of(member))
  redis.call('HDEL', about, member)
  redis.call('HDEL', keyed, member)
  for _, hand_on in ipairs(lib.on_retire) do hand_on(member, left) end
end

local function retire_expired()
  for _, member in ipairs(redis.call('ZRANGEBYSCORE', members, '-inf', lib.now)) do
    retire(member, false)
  end
end

-- Whether a write should wait for a replica: one is keeping up, or the server insists on one.
local function has_replica()
  local info = redis.call('INFO', 'replication')
  return info:find('min_slaves_good_slaves', 1, true) or info:find('state=online,[^\n]*lag=[012]\r')
end

function ops.beat()
  redis.call('ZADD', members, lib.now + lib.lease_ms, lib.member)
  retire_expired()
  for _, tend in ipairs(lib.on_beat) do tend() end
  return has_replica() and 1 or 0
end

-- A write, so that the wait for a replica covers all that any client wrote before it.
function ops.confirm()
  redis.call('SET', lib.key('version'), stored_version())
end

-- An engine that was killed no longer listens, though its lease may last.
local function is_running(member)
  return redis.call('PUBSUB', 'NUMSUB', ARGV[2] .. member)[2] > 0
end

local function is_rival(member)
  return member:match('^.*%.') ~= lib.member:match('^.*%.') and is_running(member)
end

-- The operations rely on each other's keys, and one that misses a key fails in the middle.
local function check_eviction()
  local info = redis.call('INFO', 'memory')
  local policy = info:match('\nmaxmemory_policy:(allkeys%S*)')
  if policy and not info:find('\nmaxmemory:0\r', 1, true) then
    lib.refuse('POLICY it drops any key when it is full (' .. policy ..
      '); set maxmemory-policy noeviction')
  end
end

-- Nodes behind one load balancer share a token, and while that is replaced they share a config.
local function check_kinship(artifact, token_digest)
  local stranger
  for member, its in pairs(lib.members()) do
    if its.artifact == artifact or redis.call('HGET', keyed, member) == token_digest then return end
    if its.node ~= lib.node_of(lib.member) then stranger = its.node end
  end
  if stranger then
    lib.refuse('STRANGER the node "' .. stranger .. '" has another config and another API ' ..
      'token. If it is another gateway, set cluster.prefix; if not, roll out one change at a time')
  end
end

-- The members of the older format are fenced, and are refused when they try to join again.
local function upgrade()
  if stored_version() == FORMAT_VERSION then return end
  for _, member in ipairs(redis.call('ZRANGE', members, 0, -1)) do retire(member, false) end
  lib.move_from_format_1()
  redis.call('SET', lib.key('version'), FORMAT_VERSION)
end

-- For a command that needs this format. Unlike a node, it could not take over from those that run.
function ops.upgrade()
  local is_older = stored_version() ~= FORMAT_VERSION
  for _, member in ipairs(is_older and redis.call('ZRANGE', members, 0, -1) or {}) do
    if is_running(member) then
      lib.refuse('VERSION the node "' .. lib.node_of(member)
        .. '" runs an older release; upgrade or stop it first')
    end
  end
  upgrade()
end

-- The arguments come only from an engine that has not been a member since it started.
function ops.join(artifact, token_digest)
  local version = stored_version()
  if version ~= FORMAT_VERSION and version ~= '1' then
    lib.refuse('VERSION the cluster is in format ' .. version .. ', from a newer release')
  end
  if lib.is_visitor then return has_replica() and 1 or 0 end
  check_eviction()
  -- A full Redis refuses only a script's first write, and only if that adds something.
  redis.call('SET', lib.key('version'), version)
  retire_expired()
  if artifact then check_kinship(artifact, token_digest) end
  local node = lib.node_of(lib.member)
  local former = lib.member_of(node)
  if former and is_rival(former) then
    lib.refuse('NAME another engine is the node "' .. node .. '"; give this one another --node')
  elseif former then
    retire(former, true)
  end
  upgrade()
  redis.call('HSET', nodes, node, lib.member)
  for _, prepare in ipairs(lib.on_join) do prepare() end
  return ops.beat()
end

-- What follows in the batch may still claim something, so it takes effect after the last operation.
function ops.leave()
  table.insert(lib.on_end, 1, function() retire(lib.member, true) end)
end

-- The name of a node that has another artifact, if there is one.
function lib.dissenter(artifact)
  for member, its in pairs(lib.members()) do
    if member ~= lib.member and its.artifact ~= artifact then return its.node end
  end
end

function ops.has_dissenter(artifact)
  return lib.dissenter(artifact) ~= nil
end

function ops.describe(json, artifact, token_digest)
  redis.call('HSET', about, lib.member, json)
  redis.call('HSET', keyed, lib.member, token_digest)
  return lib.dissenter(artifact)
end

function ops.members()
  return redis.call('HVALS', about)
end
