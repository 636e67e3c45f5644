//! Statistics, the printed schedule, and why an entity matches.

use std::time::Duration;

use ecs_core::prelude::*;

use crate::support::{A, B, C, Log, Score, Tag, bytes_of, error_naming};

#[derive(Component)]
#[component(track)]
struct Health;

macro_rules! idle_systems {
    ($($(#[$attribute:meta])* $Name:ident;)*) => {$(
        #[derive(System)]
        $(#[$attribute])*
        struct $Name;

        impl Behavior for $Name {}
    )*};
}

idle_systems! {
    #[filter(movers: (&A, Option<&Health>) if (B | C) & !Tag)]
    #[filter(hurt: Entity if Changed<Health>)]
    #[filter(everything: Entity)]
    Survey;

    #[system(parallel, order = 10)]
    #[filter(steered: &mut A)]
    Steer;

    #[system(parallel, order = 20)]
    #[filter(moved: (&A, &mut B))]
    #[resource(score: &Score)]
    Move;

    #[system(parallel, order = 30)]
    #[filter(healed: &mut Health)]
    Heal;

    #[system(parallel, order = 40)]
    #[filter(hurt: Entity if Changed<Health>)]
    #[resource(score: &mut Score)]
    Judge;

    #[system(parallel)]
    #[filter(newcomers: Entity if Added<Health>)]
    Greet;
}

fn scheduled() -> World {
    let mut world = World::new();
    world.add_system(Judge).unwrap();
    world.add_system(Heal.disabled()).unwrap();
    world.add_system(Move).unwrap();
    world.add_system(Steer).unwrap();
    world.add_system(Survey).unwrap();
    world.add_system(Heal.named("Late").with_order(60)).unwrap();
    world
        .add_system(Steer.named("Draw").in_step(Step::Render))
        .unwrap();
    world
}

#[test]
fn the_schedule_prints_with_its_reasons() {
    let expected = "\
Process
    10  Steer    parallel, wave 1
    20  Move     parallel, wave 2
          after Steer: the filters `steered` and `moved` can reach the same `A`, and one writes it
    30  Heal     parallel, wave 1, disabled
    40  Judge    parallel, wave 3
          after Move: both use the resource `Score`, and one writes it
          after Heal: one writes `Health`, and the other asks for its changes
    50  Survey   alone
    60  Late     parallel, wave 1
Render
    10  Draw     parallel, wave 1
";
    assert_eq!(scheduled().schedule().to_string(), expected);
}

#[test]
fn any_two_systems_can_be_asked_about() {
    let world = scheduled();
    assert_eq!(world.why_not_together(Steer::id(), Heal::id()), Ok(None));
    for (other, words) in [
        (Move::id(), "the same `A`"),
        (Judge::id(), "waves 1 and 3"),
        (Survey::id(), "`Survey` is not marked `parallel`"),
        ("Late".into(), "`Survey` runs between them"),
        ("Draw".into(), "Process and Render"),
    ] {
        let reason = world.why_not_together(other, Steer::id()).unwrap().unwrap();
        assert!(reason.contains(words), "{reason}");
    }
    error_naming(world.why_not_together(Steer::id(), "Nope"), &["`Nope`"]);
}

#[test]
fn asking_for_additions_does_not_wait_for_a_writer() {
    let mut world = World::new();
    world.add_system(Heal).unwrap();
    world.add_system(Greet).unwrap();
    assert_eq!(world.why_not_together(Heal::id(), Greet::id()), Ok(None));
}

#[test]
fn a_name_stays_text_in_the_schedule() {
    let mut world = World::new();
    world
        .add_system(Log::default().system("\x1b[2J\nRender"))
        .unwrap();
    let text = world.schedule().to_string();
    assert_eq!(text.matches(char::is_control).collect::<String>(), "\n\n");
}

#[test]
fn filters_tell_what_they_match_and_how_many_do() {
    let mut world = World::new();
    world.add_system(Survey).unwrap();
    world.spawn_batch((0..5000).map(|row| (A(0), B(0), (row >= 70).then_some(Tag))));
    world.spawn_batch([(); 3].map(|()| Health));
    let survey = |world: &World| {
        let filters = world.system_info(Survey::id()).unwrap().filters();
        Vec::from_iter(filters.map(|it| format!("{}: {it} = {}", it.name(), it.count())))
    };
    let expected = [
        "movers: A & (B | C) & !Tag = 70",
        "hurt: Changed<Health> = 3",
        "everything: anything = 5003",
    ];
    assert_eq!(survey(&world), expected);
    world.tick().unwrap();
    assert_eq!(survey(&world)[1], "hurt: Changed<Health> = 0");
}

#[test]
fn an_explanation_gives_the_facts_that_decide() {
    let mut world = World::new();
    world.add_system(Survey).unwrap();
    let mover = world.spawn((A(0), C(0)));
    let idler = world.spawn((A(0), Tag, Health));
    let explain = |world: &World, filter, entity| {
        let filter = world.system_info(Survey::id()).unwrap().filter(filter);
        filter.unwrap().explain(entity).to_string()
    };
    for (filter, entity, expected) in [
        (
            "movers",
            mover,
            "matches: it has `A`, and it has `C`, and it lacks `Tag`",
        ),
        (
            "movers",
            idler,
            "does not match: it lacks `B`, and it lacks `C`, and it has `Tag`",
        ),
        ("hurt", mover, "does not match: it lacks `Health`"),
        (
            "hurt",
            idler,
            "matches: its `Health` has changed since the system last ran",
        ),
        ("everything", idler, "matches: the filter takes anything"),
    ] {
        assert_eq!(explain(&world, filter, entity), expected);
    }
    world.tick().unwrap();
    world.despawn(mover).unwrap();
    assert!(explain(&world, "hurt", idler).contains("has not changed"));
    assert!(explain(&world, "movers", mover).starts_with("does not match: it is despawned"));
}

#[test]
fn systems_of_every_kind_are_timed_only_when_asked() {
    const NAP: Duration = Duration::from_millis(2);
    let mut world = World::new();
    world.set_threads(2).unwrap();
    world.add_system(Steer).unwrap();
    world.add_system(Heal).unwrap();
    world.add_system(Greet.disabled()).unwrap();
    world.add_system(Survey).unwrap();
    let nap = world
        .add_system(|_: &mut World| std::thread::sleep(NAP))
        .unwrap();
    let runs = |world: &World| {
        Vec::from_iter(
            world
                .systems()
                .map(|system| system.timing().map(|it| it.runs)),
        )
    };
    world.tick().unwrap();
    assert_eq!(runs(&world), [None; 5]);
    world.set_timing(true);
    world.tick().unwrap();
    world.tick().unwrap();
    assert_eq!(runs(&world), [Some(2), Some(2), None, Some(2), Some(2)]);
    let timing = world.system_info(nap).unwrap().timing().unwrap();
    assert!(timing.last >= NAP && timing.total >= timing.last + NAP);
    world.set_timing(false);
    assert_eq!(runs(&world), [None; 5]);
}

#[test]
fn components_tell_their_count_and_bytes() {
    let mut world = World::new();
    let ids = world.spawn_batch((0..10_000).map(|row| (Tag, A(row))));
    world.remove::<Tag>(ids[0]);
    let counts = Vec::from_iter(world.components().iter().map(|it| (it.name(), it.count())));
    assert_eq!(counts, [("A", 10_000), ("Tag", 9999)]);
    let values = bytes_of::<A>(&world) - bytes_of::<Tag>(&world);
    assert_eq!(values / 10_000, size_of::<A>());
}
