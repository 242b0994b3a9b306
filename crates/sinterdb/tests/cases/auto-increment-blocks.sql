-- INSERT .. SELECT takes ids in blocks of 1, 2, 4 and so on, and loses the rest of the last.
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT);
-- > ok
INSERT INTO t (v) SELECT 1;
-- > ok affected=1 insert_id=1
INSERT INTO t (v) SELECT v FROM t;
-- > ok affected=1 insert_id=2
INSERT INTO t (v) SELECT v FROM t;
-- > ok affected=2 insert_id=3
INSERT INTO t (v) SELECT v FROM t;
-- > ok affected=4 insert_id=6
INSERT INTO t (v) SELECT v FROM t;
-- > ok affected=8 insert_id=13
INSERT INTO t (v) VALUES (2);
-- > ok affected=1 insert_id=28
SELECT GROUP_CONCAT(id ORDER BY id) FROM t;
-- > | 1,2,3,4,6,7,8,9,13,14,15,16,17,18,19,20,28 |
CREATE TABLE u (id INT AUTO_INCREMENT PRIMARY KEY) SELECT v FROM t;
-- > ok
INSERT INTO u (v) VALUES (3);
-- > ok affected=1 insert_id=32
