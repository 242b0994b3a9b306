-- DATE and DATETIME: input formats, rounding, and the SQL modes for dates that name no day.
SET time_zone = '+00:00';
-- > ok
CREATE TABLE moments (id INT PRIMARY KEY, moment DATETIME(2), KEY (moment));
-- > ok
INSERT INTO moments VALUES (1, '2020-1-2 3:4:5'), (2, '69-01-02'), (3, '70-01-02'), (4, '20200102'), (5, '200102030405'), (6, '20200102T030405'), (7, '2020-01-02T03:04:05.678'), (8, '2020-01-02 03'), (9, '2020-12-31 23:59:59.995'), (10, '0001-01-01');
-- > ok affected=10
INSERT INTO moments VALUES (11, 20200102), (12, 102), (13, 991231235959), (14, 20200102030405.678), (15, 20200102030405e0), (16, '2020-01-02 03:04:05+05:30'), (17, DATE '2020-01-02');
-- > ok affected=7
SHOW WARNINGS;
-- > no rows
INSERT INTO moments VALUES (18, '2020/01/02'), (19, '2020-01-02  03:04:05'), (20, '2020-01-02 03.04.05'), (21, ' 2020-01-02');
-- > ok affected=4
SHOW WARNINGS;
-- > | Warning | 4095 | Delimiter '.' in position 13 in datetime value '2020-01-02 03.04.05' at row 3 is deprecated. Prefer the standard ':'. |
-- > | Warning | 4095 | Delimiter '/' in position 4 in datetime value '2020/01/02' at row 1 is deprecated. Prefer the standard '-'. |
-- > | Warning | 4096 | Delimiter ' ' in position 0 in datetime value ' 2020-01-02' at row 4 is superfluous and is deprecated. Please remove. |
-- > | Warning | 4096 | Delimiter ' ' in position 11 in datetime value '2020-01-02  03:04:05' at row 2 is superfluous and is deprecated. Please remove. |
SELECT * FROM moments ORDER BY moment, id;
-- > | 10 | 0001-01-01 00:00:00.00 |
-- > | 3 | 1970-01-02 00:00:00.00 |
-- > | 13 | 1999-12-31 23:59:59.00 |
-- > | 12 | 2000-01-02 00:00:00.00 |
-- > | 16 | 2020-01-01 21:34:05.00 |
-- > | 4 | 2020-01-02 00:00:00.00 |
-- > | 11 | 2020-01-02 00:00:00.00 |
-- > | 17 | 2020-01-02 00:00:00.00 |
-- > | 18 | 2020-01-02 00:00:00.00 |
-- > | 21 | 2020-01-02 00:00:00.00 |
-- > | 8 | 2020-01-02 03:00:00.00 |
-- > | 1 | 2020-01-02 03:04:05.00 |
-- > | 5 | 2020-01-02 03:04:05.00 |
-- > | 6 | 2020-01-02 03:04:05.00 |
-- > | 15 | 2020-01-02 03:04:05.00 |
-- > | 19 | 2020-01-02 03:04:05.00 |
-- > | 20 | 2020-01-02 03:04:05.00 |
-- > | 7 | 2020-01-02 03:04:05.68 |
-- > | 14 | 2020-01-02 03:04:05.68 |
-- > | 9 | 2021-01-01 00:00:00.00 |
-- > | 2 | 2069-01-02 00:00:00.00 |
SELECT id FROM moments WHERE moment = DATE '2020-01-02';
-- > | 11 |
-- > | 17 |
-- > | 18 |
-- > | 21 |
-- > | 4 |
INSERT INTO moments VALUES (30, '');
-- > error 1292
INSERT INTO moments VALUES (30, '2020-01');
-- > error 1292
INSERT INTO moments VALUES (30, '2021-02-29');
-- > error 1292
SHOW WARNINGS;
-- > | Error | 1292 | Incorrect datetime value: '2021-02-29' for column 'moment' at row 1 |
INSERT INTO moments VALUES (30, '2020-13-01');
-- > error 1292
INSERT INTO moments VALUES (30, '2020-01-02 24:00:00');
-- > error 1292
INSERT INTO moments VALUES (30, '2020-01-02T03:04:05Z');
-- > error 1292
INSERT INTO moments VALUES (30, '2020-01-02 03:04:05-00:00');
-- > error 1292
INSERT INTO moments VALUES (30, '2020-01-02 03:04:05+14:01');
-- > error 1292
INSERT INTO moments VALUES (30, '0000-00-00');
-- > error 1292
INSERT INTO moments VALUES (30, '2020-00-01');
-- > error 1292
INSERT INTO moments VALUES (30, 0);
-- > error 1292
INSERT INTO moments VALUES (30, -1);
-- > error 1292
INSERT INTO moments VALUES (30, '9999-12-31 23:59:59.999');
-- > error 1441
INSERT IGNORE INTO moments VALUES (30, 'x'), (31, '2021-02-29'), (32, '2020-01-02 03:04:05x'), (33, '2020-00-01');
-- > ok affected=4
SHOW WARNINGS;
-- > | Warning | 1264 | Out of range value for column 'moment' at row 2 |
-- > | Warning | 1264 | Out of range value for column 'moment' at row 4 |
-- > | Warning | 1265 | Data truncated for column 'moment' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'moment' at row 3 |
SELECT * FROM moments WHERE id >= 30 ORDER BY id;
-- > | 30 | 0000-00-00 00:00:00.00 |
-- > | 31 | 0000-00-00 00:00:00.00 |
-- > | 32 | 2020-01-02 03:04:05.00 |
-- > | 33 | 0000-00-00 00:00:00.00 |

-- A DATE drops the time with a note, after rounding it.
CREATE TABLE days (id INT PRIMARY KEY, day DATE, KEY (day DESC));
-- > ok
INSERT INTO days VALUES (1, '2020-01-02 00:00:00'), (2, '2020-01-02 03:04:05'), (3, '2020-01-02 23:59:59.6');
-- > ok affected=3
SHOW WARNINGS;
-- > | Note | 1292 | Incorrect date value: '2020-01-02 03:04:05' for column 'day' at row 2 |
SET sql_mode = 'STRICT_TRANS_TABLES';
-- > ok
INSERT INTO days VALUES (4, '0000-00-00'), (5, '2020-00-00'), (6, '2020-01-00');
-- > ok affected=3
INSERT INTO days VALUES (7, '2021-02-31');
-- > error 1292
SET sql_mode = 'ALLOW_INVALID_DATES,TIME_TRUNCATE_FRACTIONAL';
-- > ok
INSERT INTO days VALUES (7, '2021-02-31'), (8, '2020-01-02 23:59:59.6'), (9, '2021-02-32');
-- > ok affected=3
SHOW WARNINGS;
-- > | Note | 1265 | Data truncated for column 'day' at row 2 |
-- > | Warning | 1265 | Data truncated for column 'day' at row 3 |
SET sql_mode = DEFAULT;
-- > ok
SELECT day, day + 0 FROM days ORDER BY day;
-- > | 0000-00-00 | 0 |
-- > | 0000-00-00 | 0 |
-- > | 2020-00-00 | 20200000 |
-- > | 2020-01-00 | 20200100 |
-- > | 2020-01-02 | 20200102 |
-- > | 2020-01-02 | 20200102 |
-- > | 2020-01-02 | 20200102 |
-- > | 2020-01-03 | 20200103 |
-- > | 2021-02-31 | 20210231 |

SELECT CAST('2020-01-02 03:04:05.5' AS DATETIME), CAST('2020-01-02 23:59:59.9' AS DATE), CAST('2020-01-02 03:04:05.1234565' AS DATETIME(6));
-- > | 2020-01-02 03:04:06 | 2020-01-02 | 2020-01-02 03:04:05.123457 |
SELECT CAST('x' AS DATE), CAST('2020-01-02x' AS DATE), CAST('0000-00-00' AS DATE), CAST(99 AS DATETIME);
-- > | NULL | 2020-01-02 | NULL | NULL |
SHOW WARNINGS;
-- > | Warning | 1292 | Incorrect datetime value: '0000-00-00' |
-- > | Warning | 1292 | Incorrect datetime value: '99' |
-- > | Warning | 1292 | Incorrect datetime value: 'x' |
-- > | Warning | 1292 | Truncated incorrect date value: '2020-01-02x' |
SELECT TIMESTAMP '2020-01-02 03:04:59.5' + 0, CAST(TIMESTAMP '2020-01-02 03:04:59.5' AS SIGNED), TO_DAYS('2024-02-29');
-- > | 20200102030459.5 | 20200102030500 | 739310 |
