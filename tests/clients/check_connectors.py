"""What Debezium, Maxwell and Canal send before they read the log, as their sources show it."""

import threading
from concurrent.futures import ThreadPoolExecutor

from common import HOST, PORT, check, connect, query, run, scratch_database
from pymysqlreplication import BinLogStreamReader
from pymysqlreplication.row_event import WriteRowsEvent

REQUIRED = {
    "log_bin": "ON",
    "binlog_format": "ROW",
    "binlog_row_image": "FULL",
    "binlog_checksum": "CRC32",
    "gtid_mode": "ON",
    "log_slave_updates": "ON",
    "enforce_gtid_consistency": "ON",
    "read_only": "OFF",
}
# Each of these must give a row.
QUESTIONS = [
    "SELECT @@server_id, @@lower_case_table_names, @@character_set_server, @@version_comment",
    "SHOW VARIABLES LIKE 'server_id'",
    "SHOW GLOBAL VARIABLES LIKE 'gtid_purged'",
    "SHOW VARIABLES WHERE Variable_name IN ('character_set_server', 'collation_server')",
    "SHOW VARIABLES WHERE Variable_name = 'gtid_executed'",
    "SELECT GTID_SUBTRACT(@@global.gtid_executed, @@global.gtid_purged)",
    "SHOW BINARY LOGS",
    "show binlog events limit 1",
    "SHOW SESSION STATUS LIKE 'Ssl_version'",
    "SHOW GRANTS FOR CURRENT_USER",
    "SHOW FULL TABLES IN {0} where Table_Type = 'BASE TABLE'",
    "SHOW TABLE STATUS LIKE 't'",
    "SELECT default_character_set_name, default_collation_name FROM information_schema.schemata",
    """SELECT TABLES.TABLE_NAME, CCSA.CHARACTER_SET_NAME FROM INFORMATION_SCHEMA.TABLES
       LEFT JOIN information_schema.COLLATION_CHARACTER_SET_APPLICABILITY AS CCSA
       ON TABLES.TABLE_COLLATION = CCSA.COLLATION_NAME WHERE TABLES.TABLE_SCHEMA = '{0}'""",
]
SETTINGS = [
    "set wait_timeout=9999999, net_write_timeout=7200, net_read_timeout=7200",
    "set names 'binary'",
    "set @master_binlog_checksum= @@global.binlog_checksum, @slave_uuid=uuid()",
    "set @mariadb_slave_capability='4', @master_heartbeat_period=15000000000",
    "show replica status",
]


def ask(database: str) -> None:
    with connect(database) as connection:
        for name, value in REQUIRED.items():
            check(name, query(connection, f"SHOW GLOBAL VARIABLES LIKE '{name}'"), [(name, value)])
        for sql in QUESTIONS:
            check(f"an answer to {sql}", bool(query(connection, sql.format(database))), True)
        for sql in SETTINGS:
            check(f"rows of {sql}", query(connection, sql), [])


def snapshot(database: str) -> tuple[list[int], str]:
    """As Debezium takes one. Returns the rows and their GTIDs."""
    with connect(database) as connection:
        query(connection, "SET SESSION lock_wait_timeout = 60, innodb_lock_wait_timeout = 60")
        query(connection, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        query(connection, "FLUSH TABLES WITH READ LOCK")
        query(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT")
        gtids = query(connection, "SHOW BINARY LOG STATUS")[0][4]
        query(connection, "SHOW CREATE TABLE t")
        query(connection, "UNLOCK TABLES")
        return [row[0] for row in query(connection, "SELECT id FROM t")], gtids.replace("\n", "")


def insert_until(stop: threading.Event, database: str) -> None:
    with connect(database) as connection:
        while not stop.wait(0.002):
            query(connection, "INSERT INTO t VALUES (), ()")


def snapshots_meet_the_log(database: str) -> None:
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        writers = [threads.submit(insert_until, stop, database) for _ in range(3)]
        try:
            snapshots = [snapshot(database) for _ in range(8)]
        finally:
            stop.set()
        for writer in writers:
            writer.result()
    with connect(database) as connection:
        every = sorted(row[0] for row in query(connection, "SELECT id FROM t"))
    check("writes came between snapshots", len({gtids for _, gtids in snapshots}) > 1, True)
    for rows, gtids in snapshots:
        source = {"host": HOST, "port": PORT, "user": "root"}
        stream = BinLogStreamReader(
            source, 9, auto_position=gtids, only_events=[WriteRowsEvent], enable_logging=False
        )
        rows += [row["values"]["id"] for event in stream for row in event.rows]
        stream.close()
        check("a snapshot and what follows it", sorted(rows), every)


def main() -> None:
    with scratch_database("connectors") as database, connect(database) as connection:
        query(connection, "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)")
        ask(database)
        snapshots_meet_the_log(database)


run(main)
