-- JSON_TABLE.
CREATE TABLE orders (id INT PRIMARY KEY, body JSON);
-- > ok
INSERT INTO orders VALUES (1, '{"lines": [{"sku": "a", "tags": ["x", "y"], "sizes": [1]}, {"sku": "b"}]}'), (2, '{"lines": []}'), (3, NULL);
-- > ok affected=3
SELECT id, line.* FROM orders, JSON_TABLE(body, '$.lines[*]' COLUMNS (n FOR ORDINALITY, sku CHAR(1) PATH '$.sku',
  NESTED PATH '$.tags[*]' COLUMNS (m FOR ORDINALITY, tag TEXT PATH '$'), NESTED PATH '$.sizes[*]' COLUMNS (size INT PATH '$'))) line;
-- > | 1 | 1 | a | 1 | x | NULL |
-- > | 1 | 1 | a | 2 | y | NULL |
-- > | 1 | 1 | a | NULL | NULL | 1 |
-- > | 1 | 2 | b | NULL | NULL | NULL |
SELECT id, sku FROM orders LEFT JOIN JSON_TABLE(body, '$.lines[*]' COLUMNS (sku CHAR(1) PATH '$.sku')) line ON sku <> 'a';
-- > | 1 | b |
-- > | 2 | NULL |
-- > | 3 | NULL |
SELECT id, n FROM orders RIGHT JOIN JSON_TABLE('[1, 5]', '$[*]' COLUMNS (n INT PATH '$')) wanted ON id = n;
-- > | 1 | 1 |
-- > | NULL | 5 |
SELECT id, (SELECT COUNT(*) FROM JSON_TABLE(body, '$.lines[*]' COLUMNS (n FOR ORDINALITY)) line) FROM orders;
-- > | 1 | 2 |
-- > | 2 | 0 |
-- > | 3 | 0 |
SELECT tag FROM orders, JSON_TABLE(body->'$.lines', '$[*]' COLUMNS (tags JSON PATH '$.tags')) line,
  JSON_TABLE(line.tags, '$[*]' COLUMNS (tag TEXT PATH '$')) tagged;
-- > | x |
-- > | y |
SELECT id FROM orders WHERE id IN (SELECT n FROM JSON_TABLE('[3, 1, 3]', '$[*]' COLUMNS (n INT PATH '$')) wanted);
-- > | 1 |
-- > | 3 |
SELECT * FROM JSON_TABLE('["1.5", 2.5, "x", {}]', '$[*]' COLUMNS (i INT PATH '$' DEFAULT '-1' ON ERROR, f DOUBLE PATH '$', e TEXT EXISTS PATH '$')) j;
-- > | -1 | 1.5 | 1 |
-- > | -1 | NULL | 1 |
-- > | -1 | NULL | 1 |
-- > | 2 | 2.5 | 1 |
SELECT * FROM JSON_TABLE('["2024-02-29 10:00:00", "10:11:12"]', '$[*]' COLUMNS (moment DATETIME PATH '$', t TIME PATH '$')) j LIMIT 1;
-- > | 2024-02-29 10:00:00 | 10:00:00 |
UPDATE orders, JSON_TABLE('[2]', '$[*]' COLUMNS (n INT PATH '$')) wanted SET body = '[]' WHERE id = n;
-- > ok affected=1
-- Conversions and errors.
create table t(id int primary key, g int not null, v int, d decimal(6,2), f float, s varchar(10), dt date, tm time, e enum('b','a'), j json, ti tinyint not null default 1, u int unsigned);
-- > ok
insert into t(id,g,v,d,f,s,dt,tm,e,u) values (1,1,5,1.5,1.1,'a','2020-01-01','01:00:00','a',1),(2,1,null,null,null,null,null,null,null,null),(3,2,7,2.5,2.2,'B','2020-01-03','02:00:00','b',0);
-- > ok affected=3
SELECT * from json_table('[1,"x",1.55,null,[1],{"a":1},true,300,"12"]','$[*]' columns(n for ordinality, a tinyint path '$', s varchar(2) path '$', j json path '$', d decimal(3,1) path '$', e int exists path '$.a', dt date path '$')) j;
-- > | 1 | 1 | 1 | 1 | 1.0 | 0 | NULL |
-- > | 2 | NULL | x | "x" | NULL | 0 | NULL |
-- > | 3 | 2 | NULL | 1.55 | 1.6 | 0 | NULL |
-- > | 4 | NULL | NULL | NULL | NULL | 0 | NULL |
-- > | 5 | NULL | NULL | [1] | NULL | 0 | NULL |
-- > | 6 | NULL | NULL | {"a": 1} | NULL | 1 | NULL |
-- > | 7 | 1 | NULL | true | 1.0 | 0 | NULL |
-- > | 8 | NULL | NULL | 300 | NULL | 0 | NULL |
-- > | 9 | 12 | 12 | "12" | 12.0 | 0 | NULL |
select * from json_table('["x"]','$[*]' columns(a int path '$' error on error)) j;
-- > error 3156
select * from json_table('[300]','$[*]' columns(a tinyint path '$' error on error)) j;
-- > error 3669
select * from json_table('["abc"]','$[*]' columns(a char(2) path '$' error on error)) j;
-- > error 3669
select * from json_table('["abc"]','$[*]' columns(a date path '$' error on error)) j;
-- > error 3669
select * from json_table('[[1]]','$[*]' columns(a int path '$' error on error)) j;
-- > error 3666
select * from json_table('[[1,2]]','$[*]' columns(a int path '$[*]' error on error)) j;
-- > error 3666
select * from json_table('[[1,2],[3]]','$[*]' columns(a json path '$[*]', b int path '$[*]')) j;
-- > | 3 | 3 |
-- > | [1, 2] | NULL |
select * from json_table('[1]','$[*]' columns(a int path '$.a' error on empty)) j;
-- > error 3665
select * from json_table('[1]','$[*]' columns(a int path '$.a' default '7' on empty, b char(5) path '$.a' default '"x"' on empty)) j;
-- > | 7 | x |
select * from json_table('[1]','$[*]' columns(a int path '$.a' default 7 on empty)) j;
-- > error 1235
select * from json_table('[1]','$[*]' columns(a char(5) path '$.a' default 'x' on empty)) j;
-- > error 3141
select * from json_table('[1]','$[*]' columns(a int path '$.a' default '"x"' on empty)) j;
-- > error 3156
select * from json_table('[1]','$[*]' columns(a int path '$.a' default '[1]' on empty)) j;
-- > error 1067
select * from json_table('[1','$[*]' columns(a int path '$')) j;
-- > error 3141
select * from json_table(5,'$[*]' columns(a int path '$')) j;
-- > error 3146
select * from json_table('[1]','x' columns(a int path '$')) j;
-- > error 3143
select * from json_table('[1]','$' columns(a int path '$', A int path '$')) j;
-- > error 1060
select * from json_table(zz,'$' columns(a int path '$')) j;
-- > error 1054
select * from t, json_table(sum(t.v),'$' columns(a int path '$')) j;
-- > error 1111
select collation(a) from json_table('["a"]','$[*]' columns(a char(1) path '$')) j;
-- > | utf8mb4_0900_ai_ci |
select * from json_table('[20240229, 18446744073709551615]','$[*]' columns(d date path '$', u bigint unsigned path '$', s text path '$')) j;
-- > | 2024-02-29 | 20240229 | 20240229 |
-- > | NULL | 18446744073709551615 | 18446744073709551615 |
