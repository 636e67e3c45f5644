//! Resources by name.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::field_tree::FieldTree;
use super::shape::Shape;
use crate::error::{Error, Origin, Result};
use crate::persist::value::{Value, nearest};
use crate::storage::{Persistence, TypeInfo};
use crate::util::sort_by_name;
use crate::world::World;

const KIND: &str = "resource";

/// One resource of one world.
#[derive(Clone, Copy)]
pub struct ResourceInfo<'w> {
    info: &'w Arc<TypeInfo>,
    value: &'w dyn Any,
}

impl<'w> ResourceInfo<'w> {
    /// Its stable name.
    pub fn name(self) -> &'w str {
        &self.info.name
    }

    /// What snapshots and saves do with it.
    pub fn persistence(self) -> Persistence {
        self.info.persistence
    }

    /// Whether it can be read and written as a [`Value`].
    pub fn is_reflected(self) -> bool {
        self.info.reflection().is_some()
    }

    /// Its tree of values.
    ///
    /// # Errors
    /// If it is not reflected.
    pub fn value(self) -> Result<Value> {
        self.info.value_of(KIND, self.value)
    }

    /// Its value, field by field.
    ///
    /// # Errors
    /// If it is not reflected.
    pub fn field_tree(self) -> Result<FieldTree> {
        FieldTree::new(self.info, KIND, self.value)
    }

    /// What it can hold.
    pub fn shape(self) -> Shape {
        self.info.shape()
    }
}

impl fmt::Debug for ResourceInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ResourceInfo").field(&self.name()).finish()
    }
}

/// The one type that has this stable name, or else this alias.
pub(crate) fn type_named<'a>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = &'a Arc<TypeInfo>>,
) -> Result<&'a Arc<TypeInfo>> {
    let known: Vec<_> = known.collect();
    let by_name = known.iter().any(|info| info.name == name);
    let mut found = known.iter().filter(|info| match by_name {
        true => info.name == name,
        false => info.has_alias(name),
    });
    match (found.next(), found.next()) {
        (Some(info), None) => Ok(info),
        (Some(_), Some(_)) => Err(Error::duplicate_name(kind, name)),
        (None, _) => Err(Error::UnknownType {
            kind,
            name: name.into(),
            nearest: nearest(name, known.iter().map(|info| &*info.name)),
            origin: Origin::NONE,
        }),
    }
}

impl World {
    /// The resources and locals that the world has, sorted by name.
    pub fn resources(&self) -> Vec<ResourceInfo<'_>> {
        let present = self.sim().resources.present();
        let infos = present.map(|(info, value)| ResourceInfo { info, value });
        let mut resources: Vec<_> = infos.collect();
        sort_by_name(&mut resources, |it| it.name());
        resources
    }

    /// The resource with this stable name or alias.
    ///
    /// # Errors
    /// If the type is unknown, or the world has no value of it.
    pub fn resource_by_name(&self, name: &str) -> Result<ResourceInfo<'_>> {
        let resources = &self.sim().resources;
        let info = type_named(KIND, name, resources.types())?;
        let found = resources.present().find(|(it, _)| it.is_same_type(info));
        let (info, value) = found.ok_or_else(|| Error::missing_resource(name))?;
        Ok(ResourceInfo { info, value })
    }

    /// Like [`set_field`](Self::set_field), for a resource.
    ///
    /// # Errors
    /// If the resource is missing or not reflected, or the value does not fit. Nothing has changed
    /// then.
    pub fn set_resource_field(
        &mut self,
        resource: &str,
        field: &str,
        value: impl Into<Value>,
    ) -> Result {
        let ResourceInfo { info, value: old } = self.resource_by_name(resource)?;
        let (new, info) = (info.patched(KIND, old, field, value.into())?, info.clone());
        self.parts().sim.resources.replace(&info, Some(new));
        Ok(())
    }
}
