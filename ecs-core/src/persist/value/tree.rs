//! [`Value`], and how it is made and shown.

use std::borrow::Cow;
use std::fmt;

use crate::entity::Entity;

/// How deep a value may be nested, in a save or by reflection.
pub(crate) const MAX_DEPTH: usize = 64;

/// The name of a field or a variant.
pub(crate) type Name = Cow<'static, str>;

/// The fields of a struct or the variants of an enum, as serde lists them.
pub(crate) type Names = &'static [&'static str];

/// A component, a resource or a part of one, without its Rust type.
///
/// ```
/// use ecs_core::Value;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct Weapon { damage: f32, ammo: Option<u32> }
///
/// let mut value = Value::of(&Weapon { damage: 2.5, ammo: None })?;
/// assert_eq!(value.to_string(), "{damage: 2.5, ammo: None}");
///
/// value.merge(Value::fields([("ammo", 30)]));
/// assert_eq!(value.to::<Weapon>()?.ammo, Some(30));
/// # Ok::<(), ecs_core::Error>(())
/// ```
///
/// On the way to a Rust type, what people would write is accepted too: an integer for a float, a bare
/// value for `Some` or for a newtype, a list for a tuple struct, a string for a unit variant, and a
/// struct of one field for any other variant.
///
/// Floats are equal if their bits are, or if both are NaN. The order of a map does not matter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// `()`, or a struct with no fields.
    Unit,
    /// A `bool`.
    Bool(bool),
    /// Any integer up to `i128::MAX`.
    Int(i128),
    /// A `u128` beyond that.
    HugeInt(u128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A string or a `char`.
    String(String),
    /// What serialises as bytes.
    Bytes(Vec<u8>),
    /// An [`Entity`].
    Entity(Entity),
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// A `Vec`, an array, a tuple or a set. A hash set is sorted.
    List(Vec<Value>),
    /// Keys and values. A hash map is sorted.
    Map(Vec<(Value, Value)>),
    /// Named fields. Those of a tuple struct or a newtype are named `0`, `1` and so on.
    Struct(Vec<(Cow<'static, str>, Value)>),
    /// An enum's variant, with its contents or [`Unit`](Self::Unit).
    Variant(Cow<'static, str>, Box<Value>),
}

impl Value {
    /// A [`Struct`](Self::Struct) of these fields.
    pub fn fields(
        fields: impl IntoIterator<Item = (impl Into<Cow<'static, str>>, impl Into<Value>)>,
    ) -> Self {
        let fields = fields.into_iter();
        Self::Struct(fields.map(|(name, it)| (name.into(), it.into())).collect())
    }

    /// Any number, as near as an `f64` gets.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::HugeInt(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }

    /// Visits each entity id in the tree.
    pub fn visit_entities(&mut self, visit: &mut impl FnMut(&mut Entity)) {
        match self {
            Self::Entity(entity) => visit(entity),
            Self::Option(Some(inner)) | Self::Variant(_, inner) => inner.visit_entities(visit),
            Self::List(items) => items.iter_mut().for_each(|item| item.visit_entities(visit)),
            Self::Struct(fields) => fields
                .iter_mut()
                .for_each(|(_, it)| it.visit_entities(visit)),
            Self::Map(entries) => entries.iter_mut().for_each(|(key, value)| {
                key.visit_entities(visit);
                value.visit_entities(visit);
            }),
            _ => {}
        }
    }
}

macro_rules! value_from {
    ($Variant:ident: $($ty:ty),*) => {$(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$Variant(value.into())
            }
        }
    )*};
}
value_from!(Bool: bool);
value_from!(Int: i8, i16, i32, i64, i128, u8, u16, u32, u64);
value_from!(F32: f32);
value_from!(F64: f64);
value_from!(String: &str, String, char);
value_from!(Entity: Entity);

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Unit
    }
}

impl From<u128> for Value {
    fn from(value: u128) -> Self {
        i128::try_from(value).map_or(Self::HugeInt(value), Self::Int)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        Self::Option(value.map(|value| Box::new(value.into())))
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// On one line, with strings escaped.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn group<T>(
            f: &mut fmt::Formatter<'_>,
            [open, close]: [char; 2],
            items: &[T],
            show: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
        ) -> fmt::Result {
            write!(f, "{open}")?;
            for (position, item) in items.iter().enumerate() {
                f.write_str(if position == 0 { "" } else { ", " })?;
                show(f, item)?;
            }
            write!(f, "{close}")
        }
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::HugeInt(value) => write!(f, "{value}"),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::String(value) => write!(f, "{value:?}"),
            Self::Bytes(value) => write!(f, "b\"{}\"", value.escape_ascii()),
            Self::Entity(value) => write!(f, "{value}"),
            Self::Option(None) => f.write_str("None"),
            Self::Option(Some(inner)) => write!(f, "Some({inner})"),
            Self::List(items) => group(f, ['[', ']'], items, |f, item| write!(f, "{item}")),
            Self::Map(entries) => group(f, ['{', '}'], entries, |f, (key, value)| {
                write!(f, "{key}: {value}")
            }),
            Self::Struct(fields) if is_positional(fields) => {
                group(f, ['(', ')'], fields, |f, (_, value)| write!(f, "{value}"))
            }
            Self::Struct(fields) => group(f, ['{', '}'], fields, |f, (name, value)| {
                write!(f, "{}: {value}", name.escape_debug())
            }),
            Self::Variant(name, inner) if matches!(**inner, Self::Unit) => {
                write!(f, "{}", name.escape_debug())
            }
            Self::Variant(name, inner) => write!(f, "{}({inner})", name.escape_debug()),
        }
    }
}

/// Whether these are the fields of a tuple struct or a newtype.
pub(crate) fn is_positional(fields: &[(Name, Value)]) -> bool {
    fields.first().is_some_and(|(name, _)| name == "0")
}
