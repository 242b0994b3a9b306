"""Sends generated schemas, data and statements to Sinter and to MySQL, and compares the answers.

A seed makes one scenario: a few small tables, and the statements that run on them. Only statements
with one right answer are made. A LIMIT or a frame has a total order, no result picks among values
that a collation holds equal, no sum depends on the order of its terms, and nothing that can fail
stands where a plan might skip it.

Some forms are left out because MySQL 8.4 gets them wrong under every plan:

- `time IN (TIME '..', TIME '..')` is never true, and a TIME beside both strings and other values
  in IN, BETWEEN or a row is compared as a string.
- A correlated EXCEPT ALL keeps rows from its earlier runs. So does a correlated EXCEPT under
  the default plan, which is left out of changes only.
- ROLLUP sorts an ENUM or a SET as text, and in a LATERAL table under ORDER BY it can lose rows.
- EXCEPT and INTERSECT tell apart CHAR values that DISTINCT holds equal, such as a and á.
- EXISTS ignores the DISTINCT of a query with an OFFSET.
- JSON_VALID of an ENUM or a SET that is NULL gives 0.
- On a latin1 connection, `CONCAT(TIMESTAMP '..', n)` writes one row's number over the year in the
  next row. There the literal stands in a COALESCE.
- Under ROLLUP, though not without it, `ROUND(AVG(n), 3)` rounds twice, first to the decimals that
  the average shows. There the average is rounded from its text.
- STRCMP becomes a boolean in JSON, where -1 is `true`, so 0 is added to it.
- A time made from a quotient is cut to its decimals as text, but rounded as a number.
- A BIT that passes through DISTINCT, a window, or an IF beside a number is sent as digits under
  the type BIT, or as bytes under a number's type.
- `EXTRACT(DAY_HOUR FROM ..)` and its kin drop the day of a computed date, though not of a column.
- MD5 and SHA2 of REGEXP_REPLACE or REGEXP_SUBSTR hash other bytes than those return.
- `18446744073709551615 IN (-1, ..)` can be true, so no literal or column holds that number.
- In a condition, though not in a select list, a DECIMAL(10,0) that holds 0 is less than `-0.5`.
- `MIN(id)` and `MAX(id)` without GROUP BY count rows that a join with JSON_TABLE drops.
- `(a, b) >= (1, 2)` in WHERE makes an outer join an inner one, though it can hold with a NULL b.
  This is left out of views only.
- A view with DISTINCT cannot be read if it sorts by the position of a correlated subquery, though
  it can if it sorts by its name. Views with DISTINCT and a subquery column sort by names.
- In a change, a group's MAX of a TIMESTAMP column fails as a zero date if the group has only NULLs.
  There the column is cast to DATETIME.

Other forms that it gets wrong stay in, and `rewrites.py` lists how MySQL is asked again.
"""
