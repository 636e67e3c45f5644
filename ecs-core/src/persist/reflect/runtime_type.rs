//! Component types that are defined while the game runs.

use std::sync::Arc;

use super::component_type::ComponentType;
use super::ops::ComponentOps;
use super::runtime_value::{FieldDefinition, RuntimeValue};
use super::shape::Shape;
use crate::error::Result;
use crate::persist::value::{Value, ValueError, write_fields};
use crate::storage::{Description, SparseSet, Storage, TypeInfo};

const MAX_FIELDS: usize = 256;
const MAX_NAME_BYTES: usize = 200;
const MAX_LIST_DEPTH: usize = 8;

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
        let saved = Description::<RuntimeValue>::default()
            .save()
            .in_pages(None, true);
        let mut description = saved.amend(|reflection| {
            reflection.to_value = |record| match record.downcast_ref() {
                Some(RuntimeValue(value)) => Ok(value.clone()),
                None => Ok(Value::Unit),
            };
            reflection.to_marked_value = reflection.to_value;
            reflection.sum = |mut digest, record| {
                digest.value(&record.downcast_ref::<RuntimeValue>()?.0);
                Some(digest)
            };
            reflection.to_block = |record, writer| match record.downcast_ref() {
                Some(RuntimeValue(Value::Struct(fields))) => write_fields(writer, fields),
                _ => write_fields(writer, &[]),
            };
            reflection.shape = Shape::of_fields(&fields);
            reflection.fields = Some(fields);
            let mut ops = ComponentOps::of::<RuntimeValue>();
            ops.register = redefine;
            reflection.component = Some(ops);
        });
        description.info.is_runtime = true;
        description.info.ids.is_trusted = true;
        description.info.ids.map = |record, map| {
            if let Some(RuntimeValue(value)) = record.downcast_mut() {
                value.visit_entities(&mut |entity| *entity = map(*entity));
            }
        };
        Ok(Self(description.finish(name.to_owned().into())))
    }
}

fn checked(
    name: &str,
    fields: impl Iterator<Item = FieldDefinition>,
) -> Result<Vec<FieldDefinition>, ValueError> {
    let is_reserved = |character: char| character.is_control() || "&|!()".contains(character);
    let has_valid_length = |name: &str| (1..=MAX_NAME_BYTES).contains(&name.len());
    if !has_valid_length(name) || name.trim() != name || name.contains(is_reserved) {
        return Err(ValueError::new(format_args!(
            "a component's name is 1 to {MAX_NAME_BYTES} bytes of visible text, with none of `&|!()`"
        )));
    }
    let mut checked: Vec<FieldDefinition> = Vec::new();
    for field in fields {
        let name = &field.name;
        let is_word = name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let problem = if checked.len() == MAX_FIELDS {
            format!("a component can have at most {MAX_FIELDS} fields")
        } else if !has_valid_length(name) || !is_word || name.starts_with(char::is_numeric) {
            format!(
                "a field's name is 1 to {MAX_NAME_BYTES} bytes of letters, digits and `_`, with no digit first"
            )
        } else if checked.iter().any(|earlier| earlier.name == *name) {
            "this field is defined twice".into()
        } else if field.ty.depth() > MAX_LIST_DEPTH {
            format!("lists can be nested at most {MAX_LIST_DEPTH} deep")
        } else {
            let default = field.ty.conform(&field.default);
            let default = default.map_err(|error| error.within(name))?;
            checked.push(FieldDefinition { default, ..field });
            continue;
        };
        return Err(ValueError::new(problem).within(name));
    }
    Ok(checked)
}

fn redefine(storage: &mut Storage, info: &Arc<TypeInfo>) {
    let id = storage.register_like(&SparseSet::described::<RuntimeValue>(info.clone()));
    let fields = info.reflection().and_then(|it| it.fields.as_deref());
    let fields = fields.unwrap_or_default();
    storage.redefine(id, info, |record: &mut RuntimeValue| record.refit(fields));
}
