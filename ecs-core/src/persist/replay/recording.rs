//! Following a running world into a replay.
//!
//! The host need not say what it does between ticks. Before each one, the world's fingerprint shows
//! whether it is as the last tick left it, as an earlier one did, or in a state that needs a save.

use std::collections::{HashMap, VecDeque};

use super::input::pack;
use super::recorder::Recorder;
use super::records::{Checksum, Record, State, Writer};
use crate::error::{Error, Origin, Result};
use crate::persist::format::Encoding;
use crate::state::Snapshot;
use crate::util::opaque_debug;
use crate::world::World;

/// How far back a world can go without costing a save.
const KNOWN_TICKS: usize = 1 << 16;
/// The bytes of the forms that are remembered. Past that, a form may be written again.
const KNOWN_FORM_BYTES: usize = 1 << 20;

/// The replay that a world is writing. See [`World::record`].
pub struct Recording(Result<Box<Log>>);

opaque_debug!(Recording);

impl Recording {
    /// Replaces the [setup](Recorder::with_setup) for the ticks to come, as after a reload of the
    /// game's data files. Unless the bytes are the same, that costs a save.
    pub fn set_setup(&mut self, setup: impl Into<Vec<u8>>) {
        let setup = setup.into();
        if let Ok(log) = &mut self.0
            && log.recorder.setup != setup
        {
            (log.recorder.setup, log.is_setup_written) = (setup, false);
        }
    }

    /// The [`Error::RecordingStopped`] that has ended it early, if any.
    pub fn failure(&self) -> Option<&Error> {
        self.0.as_ref().err()
    }
}

impl World {
    /// Flushes, and from now on writes a [`Replay`](crate::Replay): a save, and then the input of each
    /// tick before that tick runs. So whenever the process dies, the file has every tick that began.
    ///
    /// The host may do anything between ticks. After a rewind or a rollback, the abandoned ticks are
    /// no part of the replay. Any other change to the simulation, such as a load or an edit, is
    /// recorded as a save.
    ///
    /// If the recording fails later, as on a full disk, the game goes on and the file stays usable.
    /// That frame's [`update`](Self::update) returns [`Error::RecordingStopped`].
    ///
    /// # Errors
    /// As for [`save`](Self::save), or if the replay cannot be written. An earlier recording is
    /// [finished](Self::finish_recording) first, and may fail too.
    pub fn record(&mut self, recorder: Recorder) -> Result {
        self.finish_recording()?;
        let mut log = Box::new(Log::new(recorder));
        log.follow(self)?;
        log.flush()?;
        *self.recording_slot() = Some(Recording(Ok(log)));
        self.tick_hooks_mut().around_tick = Some([
            |world| world.write_log(Log::before_tick),
            |world| world.write_log(Log::after_tick),
        ]);
        Ok(())
    }

    /// The recording that has been started and not finished.
    pub fn recording(&mut self) -> Option<&mut Recording> {
        self.recording_slot().as_mut()
    }

    /// Ends the recording, if there is one, so that its replay ends in the world's present state.
    /// After `Ok`, a file is on the disk.
    ///
    /// # Errors
    /// [`Error::RecordingStopped`] if it fails now or has failed before. From inside a tick, the
    /// call is refused and the recording goes on.
    pub fn finish_recording(&mut self) -> Result {
        self.require_between_ticks()?;
        self.tick_hooks_mut().around_tick = None;
        let Some(Recording(log)) = self.recording_slot().take() else {
            return Ok(());
        };
        let log = log?;
        let tick = log.written_tick;
        log.finish(self).map_err(|cause| stopped(tick, cause))
    }

    fn recording_slot(&mut self) -> &mut Option<Recording> {
        self.tick_hooks_mut().data_mut()
    }

    fn write_log(&mut self, write: fn(&mut Log, &mut World) -> Result) {
        let Some(Recording(state @ Ok(_))) = self.recording_slot() else {
            return;
        };
        // This is what stays if the code of a user's type or writer panics.
        let tick = state.as_ref().map_or(0, |log| log.written_tick);
        let panicked = Err(stopped(tick, Error::custom("a panic interrupted it")));
        let written = std::mem::replace(state, panicked).and_then(|mut log| {
            let outcome = write(&mut log, self).and_then(|()| log.flush());
            outcome.map(|()| log).map_err(|cause| stopped(tick, cause))
        });
        self.report(written.as_ref().map(drop).map_err(Error::clone));
        *self.recording_slot() = Some(Recording(written));
    }
}

fn stopped(tick: u64, cause: Error) -> Error {
    let cause = Box::new(cause);
    Error::RecordingStopped {
        tick,
        cause,
        origin: Origin::NONE,
    }
}

struct Log {
    recorder: Recorder,
    writer: Writer,
    is_setup_written: bool,
    /// The last tick of the replay so far.
    written_tick: u64,
    /// The fingerprints after `oldest_tick` and each tick since. They start anew at a jump.
    prints: VecDeque<u64>,
    oldest_tick: u64,
    latest: Snapshot,
    /// Whether `latest` is the state after `written_tick`, and its checksum has not been written.
    is_check_owed: bool,
    forms: HashMap<Vec<u8>, u32>,
    form_bytes: usize,
    form_count: u32,
}

impl Log {
    fn new(recorder: Recorder) -> Self {
        Self {
            recorder,
            writer: Writer::new(),
            is_setup_written: false,
            written_tick: 0,
            prints: VecDeque::new(),
            oldest_tick: 0,
            latest: Snapshot::default(),
            is_check_owed: false,
            forms: HashMap::new(),
            form_bytes: 0,
            form_count: 0,
        }
    }

    fn before_tick(&mut self, world: &mut World) -> Result {
        let input = pack(&world.sim().input)?;
        self.follow(world)?;
        let record = match input.form.is_empty() {
            true => Record::Idle,
            false => Record::Tick {
                form: self.form_number(input.form)?,
                data: &input.data,
            },
        };
        (self.written_tick, self.is_check_owed) = (self.written_tick + 1, false);
        self.writer.add(record)
    }

    fn after_tick(&mut self, world: &mut World) -> Result {
        world.snapshot_into(&mut self.latest)?;
        if self.prints.len() == KNOWN_TICKS {
            self.prints.pop_front();
            self.oldest_tick += 1;
        }
        self.prints.push_back(self.latest.fingerprint()?);
        self.is_check_owed = true;

        let is_due = |interval: u32| self.latest.tick().is_multiple_of(interval.into());
        if is_due(self.recorder.save_interval) {
            self.check()?;
            self.save(|_, state| Record::Keyframe(state))
        } else if is_due(self.recorder.check_interval) {
            self.check()
        } else {
            Ok(())
        }
    }

    /// Makes the replay end in the world's present state.
    fn follow(&mut self, world: &mut World) -> Result {
        let (print, tick) = (world.fingerprint()?, world.time().tick);
        let position = (tick.checked_sub(self.oldest_tick)).and_then(|it| usize::try_from(it).ok());
        match position.filter(|&it| self.is_setup_written && self.prints.get(it) == Some(&print)) {
            Some(_) if tick == self.written_tick => {}
            Some(position) => {
                self.prints.truncate(position + 1);
                self.writer.add(Record::Back(tick))?;
            }
            None => {
                // Or else the save would cover up a difference in the ticks just before it.
                if self.is_check_owed {
                    self.check()?;
                }
                if !std::mem::replace(&mut self.is_setup_written, true) {
                    self.writer.add(Record::Setup(&self.recorder.setup))?;
                }
                world.snapshot_into(&mut self.latest)?;
                self.save(|tick, state| Record::Jump { tick, state })?;
                (self.prints, self.oldest_tick) = ([print].into(), tick);
            }
        }
        self.written_tick = tick;
        Ok(())
    }

    fn check(&mut self) -> Result {
        self.is_check_owed = false;
        let checksum = Checksum(self.latest.checksum()?);
        self.writer.add(Record::Check(checksum))
    }

    fn save(&mut self, record: fn(u64, State<'_>) -> Record<'_>) -> Result {
        self.writer.add(record(
            self.latest.tick(),
            State {
                checksum: Checksum(self.latest.checksum()?),
                save: self.latest.save(Encoding::Binary)?.as_bytes(),
            },
        ))
    }

    fn form_number(&mut self, form: Vec<u8>) -> Result<u32> {
        if let Some(&number) = self.forms.get(&form) {
            return Ok(number);
        }
        self.writer.add(Record::Form(&form))?;
        if self.form_bytes > KNOWN_FORM_BYTES {
            (self.forms, self.form_bytes) = Default::default();
        }
        self.form_bytes += form.len();
        self.forms.insert(form, self.form_count);
        self.form_count += 1;
        Ok(self.form_count - 1)
    }

    fn flush(&mut self) -> Result {
        match std::mem::take(&mut self.writer.pending) {
            bytes if bytes.is_empty() => Ok(()),
            bytes => self.recorder.output.write(&bytes),
        }
    }

    fn finish(mut self, world: &mut World) -> Result {
        self.follow(world)?;
        (self.writer).add(Record::Check(Checksum(world.checksum()?)))?;
        self.writer.end()?;
        self.flush()?;
        self.recorder.output.close()
    }
}
