//! Reads a value back from the JSON of [`to_json`](super::to_json).

use std::cell::RefCell;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Error, Value};

use super::json::unusual_number_text;

/// The JSON pointer to each enum in a value, with the names of all its variants.
pub(crate) type Choices = Vec<(String, Vec<String>)>;

pub(crate) fn from_json<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let result = if has_unusual_number(value) {
        T::deserialize(Part::whole(value, &RefCell::default()))
    } else {
        T::deserialize(value)
    };
    result.map_err(|error| error.to_string())
}

/// The enums in `value`, which is the JSON of a `T`. A type lists its variants only while it is
/// being read.
#[cfg(feature = "player")]
pub(crate) fn choices_of<T: DeserializeOwned>(value: &Value) -> Choices {
    let choices = RefCell::default();
    // Those that were met before an error still hold.
    let _ = T::deserialize(Part::whole(value, &choices));
    choices.into_inner()
}

fn has_unusual_number(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_unusual_number),
        Value::Object(fields) => {
            unusual_number_text(value).is_some() || fields.values().any(has_unusual_number)
        }
        _ => false,
    }
}

struct Part<'a> {
    value: &'a Value,
    pointer: String,
    choices: &'a RefCell<Choices>,
}

impl<'a> Part<'a> {
    fn whole(value: &'a Value, choices: &'a RefCell<Choices>) -> Self {
        Self {
            value,
            pointer: String::new(),
            choices,
        }
    }

    fn part(&self, name: impl std::fmt::Display, value: &'a Value) -> Self {
        Self {
            value,
            pointer: format!("{}/{name}", self.pointer),
            choices: self.choices,
        }
    }

    fn fields(&self) -> MapDeserializer<'a, std::vec::IntoIter<(&'a str, Self)>, Error> {
        let mut fields = Vec::new();
        for (name, value) in self.value.as_object().into_iter().flatten() {
            fields.push((name.as_str(), self.part(name, value)));
        }
        MapDeserializer::new(fields.into_iter())
    }
}

impl<'a> IntoDeserializer<'a, Error> for Part<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Part<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if let Some(text) = unusual_number_text(self.value) {
            return visit_number(text, visitor);
        }
        match self.value {
            Value::Array(items) => {
                let parts = items.iter().enumerate();
                let parts = parts.map(|(position, item)| self.part(position, item));
                SeqDeserializer::new(parts).deserialize_any(visitor)
            }
            Value::Object(_) => self.fields().deserialize_any(visitor),
            plain => plain.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if has_unusual_number(self.value) {
            self.deserialize_any(visitor)
        } else {
            // serde_json turns keys back into numbers where the map wants that.
            self.value.deserialize_map(visitor)
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let names = variants.iter().map(|&variant| variant.to_owned()).collect();
        self.choices
            .borrow_mut()
            .push((self.pointer.clone(), names));
        if self.value.is_object() {
            visitor.visit_enum(MapAccessDeserializer::new(self.fields()))
        } else {
            self.value.deserialize_enum(name, variants, visitor)
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct struct identifier ignored_any
    }
}

fn visit_number<'a, V: Visitor<'a>>(text: &str, visitor: V) -> Result<V::Value, Error> {
    if let Ok(whole) = text.parse() {
        return visitor.visit_u128(whole);
    }
    if let Ok(whole) = text.parse() {
        return visitor.visit_i128(whole);
    }
    visitor.visit_f64(text.parse().map_err(serde::de::Error::custom)?)
}
