-- SHOW and DESCRIBE.

CREATE TABLE books (
  id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  isbn CHAR(13) CHARACTER SET ascii NOT NULL UNIQUE,
  title VARCHAR(200) NOT NULL DEFAULT 'it''s new' COMMENT 'as printed',
  price DECIMAL(8,2) DEFAULT 1.5,
  changed TIMESTAMP(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  KEY by_title (title(10), price DESC) COMMENT 'for browsing'
);
-- > ok
CREATE TABLE `it's ``odd``` (a INT, b INT, KEY (b));
-- > ok
CREATE TABLE Shelves (code INT NOT NULL, room INT, UNIQUE (room), UNIQUE (code));
-- > ok

SHOW TABLES;
-- > | Shelves |
-- > | books |
-- > | it's `odd` |
SHOW FULL TABLES LIKE 'b%';
-- > | books | BASE TABLE |
SHOW TABLES LIKE 'bo\\oks';
-- > | books |
SHOW TABLES LIKE 'books ';
-- > no rows
SHOW TABLES LIKE 'book_';
-- > | books |
SHOW TABLES LIKE 'book\_';
-- > no rows
SHOW TABLES LIKE 's%';
-- > no rows
SHOW TABLES LIKE '%''%';
-- > | it's `odd` |
SHOW FULL TABLES WHERE Table_type <> 'BASE TABLE';
-- > no rows
SHOW FULL TABLES FROM information_schema LIKE 'SCHEMATA';
-- > | SCHEMATA | SYSTEM VIEW |
SHOW TABLES FROM no_such_database;
-- > error 1049
SHOW TABLES WHERE no_such_column = 1;
-- > error 1054
SHOW DATABASES LIKE 'information\_%';
-- > | information_schema |
SHOW DATABASES WHERE `Database` = 'performance_schema';
-- > | performance_schema |
SHOW TABLE STATUS LIKE 'absent';
-- > no rows
SHOW TABLE STATUS WHERE Engine <> 'InnoDB' OR `Rows` > 0 OR Comment <> '';
-- > no rows

DESCRIBE books;
-- > | changed | timestamp(3) | YES |  | CURRENT_TIMESTAMP(3) | DEFAULT_GENERATED on update CURRENT_TIMESTAMP(3) |
-- > | id | int unsigned | NO | PRI | NULL | auto_increment |
-- > | isbn | char(13) | NO | UNI | NULL |  |
-- > | price | decimal(8,2) | YES |  | 1.50 |  |
-- > | title | varchar(200) | NO | MUL | it's new |  |
DESCRIBE books 'i%';
-- > | id | int unsigned | NO | PRI | NULL | auto_increment |
-- > | isbn | char(13) | NO | UNI | NULL |  |
DESC Shelves;
-- > | code | int | NO | PRI | NULL |  |
-- > | room | int | YES | UNI | NULL |  |
DESCRIBE `it's ``odd```;
-- > | a | int | YES |  | NULL |  |
-- > | b | int | YES | MUL | NULL |  |
SHOW FULL COLUMNS FROM books LIKE 'TITLE';
-- > | title | varchar(200) | utf8mb4_0900_ai_ci | NO | MUL | it's new |  | select,insert,update,references | as printed |
SHOW FULL FIELDS FROM books WHERE field = 'isbn';
-- > | isbn | char(13) | ascii_general_ci | NO | UNI | NULL |  | select,insert,update,references |  |
SHOW COLUMNS FROM books WHERE `Null` = 'YES' AND `Default` LIKE '1%';
-- > | price | decimal(8,2) | YES |  | 1.50 |  |
SHOW COLUMNS FROM information_schema.character_sets;
-- > | CHARACTER_SET_NAME | varchar(64) | NO |  | NULL |  |
-- > | DEFAULT_COLLATE_NAME | varchar(64) | NO |  | NULL |  |
-- > | DESCRIPTION | varchar(2048) | NO |  | NULL |  |
-- > | MAXLEN | int unsigned | NO |  | NULL |  |
DESCRIBE absent;
-- > error 1146
DESCRIBE no_such_database.books;
-- > error 1049

SHOW INDEX FROM books WHERE Non_unique = 0;
-- > | books | 0 | PRIMARY | 1 | id | A | 0 | NULL | NULL |  | BTREE |  |  | YES | NULL |
-- > | books | 0 | isbn | 1 | isbn | A | 0 | NULL | NULL |  | BTREE |  |  | YES | NULL |
SHOW KEYS FROM Shelves;
-- > | Shelves | 0 | code | 1 | code | A | 0 | NULL | NULL |  | BTREE |  |  | YES | NULL |
-- > | Shelves | 0 | room | 1 | room | A | 0 | NULL | NULL | YES | BTREE |  |  | YES | NULL |
SHOW INDEX FROM absent;
-- > error 1146
SHOW CREATE TABLE Shelves;
-- > | Shelves | CREATE TABLE `Shelves` (\x0a  `code` int NOT NULL,\x0a  `room` int DEFAULT NULL,\x0a  UNIQUE KEY `code` (`code`),\x0a  UNIQUE KEY `room` (`room`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SHOW CREATE TABLE absent;
-- > error 1146
SHOW CREATE DATABASE no_such_database;
-- > error 1049

SET lock_wait_timeout = 9, character_set_results = NULL;
-- > ok
SHOW VARIABLES LIKE 'LOCK\_WAIT%';
-- > | lock_wait_timeout | 9 |
SHOW GLOBAL VARIABLES LIKE 'lock\_wait%';
-- > | lock_wait_timeout | 31536000 |
SHOW VARIABLES WHERE Variable_name IN ('autocommit', 'character_set_results', 'version_no_such');
-- > | autocommit | ON |
-- > | character_set_results |  |
SHOW GLOBAL VARIABLES LIKE 'timestamp';
-- > no rows
SET NAMES utf8mb4;
-- > ok
SELECT variable_name FROM performance_schema.session_status WHERE variable_name = 'Ssl_version';
-- > | Ssl_version |
SHOW GLOBAL STATUS WHERE Variable_name = 'Threads_connected' AND Value < 1;
-- > no rows

SHOW CHARACTER SET LIKE 'utf8%';
-- > | utf8mb3 | UTF-8 Unicode | utf8mb3_general_ci | 3 |
-- > | utf8mb4 | UTF-8 Unicode | utf8mb4_0900_ai_ci | 4 |
SHOW COLLATION WHERE Id IN (8, 46, 63, 224, 255);
-- > | binary | binary | 63 | Yes | Yes | 1 | NO PAD |
-- > | latin1_swedish_ci | latin1 | 8 | Yes | Yes | 1 | PAD SPACE |
-- > | utf8mb4_0900_ai_ci | utf8mb4 | 255 | Yes | Yes | 0 | NO PAD |
-- > | utf8mb4_bin | utf8mb4 | 46 |  | Yes | 1 | PAD SPACE |
-- > | utf8mb4_unicode_ci | utf8mb4 | 224 |  | Yes | 8 | PAD SPACE |
SHOW TRIGGERS LIKE 'books';
-- > no rows
SHOW EVENTS;
-- > no rows
SHOW PROCEDURE STATUS WHERE Db = DATABASE();
-- > no rows
SHOW FUNCTION STATUS LIKE 'absent';
-- > no rows

-- Reading the diagnostics keeps them.
SELECT CAST('1x' AS SIGNED), CAST('2y' AS SIGNED), 1 / 0;
-- > | 1 | 2 | NULL |
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '1x' |
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '2y' |
-- > | Warning | 1365 | Division by 0 |
SHOW WARNINGS LIMIT 1, 1;
-- > | Warning | 1292 | Truncated incorrect INTEGER value: '2y' |
SHOW COUNT(*) WARNINGS;
-- > | 3 |
SHOW ERRORS;
-- > no rows
SELECT no_such_column FROM books;
-- > error 1054
SHOW ERRORS;
-- > | Error | 1054 | Unknown column 'no_such_column' in 'field list' |
SHOW COUNT(*) ERRORS;
-- > | 1 |
SELECT COUNT(*) FROM books;
-- > | 0 |
SHOW WARNINGS;
-- > no rows
