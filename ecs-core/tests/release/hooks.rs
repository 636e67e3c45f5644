//! Systems with hooks. The world takes other routes depending on what they watch.

use ecs_core::prelude::*;
use ecs_core::{Hook, RuntimeFilter, RuntimeSystem, SystemConfig, Transition};

use crate::commands::react;
use crate::components::*;
use crate::trace::{Aspect, note};

/// Each has the systems of those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Hooks {
    None,
    Plain,
    /// An insertion can cause an exit, and a removal an enter.
    Negated,
    /// Even an entity with no components matches.
    All,
}

impl Hooks {
    pub fn name(self) -> &'static str {
        ["none", "plain", "negated", "all"][self as usize]
    }

    /// Not in running order, and with ties.
    pub fn systems(self) -> Vec<(&'static str, SystemConfig)> {
        let systems = [
            (Self::Plain, "screen", Screen.into_config()),
            (Self::Plain, "several", Several.with_order(30)),
            (Self::Plain, "one", One.with_order(20)),
            (Self::Plain, "scoring", Scoring.with_order(30)),
            (Self::Plain, "threaded", Threaded.with_order(41)),
            (Self::Plain, "aged", scripted("Age & B").with_order(25)),
            (Self::Negated, "negating", Negating.with_order(20)),
            (
                Self::Negated,
                "ageless",
                scripted("Heat & !Age").with_order(70),
            ),
            (Self::All, "everything", Everything.with_order(10)),
        ];
        let wanted = systems.into_iter().filter(|&(least, ..)| least <= self);
        wanted
            .map(|(_, name, system)| (name, system.named(name)))
            .collect()
    }
}

/// Hooks that note what they can see, and may queue more.
macro_rules! hooks {
    ($System:ident: $($hook:ident)*) => {
        impl $System {$(
            fn $hook(&mut self, entity: Entity, cx: &mut Context<Self>) {
                let stored = (cx.pools.get(entity).map(A::value), cx.pools.has::<Tag>(entity));
                let foreseen = (cx.commands.is_alive(entity), cx.commands.will_have::<A>(entity));
                let links = (cx.hierarchy.parent(entity), cx.keys.of(entity));
                note(Aspect::Hooks, stringify!($hook), (entity, stored, foreseen, links));
                react(&mut cx.commands, &mut cx.res.fate, entity);
                if cx.res.fate.fuel % 8 == 1 {
                    cx.res.fate.fuel -= 1;
                    cx.emit(Ping(entity, 1));
                }
            }
        )*}
    };
}

#[derive(System)]
#[filter(a: &A, enter = a_in, exit = a_out)]
#[resource(fate: &mut Fate)]
struct One;

hooks!(One: a_in a_out);

impl Behavior for One {}

#[derive(System)]
#[filter(both: Entity if A & B, enter = both_in, exit = both_out)]
#[filter(either: Entity if B | Tag, enter = either_in, exit = either_out)]
#[filter(hot: Entity if Heat & A, enter = hot_in)]
#[filter(owning: &Owner, exit = owning_out)]
#[filter(last: &Extra<29>, enter = last_in, exit = last_out)]
#[resource(fate: &mut Fate)]
struct Several;

hooks!(Several: both_in both_out either_in either_out hot_in owning_out last_in last_out);

impl Behavior for Several {
    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {
        let filters = Vec::from_iter(hooks.iter().map(Hook::filter));
        note(
            Aspect::Hooks,
            "order_hooks",
            (entity, transition == Transition::Enter, filters),
        );
        hooks.rotate_left(entity.index() as usize % hooks.len());
    }
}

#[derive(System)]
#[filter(untagged: &A if !Tag, enter = untagged_in, exit = untagged_out)]
#[filter(partial: &Heat if !(A & B), enter = partial_in, exit = partial_out)]
#[filter(lone: &B if !(Owner | Heat), enter = lone_in, exit = lone_out)]
#[resource(fate: &mut Fate)]
struct Negating;

hooks!(Negating: untagged_in untagged_out partial_in partial_out lone_in lone_out);

impl Behavior for Negating {}

#[derive(System)]
#[filter(any: Entity, enter = any_in, exit = any_out)]
#[filter(bare: Entity if !A & !B, enter = bare_in, exit = bare_out)]
#[resource(fate: &mut Fate)]
struct Everything;

hooks!(Everything: any_in any_out bare_in bare_out);

impl Behavior for Everything {}

/// While there is no `Score`, its enters wait and its exits are skipped.
#[derive(System)]
#[filter(scored: Entity if Tag & B, enter = scored_in, exit = scored_out)]
#[resource(fate: &mut Fate, score: &Score)]
struct Scoring;

hooks!(Scoring: scored_in scored_out);

impl Behavior for Scoring {
    fn init(&mut self, cx: &mut Context<Self>) {
        note(Aspect::Calls, "init", cx.res.score.0);
    }
}

/// Its hooks queue through `ParallelCommands`.
#[derive(System)]
#[system(parallel)]
#[filter(warm: Entity if Heat & Tag, enter = warm_in, exit = warm_out)]
struct Threaded;

impl Threaded {
    fn warm_in(&mut self, entity: Entity, cx: &mut Context<Self>) {
        note(Aspect::Hooks, "warm_in", entity);
        cx.commands.insert(entity, Mark(()));
    }

    fn warm_out(&mut self, entity: Entity, cx: &mut Context<Self>) {
        note(Aspect::Hooks, "warm_out", entity);
        cx.commands.remove::<Mark>(entity);
    }
}

impl Behavior for Threaded {}

/// A view, whose hooks run in a restore too.
#[derive(System)]
#[system(step = Render)]
#[filter(shown: Entity if B, enter = show, exit = hide)]
struct Screen;

impl Screen {
    fn show(&mut self, entity: Entity, cx: &mut Context<Self>) {
        note(
            Aspect::Hooks,
            "show",
            (entity, cx.pools.has::<Sprite>(entity)),
        );
        cx.commands.insert(entity, Sprite);
    }

    fn hide(&mut self, entity: Entity, cx: &mut Context<Self>) {
        note(
            Aspect::Hooks,
            "hide",
            (entity, cx.pools.has::<Sprite>(entity)),
        );
        cx.commands.remove::<Sprite>(entity);
    }
}

impl Behavior for Screen {}

fn scripted(filter: &'static str) -> SystemConfig {
    let hook = move |is_enter| {
        move |entity, cx: &mut Context<RuntimeSystem>| {
            note(
                Aspect::Hooks,
                filter,
                (entity, is_enter, cx.pools.has_by_name(entity, "Age")),
            );
            react(&mut cx.commands, cx.res.get_mut().unwrap(), entity);
            Ok(())
        }
    };
    let filter = RuntimeFilter::new("watched", filter)
        .enter(hook(true))
        .exit(hook(false));
    RuntimeSystem::new("scripted").filter(filter).stateless()
}
