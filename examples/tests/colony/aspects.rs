//! A designer's files.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use ecs_examples::colony;

use super::*;

/// A copy of the built-in files.
fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/colony")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
    folder
}

fn edit(file: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(old), "{old}");
    fs::write(file, text.replace(old, new)).unwrap();
}

#[test]
fn an_edit_reaches_the_settlers_who_are_there_and_keeps_their_wounds() {
    let folder = folder("colony-reload");
    let mut game = colony::new(1, 1, Some(&folder)).unwrap();
    game.world.queue_input(Order::Start);
    game.frame(TICK * 2).unwrap();
    let settler = game.world.query::<&Settler>().entities().next().unwrap();
    game.world
        .emit_to(
            settler,
            Hit {
                damage: 5,
                by: None,
            },
        )
        .unwrap();

    edit(&folder.join("creatures.toml"), "most = 30", "most = 100");
    for _ in 0..3000 {
        game.frame(Duration::ZERO).unwrap();
        if game.notice().is_some() {
            break;
        }
        thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(game.world.get::<Health>(settler).unwrap().left(), 95);
}

#[test]
fn a_name_that_would_fail_in_the_last_night_is_refused_at_the_start() {
    let folder = folder("colony-misspelt");
    edit(
        &folder.join("raids.toml"),
        "warlord = 1",
        "warlrod = 1, oak = 1",
    );
    let message = colony::new(1, 1, Some(&folder)).unwrap_err().to_string();
    assert!(
        message.contains("`warlrod`") && message.contains("`warlord`"),
        "{message}"
    );
    assert!(
        message.contains("`oak`") && message.contains("`Raider`"),
        "{message}"
    );
}
