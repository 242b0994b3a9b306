-- Window functions: values, frames, and where they may stand.
CREATE TABLE sales (id INT PRIMARY KEY, shop VARCHAR(8), sold DATE, amount DECIMAL(7,2), units INT, weight DOUBLE, KEY (shop, sold));
-- > ok
INSERT INTO sales VALUES (1, 'north', '2024-01-01', 10.50, 3, 0.1), (2, 'north', '2024-01-02', 7.25, NULL, 0.2),
  (3, 'north', '2024-01-02', NULL, 3, 0.3), (4, 'north', '2024-02-01', 99.99, -4, 1e16), (5, 'south', NULL, 1.00, 8, 0.7),
  (6, 'south', '2024-01-31', 2.00, 1, NULL), (7, NULL, '2024-03-01', 2.00, 5, 2.5), (8, 'south', '2024-02-29', 40.10, 6, 1.5);
-- > ok affected=8
SELECT id, ROW_NUMBER() OVER (ORDER BY units, id), RANK() OVER w, DENSE_RANK() OVER w, PERCENT_RANK() OVER w, CUME_DIST() OVER w FROM sales WINDOW w AS (ORDER BY units) ORDER BY id;
-- > | 1 | 4 | 4 | 4 | 0.42857142857142855 | 0.625 |
-- > | 2 | 1 | 1 | 1 | 0 | 0.125 |
-- > | 3 | 5 | 4 | 4 | 0.42857142857142855 | 0.625 |
-- > | 4 | 2 | 2 | 2 | 0.14285714285714285 | 0.25 |
-- > | 5 | 8 | 8 | 7 | 1 | 1 |
-- > | 6 | 3 | 3 | 3 | 0.2857142857142857 | 0.375 |
-- > | 7 | 6 | 6 | 5 | 0.7142857142857143 | 0.75 |
-- > | 8 | 7 | 7 | 6 | 0.8571428571428571 | 0.875 |
SELECT id, NTILE(1) OVER w, NTILE(3) OVER w, NTILE(5) OVER w, NTILE(100) OVER w FROM sales WINDOW w AS (ORDER BY id);
-- > | 1 | 1 | 1 | 1 | 1 |
-- > | 2 | 1 | 1 | 1 | 2 |
-- > | 3 | 1 | 1 | 2 | 3 |
-- > | 4 | 1 | 2 | 2 | 4 |
-- > | 5 | 1 | 2 | 3 | 5 |
-- > | 6 | 1 | 2 | 3 | 6 |
-- > | 7 | 1 | 3 | 4 | 7 |
-- > | 8 | 1 | 3 | 5 | 8 |
SELECT id, LAG(units) OVER w, LEAD(units, 2) OVER w, LAG(units, 2, -id) OVER w, LEAD(sold, 1, 'never') OVER w FROM sales WINDOW w AS (PARTITION BY shop ORDER BY id);
-- > | 1 | NULL | 3 | -1 | 2024-01-02 |
-- > | 2 | 3 | -4 | -2 | 2024-01-02 |
-- > | 3 | NULL | NULL | 3 | 2024-02-01 |
-- > | 4 | 3 | NULL | NULL | never |
-- > | 5 | NULL | 6 | -5 | 2024-01-31 |
-- > | 6 | 8 | NULL | -6 | 2024-02-29 |
-- > | 7 | NULL | NULL | -7 | never |
-- > | 8 | 1 | NULL | 8 | never |
SELECT id, FIRST_VALUE(amount) OVER w, LAST_VALUE(amount) OVER w, NTH_VALUE(amount, 2) OVER w FROM sales WINDOW w AS (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING);
-- > | 1 | NULL | NULL | NULL |
-- > | 2 | 10.50 | 10.50 | NULL |
-- > | 3 | 10.50 | 7.25 | 7.25 |
-- > | 4 | 7.25 | NULL | NULL |
-- > | 5 | NULL | 99.99 | 99.99 |
-- > | 6 | 99.99 | 1.00 | 1.00 |
-- > | 7 | 1.00 | 2.00 | 2.00 |
-- > | 8 | 2.00 | 2.00 | 2.00 |
SELECT id, SUM(amount) OVER (p ORDER BY sold), COUNT(*) OVER p, AVG(units / 3) OVER p, amount / SUM(amount) OVER p FROM sales WINDOW p AS (PARTITION BY shop);
-- > | 1 | 10.50 | 4 | 0.22223333 | 0.089180 |
-- > | 2 | 17.75 | 4 | 0.22223333 | 0.061576 |
-- > | 3 | 17.75 | 4 | 0.22223333 | NULL |
-- > | 4 | 117.74 | 4 | 0.22223333 | 0.849244 |
-- > | 5 | 1.00 | 3 | 1.66666667 | 0.023202 |
-- > | 6 | 3.00 | 3 | 1.66666667 | 0.046404 |
-- > | 7 | 2.00 | 1 | 1.66670000 | 1.000000 |
-- > | 8 | 43.10 | 3 | 1.66666667 | 0.930394 |
SELECT id, SUM(weight) OVER w, VAR_POP(units) OVER w, STDDEV_SAMP(units) OVER w FROM sales WINDOW w AS (ORDER BY id ROWS 2 PRECEDING);
-- > | 1 | 0.1 | 0 | NULL |
-- > | 2 | 0.30000000000000004 | 0 | NULL |
-- > | 3 | 0.6000000000000001 | 0 | 0 |
-- > | 4 | 1e16 | 12.25 | 4.949747468305833 |
-- > | 5 | 1e16 | 24.222222222222218 | 6.027713773341707 |
-- > | 6 | 1e16 | 24.222222222222225 | 6.027713773341708 |
-- > | 7 | 3.2 | 8.222222222222223 | 3.5118845842842465 |
-- > | 8 | 4 | 4.666666666666667 | 2.6457513110645907 |
SELECT id, JSON_ARRAYAGG(units) OVER w, JSON_OBJECTAGG(id % 2, shop) OVER w FROM sales WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING);
-- > | 1 | [3, null] | {"0": "north", "1": "north"} |
-- > | 2 | [3, null, 3] | {"0": "north", "1": "north"} |
-- > | 3 | [null, 3, -4] | {"0": "north", "1": "north"} |
-- > | 4 | [3, -4, 8] | {"0": "north", "1": "south"} |
-- > | 5 | [-4, 8, 1] | {"0": "south", "1": "south"} |
-- > | 6 | [8, 1, 5] | {"0": "south", "1": null} |
-- > | 7 | [1, 5, 6] | {"0": "south", "1": null} |
-- > | 8 | [5, 6] | {"0": "south", "1": null} |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING);
-- > | 1 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 2 | 4 | 117.74 | 0.6667 | -4 | north | 7 |
-- > | 3 | 4 | 108.24 | 2.3333 | -4 | south | 7 |
-- > | 4 | 4 | 102.99 | 2.0000 | -4 | south | 7 |
-- > | 5 | 4 | 104.99 | 2.5000 | -4 | south | 7 |
-- > | 6 | 4 | 45.10 | 5.0000 | 1 | south | 15 |
-- > | 7 | 3 | 44.10 | 4.0000 | 1 | south | 15 |
-- > | 8 | 2 | 42.10 | 5.5000 | 5 | south | 15 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 3 FOLLOWING);
-- > | 1 | 2 | 99.99 | -0.5000 | -4 | north | 7 |
-- > | 2 | 2 | 100.99 | 2.0000 | -4 | south | 5 |
-- > | 3 | 2 | 3.00 | 4.5000 | 1 | south | 7 |
-- > | 4 | 2 | 4.00 | 3.0000 | 1 | south | 7 |
-- > | 5 | 2 | 42.10 | 5.5000 | 5 | south | 15 |
-- > | 6 | 1 | 40.10 | 6.0000 | 6 | south | 8 |
-- > | 7 | 0 | NULL | NULL | NULL | NULL | 0 |
-- > | 8 | 0 | NULL | NULL | NULL | NULL | 0 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY id DESC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING);
-- > | 1 | 1 | 10.50 | 3.0000 | 3 | north | 1 |
-- > | 2 | 2 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 3 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 4 | 4 | 117.74 | 0.6667 | -4 | north | 7 |
-- > | 5 | 5 | 118.74 | 2.5000 | -4 | south | 7 |
-- > | 6 | 6 | 120.74 | 2.2000 | -4 | south | 7 |
-- > | 7 | 7 | 122.74 | 2.6667 | -4 | south | 7 |
-- > | 8 | 8 | 162.84 | 3.1429 | -4 | south | 15 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 3 PRECEDING);
-- > | 1 | 0 | NULL | NULL | NULL | NULL | 0 |
-- > | 2 | 0 | NULL | NULL | NULL | NULL | 0 |
-- > | 3 | 0 | NULL | NULL | NULL | NULL | 0 |
-- > | 4 | 1 | 10.50 | 3.0000 | 3 | north | 1 |
-- > | 5 | 2 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 6 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 7 | 4 | 117.74 | 0.6667 | -4 | north | 7 |
-- > | 8 | 5 | 118.74 | 2.5000 | -4 | south | 7 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY units RANGE CURRENT ROW);
-- > | 1 | 2 | 10.50 | 3.0000 | 3 | north | 3 |
-- > | 2 | 1 | 7.25 | NULL | NULL | north | 2 |
-- > | 3 | 2 | 10.50 | 3.0000 | 3 | north | 3 |
-- > | 4 | 1 | 99.99 | -4.0000 | -4 | north | 4 |
-- > | 5 | 1 | 1.00 | 8.0000 | 8 | south | 5 |
-- > | 6 | 1 | 2.00 | 1.0000 | 1 | south | 6 |
-- > | 7 | 1 | 2.00 | 5.0000 | 5 | NULL | 7 |
-- > | 8 | 1 | 40.10 | 6.0000 | 6 | south | 8 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY units RANGE BETWEEN 2 PRECEDING AND 1.5 FOLLOWING);
-- > | 1 | 3 | 12.50 | 2.3333 | 1 | south | 7 |
-- > | 2 | 1 | 7.25 | NULL | NULL | north | 2 |
-- > | 3 | 3 | 12.50 | 2.3333 | 1 | south | 7 |
-- > | 4 | 1 | 99.99 | -4.0000 | -4 | north | 4 |
-- > | 5 | 2 | 41.10 | 7.0000 | 6 | south | 13 |
-- > | 6 | 1 | 2.00 | 1.0000 | 1 | south | 6 |
-- > | 7 | 4 | 52.60 | 4.2500 | 3 | south | 15 |
-- > | 8 | 2 | 42.10 | 5.5000 | 5 | south | 15 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY units DESC RANGE BETWEEN 1 FOLLOWING AND 3 FOLLOWING);
-- > | 1 | 1 | 2.00 | 1.0000 | 1 | south | 6 |
-- > | 2 | 1 | 7.25 | NULL | NULL | north | 2 |
-- > | 3 | 1 | 2.00 | 1.0000 | 1 | south | 6 |
-- > | 4 | 0 | NULL | NULL | NULL | NULL | 0 |
-- > | 5 | 2 | 42.10 | 5.5000 | 5 | south | 15 |
-- > | 6 | 0 | NULL | NULL | NULL | NULL | 0 |
-- > | 7 | 2 | 10.50 | 3.0000 | 3 | north | 3 |
-- > | 8 | 3 | 12.50 | 3.6667 | 3 | north | 7 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY amount DESC RANGE 8.5 PRECEDING);
-- > | 1 | 1 | 10.50 | 3.0000 | 3 | north | 1 |
-- > | 2 | 2 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 3 | 1 | NULL | 3.0000 | 3 | north | 3 |
-- > | 4 | 1 | 99.99 | -4.0000 | -4 | north | 4 |
-- > | 5 | 4 | 12.25 | 4.6667 | 1 | south | 7 |
-- > | 6 | 4 | 21.75 | 3.0000 | 1 | south | 7 |
-- > | 7 | 4 | 21.75 | 3.0000 | 1 | south | 7 |
-- > | 8 | 1 | 40.10 | 6.0000 | 6 | south | 8 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY weight RANGE BETWEEN 0.5 PRECEDING AND UNBOUNDED FOLLOWING);
-- > | 1 | 7 | 160.84 | 3.5000 | -4 | south | 15 |
-- > | 2 | 7 | 160.84 | 3.5000 | -4 | south | 15 |
-- > | 3 | 7 | 160.84 | 3.5000 | -4 | south | 15 |
-- > | 4 | 1 | 99.99 | -4.0000 | -4 | north | 4 |
-- > | 5 | 6 | 150.34 | 3.6000 | -4 | south | 15 |
-- > | 6 | 8 | 162.84 | 3.1429 | -4 | south | 15 |
-- > | 7 | 2 | 101.99 | 0.5000 | -4 | north | 7 |
-- > | 8 | 3 | 142.09 | 2.3333 | -4 | south | 15 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY sold RANGE INTERVAL 1 MONTH PRECEDING);
-- > | 1 | 1 | 10.50 | 3.0000 | 3 | north | 1 |
-- > | 2 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 3 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 4 | 5 | 119.74 | 0.7500 | -4 | south | 7 |
-- > | 5 | 1 | 1.00 | 8.0000 | 8 | south | 5 |
-- > | 6 | 4 | 19.75 | 2.3333 | 1 | south | 7 |
-- > | 7 | 3 | 142.09 | 2.3333 | -4 | south | 15 |
-- > | 8 | 3 | 142.09 | 1.0000 | -4 | south | 14 |
SELECT id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(units) OVER w, MIN(units) OVER w, MAX(shop) OVER w, BIT_OR(id) OVER w
  FROM sales WINDOW w AS (ORDER BY sold DESC RANGE BETWEEN INTERVAL 36 HOUR PRECEDING AND INTERVAL '1 1' DAY_HOUR FOLLOWING);
-- > | 1 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 2 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 3 | 3 | 17.75 | 3.0000 | 3 | north | 3 |
-- > | 4 | 2 | 101.99 | -1.5000 | -4 | south | 6 |
-- > | 5 | 1 | 1.00 | 8.0000 | 8 | south | 5 |
-- > | 6 | 2 | 101.99 | -1.5000 | -4 | south | 6 |
-- > | 7 | 2 | 42.10 | 5.5000 | 5 | south | 15 |
-- > | 8 | 2 | 42.10 | 5.5000 | 5 | south | 15 |
SELECT shop, SUM(amount), RANK() OVER (ORDER BY SUM(amount) DESC), SUM(COUNT(*)) OVER () FROM sales GROUP BY shop HAVING COUNT(*) > 1;
-- > | north | 117.74 | 1 | 7 |
-- > | south | 43.10 | 2 | 7 |
SELECT id FROM sales ORDER BY ROW_NUMBER() OVER (PARTITION BY shop ORDER BY id DESC), id LIMIT 4;
-- > | 4 |
-- > | 7 |
-- > | 8 |
-- > | 3 |
SELECT id, COUNT(*) OVER () FROM sales ORDER BY id DESC LIMIT 2;
-- > | 8 | 8 |
-- > | 7 | 8 |
SELECT DISTINCT shop, MAX(units) OVER (PARTITION BY shop) FROM sales;
-- > | NULL | 5 |
-- > | north | 3 |
-- > | south | 8 |
SELECT * FROM (SELECT id, shop, ROW_NUMBER() OVER (PARTITION BY shop ORDER BY amount DESC) AS place FROM sales) ranked WHERE place = 1 AND id > 4;
-- > | 7 | NULL | 1 |
-- > | 8 | south | 1 |
SELECT id, (SELECT MAX(b.units) OVER () + a.id FROM sales b WHERE b.shop = a.shop LIMIT 1) FROM sales a;
-- > | 1 | 4 |
-- > | 2 | 5 |
-- > | 3 | 6 |
-- > | 4 | 7 |
-- > | 5 | 13 |
-- > | 6 | 14 |
-- > | 7 | NULL |
-- > | 8 | 16 |
SELECT RANK() OVER (), SUM(1) OVER ();
-- > | 1 | 1 |
SELECT COUNT(*) OVER () FROM sales WHERE id > 100;
-- > no rows
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + RANK() OVER () FROM n WHERE i < 3) SELECT * FROM n;
-- > error 3575
-- Frames of several blocks of rows.
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
SELECT SUM(i * low), SUM(i * total), SUM(i * bits), ROUND(SUM(spread), 3) FROM (
  SELECT i, MIN(i * 7919 % 10007) OVER w AS low, SUM(i * i) OVER w AS total, BIT_XOR(i * 31) OVER w AS bits, VAR_POP(i % 17) OVER w AS spread
  FROM n WINDOW w AS (ORDER BY i ROWS BETWEEN 300 PRECEDING AND 290 FOLLOWING)) slid;
-- > | 6120778 | 108335068141496 | 6037078132 | 23926.323 |
-- Types, names and errors.
create table t(id int primary key, g int not null, v int, d decimal(6,2), f float, s varchar(10), dt date, tm time, e enum('b','a'), j json, ti tinyint not null default 1, u int unsigned);
-- > ok
insert into t(id,g,v,d,f,s,dt,tm,e,u) values (1,1,5,1.5,1.1,'a','2020-01-01','01:00:00','a',1),(2,1,null,null,null,null,null,null,null,null),(3,2,7,2.5,2.2,'B','2020-01-03','02:00:00','b',0);
-- > ok affected=3
SELECT row_number() over(), rank() over(), percent_rank() over(), cume_dist() over(), ntile(2) over(), count(*) over(), sum(v) over(), avg(v) over(), min(g) over(), sum(f) over(), bit_or(g) over() from t limit 1;
-- > | 1 | 1 | 0 | 1 | 1 | 3 | 12 | 6.0000 | 1 | 3.3000000715255737 | 3 |
SELECT lag(g) over(), lag(g,1,0) over(), lag(g,1,1.5) over(), lag(ti) over(), lag(s,1,5) over(), lag(e) over(), lag(f) over(), first_value(g) over(), first_value(ti) over(), first_value(e) over(), first_value(f) over(), nth_value(dt,2) over(), last_value(d) over(), first_value(null) over(), lag(g,0) over() from t limit 1;
-- > | NULL | 0 | 1.5 | NULL | 5 | NULL | NULL | 1 | 1 | a | 1.1 | NULL | 2.50 | NULL | 1 |
select id from t where row_number() over() = 1;
-- > error 3593
select id from t having row_number() over() = 1;
-- > error 3593
select row_number() over() r from t having r = 1;
-- > error 3594
select row_number() over() r from t group by r;
-- > error 1056
select row_number() over() r from t group by 1;
-- > error 1056
select id from t group by row_number() over();
-- > error 3593
select sum(row_number() over()) from t;
-- > error 3593
select sum(row_number() over()) over() from t;
-- > error 3593
select sum(sum(v) over()) from t;
-- > error 3593
select rank() over(order by rank() over()) from t;
-- > error 3595
select rank() over() r, rank() over(order by r) from t;
-- > error 1054
select v as x, rank() over(order by x) from t;
-- > error 1054
select v as x, rank() over(order by x+1) from t;
-- > | 5 | 2 |
-- > | 7 | 3 |
-- > | NULL | 1 |
select -v as v, rank() over(order by v) from t;
-- > | -5 | 2 |
-- > | -7 | 3 |
-- > | NULL | 1 |
select -v as v, rank() over(order by v+0) from t;
-- > | -5 | 2 |
-- > | -7 | 3 |
-- > | NULL | 1 |
select rank() over(partition by x), v as x from t;
-- > error 1054
select rank() over(order by zz) from t;
-- > error 1054
select rank() over(partition by zz) from t;
-- > error 1054
select rank() over(order by 1) from t;
-- > error 3592
select rank() over w from t;
-- > error 3579
select rank() over w from t window w as (), W as ();
-- > error 3591
select 1 from t window w as (x), x as (w);
-- > error 3580
select 1 from t window w as (order by zz);
-- > error 1054
select rank() over (w partition by g) from t window w as ();
-- > error 3581
select rank() over (w order by g) from t window w as (order by v);
-- > error 3583
select sum(v) over (rows between unbounded following and current row) from t;
-- > error 3584
select sum(v) over (rows between current row and unbounded preceding) from t;
-- > error 3585
select sum(v) over (rows between current row and 1 preceding) from t;
-- > error 3586
select sum(v) over (rows between 1 following and 1 preceding) from t;
-- > error 3586
select sum(v) over (rows between 1 following and current row) from t;
-- > error 3586
select sum(v) over (rows between 1 preceding and 2 preceding) from t;
-- > | NULL |
-- > | NULL |
-- > | NULL |
select sum(v) over (rows 1.5 preceding) from t;
-- > error 3586
select sum(v) over (rows interval 1 day preceding) from t;
-- > error 3596
select sum(v) over (range 1 preceding) from t;
-- > error 3587
select sum(v) over (order by s range 1 preceding) from t;
-- > error 3587
select sum(v) over (order by e range 1 preceding) from t;
-- > error 3587
select sum(v) over (order by j range 1 preceding) from t;
-- > error 3587
select sum(v) over (order by dt range 1 preceding) from t;
-- > error 3588
select sum(v) over (order by v range interval 1 day preceding) from t;
-- > error 3589
select sum(v) over (order by dt range interval -1 day preceding) from t;
-- > error 3586
select sum(v) over (order by dt range interval null day preceding) from t;
-- > error 3586
select sum(v) over (order by dt range interval v day preceding) from t;
-- > error 3590
select rank() over (order by s range 1 preceding) from t;
-- > error 3587
select id, count(*) over (order by v range between 1 following and 5 following), count(*) over (order by v range between unbounded preceding and 1 preceding),count(*) over (order by v desc range between 1 following and unbounded following) from t;
-- > | 1 | 1 | 1 | 1 |
-- > | 2 | 1 | 1 | 1 |
-- > | 3 | 0 | 2 | 2 |
select sum(distinct v) over () from t;
-- > error 1235
select min(distinct v) over () from t;
-- > | 5 |
-- > | 5 |
-- > | 5 |
select group_concat(v) over () from t;
-- > error 1235
select ntile(0) over () from t;
-- > error 1210
select ntile(@n) over () from t;
-- > error 1210
select lag(v,@n) over () from t;
-- > error 1210
select nth_value(v,0) over () from t;
-- > error 1210
select nth_value(v,null) over () from t;
-- > error 1210
select nth_value(v,id) over () from t;
-- > error 1210
select nth_value(v,1.5) over () from t;
-- > error 1210
select g, sum(v) over() from t group by g;
-- > error 1055
select g, rank() over(order by v) from t group by g;
-- > error 1055
select g, rank() over(partition by v) from t group by g;
-- > error 1055
select count(*), rank() over(order by v) from t;
-- > error 1140
select rank() over(order by sum(v)) from t;
-- > | 1 |
select distinct g from t order by rank() over(order by g);
-- > | 1 |
-- > | 2 |
update t set v=row_number() over();
-- > error 3593
update t set v=v order by row_number() over();
-- > error 3593
select id, (select sum(t.v) over()) from t;
-- > | 1 | 5 |
-- > | 2 | NULL |
-- > | 3 | 7 |
select rank() over(order by id) r, (select r) from t;
-- > error 3594
select rank() over(order by id) r from t order by r+1 desc;
-- > | 3 |
-- > | 2 |
-- > | 1 |
select id, rank() over(order by g desc), rank() over(order by v) from t;
-- > | 1 | 2 | 2 |
-- > | 2 | 2 | 1 |
-- > | 3 | 1 | 3 |
select id, rank() over w, rank() over(order by g desc) from t window w as (order by v);
-- > | 1 | 2 | 2 |
-- > | 2 | 1 | 2 |
-- > | 3 | 3 | 1 |
select stddev_pop(d / 3) over (), lag(b'101' + 0) over () from t;
-- > | 0.16666649999999997 | 5 |
-- > | 0.16666649999999997 | 5 |
-- > | 0.16666649999999997 | NULL |
