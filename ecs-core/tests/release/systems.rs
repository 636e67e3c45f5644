//! The systems that every play has. None of them has hooks.

use ecs_core::prelude::*;
use ecs_core::{Buffers, ParallelCommands, Result, RuntimeFilter, RuntimeSystem};
use serde::{Deserialize, Serialize};

use crate::commands::react;
use crate::components::*;
use crate::dice::mix;
use crate::single;
use crate::trace::{Aspect, note};

/// The names of those that may be switched off.
pub const SWITCHED: [&str; 6] = ["early", "late", "view", "first ear", "second ear", "stir"];

pub fn add_to(world: &mut World) -> Result {
    let aging = RuntimeFilter::new("aging", "Age & !Mark").each(|entity, cx| {
        let ticks: u32 = cx.pools.get_field(entity, "Age", "ticks")?.to()?;
        note(Aspect::Loops, "aging", (entity, ticks));
        cx.pools.set_field(entity, "Age", "ticks", ticks + 1)
    });
    let systems = [
        Changes(0).with_order(5).named("early"),
        Changes(1).with_order(90).named("late"),
        Changes(2).in_step(Step::Render).named("view"),
        Ear(2).with_order(60).named("third ear"),
        Ear(0).with_order(15).named("first ear"),
        Ear(1).with_order(15).named("second ear"),
        Life { presses: 0 }.with_order(35),
        Stir.with_order(40).named("stir"),
        Breed.with_order(40),
        Cool.with_order(42),
        RuntimeSystem::new("aging").filter(aging).into_config(),
        meddle.with_order(80).named("meddle"),
    ];
    systems
        .into_iter()
        .try_for_each(|system| world.add_system(system).map(drop))
}

#[derive(System)]
#[system(config)]
#[filter(added: Entity if Added<Heat>)]
#[filter(written: Entity if Changed<Heat> & !Added<Heat>)]
#[filter(quiet: Entity if Added<Quiet> | Changed<Quiet> & Mark)]
#[on_change(Heat => changed)]
struct Changes(u32);

impl Changes {
    fn changed(&mut self, entity: Entity, cx: &mut Context<Self>) {
        note(Aspect::Changes, "on_change", (self.0, entity));
        // One of them writes, which the others see and it does not.
        if self.0 == 1 && entity.index().is_multiple_of(7) {
            cx.pools.get_mut::<Heat>(entity).unwrap().0 += 1;
        }
    }
}

impl Behavior for Changes {
    fn update(&mut self, cx: &mut Context<Self>) {
        note(
            Aspect::Calls,
            "update",
            (self.0, cx.time.tick, cx.time.replaying),
        );
        note(Aspect::Changes, "added", Vec::from_iter(cx.pools.added()));
        note(
            Aspect::Changes,
            "written",
            Vec::from_iter(cx.pools.written()),
        );
        note(Aspect::Changes, "quiet", Vec::from_iter(cx.pools.quiet()));
    }

    fn on_enabled(&mut self, _: &mut Context<Self>) {
        note(Aspect::Calls, "on_enabled", self.0);
    }

    fn on_disabled(&mut self, _: &mut Context<Self>) {
        note(Aspect::Calls, "on_disabled", self.0);
    }
}

#[derive(System)]
#[system(config)]
#[listen(Ping, Pong)]
#[resource(fate: &mut Fate)]
struct Ear(u32);

impl Ear {
    fn hear(&self, label: &str, entity: Entity, echoes: u32, cx: &mut Context<Self>) {
        let seen = (
            cx.pools.get(entity).map(A::value),
            cx.commands.is_alive(entity),
        );
        note(Aspect::Events, label, (self.0, entity, echoes, seen));
        react(&mut cx.commands, &mut cx.res.fate, entity);
        let Some(echoes) = echoes.checked_sub(1) else {
            return;
        };
        match cx.res.fate.dice.below(7) {
            0 => cx.emit(Ping(entity, echoes)),
            1 => cx.emit(Pong(entity, echoes)),
            2 => cx.commands.send(Ping(entity, echoes)),
            3 => {
                cx.commands.send(Pong(entity, echoes));
                cx.emit(Ping(entity, 0));
            }
            _ => {}
        }
        note(Aspect::Events, "returns", self.0);
    }
}

impl Behavior for Ear {}

impl Listen<Ping> for Ear {
    fn on(&mut self, &Ping(entity, echoes): &Ping, cx: &mut Context<Self>) {
        self.hear("ping", entity, echoes, cx);
    }
}

impl Listen<Pong> for Ear {
    fn on(&mut self, &Pong(entity, echoes): &Pong, cx: &mut Context<Self>) {
        self.hear("pong", entity, echoes, cx);
    }
}

#[derive(System, Clone, Serialize, Deserialize)]
#[system(save)]
#[filter(living: (Entity, &mut B, Option<&mut Heat>) if !Mark)]
#[resource(fate: &mut Fate, trails: &mut Buffers<u32>)]
struct Life {
    presses: u32,
}

impl Behavior for Life {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.fate.fuel = 20;
        for &Press(value) in cx.inputs.get() {
            self.presses += 1;
            let pressed = cx.commands.spawn((B(value), Heat(self.presses)));
            note(Aspect::Ids, "pressed", (pressed, value));
            cx.emit(Pong(pressed, 1));
        }
        let mut visited = Vec::new();
        for (entity, b, heat) in cx.pools.living() {
            visited.push(entity);
            b.0 += 1;
            match (b.0 % 16, heat) {
                (0, _) => react(&mut cx.commands, &mut cx.res.fate, entity),
                (1, Some(mut heat)) => heat.0 += 1,
                _ => {}
            }
        }
        let first_trail = cx.res.trails.iter().map(|(trail, _)| trail).next();
        if let Some(trail) = first_trail {
            cx.res
                .trails
                .get_mut(trail)
                .unwrap()
                .push(visited.len() as u32);
        }
        note(Aspect::Loops, "living", visited);
    }
}

/// May run on any thread, so it notes only through the commands.
pub fn queue_in_parallel(commands: &mut ParallelCommands, entity: Entity, value: u32) {
    match mix(entity.to_bits(), value.into()) % 48 {
        0 => commands.despawn(entity),
        1 => commands.remove::<Tag>(entity),
        2 => commands.insert(entity, (Tag(()), Heat(value))),
        3 => {
            let child = commands.spawn((A(value), B(value)));
            commands.set_parent(child, entity);
            commands.with(child, |_, child| note(Aspect::Ids, "placeholder", child));
        }
        4 => {
            let fleeting = commands.spawn(Quiet(value));
            commands.insert(fleeting, B(value));
            commands.despawn(fleeting);
        }
        5 if value.is_multiple_of(4) => commands.send(Ping(entity, 0)),
        6 if value.is_multiple_of(4) => {
            commands.defer(move |_| note(Aspect::Calls, "deferred", entity))
        }
        7 => commands.queue(move |_| note(Aspect::Loops, "in parallel", entity)),
        _ => {}
    }
}

#[derive(System)]
#[system(parallel)]
#[filter(rows: (Entity, &mut A))]
struct Stir;

impl Behavior for Stir {
    fn update(&mut self, cx: &mut Context<Self>) {
        let recorded = cx.pools.rows().par_for_each_with(|(entity, a), commands| {
            a.0 += 1;
            queue_in_parallel(commands, entity, a.0);
        });
        cx.commands.append(recorded);
    }
}

/// Runs beside `Stir`.
#[derive(System)]
#[system(parallel)]
#[filter(rows: (Entity, &mut B) if Heat)]
struct Breed;

impl Behavior for Breed {
    fn update(&mut self, cx: &mut Context<Self>) {
        for (entity, b) in cx.pools.rows() {
            b.0 += 2;
            queue_in_parallel(&mut cx.commands, entity, b.0);
        }
    }
}

/// Waits for `Stir`.
#[derive(System)]
#[system(parallel)]
#[filter(rows: (&A, &mut Heat))]
struct Cool;

impl Behavior for Cool {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.rows().par_for_each(|(a, mut heat)| {
            if a.0.is_multiple_of(5) {
                heat.0 /= 2;
            }
        });
    }
}

fn meddle(world: &mut World) {
    let fate = world.resource_mut::<Fate>().unwrap();
    let (mut dice, last) = (fate.dice.fork(), fate.last);
    single::change(world, &mut dice, last, last);
}
