-- What a name means beside a schemaless table. The outcomes follow docs/schemaless.md.

CREATE TABLE posts (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
-- > ok
CREATE TABLE likes (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
-- > ok
CREATE TABLE users (user_id INT PRIMARY KEY, name VARCHAR(9), KEY (name));
-- > ok
INSERT INTO users VALUES (7, 'Ann'), (8, 'Bob');
-- > ok affected=2
INSERT INTO posts (id, user_id, title, n, name) VALUES (1, 7, 'a', 1, 'ann'), (2, 7, 'A', 2, 'Ann'), (3, 9, 'b', 4, NULL), (4, NULL, 'c', 8, NULL);
-- > ok affected=4
INSERT INTO likes (id, post, user_id, title) VALUES (1, 1, 8, 'a'), (2, 1, 7, 'z');
-- > ok affected=2

-- A name is a key, with its case, and never a path.
INSERT INTO posts (id, `a.b`, `$`, `x"y`, `*`, Title) VALUES (5, 1, 2, 3, 4, 'T');
-- > ok affected=1
SELECT body, `a.b`, `$`, `x"y`, posts.`*`, a, title, Title FROM posts WHERE id = 5;
-- > | {"$": 2, "*": 4, "a.b": 1, "x\x5c"y": 3, "Title": "T"} | 1 | 2 | 3 | 4 | NULL | NULL | T |
DELETE FROM posts WHERE `a.b` = 1;
-- > ok affected=1

-- Columns come first. Beside a schemaless table, one of an enclosing query needs its table.
SELECT id, name, p.name FROM posts p JOIN users u ON u.user_id = p.user_id ORDER BY id;
-- > | 1 | Ann | ann |
-- > | 2 | Ann | Ann |
SELECT name, (SELECT COUNT(*) FROM posts p WHERE p.user_id = users.user_id) FROM users ORDER BY name;
-- > | Ann | 2 |
-- > | Bob | 0 |
DELETE FROM users WHERE user_id IN (SELECT user_id FROM posts);
-- > error 1052
SELECT name FROM users WHERE EXISTS (SELECT 1 FROM posts WHERE EXISTS (SELECT 1 WHERE user_id = 7));
-- > error 1052
SELECT p.id FROM posts p JOIN users u ON u.name = p.name;
-- > | 2 |
SELECT title FROM posts, likes;
-- > error 1052
SELECT u.title FROM users u, posts;
-- > error 1054
SELECT title FROM (SELECT * FROM posts) d;
-- > error 1054

-- Then properties, those of the innermost query first.
SELECT title, (SELECT COUNT(*) FROM likes WHERE title = 'z' AND post = p.id) FROM posts p WHERE id < 3 ORDER BY id;
-- > | a | 1 |
-- > | A | 0 |
SELECT id FROM posts WHERE EXISTS (SELECT 1 FROM users WHERE users.user_id = n + 4);
-- > | 3 |
SELECT id FROM posts WHERE user_id IN (SELECT user_id FROM users) ORDER BY id;
-- > | 1 |
-- > | 2 |
SELECT name FROM users WHERE user_id IN (SELECT l.user_id FROM likes l WHERE title = 'a');
-- > | Bob |
SELECT (SELECT SUM(n) FROM users WHERE user_id = 7) FROM posts;
-- > | 15 |

-- Aliases work as they do beside columns.
SELECT id, -n AS n FROM posts ORDER BY n LIMIT 1;
-- > | 4 | -8 |
SELECT n % 2 AS odd, COUNT(*) FROM posts GROUP BY odd ORDER BY odd;
-- > | 0 | 3 |
-- > | 1 | 1 |
SELECT user_id, SUM(n) AS n FROM posts GROUP BY user_id HAVING SUM(n) > 3 AND n < 8 ORDER BY SUM(n);
-- > | 9 | 4 |
SELECT LOWER(title) AS title FROM posts WHERE id < 3 GROUP BY title;
-- > | a |
-- > | a |
SELECT COUNT(*) FROM posts GROUP BY user_id HAVING user_id = 7;
-- > | 2 |
SELECT COUNT(*) FROM posts GROUP BY user_id HAVING id = 7;
-- > error 1054
SELECT title FROM posts GROUP BY user_id;
-- > error 1055
SELECT title FROM posts WHERE id = 3 GROUP BY id;
-- > | b |
SELECT user_id, COUNT(*) FROM posts WHERE user_id = 7;
-- > | 7 | 2 |
SELECT user_id, SUM(n) FROM posts WHERE user_id > 0 GROUP BY user_id WITH ROLLUP;
-- > | 7 | 3 |
-- > | 9 | 4 |
-- > | NULL | 7 |
SELECT DISTINCT user_id FROM posts ORDER BY user_id DESC;
-- > | 9 |
-- > | 7 |
-- > | NULL |

-- USING
SELECT id, user_id, name FROM posts LEFT JOIN users USING (user_id) ORDER BY id;
-- > | 1 | 7 | Ann |
-- > | 2 | 7 | Ann |
-- > | 3 | 9 | NULL |
-- > | 4 | NULL | NULL |
SELECT user_id, COUNT(id) FROM users LEFT JOIN posts USING (user_id) GROUP BY user_id ORDER BY 1;
-- > | 7 | 2 |
-- > | 8 | 0 |
SELECT user_id, p.id, l.id FROM posts p JOIN likes l USING (user_id) ORDER BY p.id;
-- > | 7 | 1 | 2 |
-- > | 7 | 2 | 2 |
SELECT p.title, l.title FROM posts p LEFT JOIN likes l ON l.post = p.id WHERE l.title IS NULL AND p.id = 2;
-- > | A | NULL |

-- A view has the properties that it names, and can be written through.
CREATE VIEW titles AS SELECT id, title AS heading, n FROM posts WHERE n > 1 WITH CHECK OPTION;
-- > ok
SELECT * FROM titles ORDER BY n DESC LIMIT 1;
-- > | 4 | c | 8 |
SELECT user_id FROM titles;
-- > error 1054
UPDATE titles SET heading = 'B' WHERE n = 4;
-- > ok affected=1
UPDATE titles SET n = 0;
-- > error 1369
UPDATE titles SET user_id = 0;
-- > error 1054
INSERT INTO titles VALUES (6, 'f', 16);
-- > ok affected=1
INSERT INTO titles (id, user_id) VALUES (7, 1);
-- > error 1054
INSERT INTO titles (id, n) VALUES (6, 2) ON DUPLICATE KEY UPDATE heading = CONCAT(heading, VALUES(n));
-- > ok affected=2
SELECT id, title, n FROM posts WHERE id IN (3, 6) ORDER BY id;
-- > | 3 | B | 4 |
-- > | 6 | f2 | 16 |
CREATE TABLE shelves (shelf INT, secret INT INVISIBLE DEFAULT 5);
-- > ok
INSERT INTO shelves VALUES (1);
-- > ok affected=1
CREATE VIEW shelved AS SELECT user_id, secret FROM posts JOIN shelves ON shelf = id;
-- > ok
ALTER TABLE shelves ADD user_id INT DEFAULT 99;
-- > ok
SELECT * FROM shelved;
-- > | 7 | 5 |
CREATE VIEW joined AS SELECT * FROM posts JOIN users USING (user_id);
-- > ok
SELECT user_id, name FROM joined WHERE id = 1;
-- > | 7 | Ann |

PREPARE by_user FROM 'SELECT COUNT(*) FROM posts WHERE user_id = ?';
-- > ok
SET @number = 7, @text = '7';
-- > ok
EXECUTE by_user USING @number;
-- > | 2 |
EXECUTE by_user USING @text;
-- > | 0 |
