//! Any text is either refused with printable problems, or gives aspects that spawn, survive a reload
//! and a save, and come back unchanged from an export.

#![no_main]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../ecs-aspects/tests/files/support.rs"]
mod support;

use ecs_aspects::{Aspect, Library};
use ecs_core::Encoding;
use support::{build, builder, spawn, tree, world_of};

const EARLIER: [&str; 2] = [
    include_str!("../../../ecs-aspects/tests/fixtures/format-1.toml"),
    include_str!("../../../ecs-aspects/tests/fixtures/format-2.toml"),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    match builder().text("a.toml", text).build() {
        Err(problems) => {
            for problem in problems.iter().map(ToString::to_string) {
                assert!(!problem.contains(char::is_control), "{problem:?}");
            }
        }
        Ok(library) => {
            thread_local!(static FIRSTS: [Library; 2] = EARLIER.map(support::library));
            // A reload spawns the children that an aspect has gained.
            if library.aspects().all(|it| it.entity_count() <= 1000) {
                FIRSTS.with(|firsts| firsts.iter().for_each(|first| reload(first, &library)));
            }
            let small = library.aspects().filter(|it| it.entity_count() <= 16);
            small.take(8).for_each(|aspect| export(&library, aspect));
        }
    }
});

fn reload(first: &Library, next: &Library) {
    let mut world = world_of(first);
    for aspect in first.aspects() {
        spawn(&mut world, aspect.name());
    }
    let before = world.checksum().unwrap();
    if next.apply(&mut world).is_err() {
        assert_eq!(world.checksum().unwrap(), before);
    }
    world.save(Encoding::Binary).unwrap();
}

fn export(library: &Library, aspect: &Aspect) {
    const COPY: &str = "the exported copy";
    let mut world = world_of(library);
    // A factory may make what does not fit its field.
    let (Ok(original), Ok(())) = (aspect.spawn(&mut world), world.flush()) else {
        return;
    };
    let Ok(export) = library.export_entity(&world, original, COPY) else {
        return;
    };
    if export.omitted.is_empty() {
        let both = build(library.to_builder().text("copy.toml", &*export.text));
        let mut other = world_of(&both);
        let copy = spawn(&mut other, COPY);
        // As text, since NaN differs from itself.
        let [original, copy] =
            [tree(&world, original), tree(&other, copy)].map(|it| format!("{it:?}"));
        assert_eq!(original, copy, "{}", export.text);
    }
}
