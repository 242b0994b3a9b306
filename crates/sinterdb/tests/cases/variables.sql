-- System and user variables, and SET.

-- What connectors read when they connect.
SELECT @@auto_increment_increment, @@character_set_client, @@character_set_connection,
  @@character_set_results, @@character_set_server, @@collation_server, @@collation_connection,
  @@init_connect, @@interactive_timeout, @@lower_case_table_names, @@max_allowed_packet,
  @@net_write_timeout, @@time_zone, @@transaction_isolation, @@transaction_read_only,
  @@wait_timeout, @@default_storage_engine, @@sql_auto_is_null;
-- > | 1 | utf8mb4 | utf8mb4 | utf8mb4 | utf8mb4 | utf8mb4_0900_ai_ci | utf8mb4_0900_ai_ci |  | 28800 | 0 | 67108864 | 60 | SYSTEM | REPEATABLE-READ | 0 | 28800 | InnoDB | 0 |
-- cluster > | 1 | utf8mb4 | utf8mb4 | utf8mb4 | utf8mb4 | utf8mb4_0900_ai_ci | utf8mb4_0900_ai_ci |  | 28800 | 0 | 67108864 | 60 | SYSTEM | READ-COMMITTED | 0 | 28800 | InnoDB | 0 |
SELECT @@sql_mode;
-- > | ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION |
SELECT @@AutoCommit, @@SESSION.autocommit, @@local.autocommit, @@global.autocommit;
-- > | 1 | 1 | 1 | 1 |

-- Names and scopes.
SELECT @@no_such_variable;
-- > error 1193
SET no_such_variable = 1;
-- > error 1193
SELECT @@session.version;
-- > error 1238
SELECT @@global.timestamp;
-- > error 1238
SET version = 'x';
-- > error 1238
SET warning_count = 1;
-- > error 1238
SET max_connections = 1;
-- > error 1229
SET max_allowed_packet = 1024;
-- > error 1621

-- Switches.
SET foreign_key_checks = OFF, unique_checks = 'off', big_tables = TRUE;
-- > ok
SELECT @@foreign_key_checks, @@unique_checks, @@big_tables, @@global.foreign_key_checks;
-- > | 0 | 0 | 1 | 1 |
SET foreign_key_checks = 1, unique_checks = ON, big_tables = DEFAULT;
-- > ok
SELECT @@foreign_key_checks, @@unique_checks, @@big_tables;
-- > | 1 | 1 | 0 |
SET autocommit = 2;
-- > error 1231
SET autocommit = '1';
-- > error 1231
SET autocommit = NULL;
-- > error 1231
SET autocommit = 1.0;
-- > error 1232

-- A number out of range becomes the nearest one in range, except under STRICT_ALL_TABLES.
SET div_precision_increment = 99, group_concat_max_len = -1;
-- > ok
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect div_precision_increment value: '99' |
-- > | Warning | 1292 | Truncated incorrect group_concat_max_len value: '-1' |
SELECT @@div_precision_increment, @@group_concat_max_len;
-- > | 30 | 4 |
SET div_precision_increment = 1 + 1, group_concat_max_len = 18446744073709551615;
-- > ok
SELECT 1 / 3, @@group_concat_max_len;
-- > | 0.33 | 18446744073709551615 |
SET sql_mode = 'TRADITIONAL';
-- > ok
SET div_precision_increment = 99;
-- > error 1231
SET sql_mode = DEFAULT, div_precision_increment = DEFAULT;
-- > ok
SET wait_timeout = '5';
-- > error 1232
SET wait_timeout = NULL;
-- > error 1232
SET wait_timeout = 1e3;
-- > error 1232

-- Items see the values from before the statement, and one bad item stops them all.
SET @a = 1;
-- > ok
SET @a = 2, @b = @a + 10;
-- > ok
SELECT @a, @B, @never_set;
-- > | 2 | 11 | NULL |
SET @a = 3, lock_wait_timeout = 7, time_zone = 'nowhere';
-- > error 1298
SELECT @a, @@lock_wait_timeout;
-- > | 2 | 31536000 |

-- sql_mode.
SET sql_mode = 'ansi';
-- > ok
SELECT @@sql_mode, 'a' || 'b';
-- > | REAL_AS_FLOAT,PIPES_AS_CONCAT,ANSI_QUOTES,IGNORE_SPACE,ONLY_FULL_GROUP_BY,ANSI | ab |
SET sql_mode = CONCAT(@@global.sql_mode, ',no_auto_value_on_zero');
-- > ok
SELECT @@sql_mode;
-- > | ONLY_FULL_GROUP_BY,NO_AUTO_VALUE_ON_ZERO,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION |
SET sql_mode = 4194304;
-- > ok
SHOW WARNINGS;
-- > | Warning | 3135 | 'NO_ZERO_DATE', 'NO_ZERO_IN_DATE' and 'ERROR_FOR_DIVISION_BY_ZERO' sql modes should be used with strict mode. They will be merged with strict mode in a future release. |
SELECT @@sql_mode;
-- > | STRICT_ALL_TABLES |
SET sql_mode = 'ANSI,NO_SUCH_MODE';
-- > error 1231
SET sql_mode = NULL;
-- > error 1231
SET sql_mode = DEFAULT;
-- > ok

-- Time.
SET time_zone = '+5:30', timestamp = 1000000000.25;
-- > ok
SELECT @@time_zone, @@timestamp, NOW(2);
-- > | +05:30 | 1000000000.250000 | 2001-09-09 07:16:40.25 |
SET time_zone = '+15:00';
-- > error 1298
SET time_zone = 1;
-- > error 1232
SET timestamp = 0.5;
-- > error 1231
SET timestamp = 4000000000;
-- > error 1231
SET timestamp = DEFAULT, time_zone = 'system';
-- > ok
SELECT @@time_zone, @@timestamp > 1700000000, YEAR(NOW()) > 2020;
-- > | SYSTEM | 1 | 1 |

-- Character sets.
SET NAMES latin1 COLLATE latin1_bin;
-- > ok
SELECT @@character_set_client, @@character_set_results, @@collation_connection, 'a' = 'A';
-- > | latin1 | latin1 | latin1_bin | 0 |
SET NAMES latin1 COLLATE utf8mb4_bin;
-- > error 1253
SET CHARACTER SET ascii;
-- > ok
SELECT @@character_set_client, @@character_set_results, @@collation_connection;
-- > | ascii | ascii | utf8mb4_0900_ai_ci |
SET character_set_connection = latin1, character_set_client = 45, character_set_results = NULL;
-- > ok
SELECT @@character_set_client, @@character_set_results, @@collation_connection;
-- > | utf8mb4 | NULL | latin1_swedish_ci |
SET collation_connection = 46;
-- > ok
SELECT @@character_set_connection, @@collation_connection;
-- > | utf8mb4 | utf8mb4_bin |
SET character_set_client = NULL;
-- > error 1231
SET character_set_client = 'klingon';
-- > error 1115
SET collation_connection = 'klingon_ci';
-- > error 1273
SET NAMES DEFAULT;
-- > ok
SELECT @@character_set_client, @@collation_connection, @@collation_database;
-- > | utf8mb4 | utf8mb4_0900_ai_ci | utf8mb4_0900_ai_ci |

-- A dump saves variables and restores them.
SET @saved_mode = @@sql_mode, sql_mode = '', @saved_results = @@character_set_results,
  @saved_notes = @@sql_notes, sql_notes = 0;
-- > ok
DROP TABLE IF EXISTS absent;
-- > ok
SHOW WARNINGS;
-- > no rows
SET sql_mode = @saved_mode, character_set_results = @saved_results, sql_notes = @saved_notes;
-- > ok
DROP TABLE IF EXISTS absent;
-- > ok
SELECT @@warning_count, @@error_count, @@sql_mode = @@global.sql_mode;
-- > | 1 | 0 | 1 |
SELECT * FROM absent;
-- > error 1146
SELECT @@warning_count, @@error_count;
-- > | 1 | 1 |

-- The last generated id.
SET last_insert_id = 41;
-- > ok
SELECT LAST_INSERT_ID(), @@identity;
-- > | 41 | 41 |
SET identity = DEFAULT;
-- > error 1230

-- Turning autocommit on commits, but only if it was off.
CREATE TABLE t (id INT PRIMARY KEY);
-- > ok
SET autocommit = 0;
-- > ok
INSERT INTO t VALUES (1);
-- > ok affected=1
SET autocommit = 1;
-- > ok
ROLLBACK;
-- > ok
BEGIN;
-- > ok
INSERT INTO t VALUES (2);
-- > ok affected=1
SET autocommit = 1;
-- > ok
ROLLBACK;
-- > ok
SELECT * FROM t;
-- > | 1 |

-- Without a scope, a transaction's characteristics are for the next transaction alone.
SET @@transaction_read_only = 1;
-- > ok
SELECT @@transaction_read_only;
-- > | 0 |
BEGIN;
-- > ok
INSERT INTO t VALUES (3);
-- > error 1792
SET @@transaction_isolation = 'SERIALIZABLE';
-- > error 1568
SET TRANSACTION READ WRITE;
-- > error 1568
SET transaction_isolation = 'read-committed';
-- > ok
COMMIT;
-- > ok
INSERT INTO t VALUES (3);
-- > ok affected=1
SET TRANSACTION READ ONLY;
-- > ok
SET SESSION TRANSACTION READ WRITE;
-- > ok
INSERT INTO t VALUES (4);
-- > ok affected=1
SELECT @@transaction_isolation;
-- > | READ-COMMITTED |
SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE, READ ONLY;
-- > ok
SELECT @@transaction_isolation, @@transaction_read_only;
-- > | SERIALIZABLE | 1 |
INSERT INTO t VALUES (5);
-- > error 1792
SET transaction_isolation = 2, transaction_read_only = OFF;
-- > ok
SELECT @@transaction_isolation;
-- > | REPEATABLE-READ |
SET transaction_isolation = 'READ COMMITTED';
-- > error 1231

SET sql_select_limit = 1;
-- > ok
SELECT id FROM t ORDER BY id;
-- > | 1 |
SELECT id FROM t ORDER BY id LIMIT 2;
-- > | 1 |
-- > | 3 |
SET sql_select_limit = DEFAULT;
-- > ok

-- A prepared statement reads a variable each time that it runs.
PREPARE reading FROM 'SELECT @@autocommit, @@sort_buffer_size';
-- > ok
EXECUTE reading;
-- > | 1 | 262144 |
SET autocommit = 0, sort_buffer_size = 65536;
-- > ok
EXECUTE reading;
-- > | 0 | 65536 |
PREPARE writing FROM 'SET innodb_lock_wait_timeout = ?';
-- > ok
SET @seconds = 3;
-- > ok
EXECUTE writing USING @seconds;
-- > ok
SELECT @@innodb_lock_wait_timeout;
-- > | 3 |
