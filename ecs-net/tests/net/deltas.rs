//! Deltas with no network.

use ecs_core::prelude::*;
use ecs_net::{Error, Journal, Protocol, Replica};
use serde::{Deserialize, Serialize};

use crate::support::*;

fn pair() -> (World, Journal, World, Replica) {
    let (journal, replica) = (Journal::new(&protocol()), Replica::new(&protocol()));
    (
        World::new(),
        journal.unwrap(),
        World::new(),
        replica.unwrap(),
    )
}

#[test]
fn a_delta_has_only_what_changed() {
    let (mut world, mut journal, ..) = pair();
    let all = world.spawn_batch((0..1000).map(|it| (Position(it as f32), Label("same".into()))));
    assert!(journal.delta(&mut world, None).unwrap().len() > 10_000);
    world.tick().unwrap();
    world.get_mut::<Position>(all[7]).unwrap().0 = 7.0;
    let calm = journal.delta(&mut world, Some(0)).unwrap().len();
    world.get_mut::<Position>(all[7]).unwrap().0 = 8.0;
    assert!(calm < 20);
    assert_eq!(journal.delta(&mut world, Some(0)).unwrap().len(), calm + 7);
}

#[test]
fn a_gap_is_an_error_and_an_overtaken_delta_does_nothing() {
    let (mut world, mut journal, mut copy, mut replica) = pair();
    let runner = world.spawn(Position(0.0));
    let deltas = [None, Some(0), Some(1)].map(|since| {
        let delta = journal.delta(&mut world, since).unwrap();
        world.get_mut::<Position>(runner).unwrap().0 += 1.0;
        world.tick().unwrap();
        delta
    });
    replica.apply(&mut copy, &deltas[0]).unwrap();
    assert!(matches!(
        replica.apply(&mut copy, &deltas[2]),
        Err(Error::MissingDelta)
    ));
    for delta in [1, 2, 1] {
        replica.apply(&mut copy, &deltas[delta]).unwrap();
    }
    assert_eq!(
        copy.get(replica.local(runner).unwrap()),
        Some(&Position(2.0))
    );
    assert_eq!(replica.tick(), Some(2));
}

#[test]
fn a_replica_follows_a_world_that_is_rewound() {
    let (mut world, mut journal, mut copy, mut replica) = pair();
    let start = world.snapshot().unwrap();
    for place in [1.0, 2.0] {
        world.restore(&start).unwrap();
        let runner = world.spawn(Position(place));
        for _ in 0..3 {
            world.tick().unwrap();
            journal.delta(&mut world, None).unwrap();
        }
        replica
            .apply(
                &mut copy,
                &journal.delta(&mut world, replica.tick()).unwrap(),
            )
            .unwrap();
        assert_eq!(
            copy.get(replica.local(runner).unwrap()),
            Some(&Position(place))
        );
    }
}

#[test]
fn damage_anywhere_is_refused_and_changes_nothing() {
    let (mut world, mut journal, mut copy, mut replica) = pair();
    world.spawn((Position(1.0), Label("a".into())));
    let delta = journal.delta(&mut world, None).unwrap();
    for position in 0..delta.len() {
        let mut flipped = delta.clone();
        flipped[position] ^= 4;
        for damaged in [&flipped, &delta[..position]] {
            assert!(matches!(
                replica.apply(&mut copy, damaged),
                Err(Error::Malformed(_))
            ));
        }
    }
    assert!(copy.is_empty() && replica.tick().is_none());
}

#[derive(System, Default)]
#[filter(hunters: (&Hunts, &Position), enter = arrive, exit = depart)]
struct Watch(Vec<String>);

impl Watch {
    fn arrive(&mut self, hunter: Entity, cx: &mut Context<Self>) {
        let prey = cx.pools.get::<Hunts>(hunter).unwrap().0;
        let is_child = cx.hierarchy.parent(hunter) == Some(prey);
        self.0.push(format!(
            "hunts {:?}, {is_child}",
            cx.pools.get::<Label>(prey).unwrap().0
        ));
    }

    fn depart(&mut self, hunter: Entity, cx: &mut Context<Self>) {
        self.0.push(format!(
            "leaves {}",
            cx.pools.get::<Position>(hunter).unwrap().0
        ));
    }
}

#[test]
fn hooks_run_once_and_find_the_whole_tick() {
    let (mut world, mut journal, mut copy, mut replica) = pair();
    copy.add_system(Watch::default()).unwrap();
    copy.spawn_batch([(); 5]);
    let mut follow = |world: &mut World| {
        world.tick().unwrap();
        replica
            .apply(&mut copy, &journal.delta(world, replica.tick()).unwrap())
            .unwrap();
    };
    let (hunter, prey) = (world.spawn(()), world.spawn(Label("deer".into())));
    world.insert(hunter, (Hunts(prey), ChildOf(prey))).unwrap();
    follow(&mut world);
    world.insert(hunter, Position(3.0)).unwrap();
    follow(&mut world);
    world.despawn(prey).unwrap();
    follow(&mut world);
    assert_eq!(
        copy.system::<Watch>().unwrap().0,
        ["hunts \"deer\", true", "leaves 3"]
    );
    assert_eq!(copy.len(), 5);
}

#[test]
fn a_replicas_own_children_stay_until_their_parent_goes() {
    let (mut world, mut journal, mut copy, mut replica) = pair();
    let ship = world.spawn(());
    replica
        .apply(&mut copy, &journal.delta(&mut world, None).unwrap())
        .unwrap();
    let flag = copy.spawn(ChildOf(replica.local(ship).unwrap()));
    world.spawn(ChildOf(ship));
    replica
        .apply(&mut copy, &journal.delta(&mut world, Some(0)).unwrap())
        .unwrap();
    assert_eq!(
        copy.hierarchy()
            .child_count(copy.hierarchy().parent(flag).unwrap()),
        2
    );
    world.despawn(ship).unwrap();
    replica
        .apply(&mut copy, &journal.delta(&mut world, Some(0)).unwrap())
        .unwrap();
    assert!(copy.is_empty());
}

#[test]
fn another_protocol_is_refused_with_the_difference() {
    #[derive(Component, Serialize, Deserialize)]
    struct Position(f64);

    let (mut world, mut journal, mut copy, _) = pair();
    let mut replica = Replica::new(&Protocol::new("test").component::<Position>()).unwrap();
    let error = replica
        .apply(&mut copy, &journal.delta(&mut world, None).unwrap())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains(
            "component `Position` is `(f64)` for the replica and `(f32)` for the journal"
        ),
        "{error}"
    );
    assert!(
        error.contains("only the journal has the component `Label`"),
        "{error}"
    );

    let error = Journal::new(&protocol().component::<Position>()).unwrap_err();
    assert!(matches!(error, Error::DuplicateName(name) if name == "component `Position`"));
}
