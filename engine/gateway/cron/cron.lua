-- The scheduler's state. A job's key is AGENT/NAME, and the values of both hashes are JSON lists.
--
--   cron-marks       a job -> its timing, and the second up to which its slots are settled
--   cron-runs        a job -> its latest run: turn, slot, start, status, delivery and reason
--   cron-slots:JOB   the last slots that it has run or skipped

local ROLE, SLOTS_KEPT = 'cron', 100
local TURN, SLOT, STATUS = 1, 2, 4
local marks, runs = lib.key('cron-marks'), lib.key('cron-runs')

local function slots_of(job) return lib.key('cron-slots', job) end

local function rows(key)
  local found, flat = {}, redis.call('HGETALL', key)
  for i = 1, #flat, 2 do found[#found + 1] = { flat[i], unpack(cjson.decode(flat[i + 1])) } end
  return found
end

-- The turn of the job's run in progress, if it has one.
local function running(job)
  local run = cjson.decode(redis.call('HGET', runs, job) or '[]')
  return run[STATUS] == 'running' and run[TURN]
end

local function has_had(job, slot)
  for _, had in ipairs(redis.call('LRANGE', slots_of(job), 0, -1)) do
    if had == slot then return true end
  end
  return false
end

local function use_slot(job, slot)
  if slot ~= '0' then
    redis.call('LPUSH', slots_of(job), slot)
    redis.call('LTRIM', slots_of(job), 0, SLOTS_KEPT - 1)
  end
end

function ops.cron_read(artifact)
  return { rows(marks), rows(runs), lib.dissenter(artifact) ~= nil }
end

function ops.cron_mark(job, ...)
  redis.call('HSET', marks, job, cjson.encode({ ... }))
end

-- Has the holder of the role read the state again.
function ops.cron_wake()
  local holder = lib.holder(ROLE)
  if holder and holder ~= lib.member then lib.send(holder, ROLE) end
end

function ops.cron_begin(job, ...)
  local run, turn = { ... }, running(job)
  if turn or has_had(job, run[SLOT]) then return turn == run[TURN] end
  use_slot(job, run[SLOT])
  redis.call('HSET', runs, job, cjson.encode(run))
  ops.cron_wake()
  return true
end

function ops.cron_end(job, ...)
  local run, turn = { ... }, running(job)
  if turn ~= run[TURN] then use_slot(job, run[SLOT]) end
  if turn == run[TURN] or not turn and run[STATUS] ~= 'overlapped' then
    redis.call('HSET', runs, job, cjson.encode(run))
  end
end

function ops.cron_drop(job)
  redis.call('HDEL', marks, job)
  redis.call('DEL', slots_of(job))
  if not running(job) then redis.call('HDEL', runs, job) end
end

function ops.cron_import_mark(job, ...)
  return redis.call('HSETNX', marks, job, cjson.encode({ ... }))
end

function ops.cron_import_run(job, ...)
  local run = { ... }
  if redis.call('HSETNX', runs, job, cjson.encode(run)) == 1 then use_slot(job, run[SLOT]) end
end
