//! The steps of a frame, and the clock that decides how many ticks it has.

use crate::error::{Error, Origin, Result, in_range};
use crate::owner::Owner;

/// The part of a frame in which a system runs. The variants are in running order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Once, before the ticks: read devices and queue input.
    ProcessIn,
    /// The simulation. It runs once per tick, at a fixed rate: zero or more times in a frame.
    #[default]
    Process,
    /// Once, after the ticks: react to what they did.
    ProcessOut,
    /// Once: interpolate, and place things for drawing.
    Transform,
    /// Once, last: draw.
    Render,
}

/// The time as a system sees it. Durations are in seconds.
///
/// A simulation that must not depend on the frame rate reads only `delta`, `tick_length`,
/// `process_time` and `tick`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Time {
    /// What this step covers: the fixed length of a tick in [`Step::Process`], and otherwise the
    /// frame's duration, scaled, and zero while paused.
    pub delta: f32,
    /// The frame's duration as the host gave it, for what goes on during a pause.
    pub real_delta: f32,
    /// The sum of the scaled frame durations.
    pub frame_time: f64,
    /// The sum of the ticks' lengths, the current one included.
    pub process_time: f64,
    /// The number of the current or latest tick. The first is 1.
    pub tick: u64,
    /// How far the frame is past the latest tick, in `0..=1`. Draw the previous tick's state at 0
    /// and the latest one's at 1.
    pub alpha: f32,
    /// The fixed length of a tick, in every step.
    pub tick_length: f32,
    /// Whether the clock is paused.
    pub paused: bool,
    /// Whether this tick has run before, and is being replayed by the history or the sync test. A
    /// listener that plays a sound can skip it then. The simulation must not look at it.
    pub replaying: bool,
    /// The ticks that are due in the frame. `None` within a tick, and before the first frame.
    pub(crate) frame_ticks: Option<u16>,
}

/// Turns frame durations into ticks. See [`World::clock_mut`](crate::World::clock_mut).
///
/// ```
/// let mut world = ecs_core::World::new();
/// world.clock_mut().set_tick_rate(32.0)?;
/// world.clock_mut().set_time_scale(0.5)?;
/// world.update(0.25)?;
/// assert_eq!(world.time().tick, 4);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clock {
    time: Time,
    frame_delta: f32,
    frame_ticks: Option<u16>,
    tick_rate: f64,
    time_scale: f64,
    max_catch_up: f64,
    pause_at: Option<u64>,
    tick_requested: bool,
    /// The fraction of a tick that has passed and not been simulated.
    backlog: f64,
}

const DEFAULT_TICK_RATE: f64 = 60.0;

impl Default for Clock {
    fn default() -> Self {
        Self {
            time: Time {
                tick_length: DEFAULT_TICK_RATE.recip() as f32,
                ..Time::default()
            },
            frame_delta: 0.0,
            frame_ticks: None,
            tick_rate: DEFAULT_TICK_RATE,
            time_scale: 1.0,
            max_catch_up: 0.25,
            pause_at: None,
            tick_requested: false,
            backlog: 0.0,
        }
    }
}

/// In ticks. Without it, sixty frames of `1.0f32 / 60.0` could round to 59 ticks or 61.
const ROUNDING_TOLERANCE: f64 = 1e-5;

impl Clock {
    /// Ticks per second of game time. The default is 60.
    pub fn tick_rate(&self) -> f64 {
        self.tick_rate
    }

    /// Sets the [tick rate](Self::tick_rate).
    ///
    /// # Errors
    /// Unless it is from 0.001 to 100,000.
    pub fn set_tick_rate(&mut self, hertz: f64) -> Result {
        self.tick_rate = in_range("tick rate", hertz, 0.001, 100_000.0)?;
        self.time.tick_length = hertz.recip() as f32;
        Ok(())
    }

    /// Seconds of game time per real second. It changes how often ticks run, not how long they are.
    pub fn time_scale(&self) -> f64 {
        self.time_scale
    }

    /// Sets the [time scale](Self::time_scale).
    ///
    /// # Errors
    /// Unless it is from 0 to 1,000.
    pub fn set_time_scale(&mut self, scale: f64) -> Result {
        self.time_scale = in_range("time scale", scale, 0.0, 1000.0)?;
        Ok(())
    }

    /// The most real time that one frame makes up for, in seconds. After a longer stall, the excess
    /// is dropped. The default is 0.25, and a frame may always run one tick.
    pub fn max_catch_up(&self) -> f64 {
        self.max_catch_up
    }

    /// Sets the [catch-up limit](Self::max_catch_up).
    ///
    /// # Errors
    /// Unless it is from 0 to 3,600.
    pub fn set_max_catch_up(&mut self, seconds: f64) -> Result {
        self.max_catch_up = in_range("catch-up limit", seconds, 0.0, 3600.0)?;
        Ok(())
    }

    /// Whether frames run without ticks.
    pub fn is_paused(&self) -> bool {
        self.time.paused
    }

    /// Pauses or resumes. A pause takes hold before the next tick, even within a frame.
    pub fn set_paused(&mut self, paused: bool) {
        self.time.paused = paused;
    }

    /// Pauses once tick number `tick` has run, or at once if it already has. It replaces an
    /// earlier request, and holds only once.
    pub fn pause_at(&mut self, tick: u64) {
        self.pause_at = Some(tick);
        self.pause_if_due();
    }

    /// Makes sure that a tick runs, even while paused: in this frame, or in the next if this one is
    /// past [`Step::Process`]. Any new tick fulfils all requests so far.
    pub fn request_tick(&mut self) {
        self.tick_requested = true;
    }

    pub(crate) fn time(&self) -> &Time {
        &self.time
    }

    pub(crate) fn is_tick_requested(&self) -> bool {
        self.tick_requested
    }

    pub(crate) fn set_replaying(&mut self, replaying: bool) {
        self.time.replaying = replaying;
    }

    fn pause_if_due(&mut self) {
        let due = self.pause_at.take_if(|tick| *tick <= self.time.tick);
        self.time.paused |= due.is_some();
    }

    /// Begins a frame, and returns the number of ticks due in it.
    pub(crate) fn advance(&mut self, delta: f64) -> Result<u32> {
        if !(0.0..f64::INFINITY).contains(&delta) {
            return Err(Error::InvalidDelta {
                delta,
                origin: Origin::NONE,
            });
        }
        // The cap keeps the products that follow finite.
        let delta = delta.min(1e30);
        let scaled = if self.time.paused {
            0.0
        } else {
            delta * self.time_scale
        };

        let mut backlog = self.backlog + scaled * self.tick_rate;
        if backlog > 0.5 && scaled > 0.0 && (backlog - backlog.round()).abs() < ROUNDING_TOLERANCE {
            backlog = backlog.round();
        }
        self.backlog = backlog.fract();

        self.frame_delta = scaled as f32;
        self.time.delta = self.frame_delta;
        self.time.real_delta = delta as f32;
        self.time.frame_time += scaled;
        self.time.alpha = self.backlog as f32;

        let catch_up = self.max_catch_up * self.time_scale * self.tick_rate;
        let cap = catch_up.ceil().max(1.0);
        let ticks = (backlog.min(cap) as u32).max(self.tick_requested.into());
        self.frame_ticks = Some(ticks.try_into().unwrap_or(u16::MAX));
        self.time.frame_ticks = self.frame_ticks;
        Ok(ticks)
    }

    /// Takes the simulation's time from `saved`, and with `pace` also how frames become ticks.
    pub(crate) fn restore(&mut self, saved: &Self, pace: bool) {
        if pace {
            *self = Self {
                pause_at: self.pause_at,
                tick_requested: self.tick_requested,
                ..saved.clone()
            };
        }
        self.time.tick = saved.time.tick;
        self.time.process_time = saved.time.process_time;
        self.time.tick_length = saved.time.tick_length;
        self.tick_rate = saved.tick_rate;
        self.pause_if_due();
    }

    /// Undoes what replayed ticks have done to the pace, which was that of `before`.
    pub(crate) fn keep_pace(&mut self, before: &Self) {
        let replayed = std::mem::replace(self, before.clone());
        self.restore(&replayed, false);
    }

    pub(crate) fn set_tick(&mut self, tick: u64) -> Result {
        let ticks = in_range("tick number", tick as f64, 0.0, MAX_COUNTER)?;
        (self.time.tick, self.time.process_time) = (tick, ticks / self.tick_rate);
        self.pause_if_due();
        Ok(())
    }

    pub(crate) fn begin_tick(&mut self) {
        self.tick_requested &= self.time.replaying;
        self.time.tick += 1;
        self.time.process_time += self.tick_rate.recip();
        self.time.delta = self.time.tick_length;
        self.time.frame_ticks = None;
    }

    pub(crate) fn end_tick(&mut self) {
        self.time.delta = self.frame_delta;
        self.time.frame_ticks = self.frame_ticks;
        self.pause_if_due();
    }

    pub(crate) fn from_contents(saved: &ClockContents) -> Result<Self> {
        let mut clock = Clock::default();
        clock.set_tick_rate(saved.tick_rate)?;
        clock.set_time_scale(saved.time_scale)?;
        clock.set_max_catch_up(saved.max_catch_up)?;
        clock.set_paused(saved.paused);
        in_range("tick number", saved.tick as f64, 0.0, MAX_COUNTER)?;
        clock.backlog = in_range("backlog", saved.backlog, 0.0, 1.0)?;
        clock.time.tick = saved.tick;
        clock.time.alpha = saved.backlog as f32;
        clock.time.process_time = in_range("process time", saved.process_time, 0.0, 1e60)?;
        clock.time.frame_time = in_range("frame time", saved.frame_time, 0.0, 1e60)?;
        Ok(clock)
    }
}

/// What a save keeps of the clock.
#[derive(Default)]
pub(crate) struct ClockContents {
    pub tick: u64,
    pub process_time: f64,
    pub frame_time: f64,
    pub backlog: f64,
    pub tick_rate: f64,
    pub time_scale: f64,
    pub max_catch_up: f64,
    pub paused: bool,
}

impl Owner for Clock {
    type Contents<'a> = ClockContents;

    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn contents(&self) -> ClockContents {
        let Self {
            time,
            tick_rate,
            time_scale,
            max_catch_up,
            backlog,
            // These belong to the running frame, or to the host.
            frame_delta: _,
            frame_ticks: _,
            pause_at: _,
            tick_requested: _,
        } = *self;
        ClockContents {
            tick: time.tick,
            process_time: time.process_time,
            frame_time: time.frame_time,
            paused: time.paused,
            backlog,
            tick_rate,
            time_scale,
            max_catch_up,
        }
    }
}

/// Far beyond any real count, and far from overflow.
pub(crate) const MAX_COUNTER: f64 = (1u64 << 60) as f64;
