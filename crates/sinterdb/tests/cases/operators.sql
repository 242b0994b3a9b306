-- Arithmetic, bit and logical operators, CASE and user variables.
CREATE TABLE n (id INT PRIMARY KEY, i INT, u BIGINT UNSIGNED, de DECIMAL(10,3), f FLOAT, d DOUBLE, vb VARBINARY(4));
-- > ok
INSERT INTO n VALUES (1, -7, 18446744073709551615, 12.345, 1.1, 2.5, 'ab'), (2, 0, 3, -0.5, -2, 1e10, 'AB'), (3, NULL, NULL, NULL, NULL, NULL, NULL);
-- > ok affected=3
SELECT id, i + 1, i * de, de - i, f + 1, d / 4, -de, -f FROM n ORDER BY id;
-- > | 1 | -6 | -86.415 | 19.345 | 2.100000023841858 | 0.625 | -12.345 | -1.100000023841858 |
-- > | 2 | 1 | 0.000 | -0.500 | -1 | 2500000000 | 0.500 | 2 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL | NULL | NULL |
SELECT 1 / 3, 1 / 3 * 3, 1.0 / 3 / 3, 2 / 3 * 1e0, 1 / 3 = 0.3333, 0.1 + 0.2, 0.1e0 + 0.2e0;
-- > | 0.3333 | 1.0000 | 0.111111111 | 0.666666666 | 0 | 0.3 | 0.30000000000000004 |
SELECT -7 DIV 2, 7.9 DIV 2, 7.9e0 DIV -2, -7 % 2, 7 % -2, 7.5 MOD 2, MOD(7.5e0, 2);
-- > | -3 | 3 | -3 | -1 | 1 | 1.5 | 1.5 |
SELECT '3' + 4, '1e2x' * 2, DATE '2024-02-29' + 1, TIME '10:11:12.5' + 0, TRUE + TRUE, NULL + 1;
-- > | 7 | 200 | 20240230 | 101112.5 | 2 | NULL |
SELECT -9223372036854775808, -(-9223372036854775808), -18446744073709551615, 18446744073709551616 + 1;
-- > | -9223372036854775808 | 9223372036854775808 | -18446744073709551615 | 18446744073709551617 |

-- Overflow is an error, and an unsigned operand makes the result unsigned.
SELECT 9223372036854775807 + 1;
-- > error 1690
SELECT u + 1 FROM n WHERE id = 1;
-- > error 1690
SELECT u - 4 FROM n WHERE id = 2;
-- > error 1690
SELECT -u FROM n WHERE id = 1;
-- > error 1690
SELECT -9223372036854775808 DIV -1;
-- > error 1690
SELECT 1e308 * 10;
-- > error 1690
SELECT u + i, u % 10, i % u FROM n WHERE id = 1;
-- > | 18446744073709551608 | 5 | -7 |
SET sql_mode = 'NO_UNSIGNED_SUBTRACTION';
-- > ok
SELECT u - 4 FROM n WHERE id = 2;
-- > | -1 |
SET sql_mode = DEFAULT;
-- > ok

-- Division by zero is NULL with a warning, but it fails a strict write.
SELECT 1 / 0, 1 DIV 0, 1 % 0, 1e0 / 0;
-- > | NULL | NULL | NULL | NULL |
SHOW WARNINGS;
-- > | Warning | 1365 | Division by 0 |
-- > | Warning | 1365 | Division by 0 |
-- > | Warning | 1365 | Division by 0 |
-- > | Warning | 1365 | Division by 0 |
UPDATE n SET de = 1 / i WHERE id = 2;
-- > error 1365
SET div_precision_increment = 10;
-- > ok
SELECT 1 / 7, 2.00 / 3;
-- > | 0.1428571429 | 0.666666666667 |
SET div_precision_increment = DEFAULT;
-- > ok

-- Hexadecimal and bit literals are strings until a number is wanted.
SELECT 0x41, 0x41 + 0, 0x41 = 'A', 0x41 = 65, b'1000001', b'1' - 2, _binary 0x31 + 0;
-- > | A | 65 | 1 | 1 | A | -1 | 1 |
INSERT INTO n (id, i, vb) VALUES (4, 0x41, 0x41);
-- > ok affected=1
SELECT i, vb FROM n WHERE id = 4;
-- > | 65 | A |
DELETE FROM n WHERE id = 4;
-- > ok affected=1
SELECT 5 & 3, 5 | 3, 5 ^ 3, ~5, -1 | 0, 1 << 63, 1 << 64, -1 >> 60, 2.5 | 0, '7' & 3;
-- > | 1 | 7 | 6 | 18446744073709551610 | 18446744073709551615 | 9223372036854775808 | 0 | 15 | 3 | 3 |
SELECT id, vb | 0x2020, ~vb, vb << 4, vb >> 9, BIT_COUNT(vb) FROM n ORDER BY id;
-- > | 1 | ab | \x9e\x9d | \x16\x20 | \x000 | 6 |
-- > | 2 | ab | \xbe\xbd | \x14\x20 | \x00\x20 | 4 |
-- > | 3 | NULL | NULL | NULL | NULL | NULL |
SELECT vb & 0x01 FROM n WHERE id = 1;
-- > error 3513

-- Three-valued logic.
SELECT NULL AND 0, NULL AND 1, NULL OR 1, NULL OR 0, NULL XOR 1, 2 XOR 0, NOT NULL, NOT 0.5, NOT 'a';
-- > | 0 | NULL | 1 | NULL | NULL | 1 | NULL | 0 | 1 |
SELECT id, i IS TRUE, i IS NOT TRUE, i IS FALSE, i IS NOT FALSE, i IS UNKNOWN FROM n ORDER BY id;
-- > | 1 | 1 | 0 | 0 | 1 | 0 |
-- > | 2 | 0 | 1 | 1 | 0 | 0 |
-- > | 3 | 0 | 1 | 0 | 1 | 1 |
SELECT id, CASE i WHEN -7 THEN 'minus' WHEN '0' THEN 'zero' END, CASE WHEN d > 3 THEN de WHEN d THEN 1.000 ELSE 0.000 END FROM n ORDER BY id;
-- > | 1 | minus | 1.000 |
-- > | 2 | zero | -0.500 |
-- > | 3 | NULL | 0.000 |
SELECT CASE WHEN 1 THEN 1 ELSE 9223372036854775807 + id END FROM n WHERE id = 1;
-- > | 1 |

-- User variables keep their kind of value, and a running total its decimals.
SELECT @never, @a := 5, @b := 1.50, @c := 'x', @d := DATE '2024-02-29';
-- > | NULL | 5 | 1.50 | x | 2024-02-29 |
SELECT @a + 1, @b, @c, @d, @d + 0;
-- > | 6 | 1.50 | x | 2024-02-29 | 2024 |
SET @total = 0;
-- > ok
SELECT id, @total := @total + de FROM n WHERE id < 3 ORDER BY id;
-- > | 1 | 12.345 |
-- > | 2 | 11.845 |

-- An operand is evaluated once, however many comparisons it takes part in.
SET @n = 0;
-- > ok
SELECT CASE @n := @n + 1 WHEN 3 THEN 'c' WHEN 2 THEN 'b' WHEN 1 THEN 'a' END;
-- > | a |
SELECT (@n := @n + 1) BETWEEN 2 AND 2;
-- > | 1 |
SELECT @n;
-- > | 2 |
SELECT CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE CASE i WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END WHEN 1 THEN 2 WHEN 2 THEN 3 ELSE 1 END FROM n WHERE id = 1;
-- > | 3 |
SELECT i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i+i FROM n WHERE id = 1;
-- > | -2450 |
