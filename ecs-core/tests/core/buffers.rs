//! Large arrays that belong to no entity.

use ecs_core::prelude::*;
use ecs_core::{Buffer, Buffers, Element, Encoding};

use crate::support::error_naming;

#[derive(Element, Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
struct Cell(u8);

#[test]
fn there_can_be_several_of_each_type_and_each_can_be_resized() {
    let mut world = World::new();
    let [first, second] = [1, 2].map(|value| world.create_buffer(vec![Cell(value)]));
    let numbers = world.create_buffer(vec![7u32]);
    world.buffer_mut(first).unwrap().resize(2, Cell(9));
    assert_eq!(world.buffer(first).unwrap(), [Cell(1), Cell(9)]);
    assert_eq!(world.buffer(second).unwrap(), [Cell(2)]);
    assert_eq!(world.buffer(numbers).unwrap(), [7]);
    assert!(world.is_empty());
}

#[test]
fn a_removed_buffer_is_never_found_again() {
    let mut world = World::new();
    let old = world.create_buffer(vec![1u8]);
    assert_eq!(world.remove_buffer(old), Some(vec![1]));
    let new = world.create_buffer(vec![2u8]);
    assert_eq!(world.buffer(old), None);
    assert_eq!(world.remove_buffer(old), None);
    let buffers = world.resource_mut::<Buffers<u8>>().unwrap();
    error_naming(
        buffers.get_many_mut([new, old]),
        &["`u8`", "not in the world"],
    );
    error_naming(buffers.get_many_mut([new, new]), &["`u8`", "twice"]);
}

/// If each removal closed its gap, removing the oldest first would take quadratic time.
#[test]
fn removing_a_buffer_seldom_moves_the_others() {
    let mut world = World::new();
    let buffers = Vec::from_iter((0..1024u32).map(|n| world.create_buffer(vec![n])));
    let mut places = Vec::new();
    for (n, &buffer) in (0..1023).zip(&buffers) {
        assert_eq!(world.remove_buffer(buffer), Some(vec![n]));
        assert_eq!(world.remove_buffer(buffer), None);
        let left = world.resource::<Buffers<u32>>().unwrap().iter();
        assert!(left.map(|(_, elements)| elements[0]).eq(n + 1..1024));
        places.push(std::ptr::from_mut(world.buffer_mut(buffers[1023]).unwrap()));
    }
    places.dedup();
    // With no move at all, the gaps would never be closed.
    assert!((2..=11).contains(&places.len()), "{}", places.len());
}

#[test]
fn a_removed_buffer_leaves_no_trace_in_snapshots_or_saves() -> ecs_core::Result {
    let mut world = World::new();
    let [first, gone, last] = [1u8, 2, 3].map(|value| world.create_buffer(vec![value]));
    let mut snapshot = world.snapshot()?;
    world.remove_buffer(gone);
    world.snapshot_into(&mut snapshot)?;
    let (save, checksum) = (world.save(Encoding::Binary)?, world.checksum()?);
    for is_loaded in [false, true] {
        world.remove_buffer(first);
        match is_loaded {
            true => _ = world.load(&save)?,
            false => world.restore(&snapshot)?,
        }
        assert_eq!(world.checksum()?, checksum);
        let buffers = world.resource_mut::<Buffers<u8>>().unwrap();
        assert!(buffers.iter().eq([(first, &[1][..]), (last, &[3])]));
        error_naming(buffers.get_many_mut([last, gone]), &["not in the world"]);
    }
    Ok(())
}

#[test]
fn commands_create_resize_and_remove_in_their_order() {
    let mut world = World::new();
    let mut commands = world.commands();
    let [kept, dropped] = [1u8, 2].map(|value| commands.create_buffer(vec![value]));
    commands.resize_buffer(kept, 3, 5);
    commands.remove_buffer(dropped);
    commands.resize_buffer(dropped, 3, 5);
    let immediate = world.create_buffer(vec![3u8]);
    assert_eq!(world.buffer(kept), None);
    error_naming(world.flush(), &["not in the world"]);
    let all = Vec::from_iter(world.resource::<Buffers<u8>>().unwrap().iter());
    assert_eq!(all, [(kept, &[1, 5, 5][..]), (immediate, &[3])]);
}

#[test]
fn an_impossible_length_is_an_error_and_loses_nothing() {
    let mut world = World::new();
    let grid = world.create_buffer(vec![1u32]);
    world.commands().resize_buffer(grid, usize::MAX, 0);
    error_naming(world.flush(), &["`u32`", &usize::MAX.to_string()]);
    assert_eq!(world.buffer(grid).unwrap(), [1]);
}

#[derive(System)]
#[system(parallel)]
#[resource(grids: &mut Buffers<u32>)]
struct Shift([Buffer<u32>; 2]);

impl Behavior for Shift {
    fn update(&mut self, cx: &mut Context<Self>) {
        let [from, to] = cx.res.grids.get_many_mut(self.0).unwrap();
        to[1..].copy_from_slice(&from[..from.len() - 1]);
        self.0.reverse();
    }
}

#[derive(System)]
#[system(parallel)]
#[resource(cells: &Buffers<Cell>)]
struct Count(Option<usize>);

impl Behavior for Count {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.0 = Some(cx.res.cells.iter().count());
    }
}

#[test]
fn a_system_declares_buffers_like_a_resource() {
    let mut world = World::new();
    let grids = [(); 2].map(|()| world.create_buffer(Vec::from_iter(0..1_000_000)));
    world.add_system(Shift(grids)).unwrap();
    world
        .add_system(Shift(grids).named("again").disabled())
        .unwrap();
    world.add_system(Count(None)).unwrap();
    world.tick().unwrap();
    world.tick().unwrap();
    assert_eq!(world.buffer(grids[0]).unwrap()[999_999], 999_997);
    assert_eq!(
        world.system::<Count>().unwrap().0,
        Some(0),
        "it runs with no buffer"
    );

    assert_eq!(world.why_not_together(Shift::id(), Count::id()), Ok(None));
    let reason = world.why_not_together(Shift::id(), "again").unwrap();
    assert!(reason.unwrap().contains("`Buffers<u32>`"));
}
