-- PROPERTIES, indexes on properties and SHARD BY. The outcomes follow docs/schemaless.md.

CREATE TABLE bad (id INT) PROPERTIES = body;
-- > error 1054
CREATE TABLE bad (body TEXT) PROPERTIES = body;
-- > error 9073
CREATE TABLE bad (body JSON AS ('{}')) PROPERTIES = body;
-- > error 9073
CREATE TABLE bad (body JSON, PRIMARY KEY (a)) PROPERTIES = body;
-- > error 9076
CREATE TABLE bad (body JSON, KEY (a(3))) PROPERTIES = body;
-- > error 1089
CREATE TABLE bad (body JSON, KEY (a, a)) PROPERTIES = body;
-- > error 1060
CREATE TABLE bad (body JSON, KEY (a));
-- > error 1072

CREATE TABLE t (id INT PRIMARY KEY, c INT, body JSON, UNIQUE KEY (link), KEY mixed (c, n DESC)) PROPERTIES = body;
-- > ok
INSERT INTO t (id, c, user_id, n, link) VALUES (1, 1, 7, 2, 'a'), (2, 1, 7, NULL, 1), (3, 1, NULL, 5, NULL), (4, NULL, 7, 1, NULL);
-- > ok affected=4
CREATE INDEX by_user ON t (user_id, n) SHARD BY (user_id) COMMENT 'feed';
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `id` int NOT NULL,\x0a  `c` int DEFAULT NULL,\x0a  `body` json DEFAULT NULL /*S! , UNIQUE KEY `link` (`link`) */ /*S! , KEY `mixed` (`c`,`n` DESC) */ /*S! , KEY `by_user` (`user_id`,`n`) COMMENT 'feed' SHARD BY (`user_id`) */,\x0a  PRIMARY KEY (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci /*S! PROPERTIES=`body` */ |
SELECT index_name, column_name, expression FROM information_schema.statistics WHERE table_name = 't' AND index_name = 'by_user' ORDER BY seq_in_index;
-- > | by_user | user_id | NULL |
-- > | by_user | n | NULL |
SELECT column_name FROM information_schema.columns WHERE table_name = 't' ORDER BY ordinal_position;
-- > | id |
-- > | c |
-- > | body |

-- An index never loses a row that lacks a property.
SELECT id FROM t FORCE INDEX (by_user) WHERE user_id = 7 ORDER BY n;
-- > | 2 |
-- > | 4 |
-- > | 1 |
SELECT id FROM t FORCE INDEX (by_user) WHERE user_id IS NULL;
-- > | 3 |
SELECT id FROM t FORCE INDEX (by_user) ORDER BY user_id, n LIMIT 1;
-- > | 3 |
SELECT COUNT(*) FROM t FORCE INDEX (link);
-- > | 4 |
SELECT id FROM t FORCE INDEX (mixed) WHERE c = 1 ORDER BY n DESC;
-- > | 3 |
-- > | 1 |
-- > | 2 |

-- Values that compare equal are duplicates.
INSERT INTO t (id, link) VALUES (5, 1.0);
-- > error 1062
INSERT INTO t (id, link) VALUES (5, X'61');
-- > error 1062
INSERT INTO t (id, link) VALUES (5, 'A'), (6, '1');
-- > ok affected=2
INSERT INTO t (id, link) VALUES (7, 'a') ON DUPLICATE KEY UPDATE hits = IFNULL(hits, 0) + 1;
-- > ok affected=2
UPDATE t SET body = '{"link": "a"}' WHERE id = 6;
-- > error 1062
CREATE UNIQUE INDEX one_each ON t (user_id);
-- > error 1062

-- A new column takes the values of the property whose name it takes.
ALTER TABLE t ADD COLUMN link TEXT;
-- > error 9075
ALTER TABLE t DROP INDEX link, ADD COLUMN link INT;
-- > error 1366
ALTER TABLE t RENAME COLUMN c TO hits;
-- > error 9072
ALTER TABLE t ADD COLUMN hits INT AS (c + 1);
-- > error 9072
ALTER TABLE t ADD COLUMN Hits INT NOT NULL DEFAULT 9, RENAME COLUMN c TO unused;
-- > ok
SELECT id, hits FROM t WHERE id < 3 ORDER BY id;
-- > | 1 | 1 |
-- > | 2 | 9 |

-- The body can be renamed and moved, but stays JSON while it holds properties.
ALTER TABLE t CHANGE body doc JSON FIRST;
-- > ok
ALTER TABLE t CONVERT TO CHARACTER SET latin1;
-- > ok
SELECT id FROM t WHERE link = 'a';
-- > | 1 |
ALTER TABLE t MODIFY doc TEXT;
-- > error 9073
ALTER TABLE t DROP COLUMN doc;
-- > error 9074
ALTER TABLE t PROPERTIES = NONE;
-- > error 9075
CREATE TABLE copy LIKE t;
-- > ok
INSERT INTO copy (id, link) VALUES (1, 1), (2, 1);
-- > error 1062
ALTER TABLE t DROP INDEX link, DROP INDEX mixed, DROP INDEX by_user, PROPERTIES = NONE;
-- > ok
SELECT link FROM t;
-- > error 1054
ALTER TABLE t PROPERTIES = doc, ADD INDEX (link);
-- > ok
SELECT id FROM t WHERE link = 'a';
-- > | 1 |

-- SHARD BY names a prefix of its key, and stays through other changes.
CREATE TABLE bad (a INT, b INT, PRIMARY KEY (a, b)) SHARD BY (b);
-- > error 9077
CREATE TABLE bad (a INT) SHARD BY (a);
-- > error 9077
CREATE TABLE bad (a INT, b INT, KEY (a) SHARD BY (a, b));
-- > error 9077
CREATE TABLE photos (user_id BIGINT, id BIGINT, x INT, y INT, PRIMARY KEY (user_id, id), KEY k (x, y, id) SHARD BY (x, y)) SHARD BY (user_id);
-- > ok
ALTER TABLE photos DROP PRIMARY KEY, ADD PRIMARY KEY (id);
-- > error 9077
ALTER TABLE photos DROP PRIMARY KEY, ADD PRIMARY KEY (owner, x), RENAME COLUMN user_id TO owner, DROP COLUMN y;
-- > ok
SHOW CREATE TABLE photos;
-- > | photos | CREATE TABLE `photos` (\x0a  `owner` bigint NOT NULL,\x0a  `id` bigint NOT NULL,\x0a  `x` int NOT NULL,\x0a  PRIMARY KEY (`owner`,`x`),\x0a  KEY `k` (`x`,`id`) /*S! SHARD BY (`x`) */\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci /*S! SHARD BY (`owner`) */ |
ALTER TABLE photos SHARD BY DEFAULT;
-- > ok
ALTER TABLE photos DROP PRIMARY KEY, ADD PRIMARY KEY (id);
-- > ok
