-- ZEROFILL pads a column's text, and nothing that is computed from it.

CREATE TABLE z (a DECIMAL(6,2) ZEROFILL DEFAULT 1.5, b FLOAT ZEROFILL DEFAULT 2, c DOUBLE ZEROFILL,
  d FLOAT(7,3) ZEROFILL, e DECIMAL(4) ZEROFILL, f DECIMAL(3,3) ZEROFILL, i INT(4) ZEROFILL,
  v VARCHAR(30), w TEXT, KEY (a));
-- > ok
SHOW CREATE TABLE z;
-- > | z | CREATE TABLE `z` (\x0a  `a` decimal(6,2) unsigned zerofill DEFAULT '0001.50',\x0a  `b` float unsigned zerofill DEFAULT '000000000002',\x0a  `c` double unsigned zerofill DEFAULT NULL,\x0a  `d` float(7,3) unsigned zerofill DEFAULT NULL,\x0a  `e` decimal(4,0) unsigned zerofill DEFAULT NULL,\x0a  `f` decimal(3,3) unsigned zerofill DEFAULT NULL,\x0a  `i` int(4) unsigned zerofill DEFAULT NULL,\x0a  `v` varchar(30) DEFAULT NULL,\x0a  `w` text,\x0a  KEY `a` (`a`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SHOW COLUMNS FROM z;
-- > | a | decimal(6,2) unsigned zerofill | YES | MUL | 0001.50 |  |
-- > | b | float unsigned zerofill | YES |  | 000000000002 |  |
-- > | c | double unsigned zerofill | YES |  | NULL |  |
-- > | d | float(7,3) unsigned zerofill | YES |  | NULL |  |
-- > | e | decimal(4,0) unsigned zerofill | YES |  | NULL |  |
-- > | f | decimal(3,3) unsigned zerofill | YES |  | NULL |  |
-- > | i | int(4) unsigned zerofill | YES |  | NULL |  |
-- > | v | varchar(30) | YES |  | NULL |  |
-- > | w | text | YES |  | NULL |  |
INSERT INTO z (a, b, c, d, e, f, i) VALUES (1.5, 1.5, 1.5, 1.5, 15, 0.5, 3),
  (0, 1e20, 1e-20, 0, 0, 0, 0), (NULL, NULL, NULL, NULL, NULL, NULL, NULL);
-- > ok affected=3
INSERT INTO z (a) VALUES (-1);
-- > error 1264
SELECT * FROM z;
-- > | 0000.00 | 000000001e20 | 000000000000000001e-20 | 000.000 | 0000 | 0.000 | 0000 | NULL | NULL |
-- > | 0001.50 | 0000000001.5 | 00000000000000000001.5 | 001.500 | 0015 | 0.500 | 0003 | NULL | NULL |
-- > | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT CONCAT(a), CONCAT(b), CONCAT(c), CONCAT(d), CAST(a AS CHAR), a LIKE '0%' FROM z;
-- > | 0000.00 | 000000001e20 | 000000000000000001e-20 | 000.000 | 0000.00 | 1 |
-- > | 0001.50 | 0000000001.5 | 00000000000000000001.5 | 001.500 | 0001.50 | 1 |
-- > | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT a + 0, -a, -d, ABS(a), ABS(d), ROUND(a, 1), IFNULL(a, a), IF(1, i, i), JSON_ARRAY(a, d) FROM z;
-- > | 0.00 | 0.00 | -0.000 | 0.00 | 0.000 | 0.0 | 0.00 | 0 | [0.00, 0.0] |
-- > | 1.50 | -1.50 | -1.500 | 1.50 | 1.500 | 1.5 | 1.50 | 3 | [1.50, 1.5] |
-- > | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | [null, null] |
SELECT SUM(a), AVG(a), SUM(d) FROM z;
-- > | 1.50 | 0.750000 | 1.500 |
SELECT a, d, i FROM z UNION SELECT a, d, i FROM z;
-- > | 0.00 | 0.000 | 0 |
-- > | 1.50 | 1.500 | 3 |
-- > | NULL | NULL | NULL |
SELECT * FROM (SELECT a, i FROM z LIMIT 4) AS derived;
-- > | 0000.00 | 0000 |
-- > | 0001.50 | 0003 |
-- > | NULL | NULL |
SELECT a FROM z WHERE a = 1.5;
-- > | 0001.50 |
UPDATE z SET v = a, w = a;
-- > ok affected=2
SELECT v, w FROM z;
-- > | 0.00 | 0000.00 |
-- > | 1.50 | 0001.50 |
-- > | NULL | NULL |
UPDATE z SET v = d, w = c;
-- > ok affected=2
SELECT v, w FROM z;
-- > | 0 | 000000000000000001e-20 |
-- > | 1.5 | 00000000000000000001.5 |
-- > | NULL | NULL |
ALTER TABLE z MODIFY a DECIMAL(6,2), MODIFY e DECIMAL(6,1) ZEROFILL;
-- > ok
SELECT a, e FROM z;
-- > | 0.00 | 00000.0 |
-- > | 1.50 | 00015.0 |
-- > | NULL | NULL |
