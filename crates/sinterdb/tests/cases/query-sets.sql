-- UNION, INTERSECT, EXCEPT and common table expressions.
CREATE TABLE a (id INT PRIMARY KEY, x INT, s VARCHAR(5), KEY (x));
-- > ok
CREATE TABLE b (id INT PRIMARY KEY, x INT, s VARCHAR(5));
-- > ok
INSERT INTO a VALUES (1, 1, 'p'), (2, 1, 'P'), (3, 2, 'q'), (4, NULL, NULL), (5, 7, 'r');
-- > ok affected=5
INSERT INTO b VALUES (1, 1, 'p'), (2, 2, 'Q'), (3, 2, 'z'), (4, NULL, 'p');
-- > ok affected=4
SELECT x FROM a UNION SELECT x FROM b;
-- > | 1 |
-- > | 2 |
-- > | 7 |
-- > | NULL |
SELECT x FROM a UNION ALL SELECT x FROM b;
-- > | 1 |
-- > | 1 |
-- > | 1 |
-- > | 2 |
-- > | 2 |
-- > | 2 |
-- > | 7 |
-- > | NULL |
-- > | NULL |
SELECT x FROM a INTERSECT SELECT x FROM b;
-- > | 1 |
-- > | 2 |
-- > | NULL |
SELECT x FROM a INTERSECT ALL SELECT x FROM b;
-- > | 1 |
-- > | 2 |
-- > | NULL |
SELECT x FROM a EXCEPT SELECT x FROM b;
-- > | 7 |
SELECT x FROM a EXCEPT ALL SELECT x FROM b;
-- > | 1 |
-- > | 7 |
SELECT 1 UNION ALL SELECT 1 UNION SELECT 2 UNION ALL SELECT 2;
-- > | 1 |
-- > | 2 |
-- > | 2 |
SELECT 7 UNION SELECT x FROM a INTERSECT SELECT x FROM b;
-- > | 1 |
-- > | 2 |
-- > | 7 |
-- > | NULL |
SELECT 1 UNION SELECT 2.50 UNION SELECT NULL;
-- > | 1.00 |
-- > | 2.50 |
-- > | NULL |
(SELECT id FROM a ORDER BY id DESC LIMIT 2) UNION ALL (SELECT id FROM b ORDER BY id LIMIT 1) ORDER BY id LIMIT 2;
-- > | 1 |
-- > | 4 |
VALUES ROW(1, 'a'), ROW(2, 'b') EXCEPT SELECT 1, 'A';
-- > | 2 | b |
SELECT x FROM a UNION SELECT x, s FROM b;
-- > error 1222
SELECT x FROM a UNION SELECT x FROM b ORDER BY s;
-- > error 1054
WITH c (k, n) AS (SELECT x, COUNT(*) FROM a GROUP BY x), d AS (SELECT k FROM c WHERE n > 1) SELECT * FROM c LEFT JOIN d USING (k);
-- > | 1 | 2 |
-- > | 2 | 1 |
-- > | 7 | 1 |
-- > | NULL | 1 |
WITH a AS (SELECT id + 10 AS id FROM a) SELECT MIN(id), (WITH a AS (SELECT 0 AS id) SELECT id FROM a) FROM a;
-- > | 11 | 0 |
WITH RECURSIVE f (n, p) AS (SELECT 1, 1 UNION ALL SELECT n + 1, p * (n + 1) FROM f WHERE n < 6) SELECT * FROM f;
-- > | 1 | 1 |
-- > | 2 | 2 |
-- > | 3 | 6 |
-- > | 4 | 24 |
-- > | 5 | 120 |
-- > | 6 | 720 |
WITH RECURSIVE ring (n) AS (SELECT 0 UNION SELECT (n + 2) % 6 FROM ring) SELECT * FROM ring;
-- > | 0 |
-- > | 2 |
-- > | 4 |
WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT COUNT(*) FROM endless;
-- > error 3636
WITH RECURSIVE grown (s) AS (SELECT 'a' UNION ALL SELECT CONCAT(s, 'a') FROM grown WHERE LENGTH(s) < 3) SELECT * FROM grown;
-- > error 1406
WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT MAX(n) FROM r) SELECT * FROM r;
-- > error 3575
WITH c AS (SELECT 1), c AS (SELECT 2) SELECT * FROM c;
-- > error 1066
