//! The names of the system databases.

pub const INFORMATION_SCHEMA: &str = "information_schema";
pub const MYSQL: &str = "mysql";
pub const PERFORMANCE_SCHEMA: &str = "performance_schema";

/// The name of a system database, from any spelling of it.
pub fn named(name: &str) -> Option<&'static str> {
    [INFORMATION_SCHEMA, MYSQL, PERFORMANCE_SCHEMA]
        .into_iter()
        .find(|it| it.eq_ignore_ascii_case(name))
}
