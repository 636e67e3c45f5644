//! Links in conditions, fetches and hooks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ecs_core::prelude::*;
use ecs_core::{Error, HasChildren, HasParent, HasSource, HasTarget, LinkTo, SourcesOf, TargetsOf};

use crate::support::*;

#[derive(System)]
#[filter(hunters: TargetsOf<Targets>, enter = aims, exit = rests)]
#[filter(prey: Entity if HasSource<Targets>, enter = hunted, exit = safe)]
struct Watch(Log);

impl Behavior for Watch {}

impl Watch {
    fn aims(&mut self, hunter: Entity, cx: &mut Context<Self>) {
        let targets = cx.pools.hunters().get(hunter).unwrap();
        self.0.push(format!("{hunter} aims at {targets:?}"));
    }

    fn rests(&mut self, hunter: Entity, cx: &mut Context<Self>) {
        let targets = cx.pools.hunters().get(hunter).unwrap();
        self.0.push(format!("{hunter} rests from {targets:?}"));
    }

    fn hunted(&mut self, prey: Entity, _: &mut Context<Self>) {
        self.0.push(format!("{prey} is hunted"));
    }

    fn safe(&mut self, prey: Entity, _: &mut Context<Self>) {
        self.0.push(format!("{prey} is safe"));
    }
}

#[test]
fn hooks_follow_the_first_link_and_the_last() {
    let ((mut world, [wolf, hare, deer]), log) = (world_of(), Log::default());
    link(&mut world, wolf, Targets, hare);
    world.add_system(Watch(log.clone())).unwrap();
    log.expect(&["1v1 aims at [2v1]", "2v1 is hunted"]);

    link(&mut world, wolf, Targets, deer);
    log.expect(&["2v1 is safe", "3v1 is hunted"]);
    world.apply(|commands| {
        commands.unlink::<Targets>(wolf, deer);
        commands.link(wolf, Targets, deer);
    });
    log.expect(&[]);

    let fox = world.spawn(LinkTo(Targets, deer));
    world.relations_mut().unlink_targets::<Targets>(fox);
    log.expect(&["4v1 aims at [3v1]", "4v1 rests from []"]);
    world.despawn(deer).unwrap();
    log.expect(&["1v1 rests from [3v1]", "3v1 is safe"]);
}

#[derive(System)]
#[filter(roots: Entity if HasChildren & !HasParent, enter = enter, exit = exit)]
struct Roots(Log);

impl Behavior for Roots {}

impl Roots {
    fn enter(&mut self, root: Entity, _: &mut Context<Self>) {
        self.0.push(format!("+{root}"));
    }

    fn exit(&mut self, root: Entity, _: &mut Context<Self>) {
        self.0.push(format!("-{root}"));
    }
}

#[test]
fn the_hierarchy_has_conditions_with_or_without_a_system() {
    let ((mut world, [ship, turret, dock]), log) = (world_of(), Log::default());
    world.set_parent(turret, ship).unwrap();
    assert_eq!(matching::<HasParent>(&world), [turret]);
    assert_eq!(matching::<Not<HasChildren>>(&world), [turret, dock]);

    world.add_system(Roots(log.clone())).unwrap();
    log.expect(&["+1v1"]);
    world.set_parent(ship, dock).unwrap();
    log.expect(&["-1v1", "+3v1"]);
    world.despawn_keeping_children(dock).unwrap();
    log.expect(&["-3v1", "+1v1"]);
    world.despawn(turret).unwrap();
    log.expect(&["-1v1"]);
}

#[test]
fn rows_fetch_their_links_in_every_kind_of_loop() {
    let (mut world, [hub]) = world_of();
    let fans = world.spawn_batch((0..150).map(|n| (Health(n), LinkTo(Likes(n), hub))));
    let mut query = world
        .query_mut::<(&mut Health, TargetsOf<Likes>)>()
        .unwrap();
    query.for_each(|(health, liked)| health.0 += liked.with_values().next().unwrap().1.0);
    let mut rows = 0;
    for (healths, liked) in query.slices() {
        assert!(liked.get(healths.len()).is_none());
        for (health, liked) in healths.iter().zip(liked.iter()) {
            assert!(liked.with_values().eq([(hub, &Likes(health.0 / 2))]));
            rows += 1;
        }
    }
    assert_eq!(rows, 150);

    let counts = world.query::<Option<SourcesOf<Likes>>>().into_iter();
    assert!((counts.map(|it| it.map(|it| it.len())).take(2)).eq([Some(150), None]));
    assert!(world.fetch::<SourcesOf<Likes>>(hub).unwrap().eq(fans));
    assert!(world.query::<TargetsOf<Owns>>().is_empty());
}

#[test]
fn a_pool_is_narrowed_to_the_links_of_one_entity() {
    let (mut world, [boss, rock]) = world_of();
    let [a, b, c] = [1, 2, 3].map(|n| world.spawn(Health(n)));
    for source in [c, rock, a] {
        link(&mut world, source, Likes(0), boss);
    }
    link(&mut world, boss, Likes(0), b);
    let mut all = world.query_mut::<&mut Health>().unwrap();
    all.linked_to_mut::<Likes>(boss).for_each(|it| it.0 *= 10);
    all.linked_from_mut::<Likes>(boss).for_each(|it| it.0 = 0);
    assert!(all.linked_to::<Likes>(boss).eq([&Health(30), &Health(10)]));
    assert!(all.linked_from::<Likes>(boss).eq([&Health(0)]));
}

#[derive(System)]
#[system(parallel)]
#[filter(idle: Entity if Health & !HasTarget<Owns>)]
#[filter(owners: (&mut Health, TargetsOf<Owns>))]
struct Craft;

impl Behavior for Craft {
    fn update(&mut self, cx: &mut Context<Self>) {
        let (idle, owners) = cx.pools.split(|f| (f.idle, f.owners));
        for smith in idle {
            let (tool, spare) = (cx.commands.spawn(()), cx.commands.spawn(()));
            cx.commands.link(smith, Owns, tool);
            cx.commands.link(smith, Owns, spare);
            cx.commands.link(tool, Owns, spare);
            cx.commands.link(tool, Likes(1), smith);
            cx.commands.unlink::<Likes>(tool, smith);
        }
        let relations = cx.relations;
        owners.par_for_each(|(health, owned)| {
            health.0 = owned
                .map(|it| relations.targets::<Owns>(it).len() as i32)
                .sum();
        });
    }
}

#[test]
fn threads_read_and_queue_links_with_one_result() {
    let checksums = [1, 3].map(|threads| {
        let mut world = World::new();
        world.set_threads(threads).unwrap();
        world.add_system(Craft).unwrap();
        world.spawn_batch((0..200).map(|_| Health(0)));
        world.tick().unwrap();
        world.tick().unwrap();
        assert!(world.query::<&Health>().iter().all(|it| it.0 == 1));
        assert_eq!(matching::<HasTarget<Likes>>(&world), []);
        world.checksum().unwrap()
    });
    assert_eq!(checksums[0], checksums[1]);
}

#[derive(System)]
#[filter(linked: Entity if HasTarget<Likes> | HasParent, enter = undo, exit = redo)]
struct Fickle(Entity, bool);

impl Behavior for Fickle {}

impl Fickle {
    fn undo(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.commands.unlink_targets::<Likes>(entity);
        cx.commands.clear_parent(entity);
    }

    fn redo(&mut self, entity: Entity, cx: &mut Context<Self>) {
        match self.1 {
            true => cx.commands.link(entity, Likes(0), self.0),
            false => cx.commands.set_parent(entity, self.0),
        }
    }
}

#[test]
fn hooks_that_link_for_ever_are_cut_off_and_conditions_stay_right() {
    for (depth, by_relation) in (5..9).flat_map(|depth| [(depth, true), (depth, false)]) {
        let (mut world, [a, b]) = world_of();
        world.limits_mut().cascade_depth = depth;
        world.add_system(Fickle(b, by_relation)).unwrap();
        world.commands().link(a, Likes(0), b);
        assert!(matches!(world.flush(), Err(Error::Runaway { .. })));
        assert_eq!(
            matching::<HasTarget<Likes>>(&world),
            sources::<Likes>(&world, b)
        );
        assert!(
            world
                .hierarchy()
                .children(b)
                .eq(matching::<HasParent>(&world))
        );
    }
}

#[test]
fn filters_in_text_know_the_conditions() {
    let (mut world, [a, b, c]) = world_of();
    link(&mut world, a, Owns, b);
    link(&mut world, b, Owns, c);
    assert_eq!(
        world.find("HasTarget<Owns> & !HasSource<Owns>").unwrap(),
        [a]
    );
}

/// A world that has never asked about families, with a child in the simulation and one in the view.
fn family() -> (World, [Entity; 2]) {
    let mut world = World::new();
    let parent = world.spawn(());
    let children = [
        world.spawn(ChildOf(parent)),
        world.spawn_view(ChildOf(parent)),
    ];
    (world, children)
}

fn with_parents(world: &World) -> Vec<Entity> {
    world.query::<Entity>().when::<HasParent>().iter().collect()
}

/// A snapshot of such a world, in which a system does ask.
fn snapshot_that_asks(component: impl Bundle) -> ecs_core::Snapshot {
    let (mut world, _) = family();
    let asks = |_: ecs_core::Query<Entity, HasParent>| {};
    let id = world.add_system(asks).unwrap();
    world.remove_system(id).unwrap();
    world.spawn(component);
    world.snapshot().unwrap()
}

#[test]
fn view_entities_keep_their_parents_in_a_restore_from_a_world_that_asks() {
    let (mut world, children) = family();
    world.restore(&snapshot_that_asks(())).unwrap();
    assert_eq!(with_parents(&world), children);
}

#[test]
fn parents_are_still_found_after_a_panic_in_a_restore() {
    #[derive(Component)]
    #[component(copy)]
    struct ClonesOnce(bool);

    impl Clone for ClonesOnce {
        fn clone(&self) -> Self {
            assert!(self.0, "a clone was cloned");
            Self(false)
        }
    }

    let ((mut world, children), snapshot) = (family(), snapshot_that_asks(ClonesOnce(true)));
    assert!(catch_unwind(AssertUnwindSafe(|| world.restore(&snapshot))).is_err());
    assert_eq!(with_parents(&world), children);
}

#[test]
fn parents_are_still_found_after_a_panic_in_a_declaration() {
    fn unreadable_setting() -> ecs_core::When {
        panic!("there is no such setting")
    }

    #[derive(System)]
    #[system(run_if = unreadable_setting())]
    #[filter(children: Entity if HasParent)]
    struct Unborn;

    impl Behavior for Unborn {}

    let (mut world, children) = family();
    assert!(catch_unwind(AssertUnwindSafe(|| world.add_system(Unborn))).is_err());
    assert_eq!(with_parents(&world), children);
}
