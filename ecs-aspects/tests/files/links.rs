//! Fields that name other entities of the same instance.

use ecs_aspects::{Error, field, spawn_batch};
use ecs_core::Encoding;
use ecs_core::prelude::*;

use crate::support::*;

const TANK: &str = "format = 2
aspect.turret.Mount.on = '@parent'
[aspect.tank]
Bag.owner = '@self/gun'
children.gun = { include = 'turret', Mount.others = ['@parent/hull'] }
children.hull.Health.max = '@next'
";

fn mount(world: &World, entity: Entity) -> (Entity, Vec<Entity>) {
    let Mount { on, others } = world.get::<Mount>(entity).unwrap().clone();
    (on, others)
}

#[test]
fn each_instance_gets_its_own_ids_by_every_way_of_spawning() -> ecs_core::Result {
    let library = library(TANK);
    let (mut world, tank) = (world_of(&library), library.aspect("tank")?);
    let labelled = || tank.instance().set(field!(Bag.text), "x".into());
    let (garage, bare) = (world.spawn(()), world.spawn(()));
    tank.add_to(&mut world, bare)?;
    let mut tanks = vec![
        bare,
        tank.spawn(&mut world)?,
        labelled().spawn_under(&mut world, garage)?,
    ];
    tanks.push(world.apply(|commands| labelled().spawn(commands))?);
    tanks.extend(tank.spawn_many(&mut world, 2)?);
    tanks.extend(spawn_batch(&mut world, [labelled(), labelled()])?);
    for (tank, rolled) in tanks.into_iter().zip(100..) {
        let [gun, hull] = children(&world, tank)[..] else {
            unreachable!()
        };
        assert_eq!(world.get::<Bag>(tank).unwrap().owner, Some(gun));
        assert_eq!(mount(&world, gun), (tank, vec![hull]));
        assert_eq!(health(&world, hull).0, rolled);
    }
    Ok(())
}

#[test]
fn a_link_out_of_the_instance_needs_a_parent_or_an_override() -> ecs_core::Result {
    let library = library(TANK);
    let (mut world, turret) = (world_of(&library), library.aspect("turret")?);
    assert!(matches!(
        turret.spawn(&mut world),
        Err(Error::BrokenLink { .. })
    ));
    assert!(world.is_empty() && turret.get::<Mount>().is_none());
    let wall = world.spawn(());
    let under = turret.instance().spawn_under(&mut world, wall)?;
    let beside = turret
        .instance()
        .set(field!(Mount.on), wall)
        .spawn(&mut world)?;
    assert_eq!([under, beside].map(|it| mount(&world, it).0), [wall; 2]);
    Ok(())
}

#[test]
fn a_link_that_can_never_work_is_a_problem() {
    for (text, words) in [
        ("Mount.on = '@self/gnu'", "`@self/gnu`"),
        ("Mount.on = '@root/gnu'", "`@root/gnu`"),
        ("remove_children = 'hull'", "a link of `tank/gun`"),
        ("Bag.text = '@root'", "write `@@root` for this text"),
        ("Health.max = '@root'", "`Health.max`: expected u32"),
        (
            "Mount.on = '@self/gun'\n[component.A]\nb = { type = 'entity', default = '@root' }",
            "a default cannot be a link",
        ),
    ] {
        let found = problems(builder().text(
            "a.toml",
            format!("{TANK}[aspect.a]\ninclude = 'tank'\n{text}"),
        ));
        assert!(found.len() == 1 && found[0].contains(words), "{found:?}");
    }
    let found = problems(builder().factory("parent", || 1).text("a.toml", TANK));
    assert!(found[0].contains("rename the factory"), "{found:?}");
}

#[test]
fn links_follow_a_reload_after_a_load_and_a_merge_unless_the_game_changed_them() -> ecs_core::Result
{
    let first = library(TANK);
    let mut world = world_of(&first);
    let [tank, aimed] = [(); 2].map(|()| spawn(&mut world, "tank"));
    world
        .get_mut::<Mount>(children(&world, aimed)[0])
        .unwrap()
        .others = vec![tank];
    let save = world.save(Encoding::Text)?;
    world.load(&save)?;
    world.merge(&save)?;

    let edited = TANK.replace("['@parent/hull']", "['@root/radio', '@self']")
        + "children.radio.Mount.on = '@root/gun'";
    assert_eq!(reload(&mut world, &edited).skipped, []);
    let tanks = world.find("Bag")?;
    for tanks in tanks.chunks(2) {
        let [gun, _, radio] = children(&world, tanks[0])[..] else {
            unreachable!()
        };
        assert_eq!(mount(&world, gun), (tanks[0], vec![radio, gun]));
        assert_eq!(mount(&world, radio).0, gun);
        assert_eq!(mount(&world, children(&world, tanks[1])[0]).1, [tanks[0]]);
    }
    assert_eq!(tanks.len(), 4);

    let (library, [gun, _, radio]) = (self::library(&edited), &children(&world, aimed)[..]) else {
        unreachable!()
    };
    let is_changed = |field| {
        library
            .field_info(&world, *gun, "Mount", field)
            .unwrap()
            .is_changed
    };
    assert_eq!(["on", "others"].map(is_changed), [false, true]);
    library.reset_field(&mut world, *gun, "Mount", "others")?;
    assert_eq!(mount(&world, *gun).1, [*radio, *gun]);
    Ok(())
}

#[test]
fn an_export_writes_ids_as_links() {
    let library = library(TANK);
    let mut world = world_of(&library);
    let tank = spawn(&mut world, "tank");
    let [gun, hull] = children(&world, tank)[..] else {
        unreachable!()
    };
    assert!(!round_trip(&library, &mut world, tank, "a").contains('@'));
    let flag = world.spawn(ChildOf(hull));
    world.get_mut::<Mount>(gun).unwrap().on = flag;
    assert!(round_trip(&library, &mut world, tank, "a").contains("Mount.on = \"@parent/hull/1\""));

    // The base's link to the hull would no longer load.
    world.despawn(hull).unwrap();
    let export = library.export_entity(&world, tank, "a").unwrap();
    assert_eq!(export.omitted.len(), 2);
    build(library.to_builder().text("export", export.text));
}
