-- What drivers and applications send that no check in tests/clients does.

-- Connector/J, as it connects and when Hibernate asks for the keywords.
SET NAMES utf8mb4;
-- > ok
SET character_set_results = NULL;
-- > ok
SELECT LENGTH(@@license) > 0, LENGTH(@@system_time_zone) > 0, @@performance_schema IN (0, 1),
  @@character_set_results;
-- > | 1 | 1 | 1 | NULL |
SET SESSION TRANSACTION READ ONLY;
-- > ok
SELECT @@session.transaction_read_only;
-- > | 1 |
SET SESSION TRANSACTION READ WRITE;
-- > ok
SET SQL_SELECT_LIMIT = DEFAULT;
-- > ok
SET NAMES utf8mb4;
-- > ok
SELECT WORD FROM INFORMATION_SCHEMA.KEYWORDS WHERE RESERVED = 1 AND WORD LIKE 'RE%' ORDER BY WORD;
-- > | READ |
-- > | READ_WRITE |
-- > | READS |
-- > | REAL |
-- > | RECURSIVE |
-- > | REFERENCES |
-- > | REGEXP |
-- > | RELEASE |
-- > | RENAME |
-- > | REPEAT |
-- > | REPLACE |
-- > | REQUIRE |
-- > | RESIGNAL |
-- > | RESTRICT |
-- > | RETURN |
-- > | REVOKE |
SELECT RESERVED FROM INFORMATION_SCHEMA.KEYWORDS WHERE WORD = 'COMMIT';
-- > | 0 |

-- Migration tools.
SELECT @@innodb_file_per_table, @@innodb_default_row_format, @@innodb_read_only, @@profiling,
  @@pseudo_thread_id = CONNECTION_ID();
-- > | 1 | dynamic | 0 | 0 | 1 |

-- Django creates a row from a query on the same table. Only an alias allows that.
CREATE TABLE tickets (number INT PRIMARY KEY);
-- > ok
INSERT INTO tickets VALUES (1);
-- > ok affected=1
INSERT INTO tickets VALUES ((SELECT MAX(number) + 1 FROM tickets));
-- > error 1093
INSERT INTO tickets VALUES ((SELECT MAX(number) + 1 FROM tickets U0));
-- > ok affected=1
INSERT INTO tickets
  VALUES ((SELECT MAX(number) + 1 FROM tickets U0)), ((SELECT MAX(number) + 1 FROM tickets U0));
-- > ok affected=2
INSERT INTO tickets VALUES (1)
  ON DUPLICATE KEY UPDATE number = (SELECT MAX(number) + 1 FROM tickets U0);
-- > ok affected=2
UPDATE tickets SET number = (SELECT MAX(number) + 1 FROM tickets U0) LIMIT 1;
-- > error 1093
SELECT * FROM tickets;
-- > | 2 |
-- > | 3 |
-- > | 4 |
-- > | 5 |

-- WordPress.
SET NAMES 'utf8mb4' COLLATE 'utf8mb4_unicode_520_ci';
-- > ok
CREATE TABLE wp_terms (term_id bigint(20) unsigned NOT NULL auto_increment,
  name varchar(200) NOT NULL default '', PRIMARY KEY  (term_id), UNIQUE KEY name (name(191))
) DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_520_ci;
-- > ok
SHOW CREATE TABLE wp_terms;
-- > | wp_terms | CREATE TABLE `wp_terms` (\x0a  `term_id` bigint unsigned NOT NULL AUTO_INCREMENT,\x0a  `name` varchar(200) COLLATE utf8mb4_unicode_520_ci NOT NULL DEFAULT '',\x0a  PRIMARY KEY (`term_id`),\x0a  UNIQUE KEY `name` (`name`(191))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_520_ci |
INSERT INTO wp_terms (name) VALUES ('🍣'), ('🍺'), ('Łódź'), ('𠀀'), ('中'), ('ⱥ'), ('Straße');
-- > ok affected=7 insert_id=1
SELECT name, UPPER(name) FROM wp_terms ORDER BY name;
-- > | ⱥ | Ⱥ |
-- > | Łódź | ŁÓDŹ |
-- > | Straße | STRAßE |
-- > | 中 | 中 |
-- > | 🍣 | 🍣 |
-- > | 🍺 | 🍺 |
-- > | 𠀀 | 𠀀 |
SELECT name FROM wp_terms WHERE name IN ('lodz ', '🍺', 'STRASSE');
-- > | Straße |
-- > | Łódź |
-- > | 🍺 |
SELECT name FROM wp_terms WHERE name LIKE 'lo%';
-- > | Łódź |
INSERT INTO wp_terms (name) VALUES ('LODZ');
-- > error 1062
