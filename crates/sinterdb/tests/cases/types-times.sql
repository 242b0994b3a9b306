-- TIME, TIMESTAMP and the session's time zone.
CREATE TABLE durations (id INT PRIMARY KEY, duration TIME(1), KEY (duration));
-- > ok
INSERT INTO durations VALUES (1, '10:11:12'), (2, '10:11'), (3, '1011'), (4, 101112.25), (5, '-1 10:11'), (6, '34 22:59:59'), (7, -8385959), (8, '-00:00:00.25'), (9, '00:59:59.95'), (10, '1 10'), (11, '');
-- > ok affected=11
SHOW WARNINGS;
-- > no rows
INSERT INTO durations VALUES (12, '2020-01-02 03:04:05'), (13, TIMESTAMP '2020-01-02 03:04:05');
-- > ok affected=2
SHOW WARNINGS;
-- > | Note | 1292 | Incorrect time value: '2020-01-02 03:04:05' for column 'duration' at row 1 |
SELECT id, duration, duration + 0 FROM durations ORDER BY duration, id;
-- > | 7 | -838:59:59.0 | -8385959.0 |
-- > | 5 | -34:11:00.0 | -341100.0 |
-- > | 8 | -00:00:00.3 | -0.3 |
-- > | 11 | 00:00:00.0 | 0.0 |
-- > | 3 | 00:10:11.0 | 1011.0 |
-- > | 9 | 01:00:00.0 | 10000.0 |
-- > | 12 | 03:04:05.0 | 30405.0 |
-- > | 13 | 03:04:05.0 | 30405.0 |
-- > | 2 | 10:11:00.0 | 101100.0 |
-- > | 1 | 10:11:12.0 | 101112.0 |
-- > | 4 | 10:11:12.3 | 101112.3 |
-- > | 10 | 34:00:00.0 | 340000.0 |
-- > | 6 | 838:59:59.0 | 8385959.0 |
INSERT INTO durations VALUES (20, '839:00:00');
-- > error 1292
INSERT INTO durations VALUES (20, '838:59:59.4');
-- > error 1292
INSERT INTO durations VALUES (20, '10:60:00');
-- > error 1292
INSERT INTO durations VALUES (20, 60);
-- > error 1292
INSERT INTO durations VALUES (20, 'x');
-- > error 1292
SHOW WARNINGS;
-- > | Error | 1292 | Incorrect time value: 'x' for column 'duration' at row 1 |
INSERT IGNORE INTO durations VALUES (20, '839:00:00'), (21, -9000000), (22, '10:60:00'), (23, '10:11:12x');
-- > ok affected=4
SHOW WARNINGS;
-- > | Warning | 1264 | Out of range value for column 'duration' at row 1 |
-- > | Warning | 1264 | Out of range value for column 'duration' at row 2 |
-- > | Warning | 1264 | Out of range value for column 'duration' at row 3 |
-- > | Warning | 1265 | Data truncated for column 'duration' at row 4 |
SELECT * FROM durations WHERE id >= 20 ORDER BY id;
-- > | 20 | 838:59:59.0 |
-- > | 21 | -838:59:59.0 |
-- > | 22 | 00:00:00.0 |
-- > | 23 | 10:11:12.0 |
SELECT CAST('900:00:00' AS TIME), CAST(9000000 AS TIME), CAST('x' AS TIME), CAST('-10:11:12.5' AS TIME);
-- > | 838:59:59 | NULL | NULL | -10:11:13 |
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect time value: '9000000' |
-- > | Warning | 1292 | Truncated incorrect time value: '900:00:00' |
-- > | Warning | 1292 | Truncated incorrect time value: 'x' |

-- A TIMESTAMP is an instant. A DATETIME is the same in every zone.
SET time_zone = '+02:00';
-- > ok
CREATE TABLE events (id INT PRIMARY KEY, instant TIMESTAMP(2) NULL, wall DATETIME, KEY (instant));
-- > ok
INSERT INTO events VALUES (1, '2020-01-02 03:04:05.678', '2020-01-02 03:04:05'), (2, '1970-01-01 02:00:01', NULL), (3, '2038-01-19 05:14:07.99', NULL), (4, '2020-01-02 03:04:05-08:00', '2020-01-02 03:04:05-08:00');
-- > ok affected=4
INSERT INTO events (id, instant) VALUES (5, '1970-01-01 02:00:00');
-- > error 1292
INSERT INTO events (id, instant) VALUES (5, '2038-01-19 05:14:07.999');
-- > error 1292
SHOW WARNINGS;
-- > | Error | 1292 | Incorrect datetime value: '2038-01-19 05:14:07.999' for column 'instant' at row 1 |
SELECT * FROM events ORDER BY id;
-- > | 1 | 2020-01-02 03:04:05.68 | 2020-01-02 03:04:05 |
-- > | 2 | 1970-01-01 02:00:01.00 | NULL |
-- > | 3 | 2038-01-19 05:14:07.99 | NULL |
-- > | 4 | 2020-01-02 13:04:05.00 | 2020-01-02 13:04:05 |
SET time_zone = '-5:30';
-- > ok
SELECT @@time_zone;
-- > | -05:30 |
SELECT * FROM events ORDER BY id;
-- > | 1 | 2020-01-01 19:34:05.68 | 2020-01-02 03:04:05 |
-- > | 2 | 1969-12-31 18:30:01.00 | NULL |
-- > | 3 | 2038-01-18 21:44:07.99 | NULL |
-- > | 4 | 2020-01-02 05:34:05.00 | 2020-01-02 13:04:05 |
SELECT id FROM events WHERE instant > '2020-01-01 19:34:05' AND instant < '2020-01-01 19:34:06';
-- > | 1 |
SELECT instant + 0, CONCAT(instant), CAST(instant AS DATE), CAST(instant AS TIME), UNIX_TIMESTAMP(instant) FROM events WHERE id = 1;
-- > | 20200101193405.68 | 2020-01-01 19:34:05.68 | 2020-01-01 | 19:34:06 | 1577927045.68 |
UPDATE events SET wall = instant WHERE id = 2;
-- > ok affected=1
SELECT wall FROM events WHERE id = 2;
-- > | 1969-12-31 18:30:01 |
SET sql_mode = '';
-- > ok
INSERT INTO events (id, instant) VALUES (5, '0000-00-00 00:00:00'), (6, '2020-00-01'), (7, '2040-01-01');
-- > ok affected=3
SHOW WARNINGS;
-- > | Warning | 1264 | Out of range value for column 'instant' at row 2 |
-- > | Warning | 1264 | Out of range value for column 'instant' at row 3 |
SELECT id, instant FROM events WHERE id > 4 ORDER BY id;
-- > | 5 | 0000-00-00 00:00:00.00 |
-- > | 6 | 0000-00-00 00:00:00.00 |
-- > | 7 | 0000-00-00 00:00:00.00 |
SET time_zone = '+14:01';
-- > error 1298
SET time_zone = 'Nowhere/Land';
-- > error 1298

SET sql_mode = 'ansi,traditional';
-- > ok
SELECT @@sql_mode;
-- > | REAL_AS_FLOAT,PIPES_AS_CONCAT,ANSI_QUOTES,IGNORE_SPACE,ONLY_FULL_GROUP_BY,ANSI,STRICT_TRANS_TABLES,STRICT_ALL_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,TRADITIONAL,NO_ENGINE_SUBSTITUTION |
SET sql_mode = 'STRICT_ALL_TABLES,NO_SUCH_MODE';
-- > error 1231
SHOW WARNINGS;
-- > | Error | 1231 | Variable 'sql_mode' can't be set to the value of 'NO_SUCH_MODE' |
