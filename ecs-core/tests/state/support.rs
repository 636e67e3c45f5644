//! Types and probes that several topics use.

use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, mem};

pub use ecs_core::prelude::*;
pub use ecs_core::{Encoding, Error, Ids, Key, Result, Save, SaveFault, Snapshot, Value};
pub use serde::{Deserialize, Serialize};

pub const ENCODINGS: [Encoding; 2] = [Encoding::Binary, Encoding::Text];

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Health {
    pub now: i32,
    pub max: i32,
}

pub fn health(now: i32) -> Health {
    Health { now, max: 100 }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, track)]
pub struct Heat(pub i32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Tag;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Target(pub Entity);

#[derive(Component, Debug, PartialEq)]
#[component(transient)]
pub struct Sound(pub i32);

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub struct Score(pub i32);

#[derive(Input, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[input(save)]
pub struct Press(pub i32);

/// A world that knows the types above.
pub fn new_world() -> World {
    let mut world = World::new();
    world.register::<(Health, Heat, Tag, Target, Sound)>();
    world.register_resource::<Score>();
    world.register_input::<Press>();
    world
}

/// Each seed with ids by spawn, and a third of them with ids by kind too.
pub fn under_both_ids(seeds: Range<u64>) -> impl Iterator<Item = (u64, Ids)> {
    let some = seeds.clone().take(seeds.clone().count().div_ceil(3));
    let by_kind = some.map(|seed| (seed, Ids::ByKind));
    let all = seeds.map(|seed| (seed, Ids::BySpawn)).chain(by_kind);
    all.inspect(|(seed, ids)| println!("seed {seed}, {ids:?}"))
}

/// One of the ways to keep a state and to come back to it.
#[derive(Debug)]
pub enum Kept {
    Snapshot(Box<Snapshot>),
    Save(Save),
}

impl Kept {
    pub const WAYS: [Option<Encoding>; 3] = [None, Some(Encoding::Binary), Some(Encoding::Text)];

    pub fn take(world: &mut World, way: Option<Encoding>) -> Result<Self> {
        match way {
            None => world.snapshot().map(Box::new).map(Self::Snapshot),
            Some(encoding) => world.save(encoding).map(Self::Save),
        }
    }

    pub fn put_into(&self, world: &mut World) -> Result {
        match self {
            Self::Snapshot(snapshot) => world.restore(snapshot),
            Self::Save(save) => world.load(save).map(drop),
        }
    }
}

pub fn ticks(world: &mut World, count: u64) -> Result {
    (0..count).try_for_each(|_| world.tick())
}

pub fn text_of(world: &mut World) -> String {
    String::from_utf8(world.save(Encoding::Text).unwrap().into_bytes()).unwrap()
}

/// A binary save of this body, with a header that fits it.
pub fn sealed(body: &[u8]) -> Save {
    let (length, crc) = (body.len() as u64, crc32fast::hash(body));
    // The body starts with the format too.
    let format = [body.first().copied().unwrap_or(1), 0, 0, 0];
    Save::from_bytes(
        [
            &b"\xECSAVE\r\n\0"[..],
            &format,
            &length.to_le_bytes(),
            &crc.to_le_bytes(),
            body,
        ]
        .concat(),
    )
}

pub const HEADER: usize = 24;

/// An empty folder of this test's own.
pub fn scratch_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("state-{name}"));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// What callbacks did, in order. Its clones share the lines.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn add_to(world: &mut World) -> Self {
        let log = Self::default();
        world.insert_resource(log.clone());
        log
    }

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
}

/// Logs who gains and loses `Heat`, and whose has changed.
#[derive(System)]
#[filter(warm: &Heat, enter = enter, exit = exit)]
#[filter(changed: Entity if Changed<Heat>)]
#[resource(log: &Log)]
pub struct Watch;

impl Watch {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let heat = cx.pools.warm().get(entity).unwrap().0;
        cx.res.log.push(format!("enter {entity} {heat}"));
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let heat = cx.pools.warm().get(entity).unwrap().0;
        cx.res.log.push(format!("exit {entity} {heat}"));
    }
}

impl Behavior for Watch {
    fn update(&mut self, cx: &mut Context<Self>) {
        for entity in cx.pools.changed() {
            cx.res.log.push(format!("changed {entity}"));
        }
    }
}

pub fn watched_world(step: Step) -> (World, Log) {
    let mut world = new_world();
    let log = Log::add_to(&mut world);
    world.add_system(Watch.in_step(step)).unwrap();
    (world, log)
}

/// Appends each `Press` to its digits.
#[derive(System, Clone, Default, Serialize, Deserialize)]
#[system(save)]
pub struct Keypad {
    pub digits: String,
}

impl Behavior for Keypad {
    fn update(&mut self, cx: &mut Context<Self>) {
        for Press(digit) in cx.inputs.get() {
            self.digits += &digit.to_string();
        }
    }
}

pub fn digits(world: &World) -> &str {
    &world.system::<Keypad>().unwrap().digits
}

pub fn panics<R>(body: impl FnOnce() -> R) -> bool {
    panic::catch_unwind(AssertUnwindSafe(body)).is_err()
}

/// Asserts that this is an error whose message has all of `words`, and returns it.
#[track_caller]
pub fn error_naming<T>(result: Result<T>, words: &[&str]) -> Error {
    let Err(error) = result else {
        panic!("no error naming {words:?}")
    };
    let message = error.to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
    error
}
