-- Writing properties. The outcomes follow docs/schemaless.md.

CREATE TABLE t (id INT PRIMARY KEY, c INT, body JSON) PROPERTIES = body;
-- > ok
INSERT INTO t SET id = 1, a = 1, b = a + 1, c = b + 1;
-- > ok affected=1
INSERT INTO t (id, a, body, b) VALUES (2, 1, '{"a": 0, "b": 0, "z": 0}', DEFAULT);
-- > ok affected=1
INSERT INTO t (id, a, flag) SELECT 3, b, b > 1 FROM t WHERE id = 1;
-- > ok affected=1
INSERT INTO t (id) VALUES (4);
-- > ok affected=1
INSERT INTO t (id, a, a) VALUES (5, 1, 2);
-- > error 1110
SELECT * FROM t ORDER BY id;
-- > | 1 | 3 | {"a": 1, "b": 2} |
-- > | 2 | NULL | {"a": 1, "z": 0} |
-- > | 3 | NULL | {"a": 2, "flag": true} |
-- > | 4 | NULL | NULL |

-- SET goes from left to right, and NULL removes a property.
UPDATE t SET a = a + 10, b = a, z = NULL WHERE id < 3;
-- > ok affected=2
UPDATE t SET a = 11, z = NULL WHERE id < 3;
-- > ok affected=0
UPDATE t SET a = NULL WHERE id = 4;
-- > ok affected=0
UPDATE t SET a = 5, body = JSON_SET(body, '$.q', a), r = q WHERE id = 4;
-- > ok affected=1
UPDATE t SET body = '{"n": null}', m = n IS NULL WHERE id = 3;
-- > ok affected=1
SELECT id, body FROM t ORDER BY id;
-- > | 1 | {"a": 11, "b": 11} |
-- > | 2 | {"a": 11, "b": 11} |
-- > | 3 | {"m": true, "n": null} |
-- > | 4 | {"a": 5, "q": 5, "r": 5} |

-- A body that is no object has no properties, and is never overwritten.
UPDATE t SET body = '[1]' WHERE id = 2;
-- > ok affected=1
SELECT a FROM t WHERE id = 2;
-- > | NULL |
UPDATE t SET a = 1;
-- > error 9070
INSERT INTO t (id, body, a) VALUES (5, '"text"', 1);
-- > error 9070
UPDATE t SET a = CAST(CONCAT(REPEAT('[', 100), REPEAT(']', 100)) AS JSON) WHERE id = 1;
-- > error 3157
UPDATE t SET x = REPEAT('x', 40000000), y = x WHERE id = 1;
-- > error 9071

-- Upserts
INSERT INTO t (id, a, b) VALUES (1, 2, 'new') ON DUPLICATE KEY UPDATE a = a + VALUES(a), b = VALUES(b);
-- > ok affected=2
INSERT INTO t (id, a) VALUES (1, 100) AS new ON DUPLICATE KEY UPDATE a = t.a + new.a, b = new.b;
-- > ok affected=2
INSERT INTO t (id, a) VALUES (1, 1000) AS new (i, more) ON DUPLICATE KEY UPDATE a = a + more + new.more;
-- > ok affected=2
CREATE TABLE source (k INT, step INT);
-- > ok
INSERT INTO source VALUES (1, 7);
-- > ok affected=1
INSERT INTO t (id) SELECT k FROM source ON DUPLICATE KEY UPDATE a = a + step;
-- > ok affected=2
INSERT INTO t (id, step) SELECT k, step FROM source ON DUPLICATE KEY UPDATE step = step + 1;
-- > error 1052
SELECT body FROM t WHERE id = 1;
-- > | {"a": 2120} |
REPLACE INTO t (id, only) VALUES (1, 'this');
-- > ok affected=2
SELECT * FROM t WHERE id = 1;
-- > | 1 | NULL | {"only": "this"} |

-- Several tables
CREATE TABLE u (id INT PRIMARY KEY, data JSON NOT NULL) PROPERTIES = data;
-- > ok
INSERT INTO u (id, of_t) VALUES (1, 4);
-- > ok affected=1
UPDATE t JOIN u ON u.of_t = t.id SET a = 1;
-- > error 1052
UPDATE t JOIN u ON u.of_t = t.id SET t.seen = u.id, u.a = t.a;
-- > ok affected=2
SELECT t.seen, u.data FROM t, u WHERE t.id = 4;
-- > | 1 | {"a": 5, "of_t": 4} |
DELETE t FROM t JOIN u ON u.of_t = t.id;
-- > ok affected=1

-- Defaults, generated columns and checks see the finished body.
CREATE TABLE d (id INT PRIMARY KEY, body JSON DEFAULT ('{"v": 1}'), twice INT AS (body->'$.n' * 2), CHECK (twice < 10)) PROPERTIES = body;
-- > ok
INSERT INTO d (id, n) VALUES (1, 2);
-- > ok affected=1
UPDATE d SET n = 5;
-- > error 3819
SELECT * FROM d;
-- > | 1 | {"n": 2, "v": 1} | 4 |
