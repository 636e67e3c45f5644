//! The ticks that led to the end of a recording, without those that it abandoned.
//!
//! ```text
//! ticks      0 ........ 100 ........ 130      500 ........ 520
//! segments   jump       keyframe              jump
//! ```
//!
//! A segment starts where the one before it ends, or later if it starts with a jump.

use super::records::{self, Checksum, Record, State, bad_replay};
use super::tokens::Unpacker;
use crate::error::{ReplayFault, Result};
use crate::time::MAX_COUNTER;

/// Where a record is in the file.
type Offset = u32;

pub struct Timeline {
    file: Vec<u8>,
    /// There is at least one.
    pub segments: Vec<Segment>,
    forms: Vec<Offset>,
    pub is_finished: bool,
}

/// A save, and the ticks that follow it.
pub struct Segment {
    pub start: u64,
    /// Whether the ticks before it do not lead to its save.
    pub is_jump: bool,
    pub setup: Option<Offset>,
    state: Offset,
    ticks: Vec<Offset>,
    /// By tick, each after `start`.
    checks: Vec<(u64, Checksum)>,
}

impl Segment {
    pub fn end(&self) -> u64 {
        self.start + self.ticks.len() as u64
    }

    pub fn check_after(&self, tick: u64) -> Option<Checksum> {
        let position = self.checks.binary_search_by_key(&tick, |check| check.0);
        position.ok().map(|position| self.checks[position].1)
    }

    pub fn last_checked_tick(&self) -> u64 {
        self.checks.last().map_or(self.start, |check| check.0)
    }

    /// `tick` must not be before the start.
    fn end_by(&mut self, tick: u64) {
        self.ticks
            .truncate((tick.min(self.end()) - self.start) as usize);
        (self.checks).truncate(self.checks.partition_point(|check| check.0 <= tick));
    }
}

impl Timeline {
    pub fn read(file: Vec<u8>) -> Result<Self> {
        let mut reader = Reader::default();
        let is_finished = records::read_all(&file, |offset, record| reader.add(offset, record))?;
        if reader.segments.is_empty() {
            let problem = "the file ends before its first save";
            return Err(bad_replay(ReplayFault::Damaged, "its end", problem));
        }
        Ok(Self {
            file,
            segments: reader.segments,
            forms: reader.forms,
            is_finished,
        })
    }

    pub fn last(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    /// The position of the last segment that starts by this tick, which must not be before the first.
    pub fn find(&self, tick: u64) -> usize {
        self.segments.partition_point(|it| it.start <= tick) - 1
    }

    pub fn state(&self, segment: &Segment) -> State<'_> {
        match records::read_at(&self.file, segment.state) {
            Record::Jump { state, .. } | Record::Keyframe(state) => state,
            _ => unreachable!("a segment starts with a save"),
        }
    }

    pub fn setup(&self, segment: &Segment) -> &[u8] {
        segment.setup.map_or(&[], |offset| self.contents(offset))
    }

    /// The input of the tick after `tick`. The segment must have both.
    pub fn input_after(&self, segment: &Segment, tick: u64) -> Unpacker<'_> {
        let offset = segment.ticks[(tick - segment.start) as usize];
        let (form, data) = match records::read_at(&self.file, offset) {
            Record::Tick { form, data } => (self.contents(self.forms[form as usize]), data),
            _ => Default::default(),
        };
        Unpacker { form, data }
    }

    fn contents(&self, offset: Offset) -> &[u8] {
        match records::read_at(&self.file, offset) {
            Record::Form(bytes) | Record::Setup(bytes) => bytes,
            _ => unreachable!("only the offsets of forms and setups are kept for this"),
        }
    }
}

#[derive(Default)]
struct Reader {
    segments: Vec<Segment>,
    forms: Vec<Offset>,
    setup: Option<Offset>,
}

impl Reader {
    fn add(&mut self, offset: Offset, record: Record<'_>) -> Result<(), &'static str> {
        match record {
            Record::End { .. } => {}
            Record::Form(_) => self.forms.push(offset),
            Record::Setup(_) => self.setup = Some(offset),
            Record::Tick { form, .. } if form as usize >= self.forms.len() => {
                return Err("a tick's input has no form");
            }
            Record::Idle | Record::Tick { .. } => self.current()?.ticks.push(offset),
            Record::Check(checksum) => {
                let segment = self.current()?;
                if segment.last_checked_tick() < segment.end() {
                    segment.checks.push((segment.end(), checksum));
                }
            }
            Record::Back(tick) => {
                self.keep_segments(|start| start <= tick);
                let reached = self.segments.last_mut().filter(|it| tick <= it.end());
                let segment = reached.ok_or("it goes back to a tick that it does not have")?;
                segment.end_by(tick);
            }
            Record::Jump { tick, .. } if tick as f64 > MAX_COUNTER => {
                return Err("a tick's number is too high");
            }
            Record::Jump { tick, .. } => {
                self.keep_segments(|start| start < tick);
                if let Some(segment) = self.segments.last_mut() {
                    segment.end_by(tick);
                }
                self.begin(tick, true, offset);
            }
            Record::Keyframe(_) => {
                let tick = self.current()?.end();
                self.begin(tick, false, offset);
            }
        }
        Ok(())
    }

    fn current(&mut self) -> Result<&mut Segment, &'static str> {
        let segment = self.segments.last_mut();
        segment.ok_or("it does not start with a save")
    }

    fn keep_segments(&mut self, by_start: impl Fn(u64) -> bool) {
        let kept = self.segments.partition_point(|it| by_start(it.start));
        self.segments.truncate(kept);
    }

    fn begin(&mut self, start: u64, is_jump: bool, state: Offset) {
        self.segments.push(Segment {
            start,
            is_jump,
            setup: self.setup,
            state,
            ticks: Vec::new(),
            checks: Vec::new(),
        });
    }
}
