//! Random layers give the same entities, whichever of them are in files.

use ecs_aspects::{Aspect, AspectBuilder, Library, field};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::support::*;

type Edit = fn(AspectBuilder, u16) -> AspectBuilder;

/// Each as a line of a file, where `N` is the number, and in code. Neighbours set the same field.
const EDITS: [[(&str, Edit); 2]; 4] = [
    [
        ("Health.max = N", |it, n| {
            it.set(field!(Health.max), n.into())
        }),
        ("Health.max = '@next'", |it, _| {
            it.set_with(field!(Health.max), next)
        }),
    ],
    [
        ("Body.size.width = N", |it, n| {
            it.set(field!(Body.size.width), n.into())
        }),
        ("Body.size = { width = 1, height = N }", |it, n| {
            it.set(
                field!(Body.size),
                Size {
                    width: 1.0,
                    height: n.into(),
                },
            )
        }),
    ],
    [
        ("Position = '@corner'", |it, _| {
            it.replace_with(|| Position(Vector(8.0, 9.0)))
        }),
        ("Position.y = N", |it, n| {
            it.set(field!(Position.0.1), n.into())
        }),
    ],
    [
        ("Bag.aims = [{ Spin = N }]", |it, n| {
            it.set(field!(Bag.aims), vec![Aim::Spin(n.into())])
        }),
        ("Bag.aims = []", |it, _| {
            it.set(field!(Bag.aims), Vec::new())
        }),
    ],
];

/// Aspects built in code alone, and a library that has each of them in a file or in code.
fn random_aspects(rng: &mut Pcg32) -> (Vec<Aspect>, Library) {
    let (mut plain, mut library) = (Vec::<Aspect>::new(), builder());
    for number in 0..8 {
        let name = format!("a{number}");
        let mut text = format!("[aspect.{name}]\n");
        let mut builders = [Aspect::builder(&name), Aspect::builder(&name)];
        if number == 0 {
            text += "add = ['Health', 'Body', 'Position', 'Bag']\n";
            builders = builders.map(|it| it.with_default::<Health>().with_default::<Body>());
            builders = builders.map(|it| it.with_default::<Position>().with_default::<Bag>());
        } else {
            let [base, child] = [(); 2].map(|()| &plain[rng.random_range(0..number)]);
            text += &format!("include = '{}'\n", base.name());
            let [direct, named] = builders;
            builders = [direct.include(base), named.include_named(base.name())];
            if rng.random_bool(0.3) {
                text += &format!("children = ['{}']\n", child.name());
                let [direct, named] = builders;
                builders = [direct.child(child), named.child_named(child.name())];
            }
        }
        for choices in EDITS {
            if let Some((line, edit)) = choices.get(rng.random_range(0..4)) {
                let value = rng.random();
                text += &(line.replace('N', &format!("{value}")) + "\n");
                builders = builders.map(|it| edit(it, value));
            }
        }
        let [direct, named] = builders;
        plain.push(direct.build().unwrap());
        library = if rng.random_bool(0.7) {
            library.text(format!("{}", 9 - number), text)
        } else {
            library.aspect(named)
        };
    }
    (plain, build(library))
}

#[test]
fn files_and_code_agree() {
    for seed in 0..60 {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let (plain, library) = random_aspects(rng);
        let (mut expected, mut found) = (world_of(&library), world_of(&library));
        for aspect in &plain {
            let max = rng.random_bool(0.3).then_some(7);
            let loaded = library.aspect(aspect.name()).unwrap();
            let [a, b] = [(aspect, &mut expected), (loaded, &mut found)].map(|(aspect, world)| {
                let entity = aspect
                    .instance()
                    .maybe_set(field!(Health.max), max)
                    .spawn(world)
                    .unwrap();
                tree(world, entity)
            });
            assert_eq!(a, b, "seed {seed}");
            assert_eq!(
                aspect.origin(field!(Health.max)),
                loaded.origin(field!(Health.max)),
                "seed {seed}"
            );
            assert_eq!(
                aspect.origin(field!(Body.size.height)),
                loaded.origin(field!(Body.size.height)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn an_untouched_instance_ends_up_like_a_new_one() {
    for seed in 0..30 {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let (old, new) = (random_aspects(rng).1, random_aspects(rng).1);
        let mut world = world_of(&old);
        let entities: Vec<_> = old
            .aspects()
            .map(|it| it.spawn(&mut world).unwrap())
            .collect();
        new.apply(&mut world).unwrap();
        for (entity, aspect) in entities.into_iter().zip(new.aspects()) {
            assert_eq!(world.get::<Body>(entity), aspect.get(), "seed {seed}");
            assert_eq!(world.get::<Bag>(entity), aspect.get(), "seed {seed}");
        }
    }
}
