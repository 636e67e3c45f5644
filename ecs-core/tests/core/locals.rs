//! Resources and systems that must stay on one thread.

use std::marker::PhantomData;
use std::thread::{self, ThreadId};

use ecs_core::Local;
use ecs_core::prelude::*;

use crate::support::{Log, Tag, error_naming, logged_world};

/// Logs each use, and whether it happened on the wrong thread.
struct Window {
    home: ThreadId,
    log: Log,
    not_send: PhantomData<*const ()>,
}

impl Window {
    fn new(log: &Log) -> Self {
        Self {
            home: thread::current().id(),
            log: log.clone(),
            not_send: PhantomData,
        }
    }

    fn touch(&self, what: &str) {
        let at_home = thread::current().id() == self.home;
        self.log.push(if at_home { what } else { "WRONG THREAD" });
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.touch("drop");
    }
}

#[derive(System)]
#[local(window: &mut Window)]
struct Present;

impl Behavior for Present {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.window.touch("present");
    }
}

#[derive(System)]
#[filter(sprites: Entity if Tag, enter = upload)]
#[listen(u8)]
struct Renderer(Window);

impl Renderer {
    fn upload(&mut self, _: Entity, _: &mut Context<Self>) {
        self.0.touch("upload");
    }
}

impl Behavior for Renderer {
    fn update(&mut self, _: &mut Context<Self>) {
        self.0.touch("render");
    }
}

impl Listen<u8> for Renderer {
    fn on(&mut self, _: &u8, _: &mut Context<Self>) {
        self.0.touch("event");
    }
}

fn elsewhere(world: &mut World, body: impl FnOnce(&mut World) + Send) {
    thread::scope(|scope| _ = scope.spawn(|| body(world)));
}

/// A world with a local resource, a local derived system and a local closure.
fn world_with_locals() -> (World, Log) {
    let (mut world, log) = logged_world();
    world.insert_local(Window::new(&log)).unwrap();
    world.add_system(Present).unwrap();
    world
        .add_system(Local(Renderer(Window::new(&log))))
        .unwrap();
    let window = Window::new(&log);
    let poll = move |_: &mut World| window.touch("poll");
    world.add_system(Local(poll)).unwrap();
    (world, log)
}

#[test]
fn locals_stay_at_home_in_a_world_with_threads() {
    let (mut world, log) = world_with_locals();
    world.set_threads(4).unwrap();
    world.spawn(Tag);
    world.tick().unwrap();
    world.emit(0u8).unwrap();
    log.expect(&["upload", "present", "render", "poll", "event"]);
    drop(world);
    log.expect(&["drop"; 3]);
}

#[test]
fn a_local_can_be_replaced_and_removed() {
    let mut world = World::new();
    assert_eq!(world.insert_local(1u8), Ok(None));
    *world.local_mut::<u8>().unwrap() += 1;
    assert_eq!(world.insert_local(3u8), Ok(Some(2)));
    assert_eq!(world.remove_local::<u8>(), Ok(3));
    assert!(world.local::<u8>().is_err());
}

#[test]
fn a_missing_local_is_reported_with_its_remedy() {
    let (mut world, log) = logged_world();
    error_naming(world.local::<Window>(), &["Window", "`insert_local`"]);
    world.add_system(Present).unwrap();
    error_naming(world.tick(), &["`Present`", "Window", "`insert_local`"]);
    world.insert_local(Window::new(&log)).unwrap();
    world.tick().unwrap();
    log.expect(&["present"]);
}

#[test]
fn an_optional_local_may_be_missing() {
    #[derive(System)]
    #[local(window: Option<&Window>)]
    struct Headless(Vec<bool>);

    impl Behavior for Headless {
        fn update(&mut self, cx: &mut Context<Self>) {
            self.0.push(cx.res.window.is_some());
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Headless(Vec::new())).unwrap();
    world.tick().unwrap();
    world.insert_local(Window::new(&log)).unwrap();
    world.tick().unwrap();
    assert_eq!(world.system::<Headless>().unwrap().0, [false, true]);
}

#[test]
fn on_another_thread_each_use_is_an_error_and_the_rest_runs() {
    let (mut world, log) = world_with_locals();
    world.add_system(log.system("the rest")).unwrap();
    elsewhere(&mut world, |world| {
        let away = &["another thread"];
        error_naming(world.local::<Window>(), away);
        error_naming(world.local_mut::<Window>(), away);
        error_naming(world.remove_local::<Window>(), away);
        error_naming(world.insert_local(Window::new(&Log::default())), away);
        error_naming(world.emit(0u8), away);
        assert!(world.system::<Renderer>().is_none());
        assert!(world.system_mut::<Renderer>().is_none());
        let errors = error_naming(world.tick(), &["`Present`", "`Renderer`", "closure"]);
        assert_eq!(errors.iter().count(), 3);
    });
    log.expect(&["the rest"]);
    world.tick().unwrap();
    log.expect(&["present", "render", "poll", "the rest"]);
}

#[test]
fn a_local_system_catches_up_on_what_was_loaded_on_another_thread() {
    let (mut world, log) = logged_world();
    world
        .add_system(Local(Renderer(Window::new(&log))))
        .unwrap();
    elsewhere(&mut world, |world| {
        world.spawn_batch([Tag; 2]);
        error_naming(world.flush(), &["`Renderer`", "another thread"]);
    });
    world.tick().unwrap();
    log.expect(&["upload", "upload", "render"]);
}

#[test]
fn a_local_is_never_dropped_on_another_thread() {
    let (mut world, log) = world_with_locals();
    let unused = Local(Renderer(Window::new(&log))).named("unused");
    elsewhere(&mut world, |world| {
        error_naming(world.add_system(unused), &["another thread"]);
        world.remove_system(Renderer::id()).unwrap();
        drop(std::mem::take(world));
    });
    log.expect(&[]);
}
