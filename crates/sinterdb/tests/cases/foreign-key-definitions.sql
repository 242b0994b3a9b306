-- Defining, showing, changing and dropping foreign keys.

CREATE TABLE p (id INT PRIMARY KEY, u VARCHAR(10), k INT, a INT, b INT, v INT AS (k + 1), UNIQUE (u), KEY (k), UNIQUE ab (a, b), UNIQUE (v));
-- > ok
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES nope (id));
-- > error 1824
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES nodb.nope (id));
-- > error 1824
CREATE TABLE c (x INT, FOREIGN KEY (y) REFERENCES p (id));
-- > error 1072
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES p (nope));
-- > error 3734
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES p (k));
-- > error 6125
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES p (a));
-- > error 6125
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES p (b));
-- > error 6125
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES p (v));
-- > error 3733
CREATE TABLE c (x INT, FOREIGN KEY (x) REFERENCES p (a,b));
-- > error 1239
CREATE TABLE c (x INT, CONSTRAINT n FOREIGN KEY (x) REFERENCES p);
-- > error 1239
CREATE TABLE c (x INT, FOREIGN KEY (x,x) REFERENCES p (a,b));
-- > error 1060
CREATE TABLE c (x BIGINT, FOREIGN KEY (x) REFERENCES p (id));
-- > error 3780
CREATE TABLE c (x INT UNSIGNED, FOREIGN KEY (X) REFERENCES p (ID));
-- > error 3780
CREATE TABLE c (x VARCHAR(10) COLLATE utf8mb4_bin, FOREIGN KEY (x) REFERENCES p (u));
-- > error 3780
CREATE TABLE c (x TEXT, FOREIGN KEY (x) REFERENCES p (u));
-- > error 1170
CREATE TABLE c (x JSON, FOREIGN KEY (x) REFERENCES p (u));
-- > error 3152
CREATE TABLE c (x VARCHAR(1000), FOREIGN KEY (x) REFERENCES p (u));
-- > error 1071
CREATE TABLE c (x INT NOT NULL, FOREIGN KEY (x) REFERENCES p (id) ON DELETE SET NULL);
-- > error 1830
CREATE TABLE c (y INT, x INT AS (y), FOREIGN KEY (x) REFERENCES p (id));
-- > error 3733
CREATE TABLE c (y INT, x INT AS (y) STORED, FOREIGN KEY (x) REFERENCES p (id) ON UPDATE CASCADE);
-- > error 3104
CREATE TABLE c (y INT, x INT AS (y) STORED, FOREIGN KEY (x) REFERENCES p (id) ON DELETE SET NULL);
-- > error 3104
CREATE TABLE c (y INT, x INT AS (y) STORED, FOREIGN KEY (x) REFERENCES p (id) ON UPDATE SET NULL);
-- > error 3104
CREATE TABLE c (y INT, x INT AS (y) STORED, FOREIGN KEY (y) REFERENCES p (id) ON DELETE CASCADE);
-- > error 1215
CREATE TABLE c (x INT, CONSTRAINT n FOREIGN KEY (x) REFERENCES p (id), CONSTRAINT N FOREIGN KEY (x) REFERENCES p (id));
-- > error 1826
CREATE TABLE c (x INT, y INT, KEY n (y), CONSTRAINT n FOREIGN KEY (x) REFERENCES p (id));
-- > error 1061
CREATE TABLE c (x INT CHECK (x > 0), FOREIGN KEY (x) REFERENCES p (id) ON UPDATE CASCADE);
-- > error 3823
CREATE TABLE c (x INT, CONSTRAINT `primary` FOREIGN KEY (x) REFERENCES p (id));
-- > error 1280
CREATE TABLE c123456789c123456789c123456789c123456789c123456789c123456789 (x INT, FOREIGN KEY (x) REFERENCES p (id));
-- > error 1059

-- Names and indexes that are not given. An index that was made for a key gives way to a better one.
CREATE TABLE c (
  id INT PRIMARY KEY, x INT, y INT, z INT, w INT,
  CONSTRAINT zed FOREIGN KEY ix (z) REFERENCES p (id) ON DELETE RESTRICT ON UPDATE NO ACTION,
  FOREIGN KEY (x) REFERENCES p (ID) ON UPDATE CASCADE ON DELETE SET NULL,
  KEY late (id, w),
  FOREIGN KEY named (x, y) REFERENCES p (a, b) ON DELETE SET DEFAULT,
  CONSTRAINT c_ibfk_7 FOREIGN KEY (id) REFERENCES p (id),
  FOREIGN KEY (w) REFERENCES c (id),
  CONSTRAINT Big FOREIGN KEY (w) REFERENCES p (id)
);
-- > ok
SHOW CREATE TABLE c;
-- > | c | CREATE TABLE `c` (\x0a  `id` int NOT NULL,\x0a  `x` int DEFAULT NULL,\x0a  `y` int DEFAULT NULL,\x0a  `z` int DEFAULT NULL,\x0a  `w` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `zed` (`z`),\x0a  KEY `late` (`id`,`w`),\x0a  KEY `named` (`x`,`y`),\x0a  KEY `Big` (`w`),\x0a  CONSTRAINT `Big` FOREIGN KEY (`w`) REFERENCES `p` (`id`),\x0a  CONSTRAINT `c_ibfk_1` FOREIGN KEY (`x`) REFERENCES `p` (`id`) ON DELETE SET NULL ON UPDATE CASCADE,\x0a  CONSTRAINT `c_ibfk_2` FOREIGN KEY (`x`, `y`) REFERENCES `p` (`a`, `b`) ON DELETE SET DEFAULT,\x0a  CONSTRAINT `c_ibfk_3` FOREIGN KEY (`w`) REFERENCES `c` (`id`),\x0a  CONSTRAINT `c_ibfk_7` FOREIGN KEY (`id`) REFERENCES `p` (`id`),\x0a  CONSTRAINT `zed` FOREIGN KEY (`z`) REFERENCES `p` (`id`) ON DELETE RESTRICT\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE c ADD KEY better (w, z), ADD FOREIGN KEY (y) REFERENCES p (id);
-- > ok
SHOW CREATE TABLE c;
-- > | c | CREATE TABLE `c` (\x0a  `id` int NOT NULL,\x0a  `x` int DEFAULT NULL,\x0a  `y` int DEFAULT NULL,\x0a  `z` int DEFAULT NULL,\x0a  `w` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `zed` (`z`),\x0a  KEY `late` (`id`,`w`),\x0a  KEY `named` (`x`,`y`),\x0a  KEY `better` (`w`,`z`),\x0a  KEY `y` (`y`),\x0a  CONSTRAINT `Big` FOREIGN KEY (`w`) REFERENCES `p` (`id`),\x0a  CONSTRAINT `c_ibfk_1` FOREIGN KEY (`x`) REFERENCES `p` (`id`) ON DELETE SET NULL ON UPDATE CASCADE,\x0a  CONSTRAINT `c_ibfk_2` FOREIGN KEY (`x`, `y`) REFERENCES `p` (`a`, `b`) ON DELETE SET DEFAULT,\x0a  CONSTRAINT `c_ibfk_3` FOREIGN KEY (`w`) REFERENCES `c` (`id`),\x0a  CONSTRAINT `c_ibfk_7` FOREIGN KEY (`id`) REFERENCES `p` (`id`),\x0a  CONSTRAINT `c_ibfk_8` FOREIGN KEY (`y`) REFERENCES `p` (`id`),\x0a  CONSTRAINT `zed` FOREIGN KEY (`z`) REFERENCES `p` (`id`) ON DELETE RESTRICT\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SELECT constraint_name, constraint_type, enforced FROM information_schema.table_constraints WHERE table_schema = DATABASE() AND table_name = 'c';
-- > | Big | FOREIGN KEY | YES |
-- > | PRIMARY | PRIMARY KEY | YES |
-- > | c_ibfk_1 | FOREIGN KEY | YES |
-- > | c_ibfk_2 | FOREIGN KEY | YES |
-- > | c_ibfk_3 | FOREIGN KEY | YES |
-- > | c_ibfk_7 | FOREIGN KEY | YES |
-- > | c_ibfk_8 | FOREIGN KEY | YES |
-- > | zed | FOREIGN KEY | YES |
SELECT constraint_name, column_name, ordinal_position, position_in_unique_constraint, referenced_table_schema = DATABASE(), referenced_table_name, referenced_column_name FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND table_name = 'c';
-- > | Big | w | 1 | 1 | 1 | p | id |
-- > | PRIMARY | id | 1 | NULL | NULL | NULL | NULL |
-- > | c_ibfk_1 | x | 1 | 1 | 1 | p | id |
-- > | c_ibfk_2 | x | 1 | 1 | 1 | p | a |
-- > | c_ibfk_2 | y | 2 | 2 | 1 | p | b |
-- > | c_ibfk_3 | w | 1 | 1 | 1 | c | id |
-- > | c_ibfk_7 | id | 1 | 1 | 1 | p | id |
-- > | c_ibfk_8 | y | 1 | 1 | 1 | p | id |
-- > | zed | z | 1 | 1 | 1 | p | id |
SELECT constraint_name, unique_constraint_name, match_option, update_rule, delete_rule, table_name, referenced_table_name FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE();
-- > | Big | PRIMARY | NONE | NO ACTION | NO ACTION | c | p |
-- > | c_ibfk_1 | PRIMARY | NONE | CASCADE | SET NULL | c | p |
-- > | c_ibfk_2 | ab | NONE | NO ACTION | SET DEFAULT | c | p |
-- > | c_ibfk_3 | PRIMARY | NONE | NO ACTION | NO ACTION | c | c |
-- > | c_ibfk_7 | PRIMARY | NONE | NO ACTION | NO ACTION | c | p |
-- > | c_ibfk_8 | PRIMARY | NONE | NO ACTION | NO ACTION | c | p |
-- > | zed | PRIMARY | NONE | NO ACTION | RESTRICT | c | p |
CREATE TABLE d (x INT, CONSTRAINT ZED FOREIGN KEY (x) REFERENCES p (id));
-- > error 1826

-- What a key needs must stay.
ALTER TABLE c DROP INDEX better;
-- > error 1553
ALTER TABLE p DROP INDEX ab;
-- > error 1553
ALTER TABLE p DROP INDEX ab, ADD KEY (a, b);
-- > error 1553
ALTER TABLE p DROP PRIMARY KEY;
-- > error 1553
ALTER TABLE c DROP COLUMN z;
-- > error 1828
ALTER TABLE p DROP COLUMN a;
-- > error 1829
ALTER TABLE c MODIFY z BIGINT;
-- > error 3780
ALTER TABLE p MODIFY a BIGINT;
-- > error 3780
ALTER TABLE c MODIFY x INT NOT NULL;
-- > error 1830
ALTER TABLE c DROP FOREIGN KEY nope;
-- > error 1091
ALTER TABLE c DROP CONSTRAINT nope;
-- > error 3940
ALTER TABLE c DROP CONSTRAINT late;
-- > error 3940
ALTER TABLE c ALTER CONSTRAINT zed NOT ENFORCED;
-- > error 3941
TRUNCATE p;
-- > error 1701
DROP TABLE p;
-- > error 3730

-- Names follow renamed tables and columns. A copy has no foreign keys.
ALTER TABLE p DROP INDEX ab, ADD UNIQUE ba (a, b);
-- > ok
ALTER TABLE p RENAME COLUMN a TO aa;
-- > ok
ALTER TABLE c RENAME COLUMN y TO yy;
-- > ok
ALTER TABLE c DROP CONSTRAINT Big, DROP FOREIGN KEY zed, DROP COLUMN z;
-- > ok
RENAME TABLE c TO kid, p TO mum;
-- > ok
SHOW CREATE TABLE kid;
-- > | kid | CREATE TABLE `kid` (\x0a  `id` int NOT NULL,\x0a  `x` int DEFAULT NULL,\x0a  `yy` int DEFAULT NULL,\x0a  `w` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `late` (`id`,`w`),\x0a  KEY `named` (`x`,`yy`),\x0a  KEY `better` (`w`),\x0a  KEY `y` (`yy`),\x0a  CONSTRAINT `kid_ibfk_1` FOREIGN KEY (`x`) REFERENCES `mum` (`id`) ON DELETE SET NULL ON UPDATE CASCADE,\x0a  CONSTRAINT `kid_ibfk_2` FOREIGN KEY (`x`, `yy`) REFERENCES `mum` (`aa`, `b`) ON DELETE SET DEFAULT,\x0a  CONSTRAINT `kid_ibfk_3` FOREIGN KEY (`w`) REFERENCES `kid` (`id`),\x0a  CONSTRAINT `kid_ibfk_7` FOREIGN KEY (`id`) REFERENCES `mum` (`id`),\x0a  CONSTRAINT `kid_ibfk_8` FOREIGN KEY (`yy`) REFERENCES `mum` (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
CREATE TABLE twin LIKE kid;
-- > ok
SHOW CREATE TABLE twin;
-- > | twin | CREATE TABLE `twin` (\x0a  `id` int NOT NULL,\x0a  `x` int DEFAULT NULL,\x0a  `yy` int DEFAULT NULL,\x0a  `w` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `late` (`id`,`w`),\x0a  KEY `named` (`x`,`yy`),\x0a  KEY `better` (`w`),\x0a  KEY `y` (`yy`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
TRUNCATE kid;
-- > ok
INSERT INTO mum (id) VALUES (1), (2);
-- > ok affected=2
INSERT INTO kid (id, w) VALUES (1,1);
-- > ok affected=1
INSERT INTO kid (id, w) VALUES (2,3);
-- > error 1452

-- A dump drops parents, and creates them after their children.
SET foreign_key_checks = 0;
-- > ok
TRUNCATE mum;
-- > ok
DROP TABLE mum;
-- > ok
SHOW CREATE TABLE kid;
-- > | kid | CREATE TABLE `kid` (\x0a  `id` int NOT NULL,\x0a  `x` int DEFAULT NULL,\x0a  `yy` int DEFAULT NULL,\x0a  `w` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `late` (`id`,`w`),\x0a  KEY `named` (`x`,`yy`),\x0a  KEY `better` (`w`),\x0a  KEY `y` (`yy`),\x0a  CONSTRAINT `kid_ibfk_1` FOREIGN KEY (`x`) REFERENCES `mum` (`id`) ON DELETE SET NULL ON UPDATE CASCADE,\x0a  CONSTRAINT `kid_ibfk_2` FOREIGN KEY (`x`, `yy`) REFERENCES `mum` (`aa`, `b`) ON DELETE SET DEFAULT,\x0a  CONSTRAINT `kid_ibfk_3` FOREIGN KEY (`w`) REFERENCES `kid` (`id`),\x0a  CONSTRAINT `kid_ibfk_7` FOREIGN KEY (`id`) REFERENCES `mum` (`id`),\x0a  CONSTRAINT `kid_ibfk_8` FOREIGN KEY (`yy`) REFERENCES `mum` (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
CREATE TABLE mum (id INT PRIMARY KEY);
-- > error 3734
CREATE TABLE mum (id BIGINT PRIMARY KEY, aa INT, b INT, UNIQUE (aa, b));
-- > error 3780
CREATE TABLE mum (id INT, aa INT, b INT, UNIQUE (aa, b));
-- > error 6125
CREATE TABLE early (x INT, FOREIGN KEY (x) REFERENCES late (Id) ON DELETE CASCADE);
-- > ok
SET foreign_key_checks = 1;
-- > ok
INSERT INTO early VALUES (NULL);
-- > ok affected=1
INSERT INTO early VALUES (1);
-- > error 1452
CREATE TABLE later (n INT, id INT PRIMARY KEY);
-- > ok
RENAME TABLE later TO late;
-- > ok
INSERT INTO late VALUES (0,1);
-- > ok affected=1
INSERT INTO early VALUES (1);
-- > ok affected=1
DELETE FROM late;
-- > ok affected=1
SELECT * FROM early;
-- > | NULL |
DROP TABLE late, early;
-- > ok

-- A new key is verified over the old rows, unless the checks are off.
CREATE TABLE a (id INT PRIMARY KEY, n VARCHAR(9) UNIQUE);
-- > ok
CREATE TABLE b (id INT PRIMARY KEY, x INT, n VARCHAR(2));
-- > ok
INSERT INTO a VALUES (1,'a');
-- > ok affected=1
INSERT INTO b VALUES (1,1,'A'), (2,2,NULL);
-- > ok affected=2
ALTER TABLE b ADD FOREIGN KEY (x) REFERENCES a (id);
-- > error 1452
SHOW CREATE TABLE b;
-- > | b | CREATE TABLE `b` (\x0a  `id` int NOT NULL,\x0a  `x` int DEFAULT NULL,\x0a  `n` varchar(2) DEFAULT NULL,\x0a  PRIMARY KEY (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE b ADD COLUMN y INT DEFAULT 5, ADD FOREIGN KEY (y) REFERENCES a (id);
-- > error 1452
ALTER TABLE b ADD COLUMN y INT DEFAULT 1, ADD FOREIGN KEY (y) REFERENCES a (id) ON UPDATE CASCADE;
-- > ok
ALTER TABLE b ADD FOREIGN KEY (n) REFERENCES a (n), ADD FOREIGN KEY (x) REFERENCES b (id);
-- > ok
UPDATE a SET id = 3;
-- > ok affected=1
SELECT * FROM b;
-- > | 1 | 1 | A | 3 |
-- > | 2 | 2 | NULL | 3 |
SET foreign_key_checks = 0;
-- > ok
ALTER TABLE b ADD CONSTRAINT unproven FOREIGN KEY (id) REFERENCES a (id);
-- > ok
SET foreign_key_checks = 1;
-- > ok
INSERT INTO b (id, y) VALUES (4,3);
-- > error 1452
ALTER TABLE b MODIFY n VARCHAR(1);
-- > error 1832
ALTER TABLE a MODIFY n VARCHAR(3);
-- > error 1833
ALTER TABLE b MODIFY n VARCHAR(5);
-- > ok

-- Tables change their character set one after the other, with the checks off.
ALTER TABLE b CONVERT TO CHARACTER SET latin1;
-- > error 3780
SET foreign_key_checks = 0;
-- > ok
ALTER TABLE b CONVERT TO CHARACTER SET latin1;
-- > ok
ALTER TABLE a CONVERT TO CHARACTER SET latin1;
-- > ok
SET foreign_key_checks = 1;
-- > ok
UPDATE a SET n = 'b';
-- > error 1451

-- Columns cannot refer to themselves.
CREATE TABLE own_parent (a INT PRIMARY KEY, FOREIGN KEY (a) REFERENCES own_parent (a));
-- > error 6125
