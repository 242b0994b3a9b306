//! Reading and printing the URLs of storage servers, which may hold passwords.

use sinter_cluster::backend::ServerUrl;

use super::assert_refused;

#[test]
fn a_url_prints_as_its_address() {
    for (text, address) in [
        ("mysql://app:secret@DB.example/shop?tls=on", "mysql://db.example:3306/shop"),
        ("kvrocks://:secret@[::1]:7000", "kvrocks://[::1]:7000/sinter"),
        ("kvrocks://host/?replica=[::1]:7001", "kvrocks://host:6666/sinter"),
    ] {
        let url: ServerUrl = text.parse().unwrap();
        assert_eq!([url.to_string(), format!("{url:?}")], [address; 2]);
        assert_eq!(address.parse::<ServerUrl>().unwrap().to_string(), address);
    }
    let url: ServerUrl = "mysql://app:a%2Fb@c@host".parse().unwrap();
    assert_eq!(url.access.password.as_deref(), Some("a/b@c"));
}

#[test]
fn a_wrong_url_is_refused_without_being_quoted() {
    for (text, cause) in [
        ("secret", "relative URL"),
        ("secret://host", "neither mysql:// nor kvrocks://"),
        ("mysql://app:secret/x@host", "invalid port"),
        ("mysql://app:12/secret@host", "%2F"),
        ("mysql://app:12#secret@host", "%23"),
        ("mysql://host/db?password=secret", "its options"),
        ("mysql://host/db?replica=secret", "HOST:PORT"),
        ("mysql://host/secret`", "letters, digits"),
        ("mysql:///secret", "no host"),
    ] {
        assert_refused(text.parse::<ServerUrl>(), &[cause]);
    }
}
