-- The API token of a cluster whose config has none.
--
--   token   that of the first node to ask

function ops.token(offered)
  redis.call('SET', lib.key('token'), offered, 'NX')
  return redis.call('GET', lib.key('token'))
end
