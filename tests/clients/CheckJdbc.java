import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** A ledger on MariaDB's JDBC driver, in each of the ways that it can send statements. */
public final class CheckJdbc {
  private static final String SERVER = "jdbc:mariadb://127.0.0.1:" + System.getenv("SINTER_PORT");
  private static final String DATABASE = "check_jdbc_" + ProcessHandle.current().pid();
  private static final List<String> MODES =
      List.of("useServerPrepStmts=true", "rewriteBatchedStatements=true", "useBatchMultiSend=true");
  private static final LocalDateTime BOOKED = LocalDateTime.parse("2024-02-29T12:30:45.123456");

  private static final String ACCOUNTS = """
      CREATE TABLE accounts (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
        name VARCHAR(30) NOT NULL UNIQUE COMMENT 'as printed', open BOOLEAN NOT NULL DEFAULT 1,
        scan MEDIUMBLOB)""";
  private static final String ENTRIES = """
      CREATE TABLE entries (id BIGINT AUTO_INCREMENT PRIMARY KEY, account INT UNSIGNED NOT NULL,
        amount DECIMAL(12,2) NOT NULL, booked DATETIME(6), KEY by_account (account, booked DESC),
        CONSTRAINT owner FOREIGN KEY (account) REFERENCES accounts (id) ON DELETE CASCADE)""";

  private final Connection connection;

  private CheckJdbc(Connection connection) {
    this.connection = connection;
  }

  public static void main(String[] arguments) throws SQLException {
    for (String mode : MODES) {
      String url = SERVER + "/" + DATABASE + "?user=root&createDatabaseIfNotExist=true&" + mode;
      try (Connection connection = DriverManager.getConnection(url)) {
        new CheckJdbc(connection).run();
      }
    }
    System.out.println("CheckJdbc: passed");
  }

  private void run() throws SQLException {
    try {
      execute(ACCOUNTS);
      execute(ENTRIES);
      batches();
      values();
      transactions();
      resultMetadata();
      databaseMetadata();
      statementLimits();
    } finally {
      execute("DROP DATABASE " + DATABASE);
    }
  }

  private void batches() throws SQLException {
    String open = "INSERT INTO accounts (name) VALUES (?)";
    try (PreparedStatement insert =
        connection.prepareStatement(open, Statement.RETURN_GENERATED_KEYS)) {
      for (String name : List.of("cash", "Zürich 🏦", "it's")) {
        insert.setString(1, name);
        insert.addBatch();
      }
      insert.executeBatch();
      check("generated keys", rows(insert.getGeneratedKeys()), List.of("1", "2", "3"));
    }
    String book = "INSERT INTO entries (account, amount, booked) VALUES (?, ?, ?)";
    try (PreparedStatement insert = connection.prepareStatement(book)) {
      for (int cents = 1; cents <= 300; cents++) {
        insert.setInt(1, 1 + cents % 3);
        insert.setBigDecimal(2, BigDecimal.valueOf(cents, 2));
        insert.setObject(3, cents == 300 ? null : BOOKED);
        insert.addBatch();
      }
      check("a batch's counts", insert.executeBatch().length, 300);
    }
    check("totals", query("""
        SELECT name, SUM(amount), COUNT(booked) FROM accounts a JOIN entries ON account = a.id
        GROUP BY a.id ORDER BY a.id"""),
        List.of("cash|151.50|99", "Zürich 🏦|149.50|100", "it's|150.50|100"));
  }

  private void values() throws SQLException {
    byte[] scan = new byte[200_000];
    for (int place = 0; place < scan.length; place++) {
      scan[place] = (byte) place;
    }
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE accounts SET scan = ?, open = ? WHERE name = ?")) {
      update.setBinaryStream(1, new ByteArrayInputStream(scan));
      update.setBoolean(2, false);
      update.setString(3, "CASH");
      check("updated", update.executeUpdate(), 1);
    }
    try (PreparedStatement select = connection.prepareStatement("""
        SELECT scan, open, booked, amount FROM accounts a JOIN entries ON account = a.id
        WHERE booked = ? AND amount > ? ORDER BY amount LIMIT ?""")) {
      select.setObject(1, BOOKED);
      select.setDouble(2, 0.025);
      select.setInt(3, 1);
      ResultSet row = select.executeQuery();
      check("a row", row.next(), true);
      check("stream", Arrays.equals(row.getBytes(1), scan), true);
      check("boolean", row.getObject(2), false);
      check("microseconds", row.getObject(3, LocalDateTime.class), BOOKED);
      check("decimal", row.getObject(4), new BigDecimal("0.03"));
    }
  }

  private void transactions() throws SQLException {
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    execute("DELETE FROM accounts WHERE id = 3");
    Savepoint kept = connection.setSavepoint();
    execute("DELETE FROM entries");
    check("duplicate", failure("INSERT INTO accounts (name) VALUES ('Cash')"), "1062 23000");
    check("orphan", failure("INSERT INTO entries (account, amount) VALUES (3, 1)"), "1452 23000");
    connection.rollback(kept);
    connection.commit();
    connection.setAutoCommit(true);
    check("cascade and savepoint", query("SELECT COUNT(*) FROM entries"), List.of("200"));
    check("isolation", query("SELECT @@transaction_isolation"), List.of("READ-COMMITTED"));
  }

  private void resultMetadata() throws SQLException {
    String sql = "SELECT e.id, amount AS sum, name, booked FROM entries e, accounts WHERE e.id = ?";
    try (PreparedStatement select = connection.prepareStatement(sql)) {
      check("parameters", select.getParameterMetaData().getParameterCount(), 1);
      ResultSetMetaData columns = select.getMetaData();
      List<String> described = new ArrayList<>();
      for (int n = 1; n <= columns.getColumnCount(); n++) {
        described.add("%s.%s as %s %s(%d,%d) null=%d auto=%b".formatted(
            columns.getTableName(n), columns.getColumnName(n), columns.getColumnLabel(n),
            columns.getColumnTypeName(n), columns.getColumnDisplaySize(n), columns.getScale(n),
            columns.isNullable(n), columns.isAutoIncrement(n)));
      }
      check("result columns", described, List.of(
          "entries.id as id BIGINT(20,0) null=0 auto=true",
          "entries.amount as sum DECIMAL(14,2) null=0 auto=false",
          "accounts.name as name VARCHAR(30,0) null=0 auto=false",
          "entries.booked as booked DATETIME(26,6) null=1 auto=false"));
    }
    // The driver builds an UPDATE from the result's metadata and SHOW COLUMNS.
    try (Statement select =
        connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)) {
      ResultSet row = select.executeQuery("SELECT id, name FROM accounts WHERE id = 1");
      row.next();
      row.updateString("name", "till");
      row.updateRow();
    }
    check("updatable result", query("SELECT name FROM accounts WHERE id = 1"), List.of("till"));
  }

  private void databaseMetadata() throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    check("product", about.getDatabaseProductName() + about.getDatabaseMajorVersion(), "MySQL8");
    check("catalogs", rows(about.getCatalogs()).contains(DATABASE), true);
    check("tables",
        rows(about.getTables(DATABASE, null, "%", new String[] {"TABLE"}), "TABLE_NAME"),
        List.of("accounts", "entries"));
    check("columns",
        rows(about.getColumns(DATABASE, null, "accounts", "%"), "COLUMN_NAME", "TYPE_NAME",
            "COLUMN_SIZE", "IS_NULLABLE", "COLUMN_DEF", "IS_AUTOINCREMENT", "REMARKS"),
        List.of("id|INT UNSIGNED|10|NO|null|YES|", "name|VARCHAR|30|NO|null|NO|as printed",
            "open|BIT|3|NO|1|NO|", "scan|MEDIUMBLOB|16777215|YES|null|NO|"));
    check("primary key",
        rows(about.getPrimaryKeys(DATABASE, null, "entries"), "COLUMN_NAME", "KEY_SEQ"),
        List.of("id|1"));
    check("indexes",
        rows(about.getIndexInfo(DATABASE, null, "entries", false, true),
            "INDEX_NAME", "COLUMN_NAME", "ASC_OR_DESC"),
        List.of("PRIMARY|id|A", "by_account|account|A", "by_account|booked|D"));
    String[] key = {"FK_NAME", "FKTABLE_NAME", "FKCOLUMN_NAME", "PKCOLUMN_NAME", "DELETE_RULE"};
    List<String> owner = List.of("owner|entries|account|id|" + DatabaseMetaData.importedKeyCascade);
    check("imported keys", rows(about.getImportedKeys(DATABASE, null, "entries"), key), owner);
    check("exported keys", rows(about.getExportedKeys(DATABASE, null, "accounts"), key), owner);
    check("row identifier",
        rows(about.getBestRowIdentifier(DATABASE, null, "entries", 0, false), "COLUMN_NAME"),
        List.of("id"));
    check("procedures", rows(about.getProcedures(DATABASE, null, "%")), List.of());
    check("their columns", rows(about.getProcedureColumns(DATABASE, null, "%", "%")), List.of());
    check("privileges", rows(about.getTablePrivileges(DATABASE, null, "%")), List.of());
  }

  private void statementLimits() throws SQLException {
    try (Statement select = connection.createStatement()) {
      select.setMaxRows(2);
      check("most rows", rows(select.executeQuery("SELECT id FROM entries")).size(), 2);
      select.setMaxRows(0);
      select.setFetchSize(7);
      check("streaming", rows(select.executeQuery("SELECT id FROM entries")).size(), 200);
      // At the timeout the driver sends KILL QUERY, and an interrupted SLEEP returns 1.
      select.setQueryTimeout(1);
      select.setFetchSize(0);
      check("timeout", rows(select.executeQuery("SELECT SLEEP(100)")), List.of("1"));
    }
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private List<String> query(String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return rows(statement.executeQuery());
    }
  }

  private String failure(String sql) {
    try {
      execute(sql);
      return "no error";
    } catch (SQLException error) {
      return error.getErrorCode() + " " + error.getSQLState();
    }
  }

  /** Each row as text: the named columns, or else all of them. */
  private static List<String> rows(ResultSet result, String... names) throws SQLException {
    int width = names.length > 0 ? names.length : result.getMetaData().getColumnCount();
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int n = 0; n < width; n++) {
        row.add(result.getString(names.length > 0 ? result.findColumn(names[n]) : n + 1));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  private static void check(String label, Object got, Object want) {
    if (!want.equals(got)) {
      throw new AssertionError(label + ": got " + got + ", want " + want);
    }
  }
}
