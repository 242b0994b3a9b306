-- Every type, under its synonyms too.
CREATE TABLE numbers (a SERIAL, b BOOL DEFAULT TRUE, c INT(5) ZEROFILL DEFAULT 3, d DECIMAL DEFAULT 1.5,
  e FLOAT(30) DEFAULT 1e20, f FLOAT(5,2) DEFAULT -1, g BIT(3) DEFAULT 5, h YEAR DEFAULT 1,
  i INT1 UNSIGNED DEFAULT 0x41, j MIDDLEINT(4) NOT NULL, k NUMERIC(65,30) UNSIGNED, l REAL, m BIT DEFAULT b'1');
-- > ok
SHOW CREATE TABLE numbers;
-- > | numbers | CREATE TABLE `numbers` (\x0a  `a` bigint unsigned NOT NULL AUTO_INCREMENT,\x0a  `b` tinyint(1) DEFAULT '1',\x0a  `c` int(5) unsigned zerofill DEFAULT '00003',\x0a  `d` decimal(10,0) DEFAULT '2',\x0a  `e` double DEFAULT '1e20',\x0a  `f` float(5,2) DEFAULT '-1.00',\x0a  `g` bit(3) DEFAULT b'101',\x0a  `h` year DEFAULT '2001',\x0a  `i` tinyint unsigned DEFAULT '65',\x0a  `j` mediumint NOT NULL,\x0a  `k` decimal(65,30) unsigned DEFAULT NULL,\x0a  `l` double DEFAULT NULL,\x0a  `m` bit(1) DEFAULT b'1',\x0a  UNIQUE KEY `a` (`a`)\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
CREATE TABLE times (a DATE DEFAULT '2020-1-2', b TIME(2) DEFAULT '1:2', c TIMESTAMP,
  d TIMESTAMP(3) NOT NULL DEFAULT NOW(3) ON UPDATE CURRENT_TIMESTAMP(3), e DATETIME DEFAULT LOCALTIME,
  f TIMESTAMP(2) DEFAULT '2020-01-01 01:01:01.555');
-- > ok
SHOW CREATE TABLE times;
-- > | times | CREATE TABLE `times` (\x0a  `a` date DEFAULT '2020-01-02',\x0a  `b` time(2) DEFAULT '01:02:00.00',\x0a  `c` timestamp NULL DEFAULT NULL,\x0a  `d` timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),\x0a  `e` datetime DEFAULT CURRENT_TIMESTAMP,\x0a  `f` timestamp(2) NULL DEFAULT '2020-01-01 01:01:01.56'\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
CREATE TABLE strings (a CHAR, b CHAR(3) CHARSET latin1 DEFAULT 'é', c VARCHAR(3) COLLATE utf8mb4_bin,
  d VARCHAR(3) CHARSET utf8mb4 DEFAULT '😀', e CHAR(2) BINARY, f NVARCHAR(2), g BINARY(3) DEFAULT 'a',
  h VARBINARY(3) DEFAULT 0xFF00, i TEXT(63), j TEXT(64), k LONG, l LONGBLOB NOT NULL, m JSON,
  n ENUM('a ', 'it''s') DEFAULT 'A', o SET('x', 'y') DEFAULT 'y,x', p INT INVISIBLE COMMENT 'a''\n\\');
-- > ok
SHOW CREATE TABLE strings;
-- > | strings | CREATE TABLE `strings` (\x0a  `a` char(1) DEFAULT NULL,\x0a  `b` char(3) CHARACTER SET latin1 COLLATE latin1_swedish_ci DEFAULT 'é',\x0a  `c` varchar(3) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL,\x0a  `d` varchar(3) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci DEFAULT 0xF09F9880,\x0a  `e` char(2) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin DEFAULT NULL,\x0a  `f` varchar(2) CHARACTER SET utf8mb3 COLLATE utf8mb3_general_ci DEFAULT NULL,\x0a  `g` binary(3) DEFAULT 'a\x5c0\x5c0',\x0a  `h` varbinary(3) DEFAULT 0xFF00,\x0a  `i` tinytext,\x0a  `j` text,\x0a  `k` mediumtext,\x0a  `l` longblob NOT NULL,\x0a  `m` json DEFAULT NULL,\x0a  `n` enum('a','it''s') DEFAULT 'a',\x0a  `o` set('x','y') DEFAULT 'x,y',\x0a  `p` int DEFAULT NULL /*!80023 INVISIBLE */ COMMENT 'a''\x5cn\x5c\x5c'\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |

-- A column inherits its table's collation.
CREATE TABLE latin (a CHAR, b CHAR COLLATE latin1_bin, c ENUM('a') CHARSET binary) CHARSET latin1 COMMENT 'c';
-- > ok
SHOW CREATE TABLE latin;
-- > | latin | CREATE TABLE `latin` (\x0a  `a` char(1) DEFAULT NULL,\x0a  `b` char(1) CHARACTER SET latin1 COLLATE latin1_bin DEFAULT NULL,\x0a  `c` enum('a') CHARACTER SET binary COLLATE binary DEFAULT NULL\x0a) ENGINE=InnoDB DEFAULT CHARSET=latin1 COMMENT='c' |
CREATE TABLE exact (a TEXT, b CHAR COLLATE utf8mb4_0900_ai_ci) ENGINE = innodb, COLLATE = utf8mb4_bin;
-- > ok
SHOW CREATE TABLE exact;
-- > | exact | CREATE TABLE `exact` (\x0a  `a` text COLLATE utf8mb4_bin,\x0a  `b` char(1) CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci DEFAULT NULL\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin |
CREATE TABLE bytes (a CHAR, b TEXT) CHARSET binary;
-- > ok
SHOW CREATE TABLE bytes;
-- > | bytes | CREATE TABLE `bytes` (\x0a  `a` binary(1) DEFAULT NULL,\x0a  `b` blob\x0a) ENGINE=InnoDB DEFAULT CHARSET=binary |
CREATE TABLE t (a CHAR CHARSET latin1 COLLATE utf8mb4_bin);
-- > error 1253

-- Expressions.
CREATE TABLE computed (a INT DEFAULT 1, b INT DEFAULT (a + 1), c JSON DEFAULT ('{}'),
  d INT AS (a * 2) STORED NOT NULL, e VARCHAR(9) AS (CONCAT(d, 'x')), f DATETIME DEFAULT (NOW()) INVISIBLE);
-- > ok
SHOW CREATE TABLE computed;
-- > | computed | CREATE TABLE `computed` (\x0a  `a` int DEFAULT '1',\x0a  `b` int DEFAULT ((`a` + 1)),\x0a  `c` json DEFAULT (_utf8mb4'{}'),\x0a  `d` int GENERATED ALWAYS AS ((`a` * 2)) STORED NOT NULL,\x0a  `e` varchar(9) GENERATED ALWAYS AS (concat(`d`,_utf8mb4'x')) VIRTUAL,\x0a  `f` datetime DEFAULT (now()) /*!80023 INVISIBLE */\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
INSERT INTO computed () VALUES ();
-- > ok affected=1
SELECT * FROM computed;
-- > | 1 | 2 | {} | 2 | 2x |
CREATE TABLE t (a INT AS (b), b INT AS (1));
-- > error 3107
CREATE TABLE t (a INT AS (missing));
-- > error 1054
CREATE TABLE t (a INT AS (b), b INT AUTO_INCREMENT KEY);
-- > error 3109
CREATE TABLE t (a INT AS (1 + RAND()));
-- > error 3763
CREATE TABLE t (a DATETIME AS (NOW()));
-- > error 3763
CREATE TABLE t (a DATETIME, b INT AS (UNIX_TIMESTAMP(a)));
-- > error 3763
CREATE TABLE t (a INT AS (@v));
-- > error 3772
CREATE TABLE t (a INT AS ((SELECT 1)));
-- > error 3102
CREATE TABLE t (a INT AS (SUM(1)));
-- > error 1111
CREATE TABLE t (a INT AS (RANK() OVER ()));
-- > error 3593
CREATE TABLE t (a INT AS ((1, 2)));
-- > error 3764
CREATE TABLE t (a INT AS (1) DEFAULT 1);
-- > error 1221
CREATE TABLE t (a INT DEFAULT (b), b INT DEFAULT (1));
-- > error 3767
CREATE TABLE t (a INT DEFAULT (b), b INT AUTO_INCREMENT KEY);
-- > error 3768
CREATE TABLE t (a INT DEFAULT ((SELECT 1)));
-- > error 3769
CREATE TABLE t (a INT DEFAULT (SLEEP(1)));
-- > error 3770

-- Sizes.
CREATE TABLE t (a INT(256));
-- > error 1439
CREATE TABLE t (a BIT(0));
-- > error 3013
CREATE TABLE t (a BIT(65));
-- > error 1439
CREATE TABLE t (a DECIMAL(66));
-- > error 1426
CREATE TABLE t (a DECIMAL(40,31));
-- > error 1425
CREATE TABLE t (a DECIMAL(2,3));
-- > error 1427
CREATE TABLE t (a FLOAT(54));
-- > error 1063
CREATE TABLE t (a DOUBLE(256,2));
-- > error 1439
CREATE TABLE t (a YEAR(2));
-- > error 1818
CREATE TABLE t (a TIME(7));
-- > error 1426
CREATE TABLE t (a CHAR(256));
-- > error 1074
CREATE TABLE t (a VARCHAR(16384));
-- > error 1074
CREATE TABLE t (a VARBINARY(65533));
-- > error 1118
CREATE TABLE widest (a VARBINARY(65533) NOT NULL);
-- > ok
CREATE TABLE t (a ENUM('a', 'A'));
-- > error 1291
CREATE TABLE t (a SET('a,b'));
-- > error 1367

-- Defaults.
CREATE TABLE t (a TEXT DEFAULT '');
-- > error 1101
CREATE TABLE t (a JSON DEFAULT '1');
-- > error 1101
CREATE TABLE t (a INT NOT NULL DEFAULT NULL);
-- > error 1067
CREATE TABLE t (a INT DEFAULT 'x');
-- > error 1067
CREATE TABLE t (a TINYINT DEFAULT 128);
-- > error 1067
CREATE TABLE t (a CHAR DEFAULT 'ab');
-- > error 1067
CREATE TABLE t (a ENUM('a') DEFAULT 'b');
-- > error 1067
CREATE TABLE t (a ENUM('a') DEFAULT 1);
-- > error 1067
CREATE TABLE t (a DATE DEFAULT '0000-00-00');
-- > error 1067
CREATE TABLE t (a INT DEFAULT NOW());
-- > error 1067
CREATE TABLE t (a DATETIME(3) DEFAULT NOW());
-- > error 1067
CREATE TABLE t (a DATETIME(3) ON UPDATE NOW());
-- > error 1294
CREATE TABLE t (a INT AUTO_INCREMENT KEY DEFAULT 1);
-- > error 1067
CREATE TABLE t (a CHAR AUTO_INCREMENT KEY);
-- > error 1063

-- Names.
CREATE TABLE t (a INT, A INT);
-- > error 1060
CREATE TABLE t (`a ` INT);
-- > error 1166
CREATE TABLE t (db_row_id INT);
-- > error 1166
CREATE TABLE t (a INT INVISIBLE);
-- > error 4028
CREATE TABLE t (a INT) ENGINE = nothing;
-- > error 1286

-- Outside strict mode, some of these are mended instead.
SET sql_mode = '';
-- > ok
CREATE TABLE t (a INT DEFAULT 'x');
-- > error 1067
CREATE TABLE t (a VARCHAR(16384), b TEXT DEFAULT '', c DATE DEFAULT '0000-00-00', d VARCHAR(999), KEY (d));
-- > ok
SELECT @@warning_count;
-- > | 3 |
SHOW CREATE TABLE t;
-- > | t | CREATE TABLE `t` (\x0a  `a` mediumtext,\x0a  `b` text,\x0a  `c` date DEFAULT '0000-00-00',\x0a  `d` varchar(999) DEFAULT NULL,\x0a  KEY `d` (`d`(768))\x0a) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci |
SET sql_mode = 'ANSI_QUOTES';
-- > ok
SHOW CREATE TABLE bytes;
-- > | bytes | CREATE TABLE "bytes" (\x0a  "a" binary(1) DEFAULT NULL,\x0a  "b" blob\x0a) ENGINE=InnoDB DEFAULT CHARSET=binary |
