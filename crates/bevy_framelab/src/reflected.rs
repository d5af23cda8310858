//! A reflected value as JSON, and the way back from a place in that JSON to the value's field.

use bevy_reflect::enums::{DynamicEnum, DynamicVariant, Enum, VariantType};
use bevy_reflect::{PartialReflect, ReflectMut, ReflectRef};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

/// Only the first items of a longer list are shown.
const MAX_ITEMS: usize = 64;
const MAX_DEPTH: usize = 12;
const MAX_TEXT_CHARS: usize = 200;

/// Calls a macro with every type that JSON holds as it is.
macro_rules! with_plain_types {
    ($apply:ident) => {
        $apply!(
            bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, String
        )
    };
}

#[derive(Clone, Copy)]
pub(crate) struct Reflected<'a> {
    value: &'a dyn PartialReflect,
    depth: usize,
}

impl<'a> Reflected<'a> {
    pub(crate) fn new(value: &'a dyn PartialReflect) -> Self {
        Self { value, depth: 0 }
    }

    fn part(self, value: &'a dyn PartialReflect) -> Self {
        Self {
            value,
            depth: self.depth + 1,
        }
    }

    fn list<S: Serializer>(
        self,
        serializer: S,
        items: impl Iterator<Item = &'a dyn PartialReflect>,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(items.take(MAX_ITEMS).map(|item| self.part(item)))
    }

    /// A variant without fields is its name. The fields of any other are named `Variant.field`.
    fn variant<S: Serializer>(self, serializer: S, value: &'a dyn Enum) -> Result<S::Ok, S::Error> {
        if value.variant_type() == VariantType::Unit {
            return serializer.serialize_str(value.variant_name());
        }
        let fields = (0..value.field_len()).filter_map(|index| {
            Some((
                variant_field_name(value, index),
                self.part(value.field_at(index)?),
            ))
        });
        serializer.collect_map(fields)
    }
}

fn variant_field_name(value: &dyn Enum, index: usize) -> String {
    let variant = value.variant_name();
    match value.name_at(index) {
        Some(name) => format!("{variant}.{name}"),
        None if value.field_len() == 1 => variant.into(),
        None => format!("{variant}.{index}"),
    }
}

impl Serialize for Reflected<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.depth > MAX_DEPTH {
            return serializer.serialize_str("…");
        }
        match self.value.reflect_ref() {
            ReflectRef::Struct(fields) => {
                let named = (0..fields.field_len()).filter_map(|index| {
                    Some((fields.name_at(index)?, self.part(fields.field_at(index)?)))
                });
                serializer.collect_map(named)
            }
            ReflectRef::TupleStruct(fields) => match fields.field(0) {
                Some(only) if fields.field_len() == 1 => self.part(only).serialize(serializer),
                _ => self.list(serializer, fields.iter_fields()),
            },
            ReflectRef::Tuple(fields) => self.list(serializer, fields.iter_fields()),
            ReflectRef::List(items) => self.list(serializer, items.iter()),
            ReflectRef::Array(items) => self.list(serializer, items.iter()),
            ReflectRef::Enum(value) => self.variant(serializer, value),
            ReflectRef::Map(map) => serializer.collect_str(&format_args!("{} entries", map.len())),
            ReflectRef::Set(set) => serializer.collect_str(&format_args!("{} items", set.len())),
            _ => serialize_leaf(self.value, serializer),
        }
    }
}

fn serialize_leaf<S: Serializer>(
    value: &dyn PartialReflect,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    macro_rules! serialize_if {
        ($($plain:ty),+) => {$(
            if let Some(plain) = value.try_downcast_ref::<$plain>() {
                return plain.serialize(serializer);
            }
        )+};
    }
    with_plain_types!(serialize_if);
    let text: String = format!("{value:?}").chars().take(MAX_TEXT_CHARS).collect();
    serializer.serialize_str(&text)
}

/// Gives the value `json` to the field that `path` leads to in what [`Reflected`] shows of `value`.
pub(crate) fn set(
    value: &mut dyn PartialReflect,
    path: &[String],
    json: &str,
) -> Result<(), String> {
    if let ReflectMut::TupleStruct(fields) = value.reflect_mut()
        && fields.field_len() == 1
        && let Some(only) = fields.field_mut(0)
    {
        return set(only, path, json);
    }
    let Some((name, rest)) = path.split_first() else {
        return set_leaf(value, json);
    };
    set(
        part_mut(value, name).ok_or("it has no such field")?,
        rest,
        json,
    )
}

fn part_mut<'a>(
    value: &'a mut dyn PartialReflect,
    name: &str,
) -> Option<&'a mut dyn PartialReflect> {
    match value.reflect_mut() {
        ReflectMut::Struct(fields) => fields.field_mut(name),
        ReflectMut::TupleStruct(fields) => fields.field_mut(name.parse().ok()?),
        ReflectMut::Tuple(fields) => fields.field_mut(name.parse().ok()?),
        ReflectMut::List(items) => items.get_mut(name.parse().ok()?),
        ReflectMut::Array(items) => items.get_mut(name.parse().ok()?),
        ReflectMut::Enum(value) => {
            let index =
                (0..value.field_len()).find(|&index| variant_field_name(value, index) == name)?;
            value.field_at_mut(index)
        }
        _ => None,
    }
}

fn set_leaf(value: &mut dyn PartialReflect, json: &str) -> Result<(), String> {
    macro_rules! set_if {
        ($($plain:ty),+) => {$(
            if let Some(plain) = value.try_downcast_mut::<$plain>() {
                *plain = parse(json)?;
                return Ok(());
            }
        )+};
    }
    with_plain_types!(set_if);

    let variants = unit_variants(value);
    if variants.is_empty() {
        return Err("a field of this type cannot be edited".into());
    }
    let name: String = parse(json)?;
    if !variants.contains(&name.as_str()) {
        return Err(format!("it takes one of {}", variants.join(", ")));
    }
    value
        .try_apply(&DynamicEnum::new(name, DynamicVariant::Unit))
        .map_err(|error| error.to_string())
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

/// The names of those variants of an enum that have no fields. Any other value has none.
pub(crate) fn unit_variants(value: &dyn PartialReflect) -> Vec<&'static str> {
    let Some(Ok(info)) = value.get_represented_type_info().map(|info| info.as_enum()) else {
        return Vec::new();
    };
    info.iter()
        .filter(|variant| variant.variant_type() == VariantType::Unit)
        .map(|variant| variant.name())
        .collect()
}
