-- WITH ROLLUP and GROUPING().
CREATE TABLE sales (id INT PRIMARY KEY, shop VARCHAR(8), sold DATE, amount DECIMAL(7,2), units INT, weight DOUBLE, KEY (shop, sold));
-- > ok
INSERT INTO sales VALUES (1, 'north', '2024-01-01', 10.50, 3, 0.1), (2, 'north', '2024-01-02', 7.25, NULL, 0.2),
  (3, 'north', '2024-01-02', NULL, 3, 0.3), (4, 'north', '2024-02-01', 99.99, -4, 1e16), (5, 'south', NULL, 1.00, 8, 0.7),
  (6, 'south', '2024-01-31', 2.00, 1, NULL), (7, NULL, '2024-03-01', 2.00, 5, 2.5), (8, 'south', '2024-02-29', 40.10, 6, 1.5);
-- > ok affected=8
SELECT shop, sold, COUNT(*), SUM(amount), GROUPING(shop, sold) FROM sales GROUP BY shop, sold WITH ROLLUP;
-- > | NULL | 2024-03-01 | 1 | 2.00 | 0 |
-- > | NULL | NULL | 1 | 2.00 | 1 |
-- > | NULL | NULL | 8 | 162.84 | 3 |
-- > | north | 2024-01-01 | 1 | 10.50 | 0 |
-- > | north | 2024-01-02 | 2 | 7.25 | 0 |
-- > | north | 2024-02-01 | 1 | 99.99 | 0 |
-- > | north | NULL | 4 | 117.74 | 1 |
-- > | south | 2024-01-31 | 1 | 2.00 | 0 |
-- > | south | 2024-02-29 | 1 | 40.10 | 0 |
-- > | south | NULL | 1 | 1.00 | 0 |
-- > | south | NULL | 3 | 43.10 | 1 |
SELECT IF(GROUPING(shop), 'all', shop) AS label, COUNT(DISTINCT units), GROUP_CONCAT(id ORDER BY id) FROM sales GROUP BY shop WITH ROLLUP;
-- > | NULL | 1 | 7 |
-- > | all | 6 | 1,2,3,4,5,6,7,8 |
-- > | north | 2 | 1,2,3,4 |
-- > | south | 3 | 5,6,8 |
SELECT YEAR(sold), MONTH(sold), AVG(amount) FROM sales GROUP BY 1, 2 WITH ROLLUP ORDER BY 3 DESC, 2, 1 LIMIT 3;
-- > | 2024 | 2 | 70.045000 |
-- > | 2024 | NULL | 26.973333 |
-- > | NULL | NULL | 23.262857 |
SELECT id, id IS NULL, COALESCE(id, -1), MAX(id) FROM sales WHERE id < 3 GROUP BY id WITH ROLLUP;
-- > | 1 | 0 | 1 | 1 |
-- > | 2 | 0 | 2 | 2 |
-- > | NULL | 1 | -1 | 2 |
SELECT DISTINCT shop FROM sales GROUP BY shop, sold WITH ROLLUP;
-- > | NULL |
-- > | north |
-- > | south |
SELECT shop, COUNT(*) FROM sales GROUP BY shop WITH ROLLUP HAVING shop IS NULL;
-- > | NULL | 1 |
-- > | NULL | 8 |
SELECT shop, COUNT(*) FROM sales WHERE shop = 'north' GROUP BY shop WITH ROLLUP;
-- > | NULL | 4 |
-- > | north | 4 |
SELECT * FROM (SELECT id, SUM(units) AS total FROM sales GROUP BY id WITH ROLLUP) totals WHERE id IS NULL;
-- > | NULL | 22 |
SELECT 100 NOT IN (SELECT id FROM sales GROUP BY id WITH ROLLUP);
-- > | NULL |
SELECT shop, SUM(SUM(units)) OVER (PARTITION BY GROUPING(shop)) FROM sales GROUP BY shop WITH ROLLUP;
-- > | NULL | 22 |
-- > | NULL | 22 |
-- > | north | 22 |
-- > | south | 22 |
create table t(id int primary key, g int not null, v int, d decimal(6,2), f float, s varchar(10), dt date, tm time, e enum('b','a'), j json, ti tinyint not null default 1, u int unsigned);
-- > ok
insert into t(id,g,v,d,f,s,dt,tm,e,u) values (1,1,5,1.5,1.1,'a','2020-01-01','01:00:00','a',1),(2,1,null,null,null,null,null,null,null,null),(3,2,7,2.5,2.2,'B','2020-01-03','02:00:00','b',0);
-- > ok affected=3
SELECT g, v, s, 1, g+1, sum(v), grouping(g), grouping(g,v) from t group by g,v,s with rollup;
-- > | 1 | 5 | NULL | 1 | 2 | 5 | 0 | 0 |
-- > | 1 | 5 | a | 1 | 2 | 5 | 0 | 0 |
-- > | 1 | NULL | NULL | 1 | 2 | 5 | 0 | 1 |
-- > | 1 | NULL | NULL | 1 | 2 | NULL | 0 | 0 |
-- > | 1 | NULL | NULL | 1 | 2 | NULL | 0 | 0 |
-- > | 2 | 7 | B | 1 | 3 | 7 | 0 | 0 |
-- > | 2 | 7 | NULL | 1 | 3 | 7 | 0 | 0 |
-- > | 2 | NULL | NULL | 1 | 3 | 7 | 0 | 1 |
-- > | NULL | NULL | NULL | 1 | NULL | 12 | 1 | 3 |
select g+1, count(*) from t group by g+1 with rollup having g+1 is null;
-- > error 1054
select g+1 x, grouping(g+1), sum(g) from t group by x with rollup order by grouping(x) desc, x;
-- > | NULL | 1 | 4 |
-- > | 2 | 0 | 2 |
-- > | 3 | 0 | 2 |
select id, v from t group by id with rollup;
-- > error 1055
select g, v from t where v=5 group by g with rollup;
-- > error 1055
select grouping(g) from t group by g;
-- > error 1111
select grouping(v) from t group by g with rollup;
-- > error 3602
select g from t where grouping(g) group by g with rollup;
-- > error 1111
select g from t group by grouping(g) with rollup;
-- > error 1056
select sum(grouping(g)) from t group by g with rollup;
-- > | 0 |
-- > | 0 |
-- > | 0 |
select g, count(*) from t where 0 group by g with rollup;
-- > no rows
select g, count(*), grouping(g) from t group by g,g with rollup;
-- > | 1 | 2 | 0 |
-- > | 1 | 2 | 0 |
-- > | 2 | 1 | 0 |
-- > | 2 | 1 | 0 |
-- > | NULL | 3 | 1 |
select g, (select g), (select count(*) from t u where u.g=t.g) from t group by g with rollup;
-- > | 1 | 1 | 2 |
-- > | 2 | 2 | 1 |
-- > | NULL | NULL | 0 |
select 'a' k, count(*) from t group by k with rollup;
-- > | NULL | 3 |
-- > | a | 3 |
select e, count(*) from t group by e with rollup;
-- > | NULL | 1 |
-- > | NULL | 3 |
-- > | a | 1 |
-- > | b | 1 |
select g, count(*) from t group by rollup(g);
-- > | 1 | 2 |
-- > | 2 | 1 |
-- > | NULL | 3 |
select g from t group by g with rollup having grouping(g)=1;
-- > | NULL |
select g,rank() over(order by grouping(g) desc) from t group by g with rollup;
-- > | 1 | 2 |
-- > | 2 | 2 |
-- > | NULL | 1 |
