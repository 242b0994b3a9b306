-- Sets the field ARGV[1] to ARGV[2], if it is ARGV[3] now, or is absent and there is no ARGV[3].
if redis.call('HGET', KEYS[1], ARGV[1]) ~= (ARGV[3] or false) then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
return 1
