-- Equality and order
SELECT 'ZURICH' = 'Zürich', 'ß' = 'ss', 'æ' = 'AE', 'a' = 'a ', 'a\0' = 'a', '😀' = '😁', '가' = '㉮', '_' < '0', '9' < 'a';
-- > | 1 | 1 | 1 | 0 | 1 | 0 | 1 | 1 | 1 |
SELECT 'ß' = 's' COLLATE utf8mb4_general_ci, 'ß' = 'ss' COLLATE utf8mb4_unicode_ci, '😀' = '😁' COLLATE utf8mb4_unicode_ci, 'a' = 'a ' COLLATE utf8mb4_bin, 'a' = 'a ' COLLATE utf8mb4_0900_bin, 'a\t' < 'a' COLLATE utf8mb4_general_ci;
-- > | 1 | 1 | 1 | 1 | 0 | 1 |

-- LIKE goes character by character, and does not pad
SELECT 'Zürich' LIKE 'zu%', 'ß' LIKE 'ss', 'ß' LIKE '_', 'a ' LIKE 'a' COLLATE utf8mb4_general_ci, '가' LIKE '㉮', 'A' LIKE 'a' COLLATE utf8mb4_bin, 'é' LIKE x'5F5F', '5%' LIKE '5|%' ESCAPE '|', 'a\\' LIKE 'a\\';
-- > | 1 | 0 | 1 | 0 | 0 | 0 | 1 | 1 | 1 |

-- Indexes order, match and refuse as comparisons do
CREATE TABLE words (
  id INT PRIMARY KEY,
  modern VARCHAR(9),
  general VARCHAR(9) COLLATE utf8mb4_general_ci,
  uca VARCHAR(9) COLLATE utf8mb4_unicode_ci,
  exact VARCHAR(9) COLLATE utf8mb4_bin,
  swedish VARCHAR(9) CHARACTER SET latin1,
  KEY (modern), KEY (general), KEY (uca DESC), KEY (exact), KEY (swedish)
);
-- > ok
INSERT INTO words (id, modern) VALUES (1, 'a'), (2, 'a  '), (3, 'a\t'), (4, 'a \t'), (5, 'a b'), (6, 'Å'), (7, 'z'), (8, 'ß'), (9, 'ss'), (10, 'S'), (11, ''), (12, '€'), (13, 'é');
-- > ok affected=13
UPDATE words SET general = modern, uca = modern, exact = modern, swedish = modern;
-- > ok affected=13
SELECT GROUP_CONCAT(id ORDER BY modern, id), GROUP_CONCAT(id ORDER BY general, id), GROUP_CONCAT(id ORDER BY uca, id), GROUP_CONCAT(id ORDER BY exact, id), GROUP_CONCAT(id ORDER BY swedish, id) FROM words;
-- > | 11,12,1,6,3,4,2,5,13,10,8,9,7 | 11,3,4,1,2,6,5,13,8,10,9,7,12 | 11,12,3,4,1,2,6,5,13,10,8,9,7 | 11,10,3,4,1,2,5,9,7,6,8,13,12 | 11,3,4,1,2,5,13,10,9,7,6,12,8 |
SELECT COUNT(DISTINCT modern), COUNT(DISTINCT general), COUNT(DISTINCT uca), COUNT(DISTINCT exact), COUNT(DISTINCT swedish) FROM words;
-- > | 11 | 10 | 10 | 12 | 12 |
SELECT id FROM words FORCE INDEX (modern) WHERE modern = 'SS';
-- > | 8 |
-- > | 9 |
SELECT id FROM words FORCE INDEX (general) WHERE general = 'A';
-- > | 1 |
-- > | 2 |
-- > | 6 |
SELECT id FROM words FORCE INDEX (uca) WHERE uca < 'a';
-- > | 11 |
-- > | 12 |
-- > | 3 |
-- > | 4 |
-- Row 4 matches too, but MySQL's index range misses it.
SELECT id FROM words FORCE INDEX (exact) WHERE exact LIKE 'a %' AND id <> 4;
-- > | 2 |
-- > | 5 |
SELECT id FROM words FORCE INDEX (general) WHERE general LIKE 'A%';
-- > | 1 |
-- > | 2 |
-- > | 3 |
-- > | 4 |
-- > | 5 |
-- > | 6 |
SELECT id FROM words FORCE INDEX (swedish) WHERE swedish > 'z';
-- > | 12 |
-- > | 6 |
-- > | 8 |

CREATE TABLE names (name VARCHAR(9) PRIMARY KEY, padded VARCHAR(9) COLLATE utf8mb4_general_ci UNIQUE);
-- > ok
INSERT INTO names VALUES ('Zoë', 'a'), ('Zoë ', 'b');
-- > ok affected=2
INSERT INTO names VALUES ('ZOE', 'c');
-- > error 1062
INSERT INTO names VALUES ('Max', 'A ');
-- > error 1062

-- A character set limits what a column holds
CREATE TABLE limited (western VARCHAR(9) CHARACTER SET latin1, basic VARCHAR(9) CHARACTER SET utf8mb3, plain VARCHAR(9) CHARACTER SET ascii);
-- > ok
INSERT INTO limited VALUES ('€é', '中', 'a');
-- > ok affected=1
INSERT INTO limited (western) VALUES ('中');
-- > error 1366
INSERT INTO limited (basic) VALUES ('😀');
-- > error 1366
INSERT INTO limited (plain) VALUES ('é');
-- > error 1366
SELECT western, HEX(western), basic, HEX(basic), CONVERT(basic USING latin1) FROM limited;
-- > | €é | 80E9 | 中 | E4B8AD | ? |
