use super::mode::Stage;
use super::runner::Call;
use super::table::{Body, Systems};
use crate::storage::Storage;
use crate::time::Time;
use crate::util::finally;
use crate::world::cascade::Limits;
use crate::world::commands::{Commands, Queue};
use crate::world::hooks::Transition;
use crate::world::input::Inputs;
use crate::world::local::Unavailable;
use crate::world::resources::Resources;

/// The parts of the world whose shape stays fixed while callbacks run.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'w> {
    pub storage: &'w Storage,
    pub resources: &'w Resources,
    pub inputs: &'w Inputs,
    pub time: &'w Time,
    pub limits: &'w Limits,
}

impl<'w> Shared<'w> {
    #[inline(always)]
    pub fn commands(self, queue: &'w mut Queue, author: &'w str) -> Commands<'w> {
        Commands {
            queue,
            storage: self.storage,
            resources: self.resources,
            author,
        }
    }
}

/// A world taken apart for running callbacks. It is made only from `&mut World` or `&mut Context`,
/// so its holder has every component and resource to itself.
pub(crate) struct Env<'w> {
    pub shared: Shared<'w>,
    pub systems: &'w mut Systems,
    pub queue: &'w mut Queue,
}

impl Env<'_> {
    /// Runs an outermost callback, and then delivers the events that waited for its return. Returns
    /// whether it ran.
    #[inline(always)]
    pub fn run(&mut self, system: usize, call: Call<'_>) -> bool {
        let ran = self.invoke(system, call);
        self.empty_inbox(system);
        self.deliver_sent();
        ran
    }

    /// Runs one callback of a derived system, unless a resource is missing. Returns whether it ran.
    #[inline(always)]
    pub(in crate::world) fn invoke(&mut self, system: usize, call: Call<'_>) -> bool {
        let Body::Derived(home) = &mut self.systems.slots[system].body else {
            return true;
        };
        // Out of its slot, the system is marked as running, and out of reach of the others.
        let runner = home.take();
        let outcome = finally(
            &mut (&mut *self, runner),
            |(env, runner)| {
                runner.as_mut().map_or(Ok(()), |runner| {
                    runner.call(
                        &call,
                        Stage {
                            shared: env.shared,
                            exclusive: Some(env),
                        },
                    )
                })
            },
            |(env, runner)| {
                if let Body::Derived(home) = &mut env.systems.slots[system].body {
                    std::mem::swap(home, runner);
                }
            },
        );
        outcome
            .map_err(|missing| self.report_missing(system, call, missing))
            .is_ok()
    }

    #[cold]
    fn report_missing(&mut self, system: usize, call: Call<'_>, why: Unavailable) {
        // These two are made up for, so that systems and resources can be added in any order.
        let put_off = matches!(
            call,
            Call::Init
                | Call::Hook {
                    transition: Transition::Enter,
                    ..
                }
        );
        let is_away = matches!(why, Unavailable::OnOtherThread(_));
        self.systems.stranded |= put_off && is_away;
        if !put_off || is_away {
            self.queue
                .errors
                .report(why.into_error(Some(&self.systems.slots[system].name)));
        }
    }
}
