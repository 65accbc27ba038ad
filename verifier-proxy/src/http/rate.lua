-- `Buckets::take` of rate.rs, by Valkey's clock. The key holds when the bucket will be full again.
-- Returns 0, or how long to wait. Times are in microseconds.
local interval, minute = tonumber(ARGV[1]), 60000000
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local full_at = math.max(now, tonumber(redis.call('GET', KEYS[1])) or 0) + interval
if full_at > now + minute then
  return full_at - (now + minute)
end
redis.call('SET', KEYS[1], string.format('%d', full_at), 'EX', 60)
return 0
