-- FULLTEXT indexes and MATCH: which rows match. Ranks are Sinter's own, and are not compared here.
CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(200), b TEXT, i INT, j JSON, v VARBINARY(10), l VARCHAR(10) CHARSET latin1,
  e ENUM('x'), g VARCHAR(10) AS (CONCAT(id, 'x')) VIRTUAL, FULLTEXT (a), FULLTEXT ab (a, b) COMMENT 'c', KEY (i));
-- > ok
ALTER TABLE t ADD FULLTEXT (i);
-- > error 1283
ALTER TABLE t ADD FULLTEXT (j);
-- > error 3152
ALTER TABLE t ADD FULLTEXT (v);
-- > error 1283
ALTER TABLE t ADD FULLTEXT (a, l);
-- > error 1283
ALTER TABLE t ADD FULLTEXT (e);
-- > error 1283
ALTER TABLE t ADD FULLTEXT (g);
-- > error 3106
ALTER TABLE t ADD FULLTEXT (a DESC);
-- > error 1221
ALTER TABLE t ADD FULLTEXT ((CONCAT(a)));
-- > error 3759
ALTER TABLE t ADD FULLTEXT (b) WITH PARSER foo;
-- > error 1128
ALTER TABLE t ADD KEY (a) WITH PARSER ngram;
-- > error 1064
ALTER TABLE t ADD FULLTEXT (b) USING BTREE;
-- > error 1064
ALTER TABLE t ADD FULLTEXT p (b(10));
-- > ok
ALTER TABLE t ADD FULLTEXT ng (l) WITH PARSER ngram INVISIBLE;
-- > ok
ALTER TABLE t MODIFY a INT;
-- > error 1283
ALTER TABLE t DROP g;
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `id` int NOT NULL,\x0a  `a` varchar(200) DEFAULT NULL,\x0a  `b` text,\x0a  `i` int DEFAULT NULL,\x0a  `j` json DEFAULT NULL,\x0a  `v` varbinary(10) DEFAULT NULL,\x0a  `l` varchar(10) CHARACTER SET latin1 COLLATE latin1_swedish_ci DEFAULT NULL,\x0a  `e` enum('x') DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `i` (`i`),\x0a  FULLTEXT KEY `a` (`a`),\x0a  FULLTEXT KEY `ab` (`a`,`b`) COMMENT 'c',\x0a  FULLTEXT KEY `p` (`b`),\x0a  FULLTEXT KEY `ng` (`l`) /*!80000 INVISIBLE */ /*!50100 WITH PARSER `ngram` */ \x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SELECT index_name, column_name, collation, sub_part, index_type FROM information_schema.statistics WHERE table_schema = DATABASE();
-- > | PRIMARY | id | A | NULL | BTREE |
-- > | a | a | NULL | NULL | FULLTEXT |
-- > | ab | a | NULL | NULL | FULLTEXT |
-- > | ab | b | NULL | NULL | FULLTEXT |
-- > | i | i | A | NULL | BTREE |
-- > | ng | l | NULL | NULL | FULLTEXT |
-- > | p | b | NULL | NULL | FULLTEXT |
CREATE TEMPORARY TABLE tt (a TEXT, FULLTEXT (a));
-- > error 1796
CREATE TEMPORARY TABLE tt LIKE t;
-- > error 1796
CREATE TABLE counted (id INT AUTO_INCREMENT, a TEXT, FULLTEXT (a));
-- > error 1075
INSERT INTO t (id, a, b) VALUES (1, 'the quick brown fox', 'jumps over'), (2, 'quick is a fox', 'it''s don''t foo_bar x-ray 3.14 1234'),
  (3, 'brown quick', 'fox'), (4, NULL, 'lazy dog'), (5, 'about the', 'to be or not to be'), (6, 'Café MÜLLER Straße', 'Привет мир');
-- > ok affected=6
-- The columns are those of an index, in any order.
SELECT id FROM t WHERE MATCH (b, a) AGAINST ('fox');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH t.a AGAINST ('fox' IN NATURAL LANGUAGE MODE);
-- > | 1 |
-- > | 2 |
SELECT id FROM t WHERE MATCH (i) AGAINST ('fox');
-- > error 1191
SELECT id FROM t WHERE MATCH (l) AGAINST ('ab');
-- > error 1191
SELECT id FROM t WHERE MATCH (a) AGAINST (b);
-- > error 1210
SELECT 1 FROM t, t u WHERE MATCH (t.a, u.b) AGAINST ('x');
-- > error 1210
SELECT (SELECT MATCH (t.a) AGAINST ('fox')) FROM t;
-- > error 1210
SELECT * FROM (SELECT DISTINCT a FROM t) d WHERE MATCH (a) AGAINST ('fox');
-- > error 1214
SELECT id, MATCH (a) AGAINST (NULL), MATCH (a, b) AGAINST (1234) > 0 FROM t;
-- > | 1 | 0 | 0 |
-- > | 2 | 0 | 1 |
-- > | 3 | 0 | 0 |
-- > | 4 | 0 | 0 |
-- > | 5 | 0 | 0 |
-- > | 6 | 0 | 0 |
SELECT id FROM t IGNORE INDEX (a) WHERE MATCH (a) AGAINST ('fox');
-- > | 1 |
-- > | 2 |
SELECT id FROM t WHERE NOT MATCH (a) AGAINST ('fox');
-- > | 3 |
-- > | 4 |
-- > | 5 |
-- > | 6 |
SELECT id FROM t WHERE MATCH (a) AGAINST ('fox') > 0 OR id = 4;
-- > | 1 |
-- > | 2 |
-- > | 4 |
SELECT id, MATCH (a) AGAINST ('brown') > 0 AS hit FROM t HAVING hit;
-- > | 1 | 1 |
-- > | 3 | 1 |
SELECT u.id, t.id FROM t u LEFT JOIN t ON t.id = u.id + 1 AND MATCH (t.a) AGAINST ('quick');
-- > | 1 | 2 |
-- > | 2 | 3 |
-- > | 3 | NULL |
-- > | 4 | NULL |
-- > | 5 | NULL |
-- > | 6 | NULL |
CREATE VIEW w AS SELECT id FROM t WHERE MATCH (a) AGAINST ('fox' IN BOOLEAN MODE);
-- > ok
SELECT * FROM w;
-- > | 1 |
-- > | 2 |
-- Without ORDER BY, the best row comes first.
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('quick lazy dog') LIMIT 1;
-- > | 4 |
-- Natural-language mode has phrases, and no operators.
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox"');
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick brown" dog');
-- > | 1 |
-- > | 4 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+dog -fox');
-- > | 1 |
-- > | 2 |
-- > | 3 |
-- > | 4 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fo*');
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('the is');
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('cafe');
-- > | 6 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('muller');
-- > | 6 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('strasse');
-- > | 6 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('ПРИВЕТ');
-- > | 6 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('');
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('over');
-- > | 1 |
-- Boolean mode.
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('++fox' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fox+' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fox -' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+-fox' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('*' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('*fox' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fo*' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fox**' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('@' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('a@b' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox" @2' IN BOOLEAN MODE);
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox" @3' IN BOOLEAN MODE);
-- > | 1 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"fox quick" @3' IN BOOLEAN MODE);
-- > | 1 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox" @4' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox" @0' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('(fox' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fox)' IN BOOLEAN MODE);
-- > error 1064
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('()' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+the +fox' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+is +fox' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('-fox' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('~fox' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('quick ~brown' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+quick ~brown' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('>fox <dog' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
-- > | 4 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+(fox dog) -brown' IN BOOLEAN MODE);
-- > | 2 |
-- > | 4 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+(-fox) quick' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"the quick"' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick is a fox"' IN BOOLEAN MODE);
-- > | 2 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick fox"' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick a fox"' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick is"' IN BOOLEAN MODE);
-- > | 2 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick the"' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"to be"' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"fox jumps"' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('x-ray' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('quick-brown' IN BOOLEAN MODE);
-- > | 2 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+quick.dog' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+"" fox' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('th*' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('a*' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+ fox' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick, brown"' IN BOOLEAN MODE);
-- > | 1 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('"quick bro*"' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+(the) fox' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('foo_bar' IN BOOLEAN MODE);
-- > | 2 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('don' IN BOOLEAN MODE);
-- > | 2 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('%fox' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('fox *' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+quick.bro*' IN BOOLEAN MODE);
-- > | 1 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('caf*' IN BOOLEAN MODE);
-- > | 6 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('+CAFÉ +мир' IN BOOLEAN MODE);
-- > | 6 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('quick -"quick brown"' IN BOOLEAN MODE);
-- > | 2 |
-- > | 3 |
SELECT id FROM t WHERE MATCH (a, b) AGAINST ('((((((((((((((((((((((((((((((((((((((((fox))))))))))))))))))))))))))))))))))))))))' IN BOOLEAN MODE);
-- > error 209
-- Writes can search too.
UPDATE t SET i = 1 WHERE MATCH (a) AGAINST ('brown');
-- > ok affected=2
DELETE FROM t WHERE MATCH (a, b) AGAINST ('+dog' IN BOOLEAN MODE);
-- > ok affected=1
SELECT id, i FROM t;
-- > | 1 | 1 |
-- > | 2 | NULL |
-- > | 3 | 1 |
-- > | 5 | NULL |
-- > | 6 | NULL |
ALTER TABLE t DROP b;
-- > ok
SELECT id FROM t WHERE MATCH (a) AGAINST ('fox');
-- > | 1 |
-- > | 2 |
-- A binary collation tells cases apart.
CREATE TABLE cased (id INT PRIMARY KEY, a TEXT COLLATE utf8mb4_bin, FULLTEXT (a));
-- > ok
INSERT INTO cased VALUES (1, 'Fox'), (2, 'fox');
-- > ok affected=2
SELECT id FROM cased WHERE MATCH (a) AGAINST ('Fox');
-- > | 1 |
-- The ngram parser.
CREATE TABLE n (id INT PRIMARY KEY, a TEXT, FULLTEXT (a) WITH PARSER ngram);
-- > ok
INSERT INTO n VALUES (1, '数据库管理'), (2, '数据 据库'), (3, '管理 数据'), (4, '库'), (5, 'xyz,qr'), (6, '库存'), (7, '東京タワーへ行く');
-- > ok affected=7
SELECT id FROM n WHERE MATCH (a) AGAINST ('数据库' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('数据库');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('库' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('库');
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('库*' IN BOOLEAN MODE);
-- > | 1 |
-- > | 6 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('库*');
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('数据库*' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('数据库*');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('"数据 据库"' IN BOOLEAN MODE);
-- > | 1 |
-- > | 2 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('"数据 据库"');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('z,' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('z,');
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('yz' IN BOOLEAN MODE);
-- > | 5 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('yz');
-- > | 5 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('+数据 -管理' IN BOOLEAN MODE);
-- > | 2 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('+数据 -管理');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('+库 +数据' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('+库 +数据');
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('タワー' IN BOOLEAN MODE);
-- > | 7 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('タワー');
-- > | 7 |
SELECT id FROM n WHERE MATCH (a) AGAINST ('京都' IN BOOLEAN MODE);
-- > no rows
SELECT id FROM n WHERE MATCH (a) AGAINST ('京都');
-- > no rows
