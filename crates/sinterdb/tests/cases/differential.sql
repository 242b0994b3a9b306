-- Answers that the differential test, or a reading of MySQL beside it, once found wrong.
CREATE TABLE t (id INT PRIMARY KEY, n INT, d DECIMAL(5,2), b BIT(7), j JSON, f FLOAT, note TEXT, u VARCHAR(9), g VARCHAR(9) COLLATE utf8mb4_general_ci, l VARCHAR(9) COLLATE latin1_swedish_ci, z VARCHAR(9) COLLATE utf8mb4_0900_bin);
-- > ok
INSERT INTO t VALUES (1, 1, 1.5, 65, '[1]', 2, '1x', 'a', 'a ', 'a', 'a'), (2, NULL, 2, 1, '0', 1, 'x', 'A', 'A', 'B', 'b'), (3, 3, 3, 5, 'false', 3, '', 'b', 'b', 'b', 'c');
-- > ok affected=3

-- IF and CASE show the decimals of the result that they choose. COALESCE shows those of its type.
SELECT id, IF(id = 1, 0, d), CASE id WHEN 1 THEN 1 WHEN 2 THEN 1 / 3 ELSE IF(n, 1.5, 1.555) END, COALESCE(n, d) FROM t ORDER BY id;
-- > | 1 | 0 | 1 | 1.00 |
-- > | 2 | 2.00 | 0.3333 | 2.00 |
-- > | 3 | 3.00 | 1.5 | 3.00 |
SELECT id, CONCAT(IF(id = 1, 0, d)), IF(id = 1, 0, d) + 0, CAST(IF(id = 1, 0, d) AS CHAR) FROM t ORDER BY id;
-- > | 1 | 0 | 0.00 | 0 |
-- > | 2 | 2.00 | 2.00 | 2.00 |
-- > | 3 | 3.00 | 3.00 | 3.00 |
SELECT IF(id = 1, 10, d) AS chosen FROM t ORDER BY chosen;
-- > | 2.00 |
-- > | 3.00 |
-- > | 10 |
SELECT id, IF(id = 1, 0, SUM(d)) FROM t GROUP BY id ORDER BY id;
-- > | 1 | 0 |
-- > | 2 | 2.00 |
-- > | 3 | 3.00 |
SELECT DISTINCT IF(id = 1, 0, d) FROM t;
-- > | 0.00 |
-- > | 2.00 |
-- > | 3.00 |

-- BIT among other values.
SELECT id, IFNULL(b, b), COALESCE(b, NULL), GREATEST(b, b), IF(id, b, b), CAST(b AS TIME) FROM t ORDER BY id;
-- > | 1 | 65 | 65 | 65 | A | NULL |
-- > | 2 | 1 | 1 | 1 | \x01 | NULL |
-- > | 3 | 5 | 5 | 5 | \x05 | NULL |

-- Any JSON value but the number 0 is true, except to IF and CASE.
SELECT id, NOT j, j IS TRUE, j AND 1, j XOR 1, IF(j, 1, 0), CASE WHEN j THEN 1 ELSE 0 END FROM t ORDER BY id;
-- > | 1 | 0 | 1 | 1 | 0 | 0 | 0 |
-- > | 2 | 1 | 0 | 0 | 1 | 0 | 0 |
-- > | 3 | 0 | 1 | 1 | 0 | 0 | 0 |
SELECT id FROM t WHERE j;
-- > | 1 |
-- > | 3 |
SELECT j = z FROM t;
-- > error 1267

-- The collation of a set operation is that of all its operands, not of the first.
SELECT COUNT(*) FROM (SELECT 'x' UNION SELECT g FROM t) s;
-- > | 3 |
SELECT COUNT(*) FROM (SELECT NULL UNION SELECT u FROM t) s;
-- > | 3 |
SELECT COUNT(*) FROM (SELECT 'a' INTERSECT SELECT g FROM t WHERE id = 1) s;
-- > | 1 |
SELECT COUNT(*) FROM (SELECT u FROM t UNION SELECT z FROM t) s;
-- > | 4 |
SELECT u FROM t UNION ALL SELECT g FROM t;
-- > error 1271
SELECT CONCAT(u, g) FROM t UNION SELECT u FROM t;
-- > error 1271
SELECT 'é' UNION SELECT l FROM t;
-- > error 1267
SELECT COUNT(*) FROM (SELECT l FROM t UNION SELECT 'é') s;
-- > | 3 |

-- Text that may not fit a narrower character set is refused, not changed.
SELECT CONCAT(j->>'$', l) FROM t;
-- > error 1267
SELECT CONCAT(IF(id, 'é', 'b'), l) FROM t;
-- > error 1267
SELECT CONCAT(IF(id, 'e', 'b'), UPPER('é'), id, l) FROM t;
-- > | eÉ1a |
-- > | eÉ2B |
-- > | eÉ3b |

-- A TEXT that is no number does not fail a strict statement, as a VARCHAR does.
UPDATE t SET n = 7 WHERE note = 1;
-- > ok affected=1
UPDATE t SET n = 7 WHERE u = 1;
-- > error 1292

SELECT COLLATION(CONCAT(JSON_QUOTE(u), JSON_VALUE(j, '$'))) FROM t WHERE id = 1;
-- > | utf8mb4_bin |
SELECT UNIX_TIMESTAMP(FROM_UNIXTIME(0.5)), UNIX_TIMESTAMP(FROM_UNIXTIME(1.5));
-- > | 0.0 | 1.5 |

-- A derived column gives up its collation as readily as its expression would.
SELECT id FROM (SELECT 'a' AS c) s JOIN t ON c = g;
-- > | 1 |
-- > | 2 |
SELECT id FROM (SELECT 'a' AS c UNION SELECT 'b') s JOIN t ON c = l;
-- > | 1 |
-- > | 2 |
-- > | 3 |
SELECT id FROM (VALUES ROW('b')) s JOIN t ON column_0 = g;
-- > | 3 |
WITH RECURSIVE s (c) AS (SELECT 'a' UNION SELECT c FROM s) SELECT COERCIBILITY(c) FROM s;
-- > | 4 |
SELECT c = g FROM (SELECT CONCAT(u, g) AS c FROM t) s, t;
-- > error 1267

-- An equality across types still makes one column depend on another.
SELECT y.u, COUNT(*) FROM t x JOIN t y ON x.f = y.id GROUP BY x.id;
-- > | A | 1 |
-- > | a | 1 |
-- > | b | 1 |

-- ESCAPE takes any constant.
SELECT 'a%' LIKE 'a|%' ESCAPE CONCAT('|'), 'ab' LIKE 'a|%' ESCAPE CONCAT('|');
-- > | 1 | 0 |
SELECT 'a' LIKE 'a' ESCAPE CONCAT('ab');
-- > error 1210
SELECT 'a' LIKE 'a' ESCAPE u FROM t;
-- > error 1210

-- A variable that the statement assigns is read anew for each row.
CREATE TABLE tree (id INT PRIMARY KEY, parent INT);
-- > ok
INSERT INTO tree VALUES (1, 0), (2, 1), (3, 2), (4, 0), (5, 3);
-- > ok affected=5
SELECT id FROM (SELECT @found := '1') start, tree WHERE FIND_IN_SET(parent, @found) AND LENGTH(@found := CONCAT(@found, ',', id));
-- > | 2 |
-- > | 3 |
-- > | 5 |
SET @last = 0;
-- > ok
SELECT @last := id FROM tree WHERE id = @last + 1 OR id < 0;
-- > | 1 |
-- > | 2 |
-- > | 3 |
-- > | 4 |
-- > | 5 |

SELECT FORMAT_BYTES(512), FORMAT_BYTES(1536000), FORMAT_BYTES(-2048), FORMAT_BYTES(1e30), FORMAT_BYTES(NULL);
-- > | \x20512 bytes | 1.46 MiB | -2.00 KiB | 8.67e+11 EiB | NULL |
SELECT FORMAT_PICO_TIME(99), FORMAT_PICO_TIME(3501), FORMAT_PICO_TIME(188732396662000), FORMAT_PICO_TIME(1e17), FORMAT_PICO_TIME(1e25);
-- > | \x2099 ps | 3.50 ns | 3.15 min | 1.16 d | 1.16e+08 d |
SELECT HEX(AES_ENCRYPT('text', 'key')), HEX(AES_ENCRYPT('', 'a key of more than sixteen bytes')), AES_ENCRYPT(NULL, 'key');
-- > | 15E36637363712FC2E699B9C95B75393 | 1F03973AE7B867D6D9FFB10B4931AB41 | NULL |
SELECT AES_DECRYPT(AES_ENCRYPT('sixteen bytes ..', 'key'), 'key'), AES_DECRYPT(AES_ENCRYPT('text', 'key'), 'other'), AES_DECRYPT('junk', 'key');
-- > | sixteen bytes .. | NULL | NULL |
SELECT UNCOMPRESS(COMPRESS(REPEAT('ab', 9))), UNCOMPRESSED_LENGTH(COMPRESS('abc')), COMPRESS(''), UNCOMPRESS('');
-- > | ababababababababab | 3 |  |  |
SELECT UNCOMPRESS(x'04000000789C4B4C4C4C040003CE0185'), UNCOMPRESS(x'03000000789C4B4C4C4C040003CE0185'), UNCOMPRESS('junkjunk');
-- > | aaaa | NULL | NULL |

UPDATE information_schema.tables SET table_name = 'a';
-- > error 1044
DELETE FROM information_schema.tables;
-- > error 1044

-- A TIME column rounds the text that it is compared with. A SET numbers its members by its type.
CREATE TABLE m (tm TIME, s SET('a', 'b', 'c'));
-- > ok
INSERT INTO m VALUES ('08:09:10', 'b,c');
-- > ok affected=1
SELECT tm = '08:09:10.1', tm = TIME '08:09:10.1', tm < 80910.1, tm IN ('08:09:10.1', '1:1:1'), tm BETWEEN '08:09:10.1' AND '09:00:00' FROM m;
-- > | 1 | 0 | 0 | 1 | 1 |
SELECT FIND_IN_SET('a', s), FIND_IN_SET('B', s), FIND_IN_SET('c', s), FIND_IN_SET('c', CONCAT(s)) FROM m;
-- > | 0 | 2 | 3 | 2 |

-- Duplicates are found at the scale of the whole set operation.
SELECT 1.5 UNION SELECT 0.000001 UNION SELECT 0.000002;
-- > | 0.000001 |
-- > | 0.000002 |
-- > | 1.500000 |
SELECT 1 EXCEPT SELECT 1.25;
-- > | 1.00 |
SELECT CAST('08:09:10' AS TIME) UNION SELECT TIME '08:09:10.25';
-- > | 08:09:10.00 |
-- > | 08:09:10.25 |

CREATE TABLE years (y YEAR);
-- > ok
INSERT INTO years VALUES (1999);
-- > ok affected=1
SELECT y > 'junk', y > '0' FROM years;
-- > | 1 | 0 |
SELECT JSON_ARRAY(UNIX_TIMESTAMP(FROM_UNIXTIME(1.5)), UNIX_TIMESTAMP(FROM_UNIXTIME(2.0)));
-- > | [1.500000, 2] |
SELECT JSON_ARRAY(0.00 / 3, 3.00 % 3, 1.00 - 1.00, 0.00 + 0.0), 1.00 - 1.00;
-- > | [0, 0, 0, 0.00] | 0.00 |
SELECT YEAR('0099-01-01'), CAST(0 AS YEAR);
-- > | 99 | 0 |
SELECT CAST('1' AS JSON) = z FROM t;
-- > error 1267
SELECT FIELD(g, u), FIELD(u, g), FIELD('a ', g), FIELD(NULL, u), FIELD(l, 'x', z) FROM t ORDER BY id;
-- > | 1 | 0 | 1 | 0 | 2 |
-- > | 1 | 1 | 0 | 0 | 2 |
-- > | 1 | 1 | 0 | 0 | 0 |

-- In a derived table or a view, a bare aggregate holds to its collation as a column does.
SELECT m = g FROM (SELECT MAX('a') AS m FROM t) AS d, t WHERE id = 2;
-- > error 1267
SELECT m = g FROM (SELECT GROUP_CONCAT(id) AS m FROM t GROUP BY id) AS d, t WHERE id = 2;
-- > error 1267
SELECT m = g FROM (SELECT CONCAT(MAX('a'), '') AS m FROM t) AS d, t WHERE id = 2;
-- > | 1 |
SELECT m = g FROM (SELECT MAX(id) AS m FROM t) AS d, t WHERE id = 2;
-- > | 0 |
SELECT m = g FROM (SELECT MAX('a') OVER () AS m FROM t LIMIT 1) AS d, t WHERE id = 2;
-- > | 1 |
SELECT m = g FROM (SELECT MAX('a') AS m FROM t UNION SELECT 'a') AS d, t WHERE id = 2;
-- > | 1 |
CREATE VIEW highest AS SELECT MAX(CONCAT(id)) AS m FROM t;
-- > ok
SELECT m = g FROM highest, t WHERE id = 2;
-- > error 1267

CREATE TABLE wholes (n DECIMAL(10,0) PRIMARY KEY);
-- > ok
INSERT INTO wholes VALUES (-1), (0), (1);
-- > ok affected=3
SELECT n, n <= -0.5 FROM wholes WHERE n > COALESCE(-0.5) ORDER BY n;
-- > | 0 | 0 |
-- > | 1 | 0 |

-- Midway between two shortest texts, a double takes the even one.
SELECT 900719925474099.25e0, -900719925474099.75e0, 1125899906842624.25e0, POW(2, -24), CAST(900719925474099.25e0 AS DECIMAL(20,2));
-- > | 900719925474099.2 | -900719925474099.8 | 1125899906842624.2 | 0.00000005960464477539063 | 900719925474099.20 |

-- Beside a string, an aggregate of times is text, until a derived table makes it a column.
CREATE TABLE spans (id INT, span TIME);
-- > ok
INSERT INTO spans VALUES (1, '100:00:00');
-- > ok affected=1
SELECT MIN(span) >= '12:30:45', MIN(span) >= TIME '12:30:45', MAX(span) BETWEEN '12:30:45' AND '101:00:00', MIN(span) IN ('1:0:0', '100:0:0'), MIN(span) + 0 FROM spans;
-- > | 0 | 1 | 0 | 0 | 1000000 |
SELECT MIN(span) AS m FROM spans GROUP BY id HAVING m < '12:30:45' ORDER BY m;
-- > | 100:00:00 |
SELECT m >= '12:30:45' FROM (SELECT MIN(span) AS m FROM spans) AS d;
-- > | 1 |

-- MySQL gives these answers once its optimizer is kept from shortcuts.
SELECT MIN(id + 0) FROM t, JSON_TABLE(IF(id = 1, '[]', '[1]'), '$[*]' COLUMNS (o FOR ORDINALITY)) AS items;
-- > | 2 |
SELECT COUNT(*) FROM t LEFT JOIN spans ON FALSE WHERE COALESCE((t.id, spans.id) >= (2, 1));
-- > | 1 |

SELECT MAX(span) OVER () >= '12:30:45', LAG(span, 0) OVER () = '100:0:0', MAX(span) OVER () > TIME '12:30:45' FROM spans;
-- > | 0 | 0 | 1 |

-- A TIME column is compared as text with a string that is no time.
SELECT 'á' >= span, span = 'x', span > '', span = '100:00:00x', span > '99:99', span = '100:0:0' FROM spans;
-- > | 1 | 0 | 1 | 0 | 0 | 1 |

-- A JSON constant is fitted to a TIME or BIGINT column, and to no other.
CREATE TABLE fitted (small INT, big BIGINT, span TIME);
-- > ok
INSERT INTO fitted VALUES (5, 5, '00:00:00'), (6, 9007199254740993, '00:00:01');
-- > ok affected=2
SELECT small = CAST('"5"' AS JSON), big = CAST('"5"' AS JSON), big = CAST('5.2' AS JSON), big = CAST('9007199254740992' AS JSON), big = CAST('9007199254740993' AS JSON), big > CAST('true' AS JSON) FROM fitted ORDER BY small;
-- > | 0 | 1 | 0 | 0 | 0 | 1 |
-- > | 0 | 0 | 0 | 0 | 1 | 1 |
SELECT span > CAST('1' AS JSON), span = CAST('"00:00:01"' AS JSON), span = CAST(TIME '00:00:01' AS JSON) FROM fitted ORDER BY small;
-- > | 0 | 0 | 0 |
-- > | 1 | 1 | 1 |

-- The largest unsigned integers are negative times.
SELECT CAST(18446744073709551614 AS TIME), CAST(18446744073709551614.0 AS TIME);
-- > | -00:00:02 | NULL |

-- JSON_SEARCH compares under the collation of a pattern that is a column.
CREATE TABLE patterns (folded VARCHAR(5) COLLATE utf8mb4_general_ci, latin VARCHAR(5) CHARSET latin1, raw VARBINARY(5));
-- > ok
INSERT INTO patterns VALUES ('a', 'a', 'a');
-- > ok affected=1
SELECT JSON_SEARCH('["A"]', 'one', folded), JSON_SEARCH('["A"]', 'one', latin), JSON_SEARCH('["A", "a"]', 'one', raw), JSON_SEARCH('["A"]', 'one', 'a') FROM patterns;
-- > | "$[0]" | "$[0]" | "$[1]" | NULL |
SET collation_connection = utf8mb4_0900_bin;
-- > ok
SELECT JSON_SEARCH('["a"]', 'one', 'a');
-- > error 1267
SET collation_connection = DEFAULT;
-- > ok

-- Some functions give ASCII whatever they read, and others count as more whatever they give.
CREATE TABLE mixed (latin VARCHAR(9) CHARSET latin1, wide VARCHAR(9), general VARCHAR(9) COLLATE utf8mb4_general_ci, n INT, day DATE);
-- > ok
INSERT INTO mixed VALUES ('?', 'é', 'b', 1, '2024-02-29');
-- > ok affected=1
SELECT CONCAT(latin, HEX(wide)), CONCAT(latin, LEFT(SHA2(wide, 256), 4)), IF(n, TO_BASE64(wide), latin), CONCAT(latin, (SELECT LEFT(MD5(wide), 4))) FROM mixed;
-- > | ?C3A9 | ?4a99 | w6k= | ?66dd |
SELECT CONCAT(latin, MONTHNAME(day)) FROM mixed;
-- > error 1267
SELECT COALESCE(latin, BIN(n)) FROM mixed;
-- > error 1267
SELECT latin FROM mixed UNION SELECT DAYNAME(day) FROM mixed;
-- > error 1267
SELECT CONCAT(latin, MONTHNAME('2024-02-29')), CONCAT(latin, DATE_FORMAT(day, wide)), latin = MONTHNAME(day) FROM mixed;
-- > | ?February | ?é | 0 |

-- Computed text never matches as the `?` that a narrower character set would make of it.
SELECT latin = LEFT('日', n) FROM mixed;
-- > error 3854
SELECT latin LIKE LEFT('日', n) FROM mixed;
-- > error 3854
SELECT latin IN ('a', LEFT('日', n)) FROM mixed;
-- > error 3854
SELECT FIELD(latin, '日') FROM mixed;
-- > error 3854
SELECT latin = LEFT('é', n), latin = CONVERT(LEFT('日', n) USING latin1) FROM mixed;
-- > | 0 | 1 |

-- Text without a definite collation is compared with no other text, nor with NULL or a date.
SELECT CONCAT(wide, general) = NULL FROM mixed;
-- > error 1267
SELECT NULL BETWEEN wide AND general FROM mixed;
-- > error 1270
SELECT CONCAT(wide, general) = day FROM mixed;
-- > error 1267
SELECT CONCAT(wide, general) = 0, GREATEST(wide, general), FIELD(CONCAT(wide, general), 'éb') FROM mixed;
-- > | 1 | é | 1 |

-- Beside a TIME column, computed text is a time only if it reads as one.
CREATE TABLE clock (id INT PRIMARY KEY, span TIME, written VARCHAR(9), era YEAR, n INT, KEY (span));
-- > ok
INSERT INTO clock VALUES (1, '00:00:00', 'a', 2020, 20), (2, '01:00:00', '1:00', 2021, 2020), (3, NULL, NULL, NULL, NULL);
-- > ok affected=3
SET @word = 'a';
-- > ok
SELECT id, span = CONCAT('a', ''), span < @word, (SELECT 'a') > span, span IN (@word, 'b'), span BETWEEN CONCAT('0:30', '') AND CONCAT('2:00', ''), span = CONCAT('1:00', ''), span <=> CONCAT(NULL) FROM clock ORDER BY id;
-- > | 1 | 0 | 1 | 1 | 0 | 0 | 0 | 0 |
-- > | 2 | 0 | 1 | 1 | 0 | 1 | 1 | 0 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL | NULL | 1 |
SELECT id FROM clock WHERE span < CONCAT('a', '') ORDER BY id;
-- > | 1 |
-- > | 2 |
SELECT id FROM clock WHERE CONCAT('0:30', '') < span ORDER BY id;
-- > | 2 |
SELECT id FROM clock WHERE span = CONCAT('a', '');
-- > no rows

-- A column of an enclosing query is no constant, so it is not fitted to a TIME or a YEAR.
SELECT id, (SELECT COUNT(*) FROM clock c WHERE c.span = clock.written), (SELECT COUNT(*) FROM clock c WHERE c.era = clock.n) FROM clock ORDER BY id;
-- > | 1 | 0 | 0 |
-- > | 2 | 0 | 1 |
-- > | 3 | 0 | 0 |

-- JSON remembers that an integer was unsigned, and treats it as any other.
CREATE TABLE signs (document JSON);
-- > ok
INSERT INTO signs SELECT JSON_ARRAY(era, CAST(n AS UNSIGNED), n, 4294967296, CAST('4294967296' AS JSON)) FROM clock WHERE id = 1;
-- > ok affected=1
SELECT document, JSON_TYPE(document->'$[0]'), JSON_TYPE(document->'$[1]'), JSON_TYPE(document->'$[2]'), JSON_TYPE(document->'$[3]'), JSON_TYPE(document->'$[4]') FROM signs;
-- > | [2020, 20, 20, 4294967296, 4294967296] | UNSIGNED INTEGER | UNSIGNED INTEGER | INTEGER | INTEGER | UNSIGNED INTEGER |
SELECT document->'$[1]' = document->'$[2]', document->'$[0]' + 1, 2020 MEMBER OF (document), JSON_CONTAINS(document, '2020'), JSON_VALUE(document, '$[0]' RETURNING SIGNED) FROM signs;
-- > | 1 | 2021 | 1 | 1 | 2020 |

-- The escape character of LIKE has a say in the collation.
SELECT wide LIKE general ESCAPE '|' FROM mixed;
-- > error 1270
SELECT 'a' LIKE 'A' ESCAPE '|', 'a' LIKE 'A' ESCAPE '|' COLLATE utf8mb4_bin;
-- > | 1 | 0 |

-- An operator compares a TIME column with the time of day of a fixed date.
CREATE TABLE shifts (id INT PRIMARY KEY, starts TIME, planned DATETIME(6), clocked TIMESTAMP(3) NULL);
-- > ok
INSERT INTO shifts VALUES (1, '00:00:00', '2024-01-01', '2024-01-01'), (2, '10:00:00', '2024-01-02', '2024-01-03');
-- > ok affected=2
SELECT starts <= TIMESTAMP '2024-01-01 09:00:00', starts = DATE '2024-01-01', starts < CAST('2024-01-01 09:00:00' AS DATETIME), starts < NOW() - INTERVAL 3 DAY, starts BETWEEN TIMESTAMP '2024-01-01 00:00:00' AND TIMESTAMP '2024-01-01 09:00:00' FROM shifts ORDER BY id;
-- > | 1 | 1 | 1 | 0 | 0 |
-- > | 0 | 0 | 0 | 0 | 0 |

-- A TIMESTAMP that equals a DATETIME depends on it.
SELECT b.clocked, COUNT(*) FROM shifts a JOIN shifts b ON a.planned = b.clocked GROUP BY a.id;
-- > | 2024-01-01 00:00:00.000 | 1 |
