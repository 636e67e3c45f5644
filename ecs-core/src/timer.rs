//! A timer that counts ticks.

use crate::time::Time;

/// Counts ticks up to a length, once or again and again. Keep one in a component or a resource, and call
/// [`tick`](Self::tick) each time that your system runs.
///
/// ```
/// use ecs_core::{Query, Time, Timer, prelude::*};
///
/// #[derive(Component)]
/// struct Gun { reload: Timer, shots: u32 }
///
/// fn fire(guns: Query<&mut Gun>, time: Time) {
///     for gun in guns {
///         if gun.reload.tick(time) {
///             gun.shots += 1;
///         }
///     }
/// }
///
/// let mut world = World::new();
/// world.add_system(fire)?;
/// let gun = world.spawn(Gun { reload: Timer::seconds(0.05).repeating(), shots: 0 });
/// world.update(0.1)?;
/// assert_eq!(world.get::<Gun>(gun).unwrap().shots, 2);
/// # Ok::<(), ecs_core::Error>(())
/// ```
///
/// A length in seconds lasts the nearest whole number of ticks, so a repeating timer never drifts. Every timer
/// lasts at least one tick, and the default is one that lasts just that.
///
/// In saves and aspect files it is written as `{ seconds = 1.5, repeating = true }` or `{ ticks = 90 }`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timer {
    // The length. At least one of the two is zero.
    pub(crate) seconds: f32,
    pub(crate) ticks: u32,
    pub(crate) repeating: bool,
    pub(crate) elapsed: u32,
    pub(crate) finished: bool,
}

impl Timer {
    /// One that finishes once, after this time. A time that is negative or NaN counts as zero.
    pub const fn seconds(seconds: f32) -> Self {
        let seconds = if seconds > 0.0 { seconds } else { 0.0 };
        Self {
            seconds,
            ..Self::ticks(0)
        }
    }

    /// One that finishes once, after this many ticks.
    pub const fn ticks(ticks: u32) -> Self {
        Self {
            seconds: 0.0,
            ticks,
            repeating: false,
            elapsed: 0,
            finished: false,
        }
    }

    /// The same, starting again each time that it finishes.
    #[must_use = "it returns a new timer"]
    pub const fn repeating(self) -> Self {
        Self {
            repeating: true,
            ..self
        }
    }

    /// Counts one tick, or in a step other than `Process` all that the frame has, so that the frame rate does
    /// not matter. Returns whether the timer has finished with this very call.
    #[inline]
    pub fn tick(&mut self, time: Time) -> bool {
        if self.finished && !self.repeating {
            return false;
        }
        let (ticks, length) = (time.frame_ticks.map_or(1, u32::from), self.length(time));
        self.elapsed = self.elapsed.saturating_add(ticks);
        self.finished = ticks > 0 && self.elapsed >= length;
        if self.finished {
            // Only this call's ticks carry over, also if the timer has been shortened.
            let beyond = (self.elapsed - length).min(ticks - 1);
            self.elapsed = match self.repeating {
                true => beyond % length,
                false => self.elapsed - beyond,
            };
        }
        self.finished
    }

    /// Whether it has finished. A repeating one has only until its next tick.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Starts it from the beginning.
    pub fn reset(&mut self) {
        (self.elapsed, self.finished) = (0, false);
    }

    /// How many ticks it lasts, at the world's tick rate.
    #[inline]
    pub fn length(&self, time: Time) -> u32 {
        let of_seconds = f64::from(self.seconds) / f64::from(time.tick_length) + 0.5;
        self.ticks.max(of_seconds as u32).max(1)
    }

    /// How many ticks it has counted since it last started.
    pub fn elapsed(&self) -> u32 {
        self.elapsed
    }

    /// How far it has got since it last started, from 0 to 1.
    pub fn fraction(&self, time: Time) -> f32 {
        (self.elapsed as f32 / self.length(time) as f32).min(1.0)
    }
}
