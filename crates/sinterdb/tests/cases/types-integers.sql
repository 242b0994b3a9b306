-- Integers, BIT and YEAR: ranges, rounding, and strings that are not quite numbers.
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, tiny TINYINT, medium MEDIUMINT UNSIGNED, big BIGINT, huge BIGINT UNSIGNED, KEY (big), KEY (huge DESC));
-- > ok
INSERT INTO t (tiny, medium, big, huge) VALUES (-128, 0, -9223372036854775808, 0), (127, 16777215, 9223372036854775807, 18446744073709551615), (0, 1, -1, 9223372036854775808);
-- > ok affected=3 insert_id=1
SELECT big FROM t ORDER BY big;
-- > | -9223372036854775808 |
-- > | -1 |
-- > | 9223372036854775807 |
SELECT huge FROM t WHERE huge > 9223372036854775807 ORDER BY huge;
-- > | 9223372036854775808 |
-- > | 18446744073709551615 |
SELECT id FROM t WHERE big > -1.5 AND big < 0.5;
-- > | 3 |
INSERT INTO t (tiny) VALUES (128);
-- > error 1264
INSERT INTO t (medium) VALUES (1), (16777216);
-- > error 1264
SHOW WARNINGS;
-- > | Error | 1264 | Out of range value for column 'medium' at row 2 |
INSERT INTO t (big) VALUES (9223372036854775808);
-- > error 1264
INSERT INTO t (huge) VALUES (-1);
-- > error 1264
INSERT INTO t (huge) VALUES (-0.4);
-- > error 1264
INSERT INTO t (huge) VALUES ('18446744073709551616');
-- > error 1264
INSERT INTO t (tiny) VALUES (127.5);
-- > error 1264
INSERT INTO t (tiny) VALUES ('');
-- > error 1366
INSERT INTO t (tiny) VALUES ('x');
-- > error 1366
SHOW WARNINGS;
-- > | Error | 1366 | Incorrect integer value: 'x' for column 'tiny' at row 1 |
INSERT INTO t (tiny) VALUES ('1x');
-- > error 1265
SELECT COUNT(*) FROM t;
-- > | 3 |

-- Decimals and strings round away from zero, doubles to even.
CREATE TABLE rounded (id INT PRIMARY KEY, n INT);
-- > ok
INSERT INTO rounded VALUES (1, 2.5), (2, 2.5e0), (3, '2.5'), (4, -2.5), (5, 3.5e0), (6, ' 12 '), (7, '1e2'), (8, '+.5'), (9, TIME '10:11:59.5'), (10, DATE '2020-01-02');
-- > ok affected=10
SHOW WARNINGS;
-- > no rows
SELECT * FROM rounded ORDER BY id;
-- > | 1 | 3 |
-- > | 2 | 2 |
-- > | 3 | 3 |
-- > | 4 | -3 |
-- > | 5 | 4 |
-- > | 6 | 12 |
-- > | 7 | 100 |
-- > | 8 | 1 |
-- > | 9 | 101200 |
-- > | 10 | 20200102 |

-- IGNORE stores the nearest value.
CREATE TABLE nearest (id INT PRIMARY KEY, signed_value TINYINT, unsigned_value TINYINT UNSIGNED);
-- > ok
INSERT IGNORE INTO nearest VALUES (1, 300, 300), (2, -300, -1), (3, '12x', 'x'), (4, '300x', '-0.4');
-- > ok affected=4
SHOW WARNINGS;
-- > | Warning | 1264 | Out of range value for column 'signed_value' at row 1 |
-- > | Warning | 1264 | Out of range value for column 'signed_value' at row 2 |
-- > | Warning | 1264 | Out of range value for column 'signed_value' at row 4 |
-- > | Warning | 1264 | Out of range value for column 'unsigned_value' at row 1 |
-- > | Warning | 1264 | Out of range value for column 'unsigned_value' at row 2 |
-- > | Warning | 1265 | Data truncated for column 'signed_value' at row 3 |
-- > | Warning | 1366 | Incorrect integer value: 'x' for column 'unsigned_value' at row 3 |
SELECT * FROM nearest ORDER BY id;
-- > | 1 | 127 | 255 |
-- > | 2 | -128 | 0 |
-- > | 3 | 12 | 0 |
-- > | 4 | 127 | 0 |

CREATE TABLE padded (n SMALLINT(4) ZEROFILL, copy VARCHAR(10));
-- > ok
INSERT INTO padded (n) VALUES (7), (12345);
-- > ok affected=2
INSERT INTO padded (n) VALUES (-1);
-- > error 1264
UPDATE padded SET copy = n;
-- > ok affected=2
SELECT n, n + 0, CONCAT(n), copy FROM padded;
-- > | 0007 | 7 | 0007 | 7 |
-- > | 12345 | 12345 | 12345 | 12345 |

CREATE TABLE bits (id INT PRIMARY KEY, narrow BIT(10), wide BIT(64));
-- > ok
INSERT INTO bits VALUES (1, b'1000001', -1), (2, 1023, 'ab'), (3, '1', 1.5), (4, '', 0);
-- > ok affected=4
INSERT INTO bits VALUES (5, 1024, 0);
-- > error 1406
INSERT INTO bits VALUES (5, 0, 'abcdefghi');
-- > error 1406
INSERT IGNORE INTO bits VALUES (5, 1024, 0);
-- > ok affected=1
SHOW WARNINGS;
-- > | Warning | 1406 | Data too long for column 'narrow' at row 1 |
SELECT id, narrow, narrow + 0, wide + 0 FROM bits ORDER BY id;
-- > | 1 | \x00A | 65 | 18446744073709551615 |
-- > | 2 | \x03\xff | 1023 | 24930 |
-- > | 3 | \x001 | 49 | 2 |
-- > | 4 | \x00\x00 | 0 | 0 |
-- > | 5 | \x03\xff | 1023 | 0 |

CREATE TABLE years (id INT PRIMARY KEY, y YEAR);
-- > ok
INSERT INTO years VALUES (1, 0), (2, '0'), (3, '0000'), (4, 69), (5, 70), (6, 1901), (7, '2155'), (8, 1999.5), (9, DATE '2020-01-02');
-- > ok affected=9
INSERT INTO years VALUES (10, 1900);
-- > error 1264
INSERT INTO years VALUES (10, 2156);
-- > error 1264
INSERT INTO years VALUES (10, 'x');
-- > error 1366
INSERT IGNORE INTO years VALUES (10, 100), (11, '12x');
-- > ok affected=2
SHOW WARNINGS;
-- > | Warning | 1264 | Out of range value for column 'y' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'y' at row 2 |
SELECT * FROM years ORDER BY id;
-- > | 1 | 0000 |
-- > | 2 | 2000 |
-- > | 3 | 0000 |
-- > | 4 | 2069 |
-- > | 5 | 1970 |
-- > | 6 | 1901 |
-- > | 7 | 2155 |
-- > | 8 | 2000 |
-- > | 9 | 2020 |
-- > | 10 | 0000 |
-- > | 11 | 2012 |

SELECT CAST('12x' AS SIGNED), CAST('1.9' AS SIGNED), CAST('' AS SIGNED), CAST('-1' AS UNSIGNED), CAST('18446744073709551615' AS SIGNED);
-- > | 12 | 1 | 0 | 18446744073709551615 | -1 |
SHOW WARNINGS;
-- > | Warning | 1105 | Cast to signed converted positive out-of-range integer to its negative complement |
-- > | Warning | 1105 | Cast to unsigned converted negative integer to its positive complement |
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '' |
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '1.9' |
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '12x' |
SELECT CAST(1.5 AS SIGNED), CAST(2.5e0 AS SIGNED), CAST(-1 AS UNSIGNED), CAST(18446744073709551615 AS SIGNED), CAST(1e30 AS SIGNED);
-- > | 2 | 2 | 18446744073709551615 | -1 | 9223372036854775807 |
SELECT CAST(99999999999999999999999 AS SIGNED), CAST('99999999999999999999999' AS UNSIGNED);
-- > | 9223372036854775807 | 18446744073709551615 |
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect DECIMAL value: '99999999999999999999999' |
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '99999999999999999999999' |
SELECT CAST(70 AS YEAR), CAST('0' AS YEAR), CAST(3000 AS YEAR), CAST('x' AS YEAR);
-- > | 1970 | 2000 | NULL | NULL |
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect YEAR value: '3000' |
-- > | Warning | 1525 | Incorrect YEAR value: 'x' |
