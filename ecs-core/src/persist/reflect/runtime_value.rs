//! The fields and the values of component types that are defined at run time.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::source::{Source, read_as};
use crate::entity::Entity;
use crate::error::Result;
use crate::persist::value::{Unread, Value, ValueError};
use crate::storage::{Component, Untracked};

/// What a field of a run-time component holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldType {
    /// A [`Value::Bool`].
    Bool,
    /// A [`Value::Int`] in the range of `i64`.
    Int,
    /// A [`Value::F64`].
    Float,
    /// A [`Value::String`].
    String,
    /// A [`Value::Option`] of a [`Value::Entity`].
    Entity,
    /// A [`Value::List`] of this type.
    List(Box<FieldType>),
}

impl FieldType {
    /// The same value, in this type's one form.
    pub(super) fn conform(&self, value: &Value) -> Result<Value, ValueError> {
        match self {
            Self::Bool => value.read::<bool>().map(Value::from),
            Self::Int => value.read::<i64>().map(Value::from),
            Self::Float => value.read::<f64>().map(Value::from),
            Self::String => value.read::<String>().map(Value::from),
            Self::Entity => value.read::<Option<Entity>>().map(Value::from),
            Self::List(item_type) => {
                let Value::List(items) = value else {
                    return Err(ValueError::new(format!("expected a list, found {value}")));
                };
                let items = items.iter().enumerate();
                let items =
                    items.map(|(at, item)| item_type.conform(item).map_err(|why| why.within(at)));
                items.collect::<Result<_, _>>().map(Value::List)
            }
        }
    }

    /// Whether the value is in this type's one form already.
    fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::List(ty), Value::List(items)) => items.iter().all(|item| ty.holds(item)),
            (Self::Bool, Value::Bool(_))
            | (Self::Int, Value::Int(_))
            | (Self::Float, Value::F64(_))
            | (Self::String, Value::String(_))
            | (Self::Entity, Value::Option(_)) => true,
            _ => false,
        }
    }

    pub(super) fn depth(&self) -> usize {
        let inwards = std::iter::successors(Some(self), |ty| match ty {
            Self::List(item) => Some(&**item),
            _ => None,
        });
        inwards.count()
    }
}

/// One field of a run-time component.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldDefinition {
    /// Its name: letters, digits and underscores, not starting with a digit.
    pub name: String,
    /// What it holds.
    pub ty: FieldType,
    /// What it holds unless something else is given.
    pub default: Value,
}

impl FieldDefinition {
    /// A field with these parts.
    pub fn new(name: impl Into<String>, ty: FieldType, default: impl Into<Value>) -> Self {
        let (name, default) = (name.into(), default.into());
        Self { name, ty, default }
    }
}

/// The value of any run-time component: a `Value::Struct`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct RuntimeValue(pub Value);

impl Component for RuntimeValue {
    type Tracking = Untracked;

    fn name() -> Cow<'static, str> {
        Cow::Borrowed("a run-time component")
    }
}

impl RuntimeValue {
    pub fn default_value(fields: &[FieldDefinition]) -> Value {
        let default = |field: &FieldDefinition| (field.name.clone(), field.default.clone());
        Value::fields(fields.iter().map(default))
    }

    /// Fields that are left out get their defaults.
    pub fn read(fields: &[FieldDefinition], source: Source<'_>) -> Result<Self, ValueError> {
        let value = match source {
            Source::Tree(value) => value,
            Source::Ron(_) | Source::Binary(_) => &read_as(&source, &Unread::default())?,
        };
        let given = match value {
            Value::Struct(given) => &given[..],
            Value::Unit => &[],
            other => {
                let problem = format!("expected fields by name, found {other}");
                return Err(ValueError::new(problem));
            }
        };
        let mut record = Self::default_value(fields);
        for (name, value) in given {
            let known = fields.iter().map(|field| &*field.name);
            let field = fields.iter().find(|field| field.name == *name);
            let Some((field, slot)) = field.zip(record.get_mut(name)) else {
                return Err(ValueError::unknown("field", name, known).within(name));
            };
            *slot = field.ty.conform(value).map_err(|why| why.within(name))?;
        }
        Ok(Self(record))
    }

    /// A fitted copy, if this value was made for another definition: it may come from an old
    /// snapshot, or from an old `ComponentType`.
    pub fn refitted(&self, fields: &[FieldDefinition]) -> Option<Self> {
        let fits = matches!(&self.0, Value::Struct(values) if values.len() == fields.len()
            && values.iter().zip(fields).all(|((name, value), field)| *name == field.name && field.ty.holds(value)));
        (!fits).then(|| {
            let mut copy = self.clone();
            copy.refit(fields);
            copy
        })
    }

    pub(super) fn refit(&mut self, fields: &[FieldDefinition]) {
        self.0 = Value::fields(fields.iter().map(|field| {
            let old = self.0.get(&field.name);
            let kept = old.and_then(|old| field.ty.conform(old).ok());
            let value = kept.unwrap_or_else(|| field.default.clone());
            (field.name.clone(), value)
        }));
    }
}
