-- UPDATE and DELETE of several tables.
CREATE TABLE a (id INT PRIMARY KEY, x INT, s VARCHAR(5), KEY (x));
-- > ok
CREATE TABLE b (id INT PRIMARY KEY, x INT, s VARCHAR(5));
-- > ok
INSERT INTO a VALUES (1, 1, 'p'), (2, 1, 'P'), (3, 2, 'q'), (4, NULL, NULL), (5, 7, 'r');
-- > ok affected=5
INSERT INTO b VALUES (1, 1, 'p'), (2, 2, 'Q'), (3, 2, 'z'), (4, NULL, 'p');
-- > ok affected=4
UPDATE a JOIN b USING (x) SET a.id = a.id + 10;
-- > ok affected=3
SELECT * FROM a;
-- > | 11 | 1 | p |
-- > | 12 | 1 | P |
-- > | 13 | 2 | q |
-- > | 4 | NULL | NULL |
-- > | 5 | 7 | r |
UPDATE a JOIN b ON a.id = b.id + 10 SET a.s = 'both', b.x = b.x + 1;
-- > ok affected=6
SELECT * FROM a LEFT JOIN b ON a.id = b.id + 10;
-- > | 11 | 1 | both | 1 | 2 | p |
-- > | 12 | 1 | both | 2 | 3 | Q |
-- > | 13 | 2 | both | 3 | 3 | z |
-- > | 4 | NULL | NULL | NULL | NULL | NULL |
-- > | 5 | 7 | r | NULL | NULL | NULL |
UPDATE a LEFT JOIN b ON a.x = b.x SET a.s = 'alone', b.s = 'none' WHERE b.id IS NULL;
-- > ok affected=4
UPDATE a JOIN (SELECT MAX(id) AS id FROM a) last USING (id) SET x = 0;
-- > ok affected=1
SELECT * FROM a;
-- > | 11 | 1 | alone |
-- > | 12 | 1 | alone |
-- > | 13 | 0 | both |
-- > | 4 | NULL | alone |
-- > | 5 | 7 | alone |
UPDATE a SET x = (SELECT MAX(x) FROM a);
-- > error 1093
UPDATE a, b SET a.id = 5 WHERE a.id = 4;
-- > error 1062
DELETE a, b FROM a JOIN b ON a.id = b.id;
-- > ok affected=2
DELETE FROM doomed USING a AS doomed LEFT JOIN b ON doomed.x = b.x WHERE b.id IS NULL AND doomed.id > 11;
-- > ok affected=2
DELETE c FROM a JOIN b;
-- > error 1109
WITH old AS (SELECT 1 AS id) DELETE b FROM b JOIN old USING (id);
-- > ok
SELECT * FROM a;
-- > | 11 | 1 | alone |
-- > | 5 | 7 | alone |
SELECT * FROM b;
-- > | 2 | 3 | Q |
-- > | 3 | 3 | z |
