use ecs_core::prelude::*;

#[derive(Resource)]
struct Score;

#[derive(System)]
#[system(priority = 1)]
struct UnknownOption;

#[derive(System)]
#[system(step = Update)]
struct UnknownStep;

#[derive(System)]
#[system(order = 1, order = 2)]
struct OrderedTwice;

#[derive(System)]
#[resource(&Score)]
struct UnnamedResource;

#[derive(System)]
#[resource(score: Score)]
struct OwnedResource;

#[derive(System)]
#[resource(score: &Score, score: &Score)]
struct SameName;

#[derive(System)]
#[resource(mine: &mut Score, yours: &Score)]
struct WrittenFirst;

#[derive(System)]
#[resource(mine: &Score)]
#[resource(yours: Option<&mut Score>)]
struct WrittenSecond;

#[derive(System)]
struct Borrows<'a>(&'a str);

#[derive(System)]
#[listen(u8, u8)]
struct ListensTwice;

impl Listen<u8> for ListensTwice {
    fn on(&mut self, _: &u8, _: &mut Context<Self>) {}
}

fn main() {}
