//! Calls on the world that concern many entities.

use ecs_core::prelude::*;

use crate::components::*;
use crate::play::Play;
use crate::trace::{Aspect, note, outcome};

/// An iterator whose size hint is `promised`, whatever it holds.
struct Promising<I> {
    items: I,
    promised: usize,
}

impl<I: Iterator> Iterator for Promising<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.items.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.promised, Some(self.promised))
    }
}

fn spawn_batch<B: Bundle>(
    play: &mut Play,
    count: usize,
    make: impl FnMut(u32) -> B,
) -> Vec<Entity> {
    let promised = play
        .dice
        .pick(&[count, count, count, 0, count / 2, count + 1, count + 70]);
    let items = (0..count as u32).map(make);
    play.world.spawn_batch(Promising { items, promised })
}

pub fn spawn(play: &mut Play, count: usize) {
    let (mut dice, parent) = (play.dice.fork(), play.any_entity());
    let spawned = match play.dice.below(14) {
        0 => spawn_batch(play, count, |_| ()),
        1 | 2 => spawn_batch(play, count, |row| (Quiet(row), Wide::new(row), Mark(()))),
        3 => spawn_batch(play, count, |row| (A(row), (B(row), Heat(row)))),
        4 => spawn_batch(play, count, |row| {
            (Owner::new(row), Tag(()), Extra::<29>::new(row))
        }),
        5 => spawn_batch(play, count, |row| {
            (Quiet(row), Extra::<28>::new(row), Quiet(row + 1))
        }),
        6 => spawn_batch(play, count, |row| {
            (
                dice.one_in(2).then_some(A(row)),
                dice.one_in(9).then_some((B(row), Wide::new(row))),
            )
        }),
        7 => spawn_batch(play, count, |_| Medley(dice.fork())),
        8 => spawn_batch(play, count, |row| {
            (Heat(row), (row % 16 == 0).then_some(ChildOf(parent)))
        }),
        _ => play.world.spawn_columns(count, |columns| {
            let entities = columns.entities().to_vec();
            note(Aspect::Ids, "Columns::entities", &entities);
            for _ in 0..dice.below(5) {
                match dice.below(9) {
                    0 | 1 => columns.insert(|row| A(row as u32)),
                    2 => columns.insert(|_| Quiet(dice.value())),
                    3 => columns.insert(|_| Tag(())),
                    4 => columns.insert(|_| Owner::new(dice.value())),
                    5 => columns.insert(|row| (B(row as u32), Heat(dice.value()))),
                    6 => columns.insert(|row| (row % 3 == 0).then_some(Mark(()))),
                    7 => columns.insert(|row| (row % 8 == 1).then(|| ChildOf(entities[row / 2]))),
                    _ => columns.insert(|_| dice.one_in(4).then(|| Medley(dice.fork()))),
                }
            }
        }),
    };
    note(Aspect::Ids, "spawn many", &spawned);
    play.recent.extend(spawned.last());
}

fn insert_column<B: Bundle>(play: &mut Play, mut make: impl FnMut(u32) -> B) {
    let (entities, first) = (play.some_entities(), play.dice.value());
    let mut rows = Vec::new();
    let result = play.world.insert_column(&entities, |row| {
        rows.push(row);
        make(first + row as u32)
    });
    outcome("insert_column", result);
    note(Aspect::Values, "insert_column", rows);
}

fn remove_column<T: Numbered>(play: &mut Play) {
    let entities = play.some_entities();
    play.world.remove_column(&entities, |entity, taken: T| {
        note(Aspect::Calls, "remove_column", (entity, taken.value()));
    });
}

pub fn act(play: &mut Play) {
    let mut dice = play.dice.fork();
    match play.dice.below(24) {
        0..=6 => {
            let count = dice.pick(&[0, 1, 5, 15, 16, 17, 63, 64, 65, 130, play.size / 8]);
            spawn(play, count);
        }
        7 => insert_column(play, A),
        8 => insert_column(play, Heat),
        9 => insert_column(play, Tag::new),
        10 => insert_column(play, Quiet),
        11 => insert_column(play, Owner::new),
        12 => insert_column(play, |value| {
            (B(value), (value % 3 == 0).then(|| Wide::new(value)))
        }),
        13 => insert_column(play, |_| Medley(dice.fork())),
        14 => remove_column::<A>(play),
        15 => remove_column::<Tag>(play),
        16 => remove_column::<Quiet>(play),
        17 => remove_column::<Owner>(play),
        18 => remove_column::<Heat>(play),
        19 => {
            for entity in play.some_entities() {
                outcome("despawn", play.world.despawn(entity));
            }
        }
        20 | 21 => {
            let entities = play.some_entities();
            play.world
                .apply(|commands| entities.iter().for_each(|&entity| commands.despawn(entity)));
        }
        22 => play.world.reserve::<(A, Wide)>(dice.below(300)),
        _ => play.world.shrink_to_fit(),
    }
}

pub fn clear(play: &mut Play) {
    play.world.clear();
    note(
        Aspect::Loops,
        "after clear",
        Vec::from_iter(play.world.query::<Entity>()),
    );
    spawn(play, 70);
}
