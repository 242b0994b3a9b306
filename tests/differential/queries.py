"""SELECT statements, and the queries inside them."""

import re

from .constructs import Construct, Dice
from .expressions import Expressions, Term
from .rewrites import AFTER_COMMON_TABLE, OPERAND
from .schema import Table
from .sources import Query, Source, Sources
from .templates import AGGREGATES, GROUP_AGGREGATES, SAFE
from .values import EXACT, ORDERED, Kind
from .windows import window_call

SET_OPERATORS = [Construct.UNION, Construct.UNION, Construct.INTERSECT, Construct.EXCEPT]
ROW_INEQUALITY = re.compile(r"\) (<|<=|>|>=|<>) \(")
DISTINCT_SUBQUERY = re.compile(r"SELECT DISTINCT ((?! FROM ).)*\(SELECT ")
ROUNDED_AVERAGE = re.compile(r"ROUND\((AVG\(.*\)), (\d)\)")
EXTREME_ID = re.compile(r"((?:MIN|MAX)\(\w+\.id)\)")


class Queries:
    def __init__(self, dice: Dice, tables: list[Table], *, in_change: bool = False) -> None:
        self.dice = dice
        self._in_change = in_change
        self._timestamps = [
            column.name
            for table in tables
            for column in table.columns
            if column.type.sql.startswith("TIMESTAMP")
        ]
        self.sources = Sources(dice, tables, self.query)

    def view(self, name: str) -> str:
        query = self.query([], 1, is_view=True)
        self.sources.named[name] = (Construct.VIEW, query.columns)
        sql = query.sql
        if ("LEFT JOIN" in sql or "RIGHT JOIN" in sql) and ROW_INEQUALITY.search(sql):
            sql = sql.replace(" WHERE (", " WHERE COALESCE(")  # Keeps the join an outer one.
        return f"CREATE VIEW {name} AS {sql}"

    def statement(self) -> Query:
        makers = {
            lambda: self.query([], self.dice.choice([1, 1, 2])): 40,
            self._functions: 32,
            self._windows: 8,
            self._with_common_table: 6,
            self._with_recursion: 2,
            self._everything: 2,
            self._first_rows: 5,
            self._grouped_by_expression: 2,
            self._distinct_text: 2,
            self._dependent_column: 2,
        }
        return self.dice.choices(list(makers), list(makers.values()))[0]()

    def query(self, outer: list[Term], depth: int, *, is_view: bool = False) -> Query:
        """A query that may read the `outer` columns."""
        query = self._unordered(outer, depth)
        by_name = is_view and bool(DISTINCT_SUBQUERY.match(query.sql))
        return self._ordered(query, by_name=by_name) if self.dice.chance(0.35) else query

    def where(self, source: Source, outer: list[Term], depth: int) -> str:
        dice = self.dice
        terms = []
        if outer and dice.chance(0.8):
            dice.use(Construct.CORRELATED_SUBQUERY)
            terms.append(self.sources.link(source.columns, outer))
        if dice.chance(0.3 if terms else 0.75):
            terms.append(self._expressions(source.columns, depth).condition(dice.randint(1, 2)))
        return f" WHERE ({' AND '.join(terms)})" if terms else ""

    def _expressions(self, columns: list[Term], depth: int) -> Expressions:
        def subquery(enclosing: Expressions) -> str:
            return self._subquery_test(enclosing, depth - 1)

        return Expressions(self.dice, columns, subquery=subquery if depth > 0 else None)

    def _unordered(self, outer: list[Term], depth: int) -> Query:
        makers = [self._plain, self._grouped, self._set_operation]
        return self.dice.choices(makers, [5, 3, 1.5])[0](outer, depth)

    def _plain(self, outer: list[Term], depth: int) -> Query:
        dice = self.dice
        source = self.sources.any(depth)
        expressions = self._expressions(source.columns, depth)
        is_distinct = dice.chance(0.2)
        kinds = EXACT if is_distinct else ORDERED
        outputs = [expressions.term(kinds, 1) for _ in range(dice.randint(1, 4))]
        if depth > 0 and dice.chance(0.15):
            outputs.append(self._scalar(source.columns, Kind.INT, depth - 1))
        if depth > 0 and dice.chance(0.1):
            outputs.append(Term(f"({self._subquery_test(expressions, depth - 1)})", Kind.INT))
        if is_distinct:
            dice.use(Construct.DISTINCT)
        rest = source.sql + self.where(source, outer, depth)
        return self._select(outputs, rest, "DISTINCT " if is_distinct else "")

    def _of_kinds(self, kinds: list[Kind], outer: list[Term], depth: int, mark: str = "") -> Query:
        source = self.sources.any(depth)
        expressions = Expressions(self.dice, source.columns)
        outputs = [Term(f"{mark}({expressions.term([kind], 0).sql})", kind) for kind in kinds]
        return self._select(outputs, source.sql + self.where(source, outer, depth))

    def _aggregate(self, columns: list[Term], kind: Kind | None = None) -> Term:
        dice = self.dice
        dice.use(Construct.AGGREGATE)
        table = GROUP_AGGREGATES if kind is None and dice.chance(0.25) else AGGREGATES
        kind = kind or dice.choice([Kind.INT, Kind.DECIMAL, *table])
        return Term(Expressions(dice, columns).fill(dice.choice(table[kind]), 0), kind)

    def _grouped(self, outer: list[Term], depth: int) -> Query:
        dice = self.dice
        source = self.sources.any(depth)
        groupable = [column for column in source.columns if column.kind in ORDERED]
        keys = dice.sample(groupable, min(dice.choice([0, 1, 1, 1, 2]), len(groupable)))
        outputs = [key for key in keys if key.kind in EXACT]
        outputs += [self._aggregate(source.columns) for _ in range(dice.randint(1, 3))]
        if not keys and "JSON_TABLE" in source.sql:
            outputs = [Term(EXTREME_ID.sub(r"\1 + 0)", term.sql), term.kind) for term in outputs]
        if keys and self._in_change:
            outputs = [self._without_timestamp_maximum(term) for term in outputs]
        rest = source.sql + self.where(source, outer, depth)
        if keys:
            dice.use(Construct.GROUP_BY)
            rest += f" GROUP BY {', '.join(key.sql for key in keys)}"
        has_members = any(key.kind in (Kind.ENUM, Kind.SET) for key in keys)
        if keys and not has_members and not outer and dice.chance(0.25):
            dice.use(Construct.ROLLUP)
            rest += " WITH ROLLUP"
            as_shown = r"CAST(CONCAT(\1) AS DECIMAL(30,\2))"
            outputs = [Term(ROUNDED_AVERAGE.sub(as_shown, term.sql), term.kind) for term in outputs]
            outputs.append(Term(f"GROUPING({dice.choice(keys).sql})", Kind.INT))
        query = self._select(outputs, rest)
        if dice.chance(0.7):
            return query
        dice.use(Construct.HAVING)
        tested = Expressions(dice, [self._aggregate(source.columns, Kind.INT), *query.columns])
        return Query(f"{query.sql} HAVING ({tested.condition(0)})", query.columns)

    def _without_timestamp_maximum(self, term: Term) -> Term:
        maximum = re.fullmatch(r"MAX\((\w+\.(\w+))\)", term.sql)
        if maximum and maximum[2] in self._timestamps:
            return Term(f"MAX(CAST({maximum[1]} AS DATETIME(3)))", term.kind)
        return term

    def _set_operation(self, outer: list[Term], depth: int) -> Query:
        dice = self.dice
        kinds = dice.choices([Kind.INT] * 8 + [Kind.WORD] * 4 + EXACT, k=dice.randint(1, 2))
        first = self._of_kinds(kinds, outer, 0, OPERAND)
        sql = first.sql
        for _ in range(dice.choice([1, 1, 2])):
            operator = dice.choice(SET_OPERATORS)
            if operator == Construct.EXCEPT and outer and self._in_change:
                operator = Construct.INTERSECT
            dice.use(operator)
            operand = self._of_kinds(kinds, outer, max(depth - 1, 0), OPERAND)
            text = f"({self._ordered(operand).sql})" if dice.chance(0.15) else operand.sql
            keeps_all = dice.chance(0.5) and (operator == Construct.UNION or not outer)
            sql += f" {operator.name}{' ALL' if keeps_all else ''} {text}"
        return Query(sql, first.columns)

    def _ordered(self, query: Query, *, by_name: bool = False) -> Query:
        """Sorts by every column, so that rows that tie look alike."""
        dice = self.dice
        dice.use(Construct.ORDER_BY)
        keys = [
            dice.choice([column.sql, column.sql if by_name else str(number)])
            + dice.choice(["", " DESC"])
            for number, column in enumerate(query.columns, 1)
        ]
        dice.shuffle(keys)
        keys += [f"HEX({column.sql})" for column in query.columns if column.kind == Kind.TEXT]
        sql = f"{query.sql} ORDER BY {', '.join(keys)}"
        if dice.chance(0.5):
            dice.use(Construct.LIMIT)
            sql += f" LIMIT {dice.choice(['1', '3', '5', '10', '2 OFFSET 1', '3, 4'])}"
        return Query(sql, query.columns, is_ordered=True)

    def _scalar(self, outer: list[Term], kind: Kind, depth: int) -> Term:
        dice = self.dice
        dice.use(Construct.SCALAR_SUBQUERY)
        if kind in AGGREGATES and dice.chance(0.6):
            source = self.sources.any(depth)
            rest = source.sql + self.where(source, outer, depth)
            query = self._select([self._aggregate(source.columns, kind)], rest)
            return Term(f"({query.sql})", kind)
        query = self._of_kinds([kind], outer, depth)
        return Term(f"({query.sql} ORDER BY 1{dice.choice(['', ' DESC'])} LIMIT 1)", kind)

    def _subquery_test(self, enclosing: Expressions, depth: int) -> str:
        dice = self.dice
        outer = enclosing.columns if dice.chance(0.5) else []
        negation = dice.choice(["", "", "NOT "])
        operator = dice.choice(["=", "<>", "<", "<=", ">", ">="])
        operand = enclosing.term([Kind.INT] if dice.chance(0.4) else ORDERED, 0)
        match dice.choice(["in", "in", "row", "exists", "exists", "ANY", "ALL", "scalar"]):
            case "exists":
                dice.use(Construct.EXISTS)
                return f"{negation}EXISTS ({self._unordered(enclosing.columns, depth).sql})"
            case "scalar":
                return f"{operand.sql} {operator} {self._scalar(outer, operand.kind, depth).sql}"
            case "ANY" | "ALL" as quantifier:
                dice.use(Construct[quantifier])
                query = self._of_kinds([operand.kind], outer, depth)
                return f"{operand.sql} {operator} {quantifier} ({query.sql})"
            case form:
                dice.use(Construct.IN_SUBQUERY)
                operands = [operand, enclosing.column([Kind.INT])] if form == "row" else [operand]
                mark = OPERAND if form == "row" else ""
                query = self._of_kinds([each.kind for each in operands], outer, depth, mark)
                return f"({', '.join(each.sql for each in operands)}) {negation}IN ({query.sql})"

    def _functions(self) -> Query:
        """One call for each row. It has no alias, so that its name is compared too."""
        source = self.sources.table()
        call = Expressions(self.dice, source.columns, may_fail=True).function()
        return Query(f"SELECT {source.ids[0]}, {call} FROM {source.sql}")

    def _windows(self) -> Query:
        dice = self.dice
        source = self.sources.any(0)
        columns, ids = source.columns, source.ids
        rest = source.sql + self.where(source, [], 1)
        if dice.chance(0.2):
            dice.use(Construct.GROUP_BY)
            key = Expressions(dice, columns).column([Kind.INT, Kind.WORD])
            columns, ids = [key, self._aggregate(columns, Kind.INT)], [key.sql]
            rest += f" GROUP BY {key.sql}"
        calls = [window_call(Expressions(dice, columns), ids) for _ in range(dice.randint(1, 2))]
        named = [f"{call} AS c{number}" for number, call in enumerate(calls, 1)]
        return Query(f"SELECT {', '.join([*ids, *named])} FROM {rest}")

    def _with_common_table(self) -> Query:
        definition = self.query([], 1)
        clause = f"WITH x AS ({definition.sql}){AFTER_COMMON_TABLE}"
        return self._with(clause, Construct.CTE, definition.columns)

    def _with_recursion(self) -> Query:
        dice = self.dice
        start, step = self.sources.table(), self.sources.table()
        reached = Expressions(dice, step.columns).column([Kind.INT]).sql
        anchor = f"SELECT {start.ids[0]}, 0 FROM {start.sql}{self.where(start, [], 0)}"
        edge = f"FROM x JOIN {step.sql} ON {step.ids[0]} = x.node"
        recursion = dice.choice(
            [
                f"UNION ALL SELECT {reached}, hops + 1 {edge} WHERE hops < 3",
                f"UNION SELECT {reached}, 1 {edge}",
                "UNION DISTINCT SELECT node DIV 2, hops + 1 FROM x WHERE node > 4",
            ]
        )
        clause = f"WITH RECURSIVE x (node, hops) AS ({anchor} {recursion})"
        columns = [Term("node", Kind.INT), Term("hops", Kind.INT)]
        return self._with(clause, Construct.RECURSIVE_CTE, columns)

    def _with(self, clause: str, construct: Construct, columns: list[Term]) -> Query:
        self.sources.named["x"] = (construct, columns)
        query = self.query([], 1)
        del self.sources.named["x"]
        return Query(f"{clause} {query.sql}", query.columns, query.is_ordered)

    def _everything(self) -> Query:
        source = self.sources.any(0)
        return Query(f"SELECT * FROM {source.sql}{self.where(source, [], 1)}")

    def _first_rows(self) -> Query:
        """An order that an index may have, by columns that need not be selected."""
        dice = self.dice
        dice.use(Construct.ORDER_BY)
        dice.use(Construct.LIMIT)
        source = self.sources.any(0)
        expressions = Expressions(dice, source.columns)
        keys = [expressions.column(ORDERED).sql for _ in range(dice.randint(0, 2))] + source.ids
        direction = dice.choice(["", " DESC"])
        order = ", ".join(key + (" DESC" if dice.chance(0.1) else direction) for key in keys)
        rest = (
            f"{source.sql}{self.where(source, [], 1)} ORDER BY {order} LIMIT {dice.randint(1, 8)}"
        )
        return Query(f"SELECT {', '.join(source.ids)} FROM {rest}", is_ordered=True)

    def _grouped_by_expression(self) -> Query:
        dice = self.dice
        dice.use(Construct.GROUP_BY)
        source = self.sources.any(1)
        kind = dice.choice([Kind.INT, Kind.DECIMAL, Kind.WORD, Kind.DATE])
        key = Term(Expressions(dice, source.columns).fill(dice.choice(SAFE[kind]), 1), kind)
        rest = f"{source.sql}{self.where(source, [], 1)} GROUP BY 1"
        return self._select([key, self._aggregate(source.columns)], rest)

    def _distinct_text(self) -> Query:
        """Which of two equal texts stays is not defined, but how many stay is."""
        left, right = (self._of_kinds([Kind.TEXT], [], 0, "CONCAT").sql for _ in range(2))
        operator = self.dice.choice(SET_OPERATORS)
        self.dice.use(operator)
        return Query(f"SELECT COUNT(*) FROM ({left} {operator.name} {right}) texts")

    def _dependent_column(self) -> Query:
        """It is an error unless the keys decide the column."""
        dice = self.dice
        dice.use(Construct.ONLY_FULL_GROUP_BY)
        source = self.sources.any(0)
        expressions = Expressions(dice, source.columns)
        key = dice.choice([*source.ids, *source.ids, expressions.column([Kind.INT]).sql])
        shown = expressions.column(EXACT).sql
        return Query(f"SELECT {shown}, COUNT(*) FROM {source.sql} GROUP BY {key}")

    def _select(self, outputs: list[Term], rest: str, modifier: str = "") -> Query:
        columns = [Term(self.dice.new_name("c"), term.kind) for term in outputs]
        items = [f"{term.sql} AS {name.sql}" for term, name in zip(outputs, columns, strict=True)]
        return Query(f"SELECT {modifier}{', '.join(items)} FROM {rest}", columns)
