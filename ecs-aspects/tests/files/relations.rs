//! The links of relations in aspects: in code, in files, in reloads and in exports.

use ecs_aspects::{Aspect, Library, LibraryBuilder, Link};
use ecs_core::{Entity, Relation, World};
use serde::{Deserialize, Serialize};

use crate::support::{self, build, children, health, problems, reload, spawn, world_of};

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, one_target, despawn_targets)]
struct Wields;

#[derive(Relation, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[relation(save, alias = "Loves")]
struct Likes(u8);

fn builder(text: &str) -> LibraryBuilder {
    let builder = support::builder().register_relation::<Wields>();
    builder.register_relation::<Likes>().text("a.toml", text)
}

/// Each link within a tree, by the positions of its ends.
fn links(world: &World, root: Entity) -> Vec<String> {
    let all = Vec::from_iter(
        [root]
            .into_iter()
            .chain(world.hierarchy().descendants(root)),
    );
    let position = |entity| all.iter().position(|&it| it == entity).unwrap_or(99);
    let (relations, mut found) = (world.relations(), Vec::new());
    for (at, &source) in all.iter().enumerate() {
        found.extend(
            relations
                .targets::<Wields>(source)
                .map(|it| format!("{at} wields {}", position(it))),
        );
        let liked = relations.targets::<Likes>(source).with_values();
        found
            .extend(liked.map(|(it, likes)| format!("{at} likes {} by {}", position(it), likes.0)));
    }
    found.sort();
    found
}

const KNIGHT: &str = r#"
format = 2

[aspect.knight]
shared = true
link_to.Wields = "@self/sword"
link_to.Likes = { "@self/sword" = 2, "@self/axe" = 3 }
children.sword.link_to.Loves = "@parent"
children.axe = { link_from.Likes."@parent/sword" = 4, Health.max = 1 }
"#;

const KNIGHT_LINKS: [&str; 5] = [
    "0 likes 1 by 2",
    "0 likes 2 by 3",
    "0 wields 1",
    "1 likes 0 by 0",
    "1 likes 2 by 4",
];

#[test]
fn code_links_the_entities_of_each_instance() {
    let pet = Aspect::builder("pet").link_from(Likes(5), Link::parent());
    let pet = pet.build().unwrap();
    let knight = Aspect::builder("knight")
        .child_as("sword", |it| it)
        .child_as("dog", |it| it.include(&pet))
        .link_to(Wields, Link::this().child("sword"))
        .build()
        .unwrap();
    let mut world = World::new();
    for knight in knight.spawn_many(&mut world, 2).unwrap() {
        assert_eq!(links(&world, knight), ["0 likes 2 by 5", "0 wields 1"]);
    }
    let owner = world.spawn(());
    pet.instance()
        .spawn_under(&mut world.commands(), owner)
        .unwrap();
    world.flush().unwrap();
    assert_eq!(links(&world, owner), ["0 likes 1 by 5"]);

    assert!(
        pet.spawn(&mut world)
            .unwrap_err()
            .to_string()
            .contains("@parent")
    );
    let broken = Aspect::builder("knave").link_to(Wields, Link::this().child("sword"));
    assert!(
        broken
            .build()
            .unwrap_err()
            .to_string()
            .contains("@self/sword")
    );
    let monk = knight
        .extend("monk")
        .unlink_to::<Wields>(Link::this().child("sword"));
    let monk = monk.build().unwrap().spawn(&mut world).unwrap();
    assert_eq!(links(&world, monk), ["0 likes 2 by 5"]);
}

#[test]
fn layers_override_remove_and_meet() {
    let text = KNIGHT.to_owned()
        + r#"
        [aspect.brute]
        include = "knight"
        link_to.Wields = "@self/axe"
        [aspect.cold]
        include = "knight"
        unlink_to.Likes = "@self/sword"
        link_to.Likes."@self/axe" = 1
        [aspect.both]
        include = ["brute", "cold"]
    "#;
    let mut world = world_of(&build(builder(&text)));
    let [knight, both] = ["knight", "both"].map(|it| spawn(&mut world, it));
    assert_eq!(links(&world, knight), KNIGHT_LINKS);
    assert_eq!(links(&world, both)[..2], ["0 likes 2 by 1", "0 wields 2"]);

    let torn = text.replace(
        "link_to.Wields = \"@self/axe\"",
        "link_to.Likes.\"@self/axe\" = 9",
    );
    let [problem] = &problems(builder(&torn))[..] else {
        panic!()
    };
    assert!(
        problem.contains("`brute` and `cold` set `Likes to @self/axe` differently"),
        "{problem}"
    );
    build(builder(&(torn + "link_to.Likes = \"@self/axe\"")));
}

#[test]
fn each_mistake_is_reported_at_its_place() {
    let cases = [
        (
            "link_to.Wield = \"@self\"",
            "3:9: there is no relation `Wield`; did you mean `Wields`?",
        ),
        ("link_to = 3", "3:11: expected relations"),
        ("link_to.Wields = \"sword\"", "3:18: expected a link"),
        (
            "link_to.Wields = [\"@self\", \"@root\"]",
            "3:28: `Wields` allows only one",
        ),
        ("link_to.Likes.self = 1", "3:15: expected a link"),
        ("link_to.Likes.\"@self\" = 300", "3:25: `Likes"),
        (
            "link_to.Likes.\"@self\" = \"@root\"",
            "3:25: the value of a link cannot name",
        ),
        (
            "unlink_to.Likes = \"@self\"",
            "inherits no `Likes to @self`",
        ),
        ("link_from.Likes = \"@self/cat\"", "@self/cat"),
    ];
    for (line, words) in cases {
        let found = problems(builder(&format!("format = 2\n[aspect.a]\n{line}")));
        assert!(
            matches!(&found[..], [only] if only.contains(words)),
            "{line}: {found:?}"
        );
    }
    let found = problems(builder("[aspect.a]\nlink_to.Likes = \"@self\""));
    assert!(found[0].contains("format = 2"), "{found:?}");
}

#[test]
fn a_reload_follows_the_file_and_leaves_what_the_game_has_changed() {
    let mut world = world_of(&build(builder(KNIGHT)));
    let [plain, played] = ["knight"; 2].map(|it| spawn(&mut world, it));
    let [sword, axe] = children(&world, played)[..] else {
        panic!()
    };
    world
        .relations_mut()
        .link(played, Likes(50), sword)
        .unwrap();
    world.relations_mut().unlink::<Likes>(played, axe);
    world.relations_mut().link(played, Wields, played).unwrap();

    let edited = (KNIGHT.replace("= 2,", "= 7,").replace("= 3 }", "= 8 }"))
        .replace("Wields = \"@self/sword\"", "Wields = \"@self/axe\"")
        .replace(
            "sword.link_to.Loves = \"@parent\"",
            "sword.link_to.Likes = \"@self\"",
        );
    assert!(reload(&mut world, &edited).updated.contains(&plain));
    let shared = ["1 likes 1 by 0", "1 likes 2 by 4"];
    assert_eq!(
        links(&world, plain),
        [
            &["0 likes 1 by 7", "0 likes 2 by 8", "0 wields 2"][..],
            &shared
        ]
        .concat()
    );
    assert_eq!(
        links(&world, played),
        [&["0 likes 1 by 50", "0 wields 0"][..], &shared].concat()
    );

    let gained = edited + "children.cat.link_from.Likes = \"@parent\"";
    reload(&mut world, &gained);
    assert!(links(&world, plain).contains(&"0 likes 3 by 0".into()));
}

#[test]
fn an_export_has_the_links_that_differ() {
    let library = build(builder(KNIGHT));
    let mut world = world_of(&library);
    let (knight, stranger) = (spawn(&mut world, "knight"), world.spawn(()));
    let [sword, axe] = children(&world, knight)[..] else {
        panic!()
    };
    let mut relations = world.relations_mut();
    relations.link(knight, Wields, axe).unwrap();
    relations.link(sword, Likes(9), axe).unwrap();
    relations.link(axe, Likes(6), knight).unwrap();
    relations.unlink::<Likes>(sword, knight);
    let expected = links(&world, knight);
    world.relations_mut().link(axe, Likes(1), stranger).unwrap();

    let copy = |library: &Library, text: &str, world: &mut World| {
        let loaded = build(library.to_builder().text("export", text));
        let copy = loaded.aspect("copy").unwrap().spawn(world).unwrap();
        links(world, copy)
    };
    let export = library.export_entity(&world, knight, "copy").unwrap();
    assert_eq!(
        export.omitted,
        ["`Likes` has a link to an entity that the file cannot name"]
    );
    assert_eq!(
        copy(&library, &export.text, &mut world),
        expected,
        "{}",
        export.text
    );

    let export = library
        .export_aspect(library.aspect("knight").unwrap(), "copy")
        .unwrap();
    assert_eq!(
        copy(&library, &export.text, &mut world),
        KNIGHT_LINKS,
        "{}",
        export.text
    );
}

#[test]
fn a_clone_of_an_instance_follows_reloads_with_its_own_children() {
    let mut world = world_of(&build(builder(KNIGHT)));
    let knight = spawn(&mut world, "knight");
    let twin = world
        .group([knight])
        .with_descendants()
        .spawn_clones()
        .unwrap()[&knight];
    reload(
        &mut world,
        &KNIGHT
            .replace("max = 1", "max = 5")
            .replace("= 3 }", "= 8 }"),
    );
    assert_eq!(links(&world, twin), links(&world, knight));
    assert_eq!(links(&world, twin)[1], "0 likes 2 by 8");
    assert_eq!(health(&world, children(&world, twin)[1]).0, 5);
}

#[test]
fn a_view_entity_gets_its_children_links_and_reloads() {
    let library = build(builder(KNIGHT));
    let mut world = world_of(&library);
    let settler = world.spawn(());
    let ghost = library.aspect("knight").unwrap().instance();
    let ghost = ghost.spawn_view_under(&mut world, settler).unwrap();
    assert!(world.hierarchy().view_children(settler).eq([ghost]));
    assert_eq!(links(&world, ghost), KNIGHT_LINKS);

    let edited = KNIGHT.replace("Health.max = 1", "Health.max = 2");
    reload(&mut world, &format!("{edited}children.dog.Health.max = 3"));
    let parts = children(&world, ghost);
    assert_eq!([1, 2].map(|it| health(&world, parts[it]).0), [2, 3]);

    let glow = Aspect::builder("glow").build().unwrap();
    let plain = Aspect::builder("spark").child(&glow).build().unwrap();
    plain.spawn_view(&mut world.commands()).unwrap();
    plain.instance().spawn_under(&mut world, ghost).unwrap();
    assert_eq!(
        (world.len(), world.snapshot().unwrap().entity_count()),
        (9, 1)
    );
}
