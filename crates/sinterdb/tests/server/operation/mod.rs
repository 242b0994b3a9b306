//! What an operator sees of a server, and how it stands a bad day.

#[cfg(target_os = "linux")]
mod disk;
mod http;
#[cfg(target_os = "linux")]
mod limits;
mod sessions;
mod statistics;

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::support::{HANG, Server};

/// Returns the status and the body. The Host is the server's address, unless `headers` name one.
fn request(server: &Server, line: &str, headers: &[&str], body: &str) -> (u16, String) {
    let address = server.http.unwrap();
    let host =
        (!headers.iter().any(|it| it.starts_with("Host:"))).then(|| format!("Host: {address}"));
    let headers: String =
        headers.iter().copied().chain(host.as_deref()).map(|it| format!("{it}\r\n")).collect();
    let length = body.len();
    let text = format!(
        "{line} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    );
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    stream.set_read_timeout(Some(HANG)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    // A server that leaves some of the request unread resets the connection after its answer.
    let _ = stream.read_to_string(&mut answer);
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
}

fn get(server: &Server, path: &str) -> (u16, String) {
    request(server, &format!("GET {path}"), &[], "")
}

#[track_caller]
fn metric(server: &Server, name: &str) -> f64 {
    let (_, page) = get(server, "/metrics");
    let value = page.lines().find_map(|line| line.strip_prefix(&format!("sinter_{name} ")));
    value.unwrap_or_else(|| panic!("no {name} in {page}")).parse().unwrap()
}
