SET NAMES utf8mb4;
SET GLOBAL binlog_expire_logs_seconds = 0;
CREATE DATABASE test;
USE test;
CREATE TABLE types (
  id INT PRIMARY KEY, tiny TINYINT, big BIGINT UNSIGNED, exact DECIMAL(40,10), single FLOAT, dual_ DOUBLE, bits BIT(9),
  day DATE, clock TIME(3), moment DATETIME(6), stamp TIMESTAMP(2) NULL, year YEAR, fixed CHAR(3) CHARSET latin1,
  word VARCHAR(20), bytes VARBINARY(9), story TEXT, large BLOB, choice ENUM('a', 'b'), choices SET('x', 'y'), document JSON,
  KEY (exact DESC, dual_), UNIQUE (word), KEY (story(3)), KEY (moment, clock, bytes), KEY lowered ((LOWER(word))),
  KEY elements ((CAST(document->'$.tags' AS UNSIGNED ARRAY))));
SET time_zone = '+00:00';
INSERT INTO types VALUES
  (1, -128, 18446744073709551615, -123456789012345678901234567890.0123456789, 1.5, -2.5e-300, b'100000001', '1000-01-01',
   '-838:59:58.999', '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.99', 2155, 'é', 'Straße 🙂', x'00ff', 'Once upon a time',
   x'0001', 'b', 'x,y', '{"tags": [1, 2], "n": 1.25, "s": null}');
INSERT INTO types (id) VALUES (2);
CREATE SEQUENCE order_ids START WITH 1000;
CREATE TABLE cities (name VARCHAR(20) PRIMARY KEY) SHARD BY (name);
CREATE TABLE orders (
  id INT PRIMARY KEY DEFAULT (NEXTVAL(order_ids)), city VARCHAR(20), fare INT CHECK (fare > 0), spare INT, note TEXT,
  twice INT AS (fare * 2), FOREIGN KEY (city) REFERENCES cities (name) ON DELETE CASCADE,
  SEARCH KEY finder (city, fare), FULLTEXT KEY words (note), KEY later (fare) ASYNC);
INSERT INTO cities VALUES ('Oslo'), ('Zürich'), ('Lima');
INSERT INTO orders (city, fare, spare, note) VALUES ('Oslo', 10, 1, 'lost umbrella'), ('Zürich', 20, 2, 'at the café');
CREATE TABLE entries (id INT AUTO_INCREMENT PRIMARY KEY, body JSON) PROPERTIES = body;
INSERT INTO entries (title, stars) VALUES ('Hello', 5), (NULL, 'many');
CREATE INDEX by_stars ON entries (stars);
CREATE TABLE keyless (n INT, code CHAR(4));
INSERT INTO keyless VALUES (1, '0012'), (1, '0012');
CREATE VIEW dear AS SELECT id FROM orders WHERE fare > 15;
CREATE USER ann IDENTIFIED BY 'phrase';
GRANT SELECT ON cities TO ann;
CREATE TABLE loaded (id INT PRIMARY KEY, word VARCHAR(9), KEY (word));
-- Here `sinter import` loaded (1, 'one') and (2, 'two') into `loaded`, and the server was stopped and started.
ALTER TABLE orders DROP spare, ADD state VARCHAR(9) NOT NULL DEFAULT 'old' AFTER id, MODIFY id BIGINT DEFAULT (NEXTVAL(order_ids));
ALTER TABLE orders ALTER state SET DEFAULT 'new';
INSERT INTO orders (city, fare, note) VALUES ('Lima', 30, 'another umbrella');
UPDATE orders SET fare = 11 WHERE id = 1000;
ALTER TABLE keyless MODIFY code INT;
TRUNCATE entries;
UNDO SCHEMA CHANGE @@sinter_last_schema_change;
CREATE TABLE dropped (id INT);
DROP TABLE dropped;
CREATE FEED changes FOR orders INTO events FORMAT DEBEZIUM;
PAUSE FEED changes;
