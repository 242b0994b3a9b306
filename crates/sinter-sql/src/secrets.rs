//! Finds where a password may start in text that is not parsed.

/// Stands for text that is withheld.
pub const CONCEALED: &str = "<secret>";

/// Pairs of words that a password follows.
const INTRODUCTIONS: [(&str, &str); 4] =
    [("IDENTIFIED", "BY"), ("IDENTIFIED", "WITH"), ("IDENTIFIED", "AS"), ("SET", "PASSWORD")];

/// The length of the part of `sql` that is safe to show, unless all of it is. Strings and comments
/// are searched too, because a statement to prepare travels in a string.
pub fn start_of_secret(sql: &[u8]) -> Option<usize> {
    let (mut previous, mut end): (&[u8], _) = (&[], 0);
    for run in sql.chunk_by(|left, right| left.is_ascii_alphabetic() && right.is_ascii_alphabetic())
    {
        end += run.len();
        if !run.iter().all(u8::is_ascii_alphabetic) {
            continue;
        }
        if INTRODUCTIONS.iter().any(|(first, second)| {
            previous.eq_ignore_ascii_case(first.as_bytes())
                && run.eq_ignore_ascii_case(second.as_bytes())
        }) {
            return Some(end);
        }
        previous = run;
    }
    None
}
