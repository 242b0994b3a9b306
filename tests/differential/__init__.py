"""Sends generated schemas, data and statements to Sinter and to MySQL, and compares the answers.

A seed makes one scenario: a few small tables, and the statements that run on them. Only statements
with one right answer are made. A LIMIT or a frame has a total order, no result picks among values
that a collation holds equal, no sum depends on the order of its terms, and nothing that can fail
stands where a plan might skip it.
"""
