-- Replies on their way out. ACCOUNT is CHANNEL/ID, and LANE is ACCOUNT/CHAT.
--
--   outbox_id        the last id that a part was given
--   part:ID          a part that is pending or set aside. It has a field try:MEMBER while the
--                    result of that member's try is not known. One without a kind is a post
--   outbox_pending   the ids of pending parts, scored by when they were made
--   outbox_aside     those set aside, scored by when they were, and deleted seen_id_seconds later.
--                    Each has the field created, unless version 0.1.0 scored it by that time
--   lane:LANE        the ids of a chat's pending parts, in order
--   lanes:ACCOUNT    the lanes that have any
--   reply:KEY        the ids of a reply's parts that are not sent, each between spaces; once all
--                    are sent it is 0, and expires
--   posts:KEY        what a reply's parts were posted as, scored by their index; it expires. Each
--                    is the JSON of {created, channel, account, chat, message, addressed chat}
--   outbox_posted    those KEYs, scored by when their last part was posted
--
-- The message "outbox" names a lane that has a new part. Without one, it has all lanes try at once.

local pending, aside = lib.key('outbox_pending'), lib.key('outbox_aside')
local posted = lib.key('outbox_posted')
local ALL_SENT, TENDED_AT_ONCE = '0', 500

local function get(id, ...)
  return unpack(redis.call('HMGET', lib.key('part', id), ...))
end

local function set(id, ...)
  redis.call('HSET', lib.key('part', id), ...)
end

local function place(channel, account, chat)
  return channel .. '/' .. account, channel .. '/' .. account .. '/' .. chat
end

local function place_of(id)
  return place(get(id, 'channel', 'account', 'chat'))
end

local function is_pending(id)
  return redis.call('ZSCORE', pending, id) ~= false
end

local function is_post(id)
  return (get(id, 'kind') or 'post') == 'post'
end

-- A node that adds a part for an account of its own has no need of a message.
local function enqueue(id, created, is_known_here, account, lane)
  if not account then account, lane = place_of(id) end
  redis.call('ZADD', pending, created, id)
  redis.call('ZADD', lib.key('lane', lane), id, id)
  redis.call('SADD', lib.key('lanes', account), lane)
  local holder = lib.account_holder(account)
  if holder and not (is_known_here and holder == lib.member) then
    lib.send(holder, 'outbox', lane)
  end
end

-- Returns when the part was made, or nothing if it was not pending.
local function dequeue(id)
  local created = redis.call('ZSCORE', pending, id)
  if not created then return nil end
  local account, lane = place_of(id)
  redis.call('ZREM', pending, id)
  redis.call('ZREM', lib.key('lane', lane), id)
  if redis.call('EXISTS', lib.key('lane', lane)) == 0 then
    redis.call('SREM', lib.key('lanes', account), lane)
  end
  return created
end

local function keep_aside(id, created, since)
  redis.call('ZADD', aside, since, id)
  set(id, 'created', created)
end

local function set_aside(id, reason)
  local created = dequeue(id)
  if created then
    keep_aside(id, created, lib.now)
    set(id, 'reason', reason)
  end
end

-- If it was the last of its reply, that is remembered as sent for kept_ms, or else forgotten.
local function delete(id, key, kept_ms)
  local reply = lib.key('reply', key or (get(id, 'key')))
  local rest = (redis.call('GET', reply) or ''):gsub(' ' .. id .. ' ', '')
  if not dequeue(id) then redis.call('ZREM', aside, id) end
  redis.call('DEL', lib.key('part', id))
  if rest ~= '' then
    redis.call('SET', reply, rest)
  elseif kept_ms then
    redis.call('SET', reply, ALL_SENT, 'PX', kept_ms)
  else
    redis.call('DEL', reply)
  end
end

local is_new = {}

-- A reply's parts come in one batch. What follows message is given for those from a single node.
function ops.outbox_add(key, is_first, index, channel, account, chat, thread, reply_to, text,
                        kind, message, created, state, unanswered, plain, reason, set_aside_ms)
  if is_first ~= '' then is_new[key] = redis.call('EXISTS', lib.key('reply', key)) == 0 end
  if not is_new[key] then return end
  local id = string.format('%d', redis.call('INCR', lib.key('outbox_id')))
  redis.call('APPEND', lib.key('reply', key), ' ' .. id .. ' ')
  set(id, 'key', key, 'index', index, 'channel', channel, 'account', account, 'chat', chat,
    'thread', thread, 'reply_to', reply_to, 'text', text, 'unanswered', unanswered or 0,
    'kind', kind, 'message', message, 'plain', plain or 0, 'reason', reason or '')
  if state == 'set-aside' then
    keep_aside(id, created, set_aside_ms)
  else
    enqueue(id, created or lib.now, true, place(channel, account, chat))
  end
  return true
end

-- For a reply that a single node has sent.
function ops.outbox_remember(key, left_ms)
  return redis.call('SET', lib.key('reply', key), ALL_SENT, 'NX', 'PX', left_ms) ~= false
end

function ops.outbox_chats(channel, account)
  return redis.call('SMEMBERS', lib.key('lanes', channel .. '/' .. account))
end

function ops.outbox_first(channel, account, chat)
  local ids = redis.call('ZRANGE', lib.key('lane', channel .. '/' .. account .. '/' .. chat), 0, 1)
  local id = ids[1]
  if not id then return {} end
  return { id, #ids == 1, lib.now - redis.call('ZSCORE', pending, id),
    get(id, 'key', 'index', 'unanswered', 'plain', 'thread', 'reply_to', 'text', 'kind',
      'message') }
end

function ops.outbox_try(id)
  if not is_pending(id) then return false end
  set(id, 'try:' .. lib.member, '')
  return redis.call('HINCRBY', lib.key('part', id), 'unanswered', 1)
end

local function move_lane(id, chat)
  local _, lane = place_of(id)
  for _, each in ipairs(redis.call('ZRANGE', lib.key('lane', lane), 0, -1)) do
    if is_post(each) then
      local created = dequeue(each)
      set(each, 'chat', chat, 'reply_to', '')
      enqueue(each, created, true)
    end
  end
end

local function remember_post(id, key, message, posted_in, kept_ms)
  local index, channel, account, chat = get(id, 'index', 'channel', 'account', 'chat')
  local created = redis.call('ZSCORE', pending, id) or get(id, 'created') or lib.now
  redis.call('ZADD', lib.key('posts', key), index,
    cjson.encode({ created, channel, account, posted_in ~= '' and posted_in or chat, message,
      chat }))
  redis.call('PEXPIRE', lib.key('posts', key), kept_ms)
  redis.call('ZADD', posted, lib.now, key)
  redis.call('PEXPIRE', posted, kept_ms)
end

-- The caller may have lost the account since its try: what the channel answered is true all the
-- same. The key is compared in case Redis has lost its data, and given the id to another part.
function ops.outbox_result(id, key, verdict, tried_by, may_have_arrived, reason, moved_to,
                           message, posted_in, kept_ms)
  if get(id, 'key') ~= key then return end
  if verdict == 'confirmed' then
    if message ~= '' and is_post(id) then remember_post(id, key, message, posted_in, kept_ms) end
    return delete(id, key, kept_ms)
  end
  local was_open = redis.call('HDEL', lib.key('part', id), 'try:' .. tried_by) == 1
  if was_open and may_have_arrived == '' then
    set(id, 'unanswered', math.max(0, get(id, 'unanswered') - 1))
  end
  if not is_pending(id) then return end
  set(id, 'reason', reason)
  if verdict == 'plain' then
    set(id, 'plain', 1)
  elseif verdict == 'moved' then
    move_lane(id, moved_to)
  elseif verdict == 'refused' then
    set_aside(id, reason)
  end
end

local function reason_of(id)
  local reason = get(id, 'reason')
  if lib.account_holder((place_of(id))) then return reason end
  if is_pending(id) then return 'no node has this account at present' end
  return reason
end

function ops.outbox_state(key)
  local ids = redis.call('GET', lib.key('reply', key))
  if not ids then return { 'unknown' } end
  if ids == ALL_SENT then return { 'delivered' } end
  for id in ids:gmatch('%d+') do
    if not is_pending(id) then return { 'failed', reason_of(id) } end
  end
  return { 'pending', reason_of(ids:match('%d+')) }
end

local function add_posts(rows, key)
  for _, post in ipairs(redis.call('ZRANGE', lib.key('posts', key), 0, -1)) do
    rows[#rows + 1] = { key, unpack(cjson.decode(post)) }
  end
  return rows
end

function ops.outbox_posts(key)
  return add_posts({}, key)
end

function ops.outbox_latest_posts(most)
  local rows = {}
  for _, key in ipairs(redis.call('ZRANGE', posted, -most, -1)) do add_posts(rows, key) end
  return { unpack(rows, math.max(1, #rows - most + 1)) }
end

function ops.outbox_counts()
  return { redis.call('ZCARD', pending), redis.call('ZCARD', aside) }
end

local function first_characters(text, count)
  local found = {}
  for character in text:gmatch('.[\128-\191]*') do
    if #found == count then break end
    found[#found + 1] = character
  end
  return table.concat(found)
end

function ops.outbox_list(most, characters)
  local rows = {}
  for state, ids in pairs({ ['pending'] = pending, ['set-aside'] = aside }) do
    local flat = redis.call('ZRANGE', ids, 0, most - 1, 'WITHSCORES')
    for i = 1, #flat, 2 do
      local channel, account, chat, text = get(flat[i], 'channel', 'account', 'chat', 'text')
      local change = is_post(flat[i]) and '' or ('%s %s '):format(get(flat[i], 'kind', 'message'))
      local created = ids == aside and get(flat[i], 'created') or flat[i + 1]
      rows[#rows + 1] = { tonumber(flat[i]), state, created, channel, account, chat,
        reason_of(flat[i]), change .. first_characters(text, tonumber(characters)) }
    end
  end
  table.sort(rows, function(a, b) return a[1] < b[1] end)
  return { unpack(rows, 1, math.min(#rows, most)) }
end

local function trace_of_part(id)
  return { id, get(id, 'key', 'channel', 'chat', 'chat') }
end

local function trace_of_posts(key)
  local post = add_posts({}, key)[1]
  return post and { 'posts:' .. key, key, post[3], post[7], post[5] }
end

-- By the letter that starts a cursor: the set, what is told of a member, and the cursor after it.
local SCANS = {
  [''] = { pending, trace_of_part, 'a0' },
  a = { aside, trace_of_part, 'p0' },
  p = { posted, trace_of_posts, '0' },
}

-- A page of all parts and posts: the next cursor, and for each its id, key and channel, the chat as
-- it was addressed, and the chat in which it was posted.
function ops.outbox_scan(cursor)
  local letter, at = cursor:match('^(%a?)(.*)')
  local members, trace_of, after = unpack(SCANS[letter])
  local page = redis.call('ZSCAN', members, at, 'COUNT', TENDED_AT_ONCE)
  local rows = {}
  for i = 1, #page[2], 2 do rows[#rows + 1] = trace_of(page[2][i]) end
  return { page[1] ~= '0' and letter .. page[1] or after, rows }
end

function ops.outbox_erase(id)
  local key = id:match('^posts:(.*)')
  if key then
    redis.call('ZREM', posted, key)
    return redis.call('DEL', lib.key('posts', key))
  end
  if not get(id, 'key') then return false end
  delete(id)
  return true
end

function ops.outbox_retry(chosen)
  local count = 0
  for _, id in ipairs(chosen == '0' and redis.call('ZRANGE', aside, 0, -1) or { chosen }) do
    if redis.call('ZREM', aside, id) == 1 then
      set(id, 'unanswered', 0)
      enqueue(id, lib.now)
      count = count + 1
    end
  end
  lib.send('', 'outbox')
  return count
end

local function older_than(ids, age_ms)
  return redis.call('ZRANGEBYSCORE', ids, '-inf', lib.now - age_ms, 'LIMIT', 0, TENDED_AT_ONCE)
end

-- This is what ends the wait of a part whose account no node has. Returns how many expired.
function ops.outbox_tend(max_age_ms, kept_ms, reason)
  redis.call('ZREMRANGEBYSCORE', posted, '-inf', lib.now - kept_ms)
  for _, id in ipairs(older_than(aside, kept_ms)) do
    if get(id, 'created') then
      delete(id)
    else
      -- Nothing says when it was set aside, so it gets the latest time at which that can have been.
      local created = redis.call('ZSCORE', aside, id)
      keep_aside(id, created, created + max_age_ms)
    end
  end
  local expired = older_than(pending, max_age_ms)
  for _, id in ipairs(expired) do set_aside(id, reason) end
  return #expired
end
