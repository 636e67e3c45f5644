//! What a world and its commands have in common.

use ecs_core::{Bundle, Commands, Entity, World};

use crate::kind::Kind;

/// Where an aspect is used: a [`World`], which changes at once, or [`Commands`], whose changes wait
/// for the next flush. Both return errors at once.
#[diagnostic::on_unimplemented(
    message = "an aspect cannot be used on `{Self}`",
    note = "pass `&mut world`, or `&mut cx.commands` in a system"
)]
pub trait Target: Access {}

impl Target for World {}
impl Target for Commands<'_> {}

/// The private side of [`Target`].
pub trait Access {
    fn has_entity(&self, entity: Entity) -> bool;
    fn has_component(&self, entity: Entity, component: Kind<'_>) -> bool;
    /// Asks about the world as it will be after a flush, without flushing.
    fn ask<R>(&mut self, question: impl FnOnce(&Commands<'_>) -> R) -> R;
    /// Makes changes that hooks see as one.
    fn change<R>(&mut self, changes: impl FnOnce(&mut Commands<'_>) -> R) -> R;
    fn spawn_one(&mut self, bundle: impl Bundle) -> Entity;
    fn spawn_all(&mut self, bundles: impl Iterator<Item: Bundle>) -> Vec<Entity>;
    /// The world itself, if changes take effect at once.
    fn as_world(&mut self) -> Option<&mut World>;
}

impl Access for World {
    fn has_entity(&self, entity: Entity) -> bool {
        self.is_alive(entity)
    }

    fn has_component(&self, entity: Entity, component: Kind<'_>) -> bool {
        component.is_on(self, entity)
    }

    #[inline]
    fn ask<R>(&mut self, question: impl FnOnce(&Commands<'_>) -> R) -> R {
        question(&self.commands())
    }

    fn change<R>(&mut self, changes: impl FnOnce(&mut Commands<'_>) -> R) -> R {
        self.apply(changes)
    }

    #[inline]
    fn spawn_one(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn(bundle)
    }

    fn spawn_all(&mut self, bundles: impl Iterator<Item: Bundle>) -> Vec<Entity> {
        self.spawn_batch(bundles)
    }

    fn as_world(&mut self) -> Option<&mut World> {
        Some(self)
    }
}

impl Access for Commands<'_> {
    fn has_entity(&self, entity: Entity) -> bool {
        self.is_alive(entity)
    }

    fn has_component(&self, entity: Entity, component: Kind<'_>) -> bool {
        component.will_be_on(self, entity)
    }

    #[inline]
    fn ask<R>(&mut self, question: impl FnOnce(&Commands<'_>) -> R) -> R {
        question(self)
    }

    fn change<R>(&mut self, changes: impl FnOnce(&mut Commands<'_>) -> R) -> R {
        changes(self)
    }

    #[inline]
    fn spawn_one(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn(bundle)
    }

    fn spawn_all(&mut self, bundles: impl Iterator<Item: Bundle>) -> Vec<Entity> {
        bundles.map(|bundle| self.spawn(bundle)).collect()
    }

    fn as_world(&mut self) -> Option<&mut World> {
        None
    }
}
