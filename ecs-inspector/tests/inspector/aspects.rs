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

fn apply(desk: &mut Desk, field: &str, aspect: &str) {
    desk.click(&format!("Apply {field} to aspect"));
    desk.click(&format!("Write to {aspect}"));
}

#[test]
fn a_tuned_field_goes_to_the_layer_that_is_picked_and_follows_it_from_then_on() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("monsters.toml");
    let text = || fs::read_to_string(&file).unwrap();
    let mut desk = Desk::new(world_from(folder.path()));
    let [monster, knight] = ["monster", "knight"].map(|it| spawn(&mut desk, it));
    let points = |desk: &mut Desk| [monster, knight].map(|it| desk.get::<Health>(it).points);
    assert!(!desk.has("Apply Health.points to aspect"));

    desk.enter("Health.points", "33");
    apply(&mut desk, "Health.points", "monster");
    assert_eq!(
        (text(), points(&mut desk)),
        (MONSTERS.replace("20", "33"), [33, 33])
    );
    desk.click("Undo");
    assert_eq!((text(), points(&mut desk)), (MONSTERS.into(), [20, 33]));
    desk.click("Redo");

    fs::write(&file, MONSTERS.replace("20", "40")).unwrap();
    desk.click("Undo");
    desk.assert_says("has changed on disk");
    let library = desk.world().resource::<Library>().unwrap().reread();
    library.unwrap().apply(desk.world()).unwrap();
    assert_eq!(points(&mut desk), [40, 40]);

    desk.enter("Health.points", "50");
    apply(&mut desk, "Health.points", "knight");
    assert!(text().ends_with("Health.armor = 5\nHealth.points = 50\n"));
    assert_eq!(points(&mut desk), [40, 50]);
}

#[test]
fn a_write_that_cannot_be_reloaded_is_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = Desk::new(world_from(folder.path()));
    spawn(&mut desk, "knight");
    desk.enter("Health.points", "33");
    fs::write(folder.path().join("draft.toml"), "[aspect").unwrap();
    apply(&mut desk, "Health.points", "knight");
    desk.assert_says("draft.toml:1");
    let text = fs::read_to_string(folder.path().join("monsters.toml"));
    assert_eq!(text.unwrap(), MONSTERS);
}

#[test]
fn the_last_ticks_can_be_played_again_with_what_is_applied() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = world_from(folder.path());
    let walk = |world: &mut World| {
        let mut walkers = world.query_mut::<(&mut Position, &Health)>().unwrap();
        walkers.for_each(|(position, health)| position.0[0] += f32::from(health.armor));
    };
    world.add_system(walk).unwrap();
    let mut desk = Desk::new(world);
    let knight = spawn(&mut desk, "knight");
    desk.world().keep_history(100, 1).unwrap();
    desk.world().update(0.1).unwrap();
    desk.click("Pause");

    desk.enter("Health.armor", "7");
    desk.click("Apply Health.armor to aspect");
    desk.click("Then play the last 5 s again");
    desk.click("Write to knight");
    desk.world().update(0.2).unwrap();
    assert_eq!(desk.get::<Position>(knight).0[0], 6.0 * 7.0);
    desk.click("Undo");
    desk.world().update(0.2).unwrap();
    assert_eq!(desk.get::<Position>(knight).0[0], 6.0 * 5.0);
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
