use super::mode::Stage;
use super::runner::{Call, Progress, Runner};
use super::table::{Body, Systems};
use crate::storage::Storage;
use crate::time::Time;
use crate::util::finally;
use crate::world::cascade::Limits;
use crate::world::commands::{Commands, Queue};
use crate::world::hooks::{Crossing, Transition};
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

impl<'w> Env<'w> {
    /// Runs an outermost callback, and then delivers the events that waited for its return. Returns
    /// whether it ran.
    #[inline(always)]
    pub fn run(&mut self, system: usize, call: Call<'_>) -> bool {
        let ran = self.invoke(system, call);
        self.deliver_waiting(system);
        ran
    }

    /// Like [`run`](Self::run), for `before_update` and then `update`.
    #[inline(always)]
    pub fn update(&mut self, system: usize) -> bool {
        let progress = self.with_runner(system, |runner, env| runner.update(system, env));
        self.deliver_waiting(system);
        match progress {
            Some(Progress::Skipped) => false,
            Some(Progress::Halfway) => self.run(system, Call::Update),
            Some(Progress::Done) | None => true,
        }
    }

    /// Like [`run`](Self::run), for some of the hooks that are due. Returns whether they ran.
    #[inline]
    pub fn run_hooks(&mut self, system: usize, crossing: &mut Crossing<'_>) -> bool {
        let ran = self.with_runner(system, |runner, env| {
            runner.run_hooks(system, crossing, env)
        });
        self.deliver_waiting(system);
        ran == Some(true)
    }

    #[inline(always)]
    fn deliver_waiting(&mut self, system: usize) {
        if self.has_events_waiting(system) {
            self.empty_inbox(system);
            self.deliver_sent();
        }
    }

    /// Runs one callback of a derived system, unless a resource is missing. Returns whether it ran.
    #[inline(always)]
    pub(in crate::world) fn invoke(&mut self, system: usize, call: Call<'_>) -> bool {
        self.with_runner(system, |runner, env| runner.call(&call, env.stage()))
            .unwrap_or(Ok(()))
            .map_err(|why| self.report_missing(system, call, why))
            .is_ok()
    }

    /// `None` if the system is a function, or is running.
    #[inline(always)]
    fn with_runner<R>(
        &mut self,
        system: usize,
        body: impl FnOnce(&mut dyn Runner, &mut Self) -> R,
    ) -> Option<R> {
        let Body::Derived(home) = &mut self.systems.slots[system].body else {
            return None;
        };
        // Out of its slot, the system is marked as running, and out of reach of the others.
        let runner = home.take();
        finally(
            &mut (self, runner),
            #[inline(always)]
            |(env, runner)| Some(body(runner.as_deref_mut()?, env)),
            #[inline(always)]
            |(env, runner)| {
                if let Some(runner) = runner.take()
                    && let Body::Derived(home) = &mut env.systems.slots[system].body
                {
                    // It is `None`, which the compiler cannot know.
                    std::mem::forget(home.replace(runner));
                }
            },
        )
    }

    #[inline(always)]
    pub(super) fn stage(&mut self) -> Stage<'_, 'w> {
        Stage {
            shared: self.shared,
            exclusive: Some(self),
        }
    }

    #[cold]
    pub(super) fn report_missing(&mut self, system: usize, call: Call<'_>, why: Unavailable) {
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
