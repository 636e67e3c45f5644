//! `for_each` on a pool itself, however the pool was come by.

use ecs_core::Pool;
use ecs_core::prelude::*;

use crate::support::{A, B, Score, Tag};

#[derive(Component)]
#[component(track)]
struct Tracked(i32);

/// Runs of neighbours and gaps. `A` counts from 0 to 199, and the first 150 have a `B` of 1000.
fn world() -> World {
    let mut world = World::new();
    let row = |n| {
        (
            A(n),
            (n < 150).then_some(B(1000)),
            (n % 7 == 0).then_some(Tag),
        )
    };
    world.spawn_batch((0..200).map(row));
    world
}

fn values(pool: &Pool<&A>) -> Vec<i32> {
    let mut values = Vec::new();
    pool.for_each(|a| values.push(a.0));
    values
}

#[test]
fn a_query_visits_each_match_once_and_in_order() {
    let mut world = world();
    assert_eq!(values(&world.query()), Vec::from_iter(0..200));

    let query = world.query_mut::<(&mut A, &B)>().unwrap();
    query.when::<Not<Tag>>().for_each(|(a, b)| a.0 += b.0);
    let expected = (0..200).map(|n| if n < 150 && n % 7 != 0 { n + 1000 } else { n });
    assert_eq!(values(&world.query()), Vec::from_iter(expected));
    assert_eq!(values(&World::new().query()), []);
}

#[test]
fn rows_may_outlive_the_loop() {
    let mut world = world();
    let (query, mut read) = (world.query::<&A>().when::<Tag>(), Vec::new());
    query.for_each(|a| read.push(a));
    assert!(read.into_iter().eq(query.iter()));

    let (mut query, mut written) = (world.query_mut::<&mut A>().unwrap(), Vec::new());
    query.for_each(|a| written.push(a));
    written
        .into_iter()
        .rev()
        .zip(0..)
        .for_each(|(a, n)| a.0 = n);
    assert_eq!(values(&world.query()), Vec::from_iter((0..200).rev()));
}

#[test]
fn only_rows_that_were_written_count_as_changed() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..100).map(Tracked));
    world.take_changed::<Tracked>();
    world
        .query_mut::<&mut Tracked>()
        .unwrap()
        .for_each(|mut it| {
            if it.0 >= 98 {
                it.0 = 0;
            }
        });
    assert_eq!(world.take_changed::<Tracked>(), entities[98..]);
}

#[derive(System)]
#[filter(tagged: (Entity, &A) if Tag)]
#[filter(all: &A)]
#[filter(bonuses: &mut B)]
#[resource(score: &mut Score)]
struct Count(i32);

impl Behavior for Count {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.bonuses().for_each(|b| b.0 = self.0);
        // A loop that only reads leaves the other pools readable.
        cx.pools.tagged().for_each(|(entity, a)| {
            assert_eq!(cx.pools.all().get(entity), Some(a));
            cx.res.score.0 += 1;
            cx.commands.remove::<Tag>(entity);
        });
        let (bonuses, tagged) = cx.pools.split(|f| (f.bonuses, f.tagged));
        bonuses.for_each(|b| tagged.for_each(|_| b.0 += 1));
    }
}

#[test]
fn a_system_loops_over_its_pools_and_splits_with_the_rest_of_its_context() {
    let mut world = world();
    world.insert_resource(Score(0));
    world.add_system(Count(100)).unwrap();
    world.tick().unwrap();
    assert_eq!(world.resource(), Some(&Score(29)));
    assert!(world.query::<&Tag>().is_empty());
    assert!(world.query::<&B>().iter().eq(&[B(129); 150]));
}
