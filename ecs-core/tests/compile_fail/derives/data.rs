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

#[derive(ecs_core::Relation)]
#[relation(symmetric, acyclic)]
struct NoWayBack;

#[derive(ecs_core::Relation)]
#[relation(transient, despawn_targets)]
struct ViewThatKills;

#[derive(ecs_core::Relation)]
#[relation(exclusive)]
struct UnknownRule;

#[derive(ecs_core::Bundle)]
enum OneOfSeveral {}

fn main() {}
