-- Text and binary columns: lengths, padding and character sets.
CREATE TABLE t (id INT PRIMARY KEY, fixed_text CHAR(3), varying_text VARCHAR(3), fixed_bytes BINARY(3), varying_bytes VARBINARY(3));
-- > ok
INSERT INTO t VALUES (1, 'a ', 'a ', 'a ', 'a '), (2, '😀é€', '😀é€', '€', 'é'), (3, 12, 1.5, 1, -1), (4, '', '', '', '');
-- > ok affected=4
INSERT INTO t (id, fixed_text, varying_text) VALUES (5, 'abc   ', 'ab    ');
-- > ok affected=1
SHOW WARNINGS;
-- > | Note | 1265 | Data truncated for column 'varying_text' at row 1 |
INSERT INTO t (id, fixed_text) VALUES (6, 'abcd');
-- > error 1406
SHOW WARNINGS;
-- > | Error | 1406 | Data too long for column 'fixed_text' at row 1 |
INSERT INTO t (id, varying_text) VALUES (6, 1234);
-- > error 1406
INSERT INTO t (id, fixed_bytes) VALUES (6, 'abc ');
-- > error 1406
INSERT INTO t (id, varying_bytes) VALUES (6, '😀');
-- > error 1406
INSERT IGNORE INTO t VALUES (6, 'ab cd', 'éééé', 'abcd', 'éé');
-- > ok affected=1
SHOW WARNINGS;
-- > | Warning | 1265 | Data truncated for column 'fixed_bytes' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'fixed_text' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'varying_bytes' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'varying_text' at row 1 |
SELECT * FROM t ORDER BY id;
-- > | 1 | a | a\x20 | a \x00 | a\x20 |
-- > | 2 | 😀é€ | 😀é€ | € | é |
-- > | 3 | 12 | 1.5 | 1\x00\x00 | -1 |
-- > | 4 |  |  | \x00\x00\x00 |  |
-- > | 5 | abc | ab\x20 | NULL | NULL |
-- > | 6 | ab | ééé | abc | é\xc3 |
SELECT id FROM t WHERE fixed_bytes = 'a ';
-- > no rows
SELECT id FROM t WHERE fixed_bytes = 'a \0';
-- > | 1 |

-- TEXT counts bytes, and is cut between characters.
CREATE TABLE large (id INT PRIMARY KEY, words TINYTEXT, data TINYBLOB);
-- > ok
INSERT INTO large VALUES (1, REPEAT('é', 127), REPEAT('a', 255));
-- > ok affected=1
INSERT INTO large VALUES (2, REPEAT('é', 128), '');
-- > error 1406
INSERT INTO large VALUES (2, '', REPEAT('a', 256));
-- > error 1406
INSERT IGNORE INTO large VALUES (2, REPEAT('é', 128), REPEAT('é', 128));
-- > ok affected=1
SELECT id, LENGTH(words), CHAR_LENGTH(words), LENGTH(data) FROM large ORDER BY id;
-- > | 1 | 254 | 127 | 255 |
-- > | 2 | 254 | 127 | 255 |

CREATE TABLE repertoires (id INT PRIMARY KEY, western VARCHAR(9) CHARSET latin1, basic VARCHAR(9) CHARSET utf8mb3, plain VARCHAR(9) CHARSET ascii, complete VARCHAR(9));
-- > ok
INSERT INTO repertoires VALUES (1, 'é€', 'Ж€', 'abc', x'F09F9880'), (2, x'E980', x'C3A9', x'61', _latin1 x'E9');
-- > ok affected=2
INSERT INTO repertoires (id, western) VALUES (3, 'aЖb');
-- > error 1366
SHOW WARNINGS;
-- > | Error | 1366 | Incorrect string value: '\x5cxD0\x5cx96b' for column 'western' at row 1 |
INSERT INTO repertoires (id, basic) VALUES (3, 'a😀bcdef');
-- > error 1366
SHOW WARNINGS;
-- > | Error | 1366 | Incorrect string value: '\x5cxF0\x5cx9F\x5cx98\x5cx80bc...' for column 'basic' at row 1 |
INSERT INTO repertoires (id, plain) VALUES (3, 'é');
-- > error 1366
INSERT INTO repertoires (id, complete) VALUES (3, x'61FF62');
-- > error 1366
INSERT IGNORE INTO repertoires VALUES (3, 'aЖb', 'a😀b', 'aéb', x'61FF62');
-- > ok affected=1
SHOW WARNINGS;
-- > | Warning | 1366 | Incorrect string value: '\x5cxC3\x5cxA9b' for column 'plain' at row 1 |
-- > | Warning | 1366 | Incorrect string value: '\x5cxD0\x5cx96b' for column 'western' at row 1 |
-- > | Warning | 1366 | Incorrect string value: '\x5cxF0\x5cx9F\x5cx98\x5cx80b' for column 'basic' at row 1 |
-- > | Warning | 1366 | Incorrect string value: '\x5cxFFb' for column 'complete' at row 1 |
SELECT * FROM repertoires ORDER BY id;
-- > | 1 | é€ | Ж€ | abc | 😀 |
-- > | 2 | é€ | é | a | é |
-- > | 3 | a?b | a?b | a?b | a |
SELECT HEX(western), LENGTH(western), CAST(western AS BINARY) FROM repertoires WHERE id = 1;
-- > | E980 | 2 | \xe9\x80 |
SELECT CAST(x'FF' AS CHAR), CAST('aЖ' AS CHAR CHARSET latin1);
-- > | NULL | a? |

-- A double gives up digits to fit, but never its magnitude.
CREATE TABLE narrow (id INT PRIMARY KEY, s VARCHAR(5));
-- > ok
INSERT INTO narrow VALUES (1, 3.14159265e0), (2, -3.14159e0), (3, 123456789e0), (4, 0.00123456e0), (5, 1e100), (6, 1e-16);
-- > ok affected=6
INSERT INTO narrow VALUES (7, -1e308);
-- > error 1406
SELECT * FROM narrow ORDER BY id;
-- > | 1 | 3.142 |
-- > | 2 | -3.14 |
-- > | 3 | 1.2e8 |
-- > | 4 | 0.001 |
-- > | 5 | 1e100 |
-- > | 6 | 1e-16 |

CREATE TABLE documents (id INT PRIMARY KEY, document JSON);
-- > ok
INSERT INTO documents VALUES (1, '{"b":1,  "a":[1.0,null]}'), (2, '"text"'), (3, 'null'), (4, NULL), (5, CAST(7 AS JSON));
-- > ok affected=5
INSERT INTO documents VALUES (6, '[1,');
-- > error 3140
SHOW WARNINGS;
-- > | Error | 3140 | Invalid JSON text: "Invalid value." at position 3 in value for column 'documents.document'. |
INSERT IGNORE INTO documents VALUES (6, '');
-- > error 3140
INSERT INTO documents VALUES (6, 7);
-- > error 3140
SHOW WARNINGS;
-- > | Error | 3140 | Invalid JSON text: "not a JSON text, may need CAST" at position 0 in value for column 'documents.document'. |
INSERT INTO documents VALUES (6, x'31');
-- > error 3144
SELECT * FROM documents ORDER BY id;
-- > | 1 | {"a": [1.0, null], "b": 1} |
-- > | 2 | "text" |
-- > | 3 | null |
-- > | 4 | NULL |
-- > | 5 | 7 |
