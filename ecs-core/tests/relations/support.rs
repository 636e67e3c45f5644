//! Relations and probes that several topics use.

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use ecs_core::prelude::*;
use ecs_core::{Error, Relation};
use serde::{Deserialize, Serialize};

#[derive(Relation, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[relation(save)]
pub struct Likes(pub i32);

#[derive(Relation, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, one_target)]
pub struct Targets;

#[derive(Relation, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, one_source, acyclic, despawn_targets)]
pub struct Owns;

#[derive(Relation, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, symmetric)]
pub struct Near(pub u8);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Health(pub i32);

/// What callbacks did, in order. Its clones share the lines.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, line: String) {
        self.0.lock().unwrap().push(line);
    }

    /// Asserts what was logged since the last look.
    #[track_caller]
    pub fn expect(&self, lines: &[&str]) {
        assert_eq!(mem::take(&mut *self.0.lock().unwrap()), lines);
    }
}

/// A world with the entities 1v1, 2v1 and so on.
pub fn world_of<const N: usize>() -> (World, [Entity; N]) {
    let mut world = World::new();
    let entities = [(); N].map(|()| world.spawn(()));
    (world, entities)
}

#[track_caller]
pub fn link<R: Relation>(world: &mut World, source: Entity, value: R, target: Entity) {
    world.relations_mut().link(source, value, target).unwrap();
}

pub fn targets<R: Relation>(world: &World, source: Entity) -> Vec<Entity> {
    world.relations().targets::<R>(source).collect()
}

pub fn sources<R: Relation>(world: &World, target: Entity) -> Vec<Entity> {
    world.relations().sources::<R>(target).collect()
}

pub fn matching<C: ecs_core::Structural>(world: &World) -> Vec<Entity> {
    world.query::<Entity>().when::<C>().entities().collect()
}

pub fn panics<R>(body: impl FnOnce() -> R) -> bool {
    panic::catch_unwind(AssertUnwindSafe(body)).is_err()
}

/// Asserts that this is an error whose message has all of `words`, and returns it.
#[track_caller]
pub fn error_naming<T>(result: ecs_core::Result<T>, words: &[&str]) -> Error {
    let Err(error) = result else {
        panic!("no error")
    };
    let message = error.to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
    error
}
