//! Misuse of threads and change detection that the types must refuse.

include!("setting.rs");

use std::cell::Cell;
use std::rc::Rc;

use ecs_core::Local;

#[derive(Component)]
#[component(track)]
struct Health(u32);

#[derive(System)]
#[system(parallel)]
#[filter(declared: &mut A)]
struct Worker;

impl Behavior for Worker {}

impl Behavior for Game {}

// fails: can reach only what it declares
fn emitting_from_a_parallel_system(cx: &mut Context<Worker>) {
    #[cfg(not(feature = "wrong"))]
    cx.commands.send(1);
    #[cfg(feature = "wrong")]
    cx.emit(1);
}

// fails: can reach only what it declares
fn a_lookup_by_type_in_a_parallel_system(cx: &mut Context<Worker>, id: Entity) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.declared().get(id);
    #[cfg(feature = "wrong")]
    cx.pools.get::<B>(id);
}

// fails: can reach only what it declares
fn a_query_in_a_parallel_system(cx: &mut Context<Worker>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.declared();
    #[cfg(feature = "wrong")]
    cx.pools.query_mut::<&mut B>();
}

// fails: can reach only what it declares
fn another_system_from_a_parallel_one(serial: &mut Context<Game>, worker: &mut Context<Worker>) {
    #[cfg(not(feature = "wrong"))]
    serial.system_mut::<Viewer>();
    #[cfg(feature = "wrong")]
    worker.system_mut::<Viewer>();
}

// fails: so it cannot use a local
mod a_local_in_a_parallel_system {
    use super::*;
    #[derive(System)]
    #[cfg_attr(feature = "wrong", system(parallel))]
    #[local(window: &Rc<()>)]
    struct Present;
}

// fails: cannot be `parallel`
fn a_local_system_that_is_parallel(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    let _ = world.add_system(Local(Game));
    #[cfg(feature = "wrong")]
    let _ = world.add_system(Local(Worker));
}

// fails: added as `Local(system)`
fn a_system_that_is_not_send_without_local(world: &mut World) {
    #[derive(System)]
    struct Renderer(Rc<()>);
    impl Behavior for Renderer {}
    #[cfg(not(feature = "wrong"))]
    let _ = world.add_system(Local(Renderer(Rc::new(()))));
    #[cfg(feature = "wrong")]
    let _ = world.add_system(Renderer(Rc::new(())));
}

#[derive(System)]
#[filter(all: &A)]
#[local(frames: &Cell<u32>, title: &String)]
struct Draw;

// fails: E0277
fn a_local_shared_with_a_parallel_loop(cx: &mut Context<Draw>) {
    #[cfg(not(feature = "wrong"))]
    let local = &cx.res.title;
    #[cfg(feature = "wrong")]
    let local = &cx.res.frames;
    let mut all = cx.pools.query::<&A>();
    all.par_for_each(|_| println!("{local:?}"));
}

// fails: E0277
fn a_context_with_a_local_on_another_thread(game: &mut Context<Game>, draw: &mut Context<Draw>) {
    #[cfg(not(feature = "wrong"))]
    std::thread::scope(|scope| drop(scope.spawn(|| game.emit(1))));
    #[cfg(feature = "wrong")]
    std::thread::scope(|scope| drop(scope.spawn(|| draw.emit(1))));
}

// fails: E0308
fn a_placeholder_as_an_entity(cx: &mut Context<Worker>) {
    let ship = cx.commands.spawn(A(1));
    #[cfg(not(feature = "wrong"))]
    cx.commands.with(ship, |commands, ship| _ = commands.spawn(ChildOf(ship)));
    #[cfg(feature = "wrong")]
    cx.commands.spawn(ChildOf(ship));
}

// fails: cannot be used in a one-off query or in a filter with hooks
mod changes_in_a_filter_with_hooks {
    use super::*;
    #[derive(System)]
    #[cfg_attr(not(feature = "wrong"), filter(hurt: &A if Player & Changed<Health>))]
    #[cfg_attr(feature = "wrong", filter(hurt: &A if Player & Changed<Health>, enter = flinch))]
    struct Flinch;
    impl Flinch {
        fn flinch(&mut self, _: Entity, _: &mut Context<Self>) {}
    }
}

// fails: cannot be used in a one-off query or in a filter with hooks
fn changes_in_a_query(world: &World) {
    #[cfg(not(feature = "wrong"))]
    let _ = world.query::<&A>().when::<Health>();
    #[cfg(feature = "wrong")]
    let _ = world.query::<&A>().when::<Added<Health>>();
}

// fails: need `#[component(track)]` or E0599
mod changes_of_an_untracked_component {
    use super::*;
    #[derive(System)]
    #[cfg_attr(not(feature = "wrong"), filter(hurt: Entity if Changed<Health>))]
    #[cfg_attr(feature = "wrong", filter(hurt: Entity if Changed<A>))]
    struct Flinch;
}

// fails: need `#[component(track)]`
mod a_callback_on_an_untracked_component {
    use super::*;
    #[derive(System)]
    #[cfg_attr(not(feature = "wrong"), on_change(Health => flinch))]
    #[cfg_attr(feature = "wrong", on_change(A => flinch))]
    struct Flinch;
    impl Flinch {
        fn flinch(&mut self, _: Entity, _: &mut Context<Self>) {}
    }
}

// fails: E0271
fn taking_the_changes_of_an_untracked_component(world: &mut World) {
    #[cfg(not(feature = "wrong"))]
    world.take_changed::<Health>();
    #[cfg(feature = "wrong")]
    world.take_changed::<A>();
}
