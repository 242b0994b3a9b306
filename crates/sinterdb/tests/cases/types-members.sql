-- ENUM and SET: labels, numbers and order.
CREATE TABLE sizes (id INT PRIMARY KEY, size ENUM('small', 'large', '1'), KEY (size));
-- > ok
INSERT INTO sizes VALUES (1, 'LARGE'), (2, 'small  '), (3, 1), (4, '1'), (5, '2'), (6, 'lárge'), (7, NULL);
-- > ok affected=7
INSERT INTO sizes VALUES (8, 'medium');
-- > error 1265
SHOW WARNINGS;
-- > | Error | 1265 | Data truncated for column 'size' at row 1 |
INSERT INTO sizes VALUES (8, '');
-- > error 1265
INSERT INTO sizes VALUES (8, 0);
-- > error 1265
INSERT INTO sizes VALUES (8, 4);
-- > error 1265
INSERT INTO sizes VALUES (8, ' small');
-- > error 1265
INSERT IGNORE INTO sizes VALUES (8, 'medium');
-- > ok affected=1
SHOW WARNINGS;
-- > | Warning | 1265 | Data truncated for column 'size' at row 1 |
SELECT id, size, size + 0 FROM sizes ORDER BY size, id;
-- > | 7 | NULL | NULL |
-- > | 8 |  | 0 |
-- > | 2 | small | 1 |
-- > | 3 | small | 1 |
-- > | 1 | large | 2 |
-- > | 5 | large | 2 |
-- > | 6 | large | 2 |
-- > | 4 | 1 | 3 |
SELECT id FROM sizes WHERE size = 'large';
-- > | 1 |
-- > | 5 |
-- > | 6 |
SELECT id FROM sizes WHERE size = 1;
-- > | 2 |
-- > | 3 |
SELECT id FROM sizes WHERE size > 'm';
-- > | 2 |
-- > | 3 |

-- Copies go by label, except into a number.
CREATE TABLE copies (id INT PRIMARY KEY, size ENUM('large', 'small'), label VARCHAR(9), ordinal INT);
-- > ok
INSERT INTO copies SELECT id, size, size, size FROM sizes WHERE id < 3;
-- > ok affected=2
SELECT id, size, size + 0, label, ordinal FROM copies ORDER BY id;
-- > | 1 | large | 1 | large | 2 |
-- > | 2 | small | 2 | small | 1 |

CREATE TABLE exact (choice ENUM('a', 'A') COLLATE utf8mb4_bin);
-- > ok
INSERT INTO exact VALUES ('A'), ('a');
-- > ok affected=2
INSERT INTO exact VALUES ('á');
-- > error 1265
SELECT choice, choice + 0 FROM exact;
-- > | A | 2 |
-- > | a | 1 |

CREATE TABLE tags (id INT PRIMARY KEY, tags SET('red', 'green', 'blue'));
-- > ok
INSERT INTO tags VALUES (1, 'blue,RED,blue'), (2, ''), (3, 6), (4, '7'), (5, 'green ');
-- > ok affected=5
INSERT INTO tags VALUES (6, 'red,pink');
-- > error 1265
INSERT INTO tags VALUES (6, 'red, green');
-- > error 1265
INSERT INTO tags VALUES (6, 'red,,green');
-- > error 1265
INSERT INTO tags VALUES (6, 8);
-- > error 1265
INSERT IGNORE INTO tags VALUES (6, 'red,pink'), (7, 10);
-- > ok affected=2
SHOW WARNINGS;
-- > | Warning | 1265 | Data truncated for column 'tags' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'tags' at row 2 |
SELECT id, tags, tags + 0 FROM tags ORDER BY tags, id;
-- > | 2 |  | 0 |
-- > | 6 | red | 1 |
-- > | 5 | green | 2 |
-- > | 7 | green | 2 |
-- > | 1 | red,blue | 5 |
-- > | 3 | green,blue | 6 |
-- > | 4 | red,green,blue | 7 |
SELECT id FROM tags WHERE tags = 'red,blue';
-- > | 1 |
SELECT id FROM tags WHERE tags & 2;
-- > | 3 |
-- > | 4 |
-- > | 5 |
-- > | 7 |
