//! Seeded changes to whole ranges of entities, which move sets between the direct and the packed
//! layout. Every kind of loop is compared with a plain map after each.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::prelude::*;
use ecs_core::{Ids, Snapshot};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{bytes_of, under_both_ids, world_with};

trait Numbered: Component + Clone {
    /// Its position in a row of the model.
    const KIND: usize;

    fn new(number: u32, owner: &Arc<()>) -> Self;
    fn number(&self) -> u32;
}

#[derive(Component, Clone)]
#[component(copy, track)]
struct Small(u32);

/// Goes packed much sooner than `Small`, and has a destructor.
#[derive(Component, Clone)]
#[component(copy)]
struct Large(
    [u32; 30],
    #[expect(dead_code, reason = "held for its count")] Arc<()>,
);

#[derive(Component, Clone)]
#[component(copy)]
struct Flag;

/// The smallest size that stays where it is packed, and reuses the slots of others.
#[derive(Component, Clone)]
#[component(copy, track)]
struct Huge([u32; 64]);

/// Like `Huge`, with a destructor.
#[derive(Component, Clone)]
#[component(copy)]
#[repr(align(128))]
struct HugeOwner(Huge, Large);

impl Numbered for Small {
    const KIND: usize = 0;

    fn new(number: u32, _: &Arc<()>) -> Self {
        Self(number)
    }
    fn number(&self) -> u32 {
        self.0
    }
}

impl Numbered for Large {
    const KIND: usize = 1;

    fn new(number: u32, owner: &Arc<()>) -> Self {
        Self([number; 30], owner.clone())
    }
    fn number(&self) -> u32 {
        assert_eq!(self.0[0], self.0[29]);
        self.0[0]
    }
}

impl Numbered for Flag {
    const KIND: usize = 2;

    fn new(_: u32, _: &Arc<()>) -> Self {
        Self
    }
    fn number(&self) -> u32 {
        0
    }
}

impl Numbered for Huge {
    const KIND: usize = 3;

    fn new(number: u32, _: &Arc<()>) -> Self {
        Self([number; 64])
    }
    fn number(&self) -> u32 {
        assert_eq!(self.0[0], self.0[63]);
        self.0[0]
    }
}

impl Numbered for HugeOwner {
    const KIND: usize = 4;

    fn new(number: u32, owner: &Arc<()>) -> Self {
        Self(Huge::new(number, owner), Large::new(number, owner))
    }
    fn number(&self) -> u32 {
        assert_eq!(self.0.number(), self.1.number());
        self.0.number()
    }
}

type Model = BTreeMap<Entity, [Option<u32>; 5]>;

struct Trial {
    world: World,
    model: Model,
    bystanders: usize,
    rng: Pcg32,
    owner: Arc<()>,
    kept: (Snapshot, Model),
}

impl Trial {
    /// Only the entities that `takes_part` picks ever get a component.
    fn new(seed: u64, ids: Ids, size: usize, takes_part: impl Fn(&Entity) -> bool) -> Self {
        let mut world = world_with(ids);
        let entities = world.spawn_batch(vec![(); size]).into_iter();
        let model = Model::from_iter(entities.filter(takes_part).map(|it| (it, [None; 5])));
        Self {
            kept: (world.snapshot().unwrap(), model.clone()),
            bystanders: size - model.len(),
            world,
            model,
            rng: Pcg32::seed_from_u64(seed),
            owner: Arc::new(()),
        }
    }

    /// Takes a step with `T` and `U`, and compares all loops with the model.
    fn step_and_check<T: Numbered, U: Numbered>(&mut self) {
        self.step::<T, U>();
        assert_eq!(self.world.len(), self.model.len() + self.bystanders);
        self.check::<T, U>();
        self.check::<U, Flag>();
        self.check::<Flag, T>();
    }

    fn check_that_all_is_dropped(self) {
        let owner = self.owner.clone();
        drop(self);
        assert_eq!(Arc::strong_count(&owner), 1);
    }

    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    /// A range of the entities, thinned out or not, ascending, descending or shuffled.
    fn pick(&mut self) -> Vec<Entity> {
        let start = self.below(self.model.len() + 1);
        let len = [3, 100, 1000, 9000][self.below(4)];
        let step = [1, 1, 2, 9, 200][self.below(5)];
        let range = self.model.keys().skip(start).take(len).step_by(step);
        let mut picked = Vec::from_iter(range.copied());
        match self.below(3) {
            0 => picked.reverse(),
            1 => picked.sort_by_cached_key(|_| self.rng.next_u32()),
            _ => {}
        }
        picked
    }

    fn insert<T: Numbered>(&mut self, is_queued: bool) {
        for entity in self.pick() {
            let value = T::new(self.rng.next_u32(), &self.owner);
            self.model.get_mut(&entity).unwrap()[T::KIND] = Some(value.number());
            if is_queued {
                self.world.commands().insert(entity, value);
            } else {
                self.world.insert(entity, value).unwrap();
            }
        }
    }

    /// Leaves few values or none, which is what makes a direct set go packed.
    fn thin_out<T: Numbered>(&mut self, is_queued: bool) {
        let one_in = [2, 40, 500, usize::MAX][self.below(4)];
        for (position, (&entity, row)) in (1..).zip(&mut self.model) {
            if position % one_in == 0 || row[T::KIND].is_none() {
                continue;
            }
            let expected = row[T::KIND].take();
            if is_queued {
                self.world.commands().remove::<T>(entity);
            } else {
                assert_eq!(
                    self.world.remove::<T>(entity).map(|it| it.number()),
                    expected
                );
            }
        }
    }

    fn insert_column<T: Numbered>(&mut self) {
        let (entities, salt) = (self.pick(), self.rng.next_u32());
        let make = |row| T::new(salt ^ row as u32, &self.owner);
        self.world.insert_column(&entities, make).unwrap();
        for (row, entity) in entities.iter().enumerate() {
            self.model.get_mut(entity).unwrap()[T::KIND] = Some(make(row).number());
        }
    }

    fn remove_column<T: Numbered>(&mut self) {
        let (entities, mut taken) = (self.pick(), Vec::new());
        (self.world).remove_column(&entities, |id, value: T| taken.push((id, value.number())));
        let take = |&id| Some((id, self.model.get_mut(&id)?[T::KIND].take()?));
        assert_eq!(taken, Vec::from_iter(entities.iter().filter_map(take)));
    }

    fn despawn(&mut self) {
        let is_queued = self.below(2) == 0;
        for entity in self.pick().into_iter().take(1500) {
            if is_queued {
                self.world.commands().despawn(entity);
            } else {
                self.world.despawn(entity).unwrap();
            }
            self.model.remove(&entity);
        }
        self.world.flush().unwrap();
    }

    fn change<T: Numbered>(&mut self) {
        let is_queued = self.below(2) == 0;
        match self.below(12) {
            0 => self.world.reserve::<T>(self.rng.next_u32() as usize % 3000),
            1 | 2 => self.thin_out::<T>(is_queued),
            3 | 4 => self.insert_column::<T>(),
            5 | 6 => self.remove_column::<T>(),
            _ => self.insert::<T>(is_queued),
        }
        if is_queued {
            self.world.flush().unwrap();
        }
    }

    fn spawn<T: Numbered, U: Numbered>(&mut self) {
        let (count, owner) = ([20, 300, 1500][self.below(3)], self.owner.clone());
        let first = |row| T::new(row as u32, &owner);
        let second = |row: usize| U::new(!row as u32, &owner);
        let entities = if self.below(2) == 0 {
            (self.world).spawn_batch((0..count).map(|row| (first(row), second(row))))
        } else {
            self.world.spawn_columns(count, |columns| {
                columns.insert(first);
                columns.insert(second);
            })
        };
        for (row, entity) in entities.into_iter().enumerate() {
            let mut numbers = [None; 5];
            numbers[T::KIND] = Some(first(row).number());
            numbers[U::KIND] = Some(second(row).number());
            assert_eq!(self.model.insert(entity, numbers), None);
        }
    }

    fn step<T: Numbered, U: Numbered>(&mut self) {
        match self.below(20) {
            0..=4 => self.change::<T>(),
            5..=9 => self.change::<U>(),
            10 => self.change::<Flag>(),
            11 => self.spawn::<T, U>(),
            12 => self.spawn::<Flag, T>(),
            13 | 14 => self.despawn(),
            15 | 16 => self.world.shrink_to_fit(),
            17 => {
                self.world.snapshot_into(&mut self.kept.0).unwrap();
                self.kept.1.clone_from(&self.model);
            }
            18 => {
                if self.below(2) == 0 {
                    // Another world, which has met the types in another order.
                    self.world = World::new();
                    self.world.spawn(Flag);
                }
                self.world.restore(&self.kept.0).unwrap();
                self.model.clone_from(&self.kept.1);
            }
            _ => {
                let rows = self.world.query_mut::<(&mut T, &U)>().unwrap();
                rows.into_iter().for_each(|(mut t, u)| {
                    *t = T::new(t.number() ^ u.number(), &self.owner);
                });
                for row in self.model.values_mut() {
                    if let (Some(t), Some(u)) = (row[T::KIND], row[U::KIND]) {
                        row[T::KIND] = Some(t ^ u);
                    }
                }
            }
        }
    }

    fn check<T: Numbered, U: Numbered>(&self) {
        let rows = self.model.iter();
        let rows = rows.filter_map(|(&id, row)| Some((id, row[T::KIND]?, row[U::KIND])));
        let expected = Vec::from_iter(rows);
        let plain = |(id, t, u): (Entity, &T, Option<&U>)| (id, t.number(), u.map(U::number));

        let query = self.world.query::<(Entity, &T, Option<&U>)>();
        assert!(query.iter().map(plain).eq(expected.iter().copied()));
        let sliced = query.slices().flat_map(|(ids, t, u)| {
            (0..t.len()).map(move |n| plain((ids.get(n).unwrap(), &t[n], u.map(|u| &u[n]))))
        });
        assert!(sliced.eq(expected.iter().copied()));
        for &(id, number, _) in &expected {
            assert_eq!(self.world.get::<T>(id).map(T::number), Some(number));
        }

        // With no option in it, a fold may take the path for direct sets.
        let mut joined = expected.iter().filter(|(.., u)| u.is_some());
        let rows = self.world.query::<(Entity, &T, &U)>().into_iter();
        rows.for_each(|(id, t, u)| assert_eq!(Some(&plain((id, t, Some(u)))), joined.next()));
        assert_eq!(joined.next(), None);
    }

    /// Whether each value's address follows from its index. `None` if no gap would show it.
    fn is_direct<T: Numbered>(&self) -> Option<bool> {
        let query = self.world.query::<(Entity, &T)>();
        let (first, last) = (query.iter().next()?.0, query.iter().last()?.0);
        let origin = |(id, value): (Entity, &T)| {
            (std::ptr::from_ref(value).addr()).wrapping_sub(id.index() as usize * size_of::<T>())
        };
        let expected = query.iter().map(origin).next()?;
        let has_gaps = (last.index() - first.index()) as usize >= query.len();
        has_gaps.then(|| query.iter().all(|row| origin(row) == expected))
    }
}

#[test]
fn sets_agree_with_the_model_in_and_between_both_layouts() {
    // By type: the moves to the packed layout, and those to the direct one.
    let mut moves = [[0; 2]; 2];
    for (seed, ids) in under_both_ids(0..6) {
        let mut trial = Trial::new(seed, ids, 6000, |_| true);
        let mut layouts = [None; 2];
        for _ in 0..100 {
            trial.step_and_check::<Small, Large>();
            let now = [trial.is_direct::<Small>(), trial.is_direct::<Large>()];
            for ((now, before), moves) in now.into_iter().zip(&mut layouts).zip(&mut moves) {
                let Some(now) = now else { continue };
                moves[usize::from(now)] += u32::from(before.replace(now) == Some(!now));
            }
        }
        trial.check_that_all_is_dropped();
    }
    assert!(
        moves.as_flattened().iter().all(|&count| count >= 5),
        "{moves:?}"
    );
}

#[test]
fn sets_of_huge_values_agree_with_the_model() {
    let mut layouts = [0; 2];
    for (seed, ids) in under_both_ids(0..3) {
        let mut trial = Trial::new(seed, ids, 1500, |_| true);
        for _ in 0..100 {
            trial.step_and_check::<Huge, HugeOwner>();
            for is_direct in [trial.is_direct::<Huge>(), trial.is_direct::<HugeOwner>()] {
                is_direct.inspect(|&it| layouts[usize::from(it)] += 1);
            }
        }
        trial.check_that_all_is_dropped();
    }
    assert!(layouts.iter().all(|&count| count >= 20), "{layouts:?}");
}

/// Beyond the first 4,096 indices, a page stores only the words that it needs, until it and those
/// before it are well used.
#[test]
fn sets_that_span_many_pages_agree_with_the_model() {
    let takes_part = |entity: &Entity| {
        let one_in = [
            1500, 4096, 700, 5000, 90, 1000, 1000, 3000, 2000, 2000, 2000, 11,
        ];
        (entity.index()).is_multiple_of(one_in[entity.index() as usize / 4096])
    };
    for (seed, ids) in under_both_ids(0..3) {
        let mut trial = Trial::new(seed, ids, 49_000, takes_part);
        for _ in 0..50 {
            trial.step_and_check::<Small, HugeOwner>();
        }
        trial.check_that_all_is_dropped();
    }
}

#[test]
fn a_rare_component_at_both_ends_stays_small_by_every_route() {
    let routes: [fn(&mut World) -> Vec<Entity>; 3] = [
        |world| Vec::from_iter((0..20).map(|n| world.spawn(Small(n)))),
        |world| world.spawn_batch((0..20).map(Small)),
        |world| world.spawn_columns(20, |columns| columns.insert(|n| Small(n as u32))),
    ];
    for route in routes {
        let mut world = World::new();
        route(&mut world);
        world.spawn_columns(200_000, |_| {});
        route(&mut world);
        let mut copy = World::new();
        copy.restore(&world.snapshot().unwrap()).unwrap();
        for world in [world, copy] {
            assert!(bytes_of::<Small>(&world) < 16 * 1024);
            assert!(
                world
                    .query::<&Small>()
                    .iter()
                    .map(|it| it.0)
                    .eq((0..20).chain(0..20))
            );
        }
    }
}
