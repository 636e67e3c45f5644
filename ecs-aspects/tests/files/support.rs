use std::collections::BTreeMap;

use ecs_aspects::{Applied, Library, LibraryBuilder, Provenance};
use ecs_core::Value;
use ecs_core::prelude::*;
use serde::{Deserialize, Serialize};

macro_rules! components {
    ($($item:item)*) => {$(
        #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

components! {
    #[derive(Default)]
    #[component(save, alias = "Life")]
    pub struct Health { pub max: u32, pub lost: u32 }

    #[derive(Default)]
    #[component(save)]
    pub struct Position(pub Vector);

    #[derive(Default)]
    #[component(save)]
    pub struct Body { pub size: Size, pub mass: f32 }

    #[component(save)]
    pub struct Gun { pub damage: u32, pub aim: Aim, pub ammo: Option<u32> }

    #[component(save)]
    pub struct Enemy;

    #[derive(Default)]
    #[component(save)]
    pub struct Bag {
        pub text: String,
        pub note: Option<Option<String>>,
        pub counts: BTreeMap<String, u64>,
        pub names: BTreeMap<i8, char>,
        pub aims: Vec<Aim>,
        pub floats: (f32, f64),
        pub nothing: (),
        pub owner: Option<Entity>,
    }

    /// What a turret is mounted on.
    #[component(save)]
    pub struct Mount {
        /// The vehicle.
        pub on: Entity,
        #[serde(default)]
        pub others: Vec<Entity>,
    }
}

/// Serialises as the vectors of math crates do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector(pub f32, pub f32);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Aim {
    Ahead,
    Spin(f32),
    Arc { from: f32, to: f32 },
}

/// The factory `next` counts up from 100.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
pub struct Counter(pub u32);

pub fn next(counter: &mut Counter) -> u32 {
    counter.0 += 1;
    99 + counter.0
}

pub fn builder() -> LibraryBuilder {
    Library::builder()
        .register::<(Health, Position, (Body, Gun), Enemy)>()
        .register::<(Bag, Mount)>()
        .factory("next", next)
        .factory("corner", || Vector(8.0, 9.0))
}

#[track_caller]
pub fn build(builder: LibraryBuilder) -> Library {
    match builder.build() {
        Ok(library) => library,
        Err(problems) => panic!("{problems}"),
    }
}

#[track_caller]
pub fn library(text: &str) -> Library {
    build(builder().text("a.toml", text))
}

#[track_caller]
pub fn problems(builder: LibraryBuilder) -> Vec<String> {
    let problems = builder.build().unwrap_err();
    problems.iter().map(ToString::to_string).collect()
}

pub fn world_of(library: &Library) -> World {
    let mut world = World::new();
    world.insert_resource(Counter(0));
    library.apply(&mut world).unwrap();
    world
}

#[track_caller]
pub fn spawn(world: &mut World, name: &str) -> Entity {
    let library = world.resource::<Library>().unwrap().clone();
    library.aspect(name).unwrap().spawn(world).unwrap()
}

/// Replaces the text of the world's library.
#[track_caller]
pub fn reload(world: &mut World, text: &str) -> Applied {
    let edited = world.resource::<Library>().unwrap().to_builder();
    build(edited.text("a.toml", text)).apply(world).unwrap()
}

pub fn children(world: &World, entity: Entity) -> Vec<Entity> {
    world.hierarchy().children(entity).collect()
}

#[track_caller]
pub fn health(world: &World, entity: Entity) -> (u32, u32) {
    let health = world.get::<Health>(entity).unwrap();
    (health.max, health.lost)
}

/// An entity's components and those of its children. An id among them is replaced by its position.
#[derive(Debug, PartialEq)]
pub struct Tree(Vec<(String, Value)>, Vec<Tree>);

pub fn tree(world: &World, root: Entity) -> Tree {
    let all = Vec::from_iter(
        [root]
            .into_iter()
            .chain(world.hierarchy().descendants(root)),
    );
    subtree(world, root, &all)
}

fn subtree(world: &World, entity: Entity, all: &[Entity]) -> Tree {
    let position = |id: &mut Entity| {
        if let Some(position) = all.iter().position(|it| it == id) {
            *id = Entity::from_bits(u64::MAX << 32 | position as u64).unwrap();
        }
    };
    let component = |name: &str| {
        let mut value = world.get_by_name(entity, name).unwrap();
        value.visit_entities(&mut { position });
        (name.into(), value)
    };
    let components = world.components_of(entity).unwrap();
    let names = components.iter().map(|it| it.name());
    let children = world.hierarchy().children(entity);
    Tree(
        names
            .filter(|name| *name != Provenance::name())
            .map(component)
            .collect(),
        children.map(|child| subtree(world, child, all)).collect(),
    )
}

/// Checks that an entity's export gives the same tree, and returns the text.
#[track_caller]
pub fn round_trip(library: &Library, world: &mut World, entity: Entity, name: &str) -> String {
    let export = library.export_entity(world, entity, name).unwrap();
    assert_eq!(export.omitted, [""; 0]);
    let loaded = library.to_builder().text("export", &*export.text).build();
    let loaded = loaded.unwrap_or_else(|problems| panic!("{problems}\n{}", export.text));
    let copy = loaded.aspect(name).unwrap().spawn(world).unwrap();
    assert_eq!(tree(world, copy), tree(world, entity), "{}", export.text);
    world.despawn(copy).unwrap();
    export.text
}
