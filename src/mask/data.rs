//! Masks the text in a value as it is turned into JSON.
//!
//! Only strings are masked. Field names and enum variants are our own words, and a user's password
//! may happen to be one of them. Once a value is JSON the two cannot be told apart, so this is a
//! serializer that wraps serde_json's. Keys of maps are taken for ours too: key no map by a user's text.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer, ser};
use serde_json::value::Serializer as ToJson;
use serde_json::{Error, Value};

use super::scan::masked_or_blank;

const VERBATIM: &str = "gainsay::verbatim";

/// JSON with no secret value in it.
pub struct MaskedJson(Value);

impl MaskedJson {
    pub fn of(data: &impl Serialize) -> Self {
        Self(data.serialize(Masking(&RefCell::default())).expect("our types serialize"))
    }

    pub fn value(&self) -> &Value {
        &self.0
    }
}

/// A copy of `data` with its text masked.
pub fn mask_data<T: Serialize + DeserializeOwned>(data: &T) -> T {
    serde_json::from_value(MaskedJson::of(data).0).expect("masking keeps the shape")
}

/// For `#[serde(serialize_with)]` on an id, digest or salt of our own making, which must read back as it was.
pub fn verbatim<S: Serializer>(ours: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_newtype_struct(VERBATIM, ours)
}

/// Holds each string that it has masked, because a report repeats its paths and claims many times.
#[derive(Clone, Copy)]
struct Masking<'a>(&'a RefCell<HashMap<String, String>>);

/// A list or an object that is being built.
struct Compound<'a, C> {
    masking: Masking<'a>,
    json: C,
}

macro_rules! unchanged {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {$(
        fn $method(self, $($argument: $type),*) -> Result<Value, Error> {
            ToJson.$method($($argument),*)
        }
    )*};
}

macro_rules! compound {
    ($($method:ident($($argument:ident: $type:ty),*) -> $kind:ident;)*) => {$(
        type $kind = Compound<'a, <ToJson as Serializer>::$kind>;

        fn $method(self, $($argument: $type),*) -> Result<Self::$kind, Error> {
            Ok(Compound { masking: self, json: ToJson.$method($($argument),*)? })
        }
    )*};
}

impl<'a> Serializer for Masking<'a> {
    type Ok = Value;
    type Error = Error;

    fn serialize_str(self, text: &str) -> Result<Value, Error> {
        let mut seen = self.0.borrow_mut();
        Ok(seen.entry(text.into()).or_insert_with(|| masked_or_blank(text)).as_str().into())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Result<Value, Error> {
        if name == VERBATIM { value.serialize(ToJson) } else { value.serialize(self) }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        ToJson.serialize_newtype_variant(name, index, variant, &value.serialize(self)?)
    }

    unchanged! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: &'static str);
        serialize_unit_variant(name: &'static str, index: u32, variant: &'static str);
    }

    compound! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_tuple_struct(name: &'static str, length: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: &'static str, index: u32, variant: &'static str, length: usize)
            -> SerializeTupleVariant;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_struct(name: &'static str, length: usize) -> SerializeStruct;
        serialize_struct_variant(name: &'static str, index: u32, variant: &'static str, length: usize)
            -> SerializeStructVariant;
    }
}

macro_rules! masks_its_values {
    ($($kind:ident::$method:ident($($key:ident)?) { $($more:item)? })*) => {$(
        impl<C: ser::$kind<Ok = Value, Error = Error>> ser::$kind for Compound<'_, C> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Error> {
                self.json.$method($($key,)? &value.serialize(self.masking)?)
            }

            fn end(self) -> Result<Value, Error> {
                self.json.end()
            }

            $($more)?
        }
    )*};
}

masks_its_values! {
    SerializeSeq::serialize_element() {}
    SerializeTuple::serialize_element() {}
    SerializeTupleStruct::serialize_field() {}
    SerializeTupleVariant::serialize_field() {}
    SerializeStruct::serialize_field(key) {}
    SerializeStructVariant::serialize_field(key) {}
    SerializeMap::serialize_value() {
        fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
            self.json.serialize_key(key)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Word {
        Kestrelfeathers,
    }

    #[derive(Serialize)]
    struct Record {
        kestrelfeathers: Word,
        #[serde(serialize_with = "verbatim")]
        id: &'static str,
        texts: Vec<Option<&'static str>>,
    }

    #[test]
    fn a_password_that_is_one_of_our_words_is_masked_in_text_alone() {
        const WORD: &str = "kestrelfeathers";
        crate::mask::remember_setting("DB_PASSWORD", WORD);
        let record = Record { kestrelfeathers: Word::Kestrelfeathers, id: WORD, texts: vec![Some(WORD)] };
        assert_eq!(*MaskedJson::of(&record).value(), json!({WORD: WORD, "id": WORD, "texts": ["[masked]"]}));
    }
}
