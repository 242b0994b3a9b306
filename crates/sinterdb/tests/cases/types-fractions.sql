-- DECIMAL, FLOAT and DOUBLE: precision, range and text.
CREATE TABLE prices (id INT PRIMARY KEY, price DECIMAL(5,2), KEY (price));
-- > ok
INSERT INTO prices VALUES (1, 1), (2, 1.005), (3, '-1.005'), (4, 1.500), (5, 999.994), (6, 1e-3), (7, ' 1.5e1 '), (8, -0.001);
-- > ok affected=8
SHOW WARNINGS;
-- > | Note | 1265 | Data truncated for column 'price' at row 2 |
-- > | Note | 1265 | Data truncated for column 'price' at row 3 |
-- > | Note | 1265 | Data truncated for column 'price' at row 5 |
-- > | Note | 1265 | Data truncated for column 'price' at row 6 |
-- > | Note | 1265 | Data truncated for column 'price' at row 8 |
SELECT price FROM prices ORDER BY price;
-- > | -1.01 |
-- > | 0.00 |
-- > | 0.00 |
-- > | 1.00 |
-- > | 1.01 |
-- > | 1.50 |
-- > | 15.00 |
-- > | 999.99 |
SELECT id FROM prices WHERE price = 1;
-- > | 1 |
SELECT id FROM prices WHERE price > 1.005 AND price <= 15;
-- > | 2 |
-- > | 4 |
-- > | 7 |
INSERT INTO prices VALUES (9, 999.995);
-- > error 1264
INSERT INTO prices VALUES (9, '1.5x');
-- > error 1366
INSERT INTO prices VALUES (9, '');
-- > error 1366
INSERT IGNORE INTO prices VALUES (9, 1000), (10, -1e30), (11, '1.5x'), (12, 'x');
-- > ok affected=4
SHOW WARNINGS;
-- > | Note | 1265 | Data truncated for column 'price' at row 3 |
-- > | Warning | 1264 | Out of range value for column 'price' at row 1 |
-- > | Warning | 1264 | Out of range value for column 'price' at row 2 |
-- > | Warning | 1366 | Incorrect decimal value: 'x' for column 'price' at row 4 |
SELECT * FROM prices WHERE id > 8 ORDER BY id;
-- > | 9 | 999.99 |
-- > | 10 | -999.99 |
-- > | 11 | 1.50 |
-- > | 12 | 0.00 |

CREATE TABLE wide (n DECIMAL(65,30) PRIMARY KEY, positive DECIMAL(4,1) UNSIGNED);
-- > ok
INSERT INTO wide (n) VALUES (99999999999999999999999999999999999.999999999999999999999999999999), (-99999999999999999999999999999999999.999999999999999999999999999999), (0.000000000000000000000000000001), (-0.000000000000000000000000000001), (0), (0.1e0);
-- > ok affected=6
INSERT INTO wide (n) VALUES (0.10);
-- > error 1062
INSERT INTO wide (n) VALUES (100000000000000000000000000000000000);
-- > error 1264
INSERT INTO wide VALUES (5, -0.01);
-- > error 1264
SELECT n FROM wide ORDER BY n DESC;
-- > | 99999999999999999999999999999999999.999999999999999999999999999999 |
-- > | 0.100000000000000000000000000000 |
-- > | 0.000000000000000000000000000001 |
-- > | 0.000000000000000000000000000000 |
-- > | -0.000000000000000000000000000001 |
-- > | -99999999999999999999999999999999999.999999999999999999999999999999 |
SELECT SUM(n), MAX(n) + 1 FROM wide;
-- > | 0.100000000000000000000000000000 | 100000000000000000000000000000000000.999999999999999999999999999999 |

-- A quotient carries more digits than it shows.
SELECT 1 / 3, 2 / 3, 1 / 3 * 3, 1.0 / 3 * 1000000000000, 1 / 3 / 3;
-- > | 0.3333 | 0.6667 | 1.0000 | 333333333000.00000 | 0.11111111 |
SELECT 0.1 + 0.2, 1.50 * -2.0, -7.5 % 2, 7.5 DIV 2, 1.10 - 1.1;
-- > | 0.3 | -3.000 | -1.5 | 3 | 0.00 |
SELECT 99999999999999999999999999999999999999 + 99999999999999999999999999999999999999, 18446744073709551616 * 18446744073709551616;
-- > | 199999999999999999999999999999999999998 | 340282366920938463463374607431768211456 |
SELECT ROUND(2.5), ROUND(-2.5), ROUND(1.005, 2), ROUND(1250.5, -2), TRUNCATE(-1.999, 1), FLOOR(-0.1), CEILING(-0.1);
-- > | 3 | -3 | 1.01 | 1300 | -1.9 | -1 | 0 |
SELECT CAST('1.005' AS DECIMAL(5,2)), CAST('1x' AS DECIMAL(5,2)), CAST(0.1e0 AS DECIMAL(30,20));
-- > | 1.01 | 1.00 | 0.10000000000000000000 |
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect DECIMAL value: '1x' |

CREATE TABLE measures (id INT PRIMARY KEY, f FLOAT, d DOUBLE, KEY (d));
-- > ok
INSERT INTO measures VALUES (1, 1.1, 1.1), (2, 123456789, 123456789012345678), (3, 1e14, 1e14), (4, 1e15, 1e15), (5, 1e-15, 1e-15), (6, 1e-16, 1e-16), (7, '-3.4e38', '-1.7976931348623157e308'), (8, 0, 5e-324);
-- > ok affected=8
SELECT id, CONCAT(f), CONCAT(d) FROM measures ORDER BY d;
-- > | 7 | -3.4e38 | -1.7976931348623157e308 |
-- > | 8 | 0 | 5e-324 |
-- > | 6 | 1e-16 | 1e-16 |
-- > | 5 | 1e-15 | 0.000000000000001 |
-- > | 1 | 1.1 | 1.1 |
-- > | 3 | 1e14 | 100000000000000 |
-- > | 4 | 1e15 | 1e15 |
-- > | 2 | 123457000 | 1.2345678901234568e17 |
SELECT f, d, f + 0, f = 1.1, d = 1.1 FROM measures WHERE id = 1;
-- > | 1.1 | 1.1 | 1.100000023841858 | 0 | 1 |
INSERT INTO measures VALUES (9, 1e39, 0);
-- > error 1264
INSERT INTO measures VALUES (9, 0, '1e400');
-- > error 1264
INSERT INTO measures VALUES (9, 0, '1.5x');
-- > error 1265
INSERT INTO measures VALUES (9, 0, '');
-- > error 1265
INSERT IGNORE INTO measures VALUES (9, 1e39, '1.5x');
-- > ok affected=1
SHOW WARNINGS;
-- > | Warning | 1264 | Out of range value for column 'f' at row 1 |
-- > | Warning | 1265 | Data truncated for column 'd' at row 1 |
SELECT * FROM measures WHERE id = 9;
-- > | 9 | 3.40282e38 | 1.5 |

CREATE TABLE fixed_places (id INT PRIMARY KEY, f FLOAT(5,2), d DOUBLE(30,3) UNSIGNED);
-- > ok
INSERT INTO fixed_places VALUES (1, 1, 1e25), (2, 1.126, 0.0004);
-- > ok affected=2
INSERT INTO fixed_places VALUES (3, 1000, 0);
-- > error 1264
INSERT IGNORE INTO fixed_places VALUES (3, -1000, -1);
-- > ok affected=1
SELECT * FROM fixed_places ORDER BY id;
-- > | 1 | 1.00 | 10000000000000000000000000.000 |
-- > | 2 | 1.13 | 0.000 |
-- > | 3 | -999.99 | 0.000 |

SELECT 0.1e0 + 0.2e0, 1e15, 1e14, 1.5e-15, 123456789012345678e0, -0e0;
-- > | 0.30000000000000004 | 1e15 | 100000000000000 | 0.0000000000000015 | 1.2345678901234568e17 | -0 |
SELECT '1x' + 0, '' + 0, ' 1e2 ' + 0, '.5' + 0, '1e999' + 0;
-- > | 1 | 0 | 100 | 0.5 | 1.7976931348623157e308 |
SHOW WARNINGS;
-- > | Warning | 1292 | Truncated incorrect DOUBLE value: '1e999' |
-- > | Warning | 1292 | Truncated incorrect DOUBLE value: '1x' |
