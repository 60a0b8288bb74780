-- For the commands that work on stored data.

function ops.is_running(session)
  return redis.call('EXISTS', lib.key('ticket', session))
end

function ops.pinned_node(agent)
  return lib.pinned_node(agent)
end

-- The node need not be running.
function ops.pin_imported(agent, node)
  lib.pin(agent, node)
end
