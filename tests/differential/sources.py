"""FROM clauses."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .constructs import Construct, Dice
from .expressions import Expressions, Term
from .schema import Table
from .values import NARROWER, ORDERED, Kind

JSON_TABLES = [
    (
        "'$[*]' COLUMNS (n FOR ORDINALITY, x INT PATH '$', y VARCHAR(20) PATH '$.b', "
        "z INT EXISTS PATH '$.a')",
        {"n": Kind.BIG, "x": Kind.INT, "y": Kind.TEXT, "z": Kind.INT},
    ),
    (
        "'$' COLUMNS (x INT PATH '$.a' DEFAULT '7' ON EMPTY DEFAULT '-1' ON ERROR, "
        "y JSON PATH '$.b', NESTED PATH '$.a[*]' COLUMNS (z DECIMAL(4,1) PATH '$'), "
        "NESTED PATH '$[*]' COLUMNS (n FOR ORDINALITY))",
        {"x": Kind.INT, "y": Kind.JSON, "z": Kind.DECIMAL, "n": Kind.BIG},
    ),
]


@dataclass(frozen=True)
class Query:
    sql: str
    # Each by its name, which no other query uses.
    columns: list[Term] = field(default_factory=list)
    is_ordered: bool = False


@dataclass(frozen=True)
class Source:
    sql: str
    columns: list[Term]
    # The columns that tell its rows apart, if it is made of stored tables.
    ids: list[str] = field(default_factory=list)


@dataclass
class Sources:
    dice: Dice
    tables: list[Table]
    # Given the outer columns that it may read and how deep it may nest, it makes a query.
    query: Callable[[list[Term], int], Query]
    # Views and common table expressions, with their columns.
    named: dict[str, tuple[Construct, list[Term]]] = field(default_factory=dict)

    def table(self, table: Table | None = None, *, may_hint: bool = True) -> Source:
        dice = self.dice
        table, alias, hint = table or dice.choice(self.tables), dice.new_name("r"), ""
        if may_hint and table.indexes and dice.chance(0.15):
            dice.use(Construct.INDEX_HINT)
            verb = dice.choice(["USE", "FORCE", "FORCE", "IGNORE"])
            hint = f" {verb} INDEX ({dice.choice(list(table.indexes))})"
        columns = [Term(f"{alias}.{column.name}", column.type.kind) for column in table.columns]
        return Source(f"{table.name} {alias}{hint}", columns, [f"{alias}.id"])

    def any(self, depth: int) -> Source:
        """A whole FROM clause. Only with some `depth` does it hold more than stored tables."""
        dice = self.dice
        if dice.chance(0.08):
            return self._joined_by_name()
        source = self._single(depth)
        for _ in range(dice.choice([0, 0, 1, 1, 2] if depth else [0, 0, 0, 1])):
            source = self._joined(source, depth)
        if dice.chance(0.05):
            dice.use(Construct.COMMA_JOIN)
            return _both(source, ", ", self.table(), "")
        return source

    def link(self, left: list[Term], right: list[Term]) -> str:
        """A comparison between columns of the two sides, most often an equality."""
        dice = self.dice
        ours = Expressions(dice, left).column([Kind.INT] if dice.chance(0.5) else ORDERED)
        theirs = Expressions(dice, right).column([ours.kind, *NARROWER.get(ours.kind, [])])
        return f"{ours.sql} {dice.choice(['='] * 8 + ['<', '>=', '<=>'])} {theirs.sql}"

    def _single(self, depth: int) -> Source:
        dice = self.dice
        common = [name for name, (kind, _) in self.named.items() if kind != Construct.VIEW]
        names = common if common and dice.chance(0.6) else list(self.named)
        if depth > 0 and names and (names is common or dice.chance(0.1)):
            name = dice.choice(names)
            construct, columns = self.named[name]
            dice.use(construct)
            return self._aliased(name, columns)
        if depth > 0 and dice.chance(0.2):
            dice.use(Construct.DERIVED_TABLE)
            query = self.query([], depth - 1)
            return self._aliased(f"({query.sql})", query.columns)
        return self.table()

    def _aliased(self, sql: str, columns: list[Term]) -> Source:
        alias = self.dice.new_name("r")
        qualified = [Term(f"{alias}.{column.sql}", column.kind) for column in columns]
        return Source(f"{sql} {alias}", qualified)

    def _joined(self, left: Source, depth: int) -> Source:
        dice = self.dice
        if depth > 0 and dice.chance(0.15):
            verb = dice.choice([" JOIN ", " LEFT JOIN "])
            return _both(left, verb, self._dependent(left, depth), " ON TRUE")
        if dice.chance(0.05):
            dice.use(Construct.CROSS_JOIN)
            return _both(left, " CROSS JOIN ", self.table(), "")
        right = self._single(depth)
        if depth > 0 and dice.chance(0.1):
            dice.use(Construct.NESTED_JOIN)
            inner = self._joined(right, 0)
            right = Source(f"({inner.sql})", inner.columns, inner.ids)
        condition = self.link(left.columns, right.columns)
        if dice.chance(0.35):
            extra = Expressions(dice, left.columns + right.columns).condition(1)
            condition += f" {dice.choice(['AND', 'AND', 'OR'])} {extra}"
        return _both(left, f" {self._join_verb()} ", right, f" ON ({condition})")

    def _join_verb(self) -> str:
        side = self.dice.choice(["INNER", "INNER", "LEFT", "LEFT", "RIGHT"])
        self.dice.use(Construct[f"{side}_JOIN"])
        return f"{side} JOIN"

    def _joined_by_name(self) -> Source:
        dice = self.dice
        left, right, verb = self.table(), self.table(), self._join_verb()
        if dice.chance(0.35):
            dice.use(Construct.NATURAL_JOIN)
            return _both(left, f" NATURAL {verb} ", right, "")
        dice.use(Construct.USING)
        names = dice.choice(["k", "id", "w", "w, k"])
        return _both(left, f" {verb} ", right, f" USING ({names})")

    def _dependent(self, left: Source, depth: int) -> Source:
        """A table that reads the row to its left."""
        dice = self.dice
        if dice.chance(0.5):
            dice.use(Construct.LATERAL)
            query = self.query(left.columns, depth - 1)
            return self._aliased(f"LATERAL ({query.sql})", query.columns)
        dice.use(Construct.JSON_TABLE)
        document, alias = Expressions(dice, left.columns).column([Kind.JSON]), dice.new_name("r")
        definition, kinds = dice.choice(JSON_TABLES)
        columns = [Term(f"{alias}.{name}", kind) for name, kind in kinds.items()]
        return Source(f"JSON_TABLE({document.sql}, {definition}) {alias}", columns)


def _both(left: Source, verb: str, right: Source, condition: str) -> Source:
    sql = f"{left.sql}{verb}{right.sql}{condition}"
    return Source(sql, left.columns + right.columns, left.ids + right.ids)
