//! The frame of a match over the network: ggrs decides which ticks run.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use ecs_core::{Resource, Snapshot, Step, World};
use ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};

use super::link::{Link, Outcome, Socket};
use super::rollback::{self, Rules};
use super::{NetError, Status, Wire};
use crate::pong::{Side, Steer};
use crate::shell::{Driver, Error, despite_recording};

/// The ticks by which both peers put off their own input. Less has to be guessed that way.
const INPUT_DELAY: usize = 2;
/// The most ticks that may run on guesses.
const PREDICTION: usize = 12;
/// The ticks between two comparisons of fingerprints.
const CHECK_INTERVAL: u32 = 10;
/// How long the match stands still before the player is told why.
const HICCUP: Duration = Duration::from_millis(500);

pub struct Session {
    ggrs: P2PSession<Rules>,
    link: Rc<RefCell<Link>>,
    side: Side,
    peer: String,
    timeout: Duration,
    last_progress: Instant,
    /// Whether ggrs has given the peer up. It would play on alone, and call that confirmed.
    is_cut_off: bool,
    rollbacks: u64,
    stage: Stage,
}

#[derive(Debug)]
enum Stage {
    /// There is no last tick.
    Endless,
    /// The world after the last tick may still rest on guesses.
    Bounded {
        last_tick: u64,
        end: Option<Box<Snapshot>>,
    },
    /// The result is certain here, but the peer may have lost some of our input.
    Lingering(Outcome),
    Stopped,
}

impl Session {
    pub fn new(
        wire: impl Wire + 'static,
        seed: u64,
        side: Side,
        timeout: Duration,
    ) -> Result<Self, NetError> {
        let peer = wire.peer();
        let link = Rc::new(RefCell::new(Link::new(Box::new(wire), seed, side)));
        let ggrs = SessionBuilder::new()
            .with_input_delay(INPUT_DELAY)
            .with_max_prediction_window(PREDICTION)
            .with_desync_detection_mode(DesyncDetection::On {
                interval: CHECK_INTERVAL,
            })
            .with_disconnect_timeout(timeout)
            .add_player(PlayerType::Local, side.index())?
            .add_player(PlayerType::Remote(()), side.other().index())?
            .start_p2p_session(Socket(Rc::clone(&link)))?;
        Ok(Self {
            ggrs,
            link,
            side,
            peer,
            timeout,
            last_progress: Instant::now(),
            is_cut_off: false,
            rollbacks: 0,
            stage: Stage::Endless,
        })
    }

    fn has_begun(&self) -> bool {
        self.ggrs.current_state() == SessionState::Running
    }

    /// Corrects wrong guesses and runs one new tick. Returns `false` if that has to wait.
    fn advance(&mut self, world: &mut World) -> Result<bool, Error> {
        if !self.has_begun() || matches!(self.stage, Stage::Lingering(_) | Stage::Stopped) {
            return Ok(false);
        }
        let before = self.ggrs.current_frame();
        let requests = self.requests(status(world)?.steer);
        self.read_events()?;
        if self.is_cut_off {
            return Ok(false);
        }
        for request in requests.map_err(NetError::from)? {
            match (&request, &mut self.stage) {
                (GgrsRequest::LoadGameState { .. }, _) => self.rollbacks += 1,
                (GgrsRequest::SaveGameState { .. }, Stage::Bounded { last_tick, end })
                    if world.time().tick == *last_tick =>
                {
                    world.snapshot_into(end.get_or_insert_default())?;
                }
                _ => {}
            }
            despite_recording(rollback::fulfil(world, request))?;
        }

        // ggrs counts from 0: the input of its frame 0 goes into tick 1.
        let confirmed_tick = u64::try_from(self.ggrs.confirmed_frame() + 1).unwrap_or(0);
        if let Stage::Bounded { end: Some(end), .. } = &self.stage
            && end.tick() <= confirmed_tick
        {
            world.roll_back(end)?;
            self.stage = Stage::Lingering(Outcome {
                tick: end.tick(),
                checksum: end.checksum()?,
            });
        }

        let advanced = self.ggrs.current_frame() > before;
        if advanced {
            self.last_progress = Instant::now();
        }
        Ok(advanced)
    }

    fn requests(&mut self, steer: Steer) -> Result<Vec<GgrsRequest<Rules>>, GgrsError> {
        self.ggrs.add_local_input(self.side.index(), steer)?;
        self.ggrs.advance_frame()
    }

    fn read_events(&mut self) -> Result<(), NetError> {
        for event in self.ggrs.events() {
            match event {
                GgrsEvent::Disconnected { .. } => self.is_cut_off = true,
                GgrsEvent::DesyncDetected {
                    frame,
                    local_checksum,
                    remote_checksum,
                    ..
                } => {
                    let tick = frame.unsigned_abs().into();
                    let mut link = self.link.borrow_mut();
                    return Err(link.desync(tick, local_checksum, remote_checksum));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Ends the match if it is over or cannot go on.
    fn supervise(&mut self) -> Result<(), NetError> {
        self.read_events()?;
        let mut link = self.link.borrow_mut();
        let timed_out = self.is_cut_off || self.last_progress.elapsed() >= self.timeout;

        let peer_stops_early = match (&self.stage, link.peer_outcome) {
            (Stage::Stopped, _) => return Ok(()),
            (&Stage::Lingering(ours), theirs) => {
                link.announce(ours);
                if let Some(theirs) = theirs
                    && theirs.tick == ours.tick
                    && theirs.checksum != ours.checksum
                {
                    return Err(link.desync(
                        ours.tick,
                        ours.checksum.into(),
                        theirs.checksum.into(),
                    ));
                }
                match link.fault.take() {
                    None if theirs.is_none() && !timed_out => {}
                    None | Some(NetError::Left) => self.stage = Stage::Stopped,
                    Some(fault) => return Err(fault),
                }
                return Ok(());
            }
            (Stage::Bounded { last_tick, .. }, Some(theirs)) => theirs.tick < *last_tick,
            (_, theirs) => theirs.is_some(),
        };

        if let Some(fault) = link.fault.take() {
            Err(fault)
        } else if peer_stops_early {
            Err(NetError::Left)
        } else if !timed_out {
            Ok(())
        } else if self.has_begun() {
            Err(NetError::Silent(self.timeout))
        } else {
            Err(NetError::NoAnswer {
                peer: self.peer.clone(),
                waited: self.timeout,
                cause: link.send_error.take(),
            })
        }
    }

    fn report(&self, status: &mut Status) {
        let stats = self.ggrs.network_stats(self.side.other().index()).ok();
        let stalled = self.last_progress.elapsed();
        status.rollbacks = self.rollbacks;
        status.ping = stats.map(|stats| Duration::from_millis(stats.ping as u64));
        status.giving_up_in =
            (stalled > HICCUP || !self.has_begun()).then(|| self.timeout.saturating_sub(stalled));
    }
}

impl Driver for Session {
    fn frame(&mut self, world: &mut World, elapsed: Duration) -> Result<(), Error> {
        // The peer that is ahead does all the guessing, so it slows down until they are level.
        let pace = if self.ggrs.frames_ahead() > 1 {
            0.9
        } else {
            1.0
        };
        world.clock_mut().set_time_scale(pace)?;

        let due = world.begin_frame(elapsed.as_secs_f64())?;
        world.run_step(Step::ProcessIn)?;
        self.ggrs.poll_remote_clients();
        for _ in 0..due {
            if !self.advance(world)? {
                // A bounded run has no screen to pace it, and would spin while it waits.
                if !matches!(self.stage, Stage::Endless) {
                    thread::sleep(Duration::from_millis(1));
                }
                break;
            }
        }
        self.supervise()?;

        self.report(status(world)?);
        for step in [Step::ProcessOut, Step::Transform, Step::Render] {
            world.run_step(step)?;
        }
        Ok(())
    }

    fn stop_at(&mut self, last_tick: u64) {
        self.stage = Stage::Bounded {
            last_tick,
            end: None,
        };
    }

    fn has_stopped(&self) -> bool {
        matches!(self.stage, Stage::Stopped)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("link", &self.link)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}

fn status(world: &mut World) -> ecs_core::Result<&mut Status> {
    world
        .resource_mut()
        .ok_or_else(|| ecs_core::Error::missing_resource(Status::name()))
}
