use ecs_core::{Component, Resource};

#[derive(Component)]
#[component(label = "Health")]
struct UnknownOption;

#[derive(Resource)]
#[resource(track)]
struct OptionOfAnotherDerive;

#[derive(Component)]
#[component(name = "One", name = "Two")]
struct NamedTwice;

#[derive(Component)]
#[component(name = "")]
struct EmptyName;

#[derive(Component)]
#[component(name = "Red\u{1b}[31m")]
struct ControlCharacter;

#[derive(Component)]
#[component(name = "Timer<{U}>")]
struct UnknownParameter<T>(T);

#[derive(Component)]
#[component(name = "Timer<{T>")]
struct OpenBrace<T>(T);

#[derive(Component)]
struct Borrows<'a>(&'a str);

fn main() {}
