//! `emit` and `send`.

use ecs_core::prelude::*;

use crate::support::*;

struct Ping(u32);
struct Pong;

type Reaction = fn(u32, &mut Context<Node>);

/// Logs the start and the end of each callback. An update counts as ping 0.
#[derive(System)]
#[listen(Ping, Pong)]
#[resource(log: &Log)]
struct Node(&'static str, Reaction);

impl Behavior for Node {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.on(&Ping(0), cx);
    }
}

impl Listen<Ping> for Node {
    fn on(&mut self, &Ping(n): &Ping, cx: &mut Context<Self>) {
        cx.res.log.push(format!("{}{n}(", self.0));
        self.1(n, cx);
        cx.res.log.push(")");
    }
}

impl Listen<Pong> for Node {
    fn on(&mut self, _: &Pong, cx: &mut Context<Self>) {
        cx.res.log.push(format!("{}!", self.0));
    }
}

const QUIET: Reaction = |_, _| {};

/// Nodes called `a`, `b` and so on. Only `a` is updated by a tick.
fn nodes(reactions: &[Reaction]) -> (World, Log) {
    let (mut world, log) = logged_world();
    for (name, &reaction) in ["a", "b", "c"].into_iter().zip(reactions) {
        let step = if name == "a" {
            Step::Process
        } else {
            Step::Render
        };
        world
            .add_system(Node(name, reaction).named(name).in_step(step))
            .unwrap();
    }
    (world, log)
}

#[test]
fn emit_reaches_the_enabled_listeners_in_system_order() {
    let (mut world, log) = nodes(&[QUIET; 3]);
    world
        .add_system(Node("first", QUIET).with_order(0))
        .unwrap();
    world.disable_system("b").unwrap();
    world.emit(Pong).unwrap();
    log.expect(&["first!", "a!", "c!"]);

    world.enable_system("b").unwrap();
    world.remove_system("a").unwrap();
    world.emit(Pong).unwrap();
    log.expect(&["first!", "b!", "c!"]);
}

#[test]
fn no_listener_is_no_error() {
    let mut world = World::new();
    assert_eq!(world.emit(Pong), Ok(()));
    world.send(Pong);
    assert_eq!(world.flush(), Ok(()));
}

#[test]
fn emit_nests_and_a_running_listener_gets_the_event_when_it_returns() {
    let (mut world, log) = nodes(&[
        |n, cx| {
            if n == 0 {
                cx.emit(Ping(1))
            }
        },
        |n, cx| {
            if n == 1 {
                cx.emit(Ping(2))
            }
        },
        QUIET,
    ]);
    world.tick().unwrap();
    let calls = log.take().concat();
    // `a` was running all along, and gets both in the order in which they were emitted.
    assert_eq!(calls, "a0(b1(c2())b2()c1())a1()a2()");
}

#[test]
fn emit_never_flushes_while_nested() {
    let (mut world, _) = nodes(&[
        |n, cx| {
            if n == 0 {
                cx.commands.spawn(A(0));
                cx.emit(Ping(1));
            }
            assert!(cx.pools.query::<Entity>().is_empty());
        },
        |_, cx| {
            assert!(cx.pools.query::<Entity>().is_empty());
            cx.commands.spawn(A(1));
        },
    ]);
    world.tick().unwrap();
    assert_eq!(world.query::<&A>().len(), 2);
}

#[test]
fn emit_from_outside_flushes_before_and_after() {
    let (mut world, _) = nodes(&[|_, cx| {
        let copy = *cx.pools.query::<&A>().single().unwrap();
        cx.commands.spawn(copy);
    }]);
    world.commands().spawn(A(7));
    world.emit(Ping(1)).unwrap();
    assert_eq!(Vec::from_iter(world.query::<&A>()), [&A(7); 2]);
}

#[test]
fn send_delivers_in_order_after_the_sender_returns() {
    let sender: Reaction = |n, cx| match n {
        0 => {
            cx.commands.send(Ping(1));
            cx.commands.send(Pong);
            cx.commands.send(Ping(2));
        }
        1 => cx.commands.send(Ping(3)),
        _ => {}
    };
    let (mut world, log) = nodes(&[sender, QUIET]);
    world.tick().unwrap();
    assert_eq!(log.take().concat(), "a0()a1()b1()a!b!a2()b2()a3()b3()");
}

#[test]
fn a_sent_event_arrives_while_what_its_sender_despawned_is_still_readable() {
    let (mut world, log) = nodes(&[|n, cx| {
        let entity = cx.pools.query::<Entity>().single().unwrap();
        assert_eq!(cx.commands.is_alive(entity), n == 0);
        if n == 0 {
            cx.commands.despawn(entity);
            cx.commands.send(Ping(1));
        }
    }]);
    world.spawn(());
    world.tick().unwrap();
    assert_eq!(log.take().concat(), "a0()a1()");
}

#[test]
fn send_from_outside_waits_for_the_flush() {
    let (mut world, log) = nodes(&[QUIET]);
    world.send(Pong);
    log.expect(&[]);
    world.flush().unwrap();
    world.flush().unwrap();
    log.expect(&["a!"]);
}

#[test]
fn a_hook_may_emit_to_a_listener_that_writes_its_resource_and_completes_a_filter() {
    struct Born(Entity);

    #[derive(System)]
    #[filter(born: &A, enter = announce)]
    #[filter(complete: (&A, &B), enter = count, exit = count)]
    #[resource(score: &mut Score)]
    struct Herald;
    impl Behavior for Herald {}
    impl Herald {
        fn announce(&mut self, entity: Entity, cx: &mut Context<Self>) {
            cx.res.score.0 = 1;
            cx.emit(Born(entity));
            assert_eq!(cx.res.score.0, 100);
        }
        fn count(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.score.0 += 1;
        }
    }

    #[derive(System)]
    #[listen(Born)]
    #[resource(score: &mut Score)]
    struct Outfitter;
    impl Behavior for Outfitter {}
    impl Listen<Born> for Outfitter {
        fn on(&mut self, born: &Born, cx: &mut Context<Self>) {
            cx.res.score.0 *= 100;
            cx.commands.insert(born.0, B(0));
        }
    }

    let mut world = World::new();
    world.insert_resource(Score(0));
    world.add_system(Herald).unwrap();
    world.add_system(Outfitter).unwrap();
    world.spawn(A(0));
    assert_eq!(world.resource(), Some(&Score(101)));
    world.clear();
    assert_eq!(world.resource(), Some(&Score(102)));
}

#[test]
fn a_listener_without_its_resource_is_reported_by_emit() {
    let (mut world, _) = nodes(&[QUIET]);
    world.remove_resource::<Log>();
    error_naming(world.emit(Pong), &["`a`", "`Log`"]);
}
