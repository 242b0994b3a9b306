-- How the clauses of ALTER TABLE name, place and depend on columns, and what they refuse.

CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(8) DEFAULT 'x', c TEXT, KEY k_a (a), KEY k_ab (a, b(4)));
-- > ok
INSERT INTO t VALUES (1, 10, 'one', 'uno'), (2, NULL, 'two', NULL);
-- > ok affected=2

-- Clauses go by the old names, one clause to a column. Only AFTER goes by the new ones.
ALTER TABLE t DROP nope;
-- > error 1091
ALTER TABLE t MODIFY nope INT;
-- > error 1054
ALTER TABLE t RENAME COLUMN nope TO z;
-- > error 1054
ALTER TABLE t RENAME COLUMN a TO b;
-- > error 1060
ALTER TABLE t RENAME COLUMN a TO `z `;
-- > error 1166
ALTER TABLE t ALTER nope SET DEFAULT 1;
-- > error 1054
ALTER TABLE t ADD q INT AFTER nope;
-- > error 1054
ALTER TABLE t ADD q INT, MODIFY q BIGINT;
-- > error 1054
ALTER TABLE t ADD q INT, DROP q;
-- > error 1091
ALTER TABLE t ADD q INT, ADD Q INT;
-- > error 1060
ALTER TABLE t MODIFY a BIGINT, DROP a;
-- > error 1054
ALTER TABLE t DROP a, DROP a;
-- > error 1091
ALTER TABLE t MODIFY a INT, MODIFY a BIGINT;
-- > error 1054
ALTER TABLE t CHANGE a a2 INT, ADD q INT AFTER a;
-- > error 1054
ALTER TABLE t MODIFY a INT AFTER a;
-- > error 1054
ALTER TABLE t DROP id, DROP a, DROP b, DROP c;
-- > error 1090
ALTER TABLE t ADD q INT DEFAULT 1 AFTER a2, CHANGE a a2 INT, ADD r INT DEFAULT 2 AFTER q, MODIFY c TEXT FIRST;
-- > ok
ALTER TABLE t ADD q CHAR(1) DEFAULT 'q' FIRST, DROP q, ADD (s INT DEFAULT 3, u DATE), CHANGE COLUMN a2 A INT;
-- > ok
SELECT * FROM t ORDER BY id;
-- > | q | uno | 1 | 10 | 2 | one | 3 | NULL |
-- > | q | NULL | 2 | NULL | 2 | two | 3 | NULL |
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `q` char(1) DEFAULT 'q',\x0a  `c` text,\x0a  `id` int NOT NULL,\x0a  `A` int DEFAULT NULL,\x0a  `r` int DEFAULT '2',\x0a  `b` varchar(8) DEFAULT 'x',\x0a  `s` int DEFAULT '3',\x0a  `u` date DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `k_a` (`A`),\x0a  KEY `k_ab` (`A`,`b`(4))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |

-- A definition that is repeated changes nothing.
ALTER TABLE t CHANGE b b VARCHAR(8) DEFAULT 'x', CHANGE id id INT NOT NULL, ALGORITHM = INSTANT;
-- > ok
ALTER TABLE t;
-- > ok
ALTER TABLE t ENGINE = InnoDB, FORCE;
-- > ok
ALTER TABLE t ORDER BY b;
-- > ok

-- ALGORITHM = INSTANT refuses a change that would look at every row.
ALTER TABLE t ADD INDEX k_r (r), ALGORITHM = INSTANT;
-- > error 1845
CREATE INDEX k_r ON t (r) ALGORITHM = INSTANT;
-- > error 1845
ALTER TABLE t ALGORITHM = INSTANT, ADD twice INT AS (r * 2) STORED;
-- > error 1845
ALTER TABLE t ALGORITHM = INSTANT, ADD INDEX k_r (r), ALGORITHM = DEFAULT;
-- > ok
DROP INDEX k_r ON t ALGORITHM = INPLACE LOCK = NONE;
-- > ok

-- Defaults and visibility.
ALTER TABLE t ALTER id SET DEFAULT NULL;
-- > error 1067
ALTER TABLE t ALTER c SET DEFAULT 'a';
-- > error 1101
ALTER TABLE t ALTER a SET DEFAULT 'many';
-- > error 1067
ALTER TABLE t ALTER a SET DEFAULT -4, ALTER b DROP DEFAULT, ALTER r SET DEFAULT (id * 2), ALTER s SET INVISIBLE;
-- > ok
INSERT INTO t (id) VALUES (3);
-- > error 1364
INSERT INTO t (id, b) VALUES (3, NULL);
-- > ok affected=1
SELECT * FROM t ORDER BY id;
-- > | q | uno | 1 | 10 | 2 | one | NULL |
-- > | q | NULL | 2 | NULL | 2 | two | NULL |
-- > | q | NULL | 3 | -4 | 6 | NULL | NULL |
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `q` char(1) DEFAULT 'q',\x0a  `c` text,\x0a  `id` int NOT NULL,\x0a  `A` int DEFAULT '-4',\x0a  `r` int DEFAULT ((`id` * 2)),\x0a  `b` varchar(8),\x0a  `s` int DEFAULT '3' /*!80023 INVISIBLE */,\x0a  `u` date DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `k_a` (`A`),\x0a  KEY `k_ab` (`A`,`b`(4))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE t DROP q, DROP u, DROP c, ALTER s SET VISIBLE, ALTER r SET DEFAULT NULL;
-- > ok
ALTER TABLE t ALTER id SET INVISIBLE, ALTER a SET INVISIBLE, ALTER b SET INVISIBLE, ALTER r SET INVISIBLE, ALTER s SET INVISIBLE;
-- > error 4028

-- Indexes follow their columns.
ALTER TABLE t MODIFY a JSON;
-- > error 3152
ALTER TABLE t MODIFY a TEXT;
-- > error 1170
ALTER TABLE t MODIFY a VARCHAR(800);
-- > error 1071
ALTER TABLE t MODIFY b TEXT;
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `id` int NOT NULL,\x0a  `A` int DEFAULT '-4',\x0a  `r` int DEFAULT NULL,\x0a  `b` text,\x0a  `s` int DEFAULT '3',\x0a  PRIMARY KEY (`id`),\x0a  KEY `k_a` (`A`),\x0a  KEY `k_ab` (`A`,`b`(4))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE t MODIFY b VARCHAR(3);
-- > ok
SELECT id FROM t FORCE INDEX (k_ab) WHERE a = 10 AND b = 'ONE';
-- > | 1 |
ALTER TABLE t DROP a;
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `id` int NOT NULL,\x0a  `r` int DEFAULT NULL,\x0a  `b` varchar(3) DEFAULT NULL,\x0a  `s` int DEFAULT '3',\x0a  PRIMARY KEY (`id`),\x0a  KEY `k_ab` (`b`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SELECT id FROM t FORCE INDEX (k_ab) WHERE b = 'two';
-- > | 2 |
ALTER TABLE t DROP INDEX k_ab, ADD INDEX twin (b), ADD INDEX k_ab (b);
-- > ok

-- Generated columns and defaults hold on to the columns that they use, and follow their changes.
CREATE TABLE g (id INT PRIMARY KEY, n DECIMAL(4,1), m INT, v VARCHAR(12) AS (CONCAT(n, '!')), w VARCHAR(12) AS (CONCAT(v, '?')) STORED, d INT DEFAULT (m + 1), KEY (w));
-- > ok
INSERT INTO g (id, n, m) VALUES (1, 1.5, 7), (2, NULL, 8);
-- > ok affected=2
ALTER TABLE g DROP n;
-- > error 3108
ALTER TABLE g RENAME COLUMN n TO k;
-- > error 3108
ALTER TABLE g DROP m;
-- > error 3766
ALTER TABLE g CHANGE m k INT;
-- > error 3766
ALTER TABLE g MODIFY v VARCHAR(12);
-- > error 3106
ALTER TABLE g MODIFY v VARCHAR(12) AS (CONCAT(n, '!')) STORED;
-- > error 3106
ALTER TABLE g MODIFY w VARCHAR(12) AS (CONCAT(v, '?')) STORED FIRST;
-- > error 3107
ALTER TABLE g ADD x INT AS (id + 1) STORED NOT NULL, ADD y INT AS (n) STORED NOT NULL;
-- > error 1048
ALTER TABLE g ADD x TINYINT AS (id * 100) STORED;
-- > error 1264
ALTER TABLE g MODIFY n DECIMAL(6,3), MODIFY m VARCHAR(4);
-- > ok
SELECT * FROM g ORDER BY id;
-- > | 1 | 1.500 | 7 | 1.500! | 1.500!? | 8 |
-- > | 2 | NULL | 8 | NULL | NULL | 9 |
SELECT id FROM g WHERE w = '1.500!?';
-- > | 1 |
ALTER TABLE g MODIFY w VARCHAR(12) AS (CONCAT(id, v)) STORED, ADD z INT AS (d * 2), ADD UNIQUE (z);
-- > ok
ALTER TABLE g MODIFY w VARCHAR(12);
-- > ok
UPDATE g SET n = 2, d = 1 WHERE id = 1;
-- > ok affected=1
SELECT * FROM g ORDER BY id;
-- > | 1 | 2.000 | 7 | 2.000! | 11.500! | 1 | 2 |
-- > | 2 | NULL | 8 | NULL | NULL | 9 | 18 |
ALTER TABLE g DROP n, DROP v;
-- > ok

-- What old rows show for a new column without a default.
SET timestamp = 1700000000, time_zone = '+00:00';
-- > ok
CREATE TABLE z (id INT PRIMARY KEY);
-- > ok
ALTER TABLE z ADD day DATE NOT NULL;
-- > ok
ALTER TABLE z DROP day;
-- > ok
INSERT INTO z VALUES (1);
-- > ok affected=1
ALTER TABLE z ADD day DATE NOT NULL;
-- > error 1292
ALTER TABLE z ADD made DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3), ADD b BINARY(2) NOT NULL, ADD j JSON NOT NULL, ADD d DECIMAL(4,2) NOT NULL, ADD s SET('a') NOT NULL, ADD t TIME NOT NULL, ADD y YEAR NOT NULL;
-- > ok
SET timestamp = 1800000000;
-- > ok
SELECT made, HEX(b), j, d, s, t, y + 0 FROM z;
-- > | 2023-11-14 22:13:20.000 | 0000 | null | 0.00 |  | 00:00:00 | 0 |

-- The table may be renamed by the statement that rewrites it.
ALTER TABLE z MODIFY id VARCHAR(4), RENAME TO renamed;
-- > ok
SELECT id, d FROM renamed WHERE id = '1';
-- > | 1 | 0.00 |
