//! Replays recorded traces of changes, filters and hooks. `conformance/README.md` has the format.

use std::path::PathBuf;
use std::{env, fs, mem};

use ecs_core::prelude::*;
use ecs_core::{Pools, SerialSystem, SystemConfig, SystemId};
use serde_json::{Map, Value, json};

macro_rules! systems {
    ($($System:ident { $($filter:ident if $condition:tt),* })*) => {
        $(
            #[derive(System)]
            #[resource(trace: &mut Trace)]
            $(#[filter($filter: Entity if $condition, enter = $filter::enter, exit = $filter::exit)])*
            struct $System;

            $(mod $filter {
                use super::*;

                pub fn call(event: &str, entity: Entity, cx: &mut Context<$System>) {
                    let call = [stringify!($System), stringify!($filter), event];
                    cx.res.trace.record(call, entity, &cx.pools, &mut cx.commands);
                }

                pub fn enter(_: &mut $System, entity: Entity, cx: &mut Context<$System>) {
                    call("enter", entity, cx);
                }

                pub fn exit(_: &mut $System, entity: Entity, cx: &mut Context<$System>) {
                    call("exit", entity, cx);
                }
            })*

            impl Behavior for $System {
                fn update(&mut self, cx: &mut Context<Self>) {
                    $(for entity in Vec::from_iter(cx.pools.$filter()) {
                        $filter::call("update", entity, cx);
                    })*
                }

                // The one callback that can be provoked without a flush.
                fn on_enabled(&mut self, cx: &mut Context<Self>) {
                    $(
                        let name = concat!(stringify!($System), ".", stringify!($filter));
                        cx.res.trace.list_members(name, cx.pools.$filter().iter());
                    )*
                }
            }
        )*

        fn system_ids() -> Vec<SystemId> {
            vec![$($System::id()),*]
        }

        fn system(name: &Value) -> (SystemId, SystemConfig) {
            match name.as_str() {
                $(Some(stringify!($System)) => ($System::id(), $System.into_config()),)*
                _ => panic!("unknown system {name}"),
            }
        }
    };
}

systems! {
    S1 { a if A, ab if (A & B), a_bc if (A & (B | C)) }
    S2 { c_or_d if (C | D), b if B }
    S3 { de if (D & E), ab_or_e if (A & B | E), c if C }
    S4 { bcd if (B & C & D), any if (A | B | C | D | E) }
}

macro_rules! components {
    ($($T:ident)*) => {
        $(
            #[derive(Component)]
            struct $T(i32);
        )*

        fn insert(commands: &mut Commands, entity: Entity, name: &str, value: &Value) {
            let value = value.as_i64().unwrap().try_into().unwrap();
            match name {
                $(stringify!($T) => commands.insert(entity, $T(value)),)*
                _ => panic!("unknown component {name}"),
            }
        }

        fn remove(commands: &mut Commands, entity: Entity, name: &str) {
            match name {
                $(stringify!($T) => commands.remove::<$T>(entity),)*
                _ => panic!("unknown component {name}"),
            }
        }
    };
}

components!(A B C D E);

/// What a world, or a system's pools, can read from an entity.
macro_rules! readable {
    ($source:expr, $entity:expr) => { readable!($source, $entity, A B C D E) };
    ($source:expr, $entity:expr, $($T:ident)*) => {{
        let values = [$((stringify!($T), $source.get::<$T>($entity).map(|it| it.0))),*];
        let present = values.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Value::from_iter(present)
    }};
}

#[derive(Resource, Default)]
struct Trace {
    reactions: Vec<Value>,
    /// By entity number.
    entities: Vec<Entity>,
    calls: Vec<Value>,
    members: Map<String, Value>,
}

impl Trace {
    fn number(&self, entity: Entity) -> usize {
        self.entities.iter().position(|&it| it == entity).unwrap()
    }

    fn record(
        &mut self,
        call: [&str; 3],
        entity: Entity,
        pools: &Pools<impl SerialSystem>,
        commands: &mut Commands,
    ) {
        let [system, filter, event] = call;
        let components = readable!(pools, entity);
        self.calls.push(json!([
            self.number(entity),
            system,
            filter,
            event,
            components
        ]));
        if !commands.is_alive(entity) {
            return;
        }
        for rule in &self.reactions {
            if rule["system"] != system || rule["filter"] != filter || rule["on"] != event {
                continue;
            }
            let name = text(&rule["component"]);
            match (text(&rule["action"]), components.get(name)) {
                ("insert", None) => insert(commands, entity, name, &rule["value"]),
                ("remove", Some(_)) => remove(commands, entity, name),
                ("insert" | "remove", _) => {}
                _ => panic!("unknown reaction {rule}"),
            }
        }
    }

    fn list_members(&mut self, filter: &str, members: impl Iterator<Item = Entity>) {
        let mut numbers: Vec<_> = members.map(|entity| self.number(entity)).collect();
        numbers.sort();
        if !numbers.is_empty() {
            self.members.insert(filter.into(), numbers.into());
        }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn trace(world: &mut World) -> &mut Trace {
    world.resource_mut().unwrap()
}

fn perform(world: &mut World, step: &Value) {
    let number = step["entity"].as_u64().map(|number| number as usize);
    let entity = number.and_then(|number| trace(world).entities.get(number).copied());
    match text(&step["op"]) {
        "spawn" => {
            assert_eq!(number, Some(trace(world).entities.len()));
            let entity = world.commands().spawn(());
            trace(world).entities.push(entity);
            for (name, value) in step["components"].as_object().unwrap() {
                insert(&mut world.commands(), entity, name, value);
            }
        }
        "insert" => insert(
            &mut world.commands(),
            entity.unwrap(),
            text(&step["component"]),
            &step["value"],
        ),
        "remove" => remove(
            &mut world.commands(),
            entity.unwrap(),
            text(&step["component"]),
        ),
        "despawn" => world.commands().despawn(entity.unwrap()),
        "add_system" => _ = world.add_system(system(&step["system"]).1).unwrap(),
        "remove_system" => world.remove_system(system(&step["system"]).0).unwrap(),
        "flush" => world.flush().unwrap(),
        "update" => world.tick().unwrap(),
        other => panic!("unknown operation {other}"),
    }
}

fn state(world: &mut World) -> Value {
    for id in system_ids() {
        if world.has_system(&id) {
            world.disable_system(&id).unwrap();
            world.enable_system(&id).unwrap();
        }
    }
    let members = mem::take(&mut trace(world).members);
    let ids = trace(world).entities.clone();
    let entities = ids
        .into_iter()
        .map(|id| world.is_alive(id).then(|| readable!(world, id)));
    json!({ "entities": Vec::from_iter(entities), "members": members })
}

fn replay(scenario: &Value) {
    let mut world = World::new();
    let reactions = scenario["reactions"].as_array().unwrap().clone();
    world.insert_resource(Trace {
        reactions,
        ..Trace::default()
    });

    let mut expected_state = &json!({ "entities": [], "members": {} });
    for (position, step) in scenario["steps"].as_array().unwrap().iter().enumerate() {
        let place = format!(
            "scenario {}, step {position} ({})",
            scenario["id"], step["op"]
        );
        perform(&mut world, step);

        let mut calls = mem::take(&mut trace(&mut world).calls);
        calls.sort_by_key(|call| call[0].as_u64());
        assert_eq!(
            &json!(calls),
            step.get("calls").unwrap_or(&json!([])),
            "calls in {place}"
        );

        expected_state = step.get("state").unwrap_or(expected_state);
        assert_eq!(&state(&mut world), expected_state, "state after {place}");
    }
}

#[test]
fn lifecycle() {
    let bundled = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let folder = env::var_os("ECS_CONFORMANCE_DIR").map_or_else(bundled, PathBuf::from);
    let path = folder.join("lifecycle.jsonl");
    let file =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));

    let scenarios: Vec<_> = file
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    assert!(
        !scenarios.is_empty(),
        "{} holds no scenario",
        path.display()
    );
    for line in &scenarios {
        replay(&serde_json::from_str(line).unwrap());
    }
    println!("replayed {} scenarios", scenarios.len());
}
