"""Hands sqlimpact's statements to a dbt adapter. Requests and replies are lines of JSON, defined in process.go."""

from __future__ import annotations

import contextvars
import datetime
import decimal
import json
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Optional, TextIO, TypedDict

if TYPE_CHECKING:
    from dbt.adapters.base import BaseAdapter, BaseRelation
    from dbt.adapters.contracts.connection import Connection

Rows = list[list[Optional[str]]]

# sqlimpact limits how many requests run at once. This only has to be no lower.
MAX_THREADS = 256
# The SQLSTATEs that say nothing about the SQL: connection, log-in, deadlock, resources, shutdown, missing privilege.
UNAVAILABLE = ("08", "28", "40", "53", "57", "58", "42501")
READ_ONLY = "25006"


class Request(TypedDict, total=False):
    id: int
    do: str
    sql: str
    read_only: str
    path: list[str]


class Reply(TypedDict, total=False):
    id: int
    columns: list[dict[str, str]]
    rows: Rows
    error: str
    kind: str


def load_adapter(project: str) -> BaseAdapter:
    """Has dbt parse the project, which leaves the adapter ready with its macros."""
    try:
        from dbt.adapters.factory import FACTORY
        from dbt.cli.main import dbtRunner
    except ImportError as error:
        sys.exit(f"{sys.executable} has no dbt-core 1.8 or later: {error}")
    result = dbtRunner().invoke(
        ["parse", "--project-dir", project, "--profiles-dir", project, "--log-level", "none", "--log-level-file", "none"]
        + ["--log-path", project, "--no-write-json", "--no-partial-parse", "--no-send-anonymous-usage-stats"]
    )
    if not result.success:
        sys.exit(" ".join(str(result.exception).split()))
    return next(iter(FACTORY.adapters.values()))


def spell(value: object) -> Optional[str]:
    """Spells a cell as the other engines do."""
    if value is None:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, datetime.datetime) and value.microsecond and not value.tzinfo:
        return str(value).rstrip("0")
    return str(value)


def type_of(values: list[object]) -> str:
    """Names a column's type from its values, since dbt keeps no other trace of it."""
    names = {bool: "boolean", int: "bigint", decimal.Decimal: "numeric", datetime.date: "date", datetime.datetime: "timestamp"}
    return next((names.get(type(value), "") for value in values if value is not None), "")


def failure(error: BaseException) -> Reply:
    """Tells what the database says of the SQL from what it says of itself, as far as the driver lets on."""
    cause = error.__cause__ or error.__context__ or error
    state = str(getattr(cause, "pgcode", None) or getattr(cause, "sqlstate", None) or "")
    # PEP 249 names the errors of the connection itself.
    lost = type(cause).__name__ in ("OperationalError", "InterfaceError") or isinstance(cause, ConnectionError)
    kind = ""
    if state == READ_ONLY:
        kind = "refused"
    elif state.startswith(UNAVAILABLE) or (lost and not state) or type(error).__name__ == "FailedToConnectError":
        kind = "unavailable"
    # What follows LINE shows our statement around the user's query.
    message = str(getattr(error, "msg", error)).split("\nLINE ")[0].strip()
    return {"error": message or type(error).__name__, "kind": kind}


class Server:
    """Runs each request on a thread and a connection of its own, as dbt runs a node."""

    def __init__(self, adapter: BaseAdapter, replies: TextIO) -> None:
        self.adapter = adapter
        self.database: str = adapter.config.credentials.database or ""
        self.replies = replies
        self.replies_lock = threading.Lock()
        self.running: dict[int, Connection] = {}
        # The requests that have been neither answered nor cancelled.
        self.wanted: set[int] = set()

    def serve(self, requests: TextIO) -> None:
        pool = ThreadPoolExecutor(MAX_THREADS)
        for line in requests:
            request: Request = json.loads(line)
            if request["do"] == "cancel":
                self.cancel(request["id"])
            else:
                self.wanted.add(request["id"])
                # dbt keeps the state of an invocation in context variables.
                pool.submit(contextvars.copy_context().run, self.answer, request)
        self.wanted.clear()
        for request_id in list(self.running):
            self.cancel(request_id)
        self.adapter.cleanup_connections()

    def cancel(self, request_id: int) -> None:
        """Stops a request. Some adapters, such as BigQuery's, can only stop all at once."""
        self.wanted.discard(request_id)
        connection = self.running.get(request_id)
        if connection is None:
            return
        try:
            with self.adapter.connection_named("sqlimpact_cancel"):
                if not self.wanted:
                    self.adapter.cancel_open_connections()
                elif connection.state == "open":
                    self.adapter.connections.cancel(connection)
        except Exception as error:  # The statement runs to its end.
            print(error, file=sys.stderr)

    def answer(self, request: Request) -> None:
        try:
            with self.adapter.connection_named(f"sqlimpact_{request['id']}"):
                self.running[request["id"]] = self.adapter.connections.get_thread_connection()
                try:
                    reply = getattr(self, "do_" + request["do"])(request)
                finally:
                    del self.running[request["id"]]
        except Exception as error:
            reply = failure(error)
        self.wanted.discard(request["id"])
        with self.replies_lock:
            print(json.dumps({**reply, "id": request["id"]}), file=self.replies, flush=True)

    def do_connect(self, _: Request) -> Reply:
        self.adapter.execute("select 1")
        return {"rows": [[self.database, spell(self.adapter.config.quoting["database"])]]}

    def do_exec(self, request: Request) -> Reply:
        self.adapter.execute(request["sql"], auto_begin=True)
        self.adapter.commit_if_has_connection()
        return {}

    def do_query(self, request: Request) -> Reply:
        """Commits nothing: the transaction is rolled back when the connection is released."""
        if "read_only" in request:
            self.adapter.execute(request["read_only"], auto_begin=True)
        _, table = self.adapter.execute(request["sql"], auto_begin=True, fetch=True)
        return {
            "columns": [{"name": column.name, "type": type_of(column.values())} for column in table.columns],
            "rows": [[spell(value) for value in row] for row in table.rows],
        }

    def do_columns(self, request: Request) -> Reply:
        path = request["path"]
        defaults = [self.database, self.adapter.config.credentials.schema]
        columns = self.adapter.get_columns_in_relation(self.relation(*defaults[: 3 - len(path)], *path))
        return {"rows": [[column.name, column.data_type] for column in columns]}

    def do_schemas(self, _: Request) -> Reply:
        """Some adapters want the database quoted, as dbt passes it, and others find nothing unless it is bare."""
        quoted = self.adapter.Relation.create(database=self.database, quote_policy=self.adapter.config.quoting)
        schemas = self.adapter.list_schemas(str(quoted) if self.database else None) or self.adapter.list_schemas(self.database)
        return {"rows": [[schema] for schema in schemas]}

    def do_tables(self, request: Request) -> Reply:
        relations = self.adapter.list_relations_without_caching(self.relation(*request["path"]))
        return {"rows": [[relation.identifier] for relation in relations]}

    def relation(self, database: str, schema: str, identifier: Optional[str] = None) -> BaseRelation:
        quoted = {"database": True, "schema": True, "identifier": True}
        return self.adapter.Relation.create(database or None, schema, identifier, quote_policy=quoted)


def main() -> None:
    # Ctrl-C reaches this process too, and sqlimpact still needs it to clear scratch.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # Whatever dbt or a driver prints must not mix with the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    adapter = load_adapter(os.path.dirname(os.path.abspath(__file__)))
    try:
        Server(adapter, replies).serve(open(sys.stdin.fileno(), encoding="utf-8"))
    except Exception as error:
        print(error, file=sys.stderr)
    # A normal exit would wait for a statement that could not be stopped.
    os._exit(0)


if __name__ == "__main__":
    main()
