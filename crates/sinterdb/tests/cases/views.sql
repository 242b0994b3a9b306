-- Views: their definitions, reading them, and writing through them.

CREATE TABLE t (a INT PRIMARY KEY AUTO_INCREMENT, b INT DEFAULT 7, c VARCHAR(10) NOT NULL DEFAULT 'x', h INT INVISIBLE);
-- > ok
CREATE TABLE u (a INT, d INT NOT NULL);
-- > ok
INSERT INTO t (b, c) VALUES (10, 'p'), (20, 'q'), (30, 'r');
-- > ok affected=3 insert_id=1
INSERT INTO u VALUES (1, 100), (2, 200), (9, 900);
-- > ok affected=3

-- A definition is fixed when it is made.
CREATE VIEW v AS SELECT * FROM t;
-- > ok
CREATE VIEW j AS SELECT *, 'lit', b + 1 FROM t NATURAL JOIN u;
-- > ok
CREATE VIEW r AS SELECT * FROM t RIGHT JOIN u USING (a);
-- > ok
CREATE VIEW picked AS SELECT b, d FROM t, u WHERE t.a = u.a AND c = 'p';
-- > ok
ALTER TABLE u ADD COLUMN b INT, ADD COLUMN c INT;
-- > ok
SELECT * FROM v;
-- > | 1 | 10 | p |
-- > | 2 | 20 | q |
-- > | 3 | 30 | r |
SELECT * FROM j;
-- > | 1 | 10 | p | 100 | lit | 11 |
-- > | 2 | 20 | q | 200 | lit | 21 |
SELECT * FROM r;
-- > | 1 | 100 | 10 | p |
-- > | 2 | 200 | 20 | q |
-- > | 9 | 900 | NULL | NULL |
SELECT * FROM picked;
-- > | 10 | 100 |
ALTER TABLE u DROP COLUMN b, DROP COLUMN c;
-- > ok
CREATE ALGORITHM = MERGE SQL SECURITY INVOKER VIEW w (x, y) AS SELECT DISTINCT a, b + 1 FROM t q WHERE b > 10 ORDER BY b + 1 DESC;
-- > ok
SHOW CREATE VIEW v;
-- > | v | CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `v` AS select `t`.`a` AS `a`,`t`.`b` AS `b`,`t`.`c` AS `c` from `t` | utf8mb4 | utf8mb4_0900_ai_ci |
SHOW CREATE TABLE w;
-- > | w | CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY INVOKER VIEW `w` (`x`,`y`) AS select distinct `q`.`a` AS `a`,(`q`.`b` + 1) AS `b + 1` from `t` `q` where (`q`.`b` > 10) order by (`q`.`b` + 1) desc | utf8mb4 | utf8mb4_0900_ai_ci |
SELECT * FROM w;
-- > | 2 | 21 |
-- > | 3 | 31 |
DESCRIBE j;
-- > | a | int | NO |  | 0 |  |
-- > | b + 1 | bigint | YES |  | NULL |  |
-- > | b | int | YES |  | 7 |  |
-- > | c | varchar(10) | NO |  | x |  |
-- > | d | int | NO |  | NULL |  |
-- > | lit | varchar(3) | NO |  |  |  |
SHOW FULL TABLES;
-- > | j | VIEW |
-- > | picked | VIEW |
-- > | r | VIEW |
-- > | t | BASE TABLE |
-- > | u | BASE TABLE |
-- > | v | VIEW |
-- > | w | VIEW |
SELECT table_name, check_option, is_updatable, security_type FROM information_schema.views WHERE table_schema = DATABASE();
-- > | j | NONE | YES | DEFINER |
-- > | picked | NONE | YES | DEFINER |
-- > | r | NONE | NO | DEFINER |
-- > | v | NONE | YES | DEFINER |
-- > | w | NONE | NO | INVOKER |
SELECT table_type, engine, version, table_rows, table_comment FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'v';
-- > | VIEW | NULL | NULL | NULL | VIEW |
CREATE VIEW sums AS SELECT c AS b, SUM(b) AS total FROM t GROUP BY c HAVING total > 10 ORDER BY b DESC LIMIT 1;
-- > ok
SELECT * FROM sums;
-- > | r | 30 |
CREATE VIEW counted AS WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t WHERE n < 3) SELECT *, (SELECT MAX(d) FROM u WHERE a <= n) AS top FROM t;
-- > ok
SELECT * FROM counted;
-- > | 1 | 100 |
-- > | 2 | 200 |
-- > | 3 | 200 |
CREATE VIEW odd AS SELECT 'a ', REPEAT('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa', 0);
-- > ok
SELECT Name_exp_1, Name_exp_2 FROM odd;
-- > | a\x20 |  |

-- A statement's own names do not reach into a view.
WITH t AS (SELECT 0 AS a) SELECT v.a, t.a FROM v, t WHERE v.a = 2;
-- > | 2 | 0 |
SELECT a, (SELECT COUNT(*) FROM v WHERE v.a < u.a) FROM u;
-- > | 1 | 0 |
-- > | 2 | 1 |
-- > | 9 | 3 |
SELECT u.a, j.lit FROM u LEFT JOIN j ON j.a = u.a;
-- > | 1 | lit |
-- > | 2 | lit |
-- > | 9 | NULL |

-- What is refused.
CREATE VIEW bad AS SELECT a, a FROM t;
-- > error 1060
CREATE VIEW bad AS SELECT @a;
-- > error 1351
CREATE VIEW bad (a, b) AS SELECT 1;
-- > error 1353
CREATE VIEW bad AS SELECT absent FROM t;
-- > error 1054
CREATE VIEW bad AS SELECT COUNT(*) FROM t WITH CHECK OPTION;
-- > error 1368
CREATE VIEW t AS SELECT 1;
-- > error 1050
CREATE VIEW v AS SELECT 1;
-- > error 1050
CREATE OR REPLACE VIEW t AS SELECT 1;
-- > error 1347
CREATE OR REPLACE VIEW v AS SELECT * FROM v;
-- > error 1146
ALTER VIEW absent AS SELECT 1;
-- > error 1146
CREATE TABLE v (a INT);
-- > error 1050
CREATE TABLE copy LIKE v;
-- > error 1347
DROP TABLE v;
-- > error 1051
DROP VIEW t;
-- > error 1347
DROP VIEW absent, v;
-- > error 1051
TRUNCATE v;
-- > error 1146
ALTER TABLE v ADD z INT;
-- > error 1347
RENAME TABLE u TO v;
-- > error 1050
ALTER TABLE u RENAME v;
-- > error 1050
SHOW CREATE VIEW t;
-- > error 1347

-- Writing.
CREATE VIEW small (name, size) AS SELECT c, b FROM t WHERE b < 25;
-- > ok
INSERT INTO small VALUES ('s', 40);
-- > ok affected=1 insert_id=4
INSERT INTO small (name) VALUES ('t');
-- > ok affected=1 insert_id=5
INSERT INTO small (a) VALUES (1);
-- > error 1054
UPDATE small SET size = size + 1, name = CONCAT(name, size) WHERE name <> 'q';
-- > ok affected=2
DELETE FROM small ORDER BY size DESC LIMIT 1;
-- > ok affected=1
INSERT INTO v (a, b) VALUES (1, 5) ON DUPLICATE KEY UPDATE b = b + VALUES(b);
-- > ok affected=2 insert_id=1
REPLACE INTO v VALUES (3, 33, 'rr');
-- > ok affected=2 insert_id=3
SELECT * FROM t;
-- > | 1 | 16 | p11 |
-- > | 3 | 33 | rr |
-- > | 4 | 40 | s |
-- > | 5 | 8 | t8 |
CREATE VIEW doubled AS SELECT a, b, b * 2 AS twice FROM v;
-- > ok
UPDATE doubled SET b = twice WHERE twice = 66;
-- > ok affected=1
UPDATE doubled SET twice = 1;
-- > error 1348
INSERT INTO doubled (a) VALUES (50);
-- > error 1471
UPDATE j SET d = d + b;
-- > ok affected=1
UPDATE j SET b = 1, d = 2;
-- > error 1393
DELETE FROM j;
-- > error 1395
UPDATE t JOIN small ON small.name = t.c SET small.size = t.a;
-- > ok affected=2
DELETE doubled FROM u JOIN doubled USING (a);
-- > ok affected=1
UPDATE u JOIN sums SET d = total WHERE a = 9;
-- > ok affected=1
UPDATE w SET x = 1;
-- > error 1288
DELETE FROM sums;
-- > error 1288
INSERT INTO sums VALUES (1, 1);
-- > error 1471
SELECT * FROM t;
-- > | 3 | 66 | rr |
-- > | 4 | 40 | s |
-- > | 5 | 5 | t8 |
SELECT * FROM u;
-- > | 1 | 116 |
-- > | 2 | 200 |
-- > | 9 | 40 |

-- CHECK OPTION.
CREATE VIEW under_100 AS SELECT a, b FROM t WHERE b < 100;
-- > ok
CREATE VIEW local_check AS SELECT * FROM under_100 WHERE b > 0 WITH LOCAL CHECK OPTION;
-- > ok
CREATE VIEW full_check AS SELECT * FROM under_100 WHERE b > 0 WITH CHECK OPTION;
-- > ok
CREATE VIEW over_check AS SELECT * FROM full_check WHERE b <> 50;
-- > ok
INSERT INTO local_check VALUES (20, 0);
-- > error 1369
INSERT INTO local_check VALUES (20, NULL);
-- > error 1369
INSERT INTO local_check VALUES (20, 100);
-- > ok affected=1 insert_id=20
INSERT INTO full_check VALUES (21, 100);
-- > error 1369
INSERT IGNORE INTO over_check VALUES (21, 100), (22, 50);
-- > ok affected=1 insert_id=22
UPDATE full_check SET b = b + 60;
-- > error 1369
UPDATE IGNORE full_check SET b = b + 60;
-- > ok affected=1
INSERT INTO full_check VALUES (22, 1) ON DUPLICATE KEY UPDATE b = 0;
-- > error 1369
SELECT a, b FROM t;
-- > | 20 | 100 |
-- > | 22 | 50 |
-- > | 3 | 66 |
-- > | 4 | 40 |
-- > | 5 | 65 |

-- A view's order chooses the rows of a LIMIT, and it may be the kept side of an outer join.
CREATE VIEW sorted AS SELECT a, b FROM t ORDER BY b DESC, a DESC;
-- > ok
CREATE VIEW resorted AS SELECT * FROM sorted;
-- > ok
DELETE FROM resorted LIMIT 1;
-- > ok affected=1
UPDATE sorted LEFT JOIN u USING (a) SET b = DEFAULT(b) WHERE d IS NULL AND a < 10;
-- > ok affected=3
SELECT a, b FROM t;
-- > | 22 | 50 |
-- > | 3 | 7 |
-- > | 4 | 7 |
-- > | 5 | 7 |

-- LOCK TABLES locks a view's tables with it.
LOCK TABLES doubled WRITE;
-- > ok
UPDATE doubled SET b = 1 WHERE a = 22;
-- > ok affected=1
SELECT COUNT(*) FROM t;
-- > | 4 |
SELECT * FROM u;
-- > error 1100
UNLOCK TABLES;
-- > ok

-- A view outlives its tables, and may come to contain itself.
RENAME TABLE t TO moved;
-- > ok
SELECT * FROM doubled;
-- > error 1356
UPDATE v SET b = 1;
-- > error 1356
DESCRIBE v;
-- > error 1356
SHOW CREATE VIEW v;
-- > | v | CREATE ALGORITHM=UNDEFINED DEFINER=`root`@`localhost` SQL SECURITY DEFINER VIEW `v` AS select `t`.`a` AS `a`,`t`.`b` AS `b`,`t`.`c` AS `c` from `t` | utf8mb4 | utf8mb4_0900_ai_ci |
RENAME TABLE doubled TO t;
-- > ok
SELECT * FROM v;
-- > error 1462
DROP VIEW t;
-- > ok
RENAME TABLE moved TO t;
-- > ok
ALTER VIEW v AS SELECT MAX(a) AS a FROM t;
-- > ok
SELECT * FROM v;
-- > | 22 |
DROP VIEW IF EXISTS v, absent;
-- > ok
SELECT * FROM v;
-- > error 1146
