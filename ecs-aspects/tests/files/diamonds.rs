//! Random graphs of shared bases in format 2, against a plain model.
//!
//! In the model, a setting stands unless an aspect that builds on its author sets the same field.

use std::collections::{BTreeMap, BTreeSet};

use ecs_core::World;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::support::*;

/// The first aspect has all of these, with the value 0.
const FIELDS: [&str; 6] = [
    "Health.max",
    "Health.lost",
    "children.a.Health.max",
    "children.a.Health.lost",
    "children.a.children.b.Health.max",
    "children.c.Health.max",
];

#[derive(Clone, Debug, Default)]
struct Model {
    includes: Vec<usize>,
    /// By position in `FIELDS`.
    settings: BTreeMap<usize, u32>,
    /// The value of the one child that it adds.
    child: Option<u32>,
}

fn ancestry(models: &[Model], aspect: usize) -> BTreeSet<usize> {
    let inner = models[aspect]
        .includes
        .iter()
        .flat_map(|&it| ancestry(models, it));
    inner.chain([aspect]).collect()
}

fn standing(models: &[Model], aspect: usize, field: usize) -> BTreeSet<u32> {
    let mut authors = ancestry(models, aspect);
    authors.retain(|&it| models[it].settings.contains_key(&field));
    let stands = |it: &&usize| {
        authors
            .iter()
            .all(|other| other == *it || !ancestry(models, *other).contains(it))
    };
    authors
        .iter()
        .filter(stands)
        .map(|&it| models[it].settings[&field])
        .collect()
}

fn text(models: &[Model], is_reversed: bool) -> String {
    let mut text = String::from("format = 2\n");
    for (number, model) in models.iter().enumerate() {
        let mut includes = Vec::from_iter(model.includes.iter().map(|it| format!("a{it}")));
        if is_reversed {
            includes.reverse();
        }
        text += &format!("[aspect.a{number}]\nshared = true\ninclude = {includes:?}\n");
        text.extend(
            model
                .settings
                .iter()
                .map(|(&field, value)| format!("{} = {value}\n", FIELDS[field])),
        );
        text.extend(
            model
                .child
                .map(|it| format!("children.own{number}.Body.mass = {it}\n")),
        );
    }
    text
}

/// Each conflict is checked to be refused, and is then settled.
fn random_models(dice: &mut Pcg32) -> Vec<Model> {
    let settings = (0..FIELDS.len()).map(|field| (field, 0)).collect();
    let mut models = vec![Model {
        settings,
        ..Model::default()
    }];
    for number in 1..7 {
        let includes =
            BTreeSet::from_iter((0..dice.random_range(1..4)).map(|_| dice.random_range(0..number)));
        let setting = |_| (dice.random_range(0..FIELDS.len()), dice.random_range(1..3));
        models.push(Model {
            includes: includes.into_iter().collect(),
            settings: (0..2).map(setting).collect(),
            child: dice.random_bool(0.3).then(|| dice.random_range(1..4)),
        });
        while let Some(field) =
            (0..FIELDS.len()).find(|&it| standing(&models, number, it).len() > 1)
        {
            let found = problems(builder().text("a.toml", text(&models, false)));
            assert!(
                found.iter().all(|it| it.contains("differently")),
                "{found:?}"
            );
            models[number].settings.insert(field, 3);
        }
    }
    models
}

fn check(world: &World, entity: ecs_core::Entity, models: &[Model], aspect: usize) {
    let all = children(world, entity);
    let (mut wheels, own): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|&it| world.has::<Health>(it));
    wheels.insert(1, children(world, wheels[0])[0]);
    let [root, a, b, c] = [entity, wheels[0], wheels[1], wheels[2]].map(|it| health(world, it));
    let expected = (0..FIELDS.len()).flat_map(|field| standing(models, aspect, field));
    assert_eq!(
        Vec::from_iter(expected),
        [root.0, root.1, a.0, a.1, b.0, c.0],
        "a{aspect} of {}",
        text(models, false)
    );

    let mut masses = Vec::from_iter(
        own.iter()
            .map(|&it| world.get::<Body>(it).unwrap().mass as u32),
    );
    let mut expected = Vec::from_iter(
        ancestry(models, aspect)
            .iter()
            .filter_map(|&it| models[it].child),
    );
    masses.sort_unstable();
    expected.sort_unstable();
    assert_eq!((masses, wheels.len()), (expected, 3));
}

#[test]
fn spawns_reloads_and_exports_agree_with_the_model_in_any_order_of_includes() {
    let mut dice = Pcg32::seed_from_u64(14);
    let mut world = world_of(&library(&text(&random_models(&mut dice), false)));
    let veterans = Vec::from_iter((0..7).map(|it| spawn(&mut world, &format!("a{it}"))));
    for round in 0..24 {
        let models = random_models(&mut dice);
        let library = library(&text(&models, round % 2 == 1));
        assert_eq!(library.apply(&mut world).unwrap().skipped, []);
        for (aspect, &veteran) in veterans.iter().enumerate() {
            let fresh = spawn(&mut world, &format!("a{aspect}"));
            check(&world, fresh, &models, aspect);
            check(&world, veteran, &models, aspect);
            world.despawn(fresh).unwrap();
        }
        round_trip(&library, &mut world, veterans[6], "copy");
        let export = library
            .export_aspect(library.aspect("a6").unwrap(), "copy")
            .unwrap();
        let both = build(library.to_builder().text("copy.toml", export.text));
        let mut other = world_of(&both);
        let copy = spawn(&mut other, "copy");
        check(&other, copy, &models, 6);
    }
}
