"""How each product is started.

Tuned, all three get the same memory, keep a change log, and sync it and their data on every commit.
"""

import getpass
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .programs import need, run

# Large enough that checkpoints do not hold InnoDB back, as they do at its default size.
REDO_LOG_MEBIBYTES = 1024


class Product(Protocol):
    @property
    def name(self) -> str: ...

    def initialize(self, data: Path) -> None:
        """Do whatever must precede the first start."""

    def command(self, data: Path, port: int) -> list[str]: ...

    def tuning(self, memory_mebibytes: int) -> list[str]: ...


@dataclass(frozen=True)
class Sinter:
    program: Path
    name: str = "Sinter"

    def initialize(self, data: Path) -> None:
        pass

    def command(self, data: Path, port: int) -> list[str]:
        return [str(self.program), f"--data={data}", f"--listen=127.0.0.1:{port}"]

    def tuning(self, memory_mebibytes: int) -> list[str]:
        return [f"--cache={memory_mebibytes}MiB", f"--memory={2 * memory_mebibytes}MiB"]


@dataclass(frozen=True)
class MySql:
    program: Path
    name: str = "MySQL"

    def initialize(self, data: Path) -> None:
        run(self.program, *_directory_options(data), "--initialize-insecure")

    def command(self, data: Path, port: int) -> list[str]:
        return [str(self.program), *_server_options(data, port), "--mysqlx=OFF"]

    def tuning(self, memory_mebibytes: int) -> list[str]:
        redo_log = f"--innodb-redo-log-capacity={REDO_LOG_MEBIBYTES}M"
        return [*_innodb_tuning(memory_mebibytes), redo_log]


@dataclass(frozen=True)
class MariaDb:
    program: Path
    installer: Path
    name: str = "MariaDB"

    def initialize(self, data: Path) -> None:
        no_password = "--auth-root-authentication-method=normal"
        run(self.installer, *_directory_options(data), no_password, "--skip-test-db")

    def command(self, data: Path, port: int) -> list[str]:
        return [str(self.program), *_server_options(data, port)]

    def tuning(self, memory_mebibytes: int) -> list[str]:
        redo_log = f"--innodb-log-file-size={REDO_LOG_MEBIBYTES}M"
        return [*_innodb_tuning(memory_mebibytes), redo_log, "--binlog-format=ROW"]


NAMES = ["sinter", "mysql", "mariadb"]


def install_sinter(binary: Path | None) -> Sinter:
    """Build it, unless a binary is given."""
    return Sinter(binary or need("need_sinter", "sinter"))


def install(name: str, sinter: Path | None) -> Product:
    """Get one of NAMES."""
    if name == "sinter":
        return install_sinter(sinter)
    if name == "mysql":
        return MySql(need("need_mysql server", "mysqld"))
    return MariaDb(need("need_mariadb", "mariadbd"), need("need_mariadb", "mariadb-install-db"))


def is_redo_log(path: Path) -> bool:
    """Its size is a setting, and says nothing about the data."""
    return path.name == "ib_logfile0" or path.parent.name == "#innodb_redo"


def _directory_options(data: Path) -> list[str]:
    return ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={data}"]


def _server_options(data: Path, port: int) -> list[str]:
    return [
        *_directory_options(data),
        "--bind-address=127.0.0.1",
        f"--port={port}",
        "--socket=server.sock",
        "--pid-file=server.pid",
        "--character-set-server=utf8mb4",
    ]


def _innodb_tuning(memory_mebibytes: int) -> list[str]:
    return [
        f"--innodb-buffer-pool-size={memory_mebibytes}M",
        "--innodb-flush-log-at-trx-commit=1",
        "--log-bin=binlog",
        "--sync-binlog=1",
        "--server-id=1",
        "--performance-schema=OFF",
    ]
