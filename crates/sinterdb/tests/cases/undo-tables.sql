-- UNDO is Sinter's own, so these outcomes are written, not recorded.

-- A dropped table is out of sight, and returns with its rows, indexes and counter.
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT, UNIQUE (v), CONSTRAINT positive CHECK (v > 0));
-- > ok
CREATE TABLE u (v INT);
-- > ok
INSERT INTO t (v) VALUES (1), (2), (3);
-- > ok affected=3 insert_id=1
DELETE FROM t WHERE v = 3;
-- > ok affected=1
DROP TABLE t, u;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE();
-- > no rows
CREATE TABLE t (v INT, CONSTRAINT positive CHECK (v > 0));
-- > ok
SET @create = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > error 9021
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: schema change N has taken the name of 'DB.t'. Rename or drop what has that name, and try again |
SELECT * FROM u;
-- > error 1146
INSERT INTO t VALUES (1);
-- > ok affected=1
UNDO SCHEMA CHANGE @create;
-- > error 9023
DELETE FROM t;
-- > ok affected=1
UNDO SCHEMA CHANGE @create;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
SELECT id FROM t WHERE v = 2;
-- > | 2 |
UNDO SCHEMA CHANGE @undo;
-- > ok
SET @redo = @@sinter_last_schema_change;
-- > ok
SELECT * FROM t;
-- > error 1146
UNDO SCHEMA CHANGE @redo;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
INSERT INTO t (v) VALUES (4);
-- > ok affected=1 insert_id=4
UNDO SCHEMA CHANGE @undo;
-- > error 9023
SELECT * FROM t;
-- > | 1 | 1 |
-- > | 2 | 2 |
-- > | 4 | 4 |
CREATE TABLE copy SELECT * FROM t;
-- > ok
SET @create = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @create;
-- > ok

-- A change to a table waits for the table to return.
ALTER TABLE t DROP CHECK positive;
-- > ok
SET @check = @@sinter_last_schema_change;
-- > ok
DROP TABLE t, u;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @check;
-- > error 9022
UNDO SCHEMA CHANGE @drop;
-- > ok
UNDO SCHEMA CHANGE @check;
-- > ok

-- Truncated rows come back beside the newer ones, or not at all.
TRUNCATE t;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
INSERT INTO t (v) VALUES (10);
-- > ok affected=1 insert_id=1
UNDO SCHEMA CHANGE @truncate;
-- > error 9024
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: Duplicate entry 'N' for key 't.PRIMARY' (in the row with primary key 'N'). Change or delete that row, and try again |
-- Even an undo that fails leaves the counter past the old ids, since no counter ever goes back.
INSERT INTO t (v) VALUES (4);
-- > ok affected=1 insert_id=5
SELECT * FROM t;
-- > | 1 | 10 |
-- > | 5 | 4 |
UPDATE t SET id = id - 10;
-- > ok affected=2
UNDO SCHEMA CHANGE @truncate;
-- > error 9024
UPDATE t SET v = 11 WHERE v = 4;
-- > ok affected=1
UNDO SCHEMA CHANGE @truncate;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
INSERT INTO t (v) VALUES (12);
-- > ok affected=1 insert_id=6
SELECT * FROM t;
-- > | -9 | 10 |
-- > | -5 | 11 |
-- > | 1 | 1 |
-- > | 2 | 2 |
-- > | 4 | 4 |
-- > | 6 | 12 |
UNDO SCHEMA CHANGE @undo;
-- > error 9023
TRUNCATE t;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @undo;
-- > ok
SET @redo = @@sinter_last_schema_change;
-- > ok
SELECT * FROM t;
-- > no rows
UNDO SCHEMA CHANGE @redo;
-- > ok
SELECT COUNT(*) FROM t;
-- > | 6 |
DROP TABLE t;
-- > ok

-- Rows without a key never clash, and truncations are undone in any order.
INSERT INTO u VALUES (1), (1);
-- > ok affected=2
TRUNCATE u;
-- > ok
SET @first = @@sinter_last_schema_change;
-- > ok
INSERT INTO u VALUES (1), (2);
-- > ok affected=2
TRUNCATE u;
-- > ok
SET @second = @@sinter_last_schema_change;
-- > ok
INSERT INTO u VALUES (3);
-- > ok affected=1
UNDO SCHEMA CHANGE @first;
-- > ok
UNDO SCHEMA CHANGE @second;
-- > ok
INSERT INTO u VALUES (4);
-- > ok affected=1
SELECT GROUP_CONCAT(v) FROM u;
-- > | 1,1,1,2,3,4 |
DROP TABLE u;
-- > ok

-- The old rows follow later changes, and must obey later rules.
CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT DEFAULT 9, c INT, d INT);
-- > ok
INSERT INTO t VALUES (1, 300, 1, 1, 1);
-- > ok affected=1
ALTER TABLE t DROP b;
-- > ok
SET @b = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (2, NULL, 2, -2);
-- > ok affected=1
TRUNCATE t;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t DROP c, ADD e INT DEFAULT 5, ADD KEY (e), RENAME TO u;
-- > ok
SET @c = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @b;
-- > ok
ALTER TABLE u MODIFY a TINYINT;
-- > ok
SET @rule = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9024
UNDO SCHEMA CHANGE @rule;
-- > ok
ALTER TABLE u MODIFY a INT NOT NULL;
-- > ok
SET @rule = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9024
UNDO SCHEMA CHANGE @rule;
-- > ok
ALTER TABLE u ADD CHECK (d > 0);
-- > ok
SET @rule = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9024
UNDO SCHEMA CHANGE @rule;
-- > ok
ALTER TABLE u MODIFY a TEXT;
-- > ok
SET @convert = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9022
UNDO SCHEMA CHANGE @convert;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > ok
SELECT * FROM u;
-- > | 1 | 300 | 1 | 1 | 5 |
-- > | 2 | NULL | 9 | -2 | 5 |
UNDO SCHEMA CHANGE @c;
-- > ok
SELECT * FROM t;
-- > | 1 | 300 | 1 | 1 | 1 |
-- > | 2 | NULL | 9 | 2 | -2 |
DROP TABLE t;
-- > ok

-- A child returns only with its parents, under whatever name those have now.
CREATE TABLE parent (id INT PRIMARY KEY);
-- > ok
CREATE TABLE child (id INT PRIMARY KEY, p INT, up INT, FOREIGN KEY (p) REFERENCES parent (id) ON
  DELETE CASCADE, FOREIGN KEY (up) REFERENCES child (id));
-- > ok
INSERT INTO parent VALUES (1), (2);
-- > ok affected=2
INSERT INTO child VALUES (1, 1, NULL), (2, 2, 1);
-- > ok affected=2
DROP TABLE child;
-- > ok
SET @child = @@sinter_last_schema_change;
-- > ok
DELETE FROM parent WHERE id = 2;
-- > ok affected=1
ALTER TABLE parent RENAME COLUMN id TO k, RENAME TO p;
-- > ok
UNDO SCHEMA CHANGE @child;
-- > error 9024
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Cannot undo schema change N: the row with primary key 'N' of 'child' would have no parent for foreign key 'child_ibfk_N'. Mend that, or set foreign_key_checks = N, and try again |
DELETE FROM p;
-- > ok affected=1
INSERT INTO p VALUES (1), (2);
-- > ok affected=2
DROP TABLE p;
-- > ok
SET @parent = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @child;
-- > error 9022
UNDO SCHEMA CHANGE @parent;
-- > ok
UNDO SCHEMA CHANGE @child;
-- > ok
TRUNCATE child;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
DELETE FROM p WHERE k = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @truncate;
-- > error 9024
INSERT INTO p VALUES (2);
-- > ok affected=1
UNDO SCHEMA CHANGE @truncate;
-- > ok
DELETE FROM child WHERE id = 1;
-- > error 1451
DELETE FROM p WHERE k = 2;
-- > ok affected=1
SELECT id FROM child;
-- > | 1 |

-- A parent returns only if it has every parent that its children ask for.
SET foreign_key_checks = 0;
-- > ok
DROP TABLE p;
-- > ok
SET @parent = @@sinter_last_schema_change;
-- > ok
INSERT INTO child VALUES (3, 3, NULL);
-- > ok affected=1
SET foreign_key_checks = 1;
-- > ok
UNDO SCHEMA CHANGE @parent;
-- > error 9024
DELETE FROM child WHERE id = 3;
-- > ok affected=1
UNDO SCHEMA CHANGE @parent;
-- > ok
DELETE FROM p;
-- > ok affected=1
SELECT * FROM child;
-- > no rows
DROP TABLE p, child;
-- > ok

-- Renamings go back together, and views keep a later name.
CREATE TABLE a SELECT 'a' AS v;
-- > ok
CREATE TABLE b SELECT 'b' AS v;
-- > ok
CREATE VIEW v AS SELECT 1 AS n;
-- > ok
SET @create = @@sinter_last_schema_change;
-- > ok
CREATE OR REPLACE VIEW v AS SELECT 2 AS n;
-- > ok
SET @replace = @@sinter_last_schema_change;
-- > ok
RENAME TABLE a TO swap, b TO a, swap TO b, v TO w;
-- > ok
SET @rename = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @create;
-- > error 9022
UNDO SCHEMA CHANGE @replace;
-- > ok
SELECT * FROM a, w;
-- > | b | 1 |
UNDO SCHEMA CHANGE @rename;
-- > ok
DROP VIEW v;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT * FROM a, b, v;
-- > | a | b | 1 |
UNDO SCHEMA CHANGE @create;
-- > ok
SELECT * FROM v;
-- > error 1146

-- A database returns with all that was in it.
CREATE DATABASE shop;
-- > ok
SET @create = @@sinter_last_schema_change;
-- > ok
ALTER DATABASE shop COLLATE latin1_bin;
-- > ok
SET @collate = @@sinter_last_schema_change;
-- > ok
CREATE TABLE shop.parent (id INT PRIMARY KEY);
-- > ok
CREATE TABLE shop.child (p INT, FOREIGN KEY (p) REFERENCES parent (id));
-- > ok
CREATE VIEW shop.v AS SELECT * FROM shop.child;
-- > ok
INSERT INTO shop.parent VALUES (1);
-- > ok affected=1
INSERT INTO shop.child VALUES (1);
-- > ok affected=1
UNDO SCHEMA CHANGE @create;
-- > error 9023
DROP TABLE shop.child;
-- > ok
SET @child = @@sinter_last_schema_change;
-- > ok
DROP DATABASE shop;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @child;
-- > error 9022
UNDO SCHEMA CHANGE @drop;
-- > ok
UNDO SCHEMA CHANGE @child;
-- > ok
DROP DATABASE shop;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
CREATE DATABASE shop;
-- > ok
SET @again = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > error 9021
UNDO SCHEMA CHANGE @again;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @undo;
-- > ok
SET @redo = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @redo;
-- > ok
SELECT * FROM shop.v;
-- > | 1 |
DELETE FROM shop.parent;
-- > error 1451
UNDO SCHEMA CHANGE @collate;
-- > ok
SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = 'shop';
-- > | utf8mb4_0900_ai_ci |

-- PURGE ends the retention, also of a column whose table is retained.
CREATE TABLE t (id INT PRIMARY KEY, secret INT);
-- > ok
INSERT INTO t VALUES (1, 1);
-- > ok affected=1
ALTER TABLE t DROP secret;
-- > ok
SET @column = @@sinter_last_schema_change;
-- > ok
DROP TABLE t;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
PURGE SCHEMA CHANGE @column;
-- > ok
SET @purge = @@sinter_last_schema_change;
-- > ok
PURGE SCHEMA CHANGE @column;
-- > error 9020
UNDO SCHEMA CHANGE @purge;
-- > error 9020
UNDO SCHEMA CHANGE @drop;
-- > ok
UNDO SCHEMA CHANGE @column;
-- > error 9020
SELECT REGEXP_REPLACE(REPLACE(error, DATABASE(), 'DB'), '[0-9]+', 'N')
FROM information_schema.schema_changes WHERE id = @@sinter_last_schema_change;
-- > | Schema change N was purged by schema change N, and what it removed is gone |
SELECT * FROM t;
-- > | 1 |
TRUNCATE t;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
PURGE SCHEMA CHANGE @truncate;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9020
ALTER TABLE t DROP missing;
-- > error 1091
UNDO SCHEMA CHANGE @@sinter_last_schema_change;
-- > error 9003

-- Without retention, nothing is kept.
SET GLOBAL sinter_undo_retention = 0;
-- > ok
DROP TABLE t;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
SET GLOBAL sinter_undo_retention = DEFAULT;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > error 9020

-- A sequence returns where it stood, and no undo makes it repeat a value.
CREATE SEQUENCE s START WITH 10;
-- > ok
SELECT NEXTVAL(s), NEXTVAL(s);
-- > | 10 | 11 |
ALTER SEQUENCE s INCREMENT BY 100;
-- > ok
SET @step = @@sinter_last_schema_change;
-- > ok
SELECT NEXTVAL(s);
-- > | 12 |
ALTER SEQUENCE s RESTART WITH 1;
-- > ok
SET @restart = @@sinter_last_schema_change;
-- > ok
SELECT NEXTVAL(s);
-- > | 1 |
DROP SEQUENCE s;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
UNDO SCHEMA CHANGE @restart;
-- > ok
SELECT NEXTVAL(s);
-- > | 112 |
UNDO SCHEMA CHANGE @step;
-- > ok
SELECT NEXTVAL(s), NEXTVAL(s);
-- > | 113 | 114 |
CREATE TABLE t (k INT PRIMARY KEY, id INT DEFAULT (NEXTVAL(s)));
-- > ok
INSERT INTO t (k) VALUES (1);
-- > ok affected=1 insert_id=115
ALTER TABLE t DROP id;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
INSERT INTO t VALUES (2);
-- > ok affected=1
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT * FROM t;
-- > | 1 | 115 |
-- > | 2 | 116 |
DROP TABLE t;
-- > ok

-- Old ids stay used, also by a counter whose column is dropped and by a later sequence.
CREATE TABLE t (k INT PRIMARY KEY, id INT AUTO_INCREMENT UNIQUE, n INT);
-- > ok
INSERT INTO t VALUES (5, 1, 500);
-- > ok affected=1 insert_id=1
ALTER TABLE t DROP id;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
TRUNCATE t;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t ALTER n SET DEFAULT (NEXTVAL(s));
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > ok
INSERT INTO t (k) VALUES (1);
-- > ok affected=1 insert_id=501
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT * FROM t;
-- > | 1 | 2 | 501 |
-- > | 5 | 1 | 500 |
DROP TABLE t;
-- > ok

-- No column returns over a property, and no old row returns under a column that would hide one.
CREATE TABLE t (id INT PRIMARY KEY, title TEXT, body JSON, KEY a (tag)) PROPERTIES = body;
-- > ok
INSERT INTO t (id, title, tag) VALUES (1, 'old', 'x');
-- > ok affected=1
ALTER TABLE t DROP title, DROP KEY a;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
CREATE INDEX b ON t (tag, id);
-- > ok
UPDATE t SET title = 'new';
-- > ok affected=1
UNDO SCHEMA CHANGE @drop;
-- > error 9024
UPDATE t SET body = JSON_REMOVE(body, '$.title');
-- > ok affected=1
UNDO SCHEMA CHANGE @drop;
-- > ok
SELECT title FROM t FORCE INDEX (a) WHERE tag = 'x';
-- > | old |
ALTER TABLE t DROP KEY a, DROP KEY b;
-- > ok
TRUNCATE t;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t ADD tag TEXT;
-- > ok
SET @add = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9022
UNDO SCHEMA CHANGE @add;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > ok
SELECT tag FROM t;
-- > | x |

-- Tables swap databases again, though their constraints have the same names.
CREATE TABLE twin (v INT CHECK (v > 0));
-- > ok
CREATE TABLE shop.twin (w INT CHECK (w > 0));
-- > ok
RENAME TABLE twin TO swap, shop.twin TO twin, swap TO shop.twin;
-- > ok
SET @swap = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @swap;
-- > ok
SELECT v FROM twin;
-- > no rows

-- A dropped column that the old rows never had must be given up first.
INSERT INTO twin VALUES (1);
-- > ok affected=1
TRUNCATE twin;
-- > ok
SET @truncate = @@sinter_last_schema_change;
-- > ok
ALTER TABLE twin ADD token CHAR(36) NOT NULL DEFAULT (UUID());
-- > ok
SET @add = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @add;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > error 9022
PURGE SCHEMA CHANGE @undo;
-- > ok
UNDO SCHEMA CHANGE @truncate;
-- > ok
SELECT * FROM twin;
-- > | 1 |
