//! Components, aspects and helpers that several test files use.

use ecs_aspects::{Aspect, Origin};
use ecs_core::prelude::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Health {
    pub current: i32,
    pub max: i32,
}

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Wings;

/// Neither `Clone` nor `Default`.
#[derive(Component, Debug, PartialEq)]
pub struct Serial(pub i32);

/// Rolls 1, 2, 3 and so on, so a value tells when its factory ran.
#[derive(Resource, Default)]
pub struct Dice(pub i32);

impl Dice {
    pub fn roll(&mut self) -> i32 {
        self.0 += 1;
        self.0
    }
}

pub fn world_with_dice() -> World {
    let mut world = World::new();
    world.insert_resource(Dice::default());
    world
}

pub fn rolls(world: &World) -> i32 {
    world.resource::<Dice>().unwrap().0
}

/// A default `Position`, and 10 of 10 `Health`.
pub fn creature() -> Aspect {
    Aspect::builder("creature")
        .with_default::<Position>()
        .with(Health {
            current: 10,
            max: 10,
        })
        .build()
        .unwrap()
}

pub fn flying() -> Aspect {
    Aspect::builder("flying").with(Wings).build().unwrap()
}

pub fn names(world: &World, entity: Entity) -> Vec<String> {
    let components = world.components_of(entity).unwrap();
    components.iter().map(|it| it.name().into()).collect()
}

pub fn told(origin: Option<Origin>) -> String {
    origin.unwrap().to_string()
}

/// Runs `body` on a stack that any recursion over a long chain would overflow.
pub fn on_small_stack(body: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(256 * 1024);
    thread.spawn(body).unwrap().join().unwrap();
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    World,
    Commands,
}

pub const WAYS: [Way; 2] = [Way::World, Way::Commands];

/// Evaluates `body` with the world or with its commands as `target`, and then flushes the commands.
macro_rules! through {
    ($way:expr, $world:ident, |$target:ident| $body:expr) => {
        match $way {
            $crate::support::Way::World => {
                let $target = &mut $world;
                $body
            }
            $crate::support::Way::Commands => {
                let $target = &mut $world.commands();
                let result = $body;
                $world.flush().unwrap();
                result
            }
        }
    };
}
pub(crate) use through;
