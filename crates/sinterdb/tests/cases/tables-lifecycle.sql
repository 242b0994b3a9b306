CREATE TABLE a (id INT AUTO_INCREMENT PRIMARY KEY, v INT UNIQUE) AUTO_INCREMENT = 50 COMMENT 'first';
-- > ok
INSERT INTO a (v) VALUES (1);
-- > ok affected=1 insert_id=50
SHOW CREATE TABLE a;
-- > | a | CREATE TABLE `a` (\x0a  `id` int NOT NULL AUTO_INCREMENT,\x0a  `v` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  UNIQUE KEY `v` (`v`)\x0a) ENGINE=InnoDB AUTO_INCREMENT=51 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci COMMENT='first' |
CREATE TABLE a (id INT);
-- > error 1050
CREATE TABLE IF NOT EXISTS a (id INT);
-- > ok
SHOW WARNINGS;
-- > | Note | 1050 | Table 'a' already exists |
CREATE TABLE no_such_database.a (id INT);
-- > error 1049

-- A copy has neither the rows nor the counter.
CREATE TABLE b LIKE a;
-- > ok
SHOW CREATE TABLE b;
-- > | b | CREATE TABLE `b` (\x0a  `id` int NOT NULL AUTO_INCREMENT,\x0a  `v` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  UNIQUE KEY `v` (`v`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci COMMENT='first' |
INSERT INTO b (v) VALUES (1), (2);
-- > ok affected=2 insert_id=1
CREATE TABLE c LIKE missing;
-- > error 1146
CREATE TABLE a LIKE a;
-- > error 1066

-- Renamings apply in order, and all or none.
RENAME TABLE a TO c, b TO a, c TO b;
-- > ok
SELECT * FROM b;
-- > | 50 | 1 |
RENAME TABLE a TO c, missing TO d;
-- > error 1146
RENAME TABLE a TO b;
-- > error 1050
RENAME TABLE a TO no_such_database.a;
-- > error 1049
ALTER TABLE a RENAME b;
-- > error 1050
ALTER TABLE a RENAME c, COMMENT = '', DEFAULT CHARSET latin1, AUTO_INCREMENT 9;
-- > ok
SHOW CREATE TABLE c;
-- > | c | CREATE TABLE `c` (\x0a  `id` int NOT NULL AUTO_INCREMENT,\x0a  `v` int DEFAULT NULL,\x0a  PRIMARY KEY (`id`),\x0a  UNIQUE KEY `v` (`v`)\x0a) ENGINE=InnoDB AUTO_INCREMENT=9 DEFAULT CHARSET=latin1 |
SELECT * FROM a;
-- > error 1146
ALTER TABLE c DISABLE KEYS;
-- > ok
SHOW WARNINGS;
-- > | Note | 1031 | Table storage engine for 'c' doesn't have this option |

-- TRUNCATE empties the indexes and restarts the counter.
TRUNCATE b;
-- > ok
INSERT INTO b (v) VALUES (1);
-- > ok affected=1 insert_id=1
TRUNCATE missing;
-- > error 1146

-- DROP is all or none, and a new table of the same name is empty.
DROP TABLE b, missing;
-- > error 1051
DROP TABLE b, b;
-- > error 1066
SELECT * FROM b;
-- > | 1 | 1 |
DROP TABLE IF EXISTS b, missing;
-- > ok
CREATE TABLE b LIKE c;
-- > ok
SELECT * FROM b;
-- > no rows

-- A schema change commits the open transaction.
BEGIN;
-- > ok
INSERT INTO b (v) VALUES (5);
-- > ok affected=1 insert_id=1
DROP TABLE c;
-- > ok
ROLLBACK;
-- > ok
SELECT * FROM b;
-- > | 1 | 5 |

-- Databases.
CREATE DATABASE tables_lifecycle CHARSET latin1;
-- > ok
CREATE DATABASE tables_lifecycle;
-- > error 1007
CREATE DATABASE IF NOT EXISTS tables_lifecycle;
-- > ok
SHOW CREATE DATABASE tables_lifecycle;
-- > | tables_lifecycle | CREATE DATABASE `tables_lifecycle` /*!40100 DEFAULT CHARACTER SET latin1 */ /*!80016 DEFAULT ENCRYPTION='N' */ |
ALTER DATABASE tables_lifecycle COLLATE utf8mb3_bin;
-- > ok
SHOW CREATE DATABASE IF NOT EXISTS tables_lifecycle;
-- > | tables_lifecycle | CREATE DATABASE /*!32312 IF NOT EXISTS*/ `tables_lifecycle` /*!40100 DEFAULT CHARACTER SET utf8mb3 COLLATE utf8mb3_bin */ /*!80016 DEFAULT ENCRYPTION='N' */ |
CREATE TABLE tables_lifecycle.t (a CHAR);
-- > ok
SHOW CREATE TABLE tables_lifecycle.t;
-- > | t | CREATE TABLE `t` (\x0a  `a` char(1) COLLATE utf8mb3_bin DEFAULT NULL\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COLLATE=utf8mb3_bin |
RENAME TABLE b TO tables_lifecycle.b;
-- > ok
SELECT * FROM tables_lifecycle.b;
-- > | 1 | 5 |
CHECK TABLE tables_lifecycle.b, tables_lifecycle.missing;
-- > | tables_lifecycle.b | check | status | OK |
-- > | tables_lifecycle.missing | check | Error | Table 'tables_lifecycle.missing' doesn't exist |
-- > | tables_lifecycle.missing | check | status | Operation failed |
ANALYZE TABLE tables_lifecycle.t;
-- > | tables_lifecycle.t | analyze | status | OK |
DROP DATABASE tables_lifecycle;
-- > ok
SELECT * FROM tables_lifecycle.b;
-- > error 1049
DROP DATABASE tables_lifecycle;
-- > error 1008
DROP DATABASE IF EXISTS tables_lifecycle;
-- > ok
ALTER DATABASE tables_lifecycle CHARSET latin1;
-- > error 3503
CREATE TABLE information_schema.t (a INT);
-- > error 1044
