//! Which ids a world issues under `Ids::ByKind`.

use std::collections::BTreeSet;
use std::ops::Range;

use ecs_core::prelude::*;
use ecs_core::{EntityKind, Ids, Inserter, Key};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{A, B, C, Tag, world_with};

/// The runs of neighbouring indices.
fn runs(entities: impl IntoIterator<Item = Entity>) -> Vec<Range<u32>> {
    let indices = Vec::from_iter(entities.into_iter().map(Entity::index));
    let runs = indices.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

fn kind_of<T: Bundle>(bundle: T) -> EntityKind {
    T::entity_kind_of(&bundle)
}

/// Spawns its bundles as further entities.
struct Brood<T>(Vec<T>);

impl<T: Bundle> Bundle for Brood<T> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        self.0.into_iter().for_each(|it| _ = entity.spawn(it));
    }
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Single,
    Batch,
    BatchOfUnknownLength,
    Columns,
    ColumnsBehindCommands,
    Commands,
    Inserter,
    Parallel { threads: usize },
}

const WAYS: [Way; 9] = [
    Way::Single,
    Way::Batch,
    Way::BatchOfUnknownLength,
    Way::Columns,
    Way::ColumnsBehindCommands,
    Way::Commands,
    Way::Inserter,
    Way::Parallel { threads: 1 },
    Way::Parallel { threads: 2 },
];

#[derive(System)]
#[system(parallel)]
#[filter(hosts: &mut Tag)]
struct Lay<T: Bundle + Clone + Send + Sync + 'static>(Vec<T>);

impl<T: Bundle + Clone + Send + Sync + 'static> Behavior for Lay<T> {
    fn update(&mut self, cx: &mut Context<Self>) {
        let recorded = cx.pools.hosts().par_for_each_with(|_, commands| {
            self.0[1..]
                .iter()
                .for_each(|it| _ = commands.spawn(it.clone()));
        });
        cx.commands.spawn(self.0[0].clone());
        cx.commands.append(recorded);
    }
}

impl Way {
    /// The world has one entity with a `Tag`.
    fn spawn<T: Bundle + Clone + Send + Sync + 'static>(self, world: &mut World, rows: Vec<T>) {
        let host = world.query::<Entity>().when::<Tag>().single().unwrap();
        match self {
            Self::Single => rows.into_iter().for_each(|it| _ = world.spawn(it)),
            Self::Batch => _ = world.spawn_batch(rows),
            Self::BatchOfUnknownLength => _ = world.spawn_batch(rows.into_iter().filter(|_| true)),
            Self::Columns => {
                world.spawn_columns_as(kind_of(rows[0].clone()), rows.len(), |columns| {
                    columns.insert(|row| rows[row].clone());
                });
            }
            Self::ColumnsBehindCommands => {
                world.commands().insert(host, Tag);
                Self::Columns.spawn(world, rows);
            }
            Self::Commands => {
                world.apply(|queue| rows.into_iter().for_each(|it| _ = queue.spawn(it)))
            }
            Self::Inserter => world.insert(host, Brood(rows)).unwrap(),
            Self::Parallel { threads } => {
                world.set_threads(threads).unwrap();
                let system = world.add_system(Lay(rows)).unwrap();
                world.tick().unwrap();
                world.remove_system(system).unwrap();
            }
        }
    }

    /// Spawns 300 with an `A`, and 300 with a `B` and a `C`, in turns of 20.
    fn take_turns(self, world: &mut World) {
        for turn in 0..15 {
            let numbers = turn * 20..turn * 20 + 20;
            self.spawn(world, numbers.clone().map(A).collect());
            self.spawn(world, numbers.map(|n| (B(n), C(n))).collect());
        }
    }
}

fn hosted_world() -> World {
    let mut world = world_with(Ids::ByKind);
    world.spawn(Tag);
    world
}

/// A recorded game replays only while these ids stay as they are.
#[test]
fn every_way_to_spawn_gives_each_kind_the_same_blocks() {
    for way in WAYS {
        let mut world = hosted_world();
        way.take_turns(&mut world);
        let (a, b) = (world.query::<&A>(), world.query::<&B>());
        assert_eq!(
            runs(a.entities()),
            [2..22, 42..54, 64..128, 256..320, 384..512, 640..652],
            "{way:?}"
        );
        assert_eq!(
            runs(b.entities()),
            [
                22..42,
                54..64,
                128..130,
                192..256,
                320..384,
                512..640,
                896..908
            ],
            "{way:?}"
        );
        assert!(a.iter().map(|it| it.0).eq(0..300), "{way:?}");
        assert!(b.iter().map(|it| it.0).eq(0..300), "{way:?}");
    }
}

#[test]
fn every_way_to_spawn_fills_the_same_holes() {
    let outcomes = WAYS.map(|way| {
        let mut world = hosted_world();
        Way::Single.take_turns(&mut world);
        let all = Vec::from_iter(world.query::<Entity>());
        (all.iter().skip(1).step_by(4)).for_each(|&it| world.despawn(it).unwrap());
        way.take_turns(&mut world);
        let rows = world.query::<(Entity, Option<&A>, Option<&B>)>();
        Vec::from_iter(rows.iter().map(|(id, a, b)| (id, a.copied(), b.copied())))
    });
    assert!(
        outcomes[0]
            .iter()
            .any(|row| row.0.to_string().ends_with("v3"))
    );
    for (way, outcome) in WAYS.iter().zip(&outcomes) {
        assert!(*outcome == outcomes[0], "{way:?}");
    }
}

#[test]
fn blocks_double_up_to_a_limit() {
    let mut world = world_with(Ids::ByKind);
    let mut entities = Vec::new();
    for _ in 0..32 + 128 {
        entities.extend(world.spawn_columns_as(EntityKind::named("a"), 64, |_| {}));
        world.spawn_columns_as(EntityKind::named("b"), 64, |_| {});
    }
    let lengths = Vec::from_iter(runs(entities).iter().map(Range::len));
    assert_eq!(
        lengths[lengths.len() - 7..][..6],
        [256, 512, 1024, 2048, 2048, 2048]
    );
}

#[test]
fn only_the_components_with_values_that_are_always_there_make_the_kind() {
    let mut world = world_with(Ids::ByKind);
    let root = world.spawn(());
    world.spawn_batch([(A(0), B(0)); 32]);
    let alike = [
        world.spawn((A(0), B(0))),
        world.spawn((B(0), A(0))),
        world.spawn(((Tag, B(0)), ((), A(0)))),
        world.spawn((A(0), Some(C(0)), B(0))),
        world.spawn((A(0), None::<C>, B(0))),
        world.spawn((A(0), B(0), ChildOf(root), Key::new("key"))),
        world.spawn(EntityKind::of::<B>() + EntityKind::of::<A>()),
    ];
    assert_eq!(alike.map(Entity::index), [64, 65, 66, 67, 68, 69, 70]);
    assert_eq!(world.spawn_batch([(Tag, B(0), A(0)); 20])[0].index(), 71);
    let others = [
        world.spawn(A(0)),
        world.spawn((A(0), B(0), C(0))),
        world.spawn((A(0), Some(B(0)))),
    ];
    assert_eq!(others.map(Entity::index), [34, 35, 36]);
}

#[test]
fn a_kind_follows_the_stable_name() {
    #[derive(Component)]
    #[component(name = "A")]
    struct Renamed(#[expect(dead_code, reason = "gives it a size")] u8);

    #[derive(Component)]
    struct OneName<T>(T);

    #[derive(Component)]
    #[component(name = "Each<{T}>")]
    struct Each<T>(T);

    #[derive(Component)]
    #[component(name = "Each<u8>")]
    struct Literal(#[expect(dead_code, reason = "gives it a size")] u8);

    assert_eq!(EntityKind::of::<Renamed>(), EntityKind::of::<A>());
    assert_eq!(kind_of(OneName(0_u8)), kind_of(OneName(0.0)));
    assert_ne!(kind_of(Each(0_u8)), kind_of(Each(0_u16)));
    assert_eq!(kind_of(Each(0_u8)), EntityKind::of::<Literal>());
    assert_eq!(kind_of(OneName(())), EntityKind::default());
}

#[test]
fn a_named_kind_overrides_the_components() {
    let [orc, elf] = ["orc", "elf"].map(EntityKind::named);
    let mut world = world_with(Ids::ByKind);
    world.spawn_batch([orc; 32]);
    world.spawn_batch([elf; 32]);
    let orcs = [
        world.spawn(orc),
        world.spawn((A(0), orc)),
        world.spawn((elf, orc, B(0))),
    ];
    assert_eq!(orcs.map(Entity::index), [128, 129, 130]);
    assert_eq!(world.spawn_batch([(A(0), orc); 20])[0].index(), 131);
    assert_eq!(world.spawn((A(0), elf)).index(), 192);
    assert_ne!(EntityKind::named("A"), EntityKind::of::<A>());

    // An entity keeps the id that it was given, and that returns to the block it came from.
    world.insert(orcs[0], (elf, C(0))).unwrap();
    world.despawn(orcs[0]).unwrap();
    assert_eq!(world.spawn(elf).index(), 193);
    assert_eq!(world.spawn(orc).to_string(), "128v3");
}

#[test]
fn a_bundle_of_your_own_has_the_kind_that_it_says() {
    struct Monster;

    impl Bundle for Monster {
        fn insert_into(self, entity: &mut Inserter<'_>) {
            entity.insert(A(0));
        }

        fn entity_kind_of(_: &Self) -> EntityKind {
            EntityKind::of::<A>()
        }
    }

    let mut world = world_with(Ids::ByKind);
    world.spawn_batch([A(0); 33]);
    assert_eq!(world.spawn(Monster).index(), 65);
    world.spawn_columns(33, |_| {});
    assert_eq!(world.spawn(Brood::<A>(Vec::new())).index(), 193);
}

#[test]
fn the_lowest_free_id_of_the_kind_comes_first() {
    let mut world = world_with(Ids::ByKind);
    let (a, b) = (
        world.spawn_batch([A(0); 100]),
        world.spawn_batch([B(0); 100]),
    );
    for entity in [a[50], b[60], a[99], a[40], a[3], b[35], a[70]] {
        world.despawn(entity).unwrap();
    }
    let next = [(); 5].map(|()| world.spawn(A(0)));
    assert_eq!(format!("{next:?}"), "[72v3, 82v3, 102v3, 131v3, 132v1]");
    assert_eq!(world.spawn(B(0)).index(), b[35].index());
    // What came from the common block goes to the next kind that is still rare.
    assert_eq!(world.spawn(C(0)).to_string(), "4v3");
}

#[test]
fn a_batch_that_ends_early_gives_its_ids_back() {
    struct Liar(Range<i32>);

    impl Iterator for Liar {
        type Item = A;

        fn next(&mut self) -> Option<A> {
            self.0.next().map(A)
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (200, None)
        }
    }

    let mut world = world_with(Ids::ByKind);
    assert_eq!(runs(world.spawn_batch(Liar(0..40))), [1..33, 64..72]);
    assert_eq!(world.spawn(A(0)).index(), 72);
    assert_eq!((world.len(), world.query::<&A>().len()), (41, 41));
}

#[test]
fn without_the_setting_kinds_change_nothing() {
    let mut world = World::new();
    assert_eq!(world.ids(), Ids::BySpawn);
    let kinds = (0..200).map(|n| EntityKind::named(["orc", "elf"][n % 2]));
    assert!(
        world
            .spawn_batch(kinds)
            .iter()
            .map(|it| it.index())
            .eq(1..=200)
    );
}

#[test]
fn switching_at_any_time_never_revives_or_repeats_an_id() {
    for seed in 0..10 {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut below = |limit| rng.next_u32() as usize % limit;
        let (mut world, mut issued, mut living) = (World::new(), BTreeSet::new(), Vec::new());
        for _ in 0..150 {
            let (kind, count) = (EntityKind::named(["a", "b", "c"][below(3)]), below(30));
            let mut spawned = Vec::new();
            match below(8) {
                0 | 1 => {
                    let ids = [Ids::BySpawn, Ids::ByKind][below(2)];
                    world.set_ids(ids);
                    assert_eq!(world.ids(), ids);
                }
                2 => spawned = world.spawn_columns_as(kind, count, |_| {}),
                3 => spawned.extend((0..count).map(|_| world.commands().spawn(kind))),
                4 => world.shrink_to_fit(),
                5 => world.flush().unwrap(),
                way => {
                    for _ in 0..count.min(living.len()) {
                        let entity = living.swap_remove(below(living.len()));
                        match way {
                            6 => world.despawn(entity).unwrap(),
                            _ => world.commands().despawn(entity),
                        }
                    }
                }
            }
            assert!(spawned.iter().all(|&it| issued.insert(it)), "seed {seed}");
            living.extend(spawned);
            living.sort();
            assert!(
                issued.iter().filter(|&&it| world.is_alive(it)).eq(&living),
                "seed {seed}"
            );
            assert_eq!(world.len(), living.len());
        }
        world.flush().unwrap();
        assert_eq!(Vec::from_iter(world.query::<Entity>()), living);
    }
}
