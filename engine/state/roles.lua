-- Duties that one member has at a time, for as long as it is a member or until it drops them.
--
--   roles   a role -> its holder

local roles = lib.key('roles')

function lib.holder(role)
  return redis.call('HGET', roles, role)
end

function ops.role_claim(role)
  redis.call('HSETNX', roles, role, lib.member)
  return lib.holder(role) == lib.member
end

function ops.role_drop(role)
  if lib.holder(role) == lib.member then
    redis.call('HDEL', roles, role)
    lib.send('', 'vacancy', role)
  end
end

function ops.roles()
  return redis.call('HGETALL', roles)
end

table.insert(lib.on_retire, function(member)
  local flat = ops.roles()
  for i = 1, #flat, 2 do
    if flat[i + 1] == member then
      redis.call('HDEL', roles, flat[i])
      lib.send('', 'vacancy', flat[i])
    end
  end
end)
