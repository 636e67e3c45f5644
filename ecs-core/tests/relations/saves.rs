//! Links in saves and merges.

use ecs_core::prelude::*;
use ecs_core::{Encoding, HasSource, HasTarget, Relation, Save};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save)]
struct Met(Entity);

#[derive(System)]
#[filter(all: Entity if HasTarget<Met> | HasSource<Owns> | HasTarget<Near>)]
struct Names;

impl Behavior for Names {}

fn knowing_all() -> World {
    let mut world = World::new();
    world.add_system(Names).unwrap();
    world
}

#[test]
fn a_subtree_is_merged_with_the_links_within_it() {
    let (mut world, [ship, left, right, rock]) = world_of();
    for part in [left, right] {
        world.set_parent(part, ship).unwrap();
    }
    for (source, witness, target) in [(right, ship, left), (ship, ship, rock), (ship, rock, left)] {
        link(&mut world, source, Met(witness), target);
    }
    for encoding in [Encoding::Binary, Encoding::Text] {
        let mut other = knowing_all();
        other.spawn_batch([(); 7]);
        let merged = other
            .merge(&world.save_subtree(ship, encoding).unwrap())
            .unwrap();
        let [ship, left, right] = [ship, left, right].map(|it| merged.ids[&it]);
        let sources = other.relations().sources::<Met>(left).with_values();
        assert!(sources.eq([(right, &Met(ship)), (ship, &Met(Entity::DANGLING))]));
        assert_eq!(targets::<Met>(&other, ship), [left]);
        assert_eq!(matching::<HasTarget<Met>>(&other), [ship, right]);
        assert!(merged.outside.iter().eq([&rock]));
    }
}

/// A text save of three entities, with these links.
fn edited(name: &str, sources: &str, targets: &str) -> Save {
    let save = world_of::<3>().0.save(Encoding::Text).unwrap();
    let text = str::from_utf8(save.as_bytes())
        .unwrap()
        .trim_end()
        .strip_suffix(')');
    let data = format!("(sources: [{sources}], targets: [{targets}])").replace('\'', "\"");
    let relations = format!("relations: [(name: {name:?}, version: 1, data: {data})]");
    Save::from_bytes(format!("{}{relations})", text.unwrap()))
}

#[test]
fn a_save_that_breaks_the_rules_is_refused() {
    let mut world = knowing_all();
    let cases = [
        ("Owns", "'1v1'", "('4v1', ())", "4v1 is not among"),
        ("Owns", "'1v1', '2v1'", "('3v1', ())", "as many"),
        ("Owns", "", "('3v1', ())", "as many"),
        (
            "Owns",
            "'1v1', '2v1'",
            "('3v1', ()), ('3v1', ())",
            "one too many",
        ),
        ("Owns", "'1v1', '2v1'", "('2v1', ()), ('1v1', ())", "cycle"),
        ("Owns", "'1v1'", "('1v1', ())", "cycle"),
        ("Near", "'1v1'", "('1v1', 1)", "itself"),
        ("Near", "'1v1', '2v1'", "('2v1', 1), ('1v1', 1)", "twice"),
        ("Near", "'1v1'", "('2v1', 300)", "`Near"),
        ("Nearr", "'1v1'", "('2v1', 1)", "knows `Near`"),
    ];
    for (name, sources, targets, words) in cases {
        error_naming(world.load(&edited(name, sources, targets)), &[words]);
        error_naming(world.merge(&edited(name, sources, targets)), &[words]);
    }
    assert!(world.is_empty());

    let unknown = edited("Hates", "'1v1'", "('2v1', ())").skip_unknown();
    let skipped = world.load(&unknown).unwrap().skipped;
    assert_eq!(skipped[0].to_string(), "skipped the relation `Hates` (1)");
    world
        .load(&edited("Owns", "'1v1', '2v1'", "('2v1', ()), ('3v1', ())"))
        .unwrap();
    assert_eq!(matching::<HasSource<Owns>>(&world).len(), 2);
}

#[test]
fn the_values_of_links_are_migrated() {
    #[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[relation(save, alias = "Likes", version = 2, migrate(1 = Likes))]
    struct Loves(i64);

    impl From<Likes> for Loves {
        fn from(old: Likes) -> Self {
            Self(i64::from(old.0) * 100)
        }
    }

    let ((mut old, [a, b]), mut new) = (world_of(), World::new());
    link(&mut old, a, Likes(3), b);
    new.register_relation::<Loves>();
    new.load(&old.save(Encoding::Binary).unwrap()).unwrap();
    assert_eq!(new.relations().get(a, b), Some(&Loves(300)));
}
