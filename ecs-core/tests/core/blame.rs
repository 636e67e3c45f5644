//! Errors name the systems that they come from.

use ecs_core::prelude::*;
use ecs_core::{Error, Key, Result};

use crate::support::{A, error_naming};

#[derive(System)]
struct Script(fn(&mut Context<Self>));

impl Behavior for Script {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.0(cx);
    }
}

#[test]
fn reading_an_entity_before_its_flush_says_so_and_names_the_reader() -> Result {
    #[derive(System)]
    #[listen(Entity)]
    struct Census;

    impl Behavior for Census {}

    impl Listen<Entity> for Census {
        fn on(&mut self, born: &Entity, cx: &mut Context<Self>) {
            cx.commands.report(cx.pools.fetch::<&A>(*born).unwrap_err());
        }
    }

    let mut world = World::new();
    world.add_system(Census)?;
    world.add_system(Script(|cx| {
        let child = cx.commands.spawn(A(0));
        cx.commands.send(child);
    }))?;
    let error = error_naming(world.tick(), &["waits for the flush", "`Census`"]);
    assert!(matches!(error, Error::NoSuchEntity { .. }));
    assert!(error.systems().eq(["Census"]));
    Ok(())
}

#[test]
fn equal_errors_come_back_as_one_with_every_name() -> Result {
    let mut world = World::new();
    for name in ["first", "second"] {
        world.add_system((|_: &mut World| Err(Error::custom("no exit"))).named(name))?;
    }
    let error = error_naming(world.tick(), &["in systems `first`, `second`: no exit"]);
    assert_eq!(error, Error::custom("no exit"));
    Ok(())
}

#[test]
fn reported_text_displays_as_it_is_and_still_knows_its_system() -> Result {
    let mut world = World::new();
    world.add_system(Script(|cx| cx.commands.report(Error::custom("game over"))))?;
    let error = world.tick().unwrap_err();
    assert_eq!(error.to_string(), "game over");
    assert_eq!(format!("{error:?}"), "in system `Script`: game over");
    Ok(())
}

#[test]
fn the_errors_of_commands_name_the_system_that_queued_them() -> Result {
    let mut world = World::new();
    world.spawn(Key::new("hero"));
    world.add_system(Script(|_| {}).named("idle"))?;
    world.add_system(Script(|cx| _ = cx.commands.spawn(Key::new("hero"))).named("twin"))?;
    world.add_system(Script(|cx| cx.commands.disable_system("nobody")).named("switch"))?;
    let errors = world.tick().unwrap_err();
    assert!(
        errors
            .iter()
            .flat_map(Error::systems)
            .eq(["twin", "switch"])
    );
    Ok(())
}

#[test]
fn an_error_that_is_passed_on_keeps_its_first_system_and_the_host_is_none() -> Result {
    let mut world = World::new();
    world.commands().disable_system("nobody");
    assert_eq!(world.flush().unwrap_err().systems().count(), 0);

    #[derive(System)]
    #[listen(u8)]
    struct Listener;

    impl Behavior for Listener {}

    impl Listen<u8> for Listener {
        fn on(&mut self, _: &u8, cx: &mut Context<Self>) {
            cx.commands.report(Error::missing_resource("Map"));
        }
    }

    world.add_system(Listener)?;
    world.add_system(|world: &mut World| world.emit(0_u8))?;
    assert!(world.tick().unwrap_err().systems().eq(["Listener"]));
    Ok(())
}

#[test]
fn an_error_with_no_fields_matches_as_it_is_and_is_logged_with_its_system() -> Result {
    crate::warnings::warnings_with("");
    let mut world = World::new();
    world.add_system(World::tick.named("impatient"))?;
    assert_eq!(world.tick(), Err(Error::NestedFrame));
    assert_eq!(
        crate::warnings::warnings_with("impatient"),
        [format!("in system `impatient`: {}", Error::NestedFrame)]
    );
    Ok(())
}
