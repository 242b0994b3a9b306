//! Data directories that earlier builds wrote. They are never made again: a new format adds its own.

use std::process::Command;

use mysql::Conn;

use crate::support::{Finish, Server, Sql};

/// `1.sql` made it, with a clean stop half way and a kill at the end.
#[test]
fn a_directory_of_format_1_opens_whole() {
    let server = Server::start_embedded_with(|_, directory| {
        Command::new("tar")
            .args(["-xzf", "tests/formats/1.tar.gz", "-C"])
            .arg(directory)
            .succeeds();
    });
    let mut client = server.connect();
    // Each paragraph is a statement, and then its rows.
    for paragraph in include_str!("../formats/1.txt").split("\n\n") {
        let (sql, rows) = paragraph.split_once('\n').unwrap_or((paragraph, ""));
        assert_eq!(client.rows(sql), rows.lines().collect::<Vec<_>>(), "{sql}");
    }
    let mut ann =
        Conn::new(server.driver_options().user(Some("ann")).pass(Some("phrase"))).unwrap();
    assert_eq!(ann.row("SELECT COUNT(*) FROM cities"), "3");
    assert_eq!(ann.error("SELECT * FROM orders"), 1142);
}
