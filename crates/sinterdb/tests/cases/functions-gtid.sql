-- Sets of GTIDs.
SET @a = '3e11fa47-71ca-11e1-9e33-c80aa9429562', @b = '11111111-2222-3333-4444-555555555555';
-- > ok
SELECT GTID_SUBSET(CONCAT(@a, ':23'), CONCAT(@a, ':21-57')), GTID_SUBSET(CONCAT(@a, ':20-25'), CONCAT(@a, ':21-57'));
-- > | 1 | 0 |
SELECT GTID_SUBSET('', ''), GTID_SUBSET(NULL, ''), GTID_SUBTRACT('', NULL), GTID_SUBSET(@a, '');
-- > | 1 | NULL | NULL | 1 |
SELECT GTID_SUBTRACT(CONCAT(@a, ':21-57'), CONCAT(@a, ':21'));
-- > | 3e11fa47-71ca-11e1-9e33-c80aa9429562:22-57 |
SELECT GTID_SUBTRACT(CONCAT(@a, ':21-57'), CONCAT(@a, ':1-22:25-30:40:57-99'));
-- > | 3e11fa47-71ca-11e1-9e33-c80aa9429562:23-24:31-39:41-56 |
SELECT GTID_SUBTRACT(CONCAT(UPPER(@a), ':5:1-3:4, ', @b, ' : 7 - 9 ,,', @a, ':9'), CONCAT(@b, ':8'));
-- > | 11111111-2222-3333-4444-555555555555:7:9,\x0a3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5:9 |
SELECT GTID_SUBTRACT(CONCAT(@a, ':1-3:Tag:1-5:another:2'), CONCAT(@a, ':2:tag:5'));
-- > | 3e11fa47-71ca-11e1-9e33-c80aa9429562:1:3:another:2:tag:1-4 |
SELECT GTID_SUBTRACT(CONCAT(@a, ':1-3'), CONCAT(@a, ':1-3'));
-- > |  |
SELECT GTID_SUBTRACT(CONCAT(@a, ':5-3'), '');
-- > |  |
SELECT GTID_SUBTRACT(CONCAT(@a, ':0'), '');
-- > error 1772
SELECT GTID_SUBTRACT(CONCAT(@a, ':9223372036854775807'), '');
-- > error 1772
SELECT GTID_SUBSET('nonsense', '');
-- > error 1772
SELECT WAIT_FOR_EXECUTED_GTID_SET(''), WAIT_FOR_EXECUTED_GTID_SET(CONCAT(@b, ':1'), 0.05);
-- > | 0 | 1 |
SELECT WAIT_FOR_EXECUTED_GTID_SET(@@GLOBAL.gtid_executed, 30);
-- > | 0 |
SELECT WAIT_FOR_EXECUTED_GTID_SET('', -1);
-- > error 1210
SELECT @@log_bin, @@binlog_format, @@binlog_row_image, @@binlog_row_metadata, @@binlog_checksum, @@gtid_mode, @@enforce_gtid_consistency, @@gtid_next;
-- > | 1 | ROW | FULL | FULL | CRC32 | ON | ON | AUTOMATIC |
