//! String functions.

use sinter_types::{Collation, DataType, Result, Value};

use super::Takes::{Bytes, Collated};
use super::{Call, Function, MANY, Signature, narrow};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("concat", 1..=MANY, &[Collated], concatenated, concat).nullable(),
    Function::new("length", 1..=1, &[Bytes], narrow::<10>, |call| Ok(call.bytes(0)?.len().into())),
];

fn concatenated(signature: &mut Signature) -> Result<DataType> {
    let lengths = (0..signature.arguments.len()).map(|position| signature.length(position));
    signature.string(lengths.sum())
}

fn concat(call: &Call) -> Result<Value> {
    let parts = || call.values.iter().filter_map(|value| value.as_bytes());
    if !call.allows_bytes(parts().map(<[u8]>::len).sum())? {
        return Ok(Value::Null);
    }
    Ok(match call.collation {
        Collation::Binary => Value::Bytes(parts().flatten().copied().collect()),
        _ => Value::Text(call.values.iter().filter_map(|value| value.as_text()).collect()),
    })
}
