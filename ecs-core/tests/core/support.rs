//! Components and probes that several topics use.

use std::mem;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use ecs_core::Ids;
use ecs_core::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct A(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct B(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct C(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Tag;

#[derive(Resource, Debug, Default, PartialEq)]
pub struct Score(pub i32);

/// What callbacks did, in order. Its clones share the lines.
#[derive(Resource, Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn push(&self, line: impl Into<String>) {
        self.0.lock().unwrap().push(line.into());
    }

    pub fn take(&self) -> Vec<String> {
        mem::take(&mut self.0.lock().unwrap())
    }

    /// Asserts what was logged since the last look.
    #[track_caller]
    pub fn expect(&self, lines: &[&str]) {
        assert_eq!(self.take(), lines);
    }

    /// A system that logs one line.
    pub fn system(&self, line: &'static str) -> ecs_core::SystemConfig {
        let log = self.clone();
        (move |_: &mut World| log.push(line)).named(line)
    }
}

/// Each seed with ids by spawn, and a third of them with ids by kind too.
pub fn under_both_ids(seeds: Range<u64>) -> impl Iterator<Item = (u64, Ids)> {
    let some = seeds.clone().take(seeds.clone().count().div_ceil(3));
    let by_kind = some.map(|seed| (seed, Ids::ByKind));
    let all = seeds.map(|seed| (seed, Ids::BySpawn)).chain(by_kind);
    all.inspect(|(seed, ids)| println!("seed {seed}, {ids:?}"))
}

pub fn world_with(ids: Ids) -> World {
    let mut world = World::new();
    world.set_ids(ids);
    world
}

/// A world with a log as a resource.
pub fn logged_world() -> (World, Log) {
    let (mut world, log) = (World::new(), Log::default());
    world.insert_resource(log.clone());
    (world, log)
}

#[track_caller]
pub fn assert_panics<R>(body: impl FnOnce() -> R) {
    assert!(
        panic::catch_unwind(AssertUnwindSafe(body)).is_err(),
        "no panic"
    );
}

/// Asserts that this is an error whose message has all of `words`, and returns it.
#[track_caller]
pub fn error_naming<T>(result: ecs_core::Result<T>, words: &[&str]) -> ecs_core::Error {
    let Err(error) = result else {
        panic!("no error")
    };
    let message = error.to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
    error
}

/// The heap memory of the set of `T`.
pub fn bytes_of<T: Component>(world: &World) -> usize {
    let mut components = world.components().into_iter();
    components.find(|info| info.is::<T>()).unwrap().bytes()
}

/// Has a destructor, whose runs the owner of the `Arc` can count.
#[derive(Component, Clone)]
pub struct Share(#[expect(dead_code, reason = "held for its count")] pub Arc<()>);
