-- CHECK constraints and expression defaults.

CREATE TABLE h (a INT CHECK (b > 0), b INT);
-- > error 3813
CREATE TABLE h (a INT, CHECK (b > 0));
-- > error 3820
CREATE TABLE h (a INT, CHECK (a));
-- > error 3812
CREATE TABLE h (a INT, CHECK (a + 1));
-- > error 3812
CREATE TABLE h (a INT, CHECK (1));
-- > error 3812
CREATE TABLE h (a INT, CHECK (a > RAND()));
-- > error 3814
CREATE TABLE h (a DATETIME, CHECK (a > NOW()));
-- > error 3814
CREATE TABLE h (a INT, CHECK (a > @x));
-- > error 3816
CREATE TABLE h (a INT, CHECK (a > (SELECT 1)));
-- > error 3815
CREATE TABLE h (a INT, CHECK (SUM(a) > 1));
-- > error 1111
CREATE TABLE h (a INT AUTO_INCREMENT PRIMARY KEY CHECK (a > 0));
-- > error 3818
CREATE TABLE h (a INT, CHECK (IF(a, 1, 0)));
-- > error 3812
CREATE TABLE h (a INT, CHECK (CASE WHEN a > 0 THEN a < 5 END));
-- > error 3812
CREATE TABLE h (a INT, CHECK (NULL));
-- > error 3812
CREATE TABLE h (a INT, CONSTRAINT x CHECK (a > 0), CONSTRAINT X CHECK (a > 1));
-- > error 3822

CREATE TABLE h (
  id INT AUTO_INCREMENT PRIMARY KEY, a INT CHECK (a > 0), b VARCHAR(9), twice INT AS (a * 2),
  CONSTRAINT zz CHECK (b IN ('x','y')) NOT ENFORCED,
  CONSTRAINT Aa CHECK (a BETWEEN 1 AND 5 OR b IS NULL),
  CHECK (LENGTH(b) <> -1 AND b LIKE 'a%'),
  CONSTRAINT h_chk_9 CHECK (twice <> 6)
);
-- > ok
ALTER TABLE h ADD CHECK (a < 100);
-- > ok
SHOW CREATE TABLE h;
-- > | h | CREATE TABLE `h` (\x0a  `id` int NOT NULL AUTO_INCREMENT,\x0a  `a` int DEFAULT NULL,\x0a  `b` varchar(9) DEFAULT NULL,\x0a  `twice` int GENERATED ALWAYS AS ((`a` * 2)) VIRTUAL,\x0a  PRIMARY KEY (`id`),\x0a  CONSTRAINT `Aa` CHECK (((`a` between 1 and 5) or (`b` is null))),\x0a  CONSTRAINT `h_chk_1` CHECK ((`a` > 0)),\x0a  CONSTRAINT `h_chk_10` CHECK ((`a` < 100)),\x0a  CONSTRAINT `h_chk_2` CHECK (((length(`b`) <> -(1)) and (`b` like _utf8mb4'a%'))),\x0a  CONSTRAINT `h_chk_9` CHECK ((`twice` <> 6)),\x0a  CONSTRAINT `zz` CHECK ((`b` in (_utf8mb4'x',_utf8mb4'y'))) /*!80016 NOT ENFORCED */\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SELECT constraint_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema = DATABASE();
-- > | Aa | ((`a` between 1 and 5) or (`b` is null)) |
-- > | h_chk_1 | (`a` > 0) |
-- > | h_chk_10 | (`a` < 100) |
-- > | h_chk_2 | ((length(`b`) <> -(1)) and (`b` like _utf8mb4\x5c'a%\x5c')) |
-- > | h_chk_9 | (`twice` <> 6) |
-- > | zz | (`b` in (_utf8mb4\x5c'x\x5c',_utf8mb4\x5c'y\x5c')) |
SELECT constraint_name, constraint_type, enforced FROM information_schema.table_constraints WHERE table_schema = DATABASE();
-- > | Aa | CHECK | YES |
-- > | PRIMARY | PRIMARY KEY | YES |
-- > | h_chk_1 | CHECK | YES |
-- > | h_chk_10 | CHECK | YES |
-- > | h_chk_2 | CHECK | YES |
-- > | h_chk_9 | CHECK | YES |
-- > | zz | CHECK | NO |
CREATE TABLE other (a INT, CONSTRAINT zz CHECK (a > 0));
-- > error 3822

-- A refused row takes no id.
INSERT INTO h (a, b) VALUES (-1, 'a');
-- > error 3819
INSERT INTO h (a, b) VALUES (1, 'a');
-- > ok affected=1 insert_id=1
INSERT IGNORE INTO h (a, b) VALUES (3, 'a'), (2, 'ab'), (4, 'b');
-- > ok affected=1 insert_id=2
SHOW WARNINGS;
-- > | Warning | 3819 | Check constraint 'h_chk_2' is violated. |
-- > | Warning | 3819 | Check constraint 'h_chk_9' is violated. |
UPDATE IGNORE h SET a = a + 1;
-- > ok affected=1
SHOW WARNINGS;
-- > | Warning | 3819 | Check constraint 'h_chk_9' is violated. |
INSERT INTO h (id, a) VALUES (1, -1) ON DUPLICATE KEY UPDATE a = 4;
-- > error 3819
INSERT IGNORE INTO h (id, a) VALUES (1, 1) ON DUPLICATE KEY UPDATE a = 3;
-- > ok affected=0
INSERT INTO h (a) SELECT a + 1 FROM h;
-- > error 3819
SELECT * FROM h;
-- > | 1 | 2 | a | 4 |
-- > | 2 | 2 | ab | 4 |

-- Old rows are verified.
ALTER TABLE h ADD CHECK (a > 2);
-- > error 3819
ALTER TABLE h ADD CONSTRAINT off CHECK (a > 2) NOT ENFORCED;
-- > ok
ALTER TABLE h ALTER CHECK off ENFORCED;
-- > error 3819
ALTER TABLE h ADD COLUMN n INT DEFAULT 0 CHECK (n > 0);
-- > error 3819
ALTER TABLE h ADD COLUMN n INT DEFAULT 1 CHECK (n > 0);
-- > ok
UPDATE h SET n = 0;
-- > error 3819
ALTER TABLE h ALTER CHECK h_chk_9 NOT ENFORCED;
-- > ok
UPDATE h SET a = 3;
-- > ok affected=2
ALTER TABLE h ALTER CONSTRAINT off ENFORCED;
-- > ok
UPDATE h SET a = 1;
-- > error 3819
ALTER TABLE h DROP CHECK nope;
-- > error 3821
ALTER TABLE h ALTER CHECK nope ENFORCED;
-- > error 3821

-- A check on one column goes with it. Any other holds on to its columns.
ALTER TABLE h DROP COLUMN b;
-- > error 3959
ALTER TABLE h RENAME COLUMN b TO c;
-- > error 3959
ALTER TABLE h DROP CHECK aa, DROP CONSTRAINT off, DROP COLUMN b;
-- > ok
ALTER TABLE h RENAME TO g;
-- > ok
SHOW CREATE TABLE g;
-- > | g | CREATE TABLE `g` (\x0a  `id` int NOT NULL AUTO_INCREMENT,\x0a  `a` int DEFAULT NULL,\x0a  `twice` int GENERATED ALWAYS AS ((`a` * 2)) VIRTUAL,\x0a  `n` int DEFAULT '1',\x0a  PRIMARY KEY (`id`),\x0a  CONSTRAINT `g_chk_1` CHECK ((`a` > 0)),\x0a  CONSTRAINT `g_chk_10` CHECK ((`a` < 100)),\x0a  CONSTRAINT `g_chk_11` CHECK ((`n` > 0)),\x0a  CONSTRAINT `g_chk_9` CHECK ((`twice` <> 6)) /*!80016 NOT ENFORCED */\x0a) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
CREATE TABLE twin LIKE g;
-- > ok
SELECT COUNT(*), MAX(constraint_name) FROM information_schema.table_constraints WHERE table_schema = DATABASE() AND table_name = 'twin' AND constraint_type = 'CHECK';
-- > | 4 | twin_chk_4 |
TRUNCATE g;
-- > ok
INSERT INTO g (a) VALUES (0);
-- > error 3819

-- DROP CONSTRAINT takes any kind, if the name is not ambiguous.
CREATE TABLE u (a INT, CONSTRAINT one UNIQUE (a), CONSTRAINT one CHECK (a > 0));
-- > ok
ALTER TABLE u DROP CONSTRAINT one;
-- > error 3939
ALTER TABLE u DROP CHECK one;
-- > ok
ALTER TABLE u DROP CONSTRAINT one;
-- > ok
INSERT INTO u VALUES (0), (0);
-- > ok affected=2

-- An omitted default sees all the given values, and one that is asked for those to its left.
CREATE TABLE d (id INT PRIMARY KEY, a INT DEFAULT (1 + 2), b INT DEFAULT (a * 2), k INT DEFAULT (5), j JSON DEFAULT (JSON_ARRAY()), t TEXT DEFAULT ('x'), u BINARY(16) DEFAULT (UUID_TO_BIN(UUID())), c DATE DEFAULT (CURRENT_DATE + INTERVAL 1 YEAR));
-- > ok
SHOW CREATE TABLE d;
-- > | d | CREATE TABLE `d` (\x0a  `id` int NOT NULL,\x0a  `a` int DEFAULT ((1 + 2)),\x0a  `b` int DEFAULT ((`a` * 2)),\x0a  `k` int DEFAULT (5),\x0a  `j` json DEFAULT (json_array()),\x0a  `t` text DEFAULT (_utf8mb4'x'),\x0a  `u` binary(16) DEFAULT (uuid_to_bin(uuid())),\x0a  `c` date DEFAULT ((curdate() + interval 1 year)),\x0a  PRIMARY KEY (`id`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
INSERT INTO d (id) VALUES (1), (2);
-- > ok affected=2
INSERT INTO d (id, a) VALUES (3, 7);
-- > ok affected=1
INSERT INTO d (id, b, a) VALUES (4, DEFAULT, 9);
-- > ok affected=1
INSERT INTO d (id, a, k) VALUES (5, DEFAULT, a);
-- > ok affected=1
UPDATE d SET a = 50, b = DEFAULT WHERE id = 1;
-- > ok affected=1
SELECT id, a, b, k, j, t, c > CURRENT_DATE FROM d;
-- > | 1 | 50 | 100 | 5 | [] | x | 1 |
-- > | 2 | 3 | 6 | 5 | [] | x | 1 |
-- > | 3 | 7 | 14 | 5 | [] | x | 1 |
-- > | 4 | 9 | NULL | 5 | [] | x | 1 |
-- > | 5 | 3 | 6 | 3 | [] | x | 1 |
SELECT DEFAULT(a) FROM d;
-- > error 3773
SELECT COUNT(DISTINCT u) FROM d;
-- > | 5 |
CREATE TABLE e (a INT DEFAULT ((1, 2)));
-- > error 3771
CREATE TABLE e (a INT NOT NULL DEFAULT (NULL), b TINYINT DEFAULT (300));
-- > ok
INSERT INTO e (b) VALUES (1);
-- > error 1048
INSERT INTO e (a) VALUES (1);
-- > error 1264
