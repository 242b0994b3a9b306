//! From SQL values to Rust's. Nothing is rounded or cut, unless a float is asked for.

use serde::de::value::{
    Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer, StringDeserializer,
};
use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;
use sinter_types::Json;

/// Declares methods of a `Deserializer` that all do what another does.
macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

/// Declares methods of a `Deserializer` that leave the work to a row's only value.
macro_rules! of_only_value {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Error> {
            self.only_value()?.$method($($argument,)* visitor)
        }
    )*};
}

pub struct Decoder {
    value: Json,
    /// It is a member's name, which may be a map's integer key.
    is_name: bool,
}

impl Decoder {
    pub fn new(value: Json) -> Self {
        Self { value, is_name: false }
    }

    /// A DECIMAL is text to serde, but may be read as the number that it is.
    fn integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = match &self.value {
            Json::Decimal(number) => number.to_string(),
            Json::String(name) if self.is_name => name.clone(),
            _ => return self.deserialize_any(visitor),
        };
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        match whole.parse() {
            Ok(integer) if fraction.bytes().all(|digit| digit == b'0') => {
                visit_integer(integer, visitor)
            }
            _ => visitor.visit_string(text),
        }
    }

    fn float<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let Json::Decimal(number) = &self.value else { return self.deserialize_any(visitor) };
        visitor.visit_f64(number.to_string().parse().map_err(Error::custom)?)
    }
}

fn visit_integer<'de, V: Visitor<'de>>(integer: i128, visitor: V) -> Result<V::Value, Error> {
    match (u64::try_from(integer), i64::try_from(integer)) {
        (Ok(unsigned), _) => visitor.visit_u64(unsigned),
        (_, Ok(signed)) => visitor.visit_i64(signed),
        _ => visitor.visit_i128(integer),
    }
}

fn members<'de>(
    members: impl IntoIterator<Item = (String, Json)>,
) -> MapDeserializer<'de, impl Iterator<Item = (Decoder, Decoder)>, Error> {
    let key = |name| Decoder { value: Json::String(name), is_name: true };
    MapDeserializer::new(
        members.into_iter().map(move |(name, value)| (key(name), Decoder::new(value))),
    )
}

impl<'de> Deserializer<'de> for Decoder {
    type Error = Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Json::Null => visitor.visit_unit(),
            Json::Bool(truth) => visitor.visit_bool(truth),
            Json::Int(integer) | Json::Unsigned(integer) => visit_integer(integer, visitor),
            Json::Double(number) => visitor.visit_f64(number),
            Json::Decimal(number) => visitor.visit_string(number.to_string()),
            Json::String(text) => visitor.visit_string(text),
            Json::Opaque { bytes, .. } => visitor.visit_byte_buf(bytes),
            Json::Date(date) => visitor.visit_string(format!("{date:#}")),
            Json::DateTime(moment) => visitor.visit_string(moment.to_string()),
            Json::Time(time) => visitor.visit_string(time.to_string()),
            Json::Array(items) => {
                SeqDeserializer::new(items.into_iter().map(Decoder::new)).deserialize_any(visitor)
            }
            Json::Object(object) => members(object).deserialize_any(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Json::Int(flag @ (0 | 1)) | Json::Unsigned(flag @ (0 | 1)) => {
                visitor.visit_bool(flag == 1)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value == Json::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Json::Opaque { bytes, .. } => bytes.into_deserializer().deserialize_any(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.value {
            Json::String(variant) => visitor.visit_enum(StringDeserializer::new(variant)),
            Json::Object(object) if object.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(members(object)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    forward!(integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    forward!(integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    forward!(integer: deserialize_i128 deserialize_u128);
    forward!(float: deserialize_f32 deserialize_f64);
    forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier
        ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Decoder {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// A row is a tuple by position, a struct or a map by name, and anything else by its only value.
pub struct RowDecoder(pub Vec<(String, Json)>);

impl RowDecoder {
    fn only_value(self) -> Result<Decoder, Error> {
        match <[_; 1]>::try_from(self.0) {
            Ok([(_, value)]) => Ok(Decoder::new(value)),
            Err(row) => Err(Error::invalid_length(row.len(), &"one column")),
        }
    }
}

impl<'de> Deserializer<'de> for RowDecoder {
    type Error = Error;

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        members(self.0).deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        let values = self.0.into_iter().map(|(_, value)| Decoder::new(value));
        SeqDeserializer::new(values).deserialize_any(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    forward_to_deserialize_any!(map struct ignored_any);
    of_only_value! {
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_bool() deserialize_f32() deserialize_f64() deserialize_char() deserialize_str()
        deserialize_string() deserialize_bytes() deserialize_byte_buf() deserialize_option()
        deserialize_unit() deserialize_seq() deserialize_identifier()
        deserialize_unit_struct(name: &'static str)
        deserialize_newtype_struct(name: &'static str)
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }
}
