//! States. Their rollback and their saves are tested in `tests/state`.

use ecs_core::prelude::*;
use ecs_core::{Current, During, ParallelCommands, Query, Result, State};

use crate::support::{Log, error_naming, logged_world};

#[derive(State, Clone, Copy, Debug, PartialEq)]
enum Screen {
    Menu,
    Playing,
    Paused,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
enum Phase {
    Day,
    Night,
}

/// A world in the menu, with a system that logs each end of each state.
fn game() -> Result<(World, Log)> {
    let (mut world, log) = logged_world();
    fn watch<S: State + std::fmt::Debug>(world: &mut World, state: S) -> Result {
        let note = |line: String| {
            let name = line.clone();
            (move |log: &Log| log.push(&line)).named(&name)
        };
        world.add_system(note(format!("+{state:?}")).on_enter(state))?;
        world
            .add_system(note(format!("-{state:?}")).on_exit(state))
            .map(drop)
    }
    [Phase::Day, Phase::Night]
        .into_iter()
        .try_for_each(|it| watch(&mut world, it))?;
    [Screen::Menu, Screen::Playing, Screen::Paused]
        .into_iter()
        .try_for_each(|it| watch(&mut world, it))?;
    world.add_state(Screen::Menu)?;
    world.add_sub_state(Phase::Day, [Screen::Playing, Screen::Paused])?;
    assert_eq!(world.state::<Screen>(), None);
    world.tick()?;
    log.expect(&["+Menu"]);
    Ok((world, log))
}

fn switch(world: &mut World, state: impl State) -> Result {
    world.set_state(state)?;
    world.tick()
}

#[test]
fn a_switch_happens_at_the_start_of_the_next_tick() -> Result {
    let (mut world, log) = game()?;
    let start = |mut commands: ParallelCommands| commands.set_state(Screen::Playing);
    world.add_system(start.parallel().run_if(Screen::Menu))?;
    world.add_system(log.system("menu").run_if(Screen::Menu))?;
    world.add_system(log.system("play").with_order(0).run_if(Screen::Playing))?;
    world.tick()?;
    log.expect(&["menu"]);
    assert_eq!(world.state(), Some(Screen::Menu));
    world.tick()?;
    log.expect(&["-Menu", "+Playing", "+Day", "play"]);

    // The last request decides, and one for the present state does nothing.
    world.set_state(Screen::Menu)?;
    switch(&mut world, Screen::Playing)?;
    log.expect(&["play"]);
    Ok(())
}

#[test]
fn a_sub_state_lasts_while_its_parent_allows_and_then_starts_anew() -> Result {
    let (mut world, log) = game()?;
    switch(&mut world, Phase::Night)?;
    assert_eq!(world.state::<Phase>(), None);
    switch(&mut world, Screen::Playing)?;
    switch(&mut world, Phase::Night)?;
    log.expect(&["-Menu", "+Playing", "+Day", "-Day", "+Night"]);
    switch(&mut world, Screen::Paused)?;
    log.expect(&["-Playing", "+Paused"]);
    switch(&mut world, Screen::Menu)?;
    log.expect(&["-Night", "-Paused", "+Menu"]);
    world.set_state(Phase::Night)?;
    switch(&mut world, Screen::Playing)?;
    log.expect(&["-Menu", "+Playing", "+Night"]);
    Ok(())
}

#[test]
fn scoped_entities_go_between_leaving_and_entering() -> Result {
    let (mut world, log) = game()?;
    switch(&mut world, Screen::Playing)?;
    let level = world.spawn(During::any_of([Screen::Playing, Screen::Paused]));
    let hud = world.spawn(During::state(Screen::Playing));
    let entities = [
        level,
        hud,
        world.spawn(ChildOf(hud)),
        world.spawn(During::state(Phase::Day)),
    ];
    let census = |all: Query<Entity>, screen: &Current<Screen>, log: &Log| {
        log.push(format!("{} in {:?}", all.len(), screen.get().unwrap()));
    };
    world.add_system(census.on_exit(Screen::Playing).on_enter(Screen::Paused))?;
    log.take();

    switch(&mut world, Screen::Paused)?;
    log.expect(&["-Playing", "4 in Playing", "+Paused", "2 in Paused"]);
    assert_eq!(
        entities.map(|it| world.is_alive(it)),
        [true, false, false, true]
    );
    switch(&mut world, Screen::Menu)?;
    assert!(world.is_empty());
    Ok(())
}

#[test]
fn systems_at_a_switch_keep_their_rules_and_ask_for_the_next_tick() -> Result {
    #[derive(System)]
    #[system(on_enter = Screen::Paused, before = "+Paused", run_if = Phase::Day)]
    #[resource(log: &Log)]
    struct Resume;

    impl Behavior for Resume {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.res.log.push("resume");
            cx.commands.set_state(Screen::Playing);
        }
    }

    let (mut world, log) = game()?;
    world.add_system(Resume)?;
    world.add_system(log.system("off").on_enter(Screen::Paused).disabled())?;
    switch(&mut world, Screen::Paused)?;
    log.expect(&["-Menu", "resume", "+Paused", "+Day"]);
    switch(&mut world, Phase::Night)?;
    switch(&mut world, Screen::Paused)?;
    log.expect(&[
        "-Day", "-Paused", "+Playing", "+Night", "-Playing", "+Paused",
    ]);
    let report = world.schedule().to_string();
    assert!(report.contains("runs on entering Screen::Paused, before +Paused, if in Phase::Day"));
    Ok(())
}

#[test]
fn misuse_names_the_state_and_the_remedy() -> Result {
    let (mut world, log) = logged_world();
    error_naming(world.set_state(Screen::Menu), &["`Screen`", "add_state"]);
    error_naming(
        world.add_sub_state(Phase::Day, [Screen::Menu]),
        &["`Phase`", "`Screen`", "first"],
    );
    world.add_system(log.system("sun").run_if(Phase::Day))?;
    world.add_system(log.system("dusk").on_exit(Phase::Day))?;
    error_naming(world.tick(), &["`sun`", "`dusk`", "`Phase`", "add_state"]);

    #[derive(State, Clone, Copy)]
    #[state(name = "Screen")]
    enum Namesake {
        Only,
    }

    world.add_state(Screen::Menu)?;
    error_naming(world.add_state(Screen::Paused), &["`Screen`", "set_state"]);
    error_naming(world.add_state(Namesake::Only), &["`Screen`", "name"]);
    error_naming(
        world.add_sub_state::<_, Screen>(Phase::Day, []),
        &["never exist"],
    );
    Ok(())
}
