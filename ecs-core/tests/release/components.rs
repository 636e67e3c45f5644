//! The types of the play, and a table to pick among them at random.

use ecs_core::prelude::*;
use ecs_core::{Inserter, Key, Resources, Result};
use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::trace::{self, Aspect, note};

/// A component that is made from a number, and gives one back.
pub trait Numbered: Component {
    fn new(value: u32) -> Self;
    fn value(&self) -> u32;
}

macro_rules! numbered {
    ($($(#[$attribute:meta])* $Name:ident($Field:ty): $new:expr, $value:expr;)*) => {$(
        #[derive(Component, Clone, Serialize, Deserialize)]
        $(#[$attribute])*
        pub struct $Name(pub $Field);

        impl Numbered for $Name {
            fn new(value: u32) -> Self {
                Self($new(value))
            }

            fn value(&self) -> u32 {
                $value(&self.0)
            }
        }
    )*};
}

// No hook ever watches `Quiet`, `Wide` or `Mark`, so they can always bypass the queue.
numbered! {
    #[component(save)] A(u32): u32::from, u32::clone;
    #[component(save)] B(u32): u32::from, u32::clone;
    #[component(save, track)] Heat(u32): u32::from, u32::clone;
    #[component(save)] Tag(()): |_| (), |_| 0;
    #[component(save, track)] Quiet(u32): u32::from, u32::clone;
    #[component(save)] #[repr(align(128))] Wide(f32): |value| value as f32 / 4.0, |wide| (wide * 4.0) as u32;
    #[component(save)] Mark(()): |_| (), |_| 0;
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, name = "Extra<{N}>")]
pub struct Extra<const N: usize>(u32);

impl<const N: usize> Numbered for Extra<N> {
    fn new(value: u32) -> Self {
        Self(value)
    }

    fn value(&self) -> u32 {
        self.0
    }
}

/// Owns memory, and tells the trace when it is dropped.
#[derive(Component, Serialize, Deserialize)]
#[component(save)]
pub struct Owner {
    value: Box<u32>,
    /// Copies are silent, since the world may keep them for as long as it likes.
    #[serde(skip)]
    is_original: bool,
}

impl Numbered for Owner {
    fn new(value: u32) -> Self {
        Self {
            value: Box::new(value),
            is_original: true,
        }
    }

    fn value(&self) -> u32 {
        *self.value
    }
}

impl Clone for Owner {
    fn clone(&self) -> Self {
        Self {
            value: self.value.clone(),
            is_original: false,
        }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if self.is_original {
            trace::dropped(*self.value);
        }
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub struct Target(pub Entity);

#[derive(Component)]
#[component(transient)]
pub struct Sprite;

/// What callbacks decide by.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
pub struct Fate {
    pub dice: Dice,
    /// How many more callbacks may queue something, so that every chain of them ends.
    pub fuel: u32,
    /// The entity of the last callback that did.
    pub last: Entity,
}

/// A resource that comes and goes.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
pub struct Score(pub u32);

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save)]
pub struct Press(pub u32);

/// An event, with the number of further events that it may lead to.
pub struct Ping(pub Entity, pub u32);

/// Another, since each type may have a queue of its own.
pub struct Pong(pub Entity, pub u32);

/// The calls for one component type.
pub struct Kind {
    pub register: fn(&mut World),
    pub get: fn(&World, Entity) -> Option<u32>,
    pub insert: fn(&mut World, Entity, u32) -> Result,
    pub remove: fn(&mut World, Entity) -> Option<u32>,
    pub rows: fn(&World) -> Vec<(Entity, u32)>,
    pub put: fn(&mut Inserter, u32),
    pub queue_insert: fn(&mut Commands, Entity, u32),
    pub queue_remove: fn(&mut Commands, Entity),
    pub will_have: fn(&Commands, Entity) -> bool,
}

const fn kind<T: Numbered>() -> Kind {
    Kind {
        register: World::register::<T>,
        get: |world, entity| world.get(entity).map(T::value),
        insert: |world, entity, value| world.insert(entity, T::new(value)),
        remove: |world, entity| world.remove(entity).as_ref().map(T::value),
        rows: |world| {
            let mut rows = Vec::new();
            for (entity, it) in world.query::<(Entity, &T)>() {
                rows.push((entity, it.value()));
            }
            rows
        },
        put: |entity, value| entity.insert(T::new(value)),
        queue_insert: |commands, entity, value| commands.insert(entity, T::new(value)),
        queue_remove: |commands, entity| commands.remove::<T>(entity),
        will_have: |commands, entity| commands.will_have::<T>(entity),
    }
}

macro_rules! kinds {
    ($($Common:ty),*; $($n:literal)*) => {
        &[$(kind::<$Common>(),)* $(kind::<Extra<$n>>(),)*]
    };
}

const COMMON_KINDS: usize = 8;

/// More than 32, so that one word of 32 bits cannot say which an entity has.
pub static KINDS: &[Kind] = kinds!(
    A, B, Heat, Tag, Owner, Quiet, Wide, Mark;
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29
);

pub fn any_kind(dice: &mut Dice) -> &'static Kind {
    let among = dice.pick(&[4, COMMON_KINDS, COMMON_KINDS, KINDS.len()]);
    &KINDS[dice.below(among)]
}

/// A bundle of the user's own, which decides at random what it holds.
pub struct Medley(pub Dice);

impl Bundle for Medley {
    fn insert_into(self, entity: &mut Inserter) {
        let Self(mut dice) = self;
        let id = entity.entity();
        for _ in 0..dice.below(5) {
            match dice.below(60) {
                0..=4 => {
                    let child = entity.spawn((ChildOf(id), Medley(dice.fork())));
                    note(Aspect::Ids, "Inserter::spawn", child);
                }
                5 | 6 => {
                    let other = entity.spawn((A(dice.value()), Quiet(dice.value())));
                    note(Aspect::Ids, "Inserter::spawn", other);
                    entity.insert(Target(other));
                }
                7..=10 => entity.insert_with(move |resources| make::<A>(id, resources)),
                11..=13 => entity.insert_with(move |resources| make::<Quiet>(id, resources)),
                14 | 15 => entity.insert_with(move |resources| make::<Owner>(id, resources)),
                16 | 17 => entity.insert(any_key(&mut dice)),
                18 => KINDS
                    .iter()
                    .for_each(|kind| (kind.put)(entity, dice.value())),
                _ => (any_kind(&mut dice).put)(entity, dice.value()),
            }
        }
    }
}

/// Factories share the dice, so their order shows in the values.
fn make<T: Numbered>(entity: Entity, resources: &mut Resources) -> Result<T> {
    let value = resources.get_mut::<Fate>().unwrap().dice.value();
    note(Aspect::Calls, "factory", (entity, value));
    match value % 8 {
        0 => Err(ecs_core::Error::custom(format!("factory {value}"))),
        _ => Ok(T::new(value)),
    }
}

pub fn any_key(dice: &mut Dice) -> Key {
    match dice.below(8) {
        0 | 1 => Key::generated("made"),
        number => Key::new(format!("key {number}")),
    }
}
