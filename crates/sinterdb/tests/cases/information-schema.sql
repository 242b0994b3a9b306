-- information_schema and performance_schema.

CREATE TABLE kinds (
  id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  flag BOOLEAN NOT NULL DEFAULT TRUE,
  medium MEDIUMINT,
  padded INT(5) ZEROFILL DEFAULT 7,
  amount DECIMAL(10,2) DEFAULT 1.5,
  ratio FLOAT DEFAULT 0.25,
  weight DOUBLE(8,2),
  bits BIT(5) DEFAULT 5,
  name VARCHAR(20) COLLATE utf8mb4_bin DEFAULT '' COMMENT 'shown',
  body TEXT CHARACTER SET latin1,
  digest BINARY(3) DEFAULT 'ab',
  picture MEDIUMBLOB,
  size ENUM('s', 'xl') DEFAULT 'xl',
  tags SET('x', 'yy') DEFAULT 'x,yy',
  born DATE DEFAULT '2020-01-02',
  lap TIME(2),
  seen DATETIME DEFAULT CURRENT_TIMESTAMP,
  vintage YEAR,
  document JSON,
  twice INT AS (medium * 2) STORED,
  secret INT INVISIBLE,
  UNIQUE KEY pair (name, medium),
  KEY start (body(5)),
  KEY newest (born DESC) INVISIBLE
) AUTO_INCREMENT = 50 COMMENT 'one of each';
-- > ok
CREATE TABLE heap (a INT, b INT, UNIQUE (b)) CHARACTER SET latin1;
-- > ok

SELECT catalog_name, default_character_set_name, default_collation_name, sql_path
FROM information_schema.schemata WHERE schema_name = DATABASE();
-- > | def | utf8mb4 | utf8mb4_0900_ai_ci | NULL |

SELECT table_name, table_type, engine, row_format, table_collation, table_comment, auto_increment
FROM INFORMATION_SCHEMA.TABLES WHERE table_schema = DATABASE() ORDER BY table_name;
-- > | heap | BASE TABLE | InnoDB | Dynamic | latin1_swedish_ci |  | NULL |
-- > | kinds | BASE TABLE | InnoDB | Dynamic | utf8mb4_0900_ai_ci | one of each | 50 |
SELECT table_type, engine FROM information_schema.tables
WHERE table_schema = 'information_schema' AND table_name = 'COLUMNS';
-- > | SYSTEM VIEW | NULL |
SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = 'HEAP';
-- > no rows
SELECT table_name FROM information_schema.tables
WHERE table_schema = DATABASE() AND (table_name = 'heap' OR table_name = 'kinds');
-- > | heap |
-- > | kinds |

SELECT ordinal_position, column_name, column_type, data_type, is_nullable, column_default,
  column_key, extra, column_comment, generation_expression
FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'kinds' ORDER BY 1;
-- > | 1 | id | bigint unsigned | bigint | NO | NULL | PRI | auto_increment |  |  |
-- > | 2 | flag | tinyint(1) | tinyint | NO | 1 |  |  |  |  |
-- > | 3 | medium | mediumint | mediumint | YES | NULL |  |  |  |  |
-- > | 4 | padded | int(5) unsigned zerofill | int | YES | 00007 |  |  |  |  |
-- > | 5 | amount | decimal(10,2) | decimal | YES | 1.50 |  |  |  |  |
-- > | 6 | ratio | float | float | YES | 0.25 |  |  |  |  |
-- > | 7 | weight | double(8,2) | double | YES | NULL |  |  |  |  |
-- > | 8 | bits | bit(5) | bit | YES | b'101' |  |  |  |  |
-- > | 9 | name | varchar(20) | varchar | YES |  | MUL |  | shown |  |
-- > | 10 | body | text | text | YES | NULL | MUL |  |  |  |
-- > | 11 | digest | binary(3) | binary | YES | 0x6162 |  |  |  |  |
-- > | 12 | picture | mediumblob | mediumblob | YES | NULL |  |  |  |  |
-- > | 13 | size | enum('s','xl') | enum | YES | xl |  |  |  |  |
-- > | 14 | tags | set('x','yy') | set | YES | x,yy |  |  |  |  |
-- > | 15 | born | date | date | YES | 2020-01-02 | MUL |  |  |  |
-- > | 16 | lap | time(2) | time | YES | NULL |  |  |  |  |
-- > | 17 | seen | datetime | datetime | YES | CURRENT_TIMESTAMP |  | DEFAULT_GENERATED |  |  |
-- > | 18 | vintage | year | year | YES | NULL |  |  |  |  |
-- > | 19 | document | json | json | YES | NULL |  |  |  |  |
-- > | 20 | twice | int | int | YES | NULL |  | STORED GENERATED |  | (`medium` * 2) |
-- > | 21 | secret | int | int | YES | NULL |  | INVISIBLE |  |  |
SELECT column_name, character_maximum_length, character_octet_length, numeric_precision,
  numeric_scale, datetime_precision, character_set_name, collation_name
FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'kinds'
ORDER BY ordinal_position;
-- > | id | NULL | NULL | 20 | 0 | NULL | NULL | NULL |
-- > | flag | NULL | NULL | 3 | 0 | NULL | NULL | NULL |
-- > | medium | NULL | NULL | 7 | 0 | NULL | NULL | NULL |
-- > | padded | NULL | NULL | 10 | 0 | NULL | NULL | NULL |
-- > | amount | NULL | NULL | 10 | 2 | NULL | NULL | NULL |
-- > | ratio | NULL | NULL | 12 | NULL | NULL | NULL | NULL |
-- > | weight | NULL | NULL | 8 | 2 | NULL | NULL | NULL |
-- > | bits | NULL | NULL | 5 | NULL | NULL | NULL | NULL |
-- > | name | 20 | 80 | NULL | NULL | NULL | utf8mb4 | utf8mb4_bin |
-- > | body | 65535 | 65535 | NULL | NULL | NULL | latin1 | latin1_swedish_ci |
-- > | digest | 3 | 3 | NULL | NULL | NULL | NULL | NULL |
-- > | picture | 16777215 | 16777215 | NULL | NULL | NULL | NULL | NULL |
-- > | size | 2 | 8 | NULL | NULL | NULL | utf8mb4 | utf8mb4_0900_ai_ci |
-- > | tags | 4 | 16 | NULL | NULL | NULL | utf8mb4 | utf8mb4_0900_ai_ci |
-- > | born | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
-- > | lap | NULL | NULL | NULL | NULL | 2 | NULL | NULL |
-- > | seen | NULL | NULL | NULL | NULL | 0 | NULL | NULL |
-- > | vintage | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
-- > | document | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
-- > | twice | NULL | NULL | 10 | 0 | NULL | NULL | NULL |
-- > | secret | NULL | NULL | 10 | 0 | NULL | NULL | NULL |

-- A table without a primary key shows none.
SELECT column_name, column_key FROM information_schema.columns
WHERE table_schema = DATABASE() AND table_name = 'heap' ORDER BY ordinal_position;
-- > | a |  |
-- > | b | UNI |
SELECT table_name, index_name, non_unique, seq_in_index, column_name, collation, sub_part, nullable,
  index_type, is_visible
FROM information_schema.statistics WHERE table_schema = DATABASE();
-- > | heap | b | 0 | 1 | b | A | NULL | YES | BTREE | YES |
-- > | kinds | PRIMARY | 0 | 1 | id | A | NULL |  | BTREE | YES |
-- > | kinds | newest | 1 | 1 | born | D | NULL | YES | BTREE | NO |
-- > | kinds | pair | 0 | 1 | name | A | NULL | YES | BTREE | YES |
-- > | kinds | pair | 0 | 2 | medium | A | NULL | YES | BTREE | YES |
-- > | kinds | start | 1 | 1 | body | A | 5 | YES | BTREE | YES |

SELECT c.table_name, c.constraint_name, c.constraint_type, k.column_name, k.ordinal_position
FROM information_schema.key_column_usage AS k, information_schema.table_constraints AS c
WHERE k.table_schema = DATABASE() AND c.table_schema = k.table_schema
  AND c.table_name = k.table_name AND c.constraint_name = k.constraint_name;
-- > | heap | b | UNIQUE | b | 1 |
-- > | kinds | PRIMARY | PRIMARY KEY | id | 1 |
-- > | kinds | pair | UNIQUE | medium | 2 |
-- > | kinds | pair | UNIQUE | name | 1 |
SELECT k.column_name FROM information_schema.key_column_usage AS k
JOIN information_schema.referential_constraints AS r USING (constraint_name)
WHERE k.table_schema = DATABASE();
-- > no rows
SELECT t.table_name, a.character_set_name FROM information_schema.tables AS t
LEFT JOIN information_schema.collation_character_set_applicability AS a
  ON a.collation_name = t.table_collation
WHERE t.table_schema = DATABASE();
-- > | heap | latin1 |
-- > | kinds | utf8mb4 |
SELECT table_name, partition_name FROM information_schema.partitions WHERE table_schema = DATABASE();
-- > | heap | NULL |
-- > | kinds | NULL |

-- Changes show at once.
CREATE INDEX by_a ON heap (a);
-- > ok
DROP TABLE kinds;
-- > ok
SELECT table_name, index_name FROM information_schema.statistics WHERE table_schema = DATABASE();
-- > | heap | b |
-- > | heap | by_a |

SELECT
  (SELECT COUNT(*) FROM information_schema.views WHERE table_schema = DATABASE()),
  (SELECT COUNT(*) FROM information_schema.triggers WHERE trigger_schema = DATABASE()),
  (SELECT COUNT(*) FROM information_schema.routines WHERE routine_schema = DATABASE()),
  (SELECT COUNT(*) FROM information_schema.check_constraints WHERE constraint_schema = DATABASE());
-- > | 0 | 0 | 0 | 0 |
SELECT column_name, JSON_EXTRACT(histogram, '$."number-of-buckets-specified"')
FROM information_schema.column_statistics WHERE schema_name = DATABASE() AND table_name = 'heap';
-- > no rows

SELECT * FROM information_schema.character_sets WHERE character_set_name IN ('ascii', 'binary', 'latin1');
-- > | ascii | ascii_general_ci | US ASCII | 1 |
-- > | binary | binary | Binary pseudo charset | 1 |
-- > | latin1 | latin1_swedish_ci | cp1252 West European | 1 |
SELECT engine, transactions, savepoints FROM information_schema.engines WHERE support = 'DEFAULT';
-- > | InnoDB | YES | YES |
SELECT user, db = DATABASE(), command, LEFT(info, 11) FROM information_schema.processlist
WHERE id = CONNECTION_ID();
-- > | root | 1 | Query | SELECT user |
SET wait_timeout = 77;
-- > ok
SELECT * FROM performance_schema.session_variables WHERE variable_name = 'WAIT_TIMEOUT';
-- > | wait_timeout | 77 |
SELECT * FROM performance_schema.global_variables WHERE variable_name = 'wait_timeout';
-- > | wait_timeout | 28800 |

SELECT * FROM information_schema.no_such_table;
-- > error 1109
INSERT INTO information_schema.tables (table_name) VALUES ('mine');
-- > error 1044
CREATE TABLE information_schema.mine (a INT);
-- > error 1044
