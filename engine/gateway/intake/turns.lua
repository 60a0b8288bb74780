-- Lists, halts and resumes turns: the jobs of queue.lua, and the suspended messages of inbox.lua.
-- A job that a member runs gets the field halt, which that member and any later one obey.

local suspended, LISTED, STOPPED_SECONDS = lib.key('suspended'), 1000, 86400

-- The places of claims.lua, each with its turn's key, and those of suspended turns.
local function all_turns()
  local places, turns = lib.all_places(), {}
  for _, id in ipairs(redis.call('ZRANGE', suspended, 0, -1)) do
    places[#places + 1] = { id = id, lane = lib.job(id, 'lane'), suspended = true }
  end
  for _, place in ipairs(places) do
    place.turn = lib.job(place.id, 'turn') or ''
    if place.turn ~= '' then turns[#turns + 1] = place end
  end
  return turns
end

-- Oldest first. The items of a row are in the order of enum turn_item.
function ops.turns_list()
  local turns, rows = all_turns(), {}
  table.sort(turns, function(a, b) return tonumber(a.id) < tonumber(b.id) end)
  for i = 1, math.min(#turns, LISTED) do
    local place = turns[i]
    rows[i] = { place.turn, place.lane, place.runner and lib.node_of(place.runner) or '',
      place.suspended or false, lib.job(place.id, 'agent', 'received', 'halt') }
  end
  return rows
end

-- Returns a row for claims_report_ended(), if the turn has ended here.
local function halt(place, outcome, cause, kept_ms)
  if place.runner then
    redis.call('HSET', lib.key('job', place.id), 'halt', outcome)
    lib.send(place.runner, 'halt', place.id)
  elseif place.suspended then
    local row = { lib.job(place.id, 'agent'), place.lane, outcome, cause }
    redis.call('ZREM', suspended, place.id)
    lib.conclude_message(place.id, outcome, cause, kept_ms)
    return row
  else
    return lib.end_waiting(place, outcome, cause, kept_ms)
  end
end

local function descends_from(place, turn)
  return ('\n' .. (lib.job(place.id, 'askers') or '')):find('\n' .. turn .. '\n', 1, true)
end

-- These two return how many were halted, how many could not be, and the rows of those that ended.
function ops.turns_stop(turn, all, cause, kept_ms)
  local count, ended = 0, {}
  for _, place in ipairs(all_turns()) do
    if all ~= '' or place.turn == turn or descends_from(place, turn) then
      count = count + 1
      redis.call('SET', lib.key('stopped', place.turn), '', 'EX', STOPPED_SECONDS)
      ended[#ended + 1] = halt(place, 'stopped', cause, kept_ms)
    end
  end
  return { count, 0, ended }
end

function ops.turns_suspend(turn, _, cause, kept_ms)
  for _, place in ipairs(all_turns()) do
    if place.turn == turn and not place.suspended then
      local kind, patient, ordered = lib.job(place.id, 'kind', 'patient', 'halt')
      if kind ~= 'message' or patient == '' then return { 0, 1, {} } end
      if ordered ~= 'stopped' then return { 1, 0, { halt(place, 'suspended', cause, kept_ms) } } end
    end
  end
  return { 0, 0, {} }
end

function ops.turns_resume(turn)
  for _, id in ipairs(redis.call('ZRANGE', suspended, 0, -1)) do
    if lib.job(id, 'turn') == turn then
      redis.call('ZREM', suspended, id)
      lib.run_again(id)
      return 1
    end
  end
  return 0
end
