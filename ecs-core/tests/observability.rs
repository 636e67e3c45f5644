//! What goes out through `log` and `tracing`. Their receivers are global, so these tests have a
//! binary to themselves.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::{Mutex, Once};

use ecs_core::prelude::*;
use tracing::span::{Attributes, Id, Record};

#[derive(Component)]
struct Poison;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static OPEN_SPANS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// The fields of each span, by its id less one.
static SPANS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

impl tracing::Subscriber for Recorder {
    fn enabled(&self, _: &tracing::Metadata) -> bool {
        true
    }

    fn new_span(&self, span: &Attributes) -> Id {
        let mut text = span.metadata().name().to_owned();
        span.record(&mut |field: &tracing::field::Field, value: &dyn Debug| {
            text += &format!(" {field}={value:?}");
        });
        let mut spans = SPANS.lock().unwrap();
        spans.push(text);
        Id::from_u64(spans.len() as u64)
    }

    fn enter(&self, span: &Id) {
        OPEN_SPANS.with_borrow_mut(|open| open.push(span.into_u64()));
    }

    fn exit(&self, _: &Id) {
        OPEN_SPANS.with_borrow_mut(Vec::pop);
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &tracing::Event) {}
}

fn recorded_world() -> World {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        log::set_logger(&Recorder).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        tracing::subscriber::set_global_default(Recorder).unwrap();
    });
    World::new()
}

/// Asserts that this thread has logged one warning since the last look, with all of `words`.
#[track_caller]
fn expect_warning(words: &[&str]) {
    let warnings = WARNINGS.take();
    let found = matches!(&*warnings, [only] if words.iter().all(|word| only.contains(word)));
    assert!(found, "{warnings:?}");
}

#[test]
fn a_parallel_system_is_named_when_it_inserts_on_the_dead() {
    #[derive(System)]
    #[system(parallel)]
    struct Snake(Entity);

    impl Behavior for Snake {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.commands.despawn(self.0);
            cx.commands.insert(self.0, Poison);
        }
    }

    let mut world = recorded_world();
    let victim = world.spawn(());
    world.add_system(Snake(victim)).unwrap();
    world.tick().unwrap();
    expect_warning(&["`Snake`", "Poison", &victim.to_string()]);
}

#[test]
fn a_link_to_the_dead_is_a_warning() {
    let mut world = recorded_world();
    let [dead, root, other] = [(); 3].map(|()| world.spawn(()));
    let child = world.spawn(ChildOf(root));
    world.despawn(dead).unwrap();
    assert!(WARNINGS.take().is_empty());

    let adopt = move |world: &mut World| world.commands().set_parent(other, dead);
    world.add_system(adopt.named("Adopt")).unwrap();
    world.tick().unwrap();
    expect_warning(&["`Adopt`", &dead.to_string()]);

    let orphan = world.spawn(ChildOf(dead));
    assert!(world.is_alive(orphan));
    expect_warning(&["`ChildOf`", &orphan.to_string(), &dead.to_string()]);

    world.apply(|commands| {
        commands.despawn(root);
        commands.set_parent(other, child);
    });
    expect_warning(&[&other.to_string(), &child.to_string(), "despawned"]);
}

#[test]
fn a_leaked_local_is_a_warning() {
    let mut world = recorded_world();
    world.insert_local(Rc::new(())).unwrap();
    let dropper = std::thread::spawn(move || {
        drop(world);
        expect_warning(&["Rc<()>", "leaked"]);
    });
    dropper.join().unwrap();
}

fn open_spans() -> Vec<String> {
    let spans = SPANS.lock().unwrap();
    OPEN_SPANS.with_borrow(|open| {
        open.iter()
            .map(|&id| spans[id as usize - 1].clone())
            .collect()
    })
}

#[test]
fn each_update_runs_in_a_span_with_the_name_of_its_system() {
    static SEEN: Mutex<Vec<Vec<String>>> = Mutex::new(Vec::new());

    fn look() {
        SEEN.lock().unwrap().push(open_spans());
    }

    #[derive(System)]
    struct Alone;

    impl Behavior for Alone {
        fn update(&mut self, _: &mut Context<Self>) {
            look();
        }
    }

    #[derive(System)]
    #[system(parallel)]
    struct Beside;

    impl Behavior for Beside {
        fn update(&mut self, _: &mut Context<Self>) {
            look();
        }
    }

    let mut world = recorded_world();
    world.set_threads(2).unwrap();
    world.add_system(Alone).unwrap();
    world.add_system(Beside).unwrap();
    world.add_system(Beside.named("Twin")).unwrap();
    world
        .add_system((|_: &mut World| look()).named("Closure"))
        .unwrap();
    world.tick().unwrap();

    let mut seen = SEEN.lock().unwrap();
    seen.sort();
    let names = ["Alone", "Beside", "Closure", "Twin"];
    assert_eq!(*seen, names.map(|name| [format!("system name={name:?}")]));
    assert!(open_spans().is_empty());
}
