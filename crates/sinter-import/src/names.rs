//! Matching the names of fields and columns, however they are spelled.

/// What is left of a name without its case, spaces and punctuation.
pub fn gist(name: &str) -> String {
    let kept = name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase);
    Some(kept.collect::<String>()).filter(|it| !it.is_empty()).unwrap_or_else(|| name.trim().into())
}

/// The place of the name itself, or else of the only one with its gist.
pub fn find_name<'n>(name: &str, names: impl Iterator<Item = &'n str> + Clone) -> Option<usize> {
    let exact = names.clone().position(|other| sinter_catalog::same_name(other, name));
    exact.or_else(|| {
        let wanted = gist(name);
        let mut alike = names.enumerate().filter(|(_, other)| gist(other) == wanted);
        alike.next().filter(|_| alike.next().is_none()).map(|(place, _)| place)
    })
}
