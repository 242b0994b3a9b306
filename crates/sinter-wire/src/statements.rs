//! What the protocol remembers of each prepared statement.
//!
//! A client names the parameters' types only when they change. It may also send a string ahead of
//! the execution, in pieces. Those get no reply, so a fault in one is kept and reported by every
//! execution until the statement is reset.

use std::collections::BTreeMap;
use std::mem;

use foldhash::HashMap;
use sinter_types::{Error, Parameter, PreparedStatement, Result, Value, heap};

use crate::errors;
use crate::parameters::{self, ParameterType};
use crate::payload::Fields;

#[derive(Default)]
pub struct Statements(HashMap<u32, Statement>);

impl Statements {
    pub fn add(&mut self, prepared: &PreparedStatement) {
        let statement =
            Statement { parameter_count: prepared.parameter_count, ..Statement::default() };
        self.0.insert(prepared.id, statement);
    }

    pub fn get(&mut self, id: u32) -> Result<&mut Statement> {
        self.0.get_mut(&id).ok_or_else(|| errors::unknown_statement(id))
    }

    /// Whether there was such a statement.
    pub fn remove(&mut self, id: u32) -> bool {
        self.0.remove(&id).is_some()
    }
}

#[derive(Default)]
pub struct Statement {
    parameter_count: usize,
    types: Vec<ParameterType>,
    long_data: BTreeMap<usize, Vec<u8>>,
    long_data_fault: Option<Error>,
}

impl Statement {
    pub fn add_long_data(&mut self, position: usize, piece: &[u8], max_bytes: usize) {
        let fault = if position < self.parameter_count {
            let bytes = self.long_data.entry(position).or_default();
            let length = bytes.len() + piece.len();
            match heap::require_room().and_then(|()| heap::admit(length)) {
                _ if length > max_bytes => errors::long_data_too_long(),
                Ok(()) => return bytes.extend_from_slice(piece),
                Err(exhausted) => exhausted,
            }
        } else {
            sinter_types::errors::wrong_arguments("mysql_stmt_precheck")
        };
        self.long_data.clear();
        self.long_data_fault = Some(fault);
    }

    pub fn reset(&mut self) {
        self.long_data.clear();
        self.long_data_fault = None;
    }

    /// Reads the end of COM_STMT_EXECUTE: a bitmap of NULLs, perhaps the types, and the values.
    pub fn read_parameters(&mut self, mut fields: Fields<'_>) -> Result<Vec<Parameter>> {
        let mut long_data = mem::take(&mut self.long_data);
        if let Some(fault) = &self.long_data_fault {
            return Err(fault.clone());
        }
        if self.parameter_count == 0 {
            return Ok(Vec::new());
        }
        let nulls = fields.bytes(self.parameter_count.div_ceil(8))?;
        if fields.u8()? != 0 {
            let (types, _) = fields.bytes(2 * self.parameter_count)?.as_chunks();
            self.types.clear();
            self.types.extend(types.iter().copied().map(ParameterType::new));
        } else if self.types.is_empty() {
            return Err(parameters::wrong_argument());
        }
        let mut parameters = Vec::with_capacity(self.parameter_count);
        for (position, parameter_type) in self.types.iter().enumerate() {
            let is_null = nulls[position / 8] & 1 << (position % 8) != 0;
            parameters.push(match long_data.remove(&position) {
                Some(bytes) => parameter_type.long_data(bytes)?,
                None if is_null => parameters::typed(Value::Null),
                None => parameter_type.read(&mut fields)?,
            });
        }
        Ok(parameters)
    }
}
