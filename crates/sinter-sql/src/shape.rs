//! The *shape* of a statement: its text without values, so that its runs can be counted together.

use sinter_types::SqlMode;

use crate::lexer::{Kind, Lexer};

/// No more of a statement is looked at, and no more of a shape is kept.
const MAX_SQL_BYTES: usize = 16 << 10;
const MAX_SHAPE_BYTES: usize = 1 << 10;

/// Replaces `shape`. Each value becomes `?`, a list of them `?, ...`, and comments are left out.
pub fn write_shape(sql: &[u8], sql_mode: SqlMode, shape: &mut Vec<u8>) {
    let mut lexer = Lexer::new(&sql[..sql.len().min(MAX_SQL_BYTES)], sql_mode);
    let mut last_end = 0;
    shape.clear();
    loop {
        let token = lexer.next_token();
        let is_cut = token.end >= MAX_SQL_BYTES || shape.len() >= MAX_SHAPE_BYTES;
        if is_cut || token.kind == Kind::Invalid {
            shape.truncate(MAX_SHAPE_BYTES);
            return shape.extend_from_slice(b" ...");
        }
        let has_gap = std::mem::replace(&mut last_end, token.end) < token.start;
        let takes_space = !matches!(shape.last(), None | Some(b' ' | b'('));
        match (token.kind, token.spelling) {
            (Kind::End, _) => return,
            (_, ",") => shape.extend_from_slice(b", "),
            (_, ")") => close_group(shape),
            (kind, spelling) => {
                shape.extend((has_gap && takes_space).then_some(b' '));
                match (kind, spelling) {
                    (_, "NULL") if shape.ends_with(b", ") || shape.ends_with(b"(") => {
                        add_value(shape);
                    }
                    (_, "?") => add_value(shape),
                    (Kind::Reserved | Kind::Symbol, _) => shape.extend(spelling.as_bytes()),
                    (Kind::Word | Kind::QuotedName | Kind::AtName, _) => {
                        shape.extend_from_slice(&sql[token.start..token.end]);
                    }
                    _ => add_value(shape),
                }
            }
        }
    }
}

fn add_value(shape: &mut Vec<u8>) {
    if let [before @ .., b'-'] = &shape[..]
        && before.trim_ascii_end().last().is_some_and(|byte| b"(,=<>".contains(byte))
    {
        shape.pop();
    }
    if shape.ends_with(b"..., ") {
        shape.truncate(shape.len() - ", ".len());
    } else if shape.ends_with(b"?, ") {
        shape.extend_from_slice(b"...");
    } else {
        shape.push(b'?');
    }
}

/// A group that repeats the one before it is left out, as the rows of an INSERT do.
fn close_group(shape: &mut Vec<u8>) {
    shape.push(b')');
    let mut depth = 0;
    let start = shape.iter().rposition(|&byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    });
    let (before, group) = shape.split_at(start.unwrap_or(0));
    if let Some(kept) = before.strip_suffix(b", ").filter(|before| before.ends_with(group)) {
        shape.truncate(kept.len());
    }
}
