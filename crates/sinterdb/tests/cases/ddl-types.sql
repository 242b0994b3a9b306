-- What becomes of values when their column changes type, character set or collation.

SET time_zone = '+00:00';
-- > ok
CREATE TABLE s (id INT PRIMARY KEY, v VARCHAR(8), c CHAR(8), x TEXT, b VARBINARY(8), f BINARY(2), n INT);
-- > ok
INSERT INTO s VALUES (1, 'ab   ', 'abcd', 'héllo', 'abcd', 'a', NULL), (2, 'é', NULL, '', X'FF', NULL, 300);
-- > ok affected=2
ALTER TABLE s MODIFY v VARCHAR(3);
-- > error 1265
ALTER TABLE s MODIFY v CHAR(1);
-- > error 1406
ALTER TABLE s MODIFY c CHAR(2);
-- > error 1265
ALTER TABLE s MODIFY c VARCHAR(2);
-- > error 1406
ALTER TABLE s MODIFY x VARCHAR(2);
-- > error 1406
ALTER TABLE s MODIFY b VARBINARY(2);
-- > error 1265
ALTER TABLE s MODIFY b VARCHAR(8);
-- > error 1366
ALTER TABLE s MODIFY x TEXT CHARACTER SET ascii;
-- > error 1366
ALTER TABLE s MODIFY x JSON;
-- > error 3140
ALTER TABLE s MODIFY n INT NOT NULL;
-- > error 1138
ALTER TABLE s MODIFY n BIGINT NOT NULL;
-- > error 1265
ALTER TABLE s MODIFY n TINYINT;
-- > error 1264
ALTER TABLE s MODIFY v CHAR(5), MODIFY c TINYTEXT, MODIFY x VARCHAR(5) CHARACTER SET latin1, MODIFY b BLOB, MODIFY f BINARY(4), MODIFY n SMALLINT UNSIGNED;
-- > ok
SELECT CONCAT(v, '.'), c, HEX(x), HEX(b), HEX(f), n FROM s ORDER BY id;
-- > | ab. | abcd | 68E96C6C6F | 61626364 | 61000000 | NULL |
-- > | é. | NULL |  | FF | NULL | 300 |
ALTER TABLE s MODIFY x VARBINARY(9), MODIFY v VARBINARY(9), MODIFY f VARBINARY(9);
-- > ok
SELECT HEX(x), HEX(v), HEX(f) FROM s ORDER BY id;
-- > | 68E96C6C6F | 6162 | 61000000 |
-- > |  | C3A9 | NULL |

-- Outside strict mode, what does not fit is replaced.
SET sql_mode = '';
-- > ok
ALTER TABLE s MODIFY n TINYINT NOT NULL, MODIFY c VARCHAR(2) NOT NULL, ADD day DATE NOT NULL;
-- > ok
SHOW COUNT(*) WARNINGS;
-- > | 4 |
SELECT n, c, CONCAT(day) FROM s ORDER BY id;
-- > | 0 | ab | 0000-00-00 |
-- > | 127 |  | 0000-00-00 |
ALTER TABLE s MODIFY c INT;
-- > ok
SELECT c FROM s;
-- > | 0 |
-- > | 0 |
SET sql_mode = DEFAULT;
-- > ok

CREATE TABLE n (id INT PRIMARY KEY, i INT, d DECIMAL(5,2), f FLOAT, g DOUBLE, b BIT(4), y YEAR, KEY (i), KEY (d), KEY (f));
-- > ok
INSERT INTO n VALUES (1, 20200102, 1.25, 1.1, 2.5, 5, 2020), (2, NULL, -2.5, 1e10, -0.125, 15, NULL);
-- > ok affected=2
ALTER TABLE n ADD later INT DEFAULT 7;
-- > ok
ALTER TABLE n MODIFY i DECIMAL(12,2), MODIFY d DECIMAL(9,4), MODIFY f DOUBLE, MODIFY b BIT(9), MODIFY later DECIMAL(11,1);
-- > ok
SELECT i, d, f, b + 0, later FROM n ORDER BY id;
-- > | 20200102.00 | 1.2500 | 1.100000023841858 | 5 | 7.0 |
-- > | NULL | -2.5000 | 10000000000 | 15 | 7.0 |
SELECT d FROM n FORCE INDEX (d) WHERE d = 1.25;
-- > | 1.2500 |
UPDATE n SET d = 1.25, later = 7 WHERE id = 1;
-- > ok affected=0
ALTER TABLE n MODIFY d DECIMAL(9,4) UNSIGNED;
-- > error 1264
ALTER TABLE n MODIFY d DECIMAL(4,4);
-- > error 1264
ALTER TABLE n MODIFY i DATE, MODIFY d INT, MODIFY f FLOAT, MODIFY g DECIMAL(4,2), MODIFY b INT, MODIFY y SMALLINT, MODIFY later VARCHAR(5);
-- > ok
SELECT * FROM n ORDER BY id;
-- > | 1 | 2020-01-02 | 1 | 1.1 | 2.50 | 5 | 2020 | 7.0 |
-- > | 2 | NULL | -3 | 10000000000 | -0.13 | 15 | NULL | 7.0 |
ALTER TABLE n MODIFY i INT, MODIFY d DOUBLE, MODIFY f VARCHAR(20), MODIFY g INT, MODIFY b CHAR(2), MODIFY y YEAR, MODIFY later JSON;
-- > ok
SELECT * FROM n ORDER BY id;
-- > | 1 | 20200102 | 1 | 1.1 | 3 | 5 | 2020 | 7.0 |
-- > | 2 | NULL | -3 | 10000000000 | 0 | 15 | NULL | 7.0 |

CREATE TABLE w (id INT PRIMARY KEY, d DATE, m DATETIME(3), t TIME(1), s TIMESTAMP NULL, KEY (d), KEY (m));
-- > ok
INSERT INTO w VALUES (1, '2020-01-02', '2020-01-02 03:04:05.678', '10:00:00.5', NULL);
-- > ok affected=1
ALTER TABLE w MODIFY d DATETIME(2), MODIFY m DATETIME(6), MODIFY t TIME(3);
-- > ok
SELECT CONCAT(d), CONCAT(m), CONCAT(t) FROM w WHERE d = '2020-01-02';
-- > | 2020-01-02 00:00:00.00 | 2020-01-02 03:04:05.678000 | 10:00:00.500 |
SET timestamp = 1700000000;
-- > ok
ALTER TABLE w MODIFY d TIMESTAMP NULL, MODIFY m DATETIME, MODIFY t TIME;
-- > ok
SELECT CONCAT(d), CONCAT(m), CONCAT(t) FROM w WHERE m = '2020-01-02 03:04:06';
-- > | 2020-01-02 00:00:00 | 2020-01-02 03:04:06 | 10:00:01 |
ALTER TABLE w MODIFY s TIMESTAMP NOT NULL;
-- > error 1138
ALTER TABLE w MODIFY s TIMESTAMP(1) NOT NULL;
-- > ok
ALTER TABLE w MODIFY d VARCHAR(19), MODIFY m DATE, MODIFY t INT;
-- > ok
SELECT * FROM w;
-- > | 1 | 2020-01-02 00:00:00 | 2020-01-02 | 100001 | 2023-11-14 22:13:20.0 |

CREATE TABLE e (id INT PRIMARY KEY, e ENUM('a','b'), s SET('a','b'), j JSON, KEY (e));
-- > ok
INSERT INTO e VALUES (1, 'b', 'a,b', '{"k": [1]}'), (2, 'a', '', '"text"');
-- > ok affected=2
ALTER TABLE e MODIFY e ENUM('a','c');
-- > error 1265
ALTER TABLE e MODIFY s SET('a');
-- > error 1265
ALTER TABLE e MODIFY e ENUM('a','b','c'), MODIFY s SET('c','b','a'), MODIFY j TEXT;
-- > ok
SELECT e, s, s + 0, j FROM e ORDER BY id;
-- > | b | b,a | 6 | {"k": [1]} |
-- > | a |  | 0 | "text" |
ALTER TABLE e MODIFY e ENUM('B','A');
-- > ok
SELECT e FROM e WHERE e = 'b';
-- > | B |
ALTER TABLE e MODIFY e INT, MODIFY s VARCHAR(9), MODIFY j JSON;
-- > ok
SELECT * FROM e ORDER BY id;
-- > | 1 | 1 | b,a | {"k": [1]} |
-- > | 2 | 2 |  | "text" |
ALTER TABLE e MODIFY e ENUM('x','y'), MODIFY s SET('a','b');
-- > ok
SELECT e, s FROM e ORDER BY id;
-- > | x | a,b |
-- > | y |  |

-- CONVERT TO keeps room for as many characters, and sorts the keys anew.
CREATE TABLE c (k VARCHAR(5) PRIMARY KEY, t TEXT, own CHAR(2) COLLATE latin1_general_ci DEFAULT 'é', e ENUM('e'), b VARBINARY(3), wide VARCHAR(20000), KEY (t(3))) COLLATE latin1_bin;
-- > ok
INSERT INTO c (k, t, e) VALUES ('a', 'é', 'e'), ('B', 'E', NULL), ('b', NULL, NULL);
-- > ok affected=3
ALTER TABLE c CONVERT TO CHARACTER SET utf8mb4;
-- > error 1074
ALTER TABLE c DROP wide;
-- > ok
ALTER TABLE c CONVERT TO CHARACTER SET utf8mb4;
-- > error 1062
DELETE FROM c WHERE k = 'b';
-- > ok affected=1
ALTER TABLE c CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci, ADD added TEXT;
-- > ok
SHOW CREATE TABLE c;
-- > | c | CREATE TABLE `c` (\x0a  `k` varchar(5) COLLATE utf8mb4_unicode_ci NOT NULL,\x0a  `t` mediumtext COLLATE utf8mb4_unicode_ci,\x0a  `own` char(2) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci DEFAULT 'é',\x0a  `e` enum('e') COLLATE utf8mb4_unicode_ci DEFAULT NULL,\x0a  `b` varbinary(3) DEFAULT NULL,\x0a  `added` text COLLATE utf8mb4_unicode_ci,\x0a  PRIMARY KEY (`k`),\x0a  KEY `t` (`t`(3))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci |
SELECT k, HEX(t), HEX(own), HEX(e) FROM c WHERE t = 'e' ORDER BY k;
-- > | a | C3A9 | C3A9 | 65 |
-- > | B | 45 | C3A9 | NULL |
UPDATE c SET t = '😀' WHERE k = 'A';
-- > ok affected=1
ALTER TABLE c CONVERT TO CHARACTER SET utf8mb3;
-- > error 1366
ALTER TABLE c DEFAULT CHARACTER SET latin1, ADD plain CHAR(1), MODIFY own CHAR(2);
-- > ok
SHOW CREATE TABLE c;
-- > | c | CREATE TABLE `c` (\x0a  `k` varchar(5) CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci NOT NULL,\x0a  `t` mediumtext CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci,\x0a  `own` char(2) DEFAULT NULL,\x0a  `e` enum('e') CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci DEFAULT NULL,\x0a  `b` varbinary(3) DEFAULT NULL,\x0a  `added` text CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci,\x0a  `plain` char(1) DEFAULT NULL,\x0a  PRIMARY KEY (`k`),\x0a  KEY `t` (`t`(3))\x0a) ENGINE=InnoDB DEFAULT CHARSET=latin1 |
ALTER TABLE c DROP e, CONVERT TO CHARACTER SET binary;
-- > ok
SHOW CREATE TABLE c;
-- > | c | CREATE TABLE `c` (\x0a  `k` varbinary(5) NOT NULL,\x0a  `t` mediumblob,\x0a  `own` binary(2) DEFAULT NULL,\x0a  `b` varbinary(3) DEFAULT NULL,\x0a  `added` blob,\x0a  `plain` binary(1) DEFAULT NULL,\x0a  PRIMARY KEY (`k`),\x0a  KEY `t` (`t`(3))\x0a) ENGINE=InnoDB DEFAULT CHARSET=binary |
SELECT HEX(k), HEX(t), HEX(own) FROM c ORDER BY k;
-- > | 42 | 45 | E900 |
-- > | 61 | F09F9880 | E900 |

-- A number with fixed decimals becomes the text that it shows as.
CREATE TABLE f (d DOUBLE(5,2), f FLOAT(5,2), g FLOAT, h DOUBLE, z INT(4) ZEROFILL, b BIT(8), e ENUM('5','7'));
-- > ok
INSERT INTO f VALUES (2.5, 2.5, 1.2345678, 1.2345678, 7, 65, '7');
-- > ok affected=1
ALTER TABLE f MODIFY d CHAR(9), MODIFY f TEXT, MODIFY g VARCHAR(9), MODIFY h CHAR(9), MODIFY z CHAR(9), MODIFY b CHAR(9), MODIFY e DECIMAL(3,1);
-- > ok
SELECT * FROM f;
-- > | 2.50 | 2.50 | 1.23457 | 1.2345678 | 0007 | 65 | 2.0 |

-- Numbers become JSON and members by their text, and text becomes bits by its number.
CREATE TABLE v (i INT, d DECIMAL(3,2), s VARCHAR(4), j JSON, k JSON);
-- > ok
INSERT INTO v VALUES (-3, 2.5, '12', '2', '"a"');
-- > ok affected=1
ALTER TABLE v MODIFY d ENUM('a','b');
-- > error 1265
ALTER TABLE v MODIFY k INT;
-- > error 1366
ALTER TABLE v MODIFY i JSON, MODIFY d ENUM('a','2.50'), MODIFY s BIT(8), MODIFY j DECIMAL(3,1);
-- > ok
SELECT i, d, s + 0, j FROM v;
-- > | -3 | 2.50 | 12 | 2.0 |

-- To BIT and YEAR, a float is rounded and a date is a number.
CREATE TABLE through_integers (f DOUBLE, g FLOAT, d DATE);
-- > ok
INSERT INTO through_integers VALUES (1.5, 1.5, '2024-02-29');
-- > ok affected=1
ALTER TABLE through_integers MODIFY f BIT(7), MODIFY g YEAR, MODIFY d BIT(64);
-- > ok
SELECT f + 0, g, d + 0 FROM through_integers;
-- > | 2 | 2002 | 20240229 |
