//! Instances from a save whose component types have changed since.

use ecs_aspects::{Library, field};
use ecs_core::prelude::*;
use ecs_core::{ComponentList, Encoding};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, name = "Hunger")]
struct Old {
    level: u32,
    label: String,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, name = "Hunger")]
struct Aliased {
    #[serde(alias = "level")]
    need: u32,
    #[serde(alias = "label")]
    name: String,
    #[serde(default)]
    rate: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, name = "Hunger", version = 2, migrate(1 = Old))]
struct Migrated {
    need: u32,
    name: String,
    rate: u32,
}

impl From<Old> for Migrated {
    fn from(Old { level, label }: Old) -> Self {
        let (need, name) = (10 * level, label);
        Self {
            need,
            name,
            rate: 7,
        }
    }
}

/// The `need` that a `level` of 1 becomes is `scale`.
fn follows_its_file<New: ComponentList>(scale: u32) -> ecs_core::Result {
    let text = "aspect.u.Hunger = { level = 1, label = 'so long that only its hash is kept' }";
    let first = build(Library::builder().register::<Old>().text("a.toml", text));
    let (mut old, unit) = (world_of(&first), first.aspect("u")?);
    let [plain, fed] = [(); 2].map(|()| spawn(&mut old, "u"));
    old.get_mut::<Old>(fed).unwrap().level = 5;
    let own = unit.instance().set(field!(Old.level), 1).spawn(&mut old)?;

    let text = |n| format!("aspect.u.Hunger = {{ need = {n}, name = '{n}', rate = {n} }}");
    let mut world = world_of(&build(
        Library::builder().register::<New>().text("a.toml", text(2)),
    ));
    world.load(&old.save(Encoding::Binary)?)?;
    for n in [2, 3] {
        reload(&mut world, &text(n));
        for (entity, need) in [(plain, n), (fed, 5 * scale), (own, scale)] {
            let expected = format!("{{need: {need}, name: \"{n}\", rate: {n}}}");
            assert_eq!(world.get_by_name(entity, "Hunger")?.to_string(), expected);
        }
    }
    Ok(())
}

#[test]
fn renamed_and_added_fields_follow_unless_they_are_the_entitys_own() -> ecs_core::Result {
    follows_its_file::<Aliased>(1)?;
    follows_its_file::<Migrated>(10)
}
