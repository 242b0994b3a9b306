use sinter_types::{Charset, Error, escaped};

sinter_types::mysql_errors! {
    unknown_locale(name) = 1649 "HY000" "Unknown locale: '{name}'";
    conversion_failed(excerpt, from, to)
        = 3854 "HY000" "Cannot convert string '{excerpt}' from {from} to {to}";
}

pub fn cannot_convert(bytes: &[u8], from: Charset, to: Charset) -> Error {
    const SHOWN_BYTES: usize = 6;
    let excerpt = escaped(&bytes[..bytes.len().min(SHOWN_BYTES)]);
    conversion_failed(excerpt + if bytes.len() > SHOWN_BYTES { "..." } else { "" }, from, to)
}
