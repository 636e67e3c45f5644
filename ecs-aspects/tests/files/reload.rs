//! What a reload does to live entities.

use ecs_aspects::{Aspect, Error, Layer, Library, Provenance, field};
use ecs_core::Encoding;
use ecs_core::prelude::*;

use crate::support::*;

fn orcs(max: u32, lost: u32) -> String {
    format!(
        "aspect.orc.Health = {{ max = {max}, lost = {lost} }}\naspect.chief = {{ include = 'orc', Health.max = 50 }}"
    )
}

#[test]
fn a_change_to_a_base_reaches_all_but_overrides_factory_results_and_changed_fields() {
    let rolled = "\naspect.rolled = { include = 'orc', Health.max = '@next' }";
    let library = library(&(orcs(10, 0) + rolled));
    let (mut world, orc) = (world_of(&library), library.aspect("orc").unwrap());
    let [plain, hurt, chief, rolled] =
        ["orc", "orc", "chief", "rolled"].map(|it| spawn(&mut world, it));
    // An override counts even if it gives what the aspect would.
    let own = orc
        .instance()
        .set(field!(Health.max), 10)
        .spawn(&mut world)
        .unwrap();
    let whole = orc
        .instance()
        .replace(Health { max: 10, lost: 0 })
        .spawn(&mut world)
        .unwrap();
    world.get_mut::<Health>(hurt).unwrap().lost = 4;

    let applied = reload(
        &mut world,
        &(orcs(20, 1) + "\naspect.rolled.include = 'orc'"),
    );
    let all = [plain, hurt, chief, rolled, own, whole];
    assert_eq!(
        all.map(|it| health(&world, it)),
        [(20, 1), (20, 4), (50, 1), (100, 1), (10, 1), (10, 0)]
    );
    assert_eq!(applied.updated, all[..5]);

    // A changed field stays the entity's own, though the file passes through its value.
    reload(&mut world, &orcs(20, 4));
    reload(&mut world, &orcs(20, 9));
    assert_eq!(
        [plain, hurt, rolled].map(|it| health(&world, it).1),
        [9, 4, 1]
    );
}

#[derive(System, Default)]
#[filter(armed: &Gun, enter = enter, exit = exit)]
struct Armory;

#[derive(Resource, Default)]
struct Log(Vec<(&'static str, u32)>);

impl Behavior for Armory {}

impl Armory {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        Self::note("enter", entity, cx);
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        Self::note("exit", entity, cx);
    }

    fn note(what: &'static str, entity: Entity, cx: &mut Context<Self>) {
        let damage = cx.pools.armed().get(entity).unwrap().damage;
        cx.commands
            .defer(move |world| world.resource_mut::<Log>().unwrap().0.push((what, damage)));
    }
}

#[test]
fn components_come_and_go_through_hooks() {
    let armed = |damage| format!("aspect.orc.Gun = {{ damage = {damage}, aim = 'Ahead' }}");
    let mut world = world_of(&library("[aspect.orc]"));
    world.insert_resource(Log::default());
    world.add_system(Armory).unwrap();
    spawn(&mut world, "orc");
    for text in [&armed(1), &armed(2), "[aspect.orc]"] {
        reload(&mut world, text);
    }
    assert_eq!(
        world.resource::<Log>().unwrap().0,
        [("enter", 1), ("exit", 2)]
    );
}

#[test]
fn what_the_game_added_or_removed_stays_so() {
    let mut world = world_of(&library("aspect.orc.Enemy = {}"));
    let orc = spawn(&mut world, "orc");
    world.remove::<Enemy>(orc);
    world.insert(orc, Health::default()).unwrap();
    for text in [
        "aspect.orc = { Enemy = {}, Health.max = 5 }",
        "aspect.orc.Enemy = {}",
    ] {
        reload(&mut world, text);
        assert_eq!(
            (world.has::<Enemy>(orc), health(&world, orc)),
            (false, (0, 0))
        );
    }
}

#[test]
fn a_component_that_is_not_reflected_comes_and_goes_with_its_aspect() {
    #[derive(Component, Clone)]
    struct Opaque;

    let opaque = Aspect::builder("opaque").with(Opaque);
    let mut world = world_of(&build(
        builder().aspect(opaque).text("a.toml", "[aspect.orc]"),
    ));
    let orc = spawn(&mut world, "orc");
    reload(&mut world, "aspect.orc.include = 'opaque'");
    assert!(world.has::<Opaque>(orc));
    reload(&mut world, "[aspect.orc]");
    assert!(!world.has::<Opaque>(orc));
    world.flush().unwrap();
}

#[test]
fn an_added_aspect_takes_over_its_components() {
    let text = |ship, fan| {
        format!(
            "aspect.ship = {{ Body.mass = {ship}, Health.max = {ship} }}\naspect.fan.Health.max = {fan}"
        )
    };
    let library = library(&text(1, 1));
    let (mut world, fan) = (world_of(&library), library.aspect("fan").unwrap());
    let ship = spawn(&mut world, "ship");
    for _ in 0..3 {
        fan.remove_from(&mut world.commands(), ship).unwrap();
        assert!(fan.add_to_or_report(&mut world.commands(), ship));
        world.flush().unwrap();
    }
    assert!(!fan.add_to_or_report(&mut world.commands(), ship));
    assert!(
        world
            .flush()
            .unwrap_err()
            .to_string()
            .contains("already has")
    );
    assert!(
        world
            .get::<Provenance>(ship)
            .unwrap()
            .aspects()
            .eq(["ship", "fan"])
    );
    reload(&mut world, &text(2, 3));
    assert_eq!(
        (
            world.get::<Body>(ship).unwrap().mass,
            health(&world, ship).0
        ),
        (2.0, 3)
    );
}

#[test]
fn a_run_time_type_and_a_named_child_follow_their_file() {
    let mut world = world_of(&library(
        "component.Mana.points = 1\naspect.witch.children.cat.Mana = {}",
    ));
    let witch = spawn(&mut world, "witch");
    let cat = world.hierarchy().first_child(witch).unwrap();
    reload(
        &mut world,
        "component.Mana = { points = 2.5, regen = 0 }\naspect.witch.children = { owl = {}, cat.Mana.regen = 3 }",
    );
    assert_eq!(
        world.get_by_name(cat, "Mana").unwrap().to_string(),
        "{points: 2.5, regen: 3}"
    );
    reload(&mut world, "aspect.witch.children.cat = {}");
    assert!(!world.has_by_name(cat, "Mana"));
}

#[test]
fn saves_and_snapshots_remember_what_a_reload_needs() {
    let old = library(&orcs(10, 0));
    let mut world = world_of(&old);
    let hurt = spawn(&mut world, "orc");
    world.get_mut::<Health>(hurt).unwrap().lost = 4;
    let own = old
        .aspect("orc")
        .unwrap()
        .instance()
        .set(field!(Health.max), 10)
        .spawn(&mut world)
        .unwrap();
    let expected = [(20, 4), (10, 1)];

    let new = library(&orcs(20, 1));
    for encoding in [Encoding::Binary, Encoding::Text] {
        let mut later = world_of(&new);
        later.load(&world.save(encoding).unwrap()).unwrap();
        assert_eq!(later.checksum().unwrap(), world.checksum().unwrap());
        new.apply(&mut later).unwrap();
        assert_eq!([hurt, own].map(|it| health(&later, it)), expected);
    }
    let snapshot = world.snapshot().unwrap();
    reload(&mut world, &orcs(77, 77));
    world.restore(&snapshot).unwrap();
    new.apply(&mut world).unwrap();
    assert_eq!([hurt, own].map(|it| health(&world, it)), expected);
}

#[test]
fn a_reload_clears_the_history_and_is_refused_in_the_sync_test() {
    let mut world = world_of(&library(&orcs(10, 0)));
    let orc = spawn(&mut world, "orc");
    world.keep_history(100, 1).unwrap();
    (0..5).for_each(|_| world.tick().unwrap());
    world.set_sync_test(true).unwrap();
    assert_eq!(
        library(&orcs(20, 0)).apply(&mut world).unwrap_err(),
        Error::SyncTest
    );
    assert_eq!(
        (health(&world, orc).0, world.history().unwrap().contains(&2)),
        (10, true)
    );

    world.set_sync_test(false).unwrap();
    reload(&mut world, &orcs(20, 0));
    assert!(world.rewind_to(2).is_err());
    assert_eq!(health(&world, orc).0, 20);
}

#[test]
fn a_field_tells_its_layer_and_can_be_reset() {
    let library = library(&orcs(10, 1));
    let (mut world, chief) = (world_of(&library), library.aspect("chief").unwrap());
    let plain = chief.spawn(&mut world).unwrap();
    let own = chief
        .instance()
        .replace(Health { max: 7, lost: 7 })
        .spawn(&mut world)
        .unwrap();
    world.get_mut::<Health>(plain).unwrap().lost = 3;
    let info = |entity, field| {
        let info = library.field_info(&world, entity, "Health", field).unwrap();
        (info.origin.layer, info.is_changed, info.reset.unwrap())
    };
    assert_eq!(
        info(plain, "max"),
        (Layer::Aspect("chief"), false, 50.into())
    );
    assert_eq!(info(plain, "lost"), (Layer::Aspect("orc"), true, 1.into()));
    assert_eq!(info(own, "lost"), (Layer::Spawn, false, 1.into()));

    library
        .reset_field(&mut world, own, "Health", "lost")
        .unwrap();
    assert!(
        library
            .reset_field(&mut world, own, "Gun", "damage")
            .is_err()
    );
    assert_eq!(health(&world, own), (7, 1));
    reload(&mut world, &orcs(10, 2));
    assert_eq!(health(&world, own), (7, 2));
}

#[test]
fn a_save_loads_with_a_resource_that_only_a_factory_uses() {
    let in_code = Aspect::builder("orc")
        .with_default::<Health>()
        .set_with(field!(Health.max), next);
    for library in [library(""), build(Library::builder().aspect(in_code))] {
        let mut played = world_of(&library);
        played.insert_resource(Counter(7));

        let mut fresh = World::new();
        library.apply(&mut fresh).unwrap();
        fresh.load(&played.save(Encoding::Text).unwrap()).unwrap();
        assert_eq!(fresh.resource::<Counter>().unwrap().0, 7);
    }
}
