-- Operators group as in MySQL's grammar.
SELECT 1 XOR 1 AND 0, 2 * 3 ^ 1, 6 & 1 << 1, 1 = 1 || 2 = 3, BINARY 'a' = 'A', 1 | 2 & 0;
-- > | 1 | 4 | 2 | 1 | 0 | 1 |
SELECT -2 ^ 1, !1 + 1, NOT 1 + 1, 1--1, 7 DIV 2 MOD 2, 8 - 4 - 2, ~0 >> 63;
-- > | 18446744073709551615 | 1 | 0 | 2 | 1 | 2 | 1 |
SELECT 2 = 2 IN (1), 2 = 2 LIKE 1, 1 IS NULL = 0, NOT 0 IS TRUE, 1 BETWEEN 0 AND 2 BETWEEN 0 AND 1;
-- > | 0 | 0 | 1 | 1 | 0 |
SELECT 1 + @a := 2 OR 0;
-- > | 2 |
SELECT '2020-01-31' + INTERVAL (1) + 1 DAY, INTERVAL 1 MONTH + '2020-01-31', 1 + INTERVAL(5, 1, 9);
-- > | 2020-02-02 | 2020-02-29 | 2 |
SELECT 1 = NOT 1;
-- > error 1064
SELECT 1 IN (1) IN (1);
-- > error 1064
SELECT 1 LIKE 1 + 1;
-- > error 1064

-- Literals.
SELECT 'a' "b", 'it''s', 'q\'\"\q', '\%\_', HEX('\0\b\n\r\t\Z\\'), N'é';
-- > | ab | it's | q'"q | \x5c%\x5c_ | 00080A0D091A5C | é |
SELECT 0x4142, x'', HEX(0xABC), b'1000001', 0b1000010 + 0, _latin1 0xE9, HEX(_binary'é');
-- > | AB |  | 0ABC | A | 66 | é | C3A9 |
SELECT 007, .5, 1., 1.50, 15e-1, 18446744073709551615, 18446744073709551616, -9223372036854775808;
-- > | 7 | 0.5 | 1 | 1.50 | 1.5 | 18446744073709551615 | 18446744073709551616 | -9223372036854775808 |
SELECT DATE '2020-1-2', TIME '1:2', TIMESTAMP '2020-01-02 03:04:05.60', {d '2020-01-02'};
-- > | 2020-01-02 | 01:02:00 | 2020-01-02 03:04:05.60 | 2020-01-02 |
SELECT x'1';
-- > error 1064
SELECT 1e400;
-- > error 1367
SELECT _utf8mb4 0xFF;
-- > error 1300

-- Comments.
SELECT 1 /* + 2 */ /*! + 4 */ /*!80000 + 8 */ /*!99999 + 16 */ # + 32
  + 64 -- + 128
  + 256;
-- > | 333 |
SELECT /*+ MAX_EXECUTION_TIME(10000) */ 1;
-- > | 1 |
/* nothing else */;
-- > ok
/*!40101 SET @b = 3 */;
-- > ok
SELECT @b;
-- > | 3 |

-- Names: digits may start one, and a dot or quotes free a reserved word.
CREATE TABLE t (1a INT, 1e INT, `rank` INT, `a``b` INT, date INT, j JSON);
-- > ok
INSERT t VALUE (1, 2, 3, 4, 5, '{"n": 6}');
-- > ok affected=1
SELECT 1a, t.1e, t.rank, `a``b`, date, j->'$.n' + 1, 1 + j->>'$.n' FROM t;
-- > | 1 | 2 | 3 | 4 | 5 | 7 | 7 |
SELECT rank FROM t;
-- > error 1064
SELECT 1a 'text', 1e alias FROM t ORDER BY alias;
-- > | 1 | 2 |
SELECT * FROM `t `;
-- > error 1103

-- Parentheses around queries.
((SELECT 2) UNION (SELECT 1)) ORDER BY 1 LIMIT 1;
-- > | 1 |
SELECT ((SELECT 1) + 1), 2 IN ((SELECT 1) UNION (SELECT 2)), 2 IN ((SELECT 1), 2);
-- > | 2 | 1 | 1 |
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3;
-- > | 1 |
SELECT * FROM (((SELECT 1))) d;
-- > | 1 |
SELECT * FROM (SELECT 1);
-- > error 1248

-- The SQL mode changes how text is read.
SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE';
-- > ok
SELECT "rank", 1 || 2 * 2, LENGTH('\n'), NOT 1 BETWEEN -1 AND 2 FROM t;
-- > | 3 | 24 | 2 | 1 |
