"""Runs one scenario on both servers.

MySQL's answer sometimes depends on its plan, and then one of its answers is wrong. A difference
is put down to that only if MySQL gives exactly Sinter's answer with other optimizer switches,
without indexes, or for another spelling of the statement.
"""

import os
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import product

from .constructs import Construct
from .rewrites import spellings, with_computed_operands, without_hints
from .scenario import Scenario, Statement
from .server import Answer, Server

STATEMENTS_PER_SCENARIO = 250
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
    "sql_buffer_result = ON, optimizer_switch = 'hash_set_operations=off'",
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
        # Also without indexes, and with its views in another spelling.
        self._respelled = f"{self._database}_respelled"
        self._has_copies = False
        self._tally = Tally()

    def run(self) -> Tally:
        if refusal := self._sinter.execute(self._scenario.sinter_settings).message:
            raise RuntimeError(refusal)
        try:
            for sql in self._scenario.setup(self._database, with_indexes=True):
                self._set_up(sql)
            for statement in self._scenario.statements(STATEMENTS_PER_SCENARIO):
                self._compare(statement)
        finally:
            self._sinter.execute(f"DROP DATABASE {self._database}")
            self._mysql.execute(f"DROP DATABASE {self._database}")
            self._mysql.execute(f"DROP DATABASE IF EXISTS {self._unindexed}")
            self._mysql.execute(f"DROP DATABASE IF EXISTS {self._respelled}")
        return self._tally

    def _set_up(self, sql: str) -> None:
        ours, theirs = self._sinter.execute(sql), self._mysql.execute(sql)
        if ours.error and sql.startswith("CREATE VIEW"):
            name = sql.split()[2]
            self._scenario.forget_view(name)
            if not theirs.error:
                # MySQL checks the collations of IN, ANY and ALL only when the view is read.
                theirs = self._mysql.execute(f"SELECT * FROM {name}")
                self._mysql.execute(f"DROP VIEW {name}")
        if ours != theirs:
            self._tally.differences.append(self._describe(sql, ours, theirs))

    def _compare(self, statement: Statement) -> None:
        ours, theirs = self._sinter.answer(statement), self._mysql.answer(statement)
        self._tally.count(statement, theirs)
        if ours != theirs:
            agrees = ours.error is None and self._mysql_can_give(ours, statement)
            found = self._tally.contradictions if agrees else self._tally.differences
            found.append(self._describe(statement.sql, ours, theirs))

    def _mysql_can_give(self, wanted: Answer, statement: Statement) -> bool:
        mysql = self._mysql
        if not self._has_copies:
            self._has_copies = True
            for sql in self._scenario.setup(self._unindexed, with_indexes=False):
                mysql.execute(without_hints(sql))
            for sql in self._scenario.setup(self._respelled, with_indexes=False):
                mysql.execute(with_computed_operands(without_hints(sql)))
        copies = [self._unindexed]
        if Construct.VIEW in statement.constructs:
            copies.append(self._respelled)
        attempts = product(copies, spellings(statement.sql))
        answers = []
        for database, sql in [*attempts, (self._database, statement.sql)]:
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
