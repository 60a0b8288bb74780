-- The tables of tables.def.
--
--   table:NAME   a row's key -> its JSON
--   index:NAME   those keys, in order
--
-- A call is answered with whether it applied, and then the key and the JSON of each row found.
-- The message "row" is + or -, a mirrored table, a space and a key, as that row is put or deleted.

-- As row_key() does, but for bytes that no text has.
function lib.row_key(...)
  local key = ''
  for _, field in ipairs({ ... }) do
    key = key .. field:gsub('[|%%]', { ['|'] = '%7C', ['%'] = '%25' }) .. '|'
  end
  return key
end

function lib.row(name, key)
  return redis.call('HGET', lib.key('table', name), key)
end

function lib.put_row(name, key, json)
  if redis.call('HSET', lib.key('table', name), key, json) == 1 then
    redis.call('ZADD', lib.key('index', name), 0, key)
  end
end

local function delete_row(name, key)
  redis.call('HDEL', lib.key('table', name), key)
  redis.call('ZREM', lib.key('index', name), key)
end

function ops.table_scan(name, prefix)
  local reply = { false }
  local first, past = '[' .. prefix, '(' .. prefix .. '\255'
  local keys = redis.call('ZRANGEBYLEX', lib.key('index', name), first, past)
  for i, key in ipairs(keys) do reply[2 * i], reply[2 * i + 1] = key, lib.row(name, key) end
  return reply
end

function ops.table_swap(name, key, expected, json, is_mirrored)
  local stored = lib.row(name, key) or ''
  if expected ~= '*' and expected ~= stored then
    return stored == '' and { false } or { false, key, stored }
  end
  if json == stored then return { true } end
  if json == '' then delete_row(name, key) else lib.put_row(name, key, json) end
  if is_mirrored ~= '' then
    lib.send('', 'row', (json == '' and '-' or '+') .. name .. ' ' .. key)
  end
  return { true }
end

-- It changes the text in place, since cjson would round the row's other numbers.
function ops.table_add(name, key, json, counter)
  local pattern, stored = '("' .. counter .. '":)(%d+)', lib.row(name, key)
  local _, more = json:match(pattern)
  local function add(label, count) return string.format('%s%d', label, count + more) end
  lib.put_row(name, key, stored and stored:gsub(pattern, add, 1) or json)
  return { true }
end

function ops.table_mirror(...)
  local rows = {}
  for _, name in ipairs({ ... }) do
    for _, key in ipairs(redis.call('HKEYS', lib.key('table', name))) do
      rows[#rows + 1] = name .. ' ' .. key
    end
  end
  return rows
end
