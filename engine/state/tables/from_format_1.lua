-- Moves what a cluster of format 1 kept under keys of its own into tables. It can run again.

local function text(value) return cjson.encode(value) end

-- Numbers come as digits, since Lua would round a long one.
local function put(name, key, format, ...)
  lib.put_row(name, key, string.format(format, ...))
end

-- Calls back with each field of a hash, and the items of the JSON list that is its value.
local function each_list(key, take)
  local flat = redis.call('HGETALL', key)
  for i = 1, #flat, 2 do take(flat[i], unpack(cjson.decode(flat[i + 1]))) end
end

local function put_pairing(table_name, key, place, channel, account, sender, name, chat, code,
  asked_ms)
  put(table_name, key,
    '{"channel":%s,"account":%s,"sender":%s,"name":%s,"chat":%s,"askedMs":%s,"code":%s,"place":%s}',
    text(channel), text(account), text(sender), text(name), text(chat), asked_ms, text(code), place)
end

local function put_run(name, job, turn, slot, started_ms, status, delivery, reason)
  put(name, name == 'cron_history' and lib.row_key(job, slot, turn) or lib.row_key(job),
    '{"job":%s,"turn":%s,"slot":%s,"startedMs":%s,"status":%s,"delivery":%s,"reason":%s}',
    text(job), text(turn), slot, started_ms, text(status), text(delivery), text(reason))
end

-- By the kind of key. Each is given the key, and what follows the kind in it.
local movers = { pairing_codes = function() end, pairing_waiting = function() end }

function movers.paired(key)
  each_list(key, function(_, channel, account, sender, ...)
    put_pairing('paired', lib.row_key(channel, account, sender), '0', channel, account, sender, ...)
  end)
end

function movers.pairing_requests(key)
  local taken = {}
  each_list(key, function(_, channel, account, ...)
    local at = lib.row_key(channel, account)
    local place = tostring(taken[at] or 0)
    taken[at] = place + 1
    put_pairing('pairing_requests', at .. lib.row_key(place), place, channel, account, ...)
  end)
end

function movers.resume(key, account)
  put('account_notes', lib.row_key(account), '{"account":%s,"note":%s}', text(account),
    text(redis.call('GET', key)))
end

function movers.tokens(key, day)
  local flat = redis.call('HGETALL', key)
  for i = 1, #flat, 2 do
    put('spending', lib.row_key(day, flat[i]), '{"day":%s,"agent":%s,"tokens":%s}', day,
      text(flat[i]), flat[i + 1])
  end
end

function movers.token(key)
  put('api_token', lib.row_key(), '{"token":%s}', text(redis.call('GET', key)))
end

movers['cron-marks'] = function(key)
  each_list(key, function(job, timing, settled)
    put('cron_marks', lib.row_key(job), '{"job":%s,"timing":%s,"settled":%s}', text(job), timing,
      settled)
  end)
end

movers['cron-runs'] = function(key)
  each_list(key, function(job, turn, slot, started_ms, status, ...)
    local names = status == 'running' and { 'cron_running' } or { 'cron_latest', 'cron_history' }
    for _, name in ipairs(names) do
      put_run(name, job, turn, slot, started_ms, status, ...)
    end
  end)
end

-- Of the runs before the latest, only the slots were kept. These records keep them from repeating.
movers['cron-slots'] = function(key, job)
  local latest = cjson.decode(redis.call('HGET', lib.key('cron-runs'), job) or '[]')
  for _, slot in ipairs(redis.call('LRANGE', key, 0, -1)) do
    if slot ~= latest[2] then
      put_run('cron_history', job, '', slot, slot .. '000', 'ok', 'none', '')
    end
  end
end

function lib.move_from_format_1()
  local prefix, cursor, moved = lib.key(''), '0', {}
  repeat
    local pattern = prefix:gsub('%p', '\\%0') .. '*'
    local page = redis.call('SCAN', cursor, 'MATCH', pattern, 'COUNT', 1000)
    for _, key in ipairs(page[2]) do
      local kind, name = key:sub(#prefix + 1):match('^([^:]*):?(.*)')
      if movers[kind] then
        movers[kind](key, name)
        moved[#moved + 1] = key
      end
    end
    cursor = page[1]
  until cursor == '0'
  for _, key in ipairs(moved) do redis.call('DEL', key) end
end
