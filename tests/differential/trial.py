"""Runs one scenario on both servers.

MySQL's answer sometimes depends on its plan, and then one of its answers is wrong. A difference
is put down to that only if MySQL gives exactly Sinter's answer with other optimizer switches,
without indexes, or for a statement that differs only by functions that return their argument.
"""

import os
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace

from .constructs import Construct
from .queries import OPERAND
from .scenario import Scenario, Statement
from .server import Answer, Server

STATEMENTS_PER_SCENARIO = 250
INDEX_HINT = re.compile(r" (USE|FORCE|IGNORE) INDEX \(\w+\)")
CONDITION = re.compile(r" (WHERE|ON|HAVING) \(")
PLAIN_SUBQUERIES = "semijoin=off,materialization=off"
PLAIN_DERIVED_TABLES = "derived_merge=off,derived_condition_pushdown=off"
PLANS = [
    "optimizer_switch = DEFAULT",
    f"optimizer_switch = '{PLAIN_SUBQUERIES}'",
    f"optimizer_switch = '{PLAIN_DERIVED_TABLES}'",
    f"optimizer_switch = '{PLAIN_SUBQUERIES},derived_condition_pushdown=off'",
    f"optimizer_switch = '{PLAIN_SUBQUERIES},{PLAIN_DERIVED_TABLES},block_nested_loop=off'",
    f"optimizer_switch = '{PLAIN_SUBQUERIES},hash_set_operations=off'",
    "sql_buffer_result = ON",
]


@dataclass
class Tally:
    statements: int = 0
    errors: int = 0
    ran: Counter[Construct] = field(default_factory=Counter)
    gave_rows: Counter[Construct] = field(default_factory=Counter)
    differences: list[str] = field(default_factory=list)
    contradictions: list[str] = field(default_factory=list)

    def count(self, statement: Statement, answer: Answer) -> None:
        self.statements += 1
        self.errors += answer.error is not None
        self.ran.update(statement.constructs)
        if answer.affected if statement.tables else answer.rows:
            self.gave_rows.update(statement.constructs)

    def add(self, other: "Tally") -> None:
        self.statements += other.statements
        self.errors += other.errors
        self.ran += other.ran
        self.gave_rows += other.gave_rows
        self.differences += other.differences
        self.contradictions += other.contradictions


class Trial:
    def __init__(self, seed: int, sinter: Server, mysql: Server) -> None:
        self._seed, self._sinter, self._mysql = seed, sinter, mysql
        self._scenario = Scenario(seed)
        self._database = f"differential_{os.getpid()}"
        self._unindexed = f"{self._database}_unindexed"
        self._has_unindexed = False
        self._tally = Tally()

    def run(self) -> Tally:
        if refusal := self._sinter.execute(self._scenario.sinter_settings).message:
            raise RuntimeError(refusal)
        try:
            for sql in self._scenario.setup(self._database, with_indexes=True):
                ours, theirs = self._sinter.execute(sql), self._mysql.execute(sql)
                if ours != theirs:
                    self._tally.differences.append(self._describe(sql, ours, theirs))
            for statement in self._scenario.statements(STATEMENTS_PER_SCENARIO):
                self._compare(statement)
        finally:
            self._sinter.execute(f"DROP DATABASE {self._database}")
            self._mysql.execute(f"DROP DATABASE {self._database}")
            self._mysql.execute(f"DROP DATABASE IF EXISTS {self._unindexed}")
        return self._tally

    def _compare(self, statement: Statement) -> None:
        ours, theirs = self._sinter.answer(statement), self._mysql.answer(statement)
        self._tally.count(statement, theirs)
        if ours != theirs:
            agrees = ours.error is None and self._mysql_can_give(ours, statement)
            found = self._tally.contradictions if agrees else self._tally.differences
            found.append(self._describe(statement.sql, ours, theirs))

    def _mysql_can_give(self, wanted: Answer, statement: Statement) -> bool:
        mysql = self._mysql
        if not self._has_unindexed:
            self._has_unindexed = True
            for sql in self._scenario.setup(self._unindexed, with_indexes=False):
                mysql.execute(INDEX_HINT.sub("", sql))
        unhinted = INDEX_HINT.sub("", statement.sql)
        # COALESCE of one argument means the same, but the optimizer concludes nothing from it.
        opaque = CONDITION.sub(r" \1 COALESCE(", unhinted)
        # MySQL mistakes a NULL for a value in EXCEPT and INTERSECT if the first operand has none.
        nullable = opaque.replace(f"{OPERAND}(", "IF(FALSE, NULL, ")
        answers = []
        for database, sql in [
            (self._unindexed, nullable),
            (self._unindexed, opaque),
            (self._unindexed, unhinted),
            (self._database, statement.sql),
        ]:
            mysql.execute(f"USE {database}")
            for plan in PLANS:
                mysql.execute(f"SET {plan}")
                answers.append(mysql.answer(replace(statement, sql=sql)))
                mysql.execute("SET optimizer_switch = DEFAULT, sql_buffer_result = OFF")
        return wanted in answers

    def _describe(self, sql: str, ours: Answer, theirs: Answer) -> str:
        return (
            f"seed {self._seed}: {sql}\n"
            f"  Sinter: {ours.beside(theirs)}\n  MySQL:  {theirs.beside(ours)}"
        )


def run(sinter_port: int, mysql_port: int, seed: int) -> Tally:
    with closing(Server(sinter_port)) as sinter, closing(Server(mysql_port)) as mysql:
        return Trial(seed, sinter, mysql).run()
