//! The patterns in grants on databases and in the hosts of accounts. They are those of LIKE.

use std::net::{IpAddr, Ipv4Addr};

pub const LOCALHOST: &str = "localhost";

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Literal(char),
    AnyCharacter,
    AnyText,
}

/// Of several patterns that match, the greatest decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// How many characters are given before the first wildcard, and in all.
    Wildcards(usize, usize),
    /// How many bits of the address are given.
    Network(u32),
    Exact,
}

fn elements(pattern: &str) -> impl Iterator<Item = Element> + Clone {
    let mut characters = pattern.chars();
    std::iter::from_fn(move || {
        Some(match characters.next()? {
            '%' => Element::AnyText,
            '_' => Element::AnyCharacter,
            '\\' => Element::Literal(characters.next().unwrap_or('\\')),
            other => Element::Literal(other),
        })
    })
}

pub fn precision(pattern: &str) -> Precision {
    let is_literal = |element: &Element| matches!(element, Element::Literal(_));
    match elements(pattern).position(|element| !is_literal(&element)) {
        Some(start) => Precision::Wildcards(start, elements(pattern).filter(is_literal).count()),
        None => Precision::Exact,
    }
}

pub fn matches(pattern: &str, name: &str) -> bool {
    includes(elements(pattern), name.chars().map(Element::Literal))
}

/// Whether `pattern` matches every name that `other` does.
pub fn covers(pattern: &str, other: &str) -> bool {
    includes(elements(pattern), elements(other))
}

fn includes(
    mut pattern: impl Iterator<Item = Element> + Clone,
    mut subject: impl Iterator<Item = Element> + Clone,
) -> bool {
    // Where both stood after the latest `%`, which takes one more element whenever the rest fails.
    let mut retry = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some(Element::AnyText) {
            retry = Some((pattern.clone(), subject.clone()));
            continue;
        }
        match (wanted, subject.next()) {
            (None, None) => return true,
            (Some(Element::AnyCharacter), Some(Element::Literal(_))) => {}
            (wanted, found) if wanted == found => {}
            _ => {
                let Some((rest, remainder)) = &mut retry else { return false };
                if remainder.next().is_none() {
                    return false;
                }
                (pattern, subject) = (rest.clone(), remainder.clone());
            }
        }
    }
}

/// How closely an account's host describes the client, if it does. Names are never looked up.
pub fn match_host(host: &str, client: IpAddr) -> Option<Precision> {
    if let Some((network, mask)) = network(host) {
        let is_inside = matches!(client, IpAddr::V4(address) if address & mask == network);
        return is_inside.then(|| Precision::Network(mask.to_bits().count_ones()));
    }
    let host = if host.is_empty() { "%" } else { host };
    let is_match =
        matches(host, &client.to_string()) || (client.is_loopback() && matches(host, LOCALHOST));
    is_match.then(|| precision(host))
}

/// Whether only a lookup of the client's name could match `host`.
pub fn is_host_name(host: &str) -> bool {
    host.contains(char::is_alphabetic) && !host.contains(':') && !matches(host, LOCALHOST)
}

/// Reads `10.1.0.0/16` or `10.1.0.0/255.255.0.0`.
fn network(host: &str) -> Option<(Ipv4Addr, Ipv4Addr)> {
    let (address, mask) = host.split_once('/')?;
    let mask = match mask.parse::<u32>() {
        Ok(bits @ 1..=32) => Ipv4Addr::from_bits(u32::MAX << (32 - bits)),
        _ => mask.parse().ok()?,
    };
    Some((address.parse().ok()?, mask))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_only_narrower_ones() {
        for (pattern, other, expected) in [
            ("shop", "shop", true),
            ("shop", "Shop", false),
            ("a_c", "abc", true),
            ("a_c", "a_c", true),
            ("a_c", "a%c", false),
            (r"a\_c", "a_c", false),
            (r"a\_c", r"a\_c", true),
            ("a%", "a_%b", true),
            ("a%c", "a%", false),
            ("%ab%c", "aabbcc", true),
            ("%", "", true),
        ] {
            assert_eq!(covers(pattern, other), expected, "{pattern} over {other}");
        }
    }

    #[test]
    fn hosts_match_addresses_the_closest_first() {
        let client = IpAddr::from([192, 0, 2, 7]);
        let hosts = ["192.0.2.7", "192.0.2.0/24", "192.0.0.0/255.255.0.0", "192.0.2.%", "1%", "%"];
        let precisions = hosts.map(|host| match_host(host, client).unwrap());
        assert!(precisions.is_sorted_by(|closer, looser| closer > looser));
        for host in ["localhost", "192.0.2.70", "192.0.3.0/24", "192.0.2.0/0", "192.0.2.__"] {
            assert_eq!(match_host(host, client), None, "{host}");
        }
        assert_eq!(match_host("localhost", "::1".parse().unwrap()), Some(Precision::Exact));
    }
}
