//! Keeps other sites, and eavesdroppers, away from the console.

use std::net::IpAddr;

use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, StatusCode};

use super::Caller;
use super::answer::Refusal;

pub fn admit(headers: &HeaderMap, caller: Caller, known_hosts: &[String]) -> Result<(), Refusal> {
    let refuse = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
    if caller.tls.is_none() && !caller.address.ip().to_canonical().is_loopback() {
        return refuse("From another host, the console takes https:// on this same port");
    }
    // Another site can point a name of its own at this server, and then passes for its origin.
    let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.filter(|host| is_known(host.host(), known_hosts)) else {
        return refuse("This server does not go by that name; add it with --http-host");
    };
    let is_own = |origin: &[u8]| {
        let name = origin.strip_prefix(b"http://").or(origin.strip_prefix(b"https://"));
        name.is_some_and(|name| name.eq_ignore_ascii_case(host.as_str().as_bytes()))
    };
    match headers.get(ORIGIN) {
        Some(origin) if !is_own(origin.as_bytes()) => refuse("The request comes from another site"),
        _ => Ok(()),
    }
}

fn is_known(name: &str, known_hosts: &[String]) -> bool {
    name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || name.eq_ignore_ascii_case("localhost")
        || known_hosts.iter().any(|known| known.eq_ignore_ascii_case(name))
}
