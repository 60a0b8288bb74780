-- The notes of each memory, which is named by its agent, or by '' if it is the shared one.
--
--   notes:MEMORY        a path -> scope, text, author, session, guest flag and time, as a JSON list
--   notes-log:MEMORY    a trimmed stream of the paths that have changed
--   erasure             the time at which a person's notes were last erased
--
-- A position is the id of an entry in the log. While all notes are being listed, a space and the
-- cursor of that scan follow it. The log is never empty, so an id that is not in it is from too
-- long ago or from another Redis.

local LOG_LENGTH, PAGE_NOTES, NOTE_FIELDS = 10000, 200, 7
local TEXT, WRITTEN = 2, 6

local function notes_of(memory) return lib.key('notes', memory) end
local function log_of(memory) return lib.key('notes-log', memory) end

local function log_change(memory, path)
  return redis.call('XADD', log_of(memory), 'MAXLEN', '~', LOG_LENGTH, '*', 'path', path)
end

local function written_of(memory, path)
  local stored = redis.call('HGET', notes_of(memory), path)
  return stored and tonumber(cjson.decode(stored)[WRITTEN]) or 0
end

local function put(memory, path, fields)
  if fields[TEXT] == '' then
    redis.call('HDEL', notes_of(memory), path)
  else
    redis.call('HSET', notes_of(memory), path, cjson.encode(fields))
  end
  log_change(memory, path)
end

local function note(path, stored)
  return { path, unpack(stored and cjson.decode(stored) or {}) }
end

-- These give: whether it restarts, completes and has more, the new position, and the notes.

local function list(memory, id, cursor)
  local scan = redis.call('HSCAN', notes_of(memory), cursor, 'COUNT', PAGE_NOTES)
  local notes, completes = {}, scan[1] == '0'
  for i = 1, #scan[2], 2 do notes[#notes + 1] = note(scan[2][i], scan[2][i + 1]) end
  return cursor == '0', completes, true, completes and id or id .. ' ' .. scan[1], notes
end

local function follow(memory, entries)
  local notes = {}
  for i = 2, #entries do
    local path = entries[i][2][2]
    notes[i - 1] = note(path, redis.call('HGET', notes_of(memory), path))
  end
  return false, false, #entries == PAGE_NOTES, entries[#entries][1], notes
end

-- The position comes from a worker, so nothing in it may raise an error.
local function page(memory, position)
  local id, cursor = position:match('^(%d+%-%d+) ?(%d*)$')
  local entries = id and #cursor < 16
    and redis.pcall('XRANGE', log_of(memory), id, '+', 'COUNT', cursor == '' and PAGE_NOTES or 1)
  if not (entries and entries[1] and entries[1][1] == id) then
    local last = redis.call('XREVRANGE', log_of(memory), '+', '-', 'COUNT', 1)[1]
    return list(memory, last and last[1] or log_change(memory, ''), '0')
  elseif cursor ~= '' then
    return list(memory, id, cursor)
  end
  return follow(memory, entries)
end

-- Gives whether the change was made and then the page, or nothing if the ticket is void.
function ops.notes_query(memory, position, ticket_key, ticket, path, ...)
  local fields, committed = { ... }, false
  if path ~= '' then
    if ticket_key ~= '' and redis.call('GET', ticket_key) ~= ticket then return false end
    local written = written_of(memory, path)
    committed = written == tonumber(fields[WRITTEN])
    fields[WRITTEN] = string.format('%d', math.max(lib.now, written + 1))
    if committed then put(memory, path, fields) end
  end
  return { committed, page(memory, position) }
end

-- Takes each note that is newer than the cluster's, and gives how many were.
function ops.notes_import(memory, ...)
  local words, count = { ... }, 0
  for at = 1, #words, NOTE_FIELDS do
    local fields = { unpack(words, at + 1, at + NOTE_FIELDS - 1) }
    if tonumber(fields[WRITTEN]) > written_of(memory, words[at]) then
      put(memory, words[at], fields)
      count = count + 1
    end
  end
  return count
end

function ops.notes_erase(memory, ...)
  for _, path in ipairs({ ... }) do put(memory, path, { [TEXT] = '' }) end
end

function ops.erasure()
  return redis.call('GET', lib.key('erasure'))
end

function ops.erasure_announce()
  redis.call('SET', lib.key('erasure'), math.max(lib.now, (ops.erasure() or 0) + 1))
  lib.send('', 'erasure')
end
