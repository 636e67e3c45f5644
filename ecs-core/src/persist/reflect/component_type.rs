//! Component types and components as values.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::edit::FieldEdit;
use super::field_tree::FieldTree;
use super::ops::{ComponentOps, unbox};
use super::resources::type_named;
use super::runtime_value::{FieldDefinition, RuntimeValue};
use super::shape::Shape;
use super::source::Source;
use crate::change::{Bundle, Commands, Inserter};
use crate::entity::{Entity, EntityKind};
use crate::error::{Error, Origin, Result};
use crate::persist::value::{Value, is_within};
use crate::resource::Resources;
use crate::storage::{
    AnyBox, Component, ComponentId, ComponentInfo, Persistence, Storage, TypeInfo,
};
use crate::world::World;

const KIND: &str = "component";

/// A component type as a value: a Rust type, or one [defined](Self::define) at run time. It belongs to
/// no world, and is cheap to clone.
///
/// A Rust type can be read and written through it if it is `#[component(save)]` or
/// `#[component(reflect)]`.
#[derive(Clone)]
pub struct ComponentType(pub(crate) Arc<TypeInfo>);

impl ComponentType {
    /// That of a Rust type.
    pub fn of<T: Component>() -> Self {
        Self(T::describe().finish(T::name()))
    }

    /// The stable name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The earlier names by which files may know it.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        let aliases = self.0.reflection().into_iter().flat_map(|it| &it.aliases);
        aliases.map(String::as_str)
    }

    /// What snapshots and saves do with it.
    pub fn persistence(&self) -> Persistence {
        self.0.persistence
    }

    /// What it adds to the kind of its entity, as [`EntityKind::of`] gives for a Rust type.
    pub fn entity_kind(&self) -> EntityKind {
        self.0.kind
    }

    /// Whether its values can be read and written as a [`Value`].
    pub fn is_reflected(&self) -> bool {
        self.0.reflection().is_some()
    }

    /// The fields of a type that was defined at run time.
    pub fn fields(&self) -> Option<&[FieldDefinition]> {
        self.0.reflection()?.fields.as_deref()
    }

    /// Its default, if it is reflected and has one.
    pub fn default_value(&self) -> Option<Value> {
        if let Some(fields) = self.fields() {
            return Some(RuntimeValue::default_value(fields));
        }
        let default = self.0.reflection()?.default?();
        self.0.value_of(KIND, &*default).ok()
    }

    /// A component from a tree of values. If the type has a default, that fills in the fields that
    /// are left out.
    ///
    /// # Errors
    /// If the type is not reflected, or a field is missing, unknown or of the wrong kind.
    pub fn make(&self, value: impl Into<Value>) -> Result<AnyComponent> {
        let (default, patch) = match (self.default_value(), value.into()) {
            (Some(default), Value::Unit) => return self.make_whole(&default),
            (Some(default), patch) => (default, patch),
            (None, whole) => return self.make_whole(&whole),
        };
        let default = match self.0.reflection().and_then(|it| it.default) {
            Some(make) => make(),
            None => self.0.instance_of(KIND, &default)?,
        };
        let value = self.0.patched(KIND, &*default, "", patch)?;
        let ty = self.clone();
        Ok(AnyComponent { ty, value })
    }

    /// Like [`make`](Self::make), from a value that has every field.
    ///
    /// # Errors
    /// As for `make`.
    pub fn make_whole(&self, value: &Value) -> Result<AnyComponent> {
        let (ty, value) = (self.clone(), self.0.checked_instance(KIND, value)?);
        Ok(AnyComponent { ty, value })
    }

    /// What each of the type's migrations makes of a value of an earlier version, or why it cannot
    /// read it. They come in the order in which they are declared.
    #[doc(hidden)]
    pub fn migrations<'a>(
        &'a self,
        earlier: &'a Value,
    ) -> impl Iterator<Item = Result<AnyComponent>> {
        let all = self
            .0
            .reflection()
            .into_iter()
            .flat_map(|it| it.migrations.iter().map(move |(version, _)| (*version, it)));
        all.map(move |(version, reflection)| {
            match reflection.read(version, Source::Tree(earlier)) {
                Ok(value) => Ok(AnyComponent {
                    ty: self.clone(),
                    value,
                }),
                Err(error) => Err(error.in_type(self.name())),
            }
        })
    }

    /// What its values can hold.
    pub fn shape(&self) -> Shape {
        self.0.shape()
    }

    /// A component of this type, field by field.
    ///
    /// # Errors
    /// If the type is not reflected or is not `T`, or if its `Serialize` fails.
    pub fn field_tree<T: Component>(&self, component: &T) -> Result<FieldTree> {
        if self.0.rust_type() != TypeId::of::<T>() {
            let (name, other) = (self.name(), T::name());
            return Err(Error::custom(format!("a `{other}` is not a `{name}`")));
        }
        FieldTree::new(&self.0, KIND, component)
    }

    /// The [paths](FieldTree::resolve) of what lies at these addresses within `component`. So a
    /// reference to a field tells its name in files, whatever serde's attributes or a `Deref` do.
    ///
    /// A flattened field has a path for each of its own. One that serde does not write from where it
    /// lies has none.
    #[doc(hidden)]
    pub fn paths_at<T: Component>(&self, component: &T, addresses: Range<usize>) -> Vec<String> {
        let (Ok(tree), Some(reflection)) = (self.field_tree(component), self.0.reflection()) else {
            return Vec::new();
        };
        let mut paths: Vec<String> = Vec::new();
        for part in (reflection.survey)(component) {
            let Range { start, end } = part.addresses;
            let is_inside = addresses.start <= start && start < end && end <= addresses.end;
            if is_inside
                && !part.path.is_empty()
                && !paths.iter().any(|it| is_within(&part.path, it))
            {
                paths.push(part.path);
            }
        }
        paths
            .iter()
            .filter_map(|it| tree.resolve(it).ok())
            .collect()
    }

    fn ops(&self) -> Result<ComponentOps> {
        let ops = self.0.require_reflection(KIND)?.component;
        ops.ok_or_else(|| Error::NotReflected {
            kind: KIND,
            name: self.name().into(),
            origin: Origin::NONE,
        })
    }
}

impl Eq for ComponentType {}

/// Run-time types are equal if their names are.
impl PartialEq for ComponentType {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same_type(&other.0)
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ComponentType").field(&self.name()).finish()
    }
}

impl ComponentInfo<'_> {
    /// Its type, as a value.
    pub fn component_type(self) -> ComponentType {
        ComponentType(self.0.type_info().clone())
    }
}

/// A component of a type that is known only at run time. It is a [`Bundle`].
pub struct AnyComponent {
    pub(crate) ty: ComponentType,
    pub(crate) value: AnyBox,
}

impl AnyComponent {
    /// Erases a Rust value's type.
    ///
    /// # Errors
    /// If the type is not reflected.
    pub fn new<T: Component>(value: T) -> Result<Self> {
        let (ty, value) = (ComponentType::of::<T>(), Box::new(value));
        ty.ops().map(|_| Self { ty, value })
    }

    /// Its type.
    pub fn component_type(&self) -> &ComponentType {
        &self.ty
    }

    /// Its tree of values.
    ///
    /// # Errors
    /// If the type's `Serialize` fails.
    pub fn value(&self) -> Result<Value> {
        self.ty.0.value_of(KIND, &*self.value)
    }

    /// Its value, field by field.
    ///
    /// # Errors
    /// If the type's `Serialize` fails.
    pub fn field_tree(&self) -> Result<FieldTree> {
        FieldTree::new(&self.ty.0, KIND, &*self.value)
    }

    /// The Rust value, if it is a `T`.
    pub fn downcast_ref<T: Component>(&self) -> Option<&T> {
        self.value.downcast_ref()
    }

    /// Takes out the Rust value.
    ///
    /// # Errors
    /// Gives itself back if it is not a `T`.
    pub fn downcast<T: Component>(self) -> Result<T, Self> {
        if self.value.is::<T>() {
            Ok(unbox(self.value))
        } else {
            Err(self)
        }
    }

    /// A copy: by `Clone` if the type is `copy` or `save`, and otherwise through its tree.
    ///
    /// # Errors
    /// If that fails.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = None;
        if let Some(copier) = self.ty.0.copier() {
            (copier.clone_into)(&*self.value as &dyn Any, &mut copy);
        }
        let ty = self.ty.clone();
        match copy {
            Some(value) => Ok(Self { ty, value }),
            None => ty.make_whole(&self.value()?),
        }
    }
}

impl FieldEdit<'_> {
    /// The component with the changes. Fields that serde skips are back at their defaults.
    ///
    /// # Errors
    /// If a value does not fit, or if anything would not come out as it was given or as it was: a key
    /// that the type ignores, or a variant of an untagged enum that reads as another.
    pub fn finish(self) -> Result<AnyComponent> {
        let ty = ComponentType(self.type_info().clone());
        ty.ops()?;
        self.instance().map(|value| AnyComponent { ty, value })
    }
}

impl Bundle for AnyComponent {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        if let Ok(ops) = self.ty.ops() {
            (ops.insert)(entity, &self.ty.0, self.value);
        }
    }

    fn entity_kind_of(component: &Self) -> EntityKind {
        component.ty.entity_kind()
    }
}

impl Inserter<'_> {
    /// Like [`insert_with`](Self::insert_with), for a type that is known only at run time. The
    /// factory gives a value that has every field.
    pub fn insert_type_with(
        &mut self,
        ty: &ComponentType,
        factory: impl FnOnce(&mut Resources) -> Result<Value> + Send + 'static,
    ) {
        let info = ty.0.clone();
        let make = move |resources: &mut Resources| info.instance_of(KIND, &factory(resources)?);
        match ty.ops() {
            Ok(ops) => (ops.insert_with)(self, &ty.0, Box::new(make)),
            Err(error) => self.route.queue.errors.report(error),
        }
    }
}

impl fmt::Debug for AnyComponent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Ok(value) => write!(f, "{} {value}", self.ty.name()),
            Err(error) => write!(f, "{} {error}", self.ty.name()),
        }
    }
}

impl Storage {
    /// The component with this stable name, or else with this alias.
    pub(crate) fn lookup(&self, name: &str) -> Result<ComponentId> {
        if let [id] = *self.named(name) {
            return Ok(id);
        }
        let info = type_named(KIND, name, self.infos().map(|it| it.0.type_info()))?;
        Ok(self.find(info).expect("each set is found by its own type"))
    }

    pub(crate) fn component_type(&self, name: &str) -> Result<ComponentType> {
        Ok(self.set(self.lookup(name)?).info().component_type())
    }
}

impl World {
    /// The component type with this stable name or alias. [`components`](Self::components) lists all.
    ///
    /// # Errors
    /// If the world knows none, or more than one.
    pub fn component_type(&self, name: &str) -> Result<ComponentType> {
        self.sim().components.component_type(name)
    }

    /// Makes a reflected type known, as [`register`](Self::register) does.
    ///
    /// A run-time type replaces an earlier definition of the same name. Existing values keep the
    /// fields that still fit, and get the defaults of the others.
    ///
    /// # Errors
    /// If the type is not reflected, or if another type has its name.
    pub fn register_type(&mut self, ty: &ComponentType) -> Result {
        let ops = ty.ops()?;
        let storage = &self.sim().components;
        let same = storage.find(&ty.0);
        if storage.named(ty.name()).iter().any(|&id| Some(id) != same) {
            return Err(Error::duplicate_name(KIND, ty.name()));
        }
        self.settle();
        (ops.register)(&mut self.parts().sim.components, &ty.0);
        Ok(())
    }
}

impl Commands<'_> {
    /// As [`World::component_type`].
    ///
    /// # Errors
    /// If the world knows no such type, or more than one.
    pub fn component_type(&self, name: &str) -> Result<ComponentType> {
        self.storage.component_type(name)
    }

    /// Like [`remove`](Self::remove), for a type that is known only at run time.
    ///
    /// # Errors
    /// If the type is not reflected.
    pub fn remove_type(&mut self, entity: Entity, ty: &ComponentType) -> Result {
        (ty.ops()?.remove)(self, &ty.0, entity);
        Ok(())
    }

    /// Like [`will_have`](Self::will_have), for a type that is known only at run time.
    ///
    /// # Errors
    /// If the type is not reflected.
    pub fn will_have_type(&self, entity: Entity, ty: &ComponentType) -> Result<bool> {
        Ok((ty.ops()?.will_have)(self, &ty.0, entity))
    }
}
