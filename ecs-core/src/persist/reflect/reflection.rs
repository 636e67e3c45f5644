//! What `save` and `reflect` add to a type's description.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::batches::Batches;
use super::declared::Declared;
use super::ops::ComponentOps;
use super::prints::Prints;
use super::runtime_value::{FieldDefinition, RuntimeValue};
use super::shape::Shape;
use super::source::{Fresh, Source, read_as, write_ron};
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::persist::value::{
    Digest, Form, Part, Unread, UnreadField, Value, ValueError, Writer, refuse_view,
    settle_buffered_sets, sum, survey, to_marked_value, to_value, write_value,
};
use crate::storage::{AnyBox, Component, Description, Persistence, SparseSet, TypeInfo, swap_any};

type Take<'a> = &'a mut dyn FnMut(&mut dyn Fresh) -> Result<(), ValueError>;
pub(super) type Read = fn(&Source<'_>, &Unread, Take<'_>) -> Result<(), ValueError>;
type Write<T> = fn(&dyn Any) -> Result<T, ValueError>;

pub(crate) struct Reflection {
    pub version: u32,
    pub aliases: Vec<String>,
    pub(super) to_value: Write<Value>,
    pub(super) to_marked_value: Write<Value>,
    /// The digest after a value, unless that takes its tree.
    pub(super) sum: fn(Digest, &dyn Any) -> Option<Digest>,
    to_ron: Write<String>,
    pub(super) to_block: fn(&dyn Any, &mut Writer) -> Result<(), ValueError>,
    pub(super) read: Read,
    pub form: fn(&dyn Any, &mut [UnreadField]) -> Option<Form>,
    pub prints: Prints,
    /// For a saved component that is a Rust type.
    pub batches: Option<Batches>,
    pub(super) migrations: Vec<(u32, Read)>,
    pub(super) shape: Shape,
    pub(super) survey: fn(&dyn Any) -> Vec<Part>,
    pub(super) swap: fn(&mut dyn Any, &mut dyn Any),
    pub(super) default: Option<fn() -> AnyBox>,
    /// For a run-time component, whose values are `RuntimeValue`s.
    pub(super) fields: Option<Vec<FieldDefinition>>,
    pub(super) component: Option<ComponentOps>,
}

fn typed<T: Any>(value: &dyn Any) -> &T {
    let value = value.downcast_ref();
    value.expect("a type is reflected by its own functions")
}

/// None if the value cannot be written.
fn written_ids(info: &TypeInfo, value: &dyn Any) -> Vec<Entity> {
    let mut ids = Vec::new();
    if let Ok(mut tree) = info.value_of("type", value) {
        tree.visit_entities(&mut |entity| ids.push(*entity));
    }
    ids.sort_unstable();
    ids
}

impl TypeInfo {
    pub(crate) fn reflection(&self) -> Option<&Reflection> {
        self.reflection.as_ref()?.downcast_ref()
    }

    fn reflection_mut(&mut self) -> Option<&mut Reflection> {
        self.reflection.as_mut()?.downcast_mut()
    }

    pub(super) fn shape(&self) -> Shape {
        let shape = self.reflection().map(|it| it.shape.clone());
        shape.unwrap_or_default()
    }

    pub(crate) fn require_reflection(&self, kind: &'static str) -> Result<&Reflection> {
        let name = || self.name.to_string();
        let missing = || Error::NotReflected {
            kind,
            name: name(),
            origin: Origin::NONE,
        };
        self.reflection().ok_or_else(missing)
    }

    pub(crate) fn require_saved(&self, kind: &'static str) -> Result<&Reflection> {
        let name = || self.name.to_string();
        match (self.persistence, self.reflection()) {
            (Persistence::Saved, Some(reflection)) => Ok(reflection),
            (Persistence::Undeclared, _) => Err(Error::Undeclared {
                kind,
                name: name(),
                origin: Origin::NONE,
            }),
            _ => Err(Error::NotSaved {
                kind,
                name: name(),
                origin: Origin::NONE,
            }),
        }
    }

    pub(crate) fn value_of(&self, kind: &'static str, value: &dyn Any) -> Result<Value> {
        self.write(kind, value, |reflection| reflection.to_value)
    }

    /// Like `value_of`, for checksums and diffs, in which the order of a hash set must never show.
    pub(crate) fn fact_of(&self, kind: &'static str, value: &dyn Any) -> Result<Value> {
        let mut tree = self.write(kind, value, |reflection| reflection.to_marked_value)?;
        settle_buffered_sets(&mut tree, |tree| {
            let instance = self.instance_of(kind, tree).ok()?;
            self.value_of(kind, &*instance).ok()
        });
        Ok(tree)
    }

    /// Adds a value as checksums do: all NaNs are one, and the order of maps and hash sets is lost.
    #[inline]
    pub(crate) fn add_to_digest(
        &self,
        kind: &'static str,
        value: &dyn Any,
        digest: &mut Digest,
    ) -> Result {
        let reflection = self.require_reflection(kind)?;
        let refitted = reflection.refitted(value);
        match (reflection.sum)(*digest, refitted.as_ref().map_or(value, |record| record)) {
            Some(after) => *digest = after,
            None => {
                let (mut tree, mut ids) = (self.fact_of(kind, value)?, Ok(()));
                tree.visit_entities(&mut |id| _ = refuse_view(*id).map_err(|it| ids = Err(it)));
                ids.map_err(|error| error.in_type(&self.name))?;
                digest.value(&tree);
            }
        }
        Ok(())
    }

    fn write<T>(
        &self,
        kind: &'static str,
        value: &dyn Any,
        writer: impl Fn(&Reflection) -> Write<T>,
    ) -> Result<T> {
        let reflection = self.require_reflection(kind)?;
        let refitted = reflection.refitted(value);
        writer(reflection)(refitted.as_ref().map_or(value, |record| record))
            .map_err(|error| error.in_type(&self.name))
    }

    pub(crate) fn instance_of(&self, kind: &'static str, value: &Value) -> Result<AnyBox> {
        let reflection = self.require_reflection(kind)?;
        let instance = reflection.read(reflection.version, Source::Tree(value));
        let instance = instance.or_else(|error| self.read_without_extras(value).ok_or(error));
        instance.map_err(|error| error.in_type(&self.name))
    }

    /// What stores a value in a set of this type. Only a reflected component has one.
    pub(crate) fn loader(&self) -> Option<fn(&mut SparseSet, u32, &mut dyn Fresh)> {
        Some(self.reflection()?.component?.load)
    }

    /// Whether a file that says `name` may mean this type.
    pub(crate) fn has_alias(&self, name: &str) -> bool {
        self.reflection()
            .is_some_and(|reflection| reflection.aliases.iter().any(|alias| alias == name))
    }
}

impl Reflection {
    /// A copy of a run-time component's value, if that was made for another definition.
    #[inline]
    fn refitted(&self, value: &dyn Any) -> Option<RuntimeValue> {
        let fields = self.fields.as_deref()?;
        value.downcast_ref::<RuntimeValue>()?.refitted(fields)
    }

    /// The value must be known to be within the limit on nesting.
    pub fn write_ron(&self, value: &dyn Any) -> Result<String, ValueError> {
        let refitted = self.refitted(value);
        (self.to_ron)(refitted.as_ref().map_or(value, |record| record))
    }

    #[inline]
    pub fn write_binary(&self, value: &dyn Any, writer: &mut Writer) -> Result<(), ValueError> {
        let refitted = self.refitted(value);
        (self.to_block)(refitted.as_ref().map_or(value, |record| record), writer)
    }
}

#[doc(hidden)]
impl<T: Any + Send + Sync> Description<T> {
    pub fn reflect(mut self) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        self.info.reflection = Some(Box::new(Reflection {
            version: 1,
            aliases: Vec::new(),
            to_value: |value| to_value(typed::<T>(value)),
            to_marked_value: |value| to_marked_value(typed::<T>(value)),
            sum: |digest, value| sum(digest, typed::<T>(value)).ok(),
            to_ron: |value| write_ron(&|ron| typed::<T>(value).serialize(ron)),
            to_block: |value, writer| write_value(writer, typed::<T>(value)),
            read: |source, unread, take| take(&mut Some(read_as::<T>(source, unread)?)),
            form: |value, unread| Form::of(typed::<T>(value), unread),
            prints: Prints::of::<T>(),
            batches: None,
            migrations: Vec::new(),
            shape: Shape::of::<T>(),
            survey: |value| survey(typed::<T>(value)),
            swap: swap_any::<T>,
            default: None,
            fields: None,
            component: None,
        }));
        self.info.ids.written = Some(written_ids);
        self
    }

    pub fn save(self) -> Self
    where
        T: Clone + Serialize + DeserializeOwned,
    {
        let mut description = self.copy().reflect();
        description.info.persistence = Persistence::Saved;
        description
    }

    pub(super) fn amend(mut self, change: impl FnOnce(&mut Reflection)) -> Self {
        self.info.reflection_mut().map(change);
        self
    }

    pub fn save_pages(self) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        self.amend(|reflection| {
            reflection.prints.page = Prints::of_page::<T>;
            reflection.batches = Some(Batches::of::<T>());
        })
    }

    pub fn component(self) -> Self
    where
        T: Component,
    {
        self.amend(|reflection| reflection.component = Some(ComponentOps::of::<T>()))
    }

    pub fn default_value(self, default: Option<fn() -> AnyBox>) -> Self {
        self.amend(|reflection| reflection.default = default)
    }

    pub fn declared(self, declared: fn() -> Declared) -> Self {
        self.amend(|reflection| reflection.shape = reflection.shape.declared(declared))
    }

    pub fn version(self, version: u32) -> Self {
        self.amend(|reflection| reflection.version = version)
    }

    pub fn alias(self, alias: &str) -> Self {
        self.amend(|reflection| reflection.aliases.push(alias.into()))
    }

    pub fn migrate<Old: DeserializeOwned + Into<T>>(self, version: u32) -> Self {
        self.migrate_by(version, |source, unread, take| {
            take(&mut Some::<T>(read_as::<Old>(source, unread)?.into()))
        })
    }

    pub(super) fn migrate_by(self, version: u32, read: Read) -> Self {
        self.amend(|reflection| reflection.migrations.push((version, read)))
    }
}
