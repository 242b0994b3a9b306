//! Numbers, values and the descriptions of tables, as the bodies of events hold them.

mod json;
mod scalar;
pub mod table_map;
pub mod value;

pub trait Put {
    /// The lowest `width` bytes.
    fn put(&mut self, number: u64, width: usize);
    /// The same, highest first.
    fn put_big_endian(&mut self, number: u64, width: usize);
    /// In the protocol's variable length.
    fn put_packed(&mut self, number: u64);
    fn put_counted(&mut self, bytes: &[u8]);
    /// Eight to a byte, from its lowest bit up.
    fn put_bits(&mut self, bits: impl Iterator<Item = bool>);
}

impl Put for Vec<u8> {
    fn put(&mut self, number: u64, width: usize) {
        self.extend_from_slice(&number.to_le_bytes()[..width]);
    }

    fn put_big_endian(&mut self, number: u64, width: usize) {
        self.extend_from_slice(&number.to_be_bytes()[8 - width..]);
    }

    fn put_packed(&mut self, number: u64) {
        let (marker, width) = packing(number);
        self.extend(marker);
        self.put(number, width);
    }

    fn put_counted(&mut self, bytes: &[u8]) {
        self.put_packed(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }

    fn put_bits(&mut self, bits: impl Iterator<Item = bool>) {
        for (place, bit) in bits.enumerate() {
            let byte = if place % 8 == 0 { 0 } else { self.pop().unwrap_or_default() };
            self.push(byte | u8::from(bit) << (place % 8));
        }
    }
}

fn packing(number: u64) -> (Option<u8>, usize) {
    match number {
        ..251 => (None, 1),
        251..0x1_0000 => (Some(252), 2),
        0x1_0000..0x100_0000 => (Some(253), 3),
        _ => (Some(254), 8),
    }
}

pub fn packed_size(number: u64) -> u64 {
    let (marker, width) = packing(number);
    u64::from(marker.is_some()) + width as u64
}
