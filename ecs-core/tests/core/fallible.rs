//! Callbacks that return a `Result`, and systems with no `Behavior`.

use ecs_core::prelude::*;
use ecs_core::{Error, Local, On, Result, RowContext};

use crate::support::{A, B, Log, error_naming, logged_world};

#[derive(Component)]
#[component(track)]
struct Heat;

fn fail(callback: &str) -> Result {
    Err(Error::custom(callback))
}

macro_rules! failing_system {
    ($Name:ident $($mode:ident)?) => {
        #[derive(System)]
        #[system($($mode)?)]
        #[filter(all: &A, enter = enter, exit = exit, on(u16) = on_row)]
        #[on_change(Heat => change)]
        #[listen(u8)]
        struct $Name;

        impl Behavior<Result> for $Name {
            fn init(&mut self, _: &mut Context<Self>) -> Result {
                fail("init")
            }

            fn before_update(&mut self, _: &mut Context<Self>) -> Result {
                fail("before_update")
            }

            fn update(&mut self, _: &mut Context<Self>) -> Result {
                fail("update")
            }

            fn on_disabled(&mut self, _: &mut Context<Self>) -> Result {
                fail("on_disabled")
            }
        }

        impl Listen<u8, Result> for $Name {
            fn on(&mut self, _: &u8, _: &mut Context<Self>) -> Result {
                fail("on")
            }
        }

        impl $Name {
            fn enter(&mut self, _: Entity, _: &mut Context<Self>) -> Result {
                fail("enter")
            }

            fn exit(&mut self, _: Entity, _: &mut Context<Self>) -> Result {
                fail("exit")
            }

            fn change(&mut self, _: Entity, _: &mut Context<Self>) -> Result {
                fail("change")
            }

            fn on_row(&mut self, _: On<u16>, _: &A, _: &mut RowContext<Self>) -> Result {
                fail("on_row")
            }
        }
    };
}
failing_system!(Alone);
failing_system!(Beside parallel);

#[test]
fn every_callback_can_fail_and_its_error_names_the_system() -> Result {
    for system in [Alone.into_config(), Beside.into_config()] {
        let mut world = World::new();
        let id = world.add_system(system)?;
        let expect = |outcome: Result, callbacks: &[&str]| {
            let messages = Vec::from_iter(outcome.unwrap_err().iter().map(Error::to_string));
            let wanted = callbacks.iter().map(|it| format!("in system `{id}`: {it}"));
            assert_eq!(messages, Vec::from_iter(wanted));
        };
        let entity = world.spawn((A(0), Heat));
        expect(world.flush(), &["init", "enter"]);
        expect(world.tick(), &["change", "before_update", "update"]);
        expect(world.emit(0_u8), &["on"]);
        expect(world.emit_to(entity, 0_u16), &["on_row"]);
        world.disable_system(&id)?;
        world.despawn(entity)?;
        expect(world.flush(), &["on_disabled", "exit"]);
    }
    Ok(())
}

#[test]
fn a_question_mark_ends_the_callback_and_not_the_frame() -> Result {
    #[derive(System)]
    struct Reader(Entity);

    impl Behavior<Result> for Reader {
        fn update(&mut self, cx: &mut Context<Self>) -> Result {
            cx.commands.insert(self.0, A(1));
            let b = *cx.pools.fetch::<&B>(self.0)?;
            cx.commands.insert(self.0, A(b.0));
            Ok(())
        }
    }

    let (mut world, log) = logged_world();
    let entity = world.spawn(());
    world.add_system(Reader(entity))?;
    world.add_system(log.system("later"))?;
    let error = error_naming(world.tick(), &["`Reader`", "has no `B`"]);
    assert!(matches!(error, Error::MissingComponent { .. }));
    assert_eq!(world.get(entity), Some(&A(1)));
    log.expect(&["later"]);
    Ok(())
}

#[test]
fn hooks_and_listeners_need_no_behavior() -> Result {
    #[derive(System)]
    #[filter(all: &A, enter = greet)]
    #[resource(log: &Log)]
    struct Greeter;

    impl Greeter {
        fn greet(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.log.push("hello");
        }
    }

    #[derive(System)]
    #[listen(u8)]
    struct Adder(std::rc::Rc<()>, u8);

    impl Listen<u8> for Adder {
        fn on(&mut self, number: &u8, _: &mut Context<Self>) {
            self.1 += number * std::rc::Rc::strong_count(&self.0) as u8;
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Greeter.with_order(1))?;
    world.add_system(Local(Adder(Default::default(), 0)))?;
    world.spawn(A(0));
    world.emit(3_u8)?;
    world.tick()?;
    log.expect(&["hello"]);
    assert_eq!(world.system::<Adder>().unwrap().1, 3);
    Ok(())
}

#[test]
fn a_generic_behavior_with_bounds_of_its_own_still_runs() -> Result {
    #[derive(System)]
    #[filter(all: &A, enter = ignore)]
    struct Holder<T>(Option<T>);

    impl<T: 'static> Holder<T> {
        fn ignore(&mut self, _: Entity, _: &mut Context<Self>) {}
    }

    impl<T: Default + 'static> Behavior for Holder<T> {
        fn update(&mut self, _: &mut Context<Self>) {
            self.0 = Some(T::default());
        }
    }

    let mut world = World::new();
    world.add_system(Holder::<u8>(None))?;
    world.tick()?;
    assert_eq!(world.system::<Holder<u8>>().unwrap().0, Some(0));
    Ok(())
}
