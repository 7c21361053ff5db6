"""The least that dbt-core needs to reach PostgreSQL, for tests on a machine that cannot install dbt-postgres.

It can connect, run a statement, stop one, and list what the database holds. It can build no dbt model.
"""

import os
from contextlib import contextmanager
from dataclasses import dataclass

import psycopg2
from dbt.adapters.base import AdapterPlugin, Column
from dbt.adapters.contracts.connection import AdapterResponse, Credentials
from dbt.adapters.exceptions import FailedToConnectError
from dbt.adapters.sql import SQLAdapter, SQLConnectionManager
from dbt_common.exceptions import DbtDatabaseError


@dataclass
class Login(Credentials):
    host: str
    port: int
    user: str
    password: str
    sslmode: str

    _ALIASES = {"dbname": "database"}
    type = property(lambda self: "postgres")
    unique_field = property(lambda self: self.host)

    def _connection_keys(self):
        return ("host", "port", "user")


class Connections(SQLConnectionManager):
    TYPE = "postgres"

    @classmethod
    def open(cls, connection):
        login = connection.credentials
        settings = {key: getattr(login, key) for key in ("host", "port", "user", "password", "sslmode", "database")}
        try:
            connection.handle = psycopg2.connect(**settings)
        except psycopg2.Error as error:
            raise FailedToConnectError(str(error)) from error
        connection.state = "open"
        return connection

    @contextmanager
    def exception_handler(self, sql):
        try:
            yield
        except psycopg2.Error as error:
            raise DbtDatabaseError(str(error)) from error

    def cancel(self, connection):
        connection.handle.cancel()

    @classmethod
    def get_response(cls, cursor):
        return AdapterResponse(_message=cursor.statusmessage)


class TypedColumn(Column):
    data_type = property(lambda self: self.dtype)


class Adapter(SQLAdapter):
    ConnectionManager = Connections

    @classmethod
    def date_function(cls):
        return "now()"

    def rows(self, sql, *bindings):
        return self.connections.add_query(sql, bindings=bindings)[1].fetchall()

    def get_columns_in_relation(self, relation):
        sql = "select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = to_regclass(%s) and attnum > 0 order by attnum"
        return [TypedColumn(*row) for row in self.rows(sql, str(relation))]

    def list_schemas(self, database):
        return [name for (name,) in self.rows("select nspname from pg_namespace")]

    def list_relations_without_caching(self, schema):
        names = self.rows("select tablename from pg_tables where schemaname = %s", schema.schema)
        return [self.Relation.create(schema.database, schema.schema, name) for (name,) in names]


Plugin = AdapterPlugin(adapter=Adapter, credentials=Login, include_path=os.path.dirname(__file__))
