use ecs_core::State;

#[derive(State, Clone, Copy)]
struct NoEnum;

#[derive(State, Clone, Copy)]
enum HasFields {
    Level(u8),
}

#[derive(State, Clone, Copy)]
enum Empty {}

#[derive(State, Clone, Copy)]
#[state(save)]
enum WrongOptions {
    #[state(name = "Title")]
    Menu,
    #[state(alias = "Menu")]
    Playing,
}

fn main() {}
