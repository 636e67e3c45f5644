use std::fs;
use std::path::Path;

use ecs_aspects::{Library, field};
use ecs_core::prelude::*;

use crate::support::{Desk, Frozen, Health, Position};

const MONSTERS: &str = r#"
[aspect.monster]
add = ["Position"]
Health.points = 20

[aspect.knight]
include = "monster"
Health.armor = 5
"#;

fn world_from(folder: &Path) -> World {
    fs::write(folder.join("monsters.toml"), MONSTERS).unwrap();
    let library = Library::builder()
        .register::<Position>()
        .register::<Health>()
        .register::<Frozen>();
    let mut world = World::new();
    library
        .path(folder)
        .build()
        .unwrap()
        .apply(&mut world)
        .unwrap();
    world
}

fn spawn(desk: &mut Desk, aspect: &str) -> Entity {
    desk.click("Spawn aspect");
    desk.write("Narrow down", aspect);
    desk.press(egui::Key::Enter);
    desk.selected().unwrap()
}

fn save(desk: &mut Desk, name: &str, file: Option<&Path>) {
    desk.click("Save as aspect");
    desk.write("Aspect name", name);
    if let Some(file) = file {
        desk.write("Aspect file", file.to_str().unwrap());
    }
    desk.click("Save");
}

#[test]
fn each_field_names_its_layer_and_can_be_reset() {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = Desk::new(world_from(folder.path()));
    let knight = spawn(&mut desk, "knight");
    desk.assert_says("`Health.points` was set by aspect `monster`");
    desk.assert_says("`Health.armor` was set by aspect `knight`");
    desk.assert_says("`Position` was set by the component's default");
    assert!(!desk.has("Reset Health.points"));

    desk.enter("Health.points", "1");
    desk.enter("Health.armor", "2");
    desk.assert_says("`monster`, and has changed since");
    desk.click("Reset Health.points");
    assert_eq!(
        desk.get::<Health>(knight),
        Health {
            points: 20,
            armor: 2
        }
    );
    assert!(!desk.has("Reset Health.points"));

    desk.write("Search", "kni");
    assert!(desk.has("1 match"));
}

#[test]
fn an_override_of_the_spawn_is_reset_too() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = world_from(folder.path());
    let aspect = world
        .resource::<Library>()
        .unwrap()
        .aspect("knight")
        .unwrap()
        .clone();
    let knight = aspect
        .instance()
        .set(field!(Health.armor), 9)
        .spawn(&mut world)
        .unwrap();
    let mut desk = Desk::selecting(world, knight);
    desk.assert_says("`Health.armor` was set by the spawn");
    desk.click("Reset Health.armor");
    assert_eq!(desk.get::<Health>(knight).armor, 5);
    desk.assert_says("`Health.armor` was set by aspect `knight`");
}

#[test]
fn a_spawn_a_reset_and_a_save_are_undone_and_redone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("squire.toml");
    let mut world = world_from(folder.path());
    let library = world.resource::<Library>().unwrap().clone();
    let knight = library.aspect("knight").unwrap().instance();
    let knight = knight
        .set(field!(Health.armor), 9)
        .spawn(&mut world)
        .unwrap();
    let mut desk = Desk::selecting(world, knight);
    desk.click("Reset Health.armor");
    desk.click("Undo");
    assert_eq!(desk.get::<Health>(knight).armor, 9);
    desk.assert_says("`Health.armor` was set by the spawn");

    save(&mut desk, "squire", None);
    let squire = spawn(&mut desk, "squire");
    desk.click("Undo");
    desk.click("Undo");
    let library = desk.world().resource::<Library>().unwrap();
    assert!(library.get("squire").is_none() && !file.exists());
    desk.click("Redo");
    desk.click("Redo");
    assert_eq!(desk.get::<Health>(squire).armor, 9);

    fs::write(&file, "[aspect.squire] # mine now").unwrap();
    desk.click("Undo");
    desk.click("Undo");
    desk.assert_says("has changed since");
    assert!(file.exists());
}

#[test]
fn an_edited_entity_is_kept_as_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = Desk::new(world_from(folder.path()));
    spawn(&mut desk, "knight");
    desk.enter("Health.points", "99");
    desk.click("Add component");
    desk.click("Frozen");
    save(&mut desk, "../ice \"king\"", None);
    let text = fs::read_to_string(folder.path().join("---ice--king-.toml")).unwrap();
    assert!(
        text.contains("include = \"knight\"") && !text.contains("armor"),
        "{text}"
    );

    // It can be spawned at once, and in the next run of the game.
    for mut desk in [desk, Desk::new(world_from(folder.path()))] {
        let king = spawn(&mut desk, "ice");
        assert!(desk.has(&format!("../ice \"king\" {king}")));
        assert_eq!(
            desk.get::<Health>(king),
            Health {
                points: 99,
                armor: 5
            }
        );
        assert!(desk.world().has::<Frozen>(king));
    }
}

#[test]
fn saving_replaces_nothing_and_may_go_anywhere() {
    let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut desk = Desk::new(world_from(folder.path()));
    spawn(&mut desk, "knight");
    save(&mut desk, "monster", None);
    desk.assert_says("there is an aspect `monster` already");
    save(&mut desk, "monsters", None);
    desk.assert_says("exists already");
    save(
        &mut desk,
        "squire",
        Some(&folder.path().join("missing/squire.toml")),
    );
    desk.assert_says("cannot write");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(
        fs::read_to_string(folder.path().join("monsters.toml")).unwrap(),
        MONSTERS
    );

    save(
        &mut desk,
        "squire",
        Some(&elsewhere.path().join("squire.toml")),
    );
    desk.assert_says("Saved `squire`");
    assert!(
        desk.world()
            .resource::<Library>()
            .unwrap()
            .get("squire")
            .is_some()
    );
}
