"""What sysbench's transactions met with, moment by moment."""

from dataclasses import dataclass
from pathlib import Path

DEADLOCK = 1213


@dataclass(frozen=True)
class Attempt:
    """From a transaction's first write to its end."""

    began: float
    ended: float
    error_code: int


@dataclass(frozen=True)
class Period:
    commits_per_second: float
    worst_write_milliseconds: float
    # sysbench's own transactions deadlock now and then, with no change at all.
    deadlocks: int
    other_failures: int


@dataclass(frozen=True)
class Trace:
    attempts: list[Attempt]

    @classmethod
    def read(cls, path: Path) -> "Trace":
        lines = (line.split() for line in path.read_text().splitlines())
        return cls([Attempt(float(began), float(ended), int(code)) for began, ended, code in lines])

    def until(self, end: float) -> "Trace":
        return Trace([each for each in self.attempts if each.ended <= end])

    def between(self, start: float, end: float) -> Period:
        """A write that overlaps the period counts with its whole wait."""
        met = [each for each in self.attempts if each.ended >= start and each.began <= end]
        commits = sum(not each.error_code and each.ended <= end for each in met)
        return Period(
            commits_per_second=commits / (end - start),
            worst_write_milliseconds=max((each.ended - each.began for each in met), default=0)
            * 1e3,
            deadlocks=sum(each.error_code == DEADLOCK for each in met),
            other_failures=sum(each.error_code not in (0, DEADLOCK) for each in met),
        )
