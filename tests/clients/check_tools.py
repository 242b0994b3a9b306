"""An operator's day: a backup beside writes, the admin programs, the prompt on a terminal."""

import os
import pty
import re
import subprocess
import tempfile
import time
from pathlib import Path

from common import Connection, check, command, connect, query, run, scratch_database, shows, tool

SCHEMA = b"""
CREATE TABLE photographs (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, album_id BIGINT NOT NULL,
  caption TEXT, thumbnail BLOB, KEY by_album (album_id, id DESC));
CREATE TABLE tags (name VARCHAR(20) PRIMARY KEY);
INSERT INTO tags VALUES ('early');
"""


def output(program: str, *arguments: str) -> str:
    return tool(program, *arguments).decode()


def dump_is_a_snapshot(database: str, connection: Connection) -> None:
    line = command("mysqldump", "--single-transaction", database)
    with subprocess.Popen(line, stdout=subprocess.PIPE) as dump:
        assert dump.stdout
        # The photographs fill the pipe, which holds the dump short of `tags`.
        next(line for line in dump.stdout if b"CREATE TABLE" in line)
        query(connection, "UPDATE tags SET name = 'late'")
        rest = dump.stdout.read()
    check("the dump's status", dump.returncode, 0)
    check("the dump ignores later writes", b"`tags` VALUES ('early');" in rest, True)


def restore_a_dropped_database(database: str) -> None:
    dump = tool("mysqldump", "--add-drop-database", "--databases", database)
    tool("mysqladmin", "--force", "drop", database)
    tool("mysql", script=dump)
    check("rows", output("mysql", database, "-Ne", "SELECT COUNT(*) FROM photographs"), "300\n")


def administer(database: str) -> None:
    check("ping", output("mysqladmin", "ping"), "mysqld is alive\n")
    shows(output("mysqladmin", "status"), r"Uptime: \d+ +Threads: \d+")
    shows(output("mysqladmin", "version"), r"Server version\s+8\.4\.")
    shows(output("mysqladmin", "variables"), " max_allowed_packet ", " hostname ", " port ")
    shows(output("mysqladmin", "extended-status"), " Threads_connected ")
    tool("mysqladmin", "flush-tables", "flush-privileges", "flush-status")
    idle = connect(database)
    (idle_id,) = query(idle, "SELECT CONNECTION_ID()")[0]
    listed = rf"(?m)^\| {idle_id} +\| root"
    shows(output("mysqladmin", "processlist"), listed)
    tool("mysqladmin", "kill", str(idle_id))
    while re.search(listed, output("mysqladmin", "processlist")):
        time.sleep(0.05)


def inspect(database: str) -> None:
    # mysqlshow takes a last argument with an underscore as a pattern.
    shows(output("mysqlshow"), rf"\| {database} ")
    shows(output("mysqlshow", "--count", database, "%"), r"\| photographs +\| +4 \| +300 \|")
    shows(output("mysqlshow", "--status", database, "tags"), r"\| tags \| InnoDB ")
    shows(output("mysqlshow", "--keys", database, "photographs"), r"\| caption ", r"\| by_album ")
    for action in ("--check", "--analyze"):
        shows(output("mysqlcheck", action, database), rf"{database}\.tags +OK")


def prompt(database: str) -> None:
    ours, theirs = pty.openpty()
    with tempfile.TemporaryDirectory() as home:
        history = str(Path(home, "history"))
        environment = {**os.environ, "TERM": "xterm", "MYSQL_HISTFILE": history, "LANG": "C.UTF-8"}
        client = subprocess.Popen(
            command("mysql"), stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)
        try:
            for keys, shown in [
                ("", "Server version: 8.4."),
                (f"use {database}\n", "Database changed"),
                ("SELECT COUNT(capti\t) FROM photogr\t;\n", " 300 "),
                ("DESCRIBE photographs;\n", " bigint unsigned "),
                ("EXPLAIN SELECT id FROM photographs WHERE album_id = 2\\G\n", " key: by_album"),
            ]:
                os.write(ours, keys.encode())
                screen = b""
                while not screen.endswith(b"mysql> "):
                    screen += os.read(ours, 65536)
                check(f"errors after {keys!r}", re.findall(rb"ERROR.*", screen), [])
                shows(screen.decode(errors="replace"), shown)
        finally:
            client.kill()
            client.wait()


def main() -> None:
    with scratch_database("tools") as database, connect(database) as connection:
        tool("mysql", database, script=SCHEMA)
        connection.cursor().executemany(
            "INSERT INTO photographs (album_id, caption, thumbnail) VALUES (%s, %s, %s)",
            [(n % 50, f"number {n}", bytes(range(256)) * 4) for n in range(300)],
        )
        dump_is_a_snapshot(database, connection)
        restore_a_dropped_database(database)
        administer(database)
        inspect(database)
        prompt(database)


run(main)
