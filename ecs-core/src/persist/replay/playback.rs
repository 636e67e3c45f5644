//! Playing a replay in a world.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::input::{MAX_INPUT_BYTES, unpack};
use super::records::{self, Checksum, bad_replay};
use super::timeline::Timeline;
use crate::error::{Error, Origin, ReplayFault, Result};
use crate::owner::Owner;
use crate::persist::format::Save;
use crate::time::Step;
use crate::world::World;

type OnSetup = Box<dyn FnMut(&mut World, &[u8]) -> Result + Send + Sync>;

/// A run that [`World::record`] has written, and how far it has been played.
///
/// ```
/// use ecs_core::{Input, Recorder, Replay, World};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Input, Clone, Serialize, Deserialize)]
/// #[input(save)]
/// struct Fire;
///
/// fn game() -> ecs_core::Result<World> {
///     let mut world = World::new();
///     world.register_input::<Fire>();
///     world.add_system(|world: &mut World| {
///         world.spawn_batch(vec![(); world.inputs().get::<Fire>().len()]);
///     })?;
///     Ok(world)
/// }
///
/// # let path = std::env::temp_dir().join(format!("ecs-{}.replay", std::process::id()));
/// let mut world = game()?;
/// world.record(Recorder::to_file(&path))?;
/// world.queue_input(Fire);
/// world.update(0.1)?;
/// world.finish_recording()?;
///
/// let (mut replay, mut later) = (Replay::read(&path)?, game()?);
/// replay.play_to(&mut later, *replay.ticks().end())?;
/// assert_eq!((later.time().tick, later.len()), (6, 1));
/// # std::fs::remove_file(path).unwrap();
/// # Ok::<(), ecs_core::Error>(())
/// ```
///
/// The world must be able to [load](World::load) the game's saves, and must know its
/// [input types](World::register_input). Its own waiting input is dropped. Its pause and time scale
/// stay as they are, whatever the recorded ticks ask of the clock.
pub struct Replay {
    timeline: Timeline,
    path: Option<PathBuf>,
    on_setup: Option<OnSetup>,
    position: Option<Position>,
}

/// Where the world was left.
#[derive(Clone, Copy)]
struct Position {
    segment: usize,
    tick: u64,
    checked_tick: u64,
}

impl Replay {
    /// The newest version of the file format.
    pub const FORMAT: u32 = records::FORMAT;
    /// The most bytes in a replay: 1 GiB.
    pub const MAX_BYTES: usize = records::MAX_BYTES;
    /// The most bytes in the input of one tick, counting the names of its fields: 1 MiB.
    pub const MAX_INPUT_BYTES: usize = MAX_INPUT_BYTES;

    /// Reads a file, which may have been [cut short](Self::is_finished) or still be growing.
    ///
    /// # Errors
    /// If it cannot be read, and as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let replay = read_file(path).and_then(Self::from_bytes);
        let mut replay = replay.map_err(|error| in_file(Some(path), error))?;
        replay.path = Some(path.into());
        Ok(replay)
    }

    /// Reads what a recording has written.
    ///
    /// # Errors
    /// [`Error::BadReplay`] if it is damaged, too large, of a newer format, or ends within its first
    /// save.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Ok(Self {
            timeline: Timeline::read(bytes.into())?,
            path: None,
            on_setup: None,
            position: None,
        })
    }

    /// From the tick of its first save to its last tick.
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.timeline.segments[0].start..=self.timeline.last().end()
    }

    /// The ticks at which it loads a state that the host made, the first save included. A jump to a
    /// later tick leaves a gap in [`ticks`](Self::ticks).
    pub fn jumps(&self) -> impl Iterator<Item = u64> {
        let segments = self.timeline.segments.iter();
        segments.filter(|it| it.is_jump).map(|it| it.start)
    }

    /// Whether the recording was [finished](World::finish_recording). One that was cut short plays up
    /// to the last tick that is whole.
    pub fn is_finished(&self) -> bool {
        self.timeline.is_finished
    }

    /// The last tick that has a checksum. Only a replay that was cut short has ticks after it.
    pub fn last_checked_tick(&self) -> u64 {
        self.timeline.last().last_checked_tick()
    }

    /// The [setup](crate::Recorder::with_setup) of its first tick.
    pub fn setup(&self) -> &[u8] {
        self.timeline.setup(&self.timeline.segments[0])
    }

    /// Has `prepare` called with the recorded setup before a save is loaded: at the start, in each
    /// seek, and wherever the setup was [replaced](crate::Recording::set_setup).
    #[must_use]
    pub fn on_setup(
        mut self,
        prepare: impl FnMut(&mut World, &[u8]) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.on_setup = Some(Box::new(prepare));
        self
    }

    /// Puts the world into the state after this tick: loads the last save before it, and plays on from
    /// there. For a tick in a [gap](Self::jumps), it stops where the gap begins.
    ///
    /// # Errors
    /// As for [`play_to`](Self::play_to).
    pub fn seek(&mut self, world: &mut World, tick: u64) -> Result {
        self.require(tick)?;
        self.position = None;
        let segment = self.timeline.find(tick);
        self.load(world, segment)?;
        self.run_to(world, tick.min(self.timeline.segments[segment].end()))
    }

    /// Runs every tick up to this one, and compares each checksum on the way. It goes on from where it
    /// left the world, and at first from the start. For a tick in a gap, it goes on to the end of the
    /// gap. To go back, it [seeks](Self::seek).
    ///
    /// # Errors
    /// [`Error::ReplayDiffers`] names the first stretch of ticks that came out differently. The world
    /// is then at the end of that stretch, and another call plays on. Also if the tick is not among
    /// the [`ticks`](Self::ticks), if a save or an input does not fit the world, and whatever a tick
    /// reports.
    pub fn play_to(&mut self, world: &mut World, tick: u64) -> Result {
        self.require(tick)?;
        if self.position.is_some() && tick < world.time().tick {
            return self.seek(world, tick);
        }
        self.resume(world)?;
        self.run_to(world, tick)
    }

    /// Takes the place of [`World::update`]: runs a frame whose ticks are the next of the replay. After
    /// the last one, it pauses the clock.
    ///
    /// # Errors
    /// As for [`play_to`](Self::play_to) and `World::update`.
    pub fn update(&mut self, world: &mut World, delta: impl Into<f64>) -> Result {
        self.resume(world)?;
        let due = world.begin_frame(delta)?;
        let mut outcomes = vec![world.run_step(Step::ProcessIn)];
        world.parts().sim.input.clear();
        outcomes.push(self.run_due(world, due));
        let view = [Step::ProcessOut, Step::Transform, Step::Render];
        outcomes.extend(view.map(|step| world.run_step(step)));
        all_of(outcomes)
    }

    fn run_due(&mut self, world: &mut World, due: u32) -> Result {
        let last = *self.ticks().end();
        for _ in 0..due {
            let (clock, tick) = (world.clock(), world.time().tick);
            if tick < last && (!clock.is_paused() || clock.is_tick_requested()) {
                self.play_to(world, tick + 1)?;
            }
        }
        if world.time().tick == last {
            world.clock_mut().set_paused(true);
        }
        Ok(())
    }

    fn require(&self, tick: u64) -> Result {
        match self.ticks() {
            ticks if ticks.contains(&tick) => Ok(()),
            ticks => Err(Error::OutsideReplay {
                tick,
                ticks,
                origin: Origin::NONE,
            }),
        }
    }

    /// Makes the world and the position agree. If the host has moved the world, its tick counts.
    fn resume(&mut self, world: &mut World) -> Result {
        let (now, (first, last)) = (world.time().tick, self.ticks().into_inner());
        match self.position {
            Some(position) if position.tick == now => Ok(()),
            Some(_) => self.seek(world, now.clamp(first, last)),
            None => self.load(world, 0),
        }
    }

    fn run_to(&mut self, world: &mut World, tick: u64) -> Result {
        while let Some(position) = self.position {
            let segments = &self.timeline.segments;
            let has_ended = position.tick == segments[position.segment].end();
            let next = segments.get(position.segment + 1).filter(|_| has_ended);
            match next {
                // A jump that takes no time belongs to the tick before it.
                Some(next) if position.tick >= tick && next.start > position.tick => break,
                Some(next) if next.is_jump => self.load(world, position.segment + 1)?,
                Some(_) => {
                    let segment = position.segment + 1;
                    self.position = Some(Position {
                        segment,
                        ..position
                    });
                }
                None if position.tick >= tick => break,
                None => self.run_tick(world, position)?,
            }
        }
        Ok(())
    }

    fn load(&mut self, world: &mut World, number: usize) -> Result {
        world.require_between_ticks()?;
        let segments = &self.timeline.segments;
        let (segment, tick) = (&segments[number], segments[number].start);
        let prepared = self.position.map(|it| segments[it.segment].setup);
        if let Some(prepare) = &mut self.on_setup
            && prepared != Some(segment.setup)
        {
            prepare(world, self.timeline.setup(segment))?;
        }

        let (state, pace) = (self.timeline.state(segment), world.clock().clone());
        let place = format!("its save of tick {tick}");
        world.load(&Save::from_bytes(state.save)).map_err(|error| {
            let error = match error {
                Error::BadSave {
                    place: within,
                    problem,
                    ..
                } => bad_replay(
                    ReplayFault::Save,
                    format_args!("{place}, {within}"),
                    problem,
                ),
                other => other,
            };
            in_file(self.path.as_deref(), error)
        })?;
        world.clock_mut().keep_pace(&pace);
        if world.time().tick != tick {
            self.position = None;
            let error = bad_replay(ReplayFault::Damaged, place, "it is of another tick");
            return Err(in_file(self.path.as_deref(), error));
        }
        self.position = Some(Position {
            segment: number,
            tick,
            checked_tick: tick,
        });
        compare(world, state.checksum, tick..=tick, true)
    }

    fn run_tick(&mut self, world: &mut World, position: Position) -> Result {
        world.require_host()?;
        let (segment, tick) = (&self.timeline.segments[position.segment], position.tick + 1);
        let packed = self.timeline.input_after(segment, position.tick);
        let input = unpack(packed, &world.sim().input, tick);
        let input = input.map_err(|error| in_file(self.path.as_deref(), error))?;
        // A command that is still queued could add input.
        world.settle();
        world.parts().sim.input.copy_from(&input);

        // The clock as it would be after a tick that asked nothing of it.
        let mut pace = world.clock().clone();
        pace.begin_tick();
        pace.end_tick();
        let ran = world.tick();
        world.clock_mut().keep_pace(&pace);

        let check = segment.check_after(tick);
        self.position = Some(Position {
            tick,
            checked_tick: check.map_or(position.checked_tick, |_| tick),
            ..position
        });
        let stretch = position.checked_tick + 1..=tick;
        let compared = check.map_or(Ok(()), |it| compare(world, it, stretch, false));
        all_of([ran, compared])
    }
}

fn compare(
    world: &mut World,
    recorded: Checksum,
    ticks: RangeInclusive<u64>,
    is_at_load: bool,
) -> Result {
    match Checksum(world.checksum()?) == recorded {
        true => Ok(()),
        false => Err(Error::ReplayDiffers {
            ticks,
            is_at_load,
            origin: Origin::NONE,
        }),
    }
}

fn all_of(outcomes: impl IntoIterator<Item = Result>) -> Result {
    let errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    Error::all(errors.iter().flat_map(Error::iter).cloned())
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error: io::Error| Error::Io {
        path: path.into(),
        kind: error.kind(),
        problem: format!("cannot read the replay: {error}; check the path and its permissions"),
        origin: Origin::NONE,
    };
    let file = File::open(path).map_err(unreadable)?;
    records::check_length(file.metadata().map_err(unreadable)?.len())?;
    let mut bytes = Vec::new();
    let read = |limit: usize, bytes: &mut _| (&file).take(limit as u64).read_to_end(bytes);
    // A pipe or a device does not know its length, and may never end.
    read(records::HEADER, &mut bytes).map_err(unreadable)?;
    records::check_header(&bytes)?;
    read(Replay::MAX_BYTES, &mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn in_file(path: Option<&Path>, mut error: Error) -> Error {
    if let (Error::BadReplay { place, .. }, Some(path)) = (&mut error, path) {
        *place = format!("{}, {place}", path.display());
    }
    error
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("ticks", &self.ticks())
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
