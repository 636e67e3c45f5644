//! Rust types by name.

use ecs_core::Persistence;

use crate::support::*;

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(reflect, transient, name = "game.Body", alias = "Corpus")]
struct Body {
    at: glam::Vec2,
    limbs: Vec<Health>,
}

#[test]
fn types_are_listed_by_name() -> Result {
    let mut world = World::new();
    world.register::<(Tag, Body, Sound)>();
    let types = world
        .components()
        .into_iter()
        .map(|info| info.component_type());
    let types = types.map(|ty| (ty.name().to_owned(), ty.persistence(), ty.is_reflected()));
    let expected = [
        ("Sound".to_owned(), Persistence::Transient, false),
        ("Tag".to_owned(), Persistence::Saved, true),
        ("game.Body".to_owned(), Persistence::Transient, true),
    ];
    assert_eq!(Vec::from_iter(types), expected);
    assert_eq!(world.component_type("Corpus")?.name(), "game.Body");
    Ok(())
}

#[test]
fn any_part_can_be_read_and_written() -> Result {
    let mut world = World::new();
    let entity = world.spawn(Body {
        at: glam::Vec2::ONE,
        limbs: vec![health(1)],
    });
    let tree = world.get_by_name(entity, "game.Body")?;
    assert_eq!(
        tree.to_string(),
        "{at: (1.0, 1.0), limbs: [{now: 1, max: 100}]}"
    );
    assert_eq!(
        world.get_field(entity, "game.Body", "limbs.0.max")?,
        100.into()
    );
    world.set_field(entity, "game.Body", "at.y", 3)?;
    world.set_field(entity, "game.Body", "limbs.0", Value::fields([("now", 2)]))?;
    let expected = Body {
        at: glam::vec2(1.0, 3.0),
        limbs: vec![health(2)],
    };
    assert_eq!(world.get(entity), Some(&expected));
    Ok(())
}

#[test]
fn changes_by_name_run_hooks_and_count_as_changes() -> Result {
    let (mut world, log) = watched_world(Step::Process);
    let entity = world.spawn(());
    world.insert_by_name(entity, "Heat", 1)?;
    world.insert_by_name(entity, "Tag", ())?;
    world.insert_by_name(entity, "Health", Value::fields([("max", 9)]))?;
    assert_eq!(world.get(entity), Some(&Health { now: 0, max: 9 }));
    assert_eq!(world.get_by_name(entity, "Tag")?, Value::Unit);
    world.tick()?;
    world.set_field(entity, "Heat", "", 2)?;
    world.tick()?;
    world.remove_by_name(entity, "Heat")?;
    log.expect(&["enter 1v1 1", "changed 1v1", "changed 1v1", "exit 1v1 2"]);
    assert!(world.has_by_name(entity, "Tag") && !world.has_by_name(entity, "Heat"));
    Ok(())
}

#[test]
fn errors_name_the_field_and_change_nothing() -> Result {
    let mut world = new_world();
    let entity = world.spawn((
        Body {
            at: glam::Vec2::ONE,
            limbs: vec![health(1)],
        },
        Sound(1),
    ));
    let before = world.get_by_name(entity, "game.Body")?;
    let mut set = |field, value: Value| world.set_field(entity, "game.Body", field, value);
    error_naming(
        set("limbs.0.now", "many".into()),
        &["game.Body.limbs.0.now", "i32"],
    );
    error_naming(set("limbs.0.now", u64::MAX.into()), &["limbs.0.now"]);
    error_naming(set("limbs.3.now", 1.into()), &["limbs.3", "1 items"]);
    error_naming(set("limbz", 1.into()), &["limbz", "did you mean `limbs`"]);
    error_naming(set("", Value::fields([("mass", 1)])), &["game.Body.mass"]);
    let partial = Value::fields([("at", vec![0, 0])]);
    error_naming(
        world.insert_by_name(entity, "game.Body", partial),
        &["game.Body.limbs"],
    );
    error_naming(
        world.get_by_name(entity, "Helth"),
        &["did you mean `Health`"],
    );
    error_naming(world.get_by_name(entity, "Health"), &["1v1", "Health"]);
    error_naming(
        world.get_by_name(entity, "Sound"),
        &["#[component(reflect)]"],
    );
    assert_eq!(world.get_by_name(entity, "game.Body")?, before);
    world.despawn(entity)?;
    world.spawn(health(1));
    error_naming(world.set_field(entity, "Health", "now", 0), &["1v1"]);
    Ok(())
}

#[test]
fn resources_have_names_too() -> Result {
    let mut world = new_world();
    error_naming(world.resource_by_name("Score"), &["Score"]);
    world.insert_resource(Score(1));
    world.set_resource_field("Score", "0", 5)?;
    assert_eq!(world.resource(), Some(&Score(5)));
    assert_eq!(world.resources()[0].value()?.to_string(), "(5)");
    Ok(())
}

#[test]
fn filters_can_be_text() -> Result {
    let mut world = new_world();
    let (a, b, c) = (
        world.spawn(Tag),
        world.spawn((Tag, Heat(0))),
        world.spawn(health(0)),
    );
    assert_eq!(world.find("Health | Tag & !Heat")?, [a, c]);
    assert_eq!(world.find(" (Health|Tag) & Heat ")?, [b]);
    assert_eq!(world.find("!Tag")?, [c]);
    error_naming(world.find("Tag & "), &["character 7"]);
    error_naming(world.find("(Tag"), &["`)`"]);
    error_naming(world.find("Tog"), &["did you mean `Tag`"]);
    error_naming(world.find(&"(".repeat(100_000)), &["nested"]);
    Ok(())
}
