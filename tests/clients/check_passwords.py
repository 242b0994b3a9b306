"""Password logins by the stock `mysql` client and by PyMySQL, with TLS and without."""

import os
import subprocess

import pymysql
from common import HOST, PORT, check, connect, query, run

USER, PASSWORD = f"check_{os.getpid()}", "a pass phrase longer than the challenge, with ü"
CIPHER = "SHOW SESSION STATUS LIKE 'Ssl_cipher'"


def mysql(*options: str, password: str = PASSWORD, sql: str = CIPHER) -> str:
    """Return all that the client prints."""
    return subprocess.run(
        ["mysql", "--no-defaults", f"-h{HOST}", f"-P{PORT}", f"-u{USER}", *options, "-N"],
        input=sql,
        env={**os.environ, "MYSQL_PWD": password},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    ).stdout


def cipher_of_plain_pymysql() -> object:
    with pymysql.connect(
        host=HOST, port=PORT, user=USER, password=PASSWORD.encode(), ssl_disabled=True
    ) as connection:
        return query(connection, CIPHER)[0][1]


def renew_password(plugin: str = "caching_sha2_password", options: str = "") -> None:
    """Also make the server forget the password, so that the next client must send it."""
    with connect() as root:
        query(root, f"ALTER USER {USER} IDENTIFIED WITH {plugin} BY '{PASSWORD}' {options}")


def check_logins() -> None:
    tls, plain = "--ssl-mode=REQUIRED", "--ssl-mode=DISABLED"
    no_cipher = "Ssl_cipher\t\n"
    denied = f"ERROR 1045 (28000): Access denied for user '{USER}'@'localhost'"
    denied += " (using password: YES)\n"

    renew_password()
    check("no scramble is known yet", mysql(plain)[:10], "ERROR 2061")
    check("a wrong password", mysql(tls, password="wrong"), denied)
    check("the password over TLS", mysql(tls)[:15], "Ssl_cipher\tTLS_")
    check("then a scramble is enough", mysql(plain), no_cipher)
    check("TLS 1.2", "ECDHE" in mysql(tls, "--tls-version=TLSv1.2"), True)
    large = "x" * 3_000_000
    check("many TLS records", mysql(tls, sql=f"SELECT '{large}'"), large + "\n")

    renew_password()
    check("the stock client with RSA", mysql(plain, "--get-server-public-key"), no_cipher)
    renew_password()
    check("PyMySQL with RSA", cipher_of_plain_pymysql(), "")
    check("PyMySQL with a scramble", cipher_of_plain_pymysql(), "")

    renew_password("mysql_native_password")
    check("the stock client with the older plugin", mysql(plain), no_cipher)
    check("PyMySQL with the older plugin", cipher_of_plain_pymysql(), "")

    renew_password(options="REQUIRE SSL")
    check("REQUIRE SSL with TLS", mysql(tls)[:15], "Ssl_cipher\tTLS_")
    check("REQUIRE SSL without", mysql(plain, "--get-server-public-key"), denied)


def main() -> None:
    with connect() as root:
        query(root, f"CREATE USER {USER}")
        try:
            check_logins()
        finally:
            query(root, f"DROP USER {USER}")


run(main)
