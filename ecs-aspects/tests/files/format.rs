//! What a file can say, and how files and code build on each other.

use ecs_aspects::{Aspect, Error, Layer, Provenance, field};
use ecs_core::Value;

use crate::support::*;

#[test]
fn fields_nest_and_enums_and_options_are_set_whole() {
    let library = library(
        r#"
        format = 1
        [aspect.tank]
        include = "base"
        Body.size.height = 2.5
        Gun = { aim.Arc = { from = 1, to = 2 }, ammo = "@none" }
        Position.y = 7
        Life.max = 3
        Bag.text = "@@home"
        [aspect.base]
        add = ["Enemy", "Health"]
        Body = { size.width = 5, mass = 9 }
        Gun = { damage = 2, aim = "Ahead", ammo = 30 }
        Position = [1, 2]
        "#,
    );
    let tank = library.aspect("tank").unwrap();
    let size = Size {
        width: 5.0,
        height: 2.5,
    };
    assert_eq!(tank.get(), Some(&Body { size, mass: 9.0 }));
    assert_eq!(
        tank.get(),
        Some(&Gun {
            damage: 2,
            aim: Aim::Arc { from: 1.0, to: 2.0 },
            ammo: None
        })
    );
    assert_eq!(tank.get(), Some(&Position(Vector(1.0, 7.0))));
    assert_eq!(tank.get(), Some(&Health { max: 3, lost: 0 }));
    assert_eq!(tank.get::<Bag>().unwrap().text, "@home");
    assert_eq!(
        tank.origin(field!(Body.mass)).unwrap().layer,
        Layer::Aspect("base")
    );
    assert_eq!(
        tank.origin(field!(Body.size.height)).unwrap().layer,
        Layer::Aspect("tank")
    );
    assert_eq!(
        tank.origin(field!(Health.lost)).unwrap().layer,
        Layer::Default
    );
}

#[test]
fn a_factory_runs_for_each_instance_unless_it_is_overridden() {
    let library = library(
        r#"
        aspect.rolled = { Health.max = "@next", Position = "@corner", Gun = { damage = "@next", aim = "Ahead" } }
        aspect.fixed = { include = "rolled", Health.max = 1, Gun.damage = 1, Position.x = 0 }
        "#,
    );
    let (mut world, rolled) = (world_of(&library), library.aspect("rolled").unwrap());
    assert_eq!(rolled.get::<Health>(), None);
    let (first, fixed) = (spawn(&mut world, "rolled"), spawn(&mut world, "fixed"));
    let typed = rolled
        .instance()
        .set(field!(Health.max), 5)
        .spawn(&mut world)
        .unwrap();
    assert_eq!(
        [first, fixed, typed].map(|it| health(&world, it).0),
        [100, 1, 5]
    );
    assert_eq!(
        [first, fixed, typed].map(|it| world.get::<Gun>(it).unwrap().damage),
        [101, 1, 102]
    );
    assert_eq!(world.get(fixed), Some(&Position(Vector(0.0, 9.0))));

    world.remove_resource::<Counter>();
    assert!(matches!(
        rolled.spawn(&mut world),
        Err(Error::MissingResource { .. })
    ));
}

#[test]
fn a_file_defines_component_types() {
    let library = library(
        r#"
        [aspect.witch]
        Mana = { points = "@next", regen = 2 }
        Health.max = "@next"
        Cursed = {}
        [component.Mana]
        points = 10
        regen = 0.5
        spells = { type = "[string]" }
        [component.Cursed]
        "#,
    );
    let (mut world, witch) = (world_of(&library), library.aspect("witch").unwrap());
    let direct = witch.spawn(&mut world).unwrap();
    let queued = world.apply(|commands| witch.spawn(commands)).unwrap();
    let mana = [direct, queued].map(|it| world.get_by_name(it, "Mana").unwrap().to_string());
    assert_eq!(
        mana,
        [
            "{points: 100, regen: 2.0, spells: []}",
            "{points: 102, regen: 2.0, spells: []}"
        ]
    );
    assert!(witch.is_satisfied_by(&world, direct));
    assert!(matches!(
        witch.add_to(&mut world, direct),
        Err(Error::AlreadyPresent { .. })
    ));
    witch.remove_from(&mut world, direct).unwrap();
    assert_eq!(world.find("Cursed | Mana").unwrap(), [queued]);
    assert!(!world.has::<Provenance>(direct));
}

#[test]
fn children_come_in_the_order_written() {
    let mut world = world_of(&library(
        r#"
        aspect.turret.Health.max = 1
        aspect.base.children = ["turret", { include = "turret", Health.max = 2 }]
        [aspect.boss]
        include = "base"
        children.z = { Health.max = 3 }
        children.a = { Health.max = 4 }
        "#,
    ));
    let boss = spawn(&mut world, "boss");
    let children = world.hierarchy().children(boss);
    assert!(
        children
            .map(|child| health(&world, child).0)
            .eq([1, 2, 3, 4])
    );
}

#[test]
fn files_and_code_build_on_each_other_in_any_order() {
    let middle = Aspect::builder("middle")
        .include_named("inner")
        .set(field!(Health.lost), 2)
        .child_named("inner");
    assert!(matches!(
        middle.clone().build(),
        Err(Error::NeedsLibrary { .. })
    ));
    let armed = Aspect::builder("armed")
        .with(Gun {
            damage: 1,
            aim: Aim::Ahead,
            ammo: None,
        })
        .build()
        .unwrap();
    let library = build(
        builder()
            .text(
                "a",
                "aspect.outer = { include = ['middle', 'armed'], Gun.damage = 3 }",
            )
            .aspect(middle)
            .built_aspect(&armed)
            .text("b", "aspect.inner.Health.max = 1"),
    );
    let mut world = world_of(&library);
    let outer = spawn(&mut world, "outer");
    assert_eq!(health(&world, outer), (1, 2));
    assert_eq!(
        world.get_field(outer, "Gun", "damage").unwrap(),
        Value::from(3)
    );

    let edited = build(
        library
            .to_builder()
            .text("b", "aspect.inner.Health = { max = 7, lost = 7 }"),
    );
    edited.apply(&mut world).unwrap();
    let child = world.hierarchy().first_child(outer).unwrap();
    assert_eq!(
        [health(&world, outer), health(&world, child)],
        [(7, 2), (7, 7)]
    );
}

#[test]
fn spawning_from_a_file_allocates_nothing() {
    let library = library("aspect.orc = { Health.max = 3, Position = [1, 2] }");
    let (mut world, orc) = (world_of(&library), library.aspect("orc").unwrap());
    let mut cycle = || {
        let entity = orc.spawn(&mut world).unwrap();
        world.despawn(entity).unwrap();
    };
    (0..10).for_each(|_| cycle());
    assert_eq!(allocation_counter::measure(cycle).count_total, 0);
}

#[test]
fn only_a_library_leaves_a_provenance() {
    let library = build(
        builder()
            .text("a", "aspect.orc.Enemy = {}")
            .without_provenance(),
    );
    let mut world = world_of(&library);
    let plain = Aspect::builder("plain").with(Enemy).build().unwrap();
    for entity in [spawn(&mut world, "orc"), plain.spawn(&mut world).unwrap()] {
        assert_eq!(world.components_of(entity).unwrap().len(), 1);
    }
}
