-- A schema with every type and every kind of definition, and values at the edges of each type.
CREATE TABLE numbers (
  id INT AUTO_INCREMENT PRIMARY KEY,
  flag BOOLEAN NOT NULL DEFAULT TRUE, tiny TINYINT, small SMALLINT UNSIGNED, medium MEDIUMINT,
  padded INT(6) ZEROFILL DEFAULT 42, big BIGINT, huge BIGINT UNSIGNED,
  exact DECIMAL(65,30), price DECIMAL(6,2) UNSIGNED DEFAULT 1.5,
  padded_price DECIMAL(6,2) ZEROFILL DEFAULT 1.5, padded_ratio FLOAT(7,3) ZEROFILL,
  single FLOAT, fixed DOUBLE(10,4), wide DOUBLE DEFAULT -1e-7, bits BIT(64), bit BIT DEFAULT b'1'
) AUTO_INCREMENT = 100 COMMENT 'it''s a \\ table';
SET sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO');
INSERT INTO numbers VALUES
  (0, 0, -128, 0, -8388608, 0, -9223372036854775808, 0, -1e-30, 0, 0, 0, -1.17549e-38, -0.0001,
    2.2250738585072014e-308, 0, 0),
  (7, 1, 127, 65535, 8388607, 4294967295, 9223372036854775807, 18446744073709551615,
    99999999999999999999999999999999999.999999999999999999999999999999, 9999.99, 12.3, 2.5,
    3.40282e38, 999999.9999, 1.7976931348623157e308, 0xFF005C27220A0D1A, 1);
INSERT INTO numbers () VALUES ();

CREATE TABLE strings (
  code CHAR(3) CHARACTER SET ascii PRIMARY KEY,
  name VARCHAR(40) COLLATE utf8mb4_bin NOT NULL DEFAULT 'it''s' COMMENT 'a "name"',
  western VARCHAR(10) CHARACTER SET latin1, older TINYTEXT CHARACTER SET utf8mb3,
  body TEXT COLLATE utf8mb4_unicode_ci, longer MEDIUMTEXT, longest LONGTEXT,
  digest BINARY(4) DEFAULT 0x00FF, token VARBINARY(20),
  tiny TINYBLOB, plain BLOB, medium MEDIUMBLOB, large LONGBLOB,
  size ENUM('small', 'it''s big', 'é') DEFAULT 'small', marks SET('a', 'b', 'c') DEFAULT 'a,c',
  document JSON DEFAULT (JSON_OBJECT()), `odd ``name``` INT, unseen INT INVISIBLE DEFAULT 3,
  UNIQUE KEY (name(10), size), KEY by_body (body(20) DESC) COMMENT 'prefix', KEY (token) INVISIBLE
);
INSERT INTO strings VALUES
  ('a', 'Été 📷', 'Zürich €', '日本語', 'quotes '' " \\ \0 \n \r \Z', '', REPEAT('long ', 30000),
    'ab', 0x00275C0AFF, '', 0x80, 0xC328, REPEAT(0xFE00, 40000), 'é', '',
    '{"a": [1, 2.5, null, true], "é": "\\"📷\\n"}', 1);
INSERT INTO strings (code, unseen) VALUES ('b', 4);

CREATE TABLE times (
  day DATE DEFAULT '2000-02-29', span TIME, fine_span TIME(6), moment DATETIME,
  fine_moment DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6), year YEAR,
  stamp TIMESTAMP(3) NULL DEFAULT '2001-02-03 04:05:06.789' ON UPDATE CURRENT_TIMESTAMP(3),
  due DATE DEFAULT (CURRENT_DATE + INTERVAL 1 MONTH), zone CHAR(3) DEFAULT 'é'
) CHARACTER SET latin1;
INSERT INTO times VALUES
  ('1000-01-01', '-838:59:59', '-00:00:00.000001', '1000-01-01', '9999-12-31 23:59:59.999999',
    1901, '2038-01-18 03:14:07.999', NULL, 'UTC');
INSERT INTO times () VALUES ();

CREATE TABLE teams (
  region CHAR(2), number INT, parent INT, PRIMARY KEY (region, number), UNIQUE KEY (number),
  FOREIGN KEY (parent) REFERENCES teams (number) ON DELETE SET NULL
);
-- A dump restores this table before its parent.
CREATE TABLE members (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, region CHAR(2), team INT,
  name VARCHAR(20) NOT NULL CHECK (name <> ''), pay DECIMAL(8,2), profile JSON,
  yearly DECIMAL(10,2) AS (pay * 12) STORED,
  city VARCHAR(20) AS (profile ->> '$.city'),
  KEY (city), KEY by_lower_name ((LOWER(name))),
  CONSTRAINT fair_pay CHECK (pay BETWEEN 0 AND 9000 OR name IN ('owner', 'heir')),
  CONSTRAINT someday CHECK (pay > 100) NOT ENFORCED,
  CONSTRAINT in_team FOREIGN KEY (region, team) REFERENCES teams (region, number)
    ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO teams VALUES ('no', 2, NULL), ('ch', 1, 2);
INSERT INTO members (region, team, name, pay, profile) VALUES
  ('no', 2, 'Ann', 50.25, '{"city": "Oslo"}'), ('ch', 1, 'owner', 99999, NULL),
  (NULL, 5, 'Cy', 1, '[]');

CREATE VIEW payroll AS
  SELECT t.region, COUNT(m.id) AS heads, SUM(m.yearly) AS cost
  FROM teams t LEFT JOIN members m ON m.team = t.number GROUP BY t.region;
CREATE SQL SECURITY INVOKER VIEW costly (place) AS SELECT region FROM payroll WHERE cost > 1000;
