-- Runs a batch. ARGV has four values that describe the caller, and then for each operation its
-- name, the number of its arguments, and those.

local prefix, channels = ARGV[1] .. '::', ARGV[2]
local time = redis.call('TIME')

lib.member, lib.lease_ms = ARGV[3], tonumber(ARGV[4])
-- A command has no node's name, and is no member.
lib.is_visitor = lib.member:sub(1, 1) == '/'
-- By Redis's clock, so that the nodes' own need not agree.
lib.now = time[1] * 1000 + math.floor(time[2] / 1000)

-- The keys of an agent's sessions start with PREFIX:AGENT:, which none of these does.
function lib.key(kind, name)
  return name and prefix .. kind .. ':' .. name or prefix .. kind
end

-- To one member, or with '' to all.
function lib.send(member, topic, payload)
  redis.call('PUBLISH', channels .. member, topic .. ' ' .. (payload or ''))
end

ops.send = lib.send

function lib.refuse(reason)
  error({ err = reason })
end

-- Functions to call after the last operation.
lib.on_end = {}

function lib.run()
  if ARGV[5] ~= 'join' and not lib.is_visitor then lib.check_fence() end
  local replies, at = {}, 5
  while at <= #ARGV do
    local last = at + 1 + ARGV[at + 1]
    replies[#replies + 1] = ops[ARGV[at]](unpack(ARGV, at + 2, last)) or false
    at = last + 1
  end
  for _, close in ipairs(lib.on_end) do close() end
  return replies
end
