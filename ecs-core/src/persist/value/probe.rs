//! Learns what a type expects by letting it deserialise itself from nothing.

use std::any::type_name;
use std::cell::RefCell;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::de::Variant;
use super::error::ValueError;
use super::id::ENTITY_NEWTYPE;
use super::tree::{MAX_DEPTH, Names, Value};
use super::variant::variant_hash;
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

/// What a type asks a deserializer for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Request {
    /// Anything, or nothing: it is a tagged or untagged enum, or the route does not get there.
    #[default]
    Unknown,
    Unit,
    Bool,
    Int(i128, u128),
    Float,
    Char,
    String,
    Bytes,
    Entity,
    /// The name of a field, as the keys of a struct with flattened fields do.
    Identifier,
    Option,
    List,
    Map,
    Newtype,
    Tuple(usize),
    Struct(Names),
    Enum(Names),
}

/// What the type at the end of a route asked for.
#[derive(Default)]
pub(crate) struct Findings {
    pub blank: Option<Value>,
    pub request: Request,
    /// The Rust name of its visitor, by which a type is recognised within itself.
    pub visitor: &'static str,
    /// The name of the enum, if it is one.
    pub enum_name: &'static str,
    /// The name of the struct, if its visitor does not say that it expects one.
    pub doubtful_struct: Option<&'static str>,
    /// For a field of a derived struct: equal for all the names of that field.
    pub field: Option<u64>,
}

/// serde lists a struct's aliases among its fields. Each shows when both names are given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Alias {
    pub among: Names,
    pub name: &'static str,
}

/// Follows `route` into a type, and there answers each request with the plainest value.
pub(crate) struct Probe<'a> {
    pub route: &'a [Turn],
    pub findings: &'a mut Findings,
    /// The answer to a request for an integer.
    pub integer: u8,
    pub depth: usize,
    /// Those found so far. A probe that finds another fails, and is worth repeating.
    pub aliases: &'a RefCell<Vec<Alias>>,
}

impl<'a> Probe<'a> {
    fn note<V>(&mut self, request: Request) {
        if self.route.is_empty() {
            (self.findings.request, self.findings.visitor) = (request, type_name::<V>());
        }
    }

    fn answer<T>(self, blank: impl Into<Value>, accepted: Result<T>) -> Result<T> {
        self.keep(blank, accepted.is_ok());
        accepted
    }

    fn keep(self, blank: impl Into<Value>, is_accepted: bool) {
        if self.route.is_empty() && is_accepted {
            self.findings.blank = Some(blank.into());
        }
    }

    fn onward(&mut self) -> Probe<'_> {
        Probe {
            route: &self.route[1..],
            findings: self.findings,
            ..*self
        }
    }

    /// Lets `read` make a part that is not on the route, and tells the value that it got.
    fn fill(&self, read: Read<'_>) -> Result<Value> {
        if self.depth == MAX_DEPTH {
            return Err(unknown());
        }
        let mut findings = Findings::default();
        read(Probe {
            route: &[],
            findings: &mut findings,
            integer: self.integer,
            depth: self.depth + 1,
            aliases: self.aliases,
        })?;
        findings.blank.ok_or_else(unknown)
    }

    fn fill_newtype(self, read: Read<'_>) -> Result<()> {
        let inner = self.fill(read)?;
        self.answer(positional(vec![inner]), Ok(()))
    }

    fn fill_variant(self, name: &'static str, read: Read<'_>) -> Result<()> {
        let inner = self.fill(read)?;
        self.answer(Value::Variant(name.into(), Box::new(inner)), Ok(()))
    }

    fn fields(self, name: &'static str, among: Names, expected: &dyn de::Expected) -> Parts<'a> {
        if self.route.is_empty() && !expected.to_string().starts_with("struct ") {
            self.findings.doubtful_struct = Some(name);
        }
        let is_alias = |name| self.aliases.borrow().contains(&Alias { among, name });
        let names: Vec<_> = among.iter().copied().filter(|it| !is_alias(it)).collect();
        self.parts(names.len(), names)
    }

    fn parts(self, len: usize, names: Vec<&'static str>) -> Parts<'a> {
        Parts {
            probe: self,
            len,
            names,
            values: Vec::new(),
        }
    }
}

type Read<'r> = &'r mut dyn FnMut(Probe<'_>) -> Result<()>;

/// What `make` returns when `fill` calls it. So `fill` is compiled once, and not for each `T`.
fn made_by<T>(
    make: impl FnOnce(Probe<'_>) -> Result<T>,
    fill: impl FnOnce(Read<'_>) -> Result<()>,
) -> Result<T> {
    let (mut make, mut made) = (Some(make), None);
    fill(&mut |probe| {
        made = Some(make.take().expect("it is called once")(probe)?);
        Ok(())
    })?;
    Ok(made.expect("it has been called"))
}

fn unknown() -> ValueError {
    ValueError::new("the type does not say what it holds")
}

/// The field that a struct says it has been given twice.
pub(crate) fn repeated_field(error: &ValueError) -> Option<String> {
    let problem = error.to_string();
    let name = problem.strip_prefix("duplicate field `")?.strip_suffix('`');
    name.map(Into::into)
}

/// serde's derive reads a key into an enum with one variant for each field.
fn field_identity<K>(key: &K) -> Option<u64> {
    is_field_enum(type_name::<K>()).then(|| variant_hash(key))
}

fn is_field_enum(type_name: &str) -> bool {
    type_name.contains("__Field")
}

fn positional(values: Vec<Value>) -> Value {
    let names = (0..values.len()).map(|position| position.to_string());
    Value::fields(names.zip(values))
}

macro_rules! integers {
    ($($method:ident $ty:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
            self.note::<V>(Request::Int(<$ty>::MIN as i128, <$ty>::MAX as u128));
            let integer = self.integer;
            self.answer(integer, visitor.visit_u8(integer))
        }
    )*};
}

macro_rules! scalars {
    ($($method:ident => $request:ident, $blank:expr, $visit:ident($($argument:expr)?);)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
            self.note::<V>(Request::$request);
            self.answer($blank, visitor.$visit($($argument)?))
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = ValueError;

    integers! {
        deserialize_i8 i8, deserialize_i16 i16, deserialize_i32 i32, deserialize_i64 i64,
        deserialize_u8 u8, deserialize_u16 u16, deserialize_u32 u32, deserialize_u64 u64,
        deserialize_i128 i128, deserialize_u128 u128,
    }
    scalars! {
        deserialize_bool => Bool, false, visit_bool(false);
        deserialize_f32 => Float, 0.0_f32, visit_f32(0.0);
        deserialize_f64 => Float, 0.0_f64, visit_f64(0.0);
        deserialize_char => Char, 'a', visit_char('a');
        deserialize_str => String, "", visit_str("");
        deserialize_string => String, "", visit_str("");
        deserialize_bytes => Bytes, Value::Bytes(Vec::new()), visit_bytes(&[]);
        deserialize_byte_buf => Bytes, Value::Bytes(Vec::new()), visit_bytes(&[]);
        deserialize_unit => Unit, (), visit_unit();
    }
    serde::forward_to_deserialize_any!(ignored_any);

    fn deserialize_identifier<V: Visitor<'de>>(mut self, _: V) -> Result<V::Value> {
        self.note::<V>(Request::Identifier);
        Err(unknown())
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(unknown())
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.note::<V>(Request::Option);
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
            self.note::<V>(Request::Entity);
            let nobody = Entity::DANGLING;
            return self.answer(nobody, visitor.visit_str(&nobody.to_string()));
        }
        if !self.route.is_empty() {
            return visitor.visit_newtype_struct(self.onward());
        }
        self.note::<V>(Request::Newtype);
        made_by(
            |probe| visitor.visit_newtype_struct(probe),
            |read| self.fill_newtype(read),
        )
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        if !self.route.is_empty() {
            return visitor.visit_seq(OnlyItem(Some(self.onward())));
        }
        self.note::<V>(Request::List);
        self.answer(Value::List(Vec::new()), visitor.visit_seq(OnlyItem(None)))
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value> {
        self.note::<V>(Request::Map);
        let mut entries = self.parts(0, Vec::new());
        let made = visitor.visit_map(&mut entries);
        entries.probe.answer(Value::Map(Vec::new()), made)
    }

    fn deserialize_tuple<V: Visitor<'de>>(mut self, len: usize, visitor: V) -> Result<V::Value> {
        self.note::<V>(Request::Tuple(len));
        let mut parts = self.parts(len, Vec::new());
        let made = visitor.visit_seq(&mut parts);
        parts.probe.answer(parts.values, made)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.note::<V>(Request::Tuple(len));
        let mut parts = self.parts(len, Vec::new());
        let made = visitor.visit_seq(&mut parts);
        parts.probe.answer(positional(parts.values), made)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        among: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.note::<V>(Request::Struct(among));
        let mut parts = self.fields(name, among, &visitor);
        let made = visitor.visit_map(&mut parts);
        parts.end_struct(among, made.as_ref().err()).and(made)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        match self.route {
            [Turn::Variant(name), ..] => visitor.visit_enum(Variant(name, self.onward())),
            [_, ..] => Err(unknown()),
            [] => {
                self.note::<V>(Request::Enum(variants));
                self.findings.enum_name = name;
                let first = *variants.first().ok_or_else(unknown)?;
                made_by(
                    |probe| visitor.visit_enum(Variant(first, probe)),
                    |read| self.fill_variant(first, read),
                )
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
    names: Vec<&'static str>,
    values: Vec<Value>,
}

impl Parts<'_> {
    /// Notes a struct's blank value, or else the alias that its `refusal` shows.
    fn end_struct(self, among: Names, refusal: Option<&ValueError>) -> Result<()> {
        if let Some(repeated) = refusal.and_then(repeated_field)
            && let Some(&[first, second]) =
                (self.names.get(..=self.values.len())).and_then(<[_]>::last_chunk)
        {
            let name = if second == repeated { first } else { second };
            self.probe.aliases.borrow_mut().push(Alias { among, name });
            return Err(unknown());
        }
        let fields = Value::fields(self.names.into_iter().zip(self.values));
        self.probe.keep(fields, refusal.is_none());
        Ok(())
    }

    fn follow<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.probe.onward()).and(Err(unknown()))
    }

    fn fill<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        made_by(|probe| seed.deserialize(probe), |read| self.push(read))
    }

    fn push(&mut self, read: Read<'_>) -> Result<()> {
        self.values.push(self.probe.fill(read)?);
        Ok(())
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
            ([Turn::Field(name), ..], _) => {
                let key = seed.deserialize(StrDeserializer::new(name));
                self.probe.findings.field = key.as_ref().ok().and_then(field_identity);
                key
            }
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

    fn unit_variant(mut self) -> Result<()> {
        self.note::<()>(Request::Unit);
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
