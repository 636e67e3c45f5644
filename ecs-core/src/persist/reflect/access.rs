//! Reading, writing, inserting and removing components by name.

use std::any::Any;

use super::filter_text::parse_filter;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::filter::Lens;
use crate::persist::value::Value;
use crate::storage::{Mark, SparseSet};
use crate::world::{Commands, Pools, SerialSystem, World};

const KIND: &str = "component";

impl<'w> Lens<'w> {
    fn find_value(self, entity: Entity, component: &str) -> Result<(&'w SparseSet, *mut dyn Any)> {
        let set = self.storage.set(self.storage.lookup(component)?);
        set.type_info().require_reflection(KIND)?;
        if !self.storage.records().contains(entity) {
            return Err(Error::NoSuchEntity { entity });
        }
        let value = set.any_value(entity.index());
        Ok((
            set,
            value.ok_or_else(|| Error::MissingComponent {
                entity,
                component: component.into(),
            })?,
        ))
    }

    /// # Safety
    /// Nothing writes the component meanwhile.
    unsafe fn get_field(self, entity: Entity, component: &str, field: &str) -> Result<Value> {
        let (set, value) = self.find_value(entity, component)?;
        // SAFETY: the caller's promise.
        let mut value = set.type_info().value_of(KIND, unsafe { &*value })?;
        let part = value
            .find_mut(field)
            .map_err(|error| error.in_type(&set.type_info().name))?;
        Ok(std::mem::replace(part, Value::Unit))
    }

    /// # Safety
    /// Nothing else reaches the component meanwhile.
    unsafe fn set_field(
        self,
        entity: Entity,
        component: &str,
        field: &str,
        patch: Value,
    ) -> Result {
        let (set, value) = self.find_value(entity, component)?;
        // SAFETY: the caller's promise.
        let (info, value) = (set.type_info(), unsafe { &mut *value });
        let mut new = info.patched(KIND, value, field, patch)?;
        (info.require_reflection(KIND)?.swap)(value, &mut *new);
        Mark {
            changes: &set.changes,
            writer: self.system,
            index: entity.index(),
        }
        .record(1);
        Ok(())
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
            // SAFETY: `&self` keeps out every writer.
            unsafe { self.lens().get_field(entity, component, field) }
        }

        /// [Overrides](Value::merge) the part of a component at a path; with `""`, the whole.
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
            let value = value.into();
            // SAFETY: `&mut self` keeps out everything else.
            unsafe { self.lens().set_field(entity, component, field, value) }
        }

        /// Whether the entity has the component with this stable name.
        pub fn has_by_name(&self, entity: Entity, component: &str) -> bool {
            let storage = self.lens().storage;
            storage.records().contains(entity)
                && storage
                    .lookup(component)
                    .is_ok_and(|id| storage.set(id).index().bits().contains(entity.index()))
        }

        /// The entities that match a filter written as text, such as `Mana & (Orc | Troll) & !Dead`,
        /// in ascending index. It may name Rust types and run-time types alike.
        ///
        /// # Errors
        /// If the text cannot be read, or names an unknown type.
        pub fn find(&self, filter: &str) -> Result<Vec<Entity>> {
            let storage = self.lens().storage;
            Ok(parse_filter(filter, storage)?.entities(storage).collect())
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
