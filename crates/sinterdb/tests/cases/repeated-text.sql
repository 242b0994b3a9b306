-- Statements that differ only in their values share a plan, and each still gets its own answer.

CREATE TABLE ride (
  id INT PRIMARY KEY, city VARCHAR(9), old VARCHAR(9) CHARSET latin1, state ENUM('open', 'done'),
  day DATE, seats TINYINT UNSIGNED, KEY (city), KEY (day)
);
-- > ok
INSERT INTO ride VALUES (1, 'Oslo', 'a', 'open', '2026-01-01', 1);
-- > ok affected=1
INSERT INTO ride VALUES (2, 'Lima', 'b', 'done', '2026-01-02', 2);
-- > ok affected=1
INSERT INTO ride VALUES (3, 'Zürich', 'é', 'done', '2026-01-03', 255);
-- > ok affected=1
INSERT INTO ride VALUES (4, 'it''s', '?', 'open', '2026-01-04', 0);
-- > ok affected=1
INSERT INTO ride VALUES (5, 'Oslo', 'ж', 'open', '2026-01-05', 1);
-- > error 1366
INSERT INTO ride VALUES (5, 'Oslo', 'a', 'lost', '2026-01-05', 1);
-- > error 1265
INSERT INTO ride VALUES (5, 'Oslo', 'a', 'open', '2026-13-05', 1);
-- > error 1292
INSERT INTO ride VALUES (5, 'Oslo', 'a', 'open', '2026-01-05', 256);
-- > error 1264
INSERT INTO ride VALUES ('6', 7, 8, 2, 20260106, '3');
-- > ok affected=1
SELECT * FROM ride ORDER BY id;
-- > | 1 | Oslo | a | open | 2026-01-01 | 1 |
-- > | 2 | Lima | b | done | 2026-01-02 | 2 |
-- > | 3 | Zürich | é | done | 2026-01-03 | 255 |
-- > | 4 | it's | ? | open | 2026-01-04 | 0 |
-- > | 6 | 7 | 8 | done | 2026-01-06 | 3 |

-- A value of another kind in the same place.
SELECT id FROM ride WHERE id = 1;
-- > | 1 |
SELECT id FROM ride WHERE id = 2;
-- > | 2 |
SELECT id FROM ride WHERE id = '3x';
-- > | 3 |
SELECT id FROM ride WHERE id = 9223372036854775807;
-- > no rows
SELECT id FROM ride WHERE id = 18446744073709551615;
-- > no rows
SELECT id FROM ride WHERE city = 'OSLO';
-- > | 1 |
SELECT id FROM ride WHERE city = 'zurich';
-- > | 3 |
SELECT id FROM ride WHERE city = 'it\'s';
-- > | 4 |
SELECT id FROM ride WHERE city = 7;
-- > | 6 |
SELECT id FROM ride WHERE city = 'Li' 'ma';
-- > | 2 |
SELECT id FROM ride WHERE state = 'done' ORDER BY 1;
-- > | 2 |
-- > | 3 |
-- > | 6 |
SELECT id FROM ride WHERE state = 'OPEN' ORDER BY 1;
-- > | 1 |
-- > | 4 |
SELECT id FROM ride WHERE state = 'lost' ORDER BY 1;
-- > no rows
SELECT id FROM ride WHERE state = 1 ORDER BY 1;
-- > | 1 |
-- > | 4 |

-- Where a literal has rules of its own.
SELECT id FROM ride WHERE day = '2026-01-02';
-- > | 2 |
SELECT id FROM ride WHERE day = '2026-01-03';
-- > | 3 |
SELECT id FROM ride WHERE day = 'never';
-- > error 1525
SELECT id FROM ride WHERE old = 'b';
-- > | 2 |
SELECT id FROM ride WHERE old = 'é';
-- > | 3 |
SELECT id FROM ride WHERE old = 'ж';
-- > error 1267
SELECT id, seats = 1 FROM ride WHERE id IN (1, 2) GROUP BY id, seats = 1 ORDER BY 2;
-- > | 2 | 0 |
-- > | 1 | 1 |
SELECT id, seats = 1 FROM ride WHERE id IN (3, 1) GROUP BY id, seats = 1 ORDER BY 2;
-- > | 3 | 0 |
-- > | 1 | 1 |
SELECT id FROM ride WHERE id IN (2, '3', 2) ORDER BY id;
-- > | 2 |
-- > | 3 |
UPDATE ride SET seats = 4, old = 'c' WHERE id = 1;
-- > ok affected=1
UPDATE ride SET seats = 400, old = 'c' WHERE id = 2;
-- > error 1264
UPDATE ride SET seats = 5, old = 'ж' WHERE id = 2;
-- > error 1366
UPDATE ride SET seats = 5, old = 'ü' WHERE id = 2;
-- > ok affected=1
SELECT id, seats, old FROM ride WHERE id <= 2 ORDER BY id;
-- > | 1 | 4 | c |
-- > | 2 | 5 | ü |

-- The same text after its table has changed.
ALTER TABLE ride MODIFY id VARCHAR(5);
-- > ok
UPDATE ride SET id = '02' WHERE id = '2';
-- > ok affected=1
SELECT id FROM ride WHERE id = 2;
-- > | 02 |

-- Short ranges of ids are read twice, the second time from a cache, with gaps and with writes in between.
CREATE TABLE seat (car INT, n INT, taken INT, PRIMARY KEY (car, n));
-- > ok
INSERT INTO seat WITH RECURSIVE r (n) AS (SELECT -20 UNION ALL SELECT n + 1 FROM r WHERE n < 200)
SELECT car, n, 0 FROM r, (SELECT 1 AS car UNION SELECT 2) cars WHERE n % 50 <> 7 AND (car = 1 OR n % 9 = 0);
-- > ok affected=242
SELECT COUNT(*), SUM(n), SUM(taken) FROM seat WHERE car = 1 AND n BETWEEN -30 AND 150;
-- > | 168 | 10944 | 0 |
UPDATE seat SET taken = 1 WHERE n % 40 = 0;
-- > ok affected=7
DELETE FROM seat WHERE n BETWEEN 100 AND 120;
-- > ok affected=22
SELECT COUNT(*), SUM(n), SUM(taken) FROM seat WHERE car = 1 AND n BETWEEN -30 AND 150;
-- > | 148 | 8741 | 3 |
SELECT COUNT(*), SUM(n), SUM(taken) FROM seat WHERE car = 2 AND n BETWEEN -30 AND 150;
-- > | 17 | 972 | 1 |
SELECT n FROM seat WHERE car = 1 AND n > 5 AND n < 9 ORDER BY n DESC;
-- > | 8 |
-- > | 6 |
SELECT n FROM seat WHERE car = 1 AND n > 5.5 AND n <= 8.5 ORDER BY n;
-- > | 6 |
-- > | 8 |
SELECT n FROM seat WHERE car = 1 AND n BETWEEN 98 AND 122 ORDER BY n DESC LIMIT 3;
-- > | 122 |
-- > | 121 |
-- > | 99 |
BEGIN;
-- > ok
INSERT INTO seat VALUES (1, 7, 7), (1, 110, 7);
-- > ok affected=2
DELETE FROM seat WHERE car = 1 AND n = 8;
-- > ok affected=1
SELECT n, taken FROM seat WHERE car = 1 AND n BETWEEN 6 AND 9 ORDER BY n;
-- > | 6 | 0 |
-- > | 7 | 7 |
-- > | 9 | 0 |
SELECT n, taken FROM seat WHERE car = 1 AND n BETWEEN 99 AND 121 ORDER BY n;
-- > | 99 | 0 |
-- > | 110 | 7 |
-- > | 121 | 0 |
ROLLBACK;
-- > ok
SELECT n, taken FROM seat WHERE car = 1 AND n BETWEEN 6 AND 9 ORDER BY n;
-- > | 6 | 0 |
-- > | 8 | 0 |
-- > | 9 | 0 |
SELECT n, taken FROM seat WHERE car = 1 AND n BETWEEN 99 AND 121 ORDER BY n;
-- > | 99 | 0 |
-- > | 121 | 0 |

-- Decimals and signs.
CREATE TABLE fare (id INT PRIMARY KEY, d DECIMAL(5,2), n TINYINT UNSIGNED, f DOUBLE, s VARCHAR(24), j JSON, t TIME(2), y YEAR, b BIT(8));
-- > ok
INSERT INTO fare VALUES (1, 1.5, 1.5, 1.5, 1.50, NULL, 101.25, 2001.5, 3.0);
-- > ok affected=1
INSERT INTO fare VALUES (2, 2.5, 2.4, 0.1, 0.10, NULL, 59.99, 99.0, 4.0);
-- > ok affected=1
INSERT INTO fare VALUES (3, 1.005, 254.5, .5, .5, NULL, 1., 0.0, 0.0);
-- > ok affected=1
SHOW WARNINGS;
-- > | Note | 1265 | Data truncated for column 'd' at row 1 |
INSERT INTO fare VALUES (4, 999.995, 1.5, 1.5, 1.50, NULL, 1.25, 2001.5, 3.0);
-- > error 1264
INSERT INTO fare VALUES (4, 1.5, 255.5, 1.5, 1.50, NULL, 1.25, 2001.5, 3.0);
-- > error 1264
INSERT INTO fare VALUES (4, 1.5, 1.5, 1.5, 1.50, 1.5, 1.25, 2001.5, 3.0);
-- > error 3140
INSERT INTO fare VALUES (-5, -1.5, -0, -0.0, -0.0, NULL, -101.25, -0, -0);
-- > ok affected=1
INSERT INTO fare VALUES (-6, -2.5, -0, -2.5, -007.50, NULL, -1.25, -0, -0);
-- > ok affected=1
INSERT INTO fare VALUES (-7, -2.5, -1, -2.5, -7.50, NULL, -1.25, -0, -0);
-- > error 1264
INSERT INTO fare VALUES (-7, - -2.5, 1, -'2.5', -9223372036854775808, NULL, -1, 0, 0);
-- > ok affected=1
UPDATE fare SET d = -3.255, s = -9223372036854775807 WHERE id = -5;
-- > ok affected=1
UPDATE fare SET d = -4.125, s = -1 WHERE id = -6;
-- > ok affected=1
SELECT id, d, n, f, s, t, y, b + 0 FROM fare ORDER BY id;
-- > | -7 | 2.50 | 1 | -2.5 | -9223372036854775808 | -00:00:01.00 | 0000 | 0 |
-- > | -6 | -4.13 | 0 | -2.5 | -1 | -00:00:01.25 | 0000 | 0 |
-- > | -5 | -3.26 | 0 | 0 | -9223372036854775807 | -00:01:01.25 | 0000 | 0 |
-- > | 1 | 1.50 | 2 | 1.5 | 1.50 | 00:01:01.25 | 2002 | 3 |
-- > | 2 | 2.50 | 2 | 0.1 | 0.10 | 00:00:59.99 | 1999 | 4 |
-- > | 3 | 1.01 | 255 | 0.5 | 0.5 | 00:00:01.00 | 0000 | 0 |
SELECT id FROM fare WHERE d = 1.5;
-- > | 1 |
SELECT id FROM fare WHERE d = 2.5;
-- > | -7 |
-- > | 2 |
SELECT id FROM fare WHERE d = -4.13;
-- > | -6 |
SELECT id FROM fare WHERE id = 1.0;
-- > | 1 |
SELECT id FROM fare WHERE id = 1.5;
-- > no rows
SELECT id FROM fare WHERE id IN (-5, 2.0) ORDER BY id;
-- > | -5 |
-- > | 2 |
SELECT id FROM fare WHERE id BETWEEN -6 AND -5 - 1;
-- > | -6 |
