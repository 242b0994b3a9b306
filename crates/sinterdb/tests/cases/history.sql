-- SHOW SCHEMA CHANGES is Sinter's own, so these outcomes are written, not recorded.
-- Changes 1 and 2 created databases.
SELECT @@sinter_schema_approval, @@sinter_undo_retention;
-- > | 0 | 86400 |
SET sinter_schema_approval = ON;
-- > error 1229
CREATE TABLE t (id INT PRIMARY KEY, n INT);
-- > ok
INSERT INTO t VALUES (1, 5), (2, 5);
-- > ok affected=2
ALTER TABLE t ADD KEY (n);
-- > ok
ALTER TABLE t ADD UNIQUE u (n);
-- > error 1062
SELECT @@sinter_last_schema_change;
-- > | 5 |
ALTER TABLE t DROP missing;
-- > error 1091
CREATE TABLE c SELECT * FROM t;
-- > ok

-- Neither a temporary table nor a statement with nothing to do leaves a record.
CREATE TABLE IF NOT EXISTS t (a INT);
-- > ok
DROP TABLE IF EXISTS missing;
-- > ok
ALTER TABLE t DISABLE KEYS;
-- > ok
CREATE TEMPORARY TABLE scratch SELECT * FROM t;
-- > ok
ALTER TABLE scratch ADD KEY (n);
-- > ok
ALTER TABLE scratch ADD UNIQUE (n);
-- > error 1062
DROP TABLE scratch;
-- > ok
SELECT @@sinter_last_schema_change;
-- > | 7 |

-- The session's clock does not set the record's.
SET timestamp = 1000;
-- > ok
CREATE VIEW v AS SELECT 1;
-- > ok
SET timestamp = DEFAULT;
-- > ok
SELECT id, state, statement, account, db = DATABASE(), error_code, requested > '2020-01-01' AND ended >= requested
FROM information_schema.schema_changes WHERE id > 2 ORDER BY id;
-- > | 3 | done | CREATE TABLE t (id INT PRIMARY KEY, n INT) | root@localhost | 1 | NULL | 1 |
-- > | 4 | done | ALTER TABLE t ADD KEY (n) | root@localhost | 1 | NULL | 1 |
-- > | 5 | failed | ALTER TABLE t ADD UNIQUE u (n) | root@localhost | 1 | 1062 | 1 |
-- > | 6 | failed | ALTER TABLE t DROP missing | root@localhost | 1 | 1091 | 1 |
-- > | 7 | done | CREATE TABLE c SELECT * FROM t | root@localhost | 1 | NULL | 1 |
-- > | 8 | done | CREATE VIEW v AS SELECT 1 | root@localhost | 1 | NULL | 1 |
SELECT t.id, c.state FROM t JOIN information_schema.schema_changes c ON c.id = t.id + 3;
-- > | 1 | done |
-- > | 2 | failed |
SHOW SCHEMA CHANGES WHERE state = 'requested';
-- > no rows
SHOW SCHEMA CHANGES LIKE 'TRUNCATE%' LIMIT 1;
-- > no rows

APPROVE SCHEMA CHANGE 99;
-- > error 9002
APPROVE SCHEMA CHANGE 2;
-- > error 9003
REJECT SCHEMA CHANGE @@sinter_last_schema_change;
-- > error 9003
REJECT SCHEMA CHANGE 1.5;
-- > error 1210
REJECT SCHEMA CHANGE -1;
-- > error 1210
REJECT SCHEMA CHANGE NULL;
-- > error 1210
REJECT SCHEMA CHANGE;
-- > error 1064
-- The new keywords are not reserved.
CREATE TABLE changes (approve INT, reject INT, pause INT, resume INT, cancel INT);
-- > ok
