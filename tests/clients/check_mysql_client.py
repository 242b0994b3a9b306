"""A newcomer's first session with the stock `mysql` program."""

import subprocess

from common import check, command, run, scratch_database, shows

SCRIPT = """
CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY,
  city VARCHAR(20), fare DECIMAL(6,2), KEY (city));
INSERT INTO notes (city, fare) VALUES ('Zürich', 12.5), ('Oslo', NULL);
-- The client sends comments on, and this one is a statement by itself.
/*!40101 SET @unused = 1 */;
BEGIN; DELETE FROM notes; ROLLBACK;
SELECT * FROM notes ORDER BY id;
"""
TABLE = """\
+----+---------+-------+
| id | city    | fare  |
+----+---------+-------+
|  1 | Zürich  | 12.50 |
|  2 | Oslo    |  NULL |
+----+---------+-------+
"""


def call(*arguments: str, script: str = "", status: int = 0) -> str:
    """Return all that the program prints."""
    done = subprocess.run(
        command("mysql", *arguments),
        input=script,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    check(f"exit status after {done.stdout}", done.returncode, status)
    return done.stdout


def main() -> None:
    with scratch_database("mysql") as database:
        check("a script's table", call("--table", database, script=SCRIPT), TABLE)
        shows(
            call(script=f"use {database}\nstatus\n"),
            rf"Current database:\s+{database}",
            r"Current user:\s+root@",
            r"Server version:\s+8\.4\.",
            r"Conn\.  characterset:\s+utf8mb4",
            r"Uptime:",
        )
        shows(
            call("-vv", "--show-warnings", database, "-e", "UPDATE notes SET fare = 1.005"),
            r"2 rows affected, 2 warnings",
            r"Rows matched: 2  Changed: 2  Warnings: 2",
            r"Note \(Code 1265\): Data truncated for column 'fare' at row 1",
        )
        check(
            "an error",
            call(database, script="INSERT INTO notes (id) VALUES (1);", status=1),
            "ERROR 1062 (23000) at line 1: Duplicate entry '1' for key 'notes.PRIMARY'\n",
        )
    check(
        "a missing database",
        call("missing", status=1),
        "ERROR 1049 (42000): Unknown database 'missing'\n",
    )
    switched = call("--default-auth=sha256_password", "-Ne", "SELECT 'in'")
    check("another authentication plugin", switched, "in\n")


run(main)
