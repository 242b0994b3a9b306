-- Written by hand: MySQL has no ASYNC or SEARCH indexes.
CREATE TABLE t (id INT PRIMARY KEY, search INT, note TEXT, doc JSON, KEY later (search DESC) ASYNC COMMENT 'c');
-- > ok
CREATE SEARCH INDEX finder ON t (search, note) WITH PARSER ngram INVISIBLE;
-- > ok
CREATE UNIQUE INDEX u ON t (search) ASYNC;
-- > error 9303
ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (search) ASYNC;
-- > error 9303
CREATE INDEX m ON t ((CAST(doc->'$.a' AS UNSIGNED ARRAY))) ASYNC;
-- > error 1235
CREATE INDEX n ON t (note) ASYNC;
-- > error 1170
CREATE SEARCH INDEX s ON t (doc);
-- > error 3152
CREATE SEARCH INDEX s ON t (note(5));
-- > error 1221
CREATE SEARCH INDEX s ON t (search DESC);
-- > error 1221
CREATE SEARCH INDEX s ON t (search) ASYNC;
-- > error 1064
ALTER TABLE t MODIFY note JSON;
-- > error 3152
CREATE TEMPORARY TABLE tt LIKE t;
-- > error 1235
CREATE TEMPORARY TABLE tt (a INT, SEARCH KEY (a));
-- > error 1235
-- MySQL passes over them in a dump.
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `id` int NOT NULL,\x0a  `search` int DEFAULT NULL,\x0a  `note` text,\x0a  `doc` json DEFAULT NULL /*S! , KEY `later` (`search` DESC) COMMENT 'c' ASYNC */ /*S! , SEARCH KEY `finder` (`search`,`note`) INVISIBLE WITH PARSER ngram */,\x0a  PRIMARY KEY (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
CREATE TABLE copy (`search` int, `note` text /*S! , KEY `later` (`search` DESC) COMMENT 'c' ASYNC */ /*S! , SEARCH KEY `finder` (`search`,`note`) INVISIBLE WITH PARSER ngram */);
-- > ok
SELECT table_name, index_name, index_type FROM information_schema.log_fed_indexes;
-- > | copy | later | ASYNC |
-- > | copy | finder | SEARCH |
-- > | t | later | ASYNC |
-- > | t | finder | SEARCH |
-- They serve no constraint.
CREATE TABLE counted (id INT AUTO_INCREMENT, KEY (id) ASYNC);
-- > error 1075
CREATE TABLE child (id INT PRIMARY KEY, t INT, KEY later (t) ASYNC, CONSTRAINT f FOREIGN KEY (t) REFERENCES t (id));
-- > ok
CREATE SEARCH INDEX finder ON child (t);
-- > ok
SELECT index_name, index_type FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = 'child';
-- > | PRIMARY | BTREE |
-- > | f | BTREE |
-- > | later | ASYNC |
-- > | finder | SEARCH |
DROP INDEX f ON child;
-- > error 1553
-- An ordinary index does not take over the entries of its ASYNC twin.
INSERT INTO t VALUES (1, 5, '数据库', '{"a": 2}'), (2, 6, NULL, NULL);
-- > ok affected=2
ALTER TABLE t DROP INDEX later, ADD INDEX later (search DESC), ALGORITHM = INSTANT;
-- > error 1845
-- A SEARCH index has the words of each text column, and may hold an expression.
SELECT id FROM t WHERE MATCH (note) AGAINST ('据库');
-- > error 1191
ALTER TABLE t ALTER INDEX finder VISIBLE, ADD SEARCH KEY computed ((search * 2), id);
-- > ok
SELECT id FROM t WHERE MATCH (note) AGAINST ('据库');
-- > | 1 |
SELECT id FROM t FORCE INDEX (computed) WHERE search * 2 = 12;
-- > | 2 |
SELECT id FROM t WHERE MATCH (note) AGAINST ('据库' WITH QUERY EXPANSION);
-- > error 1235
SELECT id FROM t WHERE MATCH (note) AGAINST (REPEAT('数据', 5000));
-- > error 191
-- A transaction finds its own words.
CREATE TABLE entries (id INT PRIMARY KEY, body JSON, FULLTEXT (title, story)) PROPERTIES = body;
-- > ok
BEGIN;
-- > ok
INSERT INTO entries (id, title, story) VALUES (1, 'Hello', 'Crème brûlée'), (2, 12345, NULL);
-- > ok affected=2
SELECT id FROM entries WHERE MATCH (story, title) AGAINST ('+hello +creme' IN BOOLEAN MODE);
-- > | 1 |
SELECT id FROM entries WHERE MATCH (other) AGAINST ('hello');
-- > error 1191
ROLLBACK;
-- > ok
SELECT id FROM entries WHERE MATCH (story, title) AGAINST ('hello');
-- > no rows
