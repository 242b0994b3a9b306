//! Stored values, keys and change records are read or refused, and what is read can be stored again.

#![no_main]

use sinter_store::format::{log, varint};
use sinter_types::{Collation, DataType, codec, key};

const KEY_TYPES: [DataType; 7] = [
    DataType::BIGINT,
    DataType::decimal(65, 30),
    DataType::varbinary(100),
    DataType::Date,
    DataType::DateTime { precision: 6 },
    DataType::Time { precision: 6 },
    DataType::Json,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = log::read_record(1, bytes);

    // A row is a run of field ids and values.
    let mut image = bytes;
    while varint::read(&mut image).is_ok() {
        let mut skipped = image;
        let (is_skipped, decoded) = (codec::skip(&mut skipped).is_ok(), codec::decode(&mut image));
        let Ok(value) = decoded else { break };
        assert!(is_skipped && skipped.len() == image.len());
        let mut again = Vec::new();
        codec::encode(&value, &mut again);
        assert!(codec::decode(&mut &again[..]).is_ok());
        key::encode(&value, Collation::default(), false, &mut again);
    }

    for descending in [false, true] {
        let _ = key::skip(&mut { bytes }, descending);
        for data_type in &KEY_TYPES {
            if let Ok(value) = key::decode(&mut { bytes }, data_type, descending) {
                let mut again = Vec::new();
                key::encode(&value, Collation::Binary, descending, &mut again);
                assert_eq!(key::decode(&mut &again[..], data_type, descending), Ok(value));
            }
        }
    }
});
