-- Temporary tables, and CREATE TABLE .. SELECT.

CREATE TABLE t (a INT PRIMARY KEY AUTO_INCREMENT, b INT DEFAULT 7 COMMENT 'kept', c VARCHAR(10) NOT NULL DEFAULT 'x');
-- > ok
INSERT INTO t (b) VALUES (1), (2), (2);
-- > ok affected=3 insert_id=1

-- A temporary table hides the real one, and no listing has it.
CREATE TEMPORARY TABLE t SELECT a FROM t WHERE a > 1;
-- > ok
CREATE TEMPORARY TABLE t (a INT);
-- > error 1050
CREATE TEMPORARY TABLE IF NOT EXISTS t (a INT);
-- > ok
CREATE TEMPORARY TABLE own (id INT AUTO_INCREMENT PRIMARY KEY, v INT, KEY (v));
-- > ok
SELECT * FROM t;
-- > | 2 |
-- > | 3 |
SHOW TABLES;
-- > | t |
SHOW CREATE TABLE own;
-- > | own | CREATE TEMPORARY TABLE `own` (\x0a  `id` int NOT NULL AUTO_INCREMENT,\x0a  `v` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `v` (`v`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
DESCRIBE own id;
-- > | id | int | NO | PRI | NULL | auto_increment |
SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE();
-- > | t | a |
-- > | t | b |
-- > | t | c |
CREATE VIEW v AS SELECT * FROM own;
-- > error 1352
CREATE TEMPORARY TABLE child (a INT, FOREIGN KEY (a) REFERENCES t (a));
-- > error 1215
RENAME TABLE own TO other;
-- > error 1146
CREATE TABLE lasting LIKE own;
-- > ok
SHOW TABLES;
-- > | lasting |
-- > | t |
INSERT INTO own (v) VALUES (5), (6);
-- > ok affected=2 insert_id=1
ALTER TABLE own ADD w INT DEFAULT 3, ADD UNIQUE (v), RENAME lasting;
-- > ok
SELECT * FROM lasting;
-- > | 1 | 5 | 3 |
-- > | 2 | 6 | 3 |
TRUNCATE lasting;
-- > ok
INSERT INTO lasting (v) VALUES (1);
-- > ok affected=1 insert_id=1
DROP TABLE t, lasting;
-- > ok
DROP TEMPORARY TABLE t;
-- > error 1051
DROP TEMPORARY TABLE IF EXISTS t;
-- > ok
SELECT * FROM t;
-- > | 1 | 1 | x |
-- > | 2 | 2 | x |
-- > | 3 | 2 | x |
SELECT * FROM lasting;
-- > no rows

-- Making and dropping one commits nothing and is not undone. Its rows are transactional.
BEGIN;
-- > ok
SELECT COUNT(*) FROM t;
-- > | 3 |
DELETE FROM t WHERE a = 1;
-- > ok affected=1
CREATE TEMPORARY TABLE notes (a INT, KEY (a));
-- > ok
INSERT INTO notes VALUES (1);
-- > ok affected=1
SELECT * FROM notes WHERE a = 1;
-- > | 1 |
ROLLBACK;
-- > ok
SELECT COUNT(*) FROM t;
-- > | 3 |
SELECT * FROM notes;
-- > no rows
BEGIN;
-- > ok
INSERT INTO notes VALUES (2);
-- > ok affected=1
DROP TEMPORARY TABLE notes;
-- > ok
CREATE TEMPORARY TABLE notes (PRIMARY KEY (b)) SELECT b FROM t;
-- > error 1062
CREATE TEMPORARY TABLE notes SELECT b FROM t;
-- > ok
INSERT INTO t (b) VALUES (4);
-- > ok affected=1 insert_id=4
COMMIT;
-- > ok
SELECT * FROM notes;
-- > | 1 |
-- > | 2 |
-- > | 2 |
SELECT COUNT(*) FROM t;
-- > | 4 |
START TRANSACTION READ ONLY;
-- > ok
DELETE FROM notes WHERE b = 2;
-- > ok affected=2
COMMIT;
-- > ok
LOCK TABLES t READ;
-- > ok
CREATE TEMPORARY TABLE under_lock SELECT * FROM t;
-- > ok
UPDATE under_lock SET b = 0;
-- > ok affected=4
DROP TABLE under_lock;
-- > ok
UNLOCK TABLES;
-- > ok

-- The columns that a query makes.
CREATE TABLE s (z INT, c CHAR(3), KEY (a)) SELECT a, b, c, 1, 12345678901, 'ab', NULL, 1.5, 1e0, DATE '2020-01-02' AS day, a + 1, a = 1, REPEAT('x', 600) AS big, CAST('1' AS JSON) AS j FROM t;
-- > ok
SHOW CREATE TABLE s;
-- > | s | CREATE TABLE `s` (\x0a  `z` int DEFAULT NULL,\x0a  `a` int NOT NULL DEFAULT '0',\x0a  `b` int DEFAULT '7' COMMENT 'kept',\x0a  `c` char(3) DEFAULT NULL,\x0a  `1` int NOT NULL DEFAULT '0',\x0a  `12345678901` bigint NOT NULL DEFAULT '0',\x0a  `ab` varchar(2) NOT NULL DEFAULT '',\x0a  `NULL` varbinary(0) DEFAULT NULL,\x0a  `1.5` decimal(2,1) NOT NULL DEFAULT '0.0',\x0a  `1e0` double NOT NULL DEFAULT '0',\x0a  `day` date NOT NULL,\x0a  `a + 1` bigint NOT NULL DEFAULT '0',\x0a  `a = 1` int NOT NULL DEFAULT '0',\x0a  `big` text,\x0a  `j` json DEFAULT NULL,\x0a  KEY `a` (`a`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SELECT z, a, b, c, `a + 1` FROM s;
-- > | NULL | 1 | 1 | x | 2 |
-- > | NULL | 2 | 2 | x | 3 |
-- > | NULL | 3 | 2 | x | 4 |
-- > | NULL | 4 | 4 | x | 5 |
CREATE TABLE IF NOT EXISTS s SELECT 1;
-- > ok

-- A failure leaves no table.
CREATE TABLE f (UNIQUE (b)) SELECT a, b FROM t;
-- > error 1062
CREATE TABLE f SELECT 1 AS a, 2 AS a;
-- > error 1060
CREATE TABLE f (c CHAR(1)) SELECT 'long' AS c;
-- > error 1406
CREATE TABLE f SELECT * FROM f;
-- > error 1146
SHOW TABLES;
-- > | lasting |
-- > | s |
-- > | t |
CREATE TABLE f (UNIQUE (b)) IGNORE SELECT a, b FROM t ORDER BY a;
-- > ok
CREATE TABLE g (UNIQUE (b)) REPLACE SELECT a, b FROM t ORDER BY a;
-- > ok
SELECT * FROM f JOIN g USING (b);
-- > | 1 | 1 | 1 |
-- > | 2 | 2 | 3 |
-- > | 4 | 4 | 4 |
