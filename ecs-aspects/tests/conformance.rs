//! Replays the recorded scenarios that `conformance/README.md` describes.

use std::path::PathBuf;
use std::{env, fs};

use ecs_aspects::{
    Aspect, AspectBuilder, Error, Library, LibraryBuilder, Problem, Result, Target, field,
};
use ecs_core::{Component, Entity, World};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Defines the components, and the functions that reach them by name.
macro_rules! catalogue {
    ($($Type:ident { $($field:ident: $default:literal),* })*) => {
        $(
            #[derive(Component, Clone, Serialize, Deserialize)]
            #[component(save)]
            struct $Type { $($field: i32),* }

            impl Default for $Type {
                fn default() -> Self {
                    Self { $($field: $default),* }
                }
            }
        )*

        fn library() -> LibraryBuilder {
            Library::builder()$(.register::<$Type>())*
        }

        fn add_component(builder: AspectBuilder, name: &str) -> AspectBuilder {
            match name {
                $(stringify!($Type) => builder.with_default::<$Type>(),)*
                _ => panic!("unknown component {name}"),
            }
        }

        fn add_overrides(mut builder: AspectBuilder, overrides: &Value) -> AspectBuilder {
            $($(if let Some(value) = number(&overrides[stringify!($Type)][stringify!($field)]) {
                builder = builder.set(field!($Type.$field), value);
            })*)*
            builder
        }

        fn spawn(aspect: &Aspect, overrides: &Value, target: &mut impl Target) -> Result<Entity> {
            aspect.instance()
                $($(.maybe_set(
                    field!($Type.$field),
                    number(&overrides[stringify!($Type)][stringify!($field)]),
                ))*)*
                .spawn(target)
        }

        fn components(world: &World, entity: Entity) -> Value {
            let mut found = Map::new();
            $(if let Some($Type { $($field),* }) = world.get(entity) {
                found.insert(stringify!($Type).into(), json!({ $(stringify!($field): $field),* }));
            })*
            found.into()
        }
    };
}

catalogue! {
    Position { x: 1, y: 2, z: 3 }
    Health { current: 4, max: 5 }
    Sprite { image: 6, layer: 7 }
    Speed { value: 8 }
    Team { id: 9, rank: 10 }
    Marker {}
}

fn number(value: &Value) -> Option<i32> {
    serde_json::from_value(value.clone()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn position(value: &Value) -> usize {
    serde_json::from_value(value.clone()).unwrap()
}

fn build_aspects(scenario: &Value) -> Vec<Aspect> {
    let mut aspects = Vec::new();
    for (number, definition) in list(&scenario["aspects"]).iter().enumerate() {
        let mut builder = Aspect::builder(number.to_string());
        for include in list(&definition["includes"]) {
            builder = builder.include(&aspects[position(include)]);
        }
        for component in list(&definition["components"]) {
            builder = add_component(builder, component.as_str().unwrap());
        }
        let built = add_overrides(builder, &definition["overrides"]).build();
        match (built, definition["error"].as_str()) {
            (Ok(aspect), None) => aspects.push(aspect),
            (Err(Error::DuplicateComponent { .. }), Some("duplicate_component")) => {}
            (built, expected) => panic!(
                "scenario {}, aspect {number}: got {built:?}, expected the error {expected:?}",
                scenario["id"]
            ),
        }
    }
    aspects
}

fn read_aspects(scenario: &Value) -> Vec<Aspect> {
    let (mut text, mut count) = (String::new(), 0);
    for (number, definition) in list(&scenario["aspects"]).iter().enumerate() {
        let includes: Vec<_> = list(&definition["includes"])
            .iter()
            .map(Value::to_string)
            .collect();
        let mut section = format!(
            "[aspect.{number}]\ninclude = {includes:?}\nadd = {}\n",
            definition["components"]
        );
        for (component, fields) in definition["overrides"].as_object().unwrap() {
            for (field, value) in fields.as_object().unwrap() {
                section += &format!("{component}.{field} = {value}\n");
            }
        }
        // In front, so that each include comes before its definition.
        let longer = section + &text;
        if definition["error"].is_null() {
            (text, count) = (longer, count + 1);
        } else {
            let problems = library().text("scenario", longer).build().unwrap_err();
            // The second is for a component that one aspect adds twice by itself.
            let is_refusal = |it: &Problem| {
                it.message.contains("arrives twice")
                    || it.message.starts_with("this aspect names `")
                        && it.message.contains("` twice")
            };
            assert!(problems.iter().any(is_refusal), "{problems}");
        }
    }
    let library = library().text("scenario", text).build().unwrap();
    (0..count)
        .map(|number| library.aspect(&number.to_string()).unwrap().clone())
        .collect()
}

fn replay(scenario: &Value, aspects: &[Aspect]) {
    let mut world = World::new();
    for (number, instance) in list(&scenario["instances"]).iter().enumerate() {
        let aspect = &aspects[position(&instance["aspect"])];
        let direct = spawn(aspect, &instance["overrides"], &mut world).unwrap();
        let queued = spawn(aspect, &instance["overrides"], &mut world.commands()).unwrap();
        world.flush().unwrap();

        for (entity, way) in [(direct, "the world"), (queued, "commands")] {
            let place = format!(
                "scenario {}, instance {number}, through {way}",
                scenario["id"]
            );
            let satisfied: Vec<_> = (0..aspects.len())
                .filter(|&other| aspects[other].is_satisfied_by(&world, entity))
                .collect();
            assert_eq!(
                components(&world, entity),
                instance["components"],
                "{place}"
            );
            assert_eq!(json!(satisfied), instance["satisfies"], "{place}");
        }
    }
}

#[test]
fn aspects() {
    let bundled = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let folder = env::var_os("ECS_CONFORMANCE_DIR").map_or_else(bundled, PathBuf::from);
    let path = folder.join("aspects.jsonl");
    let text =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));

    let scenarios: Vec<Value> = (text.lines())
        .filter(|line| !line.trim().is_empty())
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        !scenarios.is_empty(),
        "{} holds no scenario",
        path.display()
    );
    for scenario in &scenarios {
        replay(scenario, &build_aspects(scenario));
        replay(scenario, &read_aspects(scenario));
    }
    println!("replayed {} scenarios", scenarios.len());
}
