//! `sinter import`.

mod access;
mod columnar;
mod kills;
mod mapping;
mod rules;
mod sources;
mod text;
mod writers;

use std::fs;
use std::process::Command;

use mysql::Conn;
use tempfile::TempDir;

use crate::support::{Finish, Server, Sql};

/// A server, and a folder of files to import.
struct Bench {
    server: Server,
    sql: Conn,
    folder: TempDir,
}

impl Bench {
    fn new(schema: &str) -> Self {
        Self::on(Server::start(), schema)
    }

    fn on(server: Server, schema: &str) -> Self {
        let mut sql = server.connect();
        schema.split_terminator(';').for_each(|statement| _ = sql.run(statement));
        Self { server, sql, folder: TempDir::new().unwrap() }
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// Into `test.t`, unless the arguments say otherwise. They are parted by spaces.
    fn import(&self, arguments: &str) -> Command {
        let mut command = self.server.command("import");
        command.env("SINTER_INTO", "test.t").current_dir(&self.folder);
        command.args(arguments.split_whitespace());
        command
    }

    /// As `import`, of a file with these contents.
    fn import_text(&self, contents: impl AsRef<[u8]>, flags: &str) -> Command {
        self.write("input", contents);
        self.import(&format!("input {flags}"))
    }

    fn rows(&mut self) -> Vec<String> {
        self.sql.rows("SELECT * FROM t ORDER BY 1")
    }

    /// What the file makes of the empty table.
    #[track_caller]
    fn load(&mut self, contents: impl AsRef<[u8]>, flags: &str) -> Vec<String> {
        self.sql.run("TRUNCATE t");
        self.import_text(contents, flags).succeeds();
        self.rows()
    }

    #[track_caller]
    fn refuses(&mut self, contents: impl AsRef<[u8]>, flags: &str, expected: &str) {
        let before = self.rows();
        self.import_text(contents, flags).fails_with(expected);
        assert_eq!(self.rows(), before);
    }

    fn column_types(&mut self) -> Vec<String> {
        self.sql.rows(
            "SELECT column_name, column_type FROM information_schema.columns \
             WHERE table_schema = 'test' AND table_name = 't' ORDER BY ordinal_position",
        )
    }

    #[track_caller]
    fn require_sound(&mut self) {
        assert_eq!(self.sql.rows("CHECK TABLE t"), ["test.t|check|status|OK"]);
    }
}

/// A CSV file with one line for each number.
fn csv(
    header: &str,
    numbers: impl IntoIterator<Item = u64>,
    line: impl Fn(u64) -> String,
) -> String {
    numbers.into_iter().fold(format!("{header}\n"), |text, number| text + &line(number) + "\n")
}
