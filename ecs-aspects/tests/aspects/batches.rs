//! `spawn_batch` against spawning the same instances one at a time, and the kinds of instances.

use ecs_aspects::{Aspect, Error, Instance, Overrides, Parts, field, spawn_batch};
use ecs_core::prelude::*;
use ecs_core::{EntityKind, Ids};

use crate::support::*;

type Row<'a> = (
    Entity,
    Option<&'a Position>,
    Option<&'a Health>,
    Option<&'a Wings>,
    Option<&'a Serial>,
);

/// Notes what each enter hook sees.
#[derive(System, Default)]
#[filter(placed: Entity if Position, enter = note)]
#[filter(winged: Entity if Wings & Health, enter = note)]
struct Witness(Vec<String>);

impl Behavior for Witness {}

impl Witness {
    fn note(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let count = cx.pools.placed().len();
        self.0
            .push(format!("{:?} of {count}", cx.pools.fetch::<Row>(entity)));
    }
}

fn world_with_holes(ids: Ids, is_watched: bool) -> World {
    let mut world = world_with_dice();
    world.set_ids(ids);
    let old = world.spawn_batch([(Position::default(), Health::default()); 150]);
    (0..60).for_each(|n| world.despawn(old[n * 67 % 150]).unwrap());
    if is_watched {
        world.add_system(Witness::default()).unwrap();
    }
    world
}

fn describe(world: &World) -> Vec<String> {
    let rows = world.query::<Row>().into_iter();
    let rows = rows.map(|row| format!("{row:?} {:?}", world.hierarchy().parent(row.0)));
    let hooks = world
        .system::<Witness>()
        .into_iter()
        .flat_map(|it| it.0.clone());
    rows.chain(hooks)
        .chain([rolls(world).to_string()])
        .collect()
}

#[track_caller]
fn assert_as_one_at_a_time<P: Parts, O: Overrides>(make: impl Fn(i32) -> Instance<P, O>) {
    for ids in [Ids::BySpawn, Ids::ByKind] {
        for (count, is_watched, is_busy) in [
            (0, true, true),
            (1, true, false),
            (130, false, false),
            (130, true, false),
            (130, true, true),
        ] {
            let [mut batched, mut single] = [(); 2].map(|()| {
                let mut world = world_with_holes(ids, is_watched);
                if is_busy {
                    world.commands().spawn(Position::default());
                }
                world
            });
            let spawned = spawn_batch(&mut batched, (0..count).map(&make)).unwrap();
            // A batch runs the hooks at its end, as a flush does.
            let expected: Vec<_> = match is_watched {
                true => single
                    .apply(|queue| (0..count).map(|n| make(n).spawn(queue).unwrap()).collect()),
                false => (0..count)
                    .map(|n| make(n).spawn(&mut single).unwrap())
                    .collect(),
            };
            assert_eq!(spawned, expected);
            assert_eq!(describe(&batched), describe(&single));
        }
    }
}

#[test]
fn alike_instances() {
    let (creature, flying) = (creature(), flying());
    assert_as_one_at_a_time(|_| creature.instance());
    assert_as_one_at_a_time(|n| {
        let instance = creature.instance().include(&flying).with(Serial(0));
        (instance
            .set(field!(Position.x), n)
            .set(field!(Health.max), -n))
        .set(field!(Serial.0), 2 * n)
        .maybe_set(field!(Position.y), (n % 3 == 1).then_some(n))
        .maybe_set(field!(Position.x), (n % 5 == 0).then_some(7))
    });
    assert_as_one_at_a_time(|n| {
        let instance = creature.instance().set(field!(Position.y), 1);
        (instance.replace(Position { x: n, y: 2 })).set(field!(Position.x), -n)
    });
}

#[test]
fn instances_that_stop_being_alike() {
    let creature = creature();
    let bird = creature
        .extend("bird")
        .with(Wings)
        .set(field!(Position.y), 9)
        .build()
        .unwrap();
    for from in [1, 70, 129] {
        let aspect = |n| {
            if n >= from && n % 2 == 1 {
                &bird
            } else {
                &creature
            }
        };
        assert_as_one_at_a_time(|n| aspect(n).instance().set(field!(Position.x), n));
        assert_as_one_at_a_time(|n| {
            creature
                .instance()
                .maybe_with((n < from).then_some(Serial(n)))
        });
        assert_as_one_at_a_time(|n| {
            let serial = (n >= from).then_some(n);
            (creature.instance().maybe_with(serial.map(Serial)))
                .maybe_set(field!(Serial.0), serial.map(|n| -n))
        });
        // A later override cancels the factory, but only for the first instances.
        assert_as_one_at_a_time(|n| {
            let rolled = creature.instance().set_with(field!(Position.x), Dice::roll);
            rolled.maybe_set(field!(Position.x), (n < from).then_some(-1))
        });
    }
}

#[test]
fn factories_and_children_keep_their_order() {
    let creature = creature();
    let rolled = creature
        .extend("rolled")
        .set_with(field!(Position.y), Dice::roll);
    let rolled = rolled
        .set_with(field!(Health.max), Dice::roll)
        .build()
        .unwrap();
    let family = creature
        .extend("family")
        .child(&rolled)
        .child(&creature)
        .build()
        .unwrap();
    for [first, later] in [
        [&rolled; 2],
        [&family; 2],
        [&creature, &rolled],
        [&creature, &family],
    ] {
        let aspect = |n| if n < 40 { first } else { later };
        assert_as_one_at_a_time(|n| aspect(n).instance().set(field!(Position.x), n));
    }
    assert_as_one_at_a_time(|_| {
        (creature.instance().set_with(field!(Health.max), Dice::roll))
            .set_with(field!(Position.x), Dice::roll)
    });
}

#[test]
fn a_fault_in_any_row_spawns_nothing_and_takes_no_id() {
    let (creature, flying) = (creature(), flying());
    let [mut world, mut untouched] = [(); 2].map(|()| world_with_holes(Ids::ByKind, true));
    for bad in [0, 1, 99] {
        let aspect = |n| if n == bad { &flying } else { &creature };
        let rows = (0..100).map(|n| aspect(n).instance().set(field!(Position.x), n));
        assert!(matches!(
            spawn_batch(&mut world, rows),
            Err(Error::NotInAspect { .. })
        ));

        let rows = (0..100).map(|n| {
            creature
                .instance()
                .maybe_set(field!(Serial.0), (n == bad).then_some(n))
        });
        assert!(matches!(
            spawn_batch(&mut world, rows),
            Err(Error::NotInAspect { .. })
        ));

        let rows = (0..100).map(|n| {
            creature
                .instance()
                .maybe_with((n == bad).then(Health::default))
        });
        assert!(matches!(
            spawn_batch(&mut world, rows),
            Err(Error::DuplicateComponent { .. })
        ));
    }
    assert_eq!(describe(&world), describe(&untouched));
    assert_eq!(creature.spawn(&mut world), creature.spawn(&mut untouched));
}

#[test]
fn an_instance_has_the_kind_of_its_tuple() {
    let (creature, flying) = (creature(), flying());
    let kind = EntityKind::of::<Position>() + EntityKind::of::<Health>();
    for way in WAYS {
        let mut world = World::new();
        world.set_ids(Ids::ByKind);
        world.spawn_batch([kind; 32]);
        let alike = through!(way, world, |target| [
            creature.spawn(target),
            creature.instance().include(&flying).spawn(target),
            creature
                .instance()
                .maybe_with(Some(Serial(0)))
                .spawn(target),
            flying
                .instance()
                .with(Health::default())
                .with(Position::default())
                .spawn(target),
            creature.spawn_many(target, 1).map(|all| all[0]),
            spawn_batch(target, [creature.instance()]).map(|all| all[0]),
        ]);
        assert_eq!(
            alike.map(|it| it.unwrap().index()),
            [64, 65, 66, 67, 68, 69]
        );
        let other = creature.instance().with(Serial(0)).spawn(&mut world);
        assert_eq!(other.unwrap().index(), 33);
    }
}

#[test]
fn children_go_with_their_own_kind() {
    let wing = Aspect::builder("wing")
        .with_default::<Position>()
        .build()
        .unwrap();
    let bird = creature()
        .extend("bird")
        .child(&wing)
        .child(&wing)
        .build()
        .unwrap();
    for way in WAYS {
        let [mut world, mut tuples] = [World::new(), World::new()];
        world.set_ids(Ids::ByKind);
        tuples.set_ids(Ids::ByKind);
        for root in through!(way, world, |target| bird.spawn_many(target, 100)).unwrap() {
            assert_eq!(root, tuples.spawn((Position::default(), Health::default())));
            let wings = [(); 2].map(|()| tuples.spawn(Position::default()));
            assert!(world.hierarchy().children(root).eq(wings));
        }
    }
}
