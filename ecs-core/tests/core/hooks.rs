//! The flush, and the enter and exit hooks around each change.

use std::marker::PhantomData;

use ecs_core::prelude::*;
use ecs_core::{Hook, Structural, Transition};

use crate::support::*;

type Reaction = Box<dyn FnMut(Entity, &mut Commands) + Send>;

/// Logs each hook of one filter with all that it can read, as in `enter 1: A5 B2`.
#[derive(System)]
#[filter(members: Entity if When, enter = enter, exit = exit)]
#[resource(log: &Log)]
struct Watch<When: Structural> {
    label: &'static str,
    on_enter: Reaction,
    on_exit: Reaction,
    when: PhantomData<fn() -> When>,
}

impl<When: Structural + 'static> Behavior for Watch<When> {}

fn watch<When: Structural>(label: &'static str) -> Watch<When> {
    Watch {
        label,
        on_enter: Box::new(|_, _| {}),
        on_exit: Box::new(|_, _| {}),
        when: PhantomData,
    }
}

impl<When: Structural + 'static> Watch<When> {
    fn on_enter(self, react: impl FnMut(Entity, &mut Commands) + Send + 'static) -> Self {
        Self {
            on_enter: Box::new(react),
            ..self
        }
    }

    fn on_exit(self, react: impl FnMut(Entity, &mut Commands) + Send + 'static) -> Self {
        Self {
            on_exit: Box::new(react),
            ..self
        }
    }

    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.log("enter", entity, cx);
        (self.on_enter)(entity, &mut cx.commands);
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.log("exit", entity, cx);
        (self.on_exit)(entity, &mut cx.commands);
    }

    fn log(&self, event: &str, entity: Entity, cx: &Context<Self>) {
        assert!(
            cx.pools.members().contains(entity),
            "a hook sees a matching state"
        );
        let a = cx
            .pools
            .get::<A>(entity)
            .map_or(String::new(), |a| format!(" A{}", a.0));
        let b = cx
            .pools
            .get::<B>(entity)
            .map_or(String::new(), |b| format!(" B{}", b.0));
        let line = format!("{} {event} {}:{a}{b}", self.label, entity.index());
        cx.res.log.push(line.trim());
    }
}

/// A world with an entity that has entered a filter for `A`.
fn watched() -> (World, Log, Entity) {
    let (mut world, log) = logged_world();
    world.add_system(watch::<A>("")).unwrap();
    let entity = world.spawn(A(1));
    log.expect(&["enter 1: A1"]);
    (world, log, entity)
}

#[test]
fn queued_changes_wait_for_the_flush() {
    let (mut world, log, old) = watched();
    let new = world.commands().spawn(A(2));
    world.commands().remove::<A>(old);
    assert!(world.is_alive(new));
    assert_eq!(world.query::<Entity>().when::<A>().single(), Some(old));
    log.expect(&[]);

    world.flush().unwrap();
    log.expect(&["exit 1: A1", "enter 2: A2"]);
}

#[test]
fn direct_changes_act_as_if_queued_and_flushed() {
    let (mut world, log, entity) = watched();
    assert_eq!(world.remove(entity), Some(A(1)));
    log.expect(&["exit 1: A1"]);
    world.insert(entity, (A(2), B(3))).unwrap();
    log.expect(&["enter 1: A2 B3"]);

    world.commands().spawn(A(4));
    world.despawn(entity).unwrap();
    log.expect(&["exit 1: A2 B3", "enter 2: A4"]);
    world.clear();
    log.expect(&["exit 2: A4"]);
}

#[test]
fn inserting_what_is_present_replaces_it_with_no_hooks() {
    let (mut world, log, entity) = watched();
    world.insert(entity, A(2)).unwrap();
    world.apply(|commands| [3, 4].map(|n| commands.insert(entity, A(n))));
    assert_eq!(world.get(entity), Some(&A(4)));
    log.expect(&[]);
}

#[test]
fn remove_then_insert_exits_with_the_old_value_and_enters_with_the_new() {
    let (mut world, log, entity) = watched();
    world.apply(|commands| {
        commands.remove::<A>(entity);
        commands.insert(entity, A(2));
    });
    log.expect(&["exit 1: A1", "enter 1: A2"]);
}

#[test]
fn insert_then_remove_leaves_the_component_absent() {
    let (mut world, log, had_one) = watched();
    let had_none = world.spawn(());
    world.apply(|commands| {
        for entity in [had_one, had_none, commands.spawn(())] {
            commands.insert(entity, A(2));
            commands.remove::<A>(entity);
        }
    });
    assert!(world.query::<&A>().is_empty());
    log.expect(&["exit 1: A1"]);
}

#[test]
fn removing_what_is_absent_and_despawning_twice_do_nothing() {
    let (mut world, log, entity) = watched();
    world.commands().remove::<B>(entity);
    assert_eq!(world.flush(), Ok(()));
    log.expect(&[]);

    world.commands().despawn(entity);
    world.commands().despawn(entity);
    assert_eq!((world.flush(), world.len()), (Ok(()), 0));
    log.expect(&["exit 1: A1"]);
    assert_ne!(world.spawn(()).index(), world.spawn(()).index());
}

#[test]
fn a_despawned_entity_is_dead_at_once_and_readable_until_its_round_ends() {
    let (mut world, log, entity) = watched();
    world.add_system(watch::<B>("b")).unwrap();
    world.add_system(watch::<Not<A>>("no a")).unwrap();
    world.commands().insert(entity, B(2));
    world.commands().despawn(entity);
    assert!(!world.is_alive(entity));
    assert_eq!(
        world.query::<(Entity, &A)>().single(),
        Some((entity, &A(1)))
    );

    world.flush().unwrap();
    log.expect(&["exit 1: A1"]);
    assert!(world.query::<Entity>().is_empty() && world.query::<&B>().is_empty());
}

#[test]
fn an_entity_that_is_despawned_before_its_first_flush_enters_nothing() {
    let (mut world, log, _) = watched();
    world.add_system(watch::<Not<A>>("no a")).unwrap();
    world.apply(|commands| {
        let entity = commands.spawn(A(2));
        commands.despawn(entity);
    });
    log.expect(&[]);
}

#[test]
fn an_entity_that_an_earlier_hook_despawns_enters_nothing_more() {
    let (mut world, log) = logged_world();
    world
        .add_system(watch::<A>("a").on_enter(|id, commands| commands.despawn(id)))
        .unwrap();
    world.add_system(watch::<B>("b")).unwrap();
    world.spawn((A(1), B(2)));
    log.expect(&["a enter 1: A1 B2", "a exit 1: A1 B2"]);
}

#[test]
fn an_empty_entity_enters_and_exits_a_filter_of_negations() {
    let (mut world, log) = logged_world();
    world.add_system(watch::<Not<A>>("")).unwrap();
    world.spawn(A(0));
    let empty = world.spawn(());
    world.despawn(empty).unwrap();
    log.expect(&["enter 2:", "exit 2:"]);
}

#[test]
fn an_insertion_exits_before_it_is_stored_and_a_removal_enters_after_it_is_dropped() {
    let (mut world, log) = logged_world();
    let entity = world.spawn(A(1));
    world.add_system(watch::<B>("b")).unwrap();
    world.add_system(watch::<(A, Not<B>)>("only a")).unwrap();
    log.expect(&["only a enter 1: A1"]);

    world.insert(entity, B(2)).unwrap();
    log.expect(&["only a exit 1: A1", "b enter 1: A1 B2"]);
    world.remove::<B>(entity);
    log.expect(&["b exit 1: A1 B2", "only a enter 1: A1"]);
}

#[test]
fn a_swap_never_enters_the_state_in_between() {
    let (mut world, log, entity) = watched();
    world
        .add_system(watch::<(Not<A>, Not<B>)>("neither"))
        .unwrap();
    world.apply(|commands| {
        commands.remove::<A>(entity);
        commands.insert(entity, B(2));
    });
    log.expect(&["exit 1: A1"]);
}

#[test]
fn losing_one_alternative_of_two_runs_no_hook() {
    let (mut world, log) = logged_world();
    world.add_system(watch::<Or<(A, B)>>("")).unwrap();
    let entity = world.spawn(A(1));
    world.insert(entity, B(2)).unwrap();
    world.remove::<A>(entity);
    world.remove::<B>(entity);
    log.expect(&["enter 1: A1", "exit 1: B2"]);
}

#[test]
fn all_removal_rounds_come_before_the_insertion_round() {
    let (mut world, log) = logged_world();
    let entity = world.spawn((A(1), B(2)));
    world.add_system(watch::<C>("c")).unwrap();
    world
        .add_system(watch::<A>("a").on_exit(|id, commands| commands.remove::<B>(id)))
        .unwrap();
    world.add_system(watch::<B>("b")).unwrap();
    log.take();
    world.apply(|commands| {
        commands.insert(entity, C(3));
        commands.remove::<A>(entity);
    });
    log.expect(&["a exit 1: A1 B2", "b exit 1: B2", "c enter 1:"]);
}

#[test]
fn what_a_hook_inserts_waits_for_a_later_round_and_enters_once() {
    let (mut world, log) = logged_world();
    world.add_system(watch::<(A, B)>("both")).unwrap();
    world
        .add_system(watch::<A>("a").on_enter(|id, commands| commands.insert(id, B(2))))
        .unwrap();
    world.add_system(watch::<(A, Not<B>)>("only a")).unwrap();
    world.spawn(A(1));
    log.expect(&[
        "a enter 1: A1",
        "only a enter 1: A1",
        "only a exit 1: A1",
        "both enter 1: A1 B2",
    ]);
}

#[test]
fn an_exit_hook_may_spawn_and_despawn_while_its_entity_is_despawned() {
    let (mut world, log) = logged_world();
    let (dying, friend) = (world.spawn(A(1)), world.spawn(B(2)));
    world.add_system(watch::<B>("b")).unwrap();
    let last_will = move |me, commands: &mut Commands| {
        commands.spawn(B(3));
        commands.despawn(friend);
        commands.despawn(me);
        commands.insert(me, B(4));
    };
    world
        .add_system(watch::<A>("a").on_exit(last_will))
        .unwrap();
    log.take();

    world.despawn(dying).unwrap();
    log.expect(&["a exit 1: A1", "b exit 2: B2", "b enter 3: B3"]);
    assert_eq!((world.flush(), world.len()), (Ok(()), 1));
}

#[test]
fn one_system_may_despawn_what_another_inserts_on() {
    let (mut world, log, entity) = watched();
    let despawn = move |world: &mut World| world.commands().despawn(entity);
    let insert = move |world: &mut World| {
        world.commands().insert(entity, A(2));
        world.commands().spawn(());
    };
    world.add_system(despawn).unwrap();
    world.add_system(insert).unwrap();
    assert_eq!(world.tick(), Ok(()));
    log.expect(&["exit 1: A1"]);
    assert!(world.query::<&A>().is_empty());
}

#[test]
fn hooks_run_in_the_order_in_which_systems_run() {
    let (mut world, log) = logged_world();
    world
        .add_system(
            watch::<A>("render")
                .named("render")
                .in_step(Step::Render)
                .with_order(0),
        )
        .unwrap();
    world
        .add_system(watch::<A>("first tie").named("first tie"))
        .unwrap();
    world
        .add_system(watch::<A>("second tie").named("second tie"))
        .unwrap();
    world
        .add_system(watch::<A>("early").named("early").with_order(1))
        .unwrap();

    let entity = world.spawn(A(1));
    let order = ["early", "first tie", "second tie", "render"];
    assert_eq!(log.take(), order.map(|name| format!("{name} enter 1: A1")));
    world.despawn(entity).unwrap();
    assert_eq!(log.take(), order.map(|name| format!("{name} exit 1: A1")));
}

#[test]
fn a_system_enters_as_declared_and_exits_in_reverse_unless_it_takes_over() {
    #[derive(System)]
    #[filter(b: &B, enter = b, exit = b)]
    #[filter(c: &C, enter = c)]
    #[filter(a: &A, enter = a, exit = Self::a)]
    #[resource(log: &Log)]
    struct Layers {
        sorts: Option<Transition>,
    }

    impl Layers {
        fn a(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.log.push("a");
        }
        fn b(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.log.push("b");
        }
        fn c(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.log.push("c");
        }
    }

    impl Behavior for Layers {
        fn order_hooks(&self, _: Entity, transition: Transition, hooks: &mut [Hook]) {
            if self.sorts == Some(transition) {
                hooks.sort_by_key(|hook| std::cmp::Reverse(hook.filter()));
            }
        }
    }

    let cases = [
        (None, "bcaab"),
        (Some(Transition::Enter), "cbaab"),
        (Some(Transition::Exit), "bcaba"),
    ];
    for (sorts, expected) in cases {
        let (mut world, log) = logged_world();
        world.add_system(Layers { sorts }).unwrap();
        world.spawn((A(0), B(0), C(0)));
        world.clear();
        assert_eq!(log.take().concat(), expected);
    }
}

#[test]
fn adding_a_system_flushes_first_and_leaves_what_its_hooks_queue() {
    let (mut world, log, _) = watched();
    world.commands().spawn(A(2));
    let tagger = watch::<A>("new").on_enter(|id, commands| commands.insert(id, Tag));
    world.add_system(tagger.named("new")).unwrap();
    log.expect(&["enter 2: A2", "new enter 1: A1", "new enter 2: A2"]);

    assert!(world.query::<&Tag>().is_empty());
    world.flush().unwrap();
    assert_eq!(world.query::<&Tag>().len(), 2);
    log.expect(&[]);
}

#[test]
fn removing_a_system_exits_its_members_and_flushes_nothing() {
    let (mut world, log) = logged_world();
    let tagger = watch::<A>("").on_exit(|id, commands| commands.insert(id, Tag));
    let system = world.add_system(tagger).unwrap();
    let ids = world.spawn_batch([A(1), A(2)]);
    log.take();
    world.commands().despawn(ids[1]);
    world.commands().spawn(A(3));

    world.remove_system(system).unwrap();
    log.expect(&["exit 1: A1", "exit 2: A2"]);
    assert_eq!(Vec::from_iter(world.query::<&A>()), [&A(1), &A(2)]);
    assert!(!world.has::<Tag>(ids[0]));
    world.flush().unwrap();
    assert!(world.has::<Tag>(ids[0]));
    log.expect(&[]);
}

#[test]
fn a_disabled_system_keeps_its_hooks() {
    let (mut world, log, entity) = watched();
    world.disable_system(Watch::<A>::id()).unwrap();
    world.despawn(entity).unwrap();
    world.spawn(A(2));
    log.expect(&["exit 1: A1", "enter 1: A2"]);
}

#[test]
fn enter_hooks_wait_for_a_missing_resource() {
    let (mut world, log) = (World::new(), Log::default());
    world.add_system(watch::<A>("")).unwrap();
    let ids = world.spawn_batch([A(1), A(2)]);
    world.despawn(ids[0]).unwrap();
    world.insert_resource(log.clone());
    world.despawn(ids[1]).unwrap();
    log.expect(&["enter 2: A2", "exit 2: A2"]);
}

#[test]
fn an_exit_hook_that_lacks_its_resource_is_skipped_and_reported() {
    let (mut world, log, entity) = watched();
    world.remove_resource::<Log>();
    world.remove::<A>(entity);
    error_naming(world.flush(), &["`Watch`", "`Log`"]);
    world.insert_resource(log.clone());
    world.insert(entity, A(2)).unwrap();
    log.expect(&["enter 1: A2"]);
}
