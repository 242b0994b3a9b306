-- Functions that choose among their arguments.
CREATE TABLE v (id INT PRIMARY KEY, i INT, u BIGINT UNSIGNED, f FLOAT, da DATE, e ENUM('b','a'));
-- > ok
INSERT INTO v VALUES (1, -1, 18446744073709551615, 1.1, '2024-02-29', 'b'), (2, NULL, NULL, NULL, NULL, NULL);
-- > ok affected=2
SELECT IF(1, 'a', 'b'), IF(NULL, 'a', 'b'), IF(0.1, 1, 'b'), IF('x', 1, 2), ISNULL(1 / 0);
-- > | a | b | 1 | 2 | 1 |
SELECT id, IFNULL(f, 0), IFNULL(i, 'none'), COALESCE(u, i, 0), COALESCE(i, 2.5), COALESCE(da, TIMESTAMP '2000-01-01 01:02:03'), IFNULL(e, 'z') FROM v ORDER BY id;
-- > | 1 | 1.1 | -1 | 18446744073709551615 | -1.0 | 2024-02-29 00:00:00 | b |
-- > | 2 | 0 | none | 0 | 2.5 | 2000-01-01 01:02:03 | z |
SELECT NULLIF(1, 1), NULLIF(1, 2), NULLIF('a', 'A'), NULLIF(NULL, 1), NULLIF(1, NULL);
-- > | NULL | 1 | NULL | NULL | 1 |
SELECT GREATEST(1, 2.5), GREATEST(2, '10'), LEAST('b', 'A'), GREATEST(1, NULL), LEAST(1e0, 2);
-- > | 2.5 | 2 | A | NULL | 1 |
SELECT GREATEST(i, u), LEAST(i, u), GREATEST(da, '2025-1-1'), LEAST(da, TIMESTAMP '2030-01-01 00:00:00'), ANY_VALUE(e) FROM v WHERE id = 1;
-- > | 18446744073709551615 | -1 | 2025-01-01 | 2024-02-29 00:00:00 | b |
SELECT INTERVAL(23, 1, 15, 17, 30, 44), INTERVAL(10, 1, 10), INTERVAL(0, 1, 2), INTERVAL(NULL, 1);
-- > | 3 | 2 | 0 | -1 |
SELECT IFNULL(1);
-- > error 1582
SELECT no_such_function(1);
-- > error 1305
