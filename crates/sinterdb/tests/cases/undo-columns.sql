-- UNDO is Sinter's own, so these outcomes are written, not recorded.

-- A dropped column returns in place, with its values, indexes and checks.
CREATE TABLE t (id INT PRIMARY KEY, a INT DEFAULT 7 CHECK (a > 0), b INT, KEY a (a), KEY ab (b, a));
-- > ok
INSERT INTO t VALUES (1, 10, 1), (2, 20, 2), (3, NULL, 3), (4, 40, 4), (5, 50, 5), (6, 60, 6);
-- > ok affected=6
ALTER TABLE t DROP a;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UPDATE t SET b = b + 100 WHERE id = 1;
-- > ok affected=1
UPDATE t SET id = 22 WHERE id = 2;
-- > ok affected=1
REPLACE INTO t VALUES (4, 44);
-- > ok affected=2
DELETE FROM t WHERE id = 5;
-- > ok affected=1
INSERT INTO t VALUES (5, 55), (7, 77);
-- > ok affected=2
INSERT INTO t VALUES (6, 0) ON DUPLICATE KEY UPDATE b = 66;
-- > ok affected=2
UNDO SCHEMA CHANGE @drop;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
SELECT * FROM t;
-- > | 1 | 10 | 101 |
-- > | 3 | NULL | 3 |
-- > | 4 | 7 | 44 |
-- > | 5 | 7 | 55 |
-- > | 6 | 60 | 66 |
-- > | 7 | 7 | 77 |
-- > | 22 | 20 | 2 |
SELECT id FROM t FORCE INDEX (a) WHERE a = 7;
-- > | 4 |
-- > | 5 |
-- > | 7 |
SELECT index_name, column_name FROM information_schema.statistics WHERE table_name = 't';
-- > | PRIMARY | id |
-- > | a | a |
-- > | ab | b |
-- > | ab | a |
INSERT INTO t VALUES (8, 0, 0);
-- > error 3819
SELECT state, undoes = @drop FROM information_schema.schema_changes WHERE id >= @drop AND id <=
  @undo ORDER BY id;
-- > | undone | NULL |
-- > | done | 1 |
UNDO SCHEMA CHANGE @drop;
-- > error 9020

-- An undo can be undone, unless that would discard what was written since.
INSERT INTO t (id, b) VALUES (8, 88);
-- > ok affected=1
UNDO SCHEMA CHANGE @undo;
-- > ok
SET @redo = @@sinter_last_schema_change;
-- > ok
SELECT * FROM t WHERE id = 1;
-- > | 1 | 101 |
UNDO SCHEMA CHANGE @redo;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
UPDATE t SET a = 11 WHERE id = 1;
-- > ok affected=1
UNDO SCHEMA CHANGE @undo;
-- > error 9023
SELECT * FROM t WHERE id IN (1, 8);
-- > | 1 | 11 | 101 |
-- > | 8 | 7 | 88 |
DROP TABLE t;
-- > ok

-- Older rows keep the default that the column was added with, and newer ones get its last.
CREATE TABLE t (id INT PRIMARY KEY);
-- > ok
INSERT INTO t VALUES (1), (2);
-- > ok affected=2
ALTER TABLE t ADD a INT DEFAULT 5, ADD n CHAR(3) NOT NULL, ADD z INT;
-- > ok
ALTER TABLE t ALTER a SET DEFAULT 6;
-- > ok
ALTER TABLE t DROP a, DROP n;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UPDATE t SET z = 1 WHERE id = 2;
-- > ok affected=1
INSERT INTO t VALUES (3, 3);
-- > ok affected=1
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT id, a, LENGTH(n), z FROM t;
-- > | 1 | 5 | 0 | NULL |
-- > | 2 | 5 | 0 | 1 |
-- > | 3 | 6 | 0 | 3 |
DROP TABLE t;
-- > ok

-- Computed defaults, ids and generated columns are worked out for the newer rows alone.
CREATE TABLE t (k INT PRIMARY KEY, id INT AUTO_INCREMENT UNIQUE, e INT DEFAULT (k * 2), at DATETIME
  DEFAULT NOW(), g INT AS (k + 1) STORED, KEY f ((k + e)));
-- > ok
INSERT INTO t (k, id, e, at) VALUES (1, 10, 0, '2001-01-01'), (2, 20, NULL, NULL), (3, 30, 0, NULL);
-- > ok affected=3 insert_id=30
DELETE FROM t WHERE k = 3;
-- > ok affected=1
ALTER TABLE t DROP id, DROP e, DROP at, DROP g, DROP KEY f;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (4);
-- > ok affected=1
UPDATE t SET k = 5 WHERE k = 1;
-- > ok affected=1
ALTER TABLE t RENAME COLUMN k TO j, MODIFY k BIGINT;
-- > error 1054
ALTER TABLE t CHANGE k j BIGINT;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT j, id, e, YEAR(at) > 2001, g FROM t;
-- > | 2 | 20 | NULL | NULL | 3 |
-- > | 4 | 31 | 8 | 1 | 5 |
-- > | 5 | 10 | 0 | 0 | 6 |
SELECT generation_expression FROM information_schema.columns WHERE table_name = 't' AND column_name = 'g';
-- > | (`j` + 1) |
INSERT INTO t (j) VALUES (5000000000);
-- > error 1264
DROP TABLE t;
-- > ok

-- Values follow their rows to a new primary key, and unrelated changes do not stand in the way.
CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, c INT, k INT NOT NULL);
-- > ok
INSERT INTO t VALUES (1, 2, 3, 4, 9), (2, 3, 4, 5, 8);
-- > ok affected=2
ALTER TABLE t DROP a;
-- > ok
SET @a = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t DROP b;
-- > ok
SET @b = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (k);
-- > ok
SET @key = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t ADD d INT DEFAULT 0, RENAME TO u;
-- > ok
SET @rename = @@sinter_last_schema_change;
-- > ok
ALTER TABLE u ADD a TEXT;
-- > ok
SET @namesake = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @a;
-- > error 9021
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: schema change N has taken the name of column 'a'. Rename or drop what has that name, and try again |
UNDO SCHEMA CHANGE @namesake;
-- > ok
UNDO SCHEMA CHANGE @a;
-- > ok
UNDO SCHEMA CHANGE @b;
-- > ok
SELECT * FROM u;
-- > | 2 | 3 | 4 | 5 | 8 | 0 |
-- > | 1 | 2 | 3 | 4 | 9 | 0 |
UNDO SCHEMA CHANGE @key;
-- > ok
UNDO SCHEMA CHANGE @rename;
-- > ok
SELECT * FROM t LIMIT 1;
-- > | 1 | 2 | 3 | 4 | 9 |
DROP TABLE t;
-- > ok

-- A table without a primary key gets its dropped one back, and loses an added one.
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT NOT NULL);
-- > ok
INSERT INTO t VALUES (5, 1), (9, 2);
-- > ok affected=2 insert_id=9
ALTER TABLE t DROP id;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (3);
-- > ok affected=1
ALTER TABLE t ADD PRIMARY KEY (v);
-- > ok
SET @key = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > error 9021
UNDO SCHEMA CHANGE @key;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT * FROM t;
-- > | 5 | 1 |
-- > | 9 | 2 |
-- > | 10 | 3 |
DROP TABLE t;
-- > ok

-- Rows that were not written get their exact values back. The others must convert exactly.
CREATE TABLE t (id INT PRIMARY KEY, fare DECIMAL(6,3), other INT, KEY (fare));
-- > ok
INSERT INTO t VALUES (1, 1.255, 0), (2, 2.255, 0), (3, 3.255, 0), (4, NULL, 0), (5, 5.255, 0);
-- > ok affected=5
ALTER TABLE t MODIFY fare DECIMAL(8,1);
-- > ok
SET @convert = @@sinter_last_schema_change;
-- > ok
UPDATE t SET other = 1, id = 11 WHERE id = 1;
-- > ok affected=1
UPDATE t SET fare = 9 WHERE id = 2;
-- > ok affected=1
UPDATE t SET fare = 2.3 WHERE id = 2;
-- > ok affected=1
REPLACE INTO t VALUES (3, 3.3, 0);
-- > ok affected=1
INSERT INTO t VALUES (6, 12345.6, 0);
-- > ok affected=1
UNDO SCHEMA CHANGE @convert;
-- > error 9024
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: Out of range value for column 'fare' at row N (in the row with primary key 'N'). Change or delete that row, and try again |
UPDATE t SET fare = 6.6 WHERE id = 6;
-- > ok affected=1
UPDATE t SET fare = 5.5 WHERE id = 5;
-- > ok affected=1
UNDO SCHEMA CHANGE @convert;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
SELECT id, fare FROM t;
-- > | 2 | 2.300 |
-- > | 3 | 3.300 |
-- > | 4 | NULL |
-- > | 5 | 5.500 |
-- > | 6 | 6.600 |
-- > | 11 | 1.255 |
UPDATE t SET fare = 7.777 WHERE id = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @undo;
-- > error 9024
UPDATE t SET fare = 7.7 WHERE id = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @undo;
-- > ok
SET @redo = @@sinter_last_schema_change;
-- > ok
SELECT id, fare FROM t WHERE id IN (2, 11);
-- > | 2 | 7.7 |
-- > | 11 | 1.3 |
UNDO SCHEMA CHANGE @redo;
-- > ok
SELECT id FROM t WHERE fare = 1.255;
-- > | 11 |
DROP TABLE t;
-- > ok

-- What a lax mode cut or replaced returns, through two conversions and in a primary key.
CREATE TABLE t (name VARCHAR(10) PRIMARY KEY, n INT, s VARCHAR(9));
-- > ok
INSERT INTO t VALUES ('abcdef', 300, '007'), ('bcdefg', NULL, '1.50');
-- > ok affected=2
SET sql_mode = '';
-- > ok
ALTER TABLE t MODIFY name VARCHAR(3), MODIFY n TINYINT NOT NULL, MODIFY s DOUBLE;
-- > ok
SET @first = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t MODIFY s INT;
-- > ok
SET @second = @@sinter_last_schema_change;
-- > ok
SET sql_mode = DEFAULT;
-- > ok
SELECT * FROM t;
-- > | abc | 127 | 7 |
-- > | bcd | 0 | 2 |
INSERT INTO t VALUES ('x', 1, 1);
-- > ok affected=1
UNDO SCHEMA CHANGE @first;
-- > error 9022
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: schema change N has changed or dropped column 's'. Undo that one first |
UNDO SCHEMA CHANGE @second;
-- > ok
UNDO SCHEMA CHANGE @first;
-- > ok
SELECT * FROM t;
-- > | abcdef | 300 | 007 |
-- > | bcdefg | NULL | 1.50 |
-- > | x | 1 | 1 |
DROP TABLE t;
-- > ok

-- Text converts back if it means the same, however it is spelled.
CREATE TABLE t (id INT PRIMARY KEY, n DECIMAL(4,2), at TIMESTAMP NULL);
-- > ok
SET time_zone = '+02:00';
-- > ok
ALTER TABLE t MODIFY n TEXT, MODIFY at TEXT;
-- > ok
SET @convert = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (1, '1.5', '2024-01-01 02:00'), (2, '1.555', NULL);
-- > ok affected=2
SET time_zone = '+00:00';
-- > ok
UNDO SCHEMA CHANGE @convert;
-- > error 9024
DELETE FROM t WHERE id = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @convert;
-- > ok
SELECT * FROM t;
-- > | 1 | 1.50 | 2024-01-01 00:00:00 |
DROP TABLE t;
-- > ok

-- Widening is undone only if every value fits, whatever the session's mode.
CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL, at DATETIME);
-- > ok
ALTER TABLE t MODIFY n BIGINT, MODIFY at DATETIME(3);
-- > ok
SET @widen = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (1, 5000000000, NULL), (2, NULL, NULL), (3, 3, '2024-01-01 00:00:00.5');
-- > ok affected=3
SET sql_mode = '';
-- > ok
UNDO SCHEMA CHANGE @widen;
-- > error 9024
DELETE FROM t WHERE id = 1;
-- > ok affected=1
UNDO SCHEMA CHANGE @widen;
-- > error 9024
DELETE FROM t WHERE id = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @widen;
-- > error 9024
UPDATE t SET at = '2024-01-01';
-- > ok affected=1
UNDO SCHEMA CHANGE @widen;
-- > ok
SET sql_mode = DEFAULT;
-- > ok
INSERT INTO t VALUES (1, 5000000000, NULL);
-- > error 1264
DROP TABLE t;
-- > ok

-- An added column goes only while it holds nothing, and while nothing needs it.
CREATE TABLE t (id INT PRIMARY KEY);
-- > ok
INSERT INTO t VALUES (1);
-- > ok affected=1
ALTER TABLE t ADD a INT DEFAULT 5;
-- > ok
SET @add = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (2, 5), (3, NULL);
-- > ok affected=2
UNDO SCHEMA CHANGE @add;
-- > error 9023
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: that would discard the values written to column 'a' since. To do so all the same, run ALTER TABLE `DB`.`t` DROP COLUMN `a` |
UPDATE t SET a = 5;
-- > ok affected=1
CREATE INDEX a ON t (a);
-- > ok
SET @index = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @add;
-- > error 9022
UNDO SCHEMA CHANGE @index;
-- > ok
UNDO SCHEMA CHANGE @add;
-- > ok
ALTER TABLE t ADD u CHAR(36) DEFAULT (UUID());
-- > ok
SET @add = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @add;
-- > ok
SELECT * FROM t;
-- > | 1 |
-- > | 2 |
-- > | 3 |
DROP TABLE t;
-- > ok

-- Names, order, defaults, options, indexes and constraints.
CREATE TABLE p (id INT PRIMARY KEY);
-- > ok
CREATE TABLE t (a INT PRIMARY KEY, b INT DEFAULT 1, c INT, d INT, UNIQUE u (c), CHECK (d > 0),
  FOREIGN KEY (b) REFERENCES p (id)) COMMENT 'old';
-- > ok
ALTER TABLE t MODIFY a INT AFTER d, MODIFY b INT DEFAULT 2 AFTER a, RENAME COLUMN c TO e, RENAME KEY
  u TO v, COMMENT 'new';
-- > ok
SET @shuffle = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t DROP KEY v, DROP CHECK t_chk_1, DROP FOREIGN KEY t_ibfk_1;
-- > ok
SET @rules = @@sinter_last_schema_change;
-- > ok
INSERT INTO t (a, b, e, d) VALUES (1, 1, 1, 1), (2, NULL, 1, 0);
-- > ok affected=2
RENAME TABLE t TO w, p TO q;
-- > ok
UNDO SCHEMA CHANGE @rules;
-- > error 9024
UPDATE w SET d = 2;
-- > ok affected=2
UNDO SCHEMA CHANGE @rules;
-- > error 9024
UPDATE w SET e = a;
-- > ok affected=1
UNDO SCHEMA CHANGE @rules;
-- > error 9024
INSERT INTO q VALUES (1);
-- > ok affected=1
UNDO SCHEMA CHANGE @rules;
-- > ok
UNDO SCHEMA CHANGE @shuffle;
-- > ok
SELECT column_name, column_default FROM information_schema.columns WHERE table_name = 'w' ORDER BY
  ordinal_position;
-- > | a | NULL |
-- > | b | 1 |
-- > | c | NULL |
-- > | d | NULL |
SELECT constraint_name FROM information_schema.table_constraints WHERE table_name = 'w';
-- > | PRIMARY |
-- > | u |
-- > | w_chk_1 |
-- > | w_ibfk_1 |
SELECT table_comment FROM information_schema.tables WHERE table_name = 'w';
-- > | old |
DELETE FROM q;
-- > error 1451
ALTER TABLE w AUTO_INCREMENT = 5;
-- > ok
SET @counter = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @counter;
-- > error 9020

-- A column that became plain is not computed again over what was written to it.
CREATE TABLE g (a INT PRIMARY KEY, b INT AS (a + 1) STORED);
-- > ok
ALTER TABLE g MODIFY b INT;
-- > ok
SET @plain = @@sinter_last_schema_change;
-- > ok
INSERT INTO g VALUES (1, 2), (2, 9);
-- > ok affected=2
UNDO SCHEMA CHANGE @plain;
-- > error 9024
ALTER TABLE g MODIFY b INT AS (a * 10) STORED;
-- > ok
SET @generate = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @generate;
-- > ok
SELECT * FROM g;
-- > | 1 | 2 |
-- > | 2 | 9 |
