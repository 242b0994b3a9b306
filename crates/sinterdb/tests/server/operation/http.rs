//! The HTTP port. `tests/clients/check_console.js` has the console in a browser.

use std::net::TcpListener;

use serde_json::{Value, json};
use sinter_types::limits::{MAX_HTTP_BODY_BYTES, MAX_SIGN_INS_PER_ACCOUNT};
use tempfile::TempDir;

use super::{get, metric, request};
use crate::lifecycle::{assert_refused, on_free_port};
use crate::support::{Server, Sql};

/// The header that later requests carry, or the status of the refusal.
fn sign_in(server: &Server, user: &str, password: &str) -> Result<String, u16> {
    let credentials = json!({ "user": user, "password": password }).to_string();
    let (status, body) = request(server, "POST /api/sign-in", &[], &credentials);
    let token = serde_json::from_str::<Value>(&body).unwrap()["token"].take();
    token.as_str().map(|token| format!("Authorization: Bearer {token}")).ok_or(status)
}

#[test]
fn metrics_count_statements_and_name_nothing_of_the_users() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE salaries (id INT PRIMARY KEY, name TEXT)");
    client.run("INSERT INTO salaries VALUES (1, 'Ingrid')");
    client.error("INSERT INTO salaries VALUES (1, 'Ingrid')");
    client.error("SELEC Ingrid");
    client.run("BEGIN");
    let slow = || {
        metric(&server, "statement_seconds_count")
            - metric(&server, "statement_seconds_bucket{le=\"0.1\"}")
    };
    let slow_before = slow();
    client.run("SELECT SLEEP(0.11)");
    assert_eq!(slow(), slow_before + 1.0);
    for (name, value) in [
        ("statements_total{kind=\"write\"}", 2.0),
        ("statements_total{kind=\"schema\"}", 2.0),
        ("errors_total{code=\"1062\"}", 1.0),
        ("errors_total{code=\"1064\"}", 1.0),
        ("open_transactions", 1.0),
        ("scrape_complete", 1.0),
    ] {
        assert_eq!(metric(&server, name), value, "{name}");
    }
    let (_, page) = get(&server, "/metrics");
    assert!(
        ["salaries", "Ingrid", "root", "\"test\""].iter().all(|it| !page.contains(it)),
        "{page}"
    );
    assert_eq!([get(&server, "/health").0, get(&server, "/ready").0], [200, 200]);
}

#[test]
fn the_console_has_the_privileges_of_its_account_for_as_long_as_that_stands() {
    let server = Server::start();
    let mut root = server.connect();
    root.run("CREATE TABLE shown (id INT); CREATE TABLE hidden (id INT); SELECT * FROM hidden");
    root.run("CREATE USER ann IDENTIFIED BY 'right'; GRANT SELECT ON shown TO ann");
    root.run("CREATE USER wary IDENTIFIED BY 'right' REQUIRE SSL");
    for (user, password) in [("ann", "wrong"), ("ann", ""), ("nobody", ""), ("wary", "right")] {
        assert_eq!(sign_in(&server, user, password), Err(401), "{user}");
    }
    assert_eq!(get(&server, "/api/tables").0, 401);

    let ann = sign_in(&server, "ann", "right").unwrap();
    let ask = |line: &str, token: &str| request(&server, line, &[token], "");
    for page in ["tables", "changes", "statements"] {
        let (status, body) = ask(&format!("GET /api/{page}"), &ann);
        assert!(status == 200 && !body.contains("hidden"), "{body}");
        assert_eq!(body.contains("shown"), page != "statements", "{body}");
    }
    assert!(ask("GET /api/streams", &ann).1.contains("1227"));
    let id =
        root.row("SELECT id FROM information_schema.schema_changes WHERE statement LIKE '%shown%'");
    assert!(ask(&format!("POST /api/changes/{id}/undo"), &ann).1.contains("denied"));
    assert_eq!(ask(&format!("GET /api/changes/{id}/undo"), &ann).0, 404);
    assert_eq!(ask(&format!("POST /api/changes/{id}/purge"), &ann).0, 404);

    for ending in ["ALTER USER ann IDENTIFIED BY 'right'", "ALTER USER ann ACCOUNT LOCK"] {
        let ann = sign_in(&server, "ann", "right").unwrap();
        root.run(ending);
        assert_eq!(ask("GET /api/tables", &ann).0, 401, "{ending}");
    }
    let tokens: Vec<_> =
        (0..=MAX_SIGN_INS_PER_ACCOUNT).map(|_| sign_in(&server, "root", "").unwrap()).collect();
    ask("POST /api/sign-out", &tokens[2]);
    assert_eq!([0, 1, 2].map(|it| ask("GET /api/overview", &tokens[it]).0), [401, 200, 401]);
}

#[test]
fn other_sites_and_large_requests_are_refused() {
    let server = Server::start_embedded_with(|command, _| {
        command.args(["--http-host", "db.example"]);
    });
    let credentials = r#"{"user": "root", "password": ""}"#;
    for (headers, status) in [
        (&["Host: localhost:1", "Origin: http://localhost:1"][..], 200),
        (&["Host: [::1]:1"], 200),
        (&["Host: DB.example", "Origin: https://db.example"], 200),
        (&["Host: other.example", "Origin: http://other.example"], 403),
        (&["Host: localhost.other.example"], 403),
        (&["Host: localhost:1", "Origin: http://localhost:2"], 403),
        (&["Origin: null"], 403),
    ] {
        assert_eq!(
            request(&server, "POST /api/sign-in", headers, credentials).0,
            status,
            "{headers:?}"
        );
    }
    let large = " ".repeat(MAX_HTTP_BODY_BYTES) + credentials;
    assert_eq!(request(&server, "POST /api/sign-in", &[], &large).0, 413);
    assert_eq!(request(&server, "GET /metrics", &["Host: other.example"], "").0, 200);
}

#[test]
fn the_port_can_be_off_and_must_be_free_and_guarded() {
    let (directory, holder) = (TempDir::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (start, taken) =
        (|| on_free_port(directory.path()), holder.local_addr().unwrap().to_string());
    assert_refused(start().args(["--http", &taken]), &["port is taken", "--http"]);
    // An address reserved for documentation, which no machine could bind.
    assert_refused(start().args(["--http", "192.0.2.1:0"]), &["no password", "loopback"]);
    let server = Server::start_embedded_with(|command, _| {
        command.args(["--http", "off"]);
    });
    assert_eq!(server.http, None);
}
