//! The columns of system tables, in a form that can be written as a constant.

use sinter_types::{Collation, DataType, IntSize, StringForm, Value};

#[derive(Clone, Copy)]
pub struct Type {
    pub form: Form,
    pub nullable: bool,
    pub role: Role,
}

/// A [`DataType`] that can be written as a constant.
#[derive(Clone, Copy)]
pub enum Form {
    Integer(IntSize, bool),
    String(StringForm, u32, Collation),
    Enum(&'static [&'static str]),
    DateTime,
    Timestamp,
    Json,
}

#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    Database,
    Table,
}

pub struct SystemColumn {
    pub name: &'static str,
    pub declared: Type,
}

impl Type {
    pub const fn of(form: Form) -> Self {
        Self { form, nullable: false, role: Role::Plain }
    }

    pub const fn or_null(self) -> Self {
        Self { nullable: true, ..self }
    }

    pub const fn named(self, name: &'static str) -> SystemColumn {
        SystemColumn { name, declared: self }
    }

    /// Turns the label of an ENUM into its ordinal.
    pub fn hold(self, value: Value) -> Value {
        match (self.form, value.as_text()) {
            (Form::Enum(members), Some(label)) => {
                members.iter().position(|member| *member == label).map(|place| place + 1).into()
            }
            _ => value,
        }
    }
}

impl SystemColumn {
    pub fn is_nullable(&self) -> bool {
        self.declared.nullable
    }

    pub fn data_type(&self) -> DataType {
        match self.declared.form {
            Form::Integer(size, unsigned) => DataType::integer(size, unsigned),
            Form::String(form, length, collation) => DataType::String { form, length, collation },
            Form::Enum(members) => DataType::Enum {
                members: members.iter().map(ToString::to_string).collect(),
                collation: Collation::Utf8mb3Bin,
            },
            Form::DateTime => DataType::DateTime { precision: 0 },
            Form::Timestamp => DataType::Timestamp { precision: 0 },
            Form::Json => DataType::Json,
        }
    }
}
