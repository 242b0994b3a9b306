-- Undo among databases, views, sequences, AUTO_INCREMENT and properties. It is Sinter's own, so
-- these outcomes are written, not recorded.

-- A database returns with its counters, views, property indexes and retained columns.
CREATE DATABASE shop;
-- > ok
CREATE SEQUENCE shop.ids START WITH 100;
-- > ok
SET @sequence = @@sinter_last_schema_change;
-- > ok
CREATE TABLE shop.e (id BIGINT PRIMARY KEY DEFAULT (NEXTVAL(shop.ids)), note INT, body JSON,
  KEY by_tag (tag)) PROPERTIES = body;
-- > ok
CREATE TABLE shop.n (id INT AUTO_INCREMENT PRIMARY KEY, v INT);
-- > ok
CREATE VIEW shop.v AS SELECT id, note, tag FROM shop.e;
-- > ok
INSERT INTO shop.e (note, tag) VALUES (1, 'x');
-- > ok affected=1 insert_id=100
INSERT INTO shop.n (v) VALUES (1), (2);
-- > ok affected=2 insert_id=1
DELETE FROM shop.n WHERE id = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @sequence;
-- > error 9052
ALTER TABLE shop.e DROP note;
-- > ok
SET @column = @@sinter_last_schema_change;
-- > ok
CREATE TABLE outsider (k INT PRIMARY KEY, id INT DEFAULT (NEXTVAL(shop.ids)));
-- > ok
DROP DATABASE shop;
-- > error 9052
DROP TABLE outsider;
-- > ok
SET @outsider = @@sinter_last_schema_change;
-- > ok
DROP DATABASE shop;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @column;
-- > error 9022
UNDO SCHEMA CHANGE @outsider;
-- > error 1146
UNDO SCHEMA CHANGE @drop;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
-- While the column is away, its name means a property.
SELECT * FROM shop.v;
-- > | 100 | NULL | x |
UNDO SCHEMA CHANGE @column;
-- > ok
INSERT INTO shop.e (note, tag) VALUES (2, 'x');
-- > ok affected=1 insert_id=101
INSERT INTO shop.n (v) VALUES (3);
-- > ok affected=1 insert_id=3
UNDO SCHEMA CHANGE @undo;
-- > error 9023
SELECT * FROM shop.v;
-- > | 100 | 1 | x |
-- > | 101 | 2 | x |
SELECT id FROM shop.e FORCE INDEX (by_tag) WHERE tag = 'x';
-- > | 100 |
-- > | 101 |
UNDO SCHEMA CHANGE @outsider;
-- > ok
INSERT INTO outsider (k) VALUES (1);
-- > ok affected=1 insert_id=102
DROP TABLE outsider;
-- > ok

-- A view needs its database and its name, and goes before the database that it is in.
DROP VIEW shop.v;
-- > ok
SET @view = @@sinter_last_schema_change;
-- > ok
CREATE SEQUENCE shop.v;
-- > ok
UNDO SCHEMA CHANGE @view;
-- > error 9021
DROP DATABASE shop;
-- > ok
UNDO SCHEMA CHANGE @view;
-- > error 9022
CREATE DATABASE shop;
-- > ok
SET @create = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @view;
-- > ok
SET @undo = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @create;
-- > error 9023
UNDO SCHEMA CHANGE @undo;
-- > ok
UNDO SCHEMA CHANGE @create;
-- > ok

-- AUTO_INCREMENT returns above the ids that it gave and those written since, and keeps a zero.
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT);
-- > ok
INSERT INTO t (v) VALUES (1), (2);
-- > ok affected=2 insert_id=1
DELETE FROM t;
-- > ok affected=2
ALTER TABLE t MODIFY id INT;
-- > ok
UNDO SCHEMA CHANGE @@sinter_last_schema_change;
-- > ok
INSERT INTO t (v) VALUES (3);
-- > ok affected=1 insert_id=3
ALTER TABLE t MODIFY id INT;
-- > ok
INSERT INTO t VALUES (0, 0), (50, 50);
-- > ok affected=2
UNDO SCHEMA CHANGE @@sinter_last_schema_change;
-- > ok
INSERT INTO t (v) VALUES (51);
-- > ok affected=1 insert_id=51
SELECT id FROM t ORDER BY id;
-- > | 0 |
-- > | 3 |
-- > | 50 |
-- > | 51 |
DROP TABLE t;
-- > ok

-- A table gets no second AUTO_INCREMENT column.
CREATE TABLE t (k INT PRIMARY KEY, id INT AUTO_INCREMENT UNIQUE);
-- > ok
INSERT INTO t VALUES (1, 7);
-- > ok affected=1 insert_id=7
ALTER TABLE t DROP id;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t ADD other INT AUTO_INCREMENT UNIQUE;
-- > ok
SET @add = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > error 9025
UNDO SCHEMA CHANGE @add;
-- > ok
UNDO SCHEMA CHANGE @drop;
-- > ok
INSERT INTO t (k) VALUES (2);
-- > ok affected=1 insert_id=8
DROP TABLE t;
-- > ok

-- A column's old name hides no property, and an index keeps its table schemaless.
CREATE TABLE t (id INT PRIMARY KEY, a INT, body JSON);
-- > ok
INSERT INTO t VALUES (1, 1, NULL);
-- > ok affected=1
ALTER TABLE t PROPERTIES = body;
-- > ok
SET @properties = @@sinter_last_schema_change;
-- > ok
ALTER TABLE t RENAME COLUMN a TO b;
-- > ok
SET @rename = @@sinter_last_schema_change;
-- > ok
UPDATE t SET a = 5, tag = 'x';
-- > ok affected=1
UNDO SCHEMA CHANGE @rename;
-- > error 9024
UPDATE t SET a = NULL;
-- > ok affected=1
UNDO SCHEMA CHANGE @rename;
-- > ok
CREATE INDEX by_tag ON t (tag);
-- > ok
SET @index = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @properties;
-- > error 9025
UNDO SCHEMA CHANGE @index;
-- > ok
UNDO SCHEMA CHANGE @properties;
-- > ok
SELECT a, body FROM t;
-- > | 1 | {"tag": "x"} |
DROP TABLE t;
-- > ok

-- The undo of an earlier change does not take a sequence back over the values that it gave.
CREATE SEQUENCE s;
-- > ok
SELECT NEXTVAL(s);
-- > | 1 |
ALTER SEQUENCE s CACHE 10;
-- > ok
SET @cache = @@sinter_last_schema_change;
-- > ok
SELECT NEXTVAL(s), NEXTVAL(s);
-- > | 2 | 3 |
ALTER SEQUENCE s RESTART;
-- > ok
UNDO SCHEMA CHANGE @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @cache;
-- > ok
SELECT NEXTVAL(s);
-- > | 4 |
DROP SEQUENCE s;
-- > ok

-- A sequence's name goes back, whatever was done to the sequence since.
CREATE SEQUENCE s;
-- > ok
SELECT NEXTVAL(s);
-- > | 1 |
RENAME TABLE s TO r;
-- > ok
SET @rename = @@sinter_last_schema_change;
-- > ok
ALTER SEQUENCE r INCREMENT BY 10;
-- > ok
UNDO SCHEMA CHANGE @rename;
-- > ok
SELECT NEXTVAL(s), NEXTVAL(s);
-- > | 2 | 12 |
DROP SEQUENCE s;
-- > ok

-- A default does not return without its sequence.
CREATE SEQUENCE s;
-- > ok
CREATE TABLE t (k INT PRIMARY KEY, id INT DEFAULT (NEXTVAL(s)));
-- > ok
INSERT INTO t (k) VALUES (1);
-- > ok affected=1 insert_id=1
ALTER TABLE t DROP id;
-- > ok
SET @column = @@sinter_last_schema_change;
-- > ok
DROP SEQUENCE s;
-- > ok
SET @drop = @@sinter_last_schema_change;
-- > ok
UNDO SCHEMA CHANGE @column;
-- > error 1146
UNDO SCHEMA CHANGE @drop;
-- > ok
UNDO SCHEMA CHANGE @column;
-- > ok
INSERT INTO t (k) VALUES (2);
-- > ok affected=1 insert_id=2
DROP TABLE t, s;
-- > ok

-- A property does not return over the NULL that its column was given.
CREATE TABLE t (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
-- > ok
INSERT INTO t (id, title) VALUES (1, 'old');
-- > ok affected=1
ALTER TABLE t ADD title TEXT;
-- > ok
SET @add = @@sinter_last_schema_change;
-- > ok
UPDATE t SET title = NULL;
-- > ok affected=1
UNDO SCHEMA CHANGE @add;
-- > error 9023
SELECT title FROM t;
-- > | NULL |
DROP TABLE t;
-- > ok

-- Indexes on one property return in any order.
CREATE TABLE t (id INT PRIMARY KEY, body JSON, KEY a (tag), KEY b (tag, id)) PROPERTIES = body;
-- > ok
INSERT INTO t (id, tag) VALUES (1, 'x'), (2, 'x');
-- > ok affected=2
DROP INDEX a ON t;
-- > ok
SET @a = @@sinter_last_schema_change;
-- > ok
DROP INDEX b ON t;
-- > ok
SET @b = @@sinter_last_schema_change;
-- > ok
UPDATE t SET tag = 'y' WHERE id = 2;
-- > ok affected=1
UNDO SCHEMA CHANGE @a;
-- > ok
UNDO SCHEMA CHANGE @b;
-- > ok
SELECT id FROM t FORCE INDEX (a) WHERE tag = 'x';
-- > | 1 |
SELECT id FROM t FORCE INDEX (b) WHERE tag = 'y';
-- > | 2 |
DROP TABLE t;
-- > ok
