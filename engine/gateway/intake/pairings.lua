-- Senders who were let in, and those who have asked. A party is CHANNEL/ACCOUNT/SENDER.
--
--   paired                          a party that is approved -> its row, as JSON
--   pairing_requests                a code -> the row of who waits with it
--   pairing_codes                   those codes, scored by when they were given
--   pairing_waiting:CHANNEL/ACCOUNT a sender -> their code
--
-- The message "pairing" is a party after + as it is approved, or after - as it is revoked.

local paired = lib.key('paired')
local requests, codes = lib.key('pairing_requests'), lib.key('pairing_codes')

-- The columns of a row, all strings. CODE is empty once the sender is approved.
local CHANNEL, ACCOUNT, SENDER, CODE, ASKED = 1, 2, 3, 6, 7

local function party_of(row)
  return row[CHANNEL] .. '/' .. row[ACCOUNT] .. '/' .. row[SENDER]
end

local function waiting_at(row)
  return lib.key('pairing_waiting', row[CHANNEL] .. '/' .. row[ACCOUNT])
end

local function request_of(code)
  local json = code and redis.call('HGET', requests, code)
  return json and cjson.decode(json)
end

local function add_request(row)
  redis.call('HSET', requests, row[CODE], cjson.encode(row))
  redis.call('ZADD', codes, row[ASKED], row[CODE])
  redis.call('HSET', waiting_at(row), row[SENDER], row[CODE])
end

local function remove_request(row)
  redis.call('HDEL', requests, row[CODE])
  redis.call('ZREM', codes, row[CODE])
  redis.call('HDEL', waiting_at(row), row[SENDER])
end

local function let_in(row)
  row[CODE] = ''
  redis.call('HSET', paired, party_of(row), cjson.encode(row))
  lib.send('', 'pairing', '+' .. party_of(row))
end

-- Whether the sender is approved, and the row with which they wait.
local function standing_of(row)
  return redis.call('HEXISTS', paired, party_of(row)) == 1,
    request_of(redis.call('HGET', waiting_at(row), row[SENDER]))
end

function ops.pairing_approved()
  return redis.call('HKEYS', paired)
end

function ops.pairing_expire(code_ms)
  for _, code in ipairs(redis.call('ZRANGEBYSCORE', codes, '-inf', lib.now - code_ms)) do
    remove_request(request_of(code))
  end
end

-- Returns the row with which the sender waits, if any, followed by true if it is new.
function ops.pairing_offer(most_waiting, ...)
  local row = { ... }
  local is_approved, request = standing_of(row)
  if is_approved or request then return request end
  if redis.call('HLEN', waiting_at(row)) >= tonumber(most_waiting) then return false end
  if request_of(row[CODE]) then return false end
  row[ASKED] = string.format('%d', lib.now)
  add_request(row)
  row[#row + 1] = true
  return row
end

function ops.pairing_approve(code)
  local row = request_of(code:upper())
  if row then
    remove_request(row)
    let_in(row)
  end
  return row
end

function ops.pairing_list()
  local rows = {}
  for _, key in ipairs({ requests, paired }) do
    for _, json in ipairs(redis.call('HVALS', key)) do rows[#rows + 1] = cjson.decode(json) end
  end
  table.sort(rows, function(a, b)
    if (a[CODE] == '') ~= (b[CODE] == '') then return b[CODE] == '' end
    return tonumber(a[ASKED]) < tonumber(b[ASKED])
  end)
  return rows
end

function ops.pairing_revoke(channel, sender)
  local count = 0
  for _, party in ipairs(ops.pairing_approved()) do
    local its_channel, its_sender = party:match('^([^/]*)/[^/]*/(.*)')
    if its_channel == channel and its_sender == sender then
      count = count + redis.call('HDEL', paired, party)
      lib.send('', 'pairing', '-' .. party)
    end
  end
  for _, json in ipairs(redis.call('HVALS', requests)) do
    local row = cjson.decode(json)
    if row[CHANNEL] == channel and row[SENDER] == sender then
      count = count + 1
      remove_request(row)
    end
  end
  return count
end

function ops.pairing_import(...)
  local row = { ... }
  local is_approved, request = standing_of(row)
  if is_approved or (request and row[CODE] ~= '') then return false end
  if request then remove_request(request) end
  if row[CODE] == '' then let_in(row) else add_request(row) end
  return true
end
