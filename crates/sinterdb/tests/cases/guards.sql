-- Limits that a session sets on its own statements.

CREATE TABLE t (id INT PRIMARY KEY, k INT, n INT, s VARCHAR(5), KEY (k), KEY (s));
-- > ok
CREATE TABLE h (a INT);
-- > ok
CREATE TABLE e (id INT PRIMARY KEY, n INT);
-- > ok
INSERT INTO t VALUES (1, 1, 1, 'a'), (2, 2, 2, 'b'), (3, 3, 3, 'c');
-- > ok affected=3
INSERT INTO h VALUES (1), (2);
-- > ok affected=2

-- An UPDATE or a DELETE needs a key or a LIMIT.
SET sql_safe_updates = 1;
-- > ok
BEGIN;
-- > ok
UPDATE t SET n = 5;
-- > error 1175
UPDATE t SET n = 5 WHERE n = 1;
-- > error 1175
UPDATE t SET n = 5 WHERE 1 = 1;
-- > error 1175
UPDATE t SET n = 5 WHERE id > 0;
-- > ok affected=3
UPDATE t SET n = 5 WHERE k > 0;
-- > ok affected=0
UPDATE t SET n = 5 WHERE id <> 0;
-- > ok affected=0
UPDATE t SET n = 5 WHERE k IS NOT NULL;
-- > ok affected=0
UPDATE t SET n = 5 WHERE id = 1 OR n = 2;
-- > error 1175
UPDATE t SET n = 5 WHERE s LIKE '%a';
-- > error 1175
UPDATE t SET n = 5 WHERE s = 1;
-- > error 1175
UPDATE t SET n = 5 LIMIT 1;
-- > ok affected=0
UPDATE t SET n = 5 ORDER BY id;
-- > error 1175
UPDATE t SET n = 5 WHERE n = 1 LIMIT 1;
-- > ok affected=0
UPDATE t SET n = 5 WHERE id = NULL;
-- > ok affected=0
UPDATE t JOIN h ON a = id SET n = 6;
-- > ok affected=2
UPDATE t JOIN h ON a = id SET n = 6 WHERE id = 1;
-- > ok affected=0
UPDATE t JOIN h ON a = n SET a = 1 WHERE id = 1;
-- > error 1175
UPDATE t a JOIN t b ON a.n = b.id SET b.n = 7;
-- > ok affected=0
UPDATE e SET n = 1;
-- > error 1175
DELETE FROM e;
-- > error 1175
DELETE FROM t WHERE n = 77;
-- > error 1175
DELETE FROM t WHERE n = 77 LIMIT 1;
-- > ok affected=0
DELETE FROM t LIMIT 1;
-- > ok affected=1
DELETE FROM h;
-- > error 1175
DELETE FROM h LIMIT 1;
-- > ok affected=1
DELETE t FROM t JOIN h ON a = id;
-- > ok affected=1
DELETE h FROM t JOIN h ON a = id;
-- > error 1175
DELETE FROM t WHERE 1;
-- > error 1175
UPDATE IGNORE t SET n = 5;
-- > error 1175
ROLLBACK;
-- > ok
SET sql_safe_updates = 0;
-- > ok
UPDATE t SET n = 9;
-- > ok affected=3

-- A SELECT may be expected to read max_join_size rows.
SET max_join_size = 900;
-- > ok
SELECT @@sql_big_selects;
-- > | 0 |
SELECT COUNT(*) FROM t, h;
-- > | 6 |
INSERT INTO e WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 500)
  SELECT n, n FROM c;
-- > ok affected=500
ALTER TABLE e FORCE;
-- > ok
SELECT SUM(a.n + b.n) FROM e a, e b;
-- > error 1104
SELECT n FROM e WHERE id = 7;
-- > | 7 |
SET sql_big_selects = 1;
-- > ok
SELECT SUM(a.n + b.n) FROM e a, e b;
-- > | 125250000 |
SET max_join_size = DEFAULT;
-- > ok

-- The time limit stops a SELECT, and nothing else.
SET max_execution_time = 50;
-- > ok
BEGIN;
-- > ok
UPDATE t SET n = 10 + SLEEP(0.1) WHERE id = 1;
-- > ok affected=1
SELECT SUM(a.n + b.n + c.n + d.n) FROM e a, e b, e c, e d;
-- > error 3024
SELECT SLEEP(100);
-- > | 1 |
SELECT SLEEP(100) FROM t WHERE n = 10;
-- > error 3024
SET @slept = (SELECT SLEEP(0.1));
-- > ok
SELECT /*+ MAX_EXECUTION_TIME(100000) */ SLEEP(0.1), @slept, n FROM t WHERE id = 1;
-- > | 0 | 0 | 10 |
COMMIT;
-- > ok
SET max_execution_time = 0;
-- > ok
SELECT /*+ NO_ICP(t) max_execution_time ( 20 ) */ SLEEP(100) FROM t UNION SELECT 2;
-- > error 3024
SELECT /* MAX_EXECUTION_TIME(1) */ SLEEP(0.05);
-- > | 0 |
