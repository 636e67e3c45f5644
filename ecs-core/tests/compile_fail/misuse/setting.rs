// What the cases have in common.

use ecs_core::prelude::*;

#[derive(Component)]
struct A(u32);

#[derive(Component)]
struct B(u32);

#[derive(Component)]
struct Player;

#[derive(Resource)]
struct Score(u32);

#[derive(Resource)]
struct Bonus(u32);

#[derive(System)]
#[filter(writers: &mut A)]
#[filter(readers: &A)]
#[filter(players: &mut A if Player)]
#[filter(foes: &mut A if !Player)]
#[filter(maybe: (&B, Option<&A>))]
#[filter(unrelated: &B)]
#[resource(score: &mut Score, bonus: Option<&mut Bonus>)]
struct Game;

#[derive(System)]
#[resource(score: &Score)]
struct Viewer;

fn both<T, U>(_: T, _: U) {}
