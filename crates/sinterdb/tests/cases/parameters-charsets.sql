-- A parameter with a character that the column lacks is refused, and never matches '?'.
CREATE TABLE t (id INT PRIMARY KEY, l VARCHAR(9) CHARSET latin1, m VARCHAR(9) CHARSET utf8mb3, KEY (l));
-- > ok
INSERT INTO t VALUES (1, 'é', '中'), (2, '?', '?');
-- > ok affected=2
SET @latin = 'é', @chinese = '中', @emoji = '😀';
-- > ok
PREPARE indexed FROM 'SELECT id FROM t WHERE l = ?';
-- > ok
EXECUTE indexed USING @latin;
-- > | 1 |
EXECUTE indexed USING @chinese;
-- > error 3988
PREPARE alike FROM 'SELECT id FROM t WHERE l LIKE ?';
-- > ok
EXECUTE alike USING @chinese;
-- > error 3988
PREPARE listed FROM 'DELETE FROM t WHERE m IN (?, ?)';
-- > ok
EXECUTE listed USING @chinese, @emoji;
-- > error 3988
SELECT id FROM t;
-- > | 1 |
-- > | 2 |
EXECUTE listed USING @chinese, @latin;
-- > ok
SELECT id FROM t;
-- > | 2 |
