-- After each change the replica must match. One marked UNDOING is then undone, and made again by
-- undoing that. Names that start with `own` are of things that MySQL cannot have.
CREATE DATABASE shop;
USE shop;
CREATE TABLE riders (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL UNIQUE, note TEXT);
CREATE TABLE orders (
  id INT AUTO_INCREMENT PRIMARY KEY, rider INT, fare DECIMAL(8,3), code CHAR(4) NOT NULL,
  twice DECIMAL(9,3) AS (fare * 2), at DATETIME, UNIQUE (code), CHECK (code <> ''),
  FOREIGN KEY (rider) REFERENCES riders (id) ON DELETE SET NULL ON UPDATE CASCADE);
CREATE TABLE taps (n INT, what VARCHAR(9), weight FLOAT);
INSERT INTO riders VALUES (1, 'Ann', 'first'), (2, 'Bo', NULL), (3, 'Cy', 'third');
INSERT INTO orders (rider, fare, code, at) VALUES (1, 1.005, 'a', '2024-03-01 10:00'), (2, 2.5, 'b', NULL), (3, 7, 'c', NULL);
INSERT INTO taps VALUES (1, 'x', 0.1), (1, 'x', 0.1), (2, 'y', NULL), (3, 'z', 3);

-- Cascades are logged, and the replica does not repeat them.
UPDATE riders SET id = id + 10 WHERE id < 3;
DELETE FROM riders WHERE id = 3;

-- Rows without a key, some alike, and one changed several times in a transaction.
BEGIN;
UPDATE taps SET n = n + 1;
UPDATE taps SET n = n + 1;
UPDATE taps SET n = n - 1 WHERE what = 'x';
COMMIT;
DELETE FROM taps WHERE n = 2 LIMIT 1;
CREATE TABLE ranks (n INT UNIQUE);
INSERT INTO ranks VALUES (1), (2), (3);
UPDATE ranks SET n = n + 1 ORDER BY n DESC;
UPDATE ranks SET n = n - 1 ORDER BY n;

-- What MySQL would convert to another value.
CREATE TABLE odd (id INT PRIMARY KEY, n BIGINT);
INSERT INTO odd VALUES (1, 4294967296);
SET sql_mode = '';
ALTER TABLE odd MODIFY n TIME;
-- And what it would refuse to copy, or garble.
ALTER TABLE odd ADD day DATE NOT NULL, ADD kind ENUM('é', 'b') DEFAULT 'é';
SET sql_mode = DEFAULT;
ALTER TABLE odd MODIFY id BIGINT;
ALTER TABLE odd CONVERT TO CHARACTER SET latin1;

-- Values that only Sinter has.
UNDOING ALTER TABLE riders DROP note;
UNDOING ALTER TABLE taps DROP what;
UNDOING ALTER TABLE orders DROP CHECK orders_chk_1, DROP code;
UNDOING ALTER TABLE orders MODIFY fare DECIMAL(6,1);
UNDOING ALTER TABLE taps MODIFY weight INT;
UNDOING ALTER TABLE riders ADD token CHAR(36) NOT NULL DEFAULT (UUID()) UNIQUE;
UNDOING ALTER TABLE riders MODIFY token VARCHAR(36) NOT NULL DEFAULT (UUID()), ADD age INT;
UNDOING ALTER TABLE riders ADD author VARCHAR(99) DEFAULT (CURRENT_USER());
UNDOING ALTER TABLE taps ADD id INT AUTO_INCREMENT PRIMARY KEY FIRST;
UNDOING TRUNCATE taps;
INSERT INTO taps (n) VALUES (5), (6);
UNDOING CREATE TABLE copied SELECT id, name, RAND() AS luck FROM riders;
UNDOING DROP TABLE copied, taps;

-- The statement's clock, zone and mode.
SET time_zone = '+05:30';
UNDOING ALTER TABLE orders MODIFY at TIMESTAMP NULL, ADD made DATETIME(6) DEFAULT NOW(6);
SET time_zone = '+00:00', sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES';
UNDOING ALTER TABLE "riders" ADD "odd `name" VARCHAR(9) DEFAULT 'a\b' COMMENT 'it''s';
UNDOING ALTER TABLE riders MODIFY name CHAR(2) NOT NULL, ALGORITHM = COPY;
SET sql_mode = DEFAULT;

-- What MySQL would refuse as it is written.
UNDOING ALTER TABLE orders MODIFY fare DECIMAL(12,1), ALGORITHM = INPLACE, LOCK = NONE;
UNDOING ALTER TABLE riders RENAME COLUMN id TO number, MODIFY token VARCHAR(99) NOT NULL;
UNDOING ALTER TABLE orders RENAME COLUMN rider TO who, MODIFY id BIGINT AUTO_INCREMENT;
CREATE TEMPORARY TABLE scrap (n INT);
CREATE TABLE alike LIKE scrap;
INSERT INTO scrap VALUES (1);
DROP TABLE scrap, alike;

-- Names, order and options.
UNDOING RENAME TABLE riders TO aside, orders TO riders, aside TO orders;
UNDOING RENAME TABLE riders TO aside, orders TO riders, aside TO orders;
UNDOING ALTER TABLE orders RENAME TO rides, MODIFY made DATETIME(6) FIRST, MODIFY id BIGINT AUTO_INCREMENT AFTER at, ADD INDEX both_ways (who, fare DESC), ADD INDEX ((fare + 1));
UNDOING ALTER TABLE rides ALTER INDEX both_ways VISIBLE, DROP FOREIGN KEY rides_ibfk_1, COMMENT 'of riders';
UNDOING ALTER TABLE rides ADD FOREIGN KEY (who) REFERENCES riders (number);
UNDOING ALTER TABLE riders CONVERT TO CHARACTER SET latin1;
UNDOING ALTER TABLE rides MODIFY id BIGINT NOT NULL, DROP PRIMARY KEY;
UNDOING ALTER DATABASE shop CHARACTER SET latin1;

-- Sinter's own clauses.
CREATE SEQUENCE own_ids START WITH 100;
CREATE TABLE entries (own_id BINARY(16) PRIMARY KEY DEFAULT (UUID_V7()), own_number BIGINT DEFAULT (NEXTVAL(own_ids)), body JSON) PROPERTIES = body;
INSERT INTO entries (user_id, title) VALUES (7, 'Hello'), (8, 'World');
UNDOING CREATE INDEX own_by_user ON entries (user_id) SHARD BY (user_id);
UNDOING ALTER TABLE entries ADD title VARCHAR(20);
UPDATE entries SET title = 'Bye', likes = 1 WHERE user_id = 7;
UNDOING DROP INDEX own_by_user ON entries;
CREATE TABLE photos (user_id BIGINT, id BIGINT, PRIMARY KEY (user_id, id)) /*S! SHARD BY (user_id) */;
UNDOING ALTER SEQUENCE own_ids INCREMENT BY 2;

-- Views, of which MySQL cannot have those that read properties.
CREATE VIEW z_view AS SELECT number FROM riders;
CREATE VIEW a_view AS SELECT * FROM z_view;
CREATE VIEW own_view AS SELECT likes FROM entries;
CREATE VIEW own_outer_view AS SELECT * FROM own_view;
UNDOING ALTER VIEW z_view AS SELECT number, name FROM riders;
UNDOING RENAME TABLE a_view TO b_view;
UNDOING DROP DATABASE shop;
UNDO SCHEMA CHANGE @@sinter_last_schema_change;
