//! What is exported comes back the same.

use ecs_aspects::{Aspect, Error, field};
use ecs_core::prelude::*;
use ecs_core::{ComponentType, FieldDefinition, FieldType};

use crate::support::*;

const ORCS: &str = "
aspect.orc = { Health.max = 10, Position = [1, 2] }
aspect.boss = { include = 'orc', Body.mass = 3, children = ['orc'] }
";

#[test]
fn only_differences_are_written() {
    let library = library(ORCS);
    let mut world = world_of(&library);
    let boss = spawn(&mut world, "boss");
    world
        .insert(boss, (Enemy, Position(Vector(1.0, 0.1))))
        .unwrap();
    let expected =
        "format = 1\n\n[aspect.mine]\ninclude = \"boss\"\nadd = [\"Enemy\"]\nPosition.y = 0.1\n";
    assert_eq!(round_trip(&library, &mut world, boss, "mine"), expected);

    let child = world.hierarchy().first_child(boss).unwrap();
    world.get_mut::<Health>(child).unwrap().lost = 2;
    assert!(round_trip(&library, &mut world, boss, "mine").contains("[aspect.mine.children.1]"));
    world.remove::<Health>(boss);
    round_trip(&library, &mut world, boss, "mine");
}

#[test]
fn hostile_names_and_values_come_back() {
    let library = library("");
    let texts = [
        "@none",
        "@@",
        "0",
        "",
        "a.b",
        "\"]\n[aspect.x]",
        "'''\\",
        "\r\n\0\u{7f}\u{1b}",
        "\u{feff}龍 # é",
        "@some",
    ];
    let floats = [
        (f32::NAN, f64::NEG_INFINITY),
        (7.038531e-26, 5e-324),
        (f32::MAX, -0.0),
        (0.1, 1e300),
    ];
    for (number, text) in texts.into_iter().enumerate() {
        let mut world = world_of(&library);
        let bag = Bag {
            text: text.into(),
            note: [None, Some(None), Some(Some(text.into()))][number % 3].clone(),
            counts: [(text.into(), u64::MAX)].into(),
            names: [(-1, '@')].into(),
            aims: vec![Aim::Ahead, Aim::Spin(0.3), Aim::Arc { from: 1.0, to: 2.0 }],
            floats: floats[number % floats.len()],
            ..Bag::default()
        };
        let entity = world.spawn((
            bag,
            Gun {
                damage: 1,
                aim: Aim::Spin(2.0),
                ammo: None,
            },
        ));
        let name = format!("@{}.\"", text.replace(char::is_control, ""));
        for name in [&*name, "include"] {
            let fields = [FieldDefinition::new("größe", FieldType::String, text)];
            let ty = ComponentType::define(name, fields).unwrap();
            world.register_type(&ty).unwrap();
            world.insert(entity, ty.make(()).unwrap()).unwrap();
            world
                .set_field(entity, name, "größe", format!("{text}!"))
                .unwrap();
        }
        round_trip(&library, &mut world, entity, &name);
    }
}

#[test]
fn an_aspect_keeps_its_named_factories_and_children() {
    let library = library(&format!(
        "{ORCS}aspect.pack = {{ include = 'boss', Health.lost = '@next', Gun = {{ damage = '@next', aim = 'Ahead' }}, children.a.Position = '@corner' }}"
    ));
    let export = library
        .export_aspect(library.aspect("pack").unwrap(), "copy")
        .unwrap();
    assert_eq!(export.omitted, [""; 0]);
    let loaded = build(library.to_builder().text("export", &*export.text));
    let [original, copy] = ["pack", "copy"].map(|name| {
        let mut world = world_of(&loaded);
        let entity = spawn(&mut world, name);
        tree(&world, entity)
    });
    assert_eq!(copy, original, "{}", export.text);
}

#[test]
fn what_a_file_cannot_hold_is_named() {
    #[derive(Component)]
    struct Opaque;

    let library = library("");
    let mut world = world_of(&library);
    let owner = Some(world.spawn(()));
    let entity = world.spawn((
        Opaque,
        Bag {
            owner,
            ..Bag::default()
        },
    ));
    let export = library.export_entity(&world, entity, "a").unwrap();
    assert_eq!(
        export.omitted,
        [
            "`Bag.owner` holds the id of an entity",
            "`Opaque` is not registered with the library"
        ]
    );

    let rolled = Aspect::builder("rolled")
        .with_default::<Health>()
        .set_with(field!(Health.max), || 3);
    let export = library
        .export_aspect(&rolled.build().unwrap(), "a")
        .unwrap();
    assert!(export.omitted[0].contains("`Health.max` is made by a factory"));

    assert!(matches!(
        library.export_entity(&world, entity, "a\n"),
        Err(Error::InvalidName { .. })
    ));
    (0..1000).fold(entity, |parent, _| world.spawn(ChildOf(parent)));
    assert!(matches!(
        library.export_entity(&world, entity, "a"),
        Err(Error::TooLargeToExport { .. })
    ));
}
