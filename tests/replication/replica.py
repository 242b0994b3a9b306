"""A real MySQL replica follows Sinter by GTID, and must have the same tables and rows."""

import re
from collections import Counter
from pathlib import Path

import pymysql

from .servers import HOST, Client, Database, Rig, check, eventually
from .workload import Workload

_OWN = "table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
# What only Sinter has is left out: search and async indexes, those on properties, and defaults that
# draw ids. So is the text of other computed defaults, which MySQL garbles here.
_DEFINITIONS = [
    "SELECT schema_name, default_collation_name FROM information_schema.schemata "
    f"WHERE {_OWN.replace('table_schema', 'schema_name')}",
    "SELECT table_schema, table_name, table_collation, table_comment "
    "FROM information_schema.tables "
    f"WHERE {_OWN} AND table_type <> 'VIEW'",
    "SELECT table_schema, table_name, column_name, ordinal_position, column_type, is_nullable, "
    "collation_name, IF(column_name LIKE 'own%', '', "
    "IF(extra LIKE 'DEFAULT_GENERATED%', extra, CONCAT_WS('|', column_default, extra))), "
    f"column_comment FROM information_schema.columns WHERE {_OWN} AND table_name NOT LIKE '%view%'",
    "SELECT table_schema, table_name, index_name, seq_in_index, column_name, non_unique, sub_part, "
    f"is_visible FROM information_schema.statistics WHERE {_OWN} AND index_name NOT LIKE 'own%'",
    "SELECT table_schema, table_name, constraint_name, constraint_type "
    f"FROM information_schema.table_constraints WHERE {_OWN} AND constraint_name NOT LIKE 'own%'",
    "SELECT table_schema, table_name, constraint_name, column_name, referenced_table_name, "
    "referenced_column_name FROM information_schema.key_column_usage "
    f"WHERE {_OWN} AND referenced_table_name IS NOT NULL",
]
_COLUMNS = (
    "SELECT table_schema, table_name, column_name FROM information_schema.columns "
    f"WHERE {_OWN} AND table_name NOT LIKE 'own%' ORDER BY table_schema, table_name, column_name"
)


class Replica:
    def __init__(self, server: Database) -> None:
        self.server, self.client = server, server.client()

    def follow(self, source: Database) -> None:
        self.client.run(
            "STOP REPLICA",
            f"CHANGE REPLICATION SOURCE TO SOURCE_HOST = '{HOST}', SOURCE_PORT = {source.port}, "
            "SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, "
            "SOURCE_RETRY_COUNT = 1000, SOURCE_HEARTBEAT_PERIOD = 0.2",
            "START REPLICA",
        )

    def require_equal(self, source: Client, label: str) -> None:
        running = "SHOW SCHEMA CHANGES WHERE state = 'running'"
        eventually("the last change ends", lambda: not source.rows(running))
        executed = source.value("SELECT @@GLOBAL.gtid_executed")
        eventually(f"the replica catches up {label}", lambda: self._has(executed, label))
        for sql in _DEFINITIONS:
            _require_same(f"definitions {label}", self.client, source, sql)
        columns: dict[str, list[str]] = {}
        for database, table, column in source.texts(_COLUMNS):
            columns.setdefault(f"`{database}`.`{table}`", []).append(
                "`" + column.replace("`", "``") + "`"
            )
        for table, names in columns.items():
            sql = f"SELECT {', '.join(names)} FROM {table}"
            _require_same(f"rows of {table} {label}", self.client, source, sql)

    def _has(self, executed: str, label: str) -> bool:
        status = self.client.named("SHOW REPLICA STATUS")[0]
        if "No" in (status["Replica_IO_Running"], status["Replica_SQL_Running"]):
            workers = "performance_schema.replication_applier_status_by_worker"
            errors = self.client.texts(f"SELECT last_error_message FROM {workers}")
            raise AssertionError(f"the replica stopped {label}: {status['Last_IO_Error']} {errors}")
        return self.client.value(f"SELECT WAIT_FOR_EXECUTED_GTID_SET('{executed}', 1)") == "0"


def _require_same(label: str, replica: Client, source: Client, sql: str) -> None:
    got, want = Counter(replica.rows(sql)), Counter(source.rows(sql))
    check(label, list(got - want), list(want - got))


def follows_each_kind_of_change(rig: Rig) -> None:
    source, replica = rig.sinter()[0], Replica(rig.mysql())
    replica.follow(source)
    client, script = source.client(), Path(__file__).with_name("changes.sql").read_text()
    for sql in re.sub(r"(?m)^--.*\n", "", script).strip().removesuffix(";").split(";\n"):
        is_undone = sql.strip().startswith("UNDOING ")
        sql = sql.strip().removeprefix("UNDOING ")
        # The undo, and then the undo of that.
        undo = "UNDO SCHEMA CHANGE @@sinter_last_schema_change"
        for step in [sql, undo, undo] if is_undone else [sql]:
            try:
                client.run(step)
            except pymysql.MySQLError as error:
                raise AssertionError(f"{step}, of {sql}") from error
            if not sql.startswith(("BEGIN", "CREATE", "INSERT", "SET", "UPDATE", "USE")):
                replica.require_equal(source.client(), f"after {step}, of {sql}")
    replica.require_equal(source.client(), "in the end")
    listed = client.named("SHOW REPLICAS")
    check("replicas", [(it["Server_Id"], it["Host"]) for it in listed], [("7", "follower")])


def follows_a_random_workload(rig: Rig) -> None:
    nodes, replica = rig.sinter(), Replica(rig.mysql())
    workload = Workload(nodes, rig.seed)
    with workload.writing():
        seed = ["--single-transaction", "--source-data=2", "--hex-blob", "--databases", "d"]
        dump = nodes[-1].tool("mysqldump", *seed)
    replica.server.tool("mysql", script=dump)
    replica.follow(nodes[0])
    for stretch in range(rig.steps):
        # Most undos are refused, and which ones depends on the writers' timing.
        if stretch >= rig.steps // 5 and workload.done["undo"]:
            break
        with workload.writing():
            for _ in range(5):
                workload.change_schema()
            if stretch % 6 == 2:
                workload.kill_a_node()
            if stretch % 4 == 1 and len(nodes) > 1:
                replica.follow(nodes[stretch // 4 % 2 - 1])
        replica.require_equal(nodes[0].client(), f"with seed {rig.seed}, after {workload.recent}")
    print(dict(+workload.done))
    check(
        "kinds of work never done", {"write", "change", "undo", "kill"} - set(+workload.done), set()
    )
    listings = {tuple(node.client().rows("SHOW BINARY LOGS")) for node in nodes}
    check("nodes that list the same files", len(listings), 1)
    check("the log has rotated", len(listings.pop()) > 3, True)
