//! Aspects from plugins, and the timers and states in their files.

use ecs_aspects::Library;
use ecs_core::{During, Result, Setup, State, Timer, prelude::*};
use serde::{Deserialize, Serialize};

#[derive(State, Clone, Copy)]
enum Screen {
    Menu,
    Playing,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
struct Gun {
    reload: Timer,
}

const TURRET: &str = r#"
[aspect.turret]
Gun.reload = { seconds = 1.5, repeating = true }
"During<Screen>" = ["Playing"]
"#;

fn weapons(setup: &mut Setup) -> Result {
    setup.add_state(Screen::Playing);
    Ok(Library::extend(setup, |it| {
        it.register::<(Gun, During<Screen>)>()
            .text("weapons", TURRET)
    })?)
}

/// A plugin whose aspect `boss` is a turret with this line.
fn boss(line: &'static str) -> impl ecs_core::Plugin {
    move |setup: &mut Setup| {
        let text = format!("[aspect.boss]\ninclude = [\"turret\"]\n{line}");
        Ok(Library::extend(setup.require(weapons), |it| {
            it.text("boss", text)
        })?)
    }
}

#[test]
fn a_plugin_builds_on_the_aspects_of_another() -> Result {
    let mut world = World::new();
    world.add_plugin(boss("Gun.reload.seconds = 2"))?;
    world.tick()?;
    let library = world.resource::<Library>().unwrap().clone();
    let boss = library.aspect("boss")?.spawn(&mut world)?;
    let reload = Timer::seconds(2.0).repeating();
    assert_eq!(world.get(boss), Some(&Gun { reload }));
    world.set_state(Screen::Menu)?;
    world.tick()?;
    assert!(world.is_empty());
    Ok(())
}

#[test]
fn a_reload_changes_the_length_of_a_running_timer() -> Result {
    let mut world = World::new();
    world.add_plugin(weapons)?;
    let (library, time) = (world.resource::<Library>().unwrap().clone(), world.time());
    let turret = library.aspect("turret")?.spawn(&mut world)?;
    world.get_mut::<Gun>(turret).unwrap().reload.tick(time);
    let faster = library
        .to_builder()
        .text("weapons", TURRET.replace("1.5", "0.5"));
    faster.build()?.apply(&mut world)?;
    let timer = world.get::<Gun>(turret).unwrap().reload;
    assert_eq!((timer.elapsed(), timer.length(time)), (1, 30));
    Ok(())
}

#[test]
fn a_later_plugin_that_replaces_a_text_reloads_its_instances() -> Result {
    let mut world = World::new();
    world.add_plugin(weapons)?;
    let library = world.resource::<Library>().unwrap().clone();
    let turret = library.aspect("turret")?.spawn(&mut world)?;
    world.add_plugin(|setup: &mut Setup| {
        Library::extend(setup, |it| it.text("weapons", TURRET.replace("1.5", "3")))?;
        Ok(Library::extend(setup, |it| {
            it.text("more", "[aspect.wall]")
        })?)
    })?;
    assert_eq!(
        world.get::<Gun>(turret).unwrap().reload,
        Timer::seconds(3.0).repeating()
    );
    assert!(world.resource::<Library>().unwrap().get("wall").is_some());
    world.flush()
}

#[test]
fn a_bad_file_leaves_no_library_and_no_types() {
    for (line, words) in [
        ("Gun.reload.seconds = -1", "zero or more"),
        ("Gun.reload.ticks = 3", "both `seconds` and `ticks`"),
        ("Gun.reload.second = 3", "seconds"),
        (r#""During<Screen>" = ["Paused"]"#, "Paused"),
    ] {
        let mut world = World::new();
        let message = world.add_plugin(boss(line)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
        assert!(!world.has_resource::<Library>() && world.components().is_empty());
    }
}

#[test]
fn other_files_can_be_read_by_the_types_that_plugins_brought() -> Result {
    let mut world = World::new();
    world.add_plugin(weapons)?;
    let bare = world
        .resource::<Library>()
        .unwrap()
        .to_builder()
        .path("absent")
        .without_files();
    let other = bare
        .text("other", TURRET.replace("turret", "cannon"))
        .build()?;
    assert!(other.aspects().map(|it| it.name()).eq(["cannon"]));
    Ok(())
}
