//! Character sets and collations by name, telling those that Sinter lacks from unknown ones.

use sinter_types::errors::unsupported;
use sinter_types::{Charset, Collation, Result};

use crate::errors;

/// MySQL's character sets that Sinter lacks.
const OTHER_CHARSETS: &str = "armscii8 big5 cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 cp932 \
    dec8 eucjpms euckr gb18030 gb2312 gbk geostd8 greek hebrew hp8 keybcs2 koi8r koi8u latin2 \
    latin5 latin7 macce macroman sjis swe7 tis620 ucs2 ujis utf16 utf16le utf32";

/// The character set called `name`, or `None` if MySQL has none either.
pub fn find_charset(name: &str) -> Option<Result<Charset>> {
    Charset::from_name(name).map(Ok).or_else(|| {
        let known = OTHER_CHARSETS.split(' ').find(|other| other.eq_ignore_ascii_case(name))?;
        Some(Err(unsupported(format_args!("character set {known}"))))
    })
}

pub fn charset_named(name: &str) -> Result<Charset> {
    find_charset(name).unwrap_or_else(|| Err(errors::unknown_charset(name)))
}

pub fn collation_named(name: &str) -> Result<Collation> {
    Collation::from_name(name).ok_or_else(|| {
        let lower = name.to_ascii_lowercase();
        let charset = lower.split_once('_').and_then(|(charset, _)| find_charset(charset));
        let ending = ["_ci", "_cs", "_ks", "_bin"].iter().any(|ending| lower.ends_with(ending));
        if charset.is_some() && ending {
            unsupported(format_args!("collation {lower}"))
        } else {
            errors::unknown_collation(name)
        }
    })
}
