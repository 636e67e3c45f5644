//! Sets up each workload, in the same way for every library.

use super::dice::Dice;
use super::mixed::{Changes, Crowd, Scene, Script};
use super::rules::Counter;
use super::{Setup, Workload};
use crate::components::*;
use crate::contenders::{Frame, Library, Step};
use crate::trial::Trial;

pub(crate) const ENTITIES: u32 = 10_000;

/// Hashes every value of these types.
macro_rules! checksum {
    ($world:expr, $($T:ty),*) => {
        [$($world.digest::<$T>()),*].into_iter().fold(0, mix)
    };
}

/// Repeats an expression with a constant set to each of the numbers.
macro_rules! for_constants {
    ($N:ident in [$($number:literal)*] $body:expr) => {
        $({
            const $N: usize = $number;
            $body;
        })*
    };
}

/// `new` makes an empty world, so that contenders which differ only in that share all their code.
pub(crate) fn trial<L: Library>(setup: Setup, new: fn(Workload) -> L) -> Trial {
    let Setup { workload, seed, .. } = setup;
    let world = new(workload);
    match workload {
        Workload::SpawnBatch => spawn(world, move || new(workload), L::spawn_batch),
        Workload::SpawnSingle => spawn(world, move || new(workload), L::spawn_single),
        Workload::Iter2 => iter2(world, ENTITIES, L::iter2),
        Workload::Iter2Million => iter2(world, 1_000_000, L::iter2),
        Workload::FragIter => frag_iter(world),
        Workload::IterChurned => iter_churned(world, seed),
        Workload::AddRemove => add_remove(world, false, L::add_remove),
        Workload::AddRemoveWide => add_remove(world, true, L::add_remove),
        Workload::AddRemoveColumn => add_remove(world, false, L::add_remove_column),
        Workload::AddRemoveWideColumn => add_remove(world, true, L::add_remove_column),
        Workload::RandomGet => random_get(world, seed),
        Workload::Despawn => despawn(new, seed, L::despawn_all),
        Workload::Schedule => schedule(world),
        Workload::EmptySystems => empty_systems(world),
        Workload::MixedFrame
        | Workload::CalmFrame
        | Workload::SmallFrame
        | Workload::LargeFrame => mixed(world, L::mixed_frame, setup.crowd(), true),
        Workload::MixedQueries => mixed(world, L::mixed_frame, setup.crowd(), false),
        Workload::Reactive => reactive(world, L::toggle),
        Workload::ReactiveColumn => reactive(world, L::toggle_column),
        Workload::Snapshot => snapshot(world),
    }
}

fn repeat<L: Library>(world: L, step: Step<L>, checksum: fn(&mut L) -> u64) -> Trial {
    Trial::new(world, |_| {}, step, checksum)
}

fn add_bodies<L: Library>(world: &mut L, count: u32) -> Vec<L::Id> {
    (0..count)
        .map(|seed| world.spawn_whole(body(seed)))
        .collect()
}

fn body_checksum<L: Library>(world: &mut L) -> u64 {
    checksum!(world, Matrix, Position, Rotation, Velocity)
}

fn spawn<L: Library>(world: L, new: impl Fn() -> L + 'static, spawn: fn(&mut L, u32)) -> Trial {
    Trial::new(
        world,
        move |world| *world = new(),
        move |world| spawn(world, ENTITIES),
        body_checksum,
    )
}

pub(crate) fn iter2<L: Library>(mut world: L, count: u32, step: fn(&mut L) -> Step<L>) -> Trial {
    add_bodies(&mut world, count);
    let step = step(&mut world);
    repeat(world, step, |world| checksum!(world, Position, Velocity))
}

fn frag_iter<L: Library>(mut world: L) -> Trial {
    for_constants!(KIND in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25] {
        for seed in (20 * KIND as u32..).take(20) {
            world.spawn_whole((Scalar::<KIND>::new(seed), Health::new(seed)));
        }
    });
    let step = world.frag_iter();
    repeat(world, step, |world| checksum!(world, Health))
}

pub(crate) fn churn<L: Library>(world: &mut L, seed: u64) {
    /// Gives a component to this share of the entities that come here, and takes it from the rest.
    fn roll<L: Library, T: Value>(world: &mut L, id: L::Id, dice: &mut Dice, percent: usize) {
        if dice.percent(percent) {
            world.insert(id, T::new(dice.seed()));
        } else {
            world.remove::<T>(id);
        }
    }
    let reshape = |world: &mut L, id, dice: &mut Dice| {
        roll::<L, Velocity>(world, id, dice, 50);
        roll::<L, Health>(world, id, dice, 30);
        roll::<L, Frozen>(world, id, dice, 10);
        id
    };
    let spawn = |world: &mut L, dice: &mut Dice| {
        let id = world.spawn(Position::new(dice.seed()));
        reshape(world, id, dice)
    };

    let dice = &mut Dice::new(seed);
    let mut ids: Vec<_> = (0..100_000).map(|_| spawn(world, dice)).collect();
    for _ in 0..20 {
        dice.shuffle(&mut ids);
        let (replaced, changed) = ids[..10_000].split_at_mut(5_000);
        replaced.iter().for_each(|&id| world.despawn(id));
        replaced.fill_with(|| spawn(world, dice));
        for &mut id in changed {
            reshape(world, id, dice);
        }
    }
}

fn iter_churned<L: Library>(mut world: L, seed: u64) -> Trial {
    churn(&mut world, seed);
    let step = world.iter_churned();
    repeat(world, step, |world| {
        checksum!(world, Position, Velocity, Health, Frozen)
    })
}

/// A world, the ids that each step visits, and the sum of what the steps have returned.
struct Visit<L: Library> {
    world: L,
    ids: Vec<L::Id>,
    tally: u64,
}

pub(crate) fn visit<L: Library>(
    world: L,
    ids: Vec<L::Id>,
    step: fn(&mut L, &[L::Id]) -> u64,
) -> Trial {
    Trial::new(
        Visit {
            world,
            ids,
            tally: 0,
        },
        |_| {},
        move |visit| visit.tally = mix(visit.tally, step(&mut visit.world, &visit.ids)),
        |visit| {
            mix(
                visit.tally,
                checksum!(visit.world, A, B, Ballast<7>, Position),
            )
        },
    )
}

pub(crate) fn add_plain<L: Library>(world: &mut L) -> Vec<L::Id> {
    (0..ENTITIES)
        .map(|seed| world.spawn(A::new(seed)))
        .collect()
}

fn add_wide<L: Library>(world: &mut L) -> Vec<L::Id> {
    macro_rules! wide {
        ($seed:ident, $($N:literal)*) => { (A::new($seed), $(Ballast::<$N>::new($seed)),*) };
    }
    (0..ENTITIES)
        .map(|seed| world.spawn_whole(wide!(seed, 0 1 2 3 4 5 6 7)))
        .collect()
}

fn add_remove<L: Library>(mut world: L, wide: bool, step: fn(&mut L, &[L::Id]) -> u64) -> Trial {
    let add = if wide { add_wide } else { add_plain };
    let ids = add(&mut world);
    visit(world, ids, step)
}

fn random_get<L: Library>(mut world: L, seed: u64) -> Trial {
    let mut ids = add_bodies(&mut world, 100_000);
    Dice::new(seed).shuffle(&mut ids);
    visit(world, ids, L::random_get)
}

pub(crate) fn despawn<L: Library>(
    new: fn(Workload) -> L,
    seed: u64,
    despawn_all: fn(&mut L, &[L::Id]),
) -> Trial {
    let populate = move |(world, ids): &mut (L, Vec<L::Id>)| {
        *world = new(Workload::Despawn);
        // The other types come first, in case a library favours the first types that it meets.
        for_constants!(N in [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
        ] world.spawn(Scalar::<N>::new(0)));
        *ids = add_bodies(world, ENTITIES);
        Dice::new(seed).shuffle(ids);
    };
    Trial::new(
        (new(Workload::Despawn), Vec::new()),
        populate,
        move |(world, ids)| despawn_all(world, ids),
        |(world, _)| {
            mix(
                body_checksum(world),
                checksum!(world, Scalar<0>, Scalar<59>),
            )
        },
    )
}

fn schedule<L: Library>(mut world: L) -> Trial {
    for seed in 0..4 * ENTITIES {
        let (a, b, c) = (A::new(seed), B::new(seed / 2), C::new(seed / 3));
        match seed / ENTITIES {
            0 => world.spawn_whole((a, b)),
            1 => world.spawn_whole((a, b, c)),
            2 => world.spawn_whole((a, b, c, D::new(seed / 5))),
            _ => world.spawn_whole((a, b, c, E::new(seed / 7))),
        };
    }
    let step = world.schedule();
    repeat(world, step, |world| checksum!(world, A, B, C, D, E))
}

fn empty_systems<L: Library>(mut world: L) -> Trial {
    let step = world.empty_systems(100);
    repeat(world, step, L::calls)
}

pub(crate) fn reactive<L: Library>(mut world: L, toggle: fn(&mut L, &[L::Id])) -> Trial {
    let ids = add_plain(&mut world);
    let (enters, exits) = (Counter::default(), Counter::default());
    world.watch(&enters, &exits);
    Trial::new(
        (world, enters, exits),
        |_| {},
        move |(world, ..)| toggle(world, &ids),
        |(world, enters, exits)| mix(mix(checksum!(world, A, B), enters.get()), exits.get()),
    )
}

/// Each step keeps one spawn and takes back another, so the checksum shows a restore that is missing.
fn snapshot<L: Library>(mut world: L) -> Trial {
    world.spawn_batch(ENTITIES);
    let mut rollback = world.snapshot();
    let step = move |world: &mut L| {
        world.spawn(Position::new(1));
        rollback(world, |world| _ = world.spawn(Velocity::new(2)));
    };
    Trial::new(world, |_| {}, step, body_checksum)
}

pub(crate) fn mixed<L: Library>(
    mut world: L,
    frame: fn(&mut L) -> Frame<L>,
    crowd: Crowd,
    keeps_changing: bool,
) -> Trial {
    let mut frame = frame(&mut world);
    let (mut script, changes) = Script::new(crowd);
    let mut scene = Scene {
        seats: Vec::new(),
        changes,
    };
    frame(&mut world, &mut scene);
    for _ in 0..200 {
        script.next_frame(&mut scene.changes);
        frame(&mut world, &mut scene);
    }
    scene.changes = Changes::default();
    Trial::new(
        (world, scene),
        move |(_, scene)| {
            if keeps_changing {
                script.next_frame(&mut scene.changes);
            }
        },
        move |(world, scene)| frame(world, scene),
        |(world, _)| {
            let motion = checksum!(world, Position, Velocity, Acceleration, Sprite, Collider);
            mix(
                motion,
                checksum!(world, Team, Health, Regen, Brain, Stunned),
            )
        },
    )
}
