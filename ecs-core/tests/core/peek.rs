//! Reading other entities from inside a loop that writes.

use ecs_core::prelude::*;
use ecs_core::{Peek, Query, Result};

use crate::support::{A, B, Tag, error_naming};

#[derive(Component)]
struct Follows(Entity);

type Followers = (&'static mut A, &'static Follows, Peek<&'static B>);

fn follow((a, leader, others): (&mut A, &Follows, Query<&B>)) {
    a.0 += others.get(leader.0).map_or(-1, |b| b.0);
}

#[test]
fn every_kind_of_loop_reads_entities_that_it_does_not_match() -> Result {
    #[derive(System)]
    #[filter(followers: (&mut A, &Follows, Peek<&B>))]
    struct Follow;

    impl Behavior for Follow {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.pools.followers().for_each(follow);
        }
    }

    let mut world = World::new();
    world.set_threads(2)?;
    let mut leaders = world.spawn_batch((0..200).map(B));
    world.despawn(leaders[7])?;
    leaders.push(world.spawn(()));
    let followers = world.spawn_batch(leaders.iter().map(|&it| (A(0), Follows(it))));

    world.add_system(Follow)?;
    world.add_system(|followers: Query<Followers>| {
        for row in followers {
            follow(row);
        }
    })?;
    world.tick()?;
    world.query_mut::<Followers>()?.par_for_each(follow);
    for (all, leaders, others) in world.query_mut::<Followers>()?.slices_mut() {
        for (a, leader) in all.iter_mut().zip(leaders) {
            a.0 += others.get(leader.0).map_or(-1, |b| b.0);
        }
    }
    for (number, &follower) in (0..).zip(&followers) {
        follow(world.fetch_mut::<Followers>(follower)?);
        let each = if number == 7 || number == 200 {
            -1
        } else {
            number
        };
        assert_eq!(world.get(follower), Some(&A(5 * each)));
    }
    Ok(())
}

#[test]
fn peeking_at_what_is_written_is_refused_even_behind_an_alias() {
    type Hidden = Peek<&'static A>;

    #[derive(System)]
    #[filter(writers: &mut A if Tag)]
    #[filter(readers: Hidden if !Tag)]
    struct Sly;

    impl Behavior for Sly {}

    let mut world = World::new();
    error_naming(world.query_mut::<(&mut A, Peek<&A>)>(), &["`A` twice"]);
    error_naming(world.add_system(Sly), &["`writers` and `readers`", "`A`"]);
}

#[test]
fn a_peek_waits_for_a_writer_whatever_their_conditions() -> Result {
    #[derive(System)]
    #[system(parallel)]
    #[filter(readers: (&B, Peek<&A>) if !Tag)]
    #[filter(own_writers: &mut A if Tag & B)]
    struct Reader;

    impl Behavior for Reader {}

    let mut world = World::new();
    world.add_system(
        (|_: Query<&mut A, (Tag, Not<B>)>| {})
            .parallel()
            .named("writer"),
    )?;
    world.add_system(Reader)?;
    let why = world.why_not_together("writer", Reader::id())?.unwrap();
    assert!(why.contains("`readers`") && why.contains("`A`"), "{why}");
    Ok(())
}
