//! Overriding a component that is only required: in code, in files, in reloads and in exports.

use ecs_aspects::{Aspect, Error, Layer, Library, field, spawn_batch};
use ecs_core::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{Health, build, builder, health, reload, spawn, world_of};

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, requires(Health = Health { max: 10, lost: 1 }, Idle))]
struct Settler;

type Activity = (Idle, Walking);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, exclusive = Activity, requires(Patience = Patience(5)))]
struct Idle;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, exclusive = Activity)]
struct Walking;

/// It is not `Clone`, and not reflected.
#[derive(Component)]
#[component(transient)]
struct Patience(u8);

fn library(text: &str) -> Library {
    build(
        builder()
            .register::<(Settler, Idle, Walking)>()
            .text("a.toml", text),
    )
}

fn settler() -> Aspect {
    Aspect::builder("settler")
        .with(Settler)
        .shared()
        .build()
        .unwrap()
}

#[test]
fn a_builder_starts_from_the_required_value() {
    let (mut world, settler) = (World::new(), settler());
    let tough = settler.extend("tough").set(field!(Health.max), 30);
    let tough = tough.set(field!(Patience.0), 9).build().unwrap();
    let entity = tough.spawn(&mut world).unwrap();
    assert_eq!(health(&world, entity), (30, 1));
    assert_eq!(world.get::<Patience>(entity).unwrap().0, 9);
    assert_eq!(
        tough.origin(field!(Health.max)).unwrap().layer,
        Layer::Aspect("tough")
    );
    assert_eq!(
        tough.origin(field!(Health.lost)).unwrap().to_string(),
        "the requirement of `Settler`"
    );
    assert_eq!(
        settler.origin_of::<Patience>().unwrap().layer,
        Layer::Requirement("Idle")
    );

    let hurt = settler
        .extend("hurt")
        .set(field!(Health.lost), 7)
        .build()
        .unwrap();
    let plain = settler.extend("plain").build().unwrap();
    let all = Aspect::builder("all")
        .include(&hurt)
        .include(&plain)
        .include(&tough);
    let entity = all.build().unwrap().spawn(&mut world).unwrap();
    assert_eq!(health(&world, entity), (30, 7));

    let own = settler
        .extend("own")
        .with(Health::default())
        .with(Walking)
        .build()
        .unwrap();
    assert!(settler.has::<Idle>() && !own.has::<Idle>());
    let entity = own.spawn(&mut world).unwrap();
    assert_eq!(health(&world, entity), (0, 0));
    let gone = settler
        .extend("gone")
        .remove::<Settler>()
        .set(field!(Health.max), 1);
    assert!(matches!(gone.build(), Err(Error::NotInAspect { .. })));
}

#[test]
fn so_does_an_instance() {
    let (mut world, settler) = (World::new(), settler());
    let instance = |max| settler.instance().set(field!(Health.max), max);
    assert_eq!(
        instance(2).origin(field!(Health.lost)).unwrap().layer,
        Layer::Requirement("Settler")
    );
    assert_eq!(
        instance(2).origin(field!(Health.max)).unwrap().layer,
        Layer::Spawn
    );

    let mut all = spawn_batch(&mut world, [2, 3].map(instance)).unwrap();
    all.push(instance(4).spawn(&mut world.commands()).unwrap());
    all.push(
        instance(5)
            .with(Health::default())
            .spawn(&mut world)
            .unwrap(),
    );
    let made = settler.instance().set_with(field!(Health.lost), || 6);
    all.push(made.spawn(&mut world).unwrap());
    let found = all.iter().map(|&it| health(&world, it));
    assert!(found.eq([(2, 1), (3, 1), (4, 1), (5, 0), (10, 6)]));

    let veteran = world.spawn(Health::default());
    let refused = instance(2).add_to(&mut world, veteran);
    assert!(matches!(refused, Err(Error::AlreadyPresent { .. })));
    settler.add_to(&mut world, veteran).unwrap();
    assert_eq!(health(&world, veteran), (0, 0));
}

const SETTLER: &str = "format = 2\n[aspect.settler]\nadd = ['Settler']\n";

#[test]
fn a_reload_follows_an_override_as_it_comes_and_goes() {
    let library = library(SETTLER);
    let mut world = world_of(&library);
    let [plain, hurt] = [(); 2].map(|()| spawn(&mut world, "settler"));
    world.get_mut::<Health>(hurt).unwrap().max = 4;
    let own = library.aspect("settler").unwrap().instance();
    let own = own.set(field!(Health.max), 10).spawn(&mut world).unwrap();
    let info = library.field_info(&world, hurt, "Health", "max").unwrap();
    assert_eq!(
        (info.origin.layer, info.is_changed),
        (Layer::Requirement("Settler"), true)
    );

    reload(&mut world, &format!("{SETTLER}Health.max = 20"));
    let later = spawn(&mut world, "settler");
    let found = |world: &World| [plain, hurt, own, later].map(|it| health(world, it));
    assert_eq!(found(&world), [(20, 1), (4, 1), (10, 1), (20, 1)]);

    reload(&mut world, SETTLER);
    assert_eq!(found(&world), [(10, 1), (4, 1), (10, 1), (10, 1)]);
}

#[test]
fn a_reload_brings_and_takes_requirements_and_displaces_no_rival() {
    let bare = "format = 2\n[aspect.settler]\n";
    let mut world = world_of(&library(bare));
    let entity = spawn(&mut world, "settler");
    world.insert(entity, Walking).unwrap();

    reload(&mut world, SETTLER);
    assert!(world.has::<Walking>(entity) && health(&world, entity) == (10, 1));
    reload(&mut world, bare);
    assert!(world.has::<Walking>(entity) && !world.has::<Health>(entity));
}

#[test]
fn an_export_says_what_differs_from_the_requirement() {
    let library = library(SETTLER);
    let mut world = world_of(&library);
    let entity = spawn(&mut world, "settler");
    world.insert(entity, Walking).unwrap();
    world.get_mut::<Health>(entity).unwrap().max = 0;
    let text = library.export_entity(&world, entity, "copy").unwrap().text;
    assert!(
        text.ends_with("include = \"settler\"\nadd = [\"Walking\"]\nHealth.max = 0\n"),
        "{text}"
    );

    let loose = world.spawn((Walking, Settler, Health::default()));
    let export = library.export_entity(&world, loose, "copy").unwrap();
    let loaded = build(library.to_builder().text("export", &*export.text));
    let copy = loaded.aspect("copy").unwrap().spawn(&mut world).unwrap();
    assert!(health(&world, copy) == (0, 0) && world.has::<Walking>(copy));

    world.remove::<Health>(entity);
    let export = library.export_entity(&world, entity, "copy").unwrap();
    assert_eq!(
        export.omitted,
        ["`Health` has been removed, but another component requires it"]
    );
}
