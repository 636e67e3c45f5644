use ecs_core::prelude::*;

#[derive(Component)]
struct A;

#[derive(Component)]
struct B;

#[derive(System)]
#[filter((&A, &B))]
struct NoName;

#[derive(System)]
#[filter(all: if A)]
struct NoFetch;

#[derive(System)]
#[filter(all: &A, &B)]
struct NoTuple;

#[derive(System)]
#[filter(all: &A where B)]
struct NoIf;

#[derive(System)]
#[filter(all: Entity if)]
struct EmptyCondition;

#[derive(System)]
#[filter(all: Entity if A && B)]
struct DoubledOperator;

#[derive(System)]
#[filter(all: Entity if &A)]
struct BorrowInCondition;

#[derive(System)]
#[filter(all: Entity if (A, B))]
struct CommaInCondition;

#[derive(System)]
#[filter(all: &A if B & !A)]
struct NeverMatches;

#[derive(System)]
#[filter(all: (&mut A, &mut A))]
struct WrittenTwice;

#[derive(System)]
#[filter(all: (&mut A, &B, Option<&A>))]
struct WrittenAndOptional;

#[derive(System)]
#[filter(all: &A)]
#[filter(all: &B)]
struct SameName;

#[derive(System)]
#[filter(split: &A)]
struct ReservedName;

#[derive(System)]
#[filter(all: &A, added = adopt)]
struct UnknownHook;

#[derive(System)]
#[filter(all: &A, enter = "adopt")]
struct HookIsText;

#[derive(System)]
#[filter(all: &A, exit = one, exit = two)]
struct HookTwice;

#[derive(System)]
#[filter(flock: (&mut A, ecs_core::Peek<&A>))]
struct PeeksAtWhatItWrites;

#[derive(System)]
#[filter(targets: &A, on = absorb)]
struct ListensForNothing;

fn main() {}
