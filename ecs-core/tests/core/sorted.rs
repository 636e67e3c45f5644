//! Loops in an order of the caller's choice.

use std::cmp::Reverse;

use ecs_core::prelude::*;

use crate::support::{A, B, Tag, assert_panics};

fn layered() -> World {
    let mut world = World::new();
    for (number, layer) in [2, 0, 1, 0, 2].into_iter().enumerate() {
        world.spawn((A(layer), B(number as i32)));
    }
    world.spawn((A(-1), B(-1), Tag));
    world
}

#[test]
fn rows_come_by_key_and_then_by_index() {
    let world = layered();
    let rows = world.query::<(&A, &B)>().when::<Not<Tag>>();
    let by_layer = rows.sorted_by_key(|(layer, _)| layer.0);
    assert_eq!(by_layer.len(), 5);
    assert!(by_layer.map(|(_, b)| b.0).eq([1, 3, 2, 0, 4]));
    let downwards = rows.sorted_by(|a, b| f64::from(b.0.0).total_cmp(&f64::from(a.0.0)));
    assert!(downwards.map(|(_, b)| b.0).eq([0, 4, 2, 1, 3]));
}

#[test]
fn a_loop_may_write_its_own_key() {
    let mut world = layered();
    let mut rows = world.query_mut::<&mut A>().unwrap();
    for (rank, layer) in (0..).zip(rows.sorted_by_key_mut(|layer| Reverse(layer.0))) {
        layer.0 = rank;
    }
    assert!(rows.iter().map(|it| it.0).eq([0, 3, 2, 4, 1, 5]));
}

#[test]
fn loops_nest_and_leave_nothing_behind() {
    let world = layered();
    let rows = world.query::<&B>();
    assert_panics(|| rows.sorted_by_key(|b| 1 / (b.0 - 3)).count());
    let mut pairs = 0;
    for outer in rows.sorted_by_key(|b| b.0).take(2) {
        assert!(rows.sorted_by_key(|b| -b.0).map(|b| b.0).eq((-1..5).rev()));
        pairs += outer.0;
    }
    assert_eq!(pairs, -1);
}
