"""Compares Sinter with MySQL and MariaDB under sysbench. Run it through scripts/bench."""
