-- Functional and multi-valued indexes.

CREATE TABLE f (a INT, s VARCHAR(9), t TEXT, j JSON, KEY ((a + 1)), KEY (a, (LOWER(s)) DESC), UNIQUE KEY ((ABS(a))), KEY m ((CAST(j->'$.x' AS UNSIGNED ARRAY))), UNIQUE n ((CAST(j->'$.y' AS CHAR(3) ARRAY))), KEY ((CAST(j->>'$.z' AS CHAR(5)) COLLATE utf8mb4_bin)), KEY ((CAST(j->'$.d' AS DECIMAL(4,1) ARRAY))), KEY ((CAST(j->'$.t' AS DATE ARRAY))));
-- > ok
SHOW CREATE TABLE f;
-- > | f | CREATE TABLE `f` (\x0a  `a` int DEFAULT NULL,\x0a  `s` varchar(9) DEFAULT NULL,\x0a  `t` text,\x0a  `j` json DEFAULT NULL,\x0a  UNIQUE KEY `functional_index_3` ((abs(`a`))),\x0a  UNIQUE KEY `n` ((cast(json_extract(`j`,_utf8mb4'$.y') as char(3) array))),\x0a  KEY `functional_index` (((`a` + 1))),\x0a  KEY `functional_index_2` (`a`,(lower(`s`)) DESC),\x0a  KEY `m` ((cast(json_extract(`j`,_utf8mb4'$.x') as unsigned array))),\x0a  KEY `functional_index_4` (((cast(json_unquote(json_extract(`j`,_utf8mb4'$.z')) as char(5) charset utf8mb4) collate utf8mb4_bin))),\x0a  KEY `functional_index_5` ((cast(json_extract(`j`,_utf8mb4'$.d') as decimal(4, 1) array))),\x0a  KEY `functional_index_6` ((cast(json_extract(`j`,_utf8mb4'$.t') as date array)))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SHOW COLUMNS FROM f;
-- > | a | int | YES | MUL | NULL |  |
-- > | j | json | YES |  | NULL |  |
-- > | s | varchar(9) | YES |  | NULL |  |
-- > | t | text | YES |  | NULL |  |
INSERT INTO f (a) VALUES (1), (-1);
-- > error 1062
INSERT INTO f (j) VALUES ('{"x":["a"]}');
-- > error 3903
INSERT INTO f (j) VALUES ('{"x":["1"]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"x":[-1]}');
-- > error 3752
INSERT INTO f (j) VALUES ('{"x":[1.5]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"x":[1.0]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"x":[true]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"x":[null]}');
-- > error 3903
INSERT INTO f (j) VALUES ('{"x":null}');
-- > error 3903
INSERT INTO f (j) VALUES ('{"x":[[1]]}');
-- > error 3908
INSERT INTO f (j) VALUES ('{"x":{"a":1}}');
-- > error 1235
INSERT IGNORE INTO f (j) VALUES ('{"x":[-1]}');
-- > error 3752
INSERT INTO f (j) VALUES ('{"y":["abcd"]}');
-- > error 3907
INSERT INTO f (j) VALUES ('{"y":[1]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"y":["a","a","A","a "]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"y":["b","a"]}');
-- > error 1062
INSERT INTO f (j) VALUES ('{"z":"toolong"}');
-- > error 3751
INSERT INTO f (j) VALUES ('{"d":[1.25]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"d":[1.5, 2]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"d":["1.5"]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"t":["2020-01-01"]}');
-- > ok affected=1
INSERT INTO f (j) VALUES ('{"t":["x"]}');
-- > error 3751
SELECT j FROM f;
-- > | {"d": ["1.5"]} |
-- > | {"d": [1.25]} |
-- > | {"d": [1.5, 2]} |
-- > | {"t": ["2020-01-01"]} |
-- > | {"x": ["1"]} |
-- > | {"x": [1.0]} |
-- > | {"x": [1.5]} |
-- > | {"x": [true]} |
-- > | {"y": ["a", "a", "A", "a "]} |
-- > | {"y": [1]} |
ALTER TABLE f DROP COLUMN s;
-- > error 3837
ALTER TABLE f RENAME COLUMN s TO z;
-- > error 3837
ALTER TABLE f ADD KEY ((a));
-- > error 3762
ALTER TABLE f ADD KEY ((LOWER(t)));
-- > error 3757
ALTER TABLE f ADD KEY ((j->'$.a'));
-- > error 3753
ALTER TABLE f ADD KEY ((j->>'$.a'));
-- > error 3757
ALTER TABLE f ADD KEY ((a + RAND()));
-- > error 3758
ALTER TABLE f ADD KEY ((a + @x));
-- > error 3772
ALTER TABLE f ADD KEY ((a + (SELECT 1)));
-- > error 3758
ALTER TABLE f ADD KEY ((nope + 1));
-- > error 1054
ALTER TABLE f ADD KEY (((a, a)));
-- > error 3800
ALTER TABLE f ADD KEY ((NULL));
-- > error 3761
ALTER TABLE f ADD KEY ((REPEAT(s, 100)));
-- > error 3757
ALTER TABLE f ADD PRIMARY KEY ((a + 1));
-- > error 3756
ALTER TABLE f ADD KEY ((CAST(j AS SIGNED ARRAY)), (CAST(j AS UNSIGNED ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(j AS SIGNED ARRAY)) DESC);
-- > error 1221
ALTER TABLE f ADD KEY ((CAST(j AS DOUBLE ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(j AS JSON ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(j AS CHAR ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(j AS CHAR(600) ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(j AS YEAR ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(j AS CHAR(3) CHARACTER SET latin1 ARRAY)));
-- > error 1235
ALTER TABLE f ADD KEY ((CAST(a AS SIGNED ARRAY)));
-- > error 3146
CREATE TABLE g (id INT AUTO_INCREMENT PRIMARY KEY, KEY ((id + 1)));
-- > error 3754
SELECT index_name, seq_in_index, column_name, collation, expression FROM information_schema.statistics WHERE table_schema = DATABASE() AND table_name = 'f';
-- > | functional_index | 1 | NULL | A | (`a` + 1) |
-- > | functional_index_2 | 1 | a | A | NULL |
-- > | functional_index_2 | 2 | NULL | D | lower(`s`) |
-- > | functional_index_3 | 1 | NULL | A | abs(`a`) |
-- > | functional_index_4 | 1 | NULL | A | (cast(json_unquote(json_extract(`j`,_utf8mb4\x5c'$.z\x5c')) as char(5) charset utf8mb4) collate utf8mb4_bin) |
-- > | functional_index_5 | 1 | NULL | A | cast(json_extract(`j`,_utf8mb4\x5c'$.d\x5c') as decimal(4, 1) array) |
-- > | functional_index_6 | 1 | NULL | A | cast(json_extract(`j`,_utf8mb4\x5c'$.t\x5c') as date array) |
-- > | m | 1 | NULL | A | cast(json_extract(`j`,_utf8mb4\x5c'$.x\x5c') as unsigned array) |
-- > | n | 1 | NULL | A | cast(json_extract(`j`,_utf8mb4\x5c'$.y\x5c') as char(3) array) |

-- They are built over old rows, follow their operands, and leave nothing behind.
CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(9), born DATE, score INT, doc JSON);
-- > ok
INSERT INTO people VALUES (1,'Ann','2001-02-03',10,'{"tags":[1,2,2,3],"city":"Oslo"}'), (2,'BOB','2001-05-06',20,'{"tags":[3,4],"city":"oslo"}'), (3,'bob','1999-01-01',NULL,'{"tags":[]}'), (4,NULL,NULL,-20,'{"tags":5}'), (5,'Eve','2010-01-01',1,NULL);
-- > ok affected=5
ALTER TABLE people ADD UNIQUE ((ABS(score)));
-- > error 1062
ALTER TABLE people ADD UNIQUE ((CAST(doc->'$.tags' AS UNSIGNED ARRAY)));
-- > error 1062
CREATE INDEX tags ON people ((CAST(doc->'$.tags' AS UNSIGNED ARRAY)));
-- > ok
ALTER TABLE people ADD KEY year ((YEAR(born)), score), ADD KEY lower ((LOWER(name))), ADD KEY third ((ROUND(score / 3, 4))), ADD KEY city ((CAST(doc->>'$.city' AS CHAR(9)) COLLATE utf8mb4_bin));
-- > ok
ALTER TABLE people MODIFY name VARCHAR(30), ADD COLUMN extra INT DEFAULT 7;
-- > ok
INSERT INTO people VALUES (6,'Max','2001-01-01',2,'{"tags":[2.4, "6"]}',0);
-- > ok affected=1
SELECT id FROM people FORCE INDEX (lower) WHERE LOWER(name) IN ('bob', 'max');
-- > | 2 |
-- > | 3 |
-- > | 6 |
SELECT id FROM people FORCE INDEX (year) WHERE YEAR(born) = 2001 AND score > 5;
-- > | 1 |
-- > | 2 |
SELECT id FROM people FORCE INDEX (year) WHERE YEAR(born) IS NULL;
-- > | 4 |
SELECT id FROM people FORCE INDEX (third) WHERE ROUND(score / 3, 4) = 0.3333;
-- > | 5 |
SELECT id FROM people FORCE INDEX (city) WHERE doc->>'$.city' = 'Oslo';
-- > | 1 |
SELECT YEAR(born), COUNT(*) FROM people FORCE INDEX (year) GROUP BY YEAR(born) ORDER BY YEAR(born) DESC;
-- > | 2010 | 1 |
-- > | 2001 | 3 |
-- > | 1999 | 1 |
-- > | NULL | 1 |
SELECT a.id, b.id FROM people a LEFT JOIN people b ON YEAR(b.born) = a.id + 1998;
-- > | 1 | 3 |
-- > | 2 | NULL |
-- > | 3 | 1 |
-- > | 3 | 2 |
-- > | 3 | 6 |
-- > | 4 | NULL |
-- > | 5 | NULL |
-- > | 6 | NULL |

-- Each row comes once, and only if the condition holds.
SELECT id FROM people WHERE 3 MEMBER OF (doc->'$.tags');
-- > | 1 |
-- > | 2 |
SELECT id FROM people WHERE 5 MEMBER OF (doc->'$.tags');
-- > | 4 |
SELECT id FROM people WHERE 1 MEMBER OF (doc->'$.tags') AND 3 MEMBER OF (doc->'$.tags');
-- > | 1 |
SELECT id FROM people WHERE 1 MEMBER OF (doc->'$.tags') OR 3 MEMBER OF (doc->'$.tags');
-- > | 1 |
-- > | 2 |
SELECT id FROM people WHERE JSON_OVERLAPS(doc->'$.tags', '[1,3,4,5]');
-- > | 1 |
-- > | 2 |
-- > | 4 |
SELECT id FROM people WHERE JSON_CONTAINS(doc->'$.tags', '[3,2]');
-- > | 1 |
SELECT id FROM people WHERE NOT 3 MEMBER OF (doc->'$.tags');
-- > | 3 |
-- > | 4 |
-- > | 6 |
UPDATE people SET score = score + 1, doc = JSON_ARRAY_APPEND(doc, '$.tags', 9) WHERE JSON_OVERLAPS(doc->'$.tags', '[1,3,4]');
-- > ok affected=2
SELECT id, score FROM people WHERE 9 MEMBER OF (doc->'$.tags');
-- > | 1 | 11 |
-- > | 2 | 21 |
DROP INDEX lower ON people;
-- > ok
ALTER TABLE people DROP COLUMN name, DROP INDEX city;
-- > ok
SHOW CREATE TABLE people;
-- > | people | CREATE TABLE `people` (\x0a  `id` int NOT NULL,\x0a  `born` date DEFAULT NULL,\x0a  `score` int DEFAULT NULL,\x0a  `doc` json DEFAULT NULL,\x0a  `extra` int DEFAULT '7',\x0a  PRIMARY KEY (`id`),\x0a  KEY `tags` ((cast(json_extract(`doc`,_utf8mb4'$.tags') as unsigned array))),\x0a  KEY `year` ((year(`born`)),`score`),\x0a  KEY `third` ((round((`score` / 3),4)))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |

-- No two rows share an element of a unique one.
CREATE TABLE codes (id INT PRIMARY KEY, j JSON, UNIQUE ((CAST(j AS CHAR(3) ARRAY))));
-- > ok
INSERT INTO codes VALUES (1,'["a","b","a"]'), (2,'["A"]'), (3,'[]'), (4,'[]'), (5,NULL), (6,'["c","d"]');
-- > ok affected=6
INSERT INTO codes VALUES (7,'["z","b"]');
-- > error 1062
UPDATE codes SET j = '["b","e"]' WHERE id = 1;
-- > ok affected=1
INSERT INTO codes VALUES (7,'["a"]');
-- > ok affected=1
INSERT INTO codes VALUES (8,'["y","d"]') ON DUPLICATE KEY UPDATE id = 60;
-- > ok affected=2
SELECT * FROM codes;
-- > | 1 | ["b", "e"] |
-- > | 2 | ["A"] |
-- > | 3 | [] |
-- > | 4 | [] |
-- > | 5 | NULL |
-- > | 60 | ["c", "d"] |
-- > | 7 | ["a"] |
