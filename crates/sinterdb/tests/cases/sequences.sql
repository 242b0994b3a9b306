-- Sequences, which MySQL lacks. The outcomes follow docs/ids.md.

CREATE SEQUENCE plain;
-- > ok
SELECT LASTVAL(plain), NEXTVAL(plain), NEXTVAL(plain), LASTVAL(plain);
-- > | NULL | 1 | 2 | 2 |
CREATE SEQUENCE plain;
-- > error 1050
CREATE SEQUENCE IF NOT EXISTS plain START WITH 50;
-- > ok
BEGIN;
-- > ok
SELECT NEXTVAL(plain);
-- > | 3 |
ROLLBACK;
-- > ok
SELECT NEXTVAL(plain);
-- > | 4 |
START TRANSACTION READ ONLY;
-- > ok
SELECT NEXTVAL(plain);
-- > error 1792
SELECT LASTVAL(plain);
-- > | 4 |
COMMIT;
-- > ok

-- SETVAL only moves forward, and the sequence keeps its steps.
CREATE SEQUENCE tens START WITH 100 INCREMENT BY 10 MAXVALUE 200 CACHE 5;
-- > ok
SELECT SETVAL(tens, 50), NEXTVAL(tens), SETVAL(tens, 135), NEXTVAL(tens), SETVAL(tens, 120), SETVAL(tens, -1), SETVAL(tens, NULL);
-- > | NULL | 100 | 135 | 140 | NULL | NULL | NULL |
SELECT SETVAL(tens, 201);
-- > error 9051
SHOW CREATE SEQUENCE tens;
-- > | tens | CREATE SEQUENCE `tens` START WITH 100 MINVALUE 1 MAXVALUE 200 INCREMENT BY 10 CACHE 5 NOCYCLE |
SELECT SEQUENCE_NAME, START_VALUE, INCREMENT, MAXIMUM_VALUE, CACHE_SIZE, NEXT_VALUE FROM information_schema.SEQUENCES ORDER BY 1;
-- > | plain | 1 | 1 | 9223372036854775807 | 1000 | 5 |
-- > | tens | 100 | 10 | 200 | 5 | 150 |
SHOW FULL TABLES;
-- > | plain | SEQUENCE |
-- > | tens | SEQUENCE |
SELECT SETVAL(tens, 190), NEXTVAL(tens);
-- > | 190 | 200 |
SELECT NEXTVAL(tens);
-- > error 9050
ALTER SEQUENCE tens NO MAXVALUE INCREMENT BY 3;
-- > ok
SELECT NEXTVAL(tens), NEXTVAL(tens);
-- > | 210 | 213 |
ALTER SEQUENCE tens START WITH 7;
-- > ok
SELECT NEXTVAL(tens);
-- > | 216 |
ALTER SEQUENCE tens RESTART;
-- > ok
SELECT NEXTVAL(tens), NEXTVAL(tens);
-- > | 7 | 10 |
ALTER SEQUENCE tens RESTART WITH 9223372036854775806;
-- > ok
SELECT NEXTVAL(tens);
-- > | 9223372036854775806 |
SELECT NEXTVAL(tens);
-- > error 9050
CREATE SEQUENCE widest START WITH 9223372036854775807 INCREMENT BY 9223372036854775807;
-- > ok
SELECT NEXTVAL(widest);
-- > | 9223372036854775807 |
SELECT NEXTVAL(widest);
-- > error 9050

-- What is refused.
CREATE SEQUENCE wrong CYCLE;
-- > error 1235
CREATE SEQUENCE wrong INCREMENT BY -1;
-- > error 1235
CREATE SEQUENCE wrong INCREMENT BY 0;
-- > error 9051
CREATE SEQUENCE wrong START WITH 11 MAXVALUE 10;
-- > error 9051
CREATE TABLE wrong (name TEXT) SEQUENCE;
-- > error 9053
ALTER SEQUENCE plain RESTART WITH 0;
-- > error 9051
ALTER SEQUENCE missing RESTART;
-- > error 1146
ALTER SEQUENCE IF EXISTS missing RESTART;
-- > ok
SELECT NEXTVAL(missing);
-- > error 1146
CREATE TABLE three (n INT PRIMARY KEY);
-- > ok
INSERT INTO three VALUES (1), (2), (3);
-- > ok affected=3
SELECT NEXTVAL(three);
-- > error 1347
DROP SEQUENCE three;
-- > error 1347
INSERT INTO plain VALUES (1);
-- > error 1347
TRUNCATE plain;
-- > error 1347
ALTER TABLE plain AUTO_INCREMENT = 1;
-- > error 1347
CREATE TABLE wrong (a BIGINT, FOREIGN KEY (a) REFERENCES plain (id));
-- > error 1347
CREATE TABLE wrong LIKE plain;
-- > error 1347
CREATE TABLE wrong (a BIGINT AS (NEXTVAL(plain)));
-- > error 3763
CREATE TABLE wrong (a BIGINT DEFAULT (SETVAL(plain, 1)));
-- > error 3770
CREATE TABLE wrong (a BIGINT DEFAULT (NEXTVAL(missing)));
-- > error 1146
CREATE TABLE wrong (a DOUBLE DEFAULT (NEXTVAL(plain)));
-- > error 1235

-- NEXTVAL runs once for each row, wherever it stands.
CREATE SEQUENCE calls;
-- > ok
SELECT n, NEXTVAL(calls) FROM three ORDER BY n;
-- > | 1 | 1 |
-- > | 2 | 2 |
-- > | 3 | 3 |
SELECT (SELECT NEXTVAL(calls)) FROM three;
-- > | 4 |
-- > | 5 |
-- > | 6 |
SELECT id, id FROM (SELECT NEXTVAL(calls) AS id FROM three) AS drawn WHERE id > 7;
-- > | 8 | 8 |
-- > | 9 | 9 |
SELECT NEXTVAL(calls) AS id FROM three ORDER BY id DESC;
-- > | 12 |
-- > | 11 |
-- > | 10 |
SELECT NEXTVAL(calls) AS id, NEXTVAL(calls) FROM three ORDER BY id;
-- > | 13 | 14 |
-- > | 15 | 16 |
-- > | 17 | 18 |
SELECT NEXTVAL(calls) AS id FROM three HAVING id > 19;
-- > error 1235
SELECT NEXTVAL(calls), COUNT(*) FROM three GROUP BY 1;
-- > error 1235
SELECT NEXTVAL(calls) AS id FROM three ORDER BY -id;
-- > error 1235
DO SETVAL(calls, 24);
-- > ok
SELECT DISTINCT NEXTVAL(calls) FROM three;
-- > | 25 |
-- > | 26 |
-- > | 27 |
SELECT NEXTVAL(calls) BETWEEN 28 AND 28, NULLIF(NEXTVAL(calls), 0), COALESCE(NEXTVAL(calls), 0), CASE NEXTVAL(calls) WHEN 0 THEN 0 WHEN 31 THEN 1 END;
-- > | 1 | 29 | 30 | 1 |
PREPARE draw FROM 'SELECT NEXTVAL(calls)';
-- > ok
EXECUTE draw;
-- > | 32 |
EXECUTE draw;
-- > | 33 |
CREATE VIEW tickets AS SELECT NEXTVAL(calls) AS id;
-- > ok
SELECT id, id FROM tickets;
-- > | 34 | 34 |
UPDATE three SET n = NEXTVAL(calls) ORDER BY n;
-- > ok affected=3
SELECT n FROM three;
-- > | 35 |
-- > | 36 |
-- > | 37 |

-- As a default, a sequence numbers a column as AUTO_INCREMENT does, across tables.
CREATE SEQUENCE ids START WITH 1000;
-- > ok
CREATE TABLE photos (id BIGINT PRIMARY KEY DEFAULT (NEXTVAL(ids)), name VARCHAR(9) UNIQUE, label VARCHAR(30) AS (CONCAT('p', id)));
-- > ok
CREATE TABLE videos (id INT NOT NULL DEFAULT NEXTVAL(ids), n INT);
-- > ok
INSERT INTO photos (name) VALUES ('a'), ('b');
-- > ok affected=2 insert_id=1000
INSERT INTO videos VALUES (DEFAULT, 1);
-- > ok affected=1 insert_id=1002
SELECT LAST_INSERT_ID(), LASTVAL(ids);
-- > | 1002 | 1002 |
INSERT INTO photos (id, name) VALUES (DEFAULT, 'c'), (1004, 'd'), (DEFAULT, 'e'), (2000, 'f'), (DEFAULT, 'g');
-- > ok affected=5 insert_id=1003
SELECT label FROM photos ORDER BY id;
-- > | p1000 |
-- > | p1001 |
-- > | p1003 |
-- > | p1004 |
-- > | p1005 |
-- > | p2000 |
-- > | p2001 |
UPDATE videos SET id = 3000;
-- > ok affected=1
INSERT IGNORE INTO photos (name) VALUES ('a'), ('h'), ('b');
-- > ok affected=1 insert_id=3001
INSERT INTO videos (n) SELECT n FROM three;
-- > ok affected=3 insert_id=3002
SELECT NEXTVAL(ids);
-- > | 3005 |

-- An id that a row has already is drawn again, and costs that row nothing.
ALTER SEQUENCE ids RESTART;
-- > ok
INSERT INTO photos (name) VALUES ('i');
-- > ok affected=1 insert_id=1002
REPLACE INTO photos (name) VALUES ('j');
-- > ok affected=1 insert_id=1006
ALTER SEQUENCE ids RESTART WITH 2000;
-- > ok
INSERT INTO photos (name) VALUES ('k') ON DUPLICATE KEY UPDATE name = 'lost';
-- > ok affected=1 insert_id=2002
SELECT GROUP_CONCAT(name ORDER BY name), MAX(IF(name = 'k', label, NULL)) FROM photos;
-- > | a,b,c,d,e,f,g,h,i,j,k | p2002 |

-- A sequence stays for as long as a default uses it.
DROP SEQUENCE ids;
-- > error 9052
DROP TABLE ids;
-- > error 9052
RENAME TABLE ids TO other;
-- > error 9052
DROP TABLE photos;
-- > ok
ALTER TABLE videos ALTER id DROP DEFAULT;
-- > ok
RENAME TABLE ids TO other;
-- > ok
SELECT NEXTVAL(other);
-- > | 2003 |
DROP SEQUENCE other;
-- > ok
DROP SEQUENCE other;
-- > error 1051
DROP SEQUENCE IF EXISTS other;
-- > ok

-- A new column numbers the old rows. An old column moves the sequence past its ids.
CREATE SEQUENCE later;
-- > ok
ALTER TABLE three ADD COLUMN id BIGINT NOT NULL DEFAULT (NEXTVAL(later)) UNIQUE;
-- > ok
SELECT n, id FROM three ORDER BY n;
-- > | 35 | 1 |
-- > | 36 | 2 |
-- > | 37 | 3 |
ALTER TABLE videos ALTER id SET DEFAULT (NEXTVAL(later));
-- > ok
INSERT INTO videos (n) VALUES (0);
-- > ok affected=1 insert_id=3005
CREATE TABLE invoices (code VARCHAR(20) PRIMARY KEY DEFAULT (CONCAT('INV-', NEXTVAL(later))));
-- > ok
INSERT INTO invoices VALUES (), ();
-- > ok affected=2
SELECT code FROM invoices;
-- > | INV-3006 |
-- > | INV-3007 |
CREATE TABLE derived (id INT DEFAULT (NEXTVAL(later)), next INT DEFAULT (id + 1));
-- > ok
INSERT INTO derived VALUES (DEFAULT, DEFAULT);
-- > ok affected=1 insert_id=3008
SELECT * FROM derived;
-- > | 3008 | 3009 |

-- Running out is an error in every SQL mode.
SET sql_mode = '';
-- > ok
CREATE SEQUENCE small START WITH 127;
-- > ok
CREATE TABLE tiny (id TINYINT DEFAULT (NEXTVAL(small)));
-- > ok
INSERT INTO tiny VALUES ();
-- > ok affected=1 insert_id=127
INSERT IGNORE INTO tiny VALUES ();
-- > error 9050
UPDATE tiny SET id = DEFAULT;
-- > error 9050

-- Nor does AUTO_INCREMENT give its largest id again, as MySQL does once that row is gone.
CREATE TABLE counted (id TINYINT AUTO_INCREMENT PRIMARY KEY, n INT) AUTO_INCREMENT = 127;
-- > ok
INSERT INTO counted (n) VALUES (1);
-- > ok affected=1 insert_id=127
INSERT INTO counted (n) VALUES (2);
-- > error 1062
REPLACE INTO counted (n) VALUES (3);
-- > error 1062
INSERT INTO counted (n) VALUES (4) ON DUPLICATE KEY UPDATE n = 4;
-- > error 1062
SELECT * FROM counted;
-- > | 127 | 1 |
DELETE FROM counted;
-- > ok affected=1
INSERT INTO counted (n) VALUES (5);
-- > error 1467

-- UUID_V7 gives 16 bytes with its version and variant, in rising order.
CREATE TABLE events (id BINARY(16) PRIMARY KEY DEFAULT (UUID_V7()), n INT);
-- > ok
INSERT INTO events (n) WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 999) SELECT n FROM numbers;
-- > ok affected=999
SELECT SUM(n = place), SUM(HEX(id) REGEXP '^.{12}7...[89AB].{15}$') FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY id) AS place FROM events) AS ranked;
-- > | 999 | 999 |
SELECT LENGTH(UUID_V7()), UUID_V7() < UUID_V7();
-- > | 16 | 1 |
