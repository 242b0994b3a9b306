-- Queries inside expressions, and derived tables.
CREATE TABLE a (id INT PRIMARY KEY, x INT, s VARCHAR(5), KEY (x));
-- > ok
CREATE TABLE b (id INT PRIMARY KEY, x INT, s VARCHAR(5));
-- > ok
INSERT INTO a VALUES (1, 1, 'p'), (2, 1, 'P'), (3, 2, 'q'), (4, NULL, NULL), (5, 7, 'r');
-- > ok affected=5
INSERT INTO b VALUES (1, 1, 'p'), (2, 2, 'Q'), (3, 2, 'z'), (4, NULL, 'p');
-- > ok affected=4
SELECT id, x IN (SELECT x FROM b), x NOT IN (SELECT x FROM b WHERE x IS NOT NULL), x IN (SELECT x FROM b WHERE FALSE) FROM a;
-- > | 1 | 1 | 0 | 0 |
-- > | 2 | 1 | 0 | 0 |
-- > | 3 | 1 | 0 | 0 |
-- > | 4 | NULL | NULL | 0 |
-- > | 5 | NULL | 1 | 0 |
SELECT id, x > ALL (SELECT x FROM b), x >= ALL (SELECT id FROM b), x < ANY (SELECT x FROM b), x <> ANY (SELECT x FROM b) FROM a;
-- > | 1 | 0 | 0 | 1 | 1 |
-- > | 2 | 0 | 0 | 1 | 1 |
-- > | 3 | 0 | 0 | NULL | 1 |
-- > | 4 | NULL | NULL | NULL | NULL |
-- > | 5 | NULL | 1 | NULL | 1 |
SELECT id, (x, s) IN (SELECT x, s FROM b), (x, s) = (SELECT x, s FROM b WHERE b.id = a.id) FROM a;
-- > | 1 | 1 | 1 |
-- > | 2 | 1 | 0 |
-- > | 3 | 1 | 0 |
-- > | 4 | NULL | NULL |
-- > | 5 | 0 | NULL |
SELECT id FROM a WHERE s IN (SELECT s FROM b);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM a WHERE x NOT IN (SELECT x FROM b);
-- > no rows
SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.x = a.x);
-- > | 4 |
-- > | 5 |
SELECT id, (SELECT COUNT(*) FROM b WHERE b.x = a.x), (SELECT s FROM b WHERE b.x >= a.x ORDER BY id DESC LIMIT 1) FROM a;
-- > | 1 | 1 | z |
-- > | 2 | 1 | z |
-- > | 3 | 2 | z |
-- > | 4 | 0 | NULL |
-- > | 5 | 0 | NULL |
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.id IN (SELECT c.id FROM b c WHERE c.x = a.x) AND b.s = a.s);
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT x, (SELECT MAX(a.id) + COUNT(*) FROM b) FROM a GROUP BY x;
-- > | 1 | 6 |
-- > | 2 | 7 |
-- > | 7 | 9 |
-- > | NULL | 8 |
SELECT x FROM a GROUP BY x HAVING COUNT(*) > (SELECT COUNT(*) FROM b WHERE b.x = a.x);
-- > | 1 |
-- > | 7 |
-- > | NULL |
SELECT a.id, d.one FROM a LEFT JOIN (SELECT x, 1 AS one FROM b) d USING (x);
-- > | 1 | 1 |
-- > | 2 | 1 |
-- > | 3 | 1 |
-- > | 3 | 1 |
-- > | 4 | NULL |
-- > | 5 | NULL |
SELECT a.id, d.n FROM a, LATERAL (SELECT COUNT(*) AS n FROM b WHERE b.id < a.id) d;
-- > | 1 | 0 |
-- > | 2 | 1 |
-- > | 3 | 2 |
-- > | 4 | 3 |
-- > | 5 | 4 |
SELECT (SELECT x FROM b);
-- > error 1242
SELECT (SELECT x, s FROM b LIMIT 1);
-- > error 1241
SELECT 1 IN (SELECT x FROM b LIMIT 1);
-- > error 1235
SELECT * FROM (SELECT x, x FROM b) d;
-- > error 1060
