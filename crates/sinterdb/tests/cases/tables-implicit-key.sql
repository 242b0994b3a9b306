-- Without a primary key, the first unique key over whole NOT NULL columns orders the rows.
CREATE TABLE t (a INT NOT NULL, b INT NOT NULL, c INT, UNIQUE KEY uc (c), UNIQUE KEY ub (b));
-- > ok
INSERT INTO t VALUES (1, 3, 1), (2, 1, 3), (3, 2, 2);
-- > ok affected=3
SELECT * FROM t LIMIT 1;
-- > | 2 | 1 | 3 |
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` int NOT NULL,\x0a  `b` int NOT NULL,\x0a  `c` int DEFAULT NULL,\x0a  UNIQUE KEY `ub` (`b`),\x0a  UNIQUE KEY `uc` (`c`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
INSERT INTO t VALUES (4, 1, 4);
-- > error 1062
ALTER TABLE t DROP PRIMARY KEY;
-- > error 1091
ALTER TABLE t ADD d INT, RENAME INDEX ub TO second;
-- > ok
ALTER TABLE t ADD UNIQUE KEY ua (a DESC);
-- > ok
SELECT * FROM t LIMIT 1;
-- > | 2 | 1 | 3 | NULL |
-- The next such key takes over, and gives way to a declared one.
ALTER TABLE t MODIFY b INT;
-- > ok
SELECT * FROM t LIMIT 1;
-- > | 3 | 2 | 2 | NULL |
ALTER TABLE t ADD PRIMARY KEY (c);
-- > ok
SELECT * FROM t LIMIT 1;
-- > | 1 | 3 | 1 | NULL |
ALTER TABLE t DROP PRIMARY KEY, DROP INDEX uc;
-- > ok
SELECT * FROM t LIMIT 1;
-- > | 3 | 2 | 2 | NULL |
ALTER TABLE t DROP a;
-- > ok
INSERT INTO t VALUES (NULL, 1, 1), (NULL, 1, 1);
-- > ok affected=2
SELECT * FROM t;
-- > | 1 | 3 | NULL |
-- > | 2 | 2 | NULL |
-- > | 3 | 1 | NULL |
-- > | NULL | 1 | 1 |
-- > | NULL | 1 | 1 |
CREATE UNIQUE INDEX uc ON t (c);
-- > error 1062
DELETE FROM t WHERE b IS NULL;
-- > ok affected=2
CREATE UNIQUE INDEX uc ON t (c);
-- > ok
SELECT * FROM t LIMIT 1;
-- > | 3 | 1 | NULL |
SELECT * FROM t WHERE b = 2;
-- > | 2 | 2 | NULL |
-- It can be a parent, and REPLACE overwrites in place.
CREATE TABLE s (id SERIAL, v INT);
-- > ok
INSERT INTO s (v) VALUES (1), (2);
-- > ok affected=2 insert_id=1
REPLACE INTO s VALUES (1, 1);
-- > ok affected=1 insert_id=1
CREATE TABLE child (id BIGINT UNSIGNED NOT NULL);
-- > ok
INSERT INTO child VALUES (2), (1);
-- > ok affected=2
ALTER TABLE child ADD UNIQUE (id), ADD FOREIGN KEY (id) REFERENCES s (id) ON DELETE CASCADE;
-- > ok
DELETE FROM s WHERE id = 1;
-- > ok affected=1
SELECT * FROM child;
-- > | 2 |
-- A prefix or a virtual column cannot serve.
CREATE TABLE p (s VARCHAR(9) NOT NULL, n INT, v INT AS (n) NOT NULL, UNIQUE (s(2)));
-- > ok
INSERT INTO p (s, n) VALUES ('zz', 2), ('aa', 1);
-- > ok affected=2
ALTER TABLE p ADD UNIQUE (v);
-- > ok
SELECT * FROM p LIMIT 1;
-- > | zz | 2 | 2 |
