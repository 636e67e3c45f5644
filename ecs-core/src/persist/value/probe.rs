//! Learns what a type expects by letting it deserialise itself from nothing.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::de::Variant;
use super::error::ValueError;
use super::id::ENTITY_NEWTYPE;
use super::tree::{MAX_DEPTH, Names, Value};
use crate::entity::Entity;

type Result<T> = std::result::Result<T, ValueError>;

/// One step from a type to a type within it.
#[derive(Clone, Debug)]
pub(crate) enum Turn {
    Field(String),
    Variant(String),
    Item(usize),
    Key,
}

/// What the type at the end of a route asked for.
#[derive(Default)]
pub(crate) struct Findings {
    pub blank: Option<Value>,
    pub variants: Names,
    pub is_list: bool,
}

/// Follows `route` into a type, and there answers each request with the plainest value.
pub(crate) struct Probe<'a> {
    pub route: &'a [Turn],
    pub findings: &'a mut Findings,
    /// The answer to a request for an integer.
    pub integer: u8,
    pub depth: usize,
}

impl<'a> Probe<'a> {
    fn answer<T>(self, blank: impl Into<Value>, accepted: Result<T>) -> Result<T> {
        if self.route.is_empty() && accepted.is_ok() {
            self.findings.blank = Some(blank.into());
        }
        accepted
    }

    fn onward(&mut self) -> Probe<'_> {
        Probe {
            route: &self.route[1..],
            findings: self.findings,
            ..*self
        }
    }

    /// Lets `read` make a part that is not on the route, and tells the value that it got.
    fn fill<T>(&self, read: impl FnOnce(Probe<'_>) -> Result<T>) -> Result<(T, Value)> {
        if self.depth == MAX_DEPTH {
            return Err(unknown());
        }
        let mut findings = Findings::default();
        let made = read(Probe {
            route: &[],
            findings: &mut findings,
            integer: self.integer,
            depth: self.depth + 1,
        })?;
        Ok((made, findings.blank.ok_or_else(unknown)?))
    }

    fn parts(self, len: usize, names: Names) -> Parts<'a> {
        Parts {
            probe: self,
            len,
            names,
            values: Vec::new(),
        }
    }
}

fn unknown() -> ValueError {
    ValueError::new("the type does not say what it holds")
}

fn positional(values: Vec<Value>) -> Value {
    let names = (0..values.len()).map(|position| position.to_string());
    Value::fields(names.zip(values))
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            let integer = self.integer;
            self.answer(integer, visitor.visit_u8(integer))
        }
    )*};
}

macro_rules! scalars {
    ($($method:ident => $blank:expr, $visit:ident($($argument:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.answer($blank, visitor.$visit($($argument)?))
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = ValueError;

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    scalars! {
        deserialize_bool => false, visit_bool(false);
        deserialize_f32 => 0.0_f32, visit_f32(0.0);
        deserialize_f64 => 0.0_f64, visit_f64(0.0);
        deserialize_char => 'a', visit_char('a');
        deserialize_str => "", visit_str("");
        deserialize_string => "", visit_str("");
        deserialize_bytes => Value::Bytes(Vec::new()), visit_bytes(&[]);
        deserialize_byte_buf => Value::Bytes(Vec::new()), visit_bytes(&[]);
        deserialize_unit => (), visit_unit();
    }
    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(unknown())
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        match self.route {
            [] => self.answer(Value::Option(None), visitor.visit_none()),
            _ => visitor.visit_some(self.onward()),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value> {
        if name == ENTITY_NEWTYPE {
            let nobody = Entity::DANGLING;
            return self.answer(nobody, visitor.visit_str(&nobody.to_string()));
        }
        if !self.route.is_empty() {
            return visitor.visit_newtype_struct(self.onward());
        }
        let (made, inner) = self.fill(|probe| visitor.visit_newtype_struct(probe))?;
        self.answer(positional(vec![inner]), Ok(made))
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        if !self.route.is_empty() {
            return visitor.visit_seq(OnlyItem(Some(self.onward())));
        }
        self.findings.is_list = true;
        self.answer(Value::List(Vec::new()), visitor.visit_seq(OnlyItem(None)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut entries = self.parts(0, &[]);
        let made = visitor.visit_map(&mut entries);
        entries.probe.answer(Value::Map(Vec::new()), made)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        let mut parts = self.parts(len, &[]);
        let made = visitor.visit_seq(&mut parts);
        parts.probe.answer(parts.values, made)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        let mut parts = self.parts(len, &[]);
        let made = visitor.visit_seq(&mut parts);
        parts.probe.answer(positional(parts.values), made)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let mut parts = self.parts(names.len(), names);
        let made = visitor.visit_map(&mut parts);
        let fields = Value::fields(names.iter().copied().zip(parts.values));
        parts.probe.answer(fields, made)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        match self.route {
            [Turn::Variant(name), ..] => visitor.visit_enum(Variant(name, self.onward())),
            [_, ..] => Err(unknown()),
            [] => {
                self.findings.variants = variants;
                let first = *variants.first().ok_or_else(unknown)?;
                let (made, inner) = self.fill(|probe| visitor.visit_enum(Variant(first, probe)))?;
                self.answer(Value::Variant(first.into(), Box::new(inner)), Ok(made))
            }
        }
    }
}

struct OnlyItem<'a>(Option<Probe<'a>>);

impl<'de> de::SeqAccess<'de> for OnlyItem<'_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let item = self.0.take().map(|probe| seed.deserialize(probe));
        item.transpose()
    }
}

/// The parts of a tuple, a struct or a map. Once the route has been followed, nothing is left to
/// learn, so an error ends the visit.
struct Parts<'a> {
    probe: Probe<'a>,
    len: usize,
    names: Names,
    values: Vec<Value>,
}

impl Parts<'_> {
    fn follow<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.probe.onward()).and(Err(unknown()))
    }

    fn fill<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let (made, value) = self.probe.fill(|probe| seed.deserialize(probe))?;
        self.values.push(value);
        Ok(made)
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let position = self.values.len();
        match self.probe.route {
            _ if position == self.len => Ok(None),
            [Turn::Item(wanted), ..] if *wanted == position => self.follow(seed).map(Some),
            [Turn::Field(name), ..] if name.parse() == Ok(position) => self.follow(seed).map(Some),
            _ => self.fill(seed).map(Some),
        }
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let key = match (self.probe.route, self.names.get(self.values.len())) {
            ([], None) => return Ok(None),
            ([], Some(name)) => seed.deserialize(StrDeserializer::new(name)),
            ([Turn::Field(name), ..], _) => seed.deserialize(StrDeserializer::new(name)),
            ([Turn::Key, ..], _) => self.follow(seed),
            _ => self.fill(seed),
        };
        key.map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        match self.probe.route {
            [] => self.fill(seed),
            _ => self.follow(seed),
        }
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = ValueError;

    fn unit_variant(self) -> Result<()> {
        self.answer((), Ok(()))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: Names, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", names, visitor)
    }
}
