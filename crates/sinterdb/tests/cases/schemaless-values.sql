-- The values of properties. MySQL has no such tables, so the outcomes follow docs/schemaless.md.

CREATE TABLE t (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
-- > ok
INSERT INTO t (id, v) VALUES (1, 7), (2, 18446744073709551615), (3, 1.50), (4, 2.5e0), (5, 'a"b'), (6, TRUE), (7, DATE '2024-01-31'), (8, TIMESTAMP '2024-01-31 10:00:00'), (9, TIME '-01:02:03.5'), (10, X'00FF'), (11, JSON_ARRAY(1, 'x')), (12, JSON_OBJECT('k', 1)), (13, NULL), (14, '7'), (15, CAST('null' AS JSON));
-- > ok affected=15

-- Each keeps its type, and is sent as unquoted text.
SELECT id, v, JSON_TYPE(v) FROM t ORDER BY id;
-- > | 1 | 7 | INTEGER |
-- > | 2 | 18446744073709551615 | UNSIGNED INTEGER |
-- > | 3 | 1.50 | DECIMAL |
-- > | 4 | 2.5 | DOUBLE |
-- > | 5 | a"b | STRING |
-- > | 6 | true | BOOLEAN |
-- > | 7 | 2024-01-31 | DATE |
-- > | 8 | 2024-01-31 10:00:00 | DATETIME |
-- > | 9 | -01:02:03.500000 | TIME |
-- > | 10 | \x00\xff | BLOB |
-- > | 11 | [1, "x"] | ARRAY |
-- > | 12 | {"k": 1} | OBJECT |
-- > | 13 | NULL | NULL |
-- > | 14 | 7 | STRING |
-- > | 15 | NULL | NULL |
SELECT * FROM t WHERE id IN (3, 13) ORDER BY id;
-- > | 3 | {"v": 1.50} |
-- > | 13 | {} |
UPDATE t SET w = v;
-- > ok affected=13
SELECT COUNT(*) FROM t WHERE JSON_TYPE(w) = JSON_TYPE(v) AND w = v;
-- > | 13 |

-- Numbers, then strings by their bytes, then objects, arrays and booleans.
SELECT GROUP_CONCAT(id ORDER BY v, id) FROM t;
-- > | 13,15,3,4,1,2,9,10,7,8,14,5,12,11,6 |
SELECT id FROM t WHERE v = 7;
-- > | 1 |
SELECT id FROM t WHERE v = 7.0 AND v = 7e0;
-- > | 1 |
SELECT id FROM t WHERE v = '7';
-- > | 14 |
SELECT id FROM t WHERE v = 18446744073709551614;
-- > no rows
SELECT id FROM t WHERE v = TRUE;
-- > | 6 |
SELECT id FROM t WHERE v = 1;
-- > no rows
SELECT id FROM t WHERE v = X'00FF';
-- > | 10 |
SELECT id FROM t WHERE v = _binary 'a"b';
-- > | 5 |
SELECT id FROM t WHERE v = 'A"B';
-- > no rows
SELECT id FROM t WHERE v = 'A"B' COLLATE utf8mb4_0900_ai_ci AND id = 5;
-- > | 5 |
SELECT id FROM t WHERE v = '2024-01-31';
-- > | 7 |
SELECT id FROM t WHERE v BETWEEN '2024-01-31 09:00:00' AND TIMESTAMP '2024-02-01 00:00:00';
-- > | 8 |
SELECT id FROM t WHERE v = JSON_ARRAY(1.0, 'x');
-- > | 11 |
SELECT id FROM t WHERE v IN (1.5, '7', TRUE, NULL) ORDER BY id;
-- > | 3 |
-- > | 6 |
-- > | 14 |
SELECT id FROM t WHERE v BETWEEN 2 AND 7 ORDER BY id;
-- > | 1 |
-- > | 4 |
SELECT id FROM t WHERE v LIKE '2%' ORDER BY id;
-- > | 4 |
-- > | 7 |
-- > | 8 |
SELECT id FROM t WHERE v IS NULL ORDER BY id;
-- > | 13 |
-- > | 15 |
SELECT id FROM t WHERE id IN (1, 6, 13) AND v ORDER BY id;
-- > | 1 |
-- > | 6 |

-- Functions see the unquoted value.
SELECT CONCAT('<', v, '>'), UPPER(v), CHAR_LENGTH(v) FROM t WHERE id = 5;
-- > | <a"b> | A"B | 3 |
SELECT HEX(v), LENGTH(v), TO_BASE64(v), CAST(v AS BINARY) FROM t WHERE id = 10;
-- > | 00FF | 2 | AP8= | \x00\xff |
SELECT HEX(v + 248), -v, ABS(-v), v DIV 2, v % 4, v / 2, v * 1.10, v + 1e0 FROM t WHERE id = 1;
-- > | FF | -7 | 7 | 3 | 3 | 3.5000 | 7.70 | 8.0 |
SELECT v - 1, v + 1, ABS(v), ROUND(v) FROM t WHERE id = 2;
-- > | 18446744073709551614 | 18446744073709551616 | 18446744073709551615 | 18446744073709551615 |
SELECT ROUND(v, 1), FLOOR(v), v * 2, CAST(v AS SIGNED) FROM t WHERE id = 3;
-- > | 1.5 | 1 | 3.00 | 2 |
SELECT v + 1, JSON_TYPE(v + 1) FROM t WHERE id = 14;
-- > | 8 | INTEGER |
SELECT YEAR(v), v + INTERVAL 1 DAY, DATEDIFF(v, '2024-01-01') FROM t WHERE id = 7;
-- > | 2024 | 2024-02-01 | 30 |
SELECT v->>'$[1]', JSON_LENGTH(v), 'x' MEMBER OF (v), JSON_OBJECT('v', v) FROM t WHERE id = 11;
-- > | x | 2 | 1 | {"v": [1, "x"]} |
SELECT COALESCE(v, 0) + 1, IF(v IS NULL, 'none', v), NULLIF(v, 7), GREATEST(v, 10) FROM t WHERE id IN (1, 13) ORDER BY id;
-- > | 8 | 7 | NULL | 10 |
-- > | 1 | none | NULL | NULL |
SELECT v INTO @v FROM t WHERE id = 3;
-- > ok
SELECT @v + 1;
-- > | 2.50 |

CREATE TABLE n (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
-- > ok
INSERT INTO n (id, k, x) VALUES (1, 1, 9007199254740993), (2, 1.0, 1), (3, 1e0, 10), (4, '1', 0.10), (5, '1', 0.20), (6, NULL, 9);
-- > ok affected=6
SELECT k, COUNT(*), SUM(x), MIN(x), MAX(x) FROM n GROUP BY k ORDER BY k;
-- > | NULL | 1 | 9 | 9 | 9 |
-- > | 1 | 3 | 9007199254741004 | 1 | 9007199254740993 |
-- > | 1 | 2 | 0.30 | 0.10 | 0.20 |
SELECT AVG(x), COUNT(DISTINCT k), COUNT(k), GROUP_CONCAT(x ORDER BY x) FROM n WHERE id IN (2, 3, 6);
-- > | 6.6667 | 1 | 2 | 1,9,10 |
SELECT id, SUM(x) OVER (PARTITION BY k ORDER BY x), LAG(x) OVER (ORDER BY x) FROM n WHERE id > 1 ORDER BY id;
-- > | 2 | 1 | 0.20 |
-- > | 3 | 11 | 9 |
-- > | 4 | 0.10 | NULL |
-- > | 5 | 0.30 | 0.10 |
-- > | 6 | 9 | 1 |
SELECT x FROM n WHERE id IN (3, 6) UNION SELECT 9.0 UNION SELECT 100 ORDER BY x;
-- > | 9 |
-- > | 10 |
-- > | 100 |

-- A typed column takes the value as it would take the same literal.
CREATE TABLE typed (i BIGINT, s VARCHAR(9), b VARBINARY(2), d DATE, j JSON);
-- > ok
INSERT INTO typed SELECT (SELECT v FROM t WHERE id = 14), (SELECT v FROM t WHERE id = 5), (SELECT v FROM t WHERE id = 10), (SELECT v FROM t WHERE id = 7), (SELECT v FROM t WHERE id = 5);
-- > ok affected=1
SELECT * FROM typed;
-- > | 7 | a"b | \x00\xff | 2024-01-31 | "a\x5c"b" |
INSERT INTO typed (i) SELECT v FROM t WHERE id = 5;
-- > error 1366

-- A dump's query marks the types that JSON text lacks, and a body reads the marks.
SELECT SQL_NO_CACHE body FROM n WHERE id = 4;
-- > | {"k": "1", "x": 0.10E-0} |
INSERT INTO n VALUES (7, '{"a": [0.10E-0, "\\u0032024-01-31", "2024-01-31", "\\u0062ase64:type15:AP8=", "\\u0032 b"]}');
-- > ok affected=1
SELECT JSON_TYPE(a->'$[0]'), JSON_TYPE(a->'$[1]'), JSON_TYPE(a->'$[2]'), JSON_TYPE(a->'$[3]'), a->>'$[4]' FROM n WHERE id = 7;
-- > | DECIMAL | DATE | STRING | BLOB | 2 b |
