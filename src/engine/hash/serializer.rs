//! Hands a hasher the pieces that postcard would write for a value. Recordings hold hashes of just
//! those pieces, so they must not change.

use std::fmt;

use serde::ser::{self, Serialize};

use super::{Digest, Hasher, MapOrder, digest_of};

/// What takes the pieces.
pub(super) trait Sink {
    fn add(&mut self, data: &[u8]);

    /// Takes something that has been hashed apart.
    fn add_digest(&mut self, digest: Digest);

    /// Says that what follows is in the field of this name, and returns the one outside it.
    #[inline(always)]
    fn enter(&mut self, _name: &'static str) -> usize {
        0
    }

    #[inline(always)]
    fn leave(&mut self, _outer: usize) {}

    #[inline(always)]
    fn add_variant(&mut self, index: u32, _name: &'static str) {
        self.add_whole(index.into());
    }

    /// Adds a number as seven bits a byte, the lowest first.
    #[inline(always)]
    fn add_whole(&mut self, number: u64) {
        if number < 0x80 {
            self.add(&[number as u8]);
        } else {
            self.add_wide(number.into());
        }
    }

    fn add_wide(&mut self, mut number: u128) {
        let mut bytes = [0; 19];
        let mut last = 0;
        while number >= 0x80 {
            bytes[last] = number as u8 | 0x80;
            number >>= 7;
            last += 1;
        }
        bytes[last] = number as u8;
        self.add(&bytes[..=last]);
    }
}

/// Gives `value` to `sink`, and returns that.
pub(super) fn feed<S: Sink>(sink: S, order: MapOrder, value: &impl Serialize) -> S {
    let mut feeder = Feeder { sink, order };
    if let Err(Failed(why)) = value.serialize(&mut feeder) {
        panic!("the game's state could not be serialised: {why}");
    }
    feeder.sink
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Failed(Box<str>);

impl ser::Error for Failed {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string().into())
    }
}

type Done = Result<(), Failed>;

struct Feeder<S> {
    sink: S,
    order: MapOrder,
}

/// A list, a map or a struct whose parts are being fed.
struct Parts<'a, S> {
    feeder: &'a mut Feeder<S>,
    /// For an enum's variant, the field to go back to.
    outer: Option<usize>,
}

impl<S: Sink> Feeder<S> {
    #[inline(always)]
    fn parts(&mut self, length: Option<usize>) -> Result<Parts<'_, S>, Failed> {
        if let Some(length) = length {
            self.sink.add_whole(length as u64);
        }
        Ok(Parts {
            feeder: self,
            outer: None,
        })
    }

    #[inline(always)]
    fn variant(&mut self, index: u32, name: &'static str) -> Result<Parts<'_, S>, Failed> {
        self.sink.add_variant(index, name);
        let outer = Some(self.sink.enter(name));
        Ok(Parts {
            feeder: self,
            outer,
        })
    }

    /// serde tells a hash table from other collections only by the type that it hands over.
    #[inline(always)]
    fn is_unordered<Collection>(&self) -> bool {
        let name = std::any::type_name::<Collection>();
        let is_table = |table: &str| name.starts_with(table);
        (is_table("&std::collections::hash::")
            || is_table("&hashbrown::map::")
            || is_table("&hashbrown::set::"))
            && self.order == MapOrder::Ignored
    }

    /// Adds up the items' own hashes, which gives the same in any order.
    fn unordered(&mut self, items: impl Iterator<Item: Serialize>) -> Done {
        let mut sum = Digest { hash: 0, bytes: 0 };
        for item in items {
            let digest = digest_of(&item);
            // Without one more step, items that differ in their last field could cancel out.
            let mut spread = Hasher::NEW;
            spread.mix(digest.hash);
            sum.hash = sum.hash.wrapping_add(spread.finish().hash);
            sum.bytes += digest.bytes;
        }
        self.sink.add_digest(sum);
        Ok(())
    }
}

/// Folds the sign into the lowest bit, so that small numbers of either sign are short.
#[inline(always)]
fn zigzag(number: i128) -> u128 {
    ((number << 1) ^ (number >> 127)) as u128
}

/// Writes each method that takes one plain value and only gives it to the sink.
macro_rules! plain_values {
    ($($method:ident($value:ident: $type:ty) => $add:ident($piece:expr);)*) => {$(
        #[inline(always)]
        fn $method(self, $value: $type) -> Done {
            self.sink.$add($piece);
            Ok(())
        }
    )*};
}

impl<'a, S: Sink> ser::Serializer for &'a mut Feeder<S> {
    type Ok = ();
    type Error = Failed;
    type SerializeSeq = Parts<'a, S>;
    type SerializeTuple = Parts<'a, S>;
    type SerializeTupleStruct = Parts<'a, S>;
    type SerializeTupleVariant = Parts<'a, S>;
    type SerializeMap = Parts<'a, S>;
    type SerializeStruct = Parts<'a, S>;
    type SerializeStructVariant = Parts<'a, S>;

    plain_values! {
        serialize_bool(value: bool) => add(&[u8::from(value)]);
        serialize_u8(value: u8) => add(&[value]);
        serialize_i8(value: i8) => add(&value.to_le_bytes());
        serialize_u16(value: u16) => add_whole(value.into());
        serialize_u32(value: u32) => add_whole(value.into());
        serialize_u64(value: u64) => add_whole(value);
        serialize_u128(value: u128) => add_wide(value);
        serialize_i16(value: i16) => add_whole(zigzag(value.into()) as u64);
        serialize_i32(value: i32) => add_whole(zigzag(value.into()) as u64);
        serialize_i64(value: i64) => add_whole(zigzag(value.into()) as u64);
        serialize_i128(value: i128) => add_wide(zigzag(value));
        serialize_f32(value: f32) => add(&value.to_le_bytes());
        serialize_f64(value: f64) => add(&value.to_le_bytes());
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_char(self, value: char) -> Done {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Done {
        self.serialize_bytes(value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Done {
        self.sink.add_whole(value.len() as u64);
        self.sink.add(value);
        Ok(())
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, value: &T) -> Done {
        struct Pieces<'a, S>(&'a mut S);
        impl<S: Sink> fmt::Write for Pieces<'_, S> {
            fn write_str(&mut self, piece: &str) -> fmt::Result {
                self.0.add(piece.as_bytes());
                Ok(())
            }
        }
        self.sink.add_whole(value.to_string().len() as u64);
        fmt::write(&mut Pieces(&mut self.sink), format_args!("{value}")).map_err(ser::Error::custom)
    }

    #[inline(always)]
    fn serialize_none(self) -> Done {
        self.serialize_u8(0)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.sink.add(&[1]);
        value.serialize(self)
    }

    fn serialize_unit(self) -> Done {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Done {
        Ok(())
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &'static str, index: u32, name: &'static str) -> Done {
        self.sink.add_variant(index, name);
        Ok(())
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Done {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Done {
        let mut parts = self.variant(index, name)?;
        parts.item(value)?;
        parts.finish()
    }

    #[inline(always)]
    fn serialize_seq(self, length: Option<usize>) -> Result<Parts<'a, S>, Failed> {
        self.parts(length)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Parts<'a, S>, Failed> {
        self.parts(None)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'a, S>, Failed> {
        self.parts(None)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Parts<'a, S>, Failed> {
        self.variant(index, name)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Parts<'a, S>, Failed> {
        self.parts(length)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parts<'a, S>, Failed> {
        self.parts(None)
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        index: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Parts<'a, S>, Failed> {
        self.variant(index, name)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Done {
        let items = items.into_iter();
        if self.is_unordered::<I>() {
            return self.unordered(items);
        }
        let mut parts = self.parts(exact_length(&items))?;
        for item in items {
            parts.item(&item)?;
        }
        Ok(())
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Done {
        // A map is written as a list of pairs.
        self.collect_seq(entries)
    }
}

fn exact_length(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    most.filter(|&most| most == least)
}

impl<S: Sink> Parts<'_, S> {
    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        value.serialize(&mut *self.feeder)
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Done {
        let outer = self.feeder.sink.enter(name);
        self.item(value)?;
        self.feeder.sink.leave(outer);
        Ok(())
    }

    #[inline(always)]
    fn finish(self) -> Done {
        if let Some(outer) = self.outer {
            self.feeder.sink.leave(outer);
        }
        Ok(())
    }
}

/// Implements one of serde's traits for a value with parts, whose `$method`s each take an item.
macro_rules! unnamed_parts {
    ($trait:ident: $($method:ident),*) => {
        impl<S: Sink> ser::$trait for Parts<'_, S> {
            type Ok = ();
            type Error = Failed;

            $(#[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
                self.item(value)
            })*

            #[inline(always)]
            fn end(self) -> Done {
                self.finish()
            }
        }
    };
}

macro_rules! named_parts {
    ($trait:ident) => {
        impl<S: Sink> ser::$trait for Parts<'_, S> {
            type Ok = ();
            type Error = Failed;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Done {
                self.field(name, value)
            }

            /// A field that is skipped has not been dropped from the game.
            fn skip_field(&mut self, name: &'static str) -> Done {
                self.field(name, &())
            }

            #[inline(always)]
            fn end(self) -> Done {
                self.finish()
            }
        }
    };
}

unnamed_parts!(SerializeSeq: serialize_element);
unnamed_parts!(SerializeTuple: serialize_element);
unnamed_parts!(SerializeTupleStruct: serialize_field);
unnamed_parts!(SerializeTupleVariant: serialize_field);
unnamed_parts!(SerializeMap: serialize_key, serialize_value);
named_parts!(SerializeStruct);
named_parts!(SerializeStructVariant);
