-- What foreign keys do to rows.

-- A chain of cascades may have 15 rows.
CREATE TABLE chain (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES chain (id) ON DELETE CASCADE ON UPDATE CASCADE);
-- > ok
INSERT INTO chain WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 16) SELECT i, NULLIF(i - 1, 0) FROM n;
-- > ok affected=16
DELETE FROM chain WHERE id = 1;
-- > error 3008
DELETE IGNORE FROM chain WHERE id = 1;
-- > error 3008
SELECT COUNT(*) FROM chain;
-- > | 16 |

-- An update does not cascade into a table that it has updated.
UPDATE chain SET id = 50 WHERE id = 5;
-- > error 1451
UPDATE chain SET id = 60 WHERE id = 16;
-- > ok affected=1
DELETE FROM chain WHERE id = 2;
-- > ok affected=1
SELECT * FROM chain;
-- > | 1 | NULL |

-- Rows that a cascade has deleted are not counted, and a cycle ends.
INSERT INTO chain VALUES (2,1), (3,2), (4,NULL), (5,5), (6,NULL), (7,6);
-- > ok affected=6
UPDATE chain SET up = 7 WHERE id = 6;
-- > ok affected=1
DELETE FROM chain;
-- > ok affected=4
SELECT COUNT(*) FROM chain;
-- > | 0 |

-- A row that a cascade has changed is deleted as it then is.
CREATE TABLE staff (id INT PRIMARY KEY, boss INT, twice INT AS (boss * 2), seen TIMESTAMP DEFAULT '2001-01-01' ON UPDATE CURRENT_TIMESTAMP, KEY (twice), FOREIGN KEY (boss) REFERENCES staff (id) ON DELETE SET NULL);
-- > ok
INSERT INTO staff (id, boss) VALUES (1,1), (2,1), (3,2), (4,3), (5,4);
-- > ok affected=5
DELETE FROM staff WHERE id < 4;
-- > ok affected=3
SELECT * FROM staff;
-- > | 4 | NULL | NULL | 2001-01-01 00:00:00 |
-- > | 5 | 4 | 8 | 2001-01-01 00:00:00 |
SELECT id FROM staff FORCE INDEX (twice) WHERE twice IS NULL OR twice > 0;
-- > | 4 |
-- > | 5 |

-- Without an action, a row that refers to itself holds on to itself. Rows are checked one by one.
CREATE TABLE node (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES node (id));
-- > ok
INSERT INTO node VALUES (3,2), (2,NULL);
-- > error 1452
INSERT INTO node VALUES (1,1), (2,NULL), (3,2), (4,NULL);
-- > ok affected=4
DELETE FROM node WHERE id = 1;
-- > error 1451
UPDATE node SET id = 9, up = 9 WHERE id = 1;
-- > error 1451
UPDATE node SET id = 8, up = 8 WHERE id = 4;
-- > ok affected=1
DELETE FROM node WHERE id IN (2,3) ORDER BY id;
-- > error 1451
DELETE FROM node WHERE id IN (2,3) ORDER BY id DESC;
-- > ok affected=2

-- Composite keys cascade through primary keys, by collation.
CREATE TABLE shop (city VARCHAR(9), n INT, note INT, UNIQUE (city, n));
-- > ok
CREATE TABLE shelf (city VARCHAR(5), n INT, k INT, PRIMARY KEY (city, n, k), FOREIGN KEY (city, n) REFERENCES shop (city, n) ON UPDATE CASCADE ON DELETE CASCADE);
-- > ok
CREATE TABLE item (id INT AUTO_INCREMENT PRIMARY KEY, city VARCHAR(5), n INT, k INT, FOREIGN KEY (city, n, k) REFERENCES shelf (city, n, k) ON UPDATE CASCADE ON DELETE SET NULL);
-- > ok
CREATE TABLE sign (city VARCHAR(9), n INT, FOREIGN KEY (city, n) REFERENCES shop (city, n) ON UPDATE SET NULL);
-- > ok
INSERT INTO shop VALUES ('Oslo',1,0), ('Rome',2,0), (NULL,3,0);
-- > ok affected=3
INSERT INTO shelf VALUES ('OSLO',1,1), ('oslo',1,2), ('Rome',2,1);
-- > ok affected=3
INSERT INTO item (city, n, k) VALUES ('Öslo',1,2), ('Rome',2,1), ('Bern',NULL,7);
-- > ok affected=3 insert_id=1
INSERT INTO sign VALUES ('Oslo',1), ('Rome',2), (NULL,3);
-- > ok affected=3
UPDATE shop SET note = 1;
-- > ok affected=3
UPDATE shop SET city = 'oslO' WHERE n = 1;
-- > ok affected=1
SELECT * FROM shelf;
-- > | Rome | 2 | 1 |
-- > | oslO | 1 | 1 |
-- > | oslO | 1 | 2 |
SELECT * FROM item;
-- > | 1 | oslO | 1 | 2 |
-- > | 2 | Rome | 2 | 1 |
-- > | 3 | Bern | NULL | 7 |
SELECT * FROM sign;
-- > | NULL | 3 |
-- > | NULL | NULL |
-- > | Rome | 2 |

-- The child's column must be able to hold the new key.
UPDATE shop SET city = 'Bergamo' WHERE n = 2;
-- > error 1451
UPDATE shop SET city = NULL WHERE n = 2;
-- > error 1451
UPDATE IGNORE shop SET city = CONCAT(city, 'x', IF(n = 2, 'y', ''));
-- > ok affected=1
SELECT * FROM shop;
-- > | NULL | 3 | 1 |
-- > | Rome | 2 | 1 |
-- > | oslOx | 1 | 1 |
SELECT * FROM item;
-- > | 1 | oslOx | 1 | 2 |
-- > | 2 | Rome | 2 | 1 |
-- > | 3 | Bern | NULL | 7 |

-- IGNORE takes back the cascades of a row that it passes over.
DELETE IGNORE FROM shop;
-- > ok affected=2
SELECT * FROM shop;
-- > | Rome | 2 | 1 |
SELECT * FROM shelf;
-- > | Rome | 2 | 1 |
SELECT * FROM item;
-- > | 1 | NULL | NULL | NULL |
-- > | 2 | Rome | 2 | 1 |
-- > | 3 | Bern | NULL | 7 |

-- Upserts and REPLACE.
CREATE TABLE p (id INT PRIMARY KEY, v INT);
-- > ok
CREATE TABLE c (id INT PRIMARY KEY, p INT UNIQUE, v INT, FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE ON DELETE CASCADE);
-- > ok
CREATE TABLE r (p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE RESTRICT);
-- > ok
INSERT INTO p VALUES (1,0), (2,0), (3,0), (4,0);
-- > ok affected=4
INSERT INTO c VALUES (1,1,0), (2,2,0), (3,3,0);
-- > ok affected=3
INSERT INTO r VALUES (4);
-- > ok affected=1
INSERT INTO c VALUES (1,99,0);
-- > error 1062
INSERT INTO c VALUES (1,99,0) ON DUPLICATE KEY UPDATE v = 5;
-- > ok affected=2
INSERT INTO c VALUES (1,1,0) ON DUPLICATE KEY UPDATE p = 99;
-- > error 1452
INSERT IGNORE INTO c VALUES (1,1,0) ON DUPLICATE KEY UPDATE p = 99;
-- > ok affected=0
INSERT INTO p VALUES (1,0) ON DUPLICATE KEY UPDATE id = 11;
-- > ok affected=2
REPLACE INTO c VALUES (2,99,0);
-- > error 1452
REPLACE INTO p VALUES (4,0);
-- > error 1451
REPLACE INTO p VALUES (3,0);
-- > ok affected=2
SELECT * FROM c;
-- > | 1 | 11 | 5 |
-- > | 2 | 2 | 0 |

-- Several tables in one statement.
UPDATE p STRAIGHT_JOIN c ON c.p = p.id SET p.v = 7, c.v = 8 WHERE p.id = 2;
-- > ok affected=2
SELECT * FROM c;
-- > | 1 | 11 | 5 |
-- > | 2 | 2 | 8 |
INSERT INTO c VALUES (3,3,0);
-- > ok affected=1
DELETE p FROM p JOIN c ON c.p = p.id WHERE c.id = 3;
-- > ok affected=1
SELECT * FROM c;
-- > | 1 | 11 | 5 |
-- > | 2 | 2 | 8 |

-- With the checks off nothing is refused and nothing cascades. An orphan's other columns can change.
SET foreign_key_checks = 0;
-- > ok
INSERT INTO c VALUES (7,77,0);
-- > ok affected=1
DELETE FROM p WHERE id = 2;
-- > ok affected=1
SET foreign_key_checks = 1;
-- > ok
UPDATE c SET v = 1;
-- > ok affected=3
UPDATE c SET id = 8 WHERE id = 7;
-- > error 1452
SELECT * FROM c;
-- > | 1 | 11 | 1 |
-- > | 2 | 2 | 1 |
-- > | 7 | 77 | 1 |

-- A cascade may not make a duplicate, even under IGNORE.
UPDATE p SET id = 77 WHERE id = 11;
-- > error 1761
UPDATE IGNORE p SET id = 77 WHERE id = 11;
-- > error 1761

-- A transaction's own rows count, and a savepoint takes cascades back.
BEGIN;
-- > ok
INSERT INTO p VALUES (20,0);
-- > ok affected=1
INSERT INTO c VALUES (20,20,0);
-- > ok affected=1
SAVEPOINT s;
-- > ok
DELETE FROM p WHERE id = 20;
-- > ok affected=1
INSERT INTO c VALUES (21,20,0);
-- > error 1452
ROLLBACK TO s;
-- > ok
UPDATE p SET id = 21 WHERE id = 20;
-- > ok affected=1
COMMIT;
-- > ok
SELECT * FROM c WHERE id >= 20;
-- > | 20 | 21 | 0 |

-- Two paths to one row.
CREATE TABLE pair (a INT, b INT, FOREIGN KEY (a) REFERENCES p (id) ON DELETE SET NULL, FOREIGN KEY (b) REFERENCES p (id) ON DELETE CASCADE);
-- > ok
INSERT INTO pair VALUES (21,21), (21,11), (11,21);
-- > ok affected=3
DELETE FROM p WHERE id = 21;
-- > ok affected=1
SELECT * FROM pair;
-- > | NULL | 11 |
