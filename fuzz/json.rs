//! Text, paths and the binary form are read or refused, and a document comes back from either form.

#![no_main]

use sinter_types::{Json, JsonPath};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(document) = Json::decode(bytes) {
        document.write_key(&mut document.to_string().into_bytes());
    }
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (path, text) = text.split_once('\n').unwrap_or(("$", text));
    let (path, Ok(mut document)) = (JsonPath::parse(path), Json::parse(text)) else { return };
    let mut binary = Vec::new();
    document.encode(&mut binary);
    assert!(Json::decode(&binary).is_ok_and(|it| it == document));
    assert!(Json::parse(&document.to_string()).is_ok_and(|it| it.compare(&document).is_eq()));
    if let Ok(path) = path {
        path.find(&document);
        let _ = path.remove(&mut document);
    }
});
