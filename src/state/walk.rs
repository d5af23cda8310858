//! Walks a `Serialize` value, and tells a visitor of its parts. The parts are those that its JSON
//! would have, so options and newtypes are transparent.

use serde::ser::{self, Serialize};
use serde_json::{Error, Value};

use super::json::to_json;

/// A value that has no parts.
#[derive(Clone, Copy)]
pub(super) enum Leaf<'a> {
    /// `None` or `()`.
    Nothing,
    Flag(bool),
    Signed(i128),
    Unsigned(u128),
    Single(f32),
    Double(f64),
    Text(&'a str),
    /// A variant that holds no data.
    Variant(&'static str),
}

/// What kind of parts a value has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Struct,
    Tuple,
    List,
    Map,
    /// A variant whose data is its one part, under the variant's name.
    Variant(&'static str),
}

/// The way from a value to one of its parts.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Name(&'a str),
    #[cfg_attr(
        not(feature = "player"),
        expect(dead_code, reason = "only paths read it")
    )]
    Position(usize),
}

pub(super) trait Visitor {
    /// Whether the keys of maps must be turned into text, which allocates.
    const NEEDS_KEYS: bool = true;

    fn leaf(&mut self, leaf: Leaf<'_>);
    /// A value with parts begins.
    fn open(&mut self, _shape: Shape) {}
    fn close(&mut self) {}
    /// Returns whether to walk the part. If so, `leave` follows it.
    fn enter(&mut self, _step: Step<'_>) -> bool {
        true
    }
    fn leave(&mut self) {}
    /// A struct has left out this field for now.
    fn skip(&mut self, _name: &'static str) {}
}

/// Walks `value`. One that refuses to be serialised is walked as far as it goes.
#[inline(always)]
pub(super) fn walk(value: &(impl Serialize + ?Sized), visitor: &mut impl Visitor) -> bool {
    value.serialize(Walker(visitor)).is_ok()
}

struct Walker<'a, V>(&'a mut V);

impl<'a, V: Visitor> Walker<'a, V> {
    #[inline(always)]
    fn leaf(self, leaf: Leaf<'_>) -> Result<(), Error> {
        self.0.leaf(leaf);
        Ok(())
    }

    #[inline(always)]
    fn parts(self, shape: Shape) -> Result<Parts<'a, V>, Error> {
        self.0.open(shape);
        Ok(Parts {
            visitor: self.0,
            next_position: 0,
            key: String::new(),
            is_in_variant: false,
            is_wanted: true,
        })
    }

    #[inline(always)]
    fn variant_parts(self, variant: &'static str, shape: Shape) -> Result<Parts<'a, V>, Error> {
        let mut parts = self.parts(Shape::Variant(variant))?;
        parts.is_wanted = parts.visitor.enter(Step::Name(variant));
        if parts.is_wanted {
            parts.visitor.open(shape);
            parts.is_in_variant = true;
        }
        Ok(parts)
    }
}

/// Implements the methods of `Serializer` that take one plain value.
macro_rules! leaves {
    ($($method:ident($type:ty) => $leaf:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Result<(), Error> {
            self.leaf(Leaf::$leaf(value.into()))
        }
    )*};
}

impl<'a, V: Visitor> ser::Serializer for Walker<'a, V> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Parts<'a, V>;
    type SerializeTuple = Parts<'a, V>;
    type SerializeTupleStruct = Parts<'a, V>;
    type SerializeTupleVariant = Parts<'a, V>;
    type SerializeMap = Parts<'a, V>;
    type SerializeStruct = Parts<'a, V>;
    type SerializeStructVariant = Parts<'a, V>;

    leaves! {
        serialize_bool(bool) => Flag,
        serialize_i8(i8) => Signed,
        serialize_i16(i16) => Signed,
        serialize_i32(i32) => Signed,
        serialize_i64(i64) => Signed,
        serialize_i128(i128) => Signed,
        serialize_u8(u8) => Unsigned,
        serialize_u16(u16) => Unsigned,
        serialize_u32(u32) => Unsigned,
        serialize_u64(u64) => Unsigned,
        serialize_u128(u128) => Unsigned,
        serialize_f32(f32) => Single,
        serialize_f64(f64) => Double,
        serialize_str(&str) => Text,
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.leaf(Leaf::Text(value.encode_utf8(&mut [0; 4])))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Error> {
        self.collect_seq(bytes)
    }

    #[inline(always)]
    fn serialize_none(self) -> Result<(), Error> {
        self.leaf(Leaf::Nothing)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<(), Error> {
        self.leaf(Leaf::Nothing)
    }

    fn serialize_unit_struct(self, _name: &'static str) -> Result<(), Error> {
        self.leaf(Leaf::Nothing)
    }

    #[inline(always)]
    fn serialize_unit_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
    ) -> Result<(), Error> {
        self.leaf(Leaf::Variant(variant))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), Error> {
        let mut parts = self.parts(Shape::Variant(variant))?;
        parts.part(Step::Name(variant), value)?;
        parts.finish()
    }

    #[inline(always)]
    fn serialize_seq(self, _len: Option<usize>) -> Result<Parts<'a, V>, Error> {
        self.parts(Shape::List)
    }

    #[inline(always)]
    fn serialize_tuple(self, _len: usize) -> Result<Parts<'a, V>, Error> {
        self.parts(Shape::Tuple)
    }

    #[inline(always)]
    fn serialize_tuple_struct(
        self,
        _name: &'static str,
        _len: usize,
    ) -> Result<Parts<'a, V>, Error> {
        self.parts(Shape::Tuple)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        _len: usize,
    ) -> Result<Parts<'a, V>, Error> {
        self.variant_parts(variant, Shape::Tuple)
    }

    fn serialize_map(self, _len: Option<usize>) -> Result<Parts<'a, V>, Error> {
        self.parts(Shape::Map)
    }

    #[inline(always)]
    fn serialize_struct(self, _name: &'static str, _len: usize) -> Result<Parts<'a, V>, Error> {
        self.parts(Shape::Struct)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        _len: usize,
    ) -> Result<Parts<'a, V>, Error> {
        self.variant_parts(variant, Shape::Struct)
    }
}

/// The parts of one value, as they are being walked.
struct Parts<'a, V> {
    visitor: &'a mut V,
    next_position: usize,
    /// The key of the entry whose value comes next.
    key: String,
    /// Whether a variant has been entered, which must be left at the end.
    is_in_variant: bool,
    /// False inside a variant that the visitor has passed over.
    is_wanted: bool,
}

impl<V: Visitor> Parts<'_, V> {
    #[inline(always)]
    fn part<T: Serialize + ?Sized>(&mut self, step: Step<'_>, value: &T) -> Result<(), Error> {
        if self.is_wanted && self.visitor.enter(step) {
            value.serialize(Walker(&mut *self.visitor))?;
            self.visitor.leave();
        }
        Ok(())
    }

    #[inline(always)]
    fn next_item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.next_position += 1;
        self.part(Step::Position(self.next_position - 1), value)
    }

    #[inline(always)]
    fn finish(self) -> Result<(), Error> {
        if self.is_in_variant {
            self.visitor.close();
            self.visitor.leave();
        }
        self.visitor.close();
        Ok(())
    }
}

/// Implements serde's traits for values whose parts have positions.
macro_rules! positional_parts {
    ($($trait:ident::$method:ident,)*) => {$(
        impl<V: Visitor> ser::$trait for Parts<'_, V> {
            type Ok = ();
            type Error = Error;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.next_item(value)
            }

            #[inline(always)]
            fn end(self) -> Result<(), Error> {
                self.finish()
            }
        }
    )*};
}

positional_parts! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field,
}

/// Implements serde's traits for values whose parts have names.
macro_rules! named_parts {
    ($($trait:ident,)*) => {$(
        impl<V: Visitor> ser::$trait for Parts<'_, V> {
            type Ok = ();
            type Error = Error;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                self.part(Step::Name(name), value)
            }

            fn skip_field(&mut self, name: &'static str) -> Result<(), Error> {
                self.visitor.skip(name);
                Ok(())
            }

            #[inline(always)]
            fn end(self) -> Result<(), Error> {
                self.finish()
            }
        }
    )*};
}

named_parts! {
    SerializeStruct,
    SerializeStructVariant,
}

impl<V: Visitor> ser::SerializeMap for Parts<'_, V> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        if V::NEEDS_KEYS {
            self.key = match to_json(key) {
                Value::String(text) => text,
                other => other.to_string(),
            };
        }
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = std::mem::take(&mut self.key);
        self.part(Step::Name(&key), value)
    }

    fn end(self) -> Result<(), Error> {
        self.finish()
    }
}
