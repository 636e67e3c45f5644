//! Component types that are defined while the game runs.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::component_type::{ComponentOps, ComponentType, unbox};
use super::reflection::{Source, read_as};
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::{Component, Description, SparseSet, Storage, TypeInfo, Untracked};
use crate::value::{Value, ValueError};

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
    fn conform(&self, value: &Value) -> Result<Value, ValueError> {
        match self {
            Self::Bool => value.read::<bool>().map(Value::from),
            Self::Int => value.read::<i64>().map(Value::from),
            Self::Float => value.read::<f64>().map(Value::from),
            Self::String => value.read::<String>().map(Value::from),
            Self::Entity => value.read::<Option<Entity>>().map(Value::from),
            Self::List(item_type) => {
                let Value::List(items) = value else {
                    return Err(ValueError::new(format_args!(
                        "expected a list, found {value}"
                    )));
                };
                let items = items.iter().enumerate();
                let items = items.map(|(position, item)| {
                    item_type
                        .conform(item)
                        .map_err(|error| error.within(position))
                });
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

    fn depth(&self) -> usize {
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
        Self {
            name: name.into(),
            ty,
            default: default.into(),
        }
    }
}

const MAX_FIELDS: usize = 256;
const MAX_NAME_BYTES: usize = 200;
const MAX_LIST_DEPTH: usize = 8;

/// The value of any run-time component: a `Value::Struct`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Record(Value);

impl Component for Record {
    type Tracking = Untracked;

    fn name() -> Cow<'static, str> {
        Cow::Borrowed("a run-time component")
    }
}

impl Record {
    pub fn default_value(fields: &[FieldDefinition]) -> Value {
        Value::fields(
            fields
                .iter()
                .map(|field| (field.name.clone(), field.default.clone())),
        )
    }

    /// Fields that are left out get their defaults.
    pub fn read(fields: &[FieldDefinition], source: Source<'_>) -> Result<Self, ValueError> {
        let value = match source {
            Source::Tree(value) => value,
            Source::Ron(_) => &read_as(source)?,
        };
        let given = match value {
            Value::Struct(given) => &given[..],
            Value::Unit => &[],
            other => {
                return Err(ValueError::new(format_args!(
                    "expected fields by name, found {other}"
                )));
            }
        };
        let mut record = Self::default_value(fields);
        for (name, value) in given {
            let known = fields.iter().map(|field| &*field.name);
            let found = fields
                .iter()
                .find(|field| field.name == *name)
                .zip(record.get_mut(name));
            let (field, slot) =
                found.ok_or_else(|| ValueError::unknown("field", name, known).within(name))?;
            *slot = field
                .ty
                .conform(value)
                .map_err(|error| error.within(name))?;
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

    fn refit(&mut self, fields: &[FieldDefinition]) {
        self.0 = Value::fields(fields.iter().map(|field| {
            let kept = self
                .0
                .get(&field.name)
                .and_then(|old| field.ty.conform(old).ok());
            (
                field.name.clone(),
                kept.unwrap_or_else(|| field.default.clone()),
            )
        }));
    }
}

impl ComponentType {
    /// A new component type. It lives in a sparse set like any other, and goes into snapshots and
    /// saves. Its name is its identity.
    ///
    /// ```
    /// use ecs_core::{ComponentType, FieldDefinition, FieldType, Value, World};
    ///
    /// let mana = ComponentType::define("Mana", [
    ///     FieldDefinition::new("points", FieldType::Int, 10),
    ///     FieldDefinition::new("school", FieldType::String, "fire"),
    /// ])?;
    ///
    /// let mut world = World::new();
    /// world.register_type(&mana)?;
    /// let witch = world.spawn(mana.make(Value::fields([("points", 30)]))?);
    ///
    /// assert_eq!(world.find("Mana")?, [witch]);
    /// assert_eq!(world.get_field(witch, "Mana", "school")?, "fire".into());
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a name is empty, is over 200 bytes or has a character that filters or paths use; if a field
    /// comes twice or its default does not fit; or beyond 256 fields, or lists nested 8 deep.
    pub fn define(name: &str, fields: impl IntoIterator<Item = FieldDefinition>) -> Result<Self> {
        let fields = checked(name, fields.into_iter()).map_err(|error| error.in_type(name))?;
        let mut description =
            Description::<Record>::default()
                .save()
                .erasable()
                .amend(|reflection| {
                    reflection.to_value = |record| {
                        Ok(record
                            .downcast_ref()
                            .map_or(Value::Unit, |Record(value)| value.clone()))
                    };
                    reflection.fields = Some(fields);
                    reflection.component = Some(RUNTIME_OPS);
                });
        description.info.is_runtime = true;
        Ok(Self(description.finish(name.to_owned().into())))
    }
}

fn checked(
    name: &str,
    fields: impl Iterator<Item = FieldDefinition>,
) -> Result<Vec<FieldDefinition>, ValueError> {
    let is_reserved = |character: char| character.is_control() || "&|!()".contains(character);
    if name.is_empty()
        || name.len() > MAX_NAME_BYTES
        || name.trim() != name
        || name.contains(is_reserved)
    {
        return Err(ValueError::new(format_args!(
            "a component's name is 1 to {MAX_NAME_BYTES} bytes of visible text, with none of `&|!()`"
        )));
    }
    let mut checked: Vec<FieldDefinition> = Vec::new();
    for field in fields {
        let name = &field.name;
        let is_word = name
            .chars()
            .all(|character| character.is_alphanumeric() || character == '_');
        let problem = if checked.len() == MAX_FIELDS {
            format!("a component can have at most {MAX_FIELDS} fields")
        } else if !is_word
            || name.len() > MAX_NAME_BYTES
            || name.chars().next().is_none_or(char::is_numeric)
        {
            format!(
                "a field's name is 1 to {MAX_NAME_BYTES} bytes of letters, digits and `_`, with no digit first"
            )
        } else if checked.iter().any(|earlier| earlier.name == *name) {
            "this field is defined twice".into()
        } else if field.ty.depth() > MAX_LIST_DEPTH {
            format!("lists can be nested at most {MAX_LIST_DEPTH} deep")
        } else {
            let default = field
                .ty
                .conform(&field.default)
                .map_err(|error| error.within(name))?;
            checked.push(FieldDefinition { default, ..field });
            continue;
        };
        return Err(ValueError::new(problem).within(name));
    }
    Ok(checked)
}

const RUNTIME_OPS: ComponentOps = ComponentOps {
    register: redefine,
    insert: |inserter, info, value| {
        if let Ok(record) = value.downcast::<Record>() {
            inserter
                .queue
                .insert_runtime(inserter.entity, info, *record);
        }
    },
    insert_with: |inserter, info, make| {
        inserter.insert_runtime_with(info, |resources| make(resources).map(unbox::<Record>));
    },
    remove: |commands, info, entity| {
        if commands.is_alive(entity) {
            commands.queue.remove_runtime::<Record>(entity, info);
        }
    },
    will_have: |commands, info, entity| {
        commands.is_alive(entity)
            && commands
                .queue
                .will_have_runtime(commands.storage, entity, info)
    },
};

fn redefine(storage: &mut Storage, info: &Arc<TypeInfo>) {
    let id = storage.register_like(&SparseSet::described::<Record>(info.clone()));
    let fields = info
        .reflection()
        .and_then(|reflection| reflection.fields.as_deref())
        .unwrap_or_default();
    storage.redefine(id, info, |record: &mut Record| record.refit(fields));
}
