//! The server side of the MySQL protocol.
