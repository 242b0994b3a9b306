//! Every limit that a user can meet. Each is MySQL's unless its comment says otherwise.

use std::time::Duration;

/// From connecting, or asking to change user, until the client has logged in.
pub const LOGIN_TIMEOUT: Duration = Duration::from_secs(10);
/// Bytes of a packet from a client that is logging in: room for MySQL's 64 KiB of attributes.
pub const MAX_LOGIN_PACKET_BYTES: usize = 128 << 10;
/// Characters in the user name of an account.
pub const MAX_USER_CHARS: usize = 32;
/// Characters in the host of an account.
pub const MAX_HOST_CHARS: usize = 255;
/// Bytes of a password.
pub const MAX_PASSWORD_BYTES: usize = 256;
/// A connection's stack, sized for the deepest nesting that SQL may have. It is only address space
/// until a statement uses it. Sinter's own.
pub const THREAD_STACK_BYTES: usize = 16 << 20;
/// The least `--memory` and `--cache`. Sinter's own.
pub const MIN_MEMORY_BYTES: u64 = 128 << 20;
pub const MIN_CACHE_BYTES: u64 = 16 << 20;

/// Digits of a DECIMAL column.
pub const MAX_DECIMAL_PRECISION: u8 = 65;
/// Digits after the point of a DECIMAL, FLOAT or DOUBLE column.
pub const MAX_DECIMAL_SCALE: u8 = 30;
/// Digits of a fraction of a second.
pub const MAX_TIME_PRECISION: u8 = 6;
/// Conditions that SHOW WARNINGS lists for one statement. The rest are only counted.
pub const MAX_LISTED_WARNINGS: usize = 1024;
/// Bytes of a packet or a computed string, until `max_allowed_packet` is set.
pub const DEFAULT_MAX_ALLOWED_PACKET: usize = 64 << 20;
/// Arrays and objects that may enclose one another in a JSON document.
pub const MAX_JSON_DEPTH: usize = 100;
/// Bytes of a key in a JSON document that is stored.
pub const MAX_JSON_KEY_BYTES: usize = 65_535;
/// Characters in the name of a database, table, column or index.
pub const MAX_NAME_CHARS: usize = 64;
/// Columns of a table.
pub const MAX_COLUMNS: usize = 1017;
/// Indexes of a table.
pub const MAX_INDEXES: usize = 64;
/// Columns of an index.
pub const MAX_KEY_PARTS: usize = 16;
/// Bytes of an index's key, by the declared sizes of its columns.
pub const MAX_KEY_BYTES: u64 = 3072;
/// Elements of one array in a multi-valued index. Sinter's own: MySQL's is lower, and goes by bytes.
pub const MAX_INDEXED_ELEMENTS: usize = 65_535;
/// Rows in a chain of cascades, with the statement's own.
pub const MAX_CASCADE_DEPTH: usize = 15;
/// Bytes of a row, by the declared sizes of its columns. TEXT, BLOB and JSON count 9 to 12.
pub const MAX_ROW_BYTES: u64 = 65_535;
/// Members of an ENUM.
pub const MAX_ENUM_MEMBERS: usize = 65_535;
/// Members of a SET.
pub const MAX_SET_MEMBERS: usize = 64;
/// Characters in a member of an ENUM or a SET.
pub const MAX_MEMBER_CHARS: usize = 255;
/// Characters in the comment of a column or an index.
pub const MAX_COMMENT_CHARS: usize = 1024;
/// Characters in the comment of a table.
pub const MAX_TABLE_COMMENT_CHARS: usize = 2048;
/// Levels of a statement's syntax tree; Sinter's own limit. A list, or a run of AND, OR or UNION,
/// is one level however long it is. Any other operator, a join or a parenthesis adds a level.
pub const MAX_SYNTAX_DEPTH: usize = 400;
/// Queries that may enclose one another below a statement's own.
pub const MAX_QUERY_DEPTH: usize = 63;
/// Tables in one join.
pub const MAX_JOINED_TABLES: usize = 61;
/// Keys of a GROUP BY .. WITH ROLLUP.
pub const MAX_ROLLUP_KEYS: usize = 127;
/// Windows in one SELECT that are named, or that differ in partitioning or order.
pub const MAX_WINDOWS: usize = 127;
/// Placeholders in a prepared statement.
pub const MAX_PARAMETERS: usize = 65_535;
/// Bytes of a regular expression. Sinter's own: it bounds the memory that compiling takes.
pub const MAX_REGEXP_BYTES: usize = 1 << 20;
/// Memory for a compiled regular expression; Sinter's own limit. It has room for `\w{500}`.
pub const MAX_COMPILED_REGEXP_BYTES: usize = 32 << 20;
/// Columns of a result.
pub const MAX_RESULT_COLUMNS: usize = 4096;
/// SELECTs in a statement, counting a common table expression each time it is named. Sinter's own.
pub const MAX_QUERIES_PER_STATEMENT: usize = 20_000;
/// EXCEPT and INTERSECT operators in one chain. Sinter's own.
pub const MAX_SET_COMPARISONS: usize = 256;
/// Prepared statements of one connection.
pub const MAX_PREPARED_STATEMENTS: usize = 16_382;
/// Schema changes in the history that took effect and can no longer be undone. Sinter's own.
pub const MAX_ARCHIVED_CHANGES: usize = 10_000;
/// Schema changes in the history that failed, or were rejected or cancelled. Sinter's own.
pub const MAX_ARCHIVED_FAILURES: usize = 1000;
/// Bytes that the history keeps of the statement of a change that has ended. Sinter's own.
pub const MAX_RECORDED_STATEMENT_BYTES: usize = 8 << 10;
/// Names in an archived statement, beyond which it takes global rights to see it. Sinter's own.
pub const MAX_ARCHIVED_NEEDS: usize = 64;
/// Schema changes of one account that await approval. Sinter's own.
pub const MAX_REQUESTS_PER_ACCOUNT: usize = 100;
/// Bytes of a statement that awaits approval. Sinter's own.
pub const MAX_REQUEST_BYTES: usize = 256 << 10;
/// Feeds of a server. Sinter's own.
pub const MAX_FEEDS: usize = 100;
/// Tables and databases that one feed names. Sinter's own.
pub const MAX_FEED_SUBJECTS: usize = 1000;
/// Words in the query of one MATCH. Under the ngram parser each character counts.
pub const MAX_SEARCH_TERMS: usize = 4096;
/// Parentheses within one another in such a query, as in InnoDB.
pub const MAX_SEARCH_DEPTH: usize = 31;

/// Rows that one import may refuse and still go on. Sinter's own.
pub const MAX_REFUSED_ROWS: usize = 1_000_000;

/// Bytes of one record in a file that is imported. Sinter's own.
pub const MAX_IMPORTED_RECORD_BYTES: usize = 48 << 20;

/// Bytes of the old and new row images that one transaction writes, if memory allows. Sinter's own.
pub const MAX_TRANSACTION_BYTES: usize = 1 << 30;
/// Connections, until `max_connections` is set. Sinter's own.
pub const DEFAULT_MAX_CONNECTIONS: usize = 2000;
/// Silence inside a transaction, until `sinter_idle_transaction_timeout` is set. Sinter's own.
pub const DEFAULT_IDLE_TRANSACTION_TIMEOUT: Duration = Duration::from_secs(60 * 60);
/// Wrong passwords for one user from one address in [`FAILED_LOGIN_PERIOD`]. Sinter's own.
pub const MAX_FAILED_LOGINS: u32 = 100;
pub const FAILED_LOGIN_PERIOD: Duration = Duration::from_secs(60);
/// Shapes of statements that have statistics. Sinter's own.
pub const MAX_STATEMENT_SHAPES: usize = 1024;
/// Connections to the HTTP port. Sinter's own.
pub const MAX_HTTP_CONNECTIONS: usize = 128;
/// Bytes of the body of an HTTP request. Sinter's own.
pub const MAX_HTTP_BODY_BYTES: usize = 16 << 10;
/// Sign-ins to the console that one account keeps, and for how long. Sinter's own.
pub const MAX_SIGN_INS_PER_ACCOUNT: usize = 32;
pub const SIGN_IN_LIFETIME: Duration = Duration::from_secs(12 * 60 * 60);
