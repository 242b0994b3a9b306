-- Indexes are named after their first column, and listed strongest first.
CREATE TABLE named (a INT NOT NULL, b VARCHAR(9), c BLOB NOT NULL, `primary` INT,
  KEY (b(2) DESC, a) COMMENT 'c' INVISIBLE, UNIQUE (b), UNIQUE (c(3)), CONSTRAINT k UNIQUE (a),
  KEY (b(9)), KEY (`primary`), PRIMARY KEY (`primary`, a));
-- > ok
SHOW CREATE TABLE named;
-- > | named | CREATE TABLE `named` (\x0a  `a` int NOT NULL,\x0a  `b` varchar(9) DEFAULT NULL,\x0a  `c` blob NOT NULL,\x0a  `primary` int NOT NULL,\x0a  PRIMARY KEY (`primary`,`a`),\x0a  UNIQUE KEY `k` (`a`),\x0a  UNIQUE KEY `c` (`c`(3)),\x0a  UNIQUE KEY `b_2` (`b`),\x0a  KEY `b` (`b`(2) DESC,`a`) COMMENT 'c' /*!80000 INVISIBLE */,\x0a  KEY `b_3` (`b`),\x0a  KEY `primary_2` (`primary`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |

CREATE TABLE t (a INT, KEY (b));
-- > error 1072
CREATE TABLE t (a INT, KEY (a, A));
-- > error 1060
CREATE TABLE t (a INT, KEY (a(1)));
-- > error 1089
CREATE TABLE t (a CHAR, KEY (a(2)));
-- > error 1089
CREATE TABLE t (a CHAR, KEY (a(0)));
-- > error 1391
CREATE TABLE t (a CHAR(0), KEY (a));
-- > error 1167
CREATE TABLE t (a TEXT, KEY (a));
-- > error 1170
CREATE TABLE t (a JSON, KEY (a));
-- > error 3152
CREATE TABLE t (a VARCHAR(769), KEY (a));
-- > error 1071
CREATE TABLE t (a VARCHAR(768), b TINYINT, KEY (a, b));
-- > error 1071
CREATE TABLE t (a TINYTEXT, KEY (a(64)));
-- > error 1071
CREATE TABLE t (a INT, KEY `primary` (a));
-- > error 1280
CREATE TABLE t (a INT, KEY gen_clust_index (a));
-- > error 1280
CREATE TABLE t (a INT, KEY (a), KEY A (a));
-- > error 1061
CREATE TABLE t (a INT KEY, b INT KEY);
-- > error 1068
CREATE TABLE t (a INT NULL PRIMARY KEY);
-- > error 1171
CREATE TABLE t (a INT DEFAULT NULL PRIMARY KEY);
-- > error 1067
CREATE TABLE t (a INT DEFAULT NULL, PRIMARY KEY (a));
-- > error 1171
CREATE TABLE t (a INT NOT NULL, UNIQUE (a) INVISIBLE);
-- > error 3522
CREATE TABLE t (a INT AS (1) PRIMARY KEY);
-- > error 3106
CREATE TABLE t (a INT AUTO_INCREMENT);
-- > error 1075
CREATE TABLE t (a INT AUTO_INCREMENT, b INT, KEY (b, a));
-- > error 1075
CREATE TABLE t (a SERIAL, b SERIAL);
-- > error 1075

-- A new index covers the rows that are there, also in a table without a primary key.
CREATE TABLE t (a INT, b VARCHAR(9));
-- > ok
INSERT INTO t VALUES (1, 'x'), (2, 'X'), (3, NULL), (4, NULL);
-- > ok affected=4
CREATE INDEX by_b ON t (b DESC);
-- > ok
SELECT a FROM t FORCE INDEX (by_b) WHERE b = 'x';
-- > | 1 |
-- > | 2 |
CREATE INDEX by_b ON t (a);
-- > error 1061
CREATE INDEX twin ON t (b DESC);
-- > ok
SELECT @@warning_count;
-- > | 1 |

-- If one part of a statement fails, no part takes effect.
ALTER TABLE t DROP INDEX twin, ADD UNIQUE (a), ADD UNIQUE (b), COMMENT 'changed', RENAME TO u;
-- > error 1062
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` int DEFAULT NULL,\x0a  `b` varchar(9) DEFAULT NULL,\x0a  KEY `by_b` (`b` DESC),\x0a  KEY `twin` (`b` DESC)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
INSERT INTO t VALUES (1, 'y');
-- > ok affected=1
DELETE FROM t WHERE a = 1;
-- > ok affected=2
ALTER TABLE t ADD UNIQUE twin (b), DROP INDEX twin, ADD UNIQUE (a);
-- > ok
INSERT INTO t VALUES (5, 'x');
-- > error 1062

-- Renaming and hiding.
ALTER TABLE t RENAME INDEX twin TO by_b, RENAME INDEX by_b TO twin, ALTER INDEX a INVISIBLE;
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` int DEFAULT NULL,\x0a  `b` varchar(9) DEFAULT NULL,\x0a  UNIQUE KEY `by_b` (`b`),\x0a  UNIQUE KEY `a` (`a`) /*!80000 INVISIBLE */,\x0a  KEY `twin` (`b` DESC)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
INSERT INTO t VALUES (2, 'z');
-- > error 1062
ALTER TABLE t RENAME INDEX twin TO a;
-- > error 1061
ALTER TABLE t RENAME INDEX missing TO c;
-- > error 1176
ALTER TABLE named RENAME INDEX `PRIMARY` TO c;
-- > error 1280
ALTER TABLE named ALTER INDEX `PRIMARY` INVISIBLE;
-- > error 3522
ALTER TABLE named ADD PRIMARY KEY (a);
-- > error 1068
ALTER TABLE t DROP PRIMARY KEY;
-- > error 1091
DROP INDEX missing ON t;
-- > error 1091
DROP INDEX a ON t;
-- > ok
INSERT INTO t VALUES (2, 'z');
-- > ok affected=1

-- An AUTO_INCREMENT column keeps an index.
CREATE TABLE counted (id INT AUTO_INCREMENT, KEY (id));
-- > ok
DROP INDEX id ON counted;
-- > error 1075
ALTER TABLE counted DROP INDEX id, ADD UNIQUE (id DESC);
-- > ok
INSERT INTO counted VALUES (7), (90);
-- > ok affected=2 insert_id=90
DELETE FROM counted WHERE id = 90;
-- > ok affected=1
ALTER TABLE counted AUTO_INCREMENT = 1;
-- > ok
INSERT INTO counted VALUES (NULL);
-- > ok affected=1 insert_id=8

-- Among their equals, keys on virtual columns come last.
CREATE TABLE computed (a INT, b INT NOT NULL, v INT AS (a + 1), KEY kv (v), KEY ka (a), KEY kf ((a * 2)), UNIQUE uv (v), UNIQUE ua (a));
-- > ok
ALTER TABLE computed ADD KEY late (b);
-- > ok
SHOW CREATE TABLE computed;
-- > | computed | CREATE TABLE `computed` (\x0a  `a` int DEFAULT NULL,\x0a  `b` int NOT NULL,\x0a  `v` int GENERATED ALWAYS AS ((`a` + 1)) VIRTUAL,\x0a  UNIQUE KEY `ua` (`a`),\x0a  UNIQUE KEY `uv` (`v`),\x0a  KEY `ka` (`a`),\x0a  KEY `late` (`b`),\x0a  KEY `kv` (`v`),\x0a  KEY `kf` (((`a` * 2)))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
