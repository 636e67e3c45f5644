use ecs_core::prelude::*;
use ecs_core::{ComponentType, FieldDefinition, FieldType};
use egui::Key;

use crate::support::{Desk, Frozen, Health, Position};

fn named(world: &mut World, key: &str, bundle: impl Bundle) -> Entity {
    let entity = world.spawn(bundle);
    world.set_key(entity, key).unwrap();
    entity
}

fn camp() -> (Desk, [Entity; 3]) {
    let mut world = World::new();
    let hero = named(&mut world, "hero", (Position::default(), Health::default()));
    let statue = named(&mut world, "statue", (Position::default(), Frozen));
    let sword = named(&mut world, "Épée", ChildOf(hero));
    (Desk::new(world), [hero, statue, sword])
}

fn rows(desk: &Desk) -> Vec<&'static str> {
    let all = ["hero 1v1", "statue 2v1", "Épée 3v1"].into_iter();
    all.filter(|row| desk.has(row)).collect()
}

#[test]
fn a_click_selects_and_a_fold_shows_the_children() {
    let (mut desk, [hero, _, sword]) = camp();
    assert_eq!(rows(&desk), ["hero 1v1", "statue 2v1"]);
    desk.click("Children of 1v1");
    desk.click("Épée 3v1");
    assert_eq!(desk.selected(), Some(sword));
    desk.click("Go to Parent");
    assert_eq!(desk.selected(), Some(hero));
    assert!(desk.has("Health.points"));
}

#[test]
fn search_takes_keys_components_ids_and_filters() {
    let (mut desk, _) = camp();
    for (text, found) in [
        ("STAT", &["statue 2v1"][..]),
        ("épé", &["Épée 3v1"]),
        ("heal", &["hero 1v1"]),
        ("3v1", &["Épée 3v1"]),
        ("Position", &["hero 1v1", "statue 2v1"]),
        ("Position & !Frozen", &["hero 1v1"]),
        ("nobody", &[]),
    ] {
        desk.write("Search", text);
        assert_eq!(rows(&desk), found, "{text}");
    }
    desk.write("Search", "Position & !Frozn");
    desk.assert_says("`Frozen`");
}

#[test]
fn an_entity_is_composed_by_hand() {
    let (mut desk, _) = camp();
    let mana = FieldDefinition::new("amount", FieldType::Int, 7);
    let mana = ComponentType::define("Mana", [mana]).unwrap();
    desk.world().register_type(&mana).unwrap();

    desk.click("New entity");
    let entity = desk.selected().unwrap();
    desk.enter("Key", "mage");
    desk.click("Add component");
    desk.click("Health");
    desk.click("Add component");
    desk.click("Frozen");
    desk.click("Add component");
    desk.write("Narrow down", "man");
    desk.press(Key::Enter);
    desk.enter("Mana.amount", "9");

    assert_eq!(desk.world().keys().find("mage"), Some(entity));
    assert_eq!(desk.get::<Health>(entity), Health::default());
    assert_eq!(
        desk.world().get_field(entity, "Mana", "amount").unwrap(),
        9.into()
    );
    assert!(desk.world().has::<Frozen>(entity));
    desk.click("Remove Frozen");
    assert!(!desk.world().has::<Frozen>(entity));
}

#[test]
fn a_key_that_is_taken_is_refused() {
    let (mut desk, [hero, statue, _]) = camp();
    desk.select(statue);
    desk.enter("Key", "hero");
    desk.assert_says("belongs to entity 1v1");
    assert_eq!(desk.world().keys().find("hero"), Some(hero));
    assert_eq!(desk.world().keys().of(statue), Some("statue"));
}

#[test]
fn despawning_takes_the_children_along() {
    let (mut desk, [hero, statue, _]) = camp();
    desk.select(hero);
    desk.click("Despawn");
    assert_eq!((desk.world().len(), desk.selected()), (1, None));

    desk.select(statue);
    desk.world().despawn(statue).unwrap();
    desk.settle();
    desk.assert_says("Entity 2v1 is gone");
}

#[test]
fn dragging_or_typing_changes_the_parent() {
    let (mut desk, [hero, statue, sword]) = camp();
    desk.drag(desk.place_of("statue 2v1"), |desk| {
        desk.place_of("hero 1v1")
    });
    assert!(desk.world().hierarchy().children(hero).eq([sword, statue]));

    desk.drag(desk.place_of("hero 1v1"), |desk| {
        desk.place_of("statue 2v1")
    });
    desk.assert_says("ancestor");
    assert_eq!(desk.world().hierarchy().parent(hero), None);

    desk.drag(desk.place_of("statue 2v1"), |desk| {
        desk.place_of("Drop here for no parent")
    });
    assert_eq!(desk.world().hierarchy().parent(statue), None);

    desk.enter("Parent", "Épée");
    desk.enter("Parent", "nobody");
    desk.assert_says("no entity has the key or id");
    assert_eq!(desk.world().hierarchy().parent(statue), Some(sword));
    desk.enter("Parent", "");
    assert_eq!(desk.world().hierarchy().parent(statue), None);
}

#[test]
fn a_large_world_lays_out_only_the_rows_in_sight() {
    let mut world = World::new();
    let crowd = world.spawn_batch((0..100_000).map(|_| Frozen));
    let mut desk = Desk::new(world);
    desk.assert_says("100,000 entities");
    assert!(desk.texts().len() < 500);

    desk.select(crowd[77_000]);
    desk.0.run_steps(10);
    desk.click(&format!("Frozen {}", crowd[77_001]));
    assert_eq!(desk.selected(), Some(crowd[77_001]));
}

#[test]
fn the_panel_survives_any_size() {
    let (mut desk, [hero, ..]) = camp();
    desk.select(hero);
    for tab in ["Entities", "Resources", "Systems", "Memory"] {
        desk.click(tab);
        for size in [[380.0, 500.0], [60.0, 40.0], [1000.0, 900.0]] {
            desk.0.set_size(size.into());
            desk.settle();
        }
    }
    desk.click("Entities");
    desk.enter("Health.points", "3");
    assert_eq!(desk.get::<Health>(hero).points, 3);
}

#[test]
fn view_entities_are_listed_edited_and_despawned() {
    let (mut desk, [hero, ..]) = camp();
    let checksum = desk.world().checksum().unwrap();
    let label = desk.world().spawn_view((Health::default(), ChildOf(hero)));
    desk.click("Children of 1v1");
    assert!(desk.has("Épée 3v1"));
    desk.click("Health 4096000000v1");
    desk.assert_says("View entity");
    desk.enter("Health.armor", "3");
    assert_eq!(desk.get::<Health>(label).armor, 3);

    desk.click("Despawn");
    desk.assert_says("cannot be undone");
    assert!(!desk.world().is_alive(label));
    assert_eq!(desk.world().checksum().unwrap(), checksum);
}
