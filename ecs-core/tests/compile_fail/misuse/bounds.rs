//! Misuse that the types must refuse.

include!("setting.rs");

// fails: cannot be used at the same time
fn splitting_a_writer_from_a_reader(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.writers, f.unrelated));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| (f.writers, f.readers));
}

// fails: cannot be used at the same time
fn splitting_writers_whose_conditions_overlap(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.foes, f.players));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| (f.writers, f.players));
}

// fails: cannot be used at the same time
fn splitting_a_writer_from_an_optional_reader(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.readers, f.maybe));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| (f.players, f.maybe));
}

// fails: cannot be used at the same time
fn splitting_three_of_which_two_overlap(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.players, f.unrelated, f.foes));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| (f.players, f.unrelated, f.readers));
}

// fails: cannot be used at the same time
fn splitting_a_filter_from_itself(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.players, f.foes));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| (f.players, f.players));
}

// fails: needs a tuple of two to six
fn splitting_one_filter(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.players, f.foes));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| f.players);
}

// fails: E0277
fn swapping_two_pools(one: &mut ecs_core::Pool<&mut A>, other: &mut ecs_core::Pool<&mut A>) {
    #[cfg(not(feature = "wrong"))]
    both(one, other);
    #[cfg(feature = "wrong")]
    std::mem::swap(one, other);
}

// fails: this access is read-only
fn writing_in_a_read_only_query(world: &World) {
    #[cfg(not(feature = "wrong"))]
    let _ = world.query::<(&A, &B)>();
    #[cfg(feature = "wrong")]
    let _ = world.query::<(&A, &mut B)>();
}

// fails: this access is read-only
fn writing_in_an_option_of_a_read_only_lookup(world: &World, id: Entity) {
    #[cfg(not(feature = "wrong"))]
    let _ = world.fetch::<Option<&A>>(id);
    #[cfg(feature = "wrong")]
    let _ = world.fetch::<Option<&mut A>>(id);
}

// fails: fetch `&T` or `&mut T`
fn fetching_by_value(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    let _ = world.query_mut::<&A>();
    #[cfg(feature = "wrong")]
    let _ = world.query_mut::<A>();
}

// fails: add `#[derive(Component)]`
fn spawning_what_is_no_component(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.spawn((A(1), B(2)));
    #[cfg(feature = "wrong")]
    world.spawn((A(1), Score(2)));
}

// fails: add `#[derive(Resource)]`
fn storing_what_is_no_resource(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.insert_resource(Score(1));
    #[cfg(feature = "wrong")]
    world.insert_resource(A(1));
}

// fails: E0277
fn an_event_that_cannot_be_shared(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.send(std::sync::Arc::new(1));
    #[cfg(feature = "wrong")]
    world.send(std::rc::Rc::new(1));
}

// fails: E0277
mod a_component_that_cannot_be_shared {
    use super::*;
    #[cfg(not(feature = "wrong"))]
    #[derive(Component)]
    struct Counter(std::sync::atomic::AtomicU32);
    #[cfg(feature = "wrong")]
    #[derive(Component)]
    struct Counter(std::cell::Cell<u32>);
}

// fails: E0277
fn a_system_that_cannot_change_threads(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    let count = std::sync::Arc::new(1);
    #[cfg(feature = "wrong")]
    let count = std::rc::Rc::new(1);
    let _ = world.add_system(move |_: &mut World| println!("{count}"));
}

// fails: impl Behavior
fn a_system_with_no_behavior(world: &mut World) {
    #[derive(System)]
    struct Idle;
    #[cfg(not(feature = "wrong"))]
    impl Behavior for Idle {}
    let _ = world.add_system(Idle);
}

// fails: has no handler for it
mod a_listener_with_no_handler {
    use super::*;
    #[derive(System)]
    #[listen(u8)]
    struct Deaf;
    #[cfg(not(feature = "wrong"))]
    impl Listen<u8> for Deaf {
        fn on(&mut self, _: &u8, _: &mut Context<Self>) {}
    }
}

// fails: but does not listen for it
mod a_handler_with_no_listener {
    use super::*;
    #[derive(System)]
    #[cfg_attr(not(feature = "wrong"), listen(u8))]
    struct Eager;
    impl Listen<u8> for Eager {
        fn on(&mut self, _: &u8, _: &mut Context<Self>) {}
    }
}

// fails: E0599
mod a_hook_that_does_not_exist {
    use super::*;
    #[derive(System)]
    #[filter(all: &A, enter = adopt)]
    struct Shelter;
    #[cfg(not(feature = "wrong"))]
    impl Shelter {
        fn adopt(&mut self, _: Entity, _: &mut Context<Self>) {}
    }
    #[cfg(feature = "wrong")]
    impl Shelter {
        fn adapt(&mut self, _: Entity, _: &mut Context<Self>) {}
    }
}

// fails: E0277
#[derive(Component)]
#[cfg_attr(not(feature = "wrong"), derive(Clone))]
#[component(copy)]
struct CopiedWithoutClone;

// fails: need the feature `serde`
#[derive(Component, Clone)]
#[cfg_attr(feature = "wrong", component(save))]
struct SavedWithoutTheFeature;

#[derive(System)]
#[filter(writers: &mut A if Player)]
#[filter(peekers: (&B, ecs_core::Peek<&A>) if !Player)]
#[filter(readers: &A if !Player)]
struct Peeker;

// fails: cannot be used at the same time
fn splitting_a_writer_from_a_peek(cx: &mut Context<Peeker>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.split(|f| (f.writers, f.readers));
    #[cfg(feature = "wrong")]
    cx.pools.split(|f| (f.writers, f.peekers));
}

// fails: cannot be added as a system
fn a_parameter_that_is_no_resource(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.add_system(|_: &Score| {});
    #[cfg(feature = "wrong")]
    world.add_system(|_: &A| {});
}

// fails: `Duration` is neither a component
fn spawning_a_foreign_type(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.spawn((A(0), B(0)));
    #[cfg(feature = "wrong")]
    world.spawn((A(0), std::time::Duration::ZERO));
}

// fails: needs a wrapper, as in `#[derive(Component)] struct Wrapper(f32);`
fn inserting_a_foreign_type_deep_in_a_bundle(commands: &mut Commands, entity: Entity) {
    #[cfg(not(feature = "wrong"))]
    commands.insert(entity, (A(0), Some((Player, B(0)))));
    #[cfg(feature = "wrong")]
    commands.insert(entity, (A(0), Some((Player, 0.5_f32))));
}

// fails: are bundles, not components
#[derive(System)]
#[cfg_attr(not(feature = "wrong"), filter(unnamed: &A if B & !Player))]
#[cfg_attr(feature = "wrong", filter(unnamed: &A if B & !ChildOf))]
struct AsksForABundle;

// fails: cannot be added as a system
fn keeping_a_parameter(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    fn keep(_: &mut Score) {}
    #[cfg(feature = "wrong")]
    fn keep(_: &'static mut Score) {}
    world.add_system(keep);
}

// fails: is not a run condition
fn a_condition_that_writes(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.add_system((|| {}).run_if(|score: &Score| score.0 > 0));
    #[cfg(feature = "wrong")]
    world.add_system((|| {}).run_if(|score: &mut Score| score.0 > 0));
}

// fails: E0277
mod a_writer_that_claims_to_only_read {
    #[derive(ecs_core::Resource)]
    struct Lives;

    trait Harmless: ecs_core::Param {}

    #[cfg(not(feature = "wrong"))]
    impl Harmless for &'static mut Lives {}
    #[cfg(feature = "wrong")]
    impl ecs_core::ReadOnlyParam for &'static mut Lives {}
}

// fails: E0271
mod a_fetch_that_claims_to_only_read {
    #[derive(ecs_core::Component)]
    struct Lives;

    trait Harmless: ecs_core::Fetch {}

    #[cfg(not(feature = "wrong"))]
    impl Harmless for &mut Lives {}
    #[cfg(feature = "wrong")]
    impl ecs_core::ReadOnlyFetch for &mut Lives {}
}

// fails: so that adding any takes the others away
fn a_member_that_does_not_name_its_group() {
    #[derive(Component)]
    #[component(exclusive = (Asleep, Awake))]
    struct Asleep;

    #[derive(Component)]
    #[cfg_attr(not(feature = "wrong"), component(exclusive = (Asleep, Awake)))]
    struct Awake;
}

// fails: compute a key from them
fn an_index_of_floats() {
    #[derive(Component)]
    #[cfg_attr(not(feature = "wrong"), component(index(i32 = |it| it.0 as i32)))]
    #[cfg_attr(feature = "wrong", component(index(f32 = |it| it.0)))]
    struct Depth(f32);
}

// fails: E0599
fn an_index_from_a_pool_that_others_may_write_beside(world: &mut World) {
    #[derive(Component)]
    #[component(index(i32 = |it| it.0))]
    struct Depth(i32);

    #[cfg(not(feature = "wrong"))]
    world.query::<&Depth>().index();
    #[cfg(feature = "wrong")]
    world.query::<&Depth>().when::<Depth>().index();
}
