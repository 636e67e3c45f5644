//! Format 2: shared bases, removals, and children that are overridden, gained and lost.

use ecs_aspects::{Aspect, Layer, field};
use ecs_core::Encoding;
use ecs_core::prelude::*;

use crate::support::*;

const UNITS: &str = "format = 2
aspect.unit = { shared = true, Health = { max = 1, lost = 1 }, Position = [0, 0], children.eye.Health.max = 1 }
";

fn masses(world: &World, entity: Entity) -> Vec<f32> {
    let mass = |it| world.get::<Body>(it).unwrap().mass;
    children(world, entity).into_iter().map(mass).collect()
}

#[test]
fn sides_that_disagree_are_named_until_the_outer_aspect_decides() {
    for (flyer, archer, words, decision) in [
        (
            "Health.max = 2",
            "Life.max = 3",
            "set `Health.max` differently",
            "Health.max = 4",
        ),
        (
            "Position = [1, 2]",
            "Position.y = 3",
            "set `Position.0.1` differently",
            "Position.y = 4",
        ),
        (
            "Health.max = '@next'",
            "Health.max = 1",
            "set `Health.max` differently",
            "Health.max = 4",
        ),
        (
            "remove = 'Health'",
            "Health.max = 3",
            "removes `Health`",
            "remove = 'Health'",
        ),
        (
            "remove = 'Health'",
            "Health.max = 3",
            "removes `Health`",
            "Health.lost = 4",
        ),
        (
            "children.eye.Health.max = 2",
            "children.eye.Health.max = 3",
            "`Health.max` differently",
            "children.eye.Health.max = 4",
        ),
        (
            "remove_children = 'eye'",
            "children.eye.Enemy = {}",
            "removes `eye`",
            "children.eye = {}",
        ),
    ] {
        let text = |includes: &str, own: &str| {
            format!(
                "{UNITS}[aspect.flyer]\ninclude = 'unit'\n{flyer}\n[aspect.archer]\ninclude = 'unit'\n{archer}\n[aspect.harpy]\ninclude = {includes}\n{own}"
            )
        };
        let [first, second] = ["['flyer', 'archer']", "['archer', 'flyer']"].map(|includes| {
            let found = problems(builder().text("a.toml", text(includes, "")));
            let has_all = ["a.toml:9:", "`flyer", "`archer", words]
                .iter()
                .all(|it| found[0].contains(it));
            assert!(found.len() == 1 && has_all, "{found:?}");
            let mut world = world_of(&library(&text(includes, decision)));
            let harpy = spawn(&mut world, "harpy");
            tree(&world, harpy)
        });
        assert_eq!(first, second);
    }
}

#[test]
fn the_two_formats_and_code_share_a_library_and_origins_name_each_side() {
    let archer = Aspect::builder("archer")
        .include_named("unit")
        .set(field!(Health.lost), 3);
    let old = "aspect.flyer = { include = 'unit', Health.max = 2, children.eye = {} }
               aspect.harpy.include = ['flyer', 'archer']";
    let library = build(
        builder()
            .text("a.toml", UNITS)
            .text("old.toml", old)
            .aspect(archer),
    );
    let harpy = library.aspect("harpy").unwrap();
    assert_eq!(harpy.get(), Some(&Health { max: 2, lost: 3 }));
    assert_eq!(
        harpy.origin(field!(Health.max)).unwrap().layer,
        Layer::Aspect("flyer")
    );
    assert_eq!(
        harpy.origin(field!(Health.lost)).unwrap().layer,
        Layer::Aspect("archer")
    );
    // In format 1 a child's name overrides nothing.
    assert_eq!(harpy.children().count(), 2);

    let export = library.export_aspect(harpy, "copy").unwrap().text;
    assert_eq!(
        export,
        "format = 2\n\n[aspect.copy]\ninclude = [\"flyer\", \"archer\"]\n"
    );
}

#[test]
fn mistakes_are_named() {
    for (text, words) in [
        (
            "remove = 'Helth'",
            "no inherited component `Helth`; did you mean `Health`?",
        ),
        ("remove = 'eye'", "use `remove_children`"),
        ("remove_children = 'Eye'", "write `eye`"),
        ("shared = 'yes'", "expected `true` or `false`"),
        ("children.eye = 'unit'", "`remove_children = \"eye\"`"),
        (
            "[aspect.b]\nEnemy = {}\n[aspect.c]\ninclude = 'b'\n[aspect.d]\ninclude = ['b', 'c']",
            "give `b` the key `shared = true`",
        ),
        (
            "[aspect.b]\nchildren.eye = {}\n[aspect.c]\ninclude = ['a', 'b']\nchildren.eye = {}",
            "several children named `eye`",
        ),
    ] {
        let found = problems(builder().text(
            "a.toml",
            format!("{UNITS}[aspect.a]\ninclude = 'unit'\n{text}"),
        ));
        assert!(found.len() == 1 && found[0].contains(words), "{found:?}");
    }
}

fn cart(format: u32, wheels: &[(&str, u32)], wagon: &str) -> String {
    let wheels = wheels
        .iter()
        .map(|(name, mass)| format!("children.{name}.Body.mass = {mass}\n"));
    format!(
        "format = {format}\n[aspect.cart]\n{}[aspect.wagon]\ninclude = 'cart'\n{wagon}",
        String::from_iter(wheels)
    )
}

#[test]
fn a_reload_keeps_the_children_that_stay_and_what_the_game_did_to_them() {
    let mut world = world_of(&library(&cart(
        2,
        &[("a", 1), ("b", 2), ("c", 3), ("d", 4)],
        "",
    )));
    let wagon = spawn(&mut world, "wagon");
    let [a, b, c, d] = children(&world, wagon)[..] else {
        unreachable!()
    };
    world.get_mut::<Body>(a).unwrap().size.width = 9.0;
    world.despawn(b).unwrap();
    let cargo = world.spawn((ChildOf(wagon), Body::default()));

    let wheels = [("a", 1), ("b", 2), ("c", 3), ("new", 5), ("d", 4)];
    let applied = reload(
        &mut world,
        &cart(
            2,
            &wheels,
            "remove_children = 'c'\nchildren.a.Body = { mass = 7, size.width = 7 }",
        ),
    );
    assert_eq!((&applied.updated, &applied.despawned), (&vec![a], &vec![c]));
    assert_eq!(children(&world, wagon), [a, applied.spawned[0], d, cargo]);
    assert_eq!(masses(&world, wagon), [7.0, 5.0, 4.0, 0.0]);
    assert_eq!(world.get::<Body>(a).unwrap().size.width, 9.0);
    let library = world.resource::<ecs_aspects::Library>().unwrap();
    let origin = library
        .field_info(&world, a, "Body", "mass")
        .unwrap()
        .origin;
    assert_eq!(origin.layer, Layer::Aspect("wagon/a"));

    // One that the game has moved away is the game's.
    world.clear_parent(d).unwrap();
    reload(&mut world, &cart(2, &wheels[..2], ""));
    assert_eq!(
        (masses(&world, wagon), world.is_alive(d)),
        (vec![1.0, 0.0], true)
    );
}

#[test]
fn instances_from_format_1_follow_once_their_file_has_format_2() {
    let before = [("a", 1), ("b", 2), ("c", 3)];
    let mut world = world_of(&library(&cart(1, &before, "")));
    let wagon = spawn(&mut world, "wagon");
    world.despawn(children(&world, wagon)[1]).unwrap();
    let save = world.save(Encoding::Text).unwrap();
    reload(&mut world, &cart(1, &[("a", 1), ("b", 2), ("d", 4)], ""));
    assert_eq!(masses(&world, wagon), [1.0, 3.0]);

    reload(&mut world, &cart(1, &before, ""));
    let edit = |more| {
        cart(
            2,
            &before,
            &format!("remove_children = 'c'\nchildren.a.Body.mass = 7\n{more}"),
        )
    };
    reload(&mut world, &edit("children.d.Body.mass = 4"));
    assert_eq!(masses(&world, wagon), [7.0, 4.0]);

    // The save does not say whether `b` was ever there, so it must not come back.
    world.load(&save).unwrap();
    reload(&mut world, &edit(""));
    assert_eq!(masses(&world, wagon), [7.0]);
    reload(&mut world, &edit("children.d.Body.mass = 4"));
    assert_eq!(masses(&world, wagon), [7.0, 4.0]);
}

#[test]
fn an_export_removes_and_overrides() {
    let library = library(&cart(2, &[("a", 1), ("b", 2), ("c", 3)], "Enemy = {}"));
    let mut world = world_of(&library);
    let wagon = spawn(&mut world, "wagon");
    let [a, b, c] = children(&world, wagon)[..] else {
        unreachable!()
    };
    world.remove::<Enemy>(wagon);
    world.despawn(a).unwrap();
    world.get_mut::<Body>(c).unwrap().mass = 9.0;
    let expected = "format = 2\n\n[aspect.wreck]\ninclude = \"wagon\"\nremove_children = [\"a\"]\n\
                    remove = [\"Enemy\"]\n\n[aspect.wreck.children.c]\nBody.mass = 9.0\n";
    assert_eq!(round_trip(&library, &mut world, wagon, "wreck"), expected);
    world.move_before(c, b).unwrap();
    round_trip(&library, &mut world, wagon, "wreck");
}
