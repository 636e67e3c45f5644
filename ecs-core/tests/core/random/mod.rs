//! Seeded random operations, done to a world and to a plain model, which must agree.

mod model;
mod subject;

use std::mem;

use ecs_core::prelude::*;
use ecs_core::{Ids, Structural};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::SeedableRng;

use crate::support::{A, B, Tag, under_both_ids, world_with};
use model::{Change, Model, Values, below, random_values};
use subject::{Boxed, Everything, First, Journal, Second};

struct Trial {
    world: World,
    model: Model,
    rng: Pcg32,
    /// The most entities that one operation touches.
    reach: usize,
    /// Ids to choose from, stale ones among them.
    ids: Vec<Entity>,
    hook_calls: usize,
}

impl Trial {
    fn new(seed: u64, ids: Ids, reach: usize) -> Self {
        let mut world = world_with(ids);
        world.insert_resource(Journal::default());
        world.set_simd(seed.is_multiple_of(2));
        let (model, rng) = (Model::default(), Pcg32::seed_from_u64(seed));
        Self {
            world,
            model,
            rng,
            reach,
            ids: Vec::new(),
            hook_calls: 0,
        }
    }

    fn below(&mut self, limit: usize) -> usize {
        below(&mut self.rng, limit)
    }

    /// The model, to repeat what the world just did, with the ids that its hooks were given.
    fn follow(&mut self) -> &mut Model {
        let journal = self.world.resource_mut::<Journal>().unwrap();
        self.model.offspring = mem::take(&mut journal.offspring);
        &mut self.model
    }

    fn spawn_batch(&mut self, count: usize) {
        // Mostly alike, so that there are long runs.
        let usual = random_values(&mut self.rng);
        let rows: Vec<_> = (0..count as i32)
            .map(|n| match self.below(100) {
                0 => random_values(&mut self.rng),
                _ => [Some(n), usual[1].map(|_| -n), usual[2].map(|_| n), usual[3]],
            })
            .collect();
        let ids = self
            .world
            .spawn_batch(rows.iter().copied().map(subject::bundle));
        let model = self.follow();
        ids.iter()
            .zip(rows)
            .for_each(|(&id, values)| model.spawn(id, values));
        model.flush();
        self.ids.extend(ids);
    }

    fn change_now(&mut self, entity: Entity, change: Change) {
        let (world, alive) = (&mut self.world, self.model.is_alive(entity));
        match change {
            Change::Insert(kind, n) => {
                assert_eq!(subject::insert(world, entity, kind, n).is_ok(), alive)
            }
            Change::Remove(kind) => {
                let expected = alive
                    .then(|| self.model.rows[&entity].values[kind])
                    .flatten();
                assert_eq!(subject::remove(world, entity, kind), expected);
            }
            Change::Despawn => assert_eq!(world.despawn(entity).is_ok(), alive),
            Change::Spawn(values) => {
                let spawned = world.spawn(subject::bundle(values));
                self.follow().spawn(spawned, values);
                return self.model.flush();
            }
        }
        if alive {
            self.follow().queue(entity, change);
            self.model.flush();
        }
    }

    fn change_later(&mut self, entity: Entity, change: Change) {
        match (
            subject::queue(&mut self.world.commands(), entity, change),
            change,
        ) {
            (Some(spawned), Change::Spawn(values)) => {
                self.model.spawn(spawned, values);
                self.ids.push(spawned);
            }
            _ => self.model.queue(entity, change),
        }
    }

    /// Changes a stretch of entities, upwards or downwards, all alike or each in its own way.
    fn change_stretch(&mut self) {
        let (start, step) = (self.below(self.ids.len()), [1, 1, 2, 7][self.below(4)]);
        let count = 1 + self.below(self.reach);
        let mut stretch: Vec<_> = self.ids[start..]
            .iter()
            .copied()
            .step_by(step)
            .take(count)
            .collect();
        if self.below(2) == 0 {
            stretch.reverse();
        }
        let (alike, queued) = (self.below(2) == 0, self.below(2) == 0);
        let mut change = Change::random(&mut self.rng);
        for entity in stretch {
            if !alike {
                change = Change::random(&mut self.rng);
            }
            if queued {
                self.change_later(entity, change)
            } else {
                self.change_now(entity, change)
            }
        }
    }

    fn write_values(&mut self) {
        let way = self.below(3);
        let mut query = self
            .world
            .query_mut::<(&mut A, Option<&B>)>()
            .unwrap()
            .when::<Not<Tag>>();
        let write = |(a, b): (&mut A, Option<&B>)| a.0 += b.map_or(1, |b| b.0);
        match way {
            0 => query.iter_mut().for_each(write),
            1 => {
                for row in query {
                    write(row);
                }
            }
            _ => query.slices_mut().for_each(|(a, b)| {
                a.iter_mut()
                    .enumerate()
                    .for_each(|(row, a)| write((a, b.map(|b| &b[row]))));
            }),
        }
        for row in self.model.rows.values_mut() {
            if let [Some(a), b, _, None] = &mut row.values {
                *a += b.unwrap_or(1);
            }
        }
    }

    fn toggle_system(&mut self, system: usize) {
        if self.model.has_system[system] {
            self.world
                .remove_system(&[First::id(), Second::id()][system])
                .unwrap();
            self.follow().remove_system(system);
        } else {
            let config = if system == 0 {
                First.into_config()
            } else {
                Second.into_config()
            };
            self.world.add_system(config).unwrap();
            self.follow().add_system(system);
        }
    }

    fn clear(&mut self) {
        self.world.clear();
        let model = self.follow();
        for entity in Vec::from_iter(model.rows.keys().copied()) {
            model.queue(entity, Change::Despawn);
        }
        model.flush();
    }

    fn step(&mut self) {
        match self.below(100) {
            0 => self.clear(),
            1..5 => self.world.shrink_to_fit(),
            5..12 => {
                let system = self.below(2);
                self.toggle_system(system);
            }
            12..20 => {
                let count = 1 + self.below(self.reach);
                self.spawn_batch(count);
            }
            20..25 => self.write_values(),
            25..35 => {
                self.world.flush().unwrap();
                self.follow().flush();
            }
            35..40 => {
                // Keeps a few of the stale ids.
                self.ids.truncate(1 + self.reach / 8);
                self.ids.extend(self.model.rows.keys());
            }
            _ => self.change_stretch(),
        }
        self.check_hooks();
    }

    fn check_hooks(&mut self) {
        let real = mem::take(
            &mut self
                .world
                .resource_mut::<Journal>()
                .unwrap()
                .calls
                .unchecked,
        );
        let expected = mem::take(&mut self.model.calls.unchecked);
        assert_eq!(real.len(), expected.len(), "entities with hook calls");
        for (real, expected) in real.iter().zip(&expected) {
            assert_eq!(real, expected);
            self.hook_calls += real.1.len();
        }
    }

    /// Every way through one filter must give the model's rows, in ascending index.
    fn check_filter<When: Structural>(&self, wanted: fn([bool; 4]) -> bool) {
        let rows = self.model.rows.iter().filter(|(_, row)| row.visible);
        let rows = rows.map(|(&entity, row)| (entity, row.values));
        let expected: Vec<(Entity, Values)> = rows
            .filter(|row| wanted(row.1.map(|it| it.is_some())))
            .collect();
        assert!(expected.is_sorted_by(|a, b| a.0.index() < b.0.index()));

        let query = self.world.query::<(Entity, Everything)>().when::<When>();
        let [mut by_for, mut by_for_each, mut by_slices] = [const { Vec::new() }; 3];
        for (entity, row) in query.iter() {
            by_for.push((entity, subject::values(row)));
        }
        query
            .iter()
            .for_each(|(entity, row)| by_for_each.push((entity, subject::values(row))));
        for (entities, (a, b, boxed, tag)) in query.slices() {
            for (n, entity) in entities.iter().enumerate() {
                let row = (
                    a.map(|it| &it[n]),
                    b.map(|it| &it[n]),
                    boxed.map(|it| &it[n]),
                    tag.map(|it| &it[n]),
                );
                by_slices.push((entity, subject::values(row)));
            }
        }
        assert_eq!(query.len(), expected.len());
        for (way, rows) in [
            ("for", by_for),
            ("for_each", by_for_each),
            ("slices", by_slices),
        ] {
            assert_eq!(rows.len(), expected.len(), "{way}");
            rows.iter()
                .zip(&expected)
                .for_each(|(real, expected)| assert_eq!(real, expected, "{way}"));
        }
    }

    fn check_state(&self) {
        let (world, model) = (&self.world, &self.model);
        self.check_filter::<()>(|_| true);
        self.check_filter::<(A, B)>(|[a, b, _, _]| a && b);
        self.check_filter::<Not<Or<(A, Tag)>>>(|[a, _, _, tag]| !(a || tag));
        self.check_filter::<Or<((Boxed, Not<B>), Not<(A, Tag)>)>>(|[a, b, boxed, tag]| {
            boxed && !b || !(a && tag)
        });

        let mut joined = Vec::new();
        world
            .query::<(&A, &Boxed)>()
            .iter()
            .for_each(|(a, boxed)| joined.push((a.0, *boxed.0)));
        let expected = model
            .rows
            .values()
            .filter_map(|row| row.values[0].zip(row.values[2]));
        assert!(expected.eq(joined));

        assert_eq!(
            world.len(),
            model.rows.keys().filter(|&&id| model.is_alive(id)).count()
        );
        for &entity in &self.ids {
            let row = model.rows.get(&entity).filter(|row| row.visible);
            assert_eq!(world.is_alive(entity), model.is_alive(entity));
            assert_eq!(
                world.fetch::<Everything>(entity).ok().map(subject::values),
                row.map(|row| row.values)
            );
        }
    }
}

/// With few entities, changes pile up on the same ones before a flush.
#[test]
fn small_worlds_agree_with_the_model_after_every_step() {
    let mut hook_calls = 0;
    for (seed, ids) in under_both_ids(0..60) {
        let mut trial = Trial::new(seed, ids, 6);
        trial.spawn_batch(4);
        for _ in 0..150 {
            trial.step();
            trial.check_state();
        }
        hook_calls += trial.hook_calls;
    }
    assert!(hook_calls > 10_000, "{hook_calls}");
}

/// These span several pages of 4096 indices, and their sets get compacted.
#[test]
fn large_worlds_agree_with_the_model() {
    for (seed, ids) in under_both_ids(100..103) {
        let mut trial = Trial::new(seed, ids, 2500);
        (0..5).for_each(|_| trial.spawn_batch(2000));
        for step in 1..=80 {
            trial.step();
            if step % 16 == 0 {
                trial.check_state();
            }
        }
    }
}
