//! One component of an aspect, with its type erased.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use ecs_core::{Commands, Component, Entity, Inserter, World};

use crate::field::Path;
use crate::origin::{Layer, Origin, Write};
use crate::recipe::{Base, Deferred, Recipe, Stamp, Step};

/// What can be done with a component type without naming it.
#[derive(Debug)]
pub struct ComponentType {
    pub id: TypeId,
    pub name: fn() -> Cow<'static, str>,
    pub has: fn(&World, Entity) -> bool,
    pub will_have: fn(&Commands<'_>, Entity) -> bool,
    pub remove: fn(&mut Commands<'_>, Entity),
}

impl ComponentType {
    #[inline]
    pub fn of<T: Component>() -> &'static Self {
        const {
            &Self {
                id: TypeId::of::<T>(),
                name: T::name,
                has: World::has::<T>,
                will_have: |commands, entity| commands.will_have::<T>(entity),
                remove: |commands, entity| commands.remove::<T>(entity),
            }
        }
    }
}

/// The aspect that made a write, or `None` for the component's default.
pub type Author = Option<Arc<str>>;

#[derive(Clone)]
pub struct Slot {
    /// `component.id`, kept at hand because each override scans for it.
    pub id: TypeId,
    pub component: &'static ComponentType,
    stamp: Arc<dyn Stamp>,
    /// The `Recipe` of `component`.
    recipe: Arc<dyn Any + Send + Sync>,
    /// The writes that no later one covers, innermost first.
    writes: Arc<[(Write, Author)]>,
}

impl Slot {
    pub(crate) fn new<T: Component>(base: Base<T>, write: Write, author: Author) -> Self {
        Self::from_recipe(Recipe::new(base), Arc::new([(write, author)]))
    }

    /// This slot, which holds a `T`, with one more write on top.
    pub(crate) fn then<T: Component>(&self, step: Step<T>, write: Write, author: Author) -> Self {
        let writes = (self.writes.iter())
            .filter(|(earlier, _)| !write.path.covers(earlier.path))
            .cloned()
            .chain([(write, author)]);
        Self::from_recipe(self.recipe().then(write, step), writes.collect())
    }

    fn from_recipe<T: Component>(recipe: Recipe<T>, writes: Arc<[(Write, Author)]>) -> Self {
        let recipe = Arc::new(recipe);
        Self {
            id: TypeId::of::<T>(),
            component: ComponentType::of::<T>(),
            stamp: match recipe.template() {
                Some(template) => template.to_stamp(),
                None => Arc::new(Deferred(recipe.clone())),
            },
            recipe,
            writes,
        }
    }

    /// The slot holds a `T`.
    #[inline]
    pub(crate) fn recipe<T: Component>(&self) -> &Recipe<T> {
        let recipe = self.recipe.downcast_ref();
        recipe.expect("slots are looked up by their type")
    }

    /// Gives the entity the component, with no overrides.
    #[inline]
    pub fn stamp(&self, entity: &mut Inserter<'_>) {
        self.stamp.stamp(entity);
    }

    pub fn factories(&self) -> impl Iterator<Item = &Write> {
        let writes = self.writes.iter().map(|(write, _)| write);
        writes.filter(|write| write.is_factory)
    }

    pub fn origin(&self, path: Path) -> Option<Origin<'_>> {
        let mut writes = self.writes.iter();
        let (write, author) = writes.rfind(|(write, _)| write.path.overlaps(path))?;
        Some(write.origin(author.as_deref().map_or(Layer::Default, Layer::Aspect)))
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&(self.component.name)())
    }
}
