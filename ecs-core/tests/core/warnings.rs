//! What goes to the `log` facade.

use std::sync::{Arc, Mutex, Once};

use ecs_core::prelude::*;

use crate::support::*;

/// A process has one logger, so each test picks its own lines by a word.
struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }
    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(record.args().to_string());
    }
    fn flush(&self) {}
}

/// The warnings with `word` in them, from the first call on.
pub fn warnings_with(word: &str) -> Vec<String> {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        log::set_logger(&WARNINGS).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
    });
    let lines = WARNINGS.0.lock().unwrap();
    lines
        .iter()
        .filter(|line| line.contains(word))
        .cloned()
        .collect()
}

#[test]
fn an_insertion_on_a_dead_entity_is_dropped_and_logged_with_the_system() {
    #[derive(Component)]
    struct Medal(#[expect(dead_code, reason = "only its drop counts")] Arc<()>);

    #[derive(System)]
    struct Latecomer(Entity, Arc<()>);
    impl Behavior for Latecomer {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.commands.insert(self.0, Medal(self.1.clone()));
        }
    }

    let mut world = World::new();
    let dead = world.spawn(Tag);
    world.despawn(dead).unwrap();
    world.add_system(Latecomer(dead, Arc::default())).unwrap();
    assert!(warnings_with("`Latecomer`").is_empty());

    assert_eq!(world.tick(), Ok(()));
    assert_eq!(
        Arc::strong_count(&world.system::<Latecomer>().unwrap().1),
        1
    );
    let [warning] = &warnings_with("`Latecomer`")[..] else {
        panic!("one warning")
    };
    assert!(
        warning.contains("Medal") && warning.contains(&dead.to_string()),
        "{warning}"
    );
}
