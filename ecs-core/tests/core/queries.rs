//! One-off queries and the pools of filters.

use std::ops::ControlFlow;

use ecs_core::prelude::*;
use ecs_core::{Error, Pool, Structural};

use crate::support::*;

/// One entity for each subset of `A`, `B` and `C`. Its position has bit 0, 1 or 2 set for them.
fn subsets(world: &mut World) -> Vec<Entity> {
    world.spawn_batch((0..8).map(|n| {
        let has = |bit: i32| n >> bit & 1 == 1;
        (
            has(0).then_some(A(n)),
            has(1).then_some(B(n)),
            has(2).then_some(C(n)),
        )
    }))
}

fn positions(entities: impl IntoIterator<Item = Entity>) -> Vec<u32> {
    entities
        .into_iter()
        .map(|entity| entity.index() - 1)
        .collect()
}

#[test]
fn queries_nest_and_or_and_not() {
    fn matching<When: Structural>() -> Vec<u32> {
        let mut world = World::new();
        subsets(&mut world);
        positions(world.query::<Entity>().when::<When>())
    }

    assert_eq!(matching::<(A, B)>(), [3, 7]);
    assert_eq!(matching::<(B, A)>(), [3, 7]);
    assert_eq!(matching::<Or<(A, B)>>(), [1, 2, 3, 5, 6, 7]);
    assert_eq!(matching::<Not<Or<(A, B)>>>(), [0, 4]);
    assert_eq!(matching::<Not<(A, B)>>(), [0, 1, 2, 4, 5, 6]);
    assert_eq!(
        matching::<Or<((A, Not<B>), Not<Or<(A, C)>>)>>(),
        [0, 1, 2, 5]
    );
    assert_eq!(matching::<Not<Not<C>>>(), [4, 5, 6, 7]);
    // The world has never met `Tag`.
    assert_eq!(matching::<Tag>(), [0; 0]);
    assert_eq!(matching::<Not<Tag>>().len(), 8);
}

#[test]
fn filters_nest_and_or_and_not_with_the_precedence_of_rust() {
    #[derive(System, Default)]
    #[filter(require_all: Entity if A & B)]
    #[filter(require_any: Entity if A | B)]
    #[filter(reject_any: Entity if !(A | B))]
    #[filter(reject_all: Entity if !(A & B))]
    #[filter(bare: Entity if !A & B | A & C)]
    #[filter(grouped: Entity if !A & (B | A) & !!C)]
    #[filter(aliased: Entity if Neither | C & B)]
    struct Census(Vec<Vec<u32>>);
    type Neither = (Not<A>, Not<B>);

    impl Behavior for Census {
        fn update(&mut self, cx: &mut Context<Self>) {
            self.0 = vec![
                positions(cx.pools.require_all()),
                positions(cx.pools.require_any()),
                positions(cx.pools.reject_any()),
                positions(cx.pools.reject_all()),
                positions(cx.pools.bare()),
                positions(cx.pools.grouped()),
                positions(cx.pools.aliased()),
            ];
        }
    }

    let mut world = World::new();
    subsets(&mut world);
    world.add_system(Census::default()).unwrap();
    world.tick().unwrap();
    let expected: [&[u32]; _] = [
        &[3, 7],
        &[1, 2, 3, 5, 6, 7],
        &[0, 4],
        &[0, 1, 2, 4, 5, 6],
        &[2, 5, 6, 7],
        &[6],
        &[0, 4, 6, 7],
    ];
    assert_eq!(world.system::<Census>().unwrap().0, expected);
}

#[test]
fn optional_and_negated_terms_see_only_living_entities() {
    let mut world = World::new();
    let ids = world.spawn_batch([Some(A(1)), None, None]);
    world.despawn(ids[1]).unwrap();
    assert_eq!(
        Vec::from_iter(world.query::<Option<&A>>()),
        [Some(&A(1)), None]
    );
    assert_eq!(world.query::<()>().when::<Not<A>>().len(), 1);
}

#[test]
fn an_optional_tuple_needs_all_of_its_terms() {
    let mut world = World::new();
    subsets(&mut world);
    let rows = world.query::<(Entity, Option<(&A, &B)>)>().into_iter();
    assert_eq!(
        positions(rows.filter_map(|(id, both)| both.and(Some(id)))),
        [3, 7]
    );
}

#[test]
fn a_pool_counts_and_looks_up() {
    let mut world = World::new();
    let ids = subsets(&mut world);
    let mut query = world.query_mut::<&mut A>().unwrap().when::<Not<B>>();
    let pool: &mut Pool<_, _> = &mut query;

    assert_eq!((pool.len(), pool.is_empty()), (2, false));
    assert_eq!(positions(pool.entities()), [1, 5]);
    assert!(pool.contains(ids[1]) && !pool.contains(ids[3]) && !pool.contains(ids[0]));
    pool.get_mut(ids[5]).unwrap().0 = 50;
    assert_eq!((pool.get(ids[5]), pool.get(ids[3])), (Some(&A(50)), None));
    assert_eq!(pool.get_mut(ids[3]), None);
    let error = error_naming(pool.get_many_mut([ids[1], ids[3]]), &[&ids[3].to_string()]);
    assert!(matches!(error, Error::NotMatched { .. }));
}

#[test]
fn single_wants_exactly_one() {
    let mut world = World::new();
    assert_eq!(world.query::<&A>().single(), None);
    world.spawn(A(1));
    world.query_mut::<&mut A>().unwrap().single_mut().unwrap().0 = 2;
    assert_eq!(world.query::<&A>().single(), Some(&A(2)));
    world.spawn(A(3));
    assert_eq!(world.query::<&A>().single(), None);
}

#[test]
fn a_fold_takes_over_where_next_stopped() {
    let mut world = World::new();
    world.spawn_batch((0..200).map(A));
    for taken in [0, 1, 50, 63, 64, 199, 200] {
        let rest = || {
            let mut rows = world.query::<&A>().into_iter();
            (0..taken).for_each(|_| _ = rows.next());
            rows
        };
        let mut seen = Vec::new();
        rest().for_each(|a| seen.push(a.0));
        assert_eq!(seen, Vec::from_iter(taken..200));
        assert_eq!(rest().count(), seen.len());
    }
}

#[test]
fn each_writes_one_row_and_reads_the_others() {
    let mut world = World::new();
    let ids = world.spawn_batch([1, 10, 100].map(|n| (A(n), B(0))));
    let outsider = world.spawn(A(1000));
    world
        .query_mut::<(Entity, &A, &mut B)>()
        .unwrap()
        .each(|(me, _, sum), others| {
            sum.0 = others.iter().map(|(_, a, _)| a.0).sum();
            assert!(ids.iter().all(|&id| others.get(id).is_some() == (id != me)));
            assert!(others.get(outsider).is_none());
        });
    assert_eq!(
        Vec::from_iter(world.query::<&B>()),
        [&B(110), &B(101), &B(11)]
    );
}

#[test]
fn each_pair_visits_every_pair_once_in_order() {
    let mut world = World::new();
    world.spawn_batch((0..70).map(|n| (A(n), B(0))));
    let mut pairs = Vec::new();
    world
        .query_mut::<(&A, &mut B)>()
        .unwrap()
        .each_pair(|first, second| {
            pairs.push((first.0.0, second.0.0));
            first.1.0 += 1;
            second.1.0 += 1;
        });
    let expected = (0..70).flat_map(|first| (first + 1..70).map(move |second| (first, second)));
    assert_eq!(pairs, Vec::from_iter(expected));
    assert!(world.query::<&B>().iter().all(|met| met.0 == 69));
}

#[test]
fn each_and_each_pair_can_stop_early() {
    let mut world = World::new();
    world.spawn_batch([1, 2, 3, 4].map(A));
    let mut query = world.query_mut::<&mut A>().unwrap();
    let mut visits = 0;
    let mut stop_if = |stop| {
        visits += 1;
        if stop {
            ControlFlow::Break(visits)
        } else {
            ControlFlow::Continue(())
        }
    };
    assert_eq!(
        query.try_each(|a, _| stop_if(a.0 == 2)),
        ControlFlow::Break(2)
    );
    assert_eq!(
        query.try_each_pair(|a, b| stop_if(a.0 * b.0 == 6)),
        ControlFlow::Break(2 + 4)
    );
}

#[test]
fn overlapping_filters_take_turns_and_disjoint_ones_split() {
    #[derive(System)]
    #[filter(all: &mut A)]
    #[filter(tagged: &mut A if Tag)]
    #[filter(plain: (&mut A, Option<&B>) if !Tag)]
    #[filter(bonuses: &B)]
    struct Mixer(Entity);

    impl Behavior for Mixer {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.pools.all().iter_mut().for_each(|a| a.0 *= 10);
            let (tagged, plain, bonuses) = cx.pools.split(|f| (f.tagged, f.plain, f.bonuses));
            for left in tagged {
                for (right, _) in &mut *plain {
                    std::mem::swap(left, right);
                    right.0 += bonuses.single().unwrap().0;
                }
            }
            // No filter mentions `C`.
            cx.pools.get_mut::<C>(self.0).unwrap().0 = 9;
        }
    }

    let mut world = World::new();
    let (left, right) = (world.spawn((A(1), Tag, C(0))), world.spawn((A(2), B(5))));
    world.add_system(Mixer(left)).unwrap();
    world.tick().unwrap();
    assert_eq!(world.fetch::<(&A, &C)>(left), Ok((&A(20), &C(9))));
    assert_eq!(world.get(right), Some(&A(15)));
}
