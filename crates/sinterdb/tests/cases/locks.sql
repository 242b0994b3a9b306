-- What a session's own locks allow it. tests/server/locks.rs has what they do to other sessions.

CREATE TABLE t (a INT PRIMARY KEY, b INT);
-- > ok
CREATE TABLE u (a INT);
-- > ok
LOCK TABLES t READ, t READ;
-- > error 1066
LOCK TABLES absent READ;
-- > error 1146
LOCK TABLES information_schema.tables READ;
-- > error 1044

-- Each alias has its own lock.
LOCK TABLES t READ, t AS x WRITE;
-- > ok
SELECT * FROM t, t x;
-- > no rows
SELECT * FROM t y;
-- > error 1100
SELECT * FROM u;
-- > error 1100
INSERT INTO t VALUES (1, 1);
-- > error 1099
SELECT * FROM t FOR UPDATE;
-- > error 1099
SELECT * FROM t FOR SHARE;
-- > no rows
UPDATE t x SET b = 1;
-- > ok affected=0
SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE();
-- > | 2 |

-- Schema changes need a write lock, which follows the table.
LOCK TABLES t READ;
-- > ok
CREATE TABLE w (a INT);
-- > error 1100
DROP TABLE t;
-- > error 1099
DROP TABLE u;
-- > error 1100
TRUNCATE t;
-- > error 1099
RENAME TABLE t TO moved;
-- > error 1099
CREATE DATABASE never_made;
-- > error 1192
LOCK TABLES t WRITE;
-- > ok
RENAME TABLE t TO moved;
-- > ok
INSERT INTO moved VALUES (1, 1);
-- > ok affected=1
SELECT * FROM u;
-- > error 1100
ALTER TABLE moved RENAME t;
-- > ok
TRUNCATE t;
-- > ok
INSERT INTO t VALUES (2, 2);
-- > ok affected=1
UNLOCK TABLES;
-- > ok
CREATE TABLE w (a INT);
-- > ok
LOCK TABLES w WRITE;
-- > ok
DROP TABLE w;
-- > ok
SELECT * FROM u;
-- > no rows

-- LOCK TABLES commits, ROLLBACK keeps the locks, UNLOCK TABLES commits, and BEGIN unlocks.
SET autocommit = 0;
-- > ok
INSERT INTO t VALUES (3, 3);
-- > ok affected=1
LOCK TABLES t WRITE;
-- > ok
INSERT INTO t VALUES (4, 4);
-- > ok affected=1
ROLLBACK;
-- > ok
SELECT * FROM u;
-- > error 1100
INSERT INTO t VALUES (5, 5);
-- > ok affected=1
UNLOCK TABLES;
-- > ok
INSERT INTO t VALUES (6, 6);
-- > ok affected=1
UNLOCK TABLES;
-- > ok
ROLLBACK;
-- > ok
SELECT a FROM t;
-- > | 2 |
-- > | 3 |
-- > | 5 |
SET autocommit = 1;
-- > ok
LOCK TABLES t READ;
-- > ok
BEGIN;
-- > ok
SELECT * FROM u;
-- > no rows
COMMIT;
-- > ok
LOCK TABLES t READ;
-- > ok
DELETE FROM t;
-- > error 1099
UNLOCK TABLES;
-- > ok
FLUSH TABLES t, absent;
-- > ok

-- Named locks nest, and ignore case.
SELECT GET_LOCK('case lock', NULL), GET_LOCK('CASE LOCK', -1), IS_FREE_LOCK('case lock');
-- > | 1 | 1 | 0 |
SELECT RELEASE_LOCK('case lock'), IS_USED_LOCK('case lock') = CONNECTION_ID();
-- > | 1 | 1 |
SELECT RELEASE_LOCK('case lock'), RELEASE_LOCK('case lock'), IS_USED_LOCK('case lock');
-- > | 1 | NULL | NULL |
SELECT GET_LOCK('case a', 0), GET_LOCK('case a', 0), GET_LOCK('case b', 0), RELEASE_ALL_LOCKS();
-- > | 1 | 1 | 1 | 3 |
SELECT GET_LOCK('', 0);
-- > error 3057
SELECT IS_FREE_LOCK(NULL);
-- > error 3057
SELECT GET_LOCK(REPEAT('a', 65), 0);
-- > error 4163
