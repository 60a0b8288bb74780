-- Running the jobs of queue.lua. The members are the consumers of one group, so a stream's pending
-- entries say who runs what. A job's ticket is its entry's id, which is never used again.
--
--   ticket:LANE   "ID STREAM", while a member runs the conversation's first job
--   ran:LANE      the member whose worker has the conversation as it stands, for an hour

local GROUP, RAN_SECONDS, ALL = 'nodes', 3600, 1000000

local function streams_of(member)
  return { lib.key('urgent'), lib.key('ready', lib.node_of(member)), lib.key('ready') }
end

table.insert(lib.on_join, function()
  for _, stream in ipairs(streams_of(lib.member)) do
    redis.pcall('XGROUP', 'CREATE', stream, GROUP, '0', 'MKSTREAM')
  end
end)

local function withdraw(lane, entry, stream)
  redis.call('XACK', stream, GROUP, entry)
  redis.call('XDEL', stream, entry)
  redis.call('DEL', lib.key('ticket', lane))
end

-- Gives up a ticket. False if it is not the conversation's.
local function surrender(lane, ticket)
  if redis.call('GET', lib.key('ticket', lane)) ~= ticket then return false end
  withdraw(lane, ticket:match('^(%S+) (.*)'))
  return true
end

-- The conversations that wait for a node, with their entries.
function lib.waiting_for(node)
  local found = {}
  for _, entry in ipairs(redis.call('XRANGE', lib.key('ready', node), '-', '+')) do
    local lane = entry[2][2]
    if redis.call('EXISTS', lib.key('ticket', lane)) == 0 then
      found[#found + 1] = { lane = lane, entry = entry[1] }
    end
  end
  return found
end

function lib.offer_afresh(node)
  for _, waiting in ipairs(lib.waiting_for(node)) do
    withdraw(waiting.lane, waiting.entry, lib.key('ready', node))
    lib.offer(waiting.lane)
  end
end

table.insert(lib.on_retire, function(member)
  lib.offer_afresh(lib.node_of(member))
  for _, stream in ipairs(streams_of(member)) do
    for _, pending in ipairs(redis.call('XPENDING', stream, GROUP, '-', '+', ALL, member)) do
      local lane = redis.call('XRANGE', stream, pending[1], pending[1])[1][2][2]
      local id = redis.call('LINDEX', lib.key('turns', lane), 0)
      withdraw(lane, pending[1], stream)
      redis.call('HSET', lib.key('job', id), 'replay', '1', 'callsUnstarted', '')
      lib.tell(lib.job(id, 'callers'), 'delta', '1 ')
      lib.offer(lane)
    end
    redis.call('XGROUP', 'DELCONSUMER', stream, GROUP, member)
  end
  -- A generated name may never come again.
  local own = lib.key('ready', lib.node_of(member))
  if redis.call('XLEN', own) == 0 then redis.call('DEL', own) end
end)

local function finish(lane, outcome, result, kept_ms, later)
  local id, kind, callers = lib.dequeue(lane, later)
  lib.tell(callers, 'result', outcome .. ' ' .. result)
  if kind == 'message' then
    lib.conclude_message(id, outcome, result, kept_ms)
  else
    redis.call('DEL', lib.key('job', id))
  end
end

function ops.claim_finish(lane, ticket, outcome, result, kept_ms, has_history, calls_unstarted)
  if not surrender(lane, ticket) then return end
  if outcome ~= 'ok' then
    local id = redis.call('LINDEX', lib.key('turns', lane), 0)
    redis.call('HSET', lib.key('job', id), 'callsUnstarted', calls_unstarted)
  end
  if has_history ~= '' then
    redis.call('SET', lib.key('ran', lane), lib.member, 'EX', RAN_SECONDS)
  end
  finish(lane, outcome, result, kept_ms)
end

local function all_streams()
  local streams, seen = { lib.key('urgent'), lib.key('ready') }, {}
  local nodes = redis.call('HVALS', lib.key('pins'))
  for member in pairs(lib.members()) do nodes[#nodes + 1] = lib.node_of(member) end
  for _, node in ipairs(nodes) do
    if not seen[node] then streams[#streams + 1] = lib.key('ready', node) end
    seen[node] = true
  end
  return streams
end

local function runner_of(lane, entry, stream)
  return redis.call('EXISTS', lib.key('ticket', lane)) == 1
    and redis.call('XPENDING', stream, GROUP, entry, entry, 1)[1][2]
end

-- The place of every job: its id and lane. The first of a conversation comes after the others, and
-- also has its entry, its stream and the member that is its runner, if one is.
function lib.all_places()
  local places = {}
  for _, stream in ipairs(all_streams()) do
    for _, entry in ipairs(redis.call('XRANGE', stream, '-', '+')) do
      local lane = entry[2][2]
      local ids = redis.call('LRANGE', lib.key('turns', lane), 0, -1)
      for i = #ids, 2, -1 do places[#places + 1] = { id = ids[i], lane = lane } end
      places[#places + 1] = { id = ids[1], lane = lane, entry = entry[1], stream = stream,
        runner = runner_of(lane, entry[1], stream) }
    end
  end
  return places
end

-- Ends a job that has no runner. Returns a row for claims_report_ended(), if it is a turn.
function lib.end_waiting(place, outcome, cause, kept_ms)
  local agent, turn = lib.job(place.id, 'agent', 'turn')
  if place.entry then withdraw(place.lane, place.entry, place.stream) end
  finish(place.lane, outcome, cause, kept_ms, not place.entry and place.id or nil)
  return turn ~= '' and { agent, place.lane, outcome, cause } or nil
end

-- A hand-off stays, since it goes on when its caller has stopped waiting.
function ops.claim_turn_callers_away(lane, ticket, outcome, cause, kept_ms)
  local ended = {}
  if redis.call('GET', lib.key('ticket', lane)) ~= ticket then return ended end
  for _, id in ipairs(redis.call('LRANGE', lib.key('turns', lane), 1, -1)) do
    local patient, askers = lib.job(id, 'patient', 'askers')
    if patient == '' and (askers or '') == '' then
      ended[#ended + 1] = lib.end_waiting({ id = id, lane = lane }, outcome, cause, kept_ms)
    end
  end
  return ended
end

function ops.claim_halt(id)
  return { lib.job(id, 'turn', 'halt') }
end

-- The member that queued a job could run it, and so can one with the artifact that it had then.
local function able_node(id)
  local origin, artifact = lib.job(id, 'origin', 'artifact')
  local members = lib.members()
  if origin ~= lib.member and members[origin] then return lib.node_of(origin) end
  if members[lib.member].artifact == artifact then return nil end
  for member, about in pairs(members) do
    if about.artifact == artifact then return lib.node_of(member) end
  end
end

-- For a job that this node cannot run, as happens while a config or a release rolls out.
function ops.claim_pass(lane, ticket, reason, kept_ms)
  if not surrender(lane, ticket) then return end
  local id = redis.call('LINDEX', lib.key('turns', lane), 0)
  local node = lib.job(id, 'pinned') == '' and able_node(id)
  if node then return lib.offer(lane, node) end
  finish(lane, 'unavailable', reason, kept_ms)
  return 1
end

-- For a job that is not pinned, though this node's artifact pins its agent.
function ops.claim_pin(lane, ticket, agent, node, artifact)
  if not surrender(lane, ticket) then return end
  local id = redis.call('LINDEX', lib.key('turns', lane), 0)
  redis.call('HSET', lib.key('job', id), 'pinned', '1', 'artifact', artifact)
  lib.settle_pin(agent, node, artifact)
  lib.offer(lane)
end

-- The items of a claim are in the order of enum claim_item. Nil for a job that nobody waits for.
local function claim(lane, entry, stream, day)
  local id = redis.call('LINDEX', lib.key('turns', lane), 0)
  local items = { lib.job(id, 'kind', 'agent', 'callers', 'body', 'turn', 'matchedBy', 'streaming',
    'pinned', 'replay', 'halt', 'callsUnstarted') }
  local kind, agent, callers = unpack(items)
  local caller = callers:match('^%S*')
  if kind ~= 'message' and caller ~= lib.member and not lib.is_member(caller) then
    withdraw(lane, entry, stream)
    finish(lane, 'unavailable', '')
    return nil
  end
  local ticket_key, ticket = lib.key('ticket', lane), entry .. ' ' .. stream
  redis.call('SET', ticket_key, ticket)
  local last_runner = redis.call('GET', lib.key('ran', lane))
  local moved = last_runner ~= lib.member
  if moved and last_runner then redis.call('DEL', lib.key('ran', lane)) end
  local spending = lib.row('spending', lib.row_key(day, agent))
  local tokens = spending and cjson.decode(spending).tokens
  for _, item in ipairs({ lane, ticket_key, ticket, moved, tokens }) do
    items[#items + 1] = item
  end
  return items
end

local function take_from(stream, room, day, claims)
  while room > 0 do
    local read = redis.call('XREADGROUP', 'GROUP', GROUP, lib.member, 'COUNT', room,
      'STREAMS', stream, '>')
    local entries, before = read and read[1][2] or {}, #claims
    if #entries < room then lib.unread[stream] = nil end
    for _, entry in ipairs(entries) do
      claims[#claims + 1] = claim(entry[2][2], entry[1], stream, day)
    end
    if #claims - before == #entries then return end
    room = room - (#claims - before)
  end
end

local function is_any_running()
  for _, about in pairs(lib.members()) do
    if about.state == 'running' then return true end
  end
end

-- A node that is stopping takes only what no other can, so that its own callers are answered.
function ops.claims_take(room, stopping, day)
  local urgent, own, shared = unpack(streams_of(lib.member))
  local claims = {}
  take_from(own, ALL, day, claims)
  if stopping == '' or not is_any_running() then
    take_from(urgent, ALL, day, claims)
    take_from(shared, room - #claims, day, claims)
  end
  return { lib.queued_bytes(), claims }
end
