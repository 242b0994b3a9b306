-- Changing the primary key, and numbering rows.

CREATE TABLE t (a INT, b VARCHAR(8), c INT, KEY k_c (c), UNIQUE KEY k_b (b));
-- > ok
INSERT INTO t VALUES (3, 'x', 1), (1, 'y', 1), (NULL, 'z', 2);
-- > ok affected=3
ALTER TABLE t DROP PRIMARY KEY;
-- > error 1091
ALTER TABLE t ADD PRIMARY KEY (a);
-- > error 1138
ALTER TABLE t ADD PRIMARY KEY (c);
-- > error 1062
ALTER TABLE t ADD PRIMARY KEY (nope);
-- > error 1072
ALTER TABLE t ADD PRIMARY KEY (b), ADD PRIMARY KEY (c);
-- > error 1068
UPDATE t SET a = 2 WHERE a IS NULL;
-- > ok affected=1
ALTER TABLE t ADD PRIMARY KEY (a);
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` int NOT NULL,\x0a  `b` varchar(8) DEFAULT NULL,\x0a  `c` int DEFAULT NULL,\x0a  PRIMARY KEY (`a`),\x0a  UNIQUE KEY `k_b` (`b`),\x0a  KEY `k_c` (`c`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE t ADD PRIMARY KEY (b);
-- > error 1068
ALTER TABLE t MODIFY a INT NULL;
-- > error 1171
ALTER TABLE t MODIFY a INT DEFAULT NULL;
-- > error 1171
INSERT INTO t VALUES (1, 'w', 0);
-- > error 1062
SELECT * FROM t FORCE INDEX (k_c) WHERE c = 1 ORDER BY a;
-- > | 1 | y | 1 |
-- > | 3 | x | 1 |

-- A key column is widened, narrowed and converted.
ALTER TABLE t MODIFY a BIGINT;
-- > ok
INSERT INTO t VALUES (5000000000, 'big', 3), (-1, 'low', 3);
-- > ok affected=2
ALTER TABLE t MODIFY a INT;
-- > error 1264
ALTER TABLE t MODIFY a BIGINT UNSIGNED;
-- > error 1264
ALTER TABLE t MODIFY a DECIMAL(22,2);
-- > ok
INSERT INTO t VALUES (1.5, 'half', 1);
-- > ok affected=1
INSERT INTO t VALUES (3.00, 'again', 1);
-- > error 1062
SELECT a FROM t FORCE INDEX (k_c) WHERE c = 1 ORDER BY a;
-- > | 1.00 |
-- > | 1.50 |
-- > | 3.00 |
SELECT * FROM t WHERE a = 3;
-- > | 3.00 | x | 1 |
ALTER TABLE t MODIFY a BIGINT;
-- > error 1062
ALTER TABLE t MODIFY a VARCHAR(16);
-- > ok
SELECT * FROM t ORDER BY a;
-- > | -1.00 | low | 3 |
-- > | 1.00 | y | 1 |
-- > | 1.50 | half | 1 |
-- > | 2.00 | z | 2 |
-- > | 3.00 | x | 1 |
-- > | 5000000000.00 | big | 3 |
SELECT a FROM t WHERE b = 'HALF';
-- > | 1.50 |

-- The primary key is replaced, loses a column, and is dropped.
ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (c DESC, b);
-- > ok
ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (c DESC, b);
-- > ok
ALTER TABLE t DROP b;
-- > error 1062
ALTER TABLE t DROP c;
-- > ok
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` varchar(16) NOT NULL,\x0a  `b` varchar(8) NOT NULL,\x0a  PRIMARY KEY (`b`),\x0a  UNIQUE KEY `k_b` (`b`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE t DROP PRIMARY KEY, DROP INDEX k_b;
-- > ok
INSERT INTO t VALUES ('0', 'x');
-- > ok affected=1
SELECT b, COUNT(*) FROM t GROUP BY b ORDER BY b;
-- > | big | 1 |
-- > | half | 1 |
-- > | low | 1 |
-- > | x | 2 |
-- > | y | 1 |
-- > | z | 1 |
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` varchar(16) NOT NULL,\x0a  `b` varchar(8) NOT NULL\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |

-- New ids follow the order of the rows.
CREATE TABLE n (v CHAR(1));
-- > ok
INSERT INTO n VALUES ('c'), ('a'), ('b');
-- > ok affected=3
ALTER TABLE n ADD id INT AUTO_INCREMENT;
-- > error 1075
ALTER TABLE n ADD id INT AUTO_INCREMENT PRIMARY KEY FIRST, AUTO_INCREMENT = 10;
-- > ok
SELECT * FROM n ORDER BY id;
-- > | 10 | c |
-- > | 11 | a |
-- > | 12 | b |
ALTER TABLE n ADD other INT AUTO_INCREMENT UNIQUE;
-- > error 1075
ALTER TABLE n DROP PRIMARY KEY;
-- > error 1075
ALTER TABLE n MODIFY id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT, AUTO_INCREMENT = 20;
-- > ok
INSERT INTO n (v) VALUES ('d');
-- > ok affected=1 insert_id=20
ALTER TABLE n MODIFY id INT NOT NULL;
-- > ok
INSERT INTO n (v) VALUES ('e');
-- > error 1364
DELETE FROM n WHERE id = 20;
-- > ok affected=1
ALTER TABLE n MODIFY id INT NOT NULL AUTO_INCREMENT;
-- > ok
INSERT INTO n (v) VALUES ('e');
-- > ok affected=1 insert_id=13
ALTER TABLE n DROP id;
-- > ok
ALTER TABLE n ADD serial_number SERIAL;
-- > ok
SELECT * FROM n ORDER BY serial_number;
-- > | c | 1 |
-- > | a | 2 |
-- > | b | 3 |
-- > | e | 4 |

-- A column that becomes AUTO_INCREMENT keeps its ids, and NULL and zero get new ones.
CREATE TABLE m (k INT PRIMARY KEY, id INT, UNIQUE (id));
-- > ok
INSERT INTO m VALUES (1, 5), (2, NULL), (3, 0), (4, 20);
-- > ok affected=4
ALTER TABLE m MODIFY id INT NOT NULL AUTO_INCREMENT;
-- > ok
SELECT * FROM m ORDER BY k;
-- > | 1 | 5 |
-- > | 2 | 6 |
-- > | 3 | 7 |
-- > | 4 | 20 |
CREATE TABLE clash (id INT PRIMARY KEY);
-- > ok
INSERT INTO clash VALUES (0), (1);
-- > ok affected=2
ALTER TABLE clash MODIFY id INT AUTO_INCREMENT;
-- > error 1062
SELECT * FROM clash ORDER BY id;
-- > | 0 |
-- > | 1 |

-- One statement may add a primary key together with foreign keys and checks.
CREATE TABLE owner (id INT PRIMARY KEY);
-- > ok
INSERT INTO owner VALUES (1);
-- > ok affected=1
CREATE TABLE part (id INT, whole INT, owner CHAR(2));
-- > ok
INSERT INTO part VALUES (1, NULL, '1'), (2, 1, '2'), (3, 4, '1');
-- > ok affected=3
ALTER TABLE part ADD PRIMARY KEY (id), MODIFY owner INT, ADD FOREIGN KEY (owner) REFERENCES owner (id);
-- > error 1452
ALTER TABLE part MODIFY owner INT, ADD CHECK (owner < 2);
-- > error 3819
INSERT INTO owner VALUES (2);
-- > ok affected=1
INSERT INTO part VALUES (4, 4, '2');
-- > ok affected=1
ALTER TABLE part ADD PRIMARY KEY (id), MODIFY owner INT, ADD CONSTRAINT owned FOREIGN KEY (owner) REFERENCES owner (id) ON DELETE CASCADE;
-- > ok
ALTER TABLE part DROP FOREIGN KEY owned, ADD CONSTRAINT other FOREIGN KEY (id) REFERENCES owner (id);
-- > error 1452
DELETE FROM owner WHERE id = 2;
-- > ok affected=1
SELECT * FROM part ORDER BY id;
-- > | 1 | NULL | 1 |
-- > | 3 | 4 | 1 |
SHOW CREATE TABLE part;
-- > | part | CREATE TABLE `part` (\x0a  `id` int NOT NULL,\x0a  `whole` int DEFAULT NULL,\x0a  `owner` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  KEY `owned` (`owner`),\x0a  CONSTRAINT `owned` FOREIGN KEY (`owner`) REFERENCES `owner` (`id`) ON DELETE CASCADE\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |

-- A descending index does not take the place of a foreign key's own.
CREATE TABLE authors (id INT PRIMARY KEY);
-- > ok
CREATE TABLE books (author INT, year INT, KEY first (author DESC),
  FOREIGN KEY (author) REFERENCES authors (id));
-- > ok
CREATE INDEX second ON books (author DESC, year);
-- > ok
SHOW CREATE TABLE books;
-- > | books | CREATE TABLE `books` (\x0a  `author` int DEFAULT NULL,\x0a  `year` int DEFAULT NULL,\x0a  KEY `first` (`author` DESC),\x0a  KEY `author` (`author`),\x0a  KEY `second` (`author` DESC,`year`),\x0a  CONSTRAINT `books_ibfk_1` FOREIGN KEY (`author`) REFERENCES `authors` (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
ALTER TABLE books DROP INDEX first, DROP INDEX second;
-- > ok
