-- What the nodes say of their accounts. ACCOUNT is CHANNEL/ID, and its role is account:ACCOUNT.
--
--   seats:MEMBER   each account that it has -> its health there, a space, and its last problem
--   heirs:MEMBER   those of them that it is fit to hold
--
-- The message "heirs" names an account that a member has become fit, or unfit, to hold.

function lib.account_holder(account)
  return lib.holder('account:' .. account)
end

local function set_fitness(account, is_fit)
  if redis.call(is_fit and 'SADD' or 'SREM', lib.key('heirs', lib.member), account) == 1 then
    lib.send('', 'heirs', account)
  end
end

function ops.holder_announce(account, is_fit, health, problem)
  redis.call('HSET', lib.key('seats', lib.member), account, health .. ' ' .. problem)
  set_fitness(account, is_fit ~= '')
end

function ops.holder_withdraw(account)
  redis.call('HDEL', lib.key('seats', lib.member), account)
  set_fitness(account, false)
end

local function members()
  return redis.call('ZRANGE', lib.key('members'), 0, -1)
end

function ops.holder_has_heir(account)
  for _, member in ipairs(members()) do
    if redis.call('SISMEMBER', lib.key('heirs', member), account) == 1 then return true end
  end
end

-- Each account that any node has, as its holder sees it.
function ops.holders()
  local found, rows = {}, {}
  for _, member in ipairs(members()) do
    local flat = redis.call('HGETALL', lib.key('seats', member))
    for i = 1, #flat, 2 do
      local account = flat[i]
      if lib.account_holder(account) == member then
        found[account] = { account, lib.node_of(member), flat[i + 1]:match('^(%S*) (.*)') }
      end
      found[account] = found[account] or { account, '', 'standby', '' }
    end
  end
  for _, row in pairs(found) do rows[#rows + 1] = row end
  table.sort(rows, function(a, b) return a[1] < b[1] end)
  return rows
end

table.insert(lib.on_retire, function(member)
  for _, account in ipairs(redis.call('SMEMBERS', lib.key('heirs', member))) do
    lib.send('', 'heirs', account)
  end
  redis.call('DEL', lib.key('seats', member), lib.key('heirs', member))
end)
