//! Reading, writing, inserting and removing components by name.

use std::any::Any;
use std::mem;
use std::sync::Arc;

use super::field_tree::FieldTree;
use super::filter_text::parse_filter;
use crate::change::Commands;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::filter::Reader;
use crate::persist::value::Value;
use crate::storage::{ComponentId, TypeInfo};
use crate::system::{Pools, SerialSystem};
use crate::world::World;

const KIND: &str = "component";

type Found<'w> = (ComponentId, &'w Arc<TypeInfo>, &'w dyn Any);

impl<'w> Reader<'w> {
    fn find_value(self, entity: Entity, component: &str) -> Result<Found<'w>> {
        let storage = self.view().storage;
        let id = storage.lookup(component)?;
        let set = storage.set(id);
        set.type_info().require_reflection(KIND)?;
        let (half, index) =
            (self.view().resident(entity)).ok_or_else(|| self.view().not_found(entity))?;
        let Some(value) = half.set(id).any(index) else {
            let component = component.into();
            return Err(Error::MissingComponent {
                entity,
                component,
                origin: Origin::NONE,
            });
        };
        Ok((id, set.type_info(), value))
    }
}

/// As `component_access`, by name.
macro_rules! access_by_name {
    () => {
        /// A component by its stable name, as a tree of values.
        ///
        /// # Errors
        /// If the type is unknown or not reflected, or the entity is gone or lacks it.
        pub fn get_by_name(&self, entity: Entity, component: &str) -> Result<Value> {
            self.get_field(entity, component, "")
        }

        /// The part of a component at a [path](Value::get) such as `stats.max`.
        ///
        /// # Errors
        /// As for [`get_by_name`](Self::get_by_name), and if there is no such field.
        pub fn get_field(&self, entity: Entity, component: &str, field: &str) -> Result<Value> {
            let (_, info, value) = self.reader().find_value(entity, component)?;
            match info.value_of(KIND, value)?.get_mut(field) {
                Some(part) => Ok(mem::replace(part, Value::Unit)),
                // It may be an alias, or a field that serde leaves out while it is empty.
                None => FieldTree::new(info, KIND, value)?.get(field),
            }
        }

        /// A component by its stable name, field by field.
        ///
        /// # Errors
        /// As for [`get_by_name`](Self::get_by_name).
        pub fn field_tree(&self, entity: Entity, component: &str) -> Result<FieldTree> {
            let (_, info, value) = self.reader().find_value(entity, component)?;
            FieldTree::new(info, KIND, value)
        }

        /// [Overrides](crate::FieldEdit::merge) the part of a component at a path; with `""`, the whole.
        ///
        /// The component is rebuilt from its tree, so fields that serde skips go back to their
        /// defaults.
        ///
        /// # Errors
        /// As for [`get_field`](Self::get_field), and if the value does not fit. Nothing has changed
        /// then.
        pub fn set_field(
            &mut self,
            entity: Entity,
            component: &str,
            field: &str,
            value: impl Into<Value>,
        ) -> Result {
            let patch = value.into();
            let (id, info, old) = self.reader().find_value(entity, component)?;
            let mut new = info.patched(KIND, old, field, patch)?;
            let swap = info.require_reflection(KIND)?.swap;
            if let Some(old) = self.writer().any_mut(id, entity) {
                swap(old, &mut *new);
            }
            Ok(())
        }

        /// Whether the entity has the component with this stable name.
        pub fn has_by_name(&self, entity: Entity, component: &str) -> bool {
            let view = self.reader().view();
            let has = |id| view.storage.is_present(id, entity.index());
            view.resident(entity).is_some() && view.storage.lookup(component).is_ok_and(has)
        }

        /// The entities that match a filter written as text, such as `Mana & (Orc | Troll) & !Dead`,
        /// in ascending index. It may name Rust types and run-time types alike.
        ///
        /// # Errors
        /// If the text cannot be read, or names an unknown type.
        pub fn find(&self, filter: &str) -> Result<Vec<Entity>> {
            let (storage, system) = (self.reader().view().storage, self.reader().view().system);
            let expr = parse_filter(filter, storage)?;
            let expr = expr.hiding(!expr.names_disabled(storage), storage);
            Ok(expr.entities(storage, system).collect())
        }
    };
}

impl<S: SerialSystem> Pools<'_, S> {
    access_by_name!();
}

impl World {
    access_by_name!();

    /// Adds or replaces a component by its stable name. See
    /// [`ComponentType::make`](crate::ComponentType::make) for the value.
    ///
    /// # Errors
    /// If the type is unknown or not reflected, the value does not fit, or the entity is not alive.
    pub fn insert_by_name(
        &mut self,
        entity: Entity,
        component: &str,
        value: impl Into<Value>,
    ) -> Result {
        self.insert(entity, self.component_type(component)?.make(value)?)
    }

    /// Removes a component by its stable name, if the entity has it.
    ///
    /// # Errors
    /// If the type is unknown or not reflected, or the entity is not alive.
    pub fn remove_by_name(&mut self, entity: Entity, component: &str) -> Result {
        self.require_alive(entity)?;
        self.apply(|commands| commands.remove_by_name(entity, component))
    }
}

impl Commands<'_> {
    /// Queues [`World::insert_by_name`].
    ///
    /// # Errors
    /// If the type is unknown or not reflected, or the value does not fit.
    pub fn insert_by_name(
        &mut self,
        entity: Entity,
        component: &str,
        value: impl Into<Value>,
    ) -> Result {
        self.insert(entity, self.component_type(component)?.make(value)?);
        Ok(())
    }

    /// Queues [`World::remove_by_name`].
    ///
    /// # Errors
    /// If the type is unknown or not reflected.
    pub fn remove_by_name(&mut self, entity: Entity, component: &str) -> Result {
        self.remove_type(entity, &self.component_type(component)?)
    }
}
