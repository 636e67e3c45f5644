//! Aliasing that the compiler cannot see is refused before anything runs. `tests/compile_fail`
//! has the kinds that it can.

use std::marker::PhantomData;

use ecs_core::prelude::*;
use ecs_core::{Error, Fetch};

use crate::support::*;

type AlsoA = A;
type AlsoScore = Score;

/// Adds a system that must be refused, and checks that it left no trace.
#[track_caller]
fn refused<S: Behavior + Send>(system: S, words: &[&str]) -> Error {
    let mut world = World::new();
    world.insert_resource(Score(0));
    world.spawn(A(0));
    let error = error_naming(world.add_system(system), words);
    assert!(!world.has_system(S::id()));
    assert_eq!(world.tick(), Ok(()));
    error
}

#[test]
fn a_query_or_lookup_that_aliases_itself_is_refused() {
    #[track_caller]
    fn assert_refused<Q: Fetch>() {
        let mut world = World::new();
        error_naming(world.query_mut::<Q>(), &["`A`", "twice"]);
        let entity = world.spawn((A(0), B(0)));
        let error = error_naming(world.query_mut::<Q>(), &["`A`", "twice"]);
        assert!(matches!(error, Error::AliasedComponent { .. }));
        error_naming(world.fetch_mut::<Q>(entity), &["`A`", "twice"]);
        error_naming(world.fetch_many_mut::<Q, 1>([entity]), &["`A`", "twice"]);
    }

    assert_refused::<(&mut A, &mut A)>();
    assert_refused::<(&mut A, &A)>();
    assert_refused::<(&A, &B, &mut AlsoA)>();
    assert_refused::<(Option<&mut A>, Option<&A>)>();
    assert_refused::<(&mut A, (Entity, Option<(&B, &A)>))>();
}

#[test]
fn reading_twice_is_no_aliasing() {
    let mut world = World::new();
    let entity = world.spawn((A(1), B(2)));
    assert_eq!(
        world.fetch_mut::<(&A, &mut B, &A)>(entity),
        Ok((&A(1), &mut B(2), &A(1)))
    );
}

#[test]
fn a_filter_that_aliases_through_an_alias_is_refused() {
    #[derive(System)]
    #[filter(twice: (&mut A, Option<&AlsoA>))]
    struct ByComponent;
    impl Behavior for ByComponent {}

    type Row<'a> = (&'a mut A, &'a A);
    #[derive(System)]
    #[filter(twice: Row<'_>)]
    struct ByRow;
    impl Behavior for ByRow {}

    let error = refused(ByComponent, &["`twice`", "`ByComponent`", "`A`"]);
    assert!(matches!(error, Error::AliasedComponent { .. }));
    refused(ByRow, &["`twice`", "`ByRow`", "`A`"]);
}

#[test]
fn a_generic_filter_is_checked_for_each_instance() {
    #[derive(System)]
    #[filter(pairs: (&mut T, &U))]
    struct Join<T: Component, U: Component>(PhantomData<(T, U)>);
    impl<T: Component, U: Component> Behavior for Join<T, U> {}

    World::new().add_system(Join::<A, B>(PhantomData)).unwrap();
    refused(Join::<A, A>(PhantomData), &["`pairs`", "`A`"]);
}

#[test]
fn filters_that_only_look_disjoint_are_refused() {
    #[derive(System)]
    #[filter(writers: &mut A)]
    #[filter(readers: &AlsoA)]
    struct ByAlias;
    impl Behavior for ByAlias {}

    #[derive(System)]
    #[filter(writers: &mut T)]
    #[filter(readers: Option<&U>)]
    struct ByGeneric<T: Component, U: Component>(PhantomData<(T, U)>);
    impl<T: Component, U: Component> Behavior for ByGeneric<T, U> {}

    let words = ["`writers`", "`readers`", "`A`"];
    assert!(matches!(
        refused(ByAlias, &words),
        Error::OverlappingFilters { .. }
    ));
    refused(ByGeneric::<A, A>(PhantomData), &words);
    World::new()
        .add_system(ByGeneric::<A, B>(PhantomData))
        .unwrap();
}

#[test]
fn an_alias_that_poses_as_entity_is_seen_through() {
    mod disguise {
        pub type Entity = &'static mut super::A;
    }

    #[derive(System)]
    #[filter(writers: &mut A)]
    #[filter(ids: disguise::Entity)]
    struct Masked;
    impl Behavior for Masked {}

    refused(Masked, &["`writers`", "`ids`", "`A`"]);
}

#[test]
fn a_resource_declared_twice_and_written_is_refused_in_either_order() {
    #[derive(System)]
    #[resource(first: &mut Score, second: &AlsoScore)]
    struct WritesFirst;
    impl Behavior for WritesFirst {}

    #[derive(System)]
    #[resource(first: &Score)]
    #[resource(second: Option<&mut R>)]
    struct WritesSecond<R: Resource>(PhantomData<R>);
    impl<R: Resource> Behavior for WritesSecond<R> {}

    #[derive(System)]
    #[resource(first: &Score, second: &AlsoScore)]
    struct Reads;
    impl Behavior for Reads {}

    let words = ["`first`", "`second`", "`Score`"];
    assert!(matches!(
        refused(WritesFirst, &words),
        Error::AliasedResource { .. }
    ));
    refused(WritesSecond::<Score>(PhantomData), &words);
    World::new().add_system(Reads).unwrap();
}

#[test]
fn a_query_inside_a_system_is_checked_too() {
    #[derive(System)]
    struct Curious;
    impl Behavior for Curious {
        fn update(&mut self, cx: &mut Context<Self>) {
            if let Err(error) = cx.pools.query_mut::<(&mut A, &AlsoA)>() {
                cx.commands.report(error);
            }
        }
    }

    let mut world = World::new();
    world.add_system(Curious).unwrap();
    error_naming(world.tick(), &["`A`", "twice"]);
}
