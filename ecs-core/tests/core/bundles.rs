//! `#[derive(Bundle)]`.

use ecs_core::prelude::*;
use ecs_core::{EntityKind, Ids, Key};

use crate::support::{A, B, C, Tag, world_with};

#[derive(Bundle)]
struct Pair(A, B);

#[derive(Bundle)]
#[bundle(crate = ecs_core)]
struct Named<T> {
    key: Key,
    inner: T,
    tag: Option<Tag>,
}

#[derive(Bundle)]
struct Nothing;

#[test]
fn a_struct_acts_as_the_tuple_of_its_fields() {
    let (mut derived, mut plain) = (world_with(Ids::ByKind), world_with(Ids::ByKind));
    derived.register::<Pair>();
    assert!(
        derived
            .components()
            .iter()
            .map(|it| it.name())
            .eq(["A", "B"])
    );
    for round in 0..3 {
        let ours = derived.spawn_batch((0..100).map(|n| (Pair(A(n), B(round)), C(n))));
        let theirs = plain.spawn_batch((0..100).map(|n| (A(n), B(round), C(n))));
        assert_eq!(ours, theirs);
        assert_eq!(derived.spawn(Pair(A(1), B(2))), plain.spawn((A(1), B(2))));
    }
    let rows = [&derived, &plain].map(|it| it.query::<(Entity, &A, &B, Option<&C>)>());
    assert!(rows[0].iter().eq(rows[1].iter()));
    assert_eq!(Nothing::entity_kind_of(&Nothing), EntityKind::default());
}

#[test]
fn fields_may_be_any_bundle() {
    let mut world = World::new();
    let named = |key: &str, tag| Named {
        key: key.into(),
        inner: Pair(A(1), B(2)),
        tag,
    };
    let ids = world.spawn_batch((0..20).map(|n| named(&n.to_string(), (n == 7).then_some(Tag))));
    assert_eq!(
        world.query::<Entity>().when::<(A, B, Tag)>().single(),
        Some(ids[7])
    );
    assert_eq!(world.keys().find("19"), Some(ids[19]));
}

#[test]
fn there_is_no_limit_on_fields_and_the_later_value_wins() {
    #[derive(Bundle)]
    #[rustfmt::skip]
    struct Wide(A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, A, B, A);

    let (a, mut world) = (A(0), World::new());
    let wide = world.spawn(Wide(
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        a,
        B(1),
        A(2),
    ));
    assert_eq!(world.fetch::<(&A, &B)>(wide).unwrap(), (&A(2), &B(1)));
}
