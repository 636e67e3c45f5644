//! Batches and kinds of aspects from files.

use ecs_aspects::{Provenance, field, spawn_batch};
use ecs_core::{EntityKind, Ids};

use crate::support::*;

const ASPECTS: &str = r#"
[component.Mana]
points = 10

[aspect.orc]
add = ["Health", "Enemy"]

[aspect.mage]
add = ["Health", "Mana"]
children = ["orc"]
"#;

#[test]
fn a_batch_remembers_what_single_spawns_do() {
    let library = library(ASPECTS);
    for (name, first_unhurt) in [("orc", 0), ("orc", 50), ("orc", 100), ("mage", 50)] {
        let make = |n| {
            let instance = library
                .aspect(name)
                .unwrap()
                .instance()
                .with(Body::default());
            let instance = instance.set(field!(Health.max), n);
            instance.maybe_set(field!(Health.lost), (n < first_unhurt).then_some(1))
        };
        let [mut batched, mut single] = [(); 2].map(|()| world_of(&library));
        for (n, entity) in (0..).zip(spawn_batch(&mut batched, (0..100).map(make)).unwrap()) {
            assert_eq!(make(n).spawn(&mut single), Ok(entity));
            assert_eq!(
                batched.get::<Provenance>(entity).unwrap(),
                single.get(entity).unwrap()
            );
        }
        assert_eq!(batched.checksum().unwrap(), single.checksum().unwrap());
    }
}

#[test]
fn an_aspect_from_a_file_has_the_kind_of_its_components() {
    let library = library(ASPECTS);
    let orc = EntityKind::of::<Health>();
    let mage = orc
        + library
            .component_types()
            .find(|it| it.name() == "Mana")
            .unwrap()
            .entity_kind();
    let [mut world, mut plain] = [(); 2].map(|()| world_of(&library));
    world.set_ids(Ids::ByKind);
    plain.set_ids(Ids::ByKind);
    for _ in 0..100 {
        let root = spawn(&mut world, "mage");
        assert_eq!(root, plain.spawn(mage));
        assert!(world.hierarchy().children(root).eq([plain.spawn(orc)]));
        assert_eq!(spawn(&mut world, "orc"), plain.spawn(orc));
    }
}
