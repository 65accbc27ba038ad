-- `Ledger::book` of allowance.rs. The key never expires, so that it is never evicted.
local day, change, daily = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local known_day = tonumber(redis.call('HGET', KEYS[1], 'day')) or 0
if day > known_day then
  redis.call('HSET', KEYS[1], 'day', ARGV[1], 'spent', 0)
end
local spent = tonumber(redis.call('HGET', KEYS[1], 'spent'))
if day < known_day and change < 0 then
  return spent
end
if daily and spent + change > daily then
  return nil
end
-- A Valkey that has lost its data may be given back tokens that it never booked.
spent = math.max(0, spent + change)
redis.call('HSET', KEYS[1], 'spent', string.format('%d', spent))
return spent
