-- Comparisons between every kind of value, with IN, BETWEEN, LIKE and rows.
SET time_zone = '+02:00';
-- > ok
CREATE TABLE c (id INT PRIMARY KEY, b BIGINT, de DECIMAL(10,3), f FLOAT, fm FLOAT(6,2), s VARCHAR(20), da DATE, dt DATETIME(3), ts TIMESTAMP NULL, tm TIME, y YEAR, e ENUM('small','large','3'), st SET('x','y'), bt BIT(8), j JSON);
-- > ok
INSERT INTO c VALUES (1, 9007199254740993, 12.345, 1.1, 1.1, '12abc', '2024-02-29', '2024-02-29 13:14:15.678', '2024-02-29 00:00:00', '10:11:12', 2024, 'large', 'x,y', 65, '{"a": 1}'), (2, 9007199254740992, -0.5, 2, 2, 'Zürich', '1999-12-31', '1999-12-31', '2030-01-01 12:00:00', '-01:00:00', 1999, 'small', '', 1, '2');
-- > ok affected=2
INSERT INTO c (id) VALUES (3);
-- > ok affected=1
SELECT 1 = '1', 0 = 'a', '1' = '1.0', 1 = 1.0, 1e0 = 1, '10' < '9', '10' < 9, NULL = NULL, NULL <=> NULL, -1 < 18446744073709551615;
-- > | 1 | 1 | 0 | 1 | 1 | 1 | 0 | NULL | 1 | 1 |

-- A constant is fitted to an exact column, and no digit is lost.
SELECT id, b = '9007199254740993', b + 0 = '9007199254740993', b > 9007199254740992.5, de = '12.345', de = '12.34500000000000001', de < 1e0 FROM c ORDER BY id;
-- > | 1 | 1 | 1 | 1 | 1 | 0 | 0 |
-- > | 2 | 0 | 1 | 0 | 0 | 0 | 1 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT id FROM c WHERE b IN ('9007199254740993', '5') ORDER BY id;
-- > | 1 |
SELECT id, f = 1.1, fm = 1.1, s = 12, s = 'ZURICH' FROM c ORDER BY id;
-- > | 1 | 0 | 1 | 1 | 0 |
-- > | 2 | 0 | 0 | 0 | 1 |
-- > | 3 | NULL | NULL | NULL | NULL |

-- Dates and times.
SELECT id, da = '2024-2-29', da = 20240229, da < '2024-02-29 00:00:01', da = dt, dt > '2024-02-29 13:14:15.6779', da = ts FROM c ORDER BY id;
-- > | 1 | 1 | 1 | 1 | 0 | 1 | 1 |
-- > | 2 | 0 | 0 | 1 | 1 | 0 | 0 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT id, ts = '2024-02-29', ts BETWEEN '1000-01-01' AND '9999-12-31', ts > dt, tm = '101112', tm < 0, y = 24, y = '99', y IN (24, 1999) FROM c ORDER BY id;
-- > | 1 | 1 | 1 | 0 | 1 | 0 | 1 | 0 | 0 |
-- > | 2 | 0 | 1 | 1 | 0 | 1 | 0 | 1 | 1 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT id FROM c WHERE da = 'soon';
-- > error 1525
SELECT id FROM c WHERE dt < '';
-- > error 1525
SELECT id FROM c WHERE da IN ('soon', '2024-02-29') ORDER BY id;
-- > | 1 |
SELECT 20200102 = 20200101 + INTERVAL 1 DAY, DATE '2024-02-29' = '24-2-29', '2024-02-29' = '24-2-29';
-- > | 1 | 1 | 0 |

-- ENUM, SET, BIT and JSON.
SELECT id, e = 2, e = 'LARGE', e = '2', e < 'm', e IN ('small', 'huge'), st = 3, st = 'x,y', bt = 65, bt > '2' FROM c ORDER BY id;
-- > | 1 | 1 | 1 | 0 | 1 | 0 | 1 | 1 | 1 | 1 |
-- > | 2 | 0 | 0 | 0 | 0 | 1 | 0 | 0 | 0 | 0 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT id, j = 2, j = '2', j = 2.0, j > 100, j = CAST('{"a":1}' AS JSON) FROM c ORDER BY id;
-- > | 1 | 0 | 0 | 0 | 1 | 1 |
-- > | 2 | 1 | 0 | 1 | 0 | 0 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL |

-- Lists and ranges.
SELECT 2 IN (3, 1, 2), 4 IN (3, 1, 2), 4 IN (3, NULL), 3 IN (3, NULL), NULL IN (1, 2), 4 NOT IN (3, NULL), 'a' IN ('B', 'Á'), '1.0' IN ('1', 2), '1.0' IN ('2', 1);
-- > | 1 | 0 | NULL | 1 | NULL | NULL | 1 | 0 | 1 |
SELECT id FROM c WHERE id IN (9, 8, 7, 6, 5, 4, 3.0, 2.5, y - 2023) ORDER BY id;
-- > error 1690
SELECT 2 BETWEEN 1 AND 3, 2 BETWEEN 3 AND 1, 2 BETWEEN NULL AND 1, 2 BETWEEN NULL AND 3, 'b' NOT BETWEEN 'A' AND 'C', '10' BETWEEN '1' AND 9;
-- > | 1 | 0 | 0 | NULL | 0 | 0 |
SELECT 'Zürich' LIKE 'zu%', 'abc' LIKE 'a_', 'a_' LIKE 'a\_', 'a%' LIKE 'a|%' ESCAPE '|', 42 LIKE '4%', 'a' LIKE BINARY 'A', NULL LIKE '%';
-- > | 1 | 0 | 1 | 1 | 1 | 0 | NULL |
SELECT 'a' LIKE 'a' ESCAPE 'ab';
-- > error 1210

-- Rows.
SELECT (1, 2) = (1, 2), (1, NULL) = (1, 2), (0, NULL) = (1, 2), (1, NULL) <=> (1, NULL), (1, 2) <> (1, 3), (1, (2, 3)) = (1, (2, 3));
-- > | 1 | NULL | 0 | 1 | 1 | 1 |
SELECT (1, 2) < (1, 3), (1, NULL) < (2, 0), (1, NULL, 3) < (1, 2, 4), (1, 2, 3, 4, 5) <= (1, 2, 3, 4, 5), (1, 2, 3, 4, 5) > (1, 2, 3, 3, 9);
-- > | 1 | 1 | NULL | 1 | 1 |
SELECT id, (id + 1, s) IN ((3, 'zurich'), (4, 'x')) FROM c ORDER BY id;
-- > | 1 | 0 |
-- > | 2 | 1 |
-- > | 3 | NULL |
SELECT (1, 2) = (1, 2, 3);
-- > error 1241
SELECT (1, 2) + 1;
-- > error 1241

-- Which collation decides.
CREATE TABLE k (a VARCHAR(5), b VARCHAR(5) COLLATE utf8mb4_bin, g VARCHAR(5) COLLATE utf8mb4_general_ci, l VARCHAR(5) CHARACTER SET latin1, v VARBINARY(5));
-- > ok
INSERT INTO k VALUES ('é', 'É', 'e', 'é', 'é');
-- > ok affected=1
SELECT a = b, a = b COLLATE utf8mb4_general_ci, a = l, a = v, l = v, l = 'É', b = 'é', BINARY a = 'É' FROM k;
-- > | 0 | 1 | 1 | 1 | 0 | 1 | 0 | 0 |
SELECT COLLATION(CONCAT(a, b)), COLLATION(CONCAT(l, 'x')), COLLATION(CONCAT(a, g)), COERCIBILITY(CONCAT(a, g)), COLLATION(CONCAT(l, a)), COERCIBILITY(a), COERCIBILITY(1), COERCIBILITY(NULL) FROM k;
-- > | utf8mb4_bin | latin1_swedish_ci | utf8mb4_bin | 1 | utf8mb4_0900_ai_ci | 2 | 5 | 6 |
SELECT a = g FROM k;
-- > error 1267
SELECT l = 'ж' FROM k;
-- > error 1267
SELECT a BETWEEN g AND g FROM k;
-- > error 1270
SELECT a IN (g, g, g) FROM k;
-- > error 1271
SELECT a COLLATE utf8mb4_bin = g COLLATE utf8mb4_general_ci FROM k;
-- > error 1267
SELECT a COLLATE latin1_bin FROM k;
-- > error 1253
SELECT a = 0xFF FROM k;
-- > error 3854
