-- Joining
SELECT CONCAT('a', 1, 2.50, 1e3, DATE '2024-01-02'), CONCAT('a', NULL), CONCAT('é', x'FF'), CONCAT('');
-- > | a12.5010002024-01-02 | NULL | é\xff |  |
SELECT CONCAT_WS(',', 'a', NULL, '', 2), CONCAT_WS(NULL, 'a'), CONCAT_WS('-', NULL, NULL);
-- > | a,,2 | NULL |  |
SELECT CONCAT();
-- > error 1582
SELECT REPEAT('aé', 3), REPEAT('a', 0), REPEAT('a', -1), REPEAT('', 18446744073709551615), SPACE(2), SPACE(-1);
-- > | aéaéaé |  |  |  | \x20\x20 |  |
SELECT SPACE(4000000000), LPAD('a', 4000000000, 'b'), RPAD('a', 18446744073709551615, 'b');
-- > | NULL | NULL | NULL |
SELECT REPEAT('ab', 18446744073709551615);
-- > | NULL |
SHOW WARNINGS;
-- > | Warning | 1301 | Result of repeat() was larger than max_allowed_packet (67108864) - truncated |
SELECT REPLACE(REPEAT('a', 100000), 'a', REPEAT('b', 100000));
-- > | NULL |
SELECT LPAD('é', 4, 'äb'), RPAD('é', 4, 'äb'), LPAD('héllo', 2, 'x'), LPAD('a', -1, 'x'), LPAD('a', 3, ''), RPAD('a', 3, ''), RPAD('ab', 1, ''), LPAD(7, 3, 0), LPAD('a', 0, 'x');
-- > | äbäé | éäbä | hé | NULL |  |  | a | 007 |  |
SELECT LPAD(x'C3A9', 3, 'x'), RPAD('é', 3, x'41');
-- > | xé | éAA |
SELECT ELT(2, 'a', 'b'), ELT(0, 'a'), ELT(3, 'a', 'b'), ELT(NULL, 'a'), ELT(1, 'a', NULL), ELT(1.5, 1, 2);
-- > | b | NULL | NULL | NULL | a | 2 |
SELECT MAKE_SET(5, 'a', 'b', 'c'), MAKE_SET(7, 'a', NULL, ''), MAKE_SET(0, 'a'), MAKE_SET(NULL, 'a'), MAKE_SET(-1, '', 'b');
-- > | a,c | a, |  | NULL | ,b |
SELECT EXPORT_SET(5, 'Y', 'N', ',', 4), EXPORT_SET(6, '1', '0', '', 0), LENGTH(EXPORT_SET(1, '1', '0')), EXPORT_SET(-2, '1', '0', '', -1);
-- > | Y,N,Y,N |  | 127 | 0111111111111111111111111111111111111111111111111111111111111111 |

-- Measuring
SELECT LENGTH('é😀'), OCTET_LENGTH(12.50), BIT_LENGTH('é'), CHAR_LENGTH('é😀'), CHARACTER_LENGTH(x'C3A9'), LENGTH(NULL), LENGTH(CONVERT('é€' USING latin1));
-- > | 6 | 5 | 16 | 2 | 2 | NULL | 2 |
SELECT ASCII(''), ASCII('é'), ASCII(2), ORD('é'), ORD('😀x'), ORD(''), ORD(x'C3A9'), ORD(CONVERT('€' USING latin1));
-- > | 0 | 195 | 50 | 50089 | 4036991104 | 0 | 195 | 128 |

-- Case
SELECT UPPER('straße é ǆ ÿ µ ŉ ᾳ'), LOWER('ÉΣ ΑΣ İ ẞ Ǆ'), UCASE(x'61'), LCASE('A'), UPPER(1e3);
-- > | STRAßE É Ǆ Ÿ Μ ŉ ᾼ | éσ ασ i ß ǆ | a | a | 1000 |
SELECT UPPER(CONVERT('éÿµšœ' USING latin1)), LOWER(CONVERT('ÉŸŠ' USING latin1)), UPPER('𐐨ა'), UPPER('𐐨é' COLLATE utf8mb4_general_ci);
-- > | Éÿµšœ | éŸŠ | 𐐀ა | 𐐨É |

-- Cutting
SELECT SUBSTRING('héllo', 2), SUBSTRING('héllo', -4, 2), SUBSTR('héllo', 0), MID('héllo', 2, 0), SUBSTRING('héllo', -6), SUBSTRING('héllo', 6), SUBSTRING('héllo', 2, -1);
-- > | éllo | él |  |  |  |  |  |
SELECT SUBSTRING('héllo' FROM 2 FOR 2), SUBSTRING(x'C3A941', 2, 1), SUBSTRING('abc', 18446744073709551615), SUBSTRING('abc', 2, 18446744073709551615), SUBSTRING(12345, 2.5, '2');
-- > | él | \xa9 |  | bc | 34 |
SELECT LEFT('héllo', 2), LEFT('a', -1), LEFT('a', 9), RIGHT('héllo', 4), RIGHT('a', 0), RIGHT('ab', 18446744073709551615), RIGHT(x'C3A9', 1);
-- > | hé |  | a | éllo |  | ab | \xa9 |
SELECT SUBSTRING_INDEX('a.b.c', '.', 2), SUBSTRING_INDEX('a.b.c', '.', -2), SUBSTRING_INDEX('a.b', '.', 5), SUBSTRING_INDEX('a.b', '.', -5), SUBSTRING_INDEX('a.b', '', 1), SUBSTRING_INDEX('a.b', '.', 0), SUBSTRING_INDEX('aXb', 'x', 1);
-- > | a.b | b.c | a.b | a.b |  |  | aXb |
SELECT SUBSTRING_INDEX('aaaaa', 'aa', 2), SUBSTRING_INDEX('aaaaa', 'aa', -1), SUBSTRING_INDEX(x'6161616161', 'aa', -1), SUBSTRING_INDEX(CONVERT('aaaaa' USING latin1), 'aa', -1);
-- > | aa | a |  |  |
SELECT TRIM('  a b  '), LTRIM('  a '), RTRIM(' a\t '), TRIM(LEADING 'xy' FROM 'xyxyxa'), TRIM(TRAILING 'é' FROM 'éaéé'), TRIM('x' FROM 'xXax'), TRIM(BOTH FROM ' a '), TRIM('' FROM ' a'), TRIM(NULL FROM 'a'), TRIM('aa' FROM 'aaa');
-- > | a b | a\x20 | \x20a\x09 | xa | éa | Xa | a | \x20a | NULL | a |
SELECT INSERT('héllo', 2, 2, 'XY'), INSERT('abc', 0, 1, 'X'), INSERT('abc', 4, 1, 'X'), INSERT('abc', 2, -1, 'X'), INSERT('abc', 3, 9, 'X'), INSERT('abc', 1, 0, 'X'), INSERT('', 1, 0, 'X'), INSERT('é', 2, 0, 'X');
-- > | hXYlo | abc | abc | aX | abX | Xabc |  | éX |
SELECT REPLACE('aAbaa', 'a', 'é'), REPLACE('aaa', 'aa', ''), REPLACE('a', '', 'x'), REPLACE(121, 1, 3), REPLACE('é', x'C3A9', 'x'), REVERSE('aé😀'), REVERSE(x'C3A9');
-- > | éAbéé | a | a | 323 | x | 😀éa | \xa9\xc3 |
SELECT REPLACE('é', x'A9', 'x');
-- > error 3854
SELECT REPLACE(_latin1 'a?', '中', 'x');
-- > error 3854
SELECT CHARSET(REPLACE('a', x'61', 'b')), CHARSET(TRIM(x'61' FROM 'a')), CHARSET(LPAD('a', 2, x'61')), CHARSET(INSERT('a', 1, 1, x'61')), CHARSET(SUBSTRING_INDEX('a', x'61', 1)), CHARSET(REPLACE(_latin1 'a', 'a' COLLATE utf8mb4_bin, 'b'));
-- > | utf8mb4 | utf8mb4 | utf8mb4 | utf8mb4 | utf8mb4 | latin1 |

-- Searching
SELECT LOCATE('L', 'héllo'), LOCATE('l', 'héllo', 4), LOCATE('x', 'abc'), LOCATE('', 'abc'), LOCATE('', 'abc', 4), LOCATE('', 'abc', 5), LOCATE('a', 'abc', 0), LOCATE('é', 'eé'), LOCATE('a', 'a', NULL);
-- > | 3 | 4 | 0 | 1 | 4 | 0 | 0 | 1 | NULL |
SELECT INSTR('héllo', 'È'), INSTR('héllo', 'e'), INSTR('aB', x'62'), INSTR(x'C3A962', 'b'), POSITION('b' IN 'aB'), INSTR('aB' COLLATE utf8mb4_bin, 'b'), INSTR(CONVERT('xé' USING latin1), 'E'), INSTR('aB', 'b' COLLATE utf8mb4_bin);
-- > | 2 | 0 | 2 | 3 | 2 | 0 | 2 | 2 |
SELECT FIELD('B', 'a', 'b'), FIELD('x', 'a'), FIELD(NULL, NULL), FIELD(2, 1, 2.0), FIELD('2', 1, 2), FIELD('a', NULL, 'a'), FIELD('1.0', '1', 1), FIELD(9007199254740993, 9007199254740992, 9007199254740993);
-- > | 2 | 0 | 0 | 2 | 2 | 2 | 1 | 2 |
SELECT FIND_IN_SET('É', 'a,e'), FIND_IN_SET('', ''), FIND_IN_SET('', 'a,,b'), FIND_IN_SET('', 'a,'), FIND_IN_SET('a,b', 'a,b'), FIND_IN_SET(2, '1,2'), FIND_IN_SET(NULL, 'a'), FIND_IN_SET('a' COLLATE utf8mb4_bin, 'a ,a'), FIND_IN_SET('a', 'b, a');
-- > | 2 | 0 | 2 | 2 | 0 | 2 | NULL | 2 | 0 |
SELECT STRCMP('a', 'B'), STRCMP('é', 'E'), STRCMP('a ', 'a'), STRCMP('a ' COLLATE utf8mb4_bin, 'a'), STRCMP(x'61', 'B'), STRCMP(10, 9), STRCMP(NULL, 'a');
-- > | -1 | 0 | 1 | 0 | 1 | -1 | NULL |

-- Encoding
SELECT HEX('é'), HEX(255), HEX(-1), HEX(2.5), HEX(2.5e0), HEX(-1.5), HEX(1e30), HEX(''), HEX(x'00FF'), HEX(CONVERT('é' USING latin1)), HEX(DATE '2024-01-02'), HEX(99999999999999999999999);
-- > | C3A9 | FF | FFFFFFFFFFFFFFFF | 3 | 2 | FFFFFFFFFFFFFFFE | 7FFFFFFFFFFFFFFF |  | 00FF | E9 | 323032342D30312D3032 | 7FFFFFFFFFFFFFFF |
SELECT UNHEX('c3A9'), UNHEX('141'), UNHEX(''), UNHEX(41), UNHEX('4g');
-- > | é | \x01A |  | A | NULL |
SHOW WARNINGS;
-- > | Warning | 1411 | Incorrect string value: ''4g'' for function unhex |
SELECT TO_BASE64('é'), TO_BASE64(REPEAT('a', 58)), TO_BASE64(''), FROM_BASE64('w6k='), FROM_BASE64(' w6\nk= '), FROM_BASE64('w6k'), FROM_BASE64('w6l='), FROM_BASE64('!'), FROM_BASE64('YQ==YQ=='), FROM_BASE64('');
-- > | w6k= | YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFh\x0aYQ== |  | é | é | NULL | é | NULL | NULL |  |
SELECT CHAR(77, 121.4, '83'), CHAR(256, NULL, 0), CHAR(-1), CHAR(4294967361), CHAR(50089 USING utf8mb4), CHAR(233 USING latin1), CHAR(NULL), CHAR(97, 255 USING utf8mb4);
-- > | MyS | \x01\x00\x00 | \xff\xff\xff\xff | A | é | é |  | NULL |
SHOW WARNINGS;
-- > | Warning | 1300 | Invalid utf8mb4 character string: 'FF' |
SELECT QUOTE('a''b\\c\0\Z"\n'), QUOTE(NULL), QUOTE(NULL) IS NULL, QUOTE(1), QUOTE('é'), QUOTE(x'41'), CHARSET(QUOTE(x'41'));
-- > | 'a\x5c'b\x5c\x5cc\x5c0\x5cZ"\x0a' | \x4eULL | 0 | '1' | 'é' | 'A' | utf8mb4 |
SELECT FORMAT(1234567.891, 2), FORMAT(-1234.5, 0), FORMAT(0.5, 3), FORMAT(123, -1), FORMAT('1234.565', 2), FORMAT(1e20, 1), FORMAT(-0.001, 2), FORMAT(-0.001e0, 2), FORMAT(2.5e0, 0), FORMAT(1, 40), FORMAT(NULL, 1), FORMAT(18446744073709551615, 0), FORMAT(999.999, 2);
-- > | 1,234,567.89 | -1,235 | 0.500 | 123 | 1,234.56 | 100,000,000,000,000,000,000.0 | 0.00 | -0.00 | 2 | 1.000000000000000000000000000000 | NULL | 18,446,744,073,709,551,615 | 1,000.00 |
SELECT FORMAT(1234567.891, 2, 'en_US'), FORMAT(1234567.891, 2, 'de_DE'), FORMAT(1234.5, 1, NULL);
-- > | 1,234,567.89 | 1.234.567,89 | 1,234.5 |
SELECT SOUNDEX('Robert'), SOUNDEX('Tymczak'), SOUNDEX('Quadratically'), SOUNDEX(''), SOUNDEX('12'), SOUNDEX('éclair'), SOUNDEX(' a-b'), SOUNDEX('Pfister'), SOUNDEX('bébé');
-- > | R163 | T520 | Q36324 |  |  | é246 | A100 | P236 | B000 |
SELECT HEX(WEIGHT_STRING('aÉß')), HEX(WEIGHT_STRING('aé' COLLATE utf8mb4_general_ci)), HEX(WEIGHT_STRING(x'00FF')), WEIGHT_STRING(NULL);
-- > | 1C471CAA1E711E71 | 00410045 | 00FF | NULL |
SELECT CHARSET('a'), CHARSET(1), CHARSET(NULL), CHARSET(CONCAT(1)), COLLATION(_latin1 'a'), COLLATION(JSON_ARRAY()), COLLATION(NOW()), COERCIBILITY('a'), COERCIBILITY(1), COERCIBILITY(NULL), COERCIBILITY('a' COLLATE utf8mb4_bin);
-- > | utf8mb4 | binary | binary | utf8mb4 | latin1_swedish_ci | utf8mb4_bin | binary | 4 | 5 | 6 | 0 |

-- Regular expressions
SELECT 'Abc' REGEXP '^a', 'Abc' COLLATE utf8mb4_bin REGEXP '^a', 'é' RLIKE 'e', 'a' NOT REGEXP 'b', NULL REGEXP 'a', 123 REGEXP '^[0-9]+$', 'é' REGEXP '^[[:alpha:]]$', 'a b' REGEXP '\\bb', x'41' REGEXP x'61';
-- > | 1 | 0 | 0 | 1 | NULL | 1 | 1 | 1 | 0 |
SELECT REGEXP_LIKE('A', 'a', 'c'), REGEXP_LIKE('A', 'a', 'ci'), REGEXP_LIKE('a\nb', 'a.b'), REGEXP_LIKE('a\nb', 'a.b', 'n'), REGEXP_LIKE('a\nb', '^b', 'm'), REGEXP_LIKE('a\rb', 'a.b'), REGEXP_LIKE('a\rb', 'a.b', 'u'), REGEXP_LIKE('a', 'a', NULL);
-- > | 0 | 1 | 0 | 1 | 1 | 0 | 1 | NULL |
SELECT 'a\n' REGEXP 'a$', 'a<b' REGEXP 'a\\<b', 'a.b' REGEXP '^\\Qa.b\\E$', 'a]' REGEXP 'a]', '-' REGEXP '[a\\-z]', ']' REGEXP '[]a]', 'é' REGEXP '\\w', 'a b' REGEXP 'a\\hb', 'É' REGEXP 'é', '+' REGEXP '[[:punct:]]', 'b' REGEXP '[^[:digit:]a]', 'a-.' REGEXP '^[\\w-.]+$';
-- > | 1 | 1 | 1 | 1 | 1 | 1 | 1 | 1 | 1 | 0 | 1 | 1 |
SELECT REGEXP_INSTR('é dog dog', 'dog'), REGEXP_INSTR('é dog dog', 'dog', 4), REGEXP_INSTR('é dog dog', 'dog', 1, 2, 1), REGEXP_INSTR('a', 'b'), REGEXP_INSTR('ab', '^b', 2), REGEXP_INSTR('aa', 'a', 1, 0), REGEXP_INSTR('', 'a*');
-- > | 3 | 7 | 10 | 0 | 2 | 1 | 1 |
SELECT REGEXP_SUBSTR('é12 345', '[0-9]+'), REGEXP_SUBSTR('é12 345', '[0-9]+', 3), REGEXP_SUBSTR('é12 345', '[0-9]+', 1, 2), REGEXP_SUBSTR('a', 'b'), REGEXP_SUBSTR('ab', '^b', 2), REGEXP_SUBSTR('a', 'a', 2), REGEXP_SUBSTR('ab', 'b*', 1, 3);
-- > | 12 | 2 | 345 | NULL | NULL | NULL |  |
SELECT REGEXP_REPLACE('a b c', ' ', '-'), REGEXP_REPLACE('a b c', '[a-z]', 'X', 2), REGEXP_REPLACE('a b c', '[a-z]', 'X', 1, 2), REGEXP_REPLACE('ab', '(a)(b)', '$2$1x\\$$0'), REGEXP_REPLACE('abc', 'b*', '-'), REGEXP_REPLACE('', 'a*', 'x'), REGEXP_REPLACE('a', 'a', 'b', 2), REGEXP_REPLACE('ab', '(?<n>a)', '${n}$10');
-- > | a-b-c | a X X | a X c | bax$ab | -a--c- |  | a | aa0b |
SELECT REGEXP_REPLACE('a\nb\n', '^', '>', 1, 0, 'm'), REGEXP_REPLACE('a \n', ' +$', ''), REGEXP_REPLACE('a\n', '$', 'x');
-- > | >a\x0a>b\x0a | a\x0a | ax\x0ax |
SELECT REGEXP_LIKE('a', '');
-- > error 3685
SELECT REGEXP_LIKE('a', '(');
-- > error 3691
SELECT REGEXP_LIKE('a', '[a');
-- > error 3696
SELECT REGEXP_LIKE('a', '*');
-- > error 3688
SELECT REGEXP_LIKE('a', 'a{2,1}');
-- > error 3693
SELECT REGEXP_LIKE('a', 'a{');
-- > error 3692
SELECT REGEXP_LIKE('a', '[z-a]');
-- > error 3697
SELECT REGEXP_LIKE('a', 'a\\');
-- > error 3689
SELECT REGEXP_LIKE('a', 'a', 'x');
-- > error 1210
SELECT REGEXP_LIKE('a', x'61');
-- > error 3995
SELECT REGEXP_LIKE('a', CAST('a' AS BINARY));
-- > error 3995
SELECT REGEXP_INSTR('a', 'a', 2);
-- > error 3686
SELECT REGEXP_INSTR('a', 'a', 0);
-- > error 3686
SELECT REGEXP_INSTR('a', 'a', 1, 1, 2);
-- > error 1210
SELECT REGEXP_SUBSTR('a', 'a', 3);
-- > error 3686
SELECT REGEXP_SUBSTR('a', 'a', 0);
-- > error 1583
SELECT REGEXP_REPLACE('a', 'a', 'b', 0);
-- > error 1583
SELECT REGEXP_REPLACE('a', 'a', '$1');
-- > error 3686
SELECT REGEXP_REPLACE('a', 'a', '$x');
-- > error 3887

-- Columns
CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20), town VARCHAR(20) CHARACTER SET latin1, tag VARBINARY(8), size ENUM('small', 'large'), days SET('mon', 'tue'), flags BIT(12));
-- > ok
INSERT INTO people VALUES (1, 'Zoë Ng', 'Zürich', x'00FF', 'large', 'mon,tue', 258), (2, NULL, 'Köln', '', 'small', '', 0);
-- > ok affected=2
SELECT CONCAT_WS('/', name, town, size), LENGTH(town), HEX(town), HEX(tag), HEX(size), HEX(flags), LENGTH(flags), UPPER(size), FIND_IN_SET('tue', days), FIELD(size, 'small', 'large') FROM people ORDER BY id;
-- > | Zoë Ng/Zürich/large | 6 | 5AFC72696368 | 00FF | 6C61726765 | 102 | 2 | LARGE | 2 | 2 |
-- > | Köln/small | 4 | 4BF66C6E |  | 736D616C6C | 0 | 2 | SMALL | 0 | 1 |
SELECT id FROM people WHERE town REGEXP LEFT(name, 1);
-- > | 1 |
SELECT COLLATION(CONCAT(name, town)), COLLATION(LEFT(town, 1)), COLLATION(CONCAT(town, tag)), COLLATION(HEX(town)), COERCIBILITY(UPPER(name)) FROM people WHERE id = 1;
-- > | utf8mb4_0900_ai_ci | latin1_swedish_ci | binary | utf8mb4_0900_ai_ci | 2 |
UPDATE people SET name = REPEAT('ab', 4000000000);
-- > error 1301

SELECT _latin1'a' COLLATE latin1_general_cs REGEXP 'A', _latin1'a' COLLATE latin1_general_ci REGEXP 'A';
-- > | 0 | 1 |
