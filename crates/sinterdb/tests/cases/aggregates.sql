-- Aggregate functions.
CREATE TABLE a (id INT PRIMARY KEY, g INT, i BIGINT, de DECIMAL(6,2), d DOUBLE, s VARCHAR(9), da DATE, e ENUM('z','m','a'), vb VARBINARY(2));
-- > ok
SELECT COUNT(*), COUNT(i), SUM(i), AVG(de), MIN(s), BIT_AND(i), BIT_OR(i), GROUP_CONCAT(s), STD(d), JSON_ARRAYAGG(i) FROM a;
-- > | 0 | 0 | NULL | NULL | NULL | 18446744073709551615 | 0 | NULL | NULL | NULL |
INSERT INTO a VALUES (1, 1, 9223372036854775807, 1.50, 0.1, 'b', '2024-02-29', 'z', 'ab'), (2, 1, 9223372036854775807, 1.5, 0.2, 'B', '1999-12-31', 'a', 'ac'), (3, 1, -3, 10, 4, 'á', NULL, 'm', NULL), (4, 2, 6, -0.01, 1, '12x', '2000-01-01', 'z', 'AB'), (5, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
-- > ok affected=5
SELECT g, COUNT(*), COUNT(i), SUM(i), AVG(i), SUM(de), AVG(de), SUM(d), AVG(d), SUM(s), SUM(e) FROM a GROUP BY g ORDER BY g;
-- > | 1 | 3 | 3 | 18446744073709551611 | 6148914691236517203.6667 | 13.00 | 4.333333 | 4.3 | 1.4333333333333333 | 0 | 6 |
-- > | 2 | 1 | 1 | 6 | 6.0000 | -0.01 | -0.010000 | 1 | 1 | 12 | 1 |
-- > | 3 | 1 | 0 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT COUNT(DISTINCT s), COUNT(DISTINCT g, de), SUM(DISTINCT de), AVG(DISTINCT i), SUM(de / 3), AVG(id) * 3 FROM a;
-- > | 3 | 3 | 11.49 | 3074457345618258603.3333 | 4.330000 | 9.0000 |
SELECT MIN(i), MAX(de), MIN(s), MAX(da), MIN(e), MAX(e), MIN(vb), MAX(DISTINCT d) FROM a;
-- > | -3 | 10.00 | 12x | 2024-02-29 | a | z | AB | 4 |
SELECT BIT_AND(i), BIT_OR(id), BIT_XOR(i), BIT_AND(vb), BIT_XOR(vb) FROM a;
-- > | 4 | 7 | 18446744073709551611 | AB | AC |
SELECT g, VAR_POP(d), VAR_SAMP(d), STDDEV(de), STDDEV_SAMP(de) FROM a GROUP BY g ORDER BY g;
-- > | 1 | 3.2955555555555556 | 4.943333333333333 | 4.006938426723769 | 4.907477288111819 |
-- > | 2 | 0 | NULL | 0 | NULL |
-- > | 3 | NULL | NULL | NULL | NULL |
SELECT GROUP_CONCAT(s ORDER BY id), GROUP_CONCAT(id, ':', da ORDER BY da DESC SEPARATOR '; '), GROUP_CONCAT(DISTINCT de), GROUP_CONCAT(DISTINCT e ORDER BY 1), GROUP_CONCAT(id ORDER BY g DESC, id SEPARATOR '') FROM a;
-- > | b,B,á,12x | 1:2024-02-29; 4:2000-01-01; 2:1999-12-31 | -0.01,1.50,10.00 | z,m,a | 54123 |
SELECT GROUP_CONCAT(id ORDER BY 2) FROM a;
-- > error 1054
SET group_concat_max_len = 4;
-- > ok
SELECT GROUP_CONCAT(id ORDER BY id DESC), GROUP_CONCAT('aaa', s) FROM a WHERE id = 3 OR s IS NULL;
-- > | 5,3 | aaa |
SELECT GROUP_CONCAT(id * 111 ORDER BY id DESC) FROM a;
-- > | 555, |
SHOW WARNINGS;
-- > | Warning | 1260 | Row 2 was cut by GROUP_CONCAT() |
SELECT JSON_ARRAYAGG(de), JSON_ARRAYAGG(id > 3), JSON_OBJECTAGG(g, s) FROM a;
-- > | [1.50, 1.50, 10.00, -0.01, null] | [false, false, false, true, true] | {"1": "á", "2": "12x", "3": null} |
SELECT JSON_OBJECTAGG(s, id) FROM a;
-- > error 3158
SELECT SUM(COUNT(*)) FROM a;
-- > error 1111
