//! The command line.

use std::num::IntErrorKind;
use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};
use std::process;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};
use ecs_examples::boids::USUAL_COUNT;
use ecs_examples::colony::USUAL_SETTLERS;
use ecs_examples::shell::{Excerpt, FrontEnd, Options, Run};

use crate::colony_flags::ColonyFlags;
use crate::net_flags::NetFlags;

const FRAME_RATES: RangeInclusive<f64> = 1.0..=10_000.0;
const THREADS: RangeInclusive<usize> = 1..=1024;
const MOST_BIRDS: u32 = 100_000;
const SETTLERS: RangeInclusive<u32> = 1..=100_000;

/// Small games that show the ECS at work.
///
/// A game opens a window. With no display it plays in the terminal, and with no terminal either an
/// autopilot plays a bounded run.
#[derive(Debug, Parser)]
#[command(
    version,
    subcommand_value_name = "GAME",
    subcommand_help_heading = "Games",
    disable_help_subcommand = true
)]
pub struct Cli {
    #[command(subcommand)]
    pub game: Title,

    /// Seed of the game's random numbers
    #[arg(long, global = true, value_name = "S", default_value_t = 1, value_parser = whole_number, allow_negative_numbers = true)]
    pub seed: u64,

    /// Watch the autopilot play
    #[arg(long, global = true)]
    autopilot: bool,

    /// Open the inspector, as F1 does
    #[arg(long, global = true)]
    inspect: bool,

    /// Play in the terminal, even if there is a display
    #[arg(long, global = true)]
    terminal: bool,

    /// Show nothing: the autopilot plays, and the last line is `tick=N entities=M checksum=HEX`
    #[arg(long, global = true)]
    headless: bool,

    /// Run headless until tick N; a second has 60 ticks [default: 3600]
    #[arg(long, global = true, value_name = "N", value_parser = whole_number, allow_negative_numbers = true)]
    ticks: Option<u64>,

    /// Run headless at F frames per simulated second, which does not change the result [default: 60]
    #[arg(long, global = true, value_name = "F", value_parser = frame_rate, allow_negative_numbers = true)]
    fps: Option<f64>,

    /// Run parallel systems and loops on N threads, which does not change the result
    #[arg(long, global = true, value_name = "N", value_parser = thread_count, allow_negative_numbers = true)]
    threads: Option<usize>,

    /// Start from a save
    #[arg(long, global = true, value_name = "FILE")]
    load: Option<PathBuf>,

    /// Save at the end: as text if FILE ends in .ron, and otherwise in binary
    #[arg(long, global = true, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Write a replay of the run, as it goes
    #[arg(long, global = true, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Play a replay, and fail if it differs from the recorded run. A headless run ends where it ends
    #[arg(long, global = true, value_name = "FILE")]
    replay: Option<PathBuf>,

    /// Start the replay at tick N
    #[arg(long, global = true, value_name = "N", value_parser = whole_number, allow_negative_numbers = true)]
    seek: Option<u64>,

    /// Run headless, roll back and repeat every tick, and fail at the first difference
    #[arg(long, global = true)]
    sync_test: bool,
}

#[derive(Clone, Debug, Subcommand)]
pub enum Title {
    /// An arcade shooter with waves, weapons, pickups and a boss
    Shooter {
        /// Read enemies, weapons and pickups from this file or folder, and reload it when it is saved
        #[arg(long, value_name = "PATH")]
        aspects: Option<PathBuf>,
    },
    /// Settlers who gather, build and hold out against raiders for five nights
    Colony {
        /// The number of settlers at the start. Each 25 found a village
        #[arg(long, value_name = "N", default_value_t = USUAL_SETTLERS, value_parser = settler_count, allow_negative_numbers = true)]
        settlers: u32,
        /// Read creatures, plants and buildings from this file or folder, and reload it when it is saved
        #[arg(long, value_name = "PATH")]
        aspects: Option<PathBuf>,
        #[command(flatten)]
        network: ColonyFlags,
    },
    /// Flocks of several species, hawks, and a pointer that attracts or scares
    Boids {
        /// The number of birds that flock
        #[arg(long, value_name = "N", default_value_t = USUAL_COUNT, value_parser = bird_count, allow_negative_numbers = true)]
        count: u32,
    },
    /// Conway's Game of Life on 1024 by 1024 cells, with drawing, pan and zoom
    Life,
    /// Pong against the computer, for two on one keyboard, or between two machines
    Pong(NetFlags),
}

impl Cli {
    /// Parses the arguments, or ends the process with help or with a one-line error.
    pub fn from_command_line() -> Self {
        Self::try_parse()
            .and_then(Self::checked)
            .unwrap_or_else(|error| {
                if !error.use_stderr()
                    || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
                {
                    error.exit();
                }
                eprintln!("{}", one_line(&error));
                process::exit(error.exit_code())
            })
    }

    /// clap misses a conflict between flags on either side of the game's name.
    fn checked(self) -> Result<Self, clap::Error> {
        if self.terminal && self.front_end() == Some(FrontEnd::Headless) {
            let message = "'--terminal' cannot be used with '--headless', '--ticks', '--fps' or '--sync-test'";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
        if self.inspect && self.front_end().is_some() {
            let message =
                "'--inspect' needs a window, and cannot be used in a terminal or a headless run";
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
        }
        let on_network = || match &self.game {
            Title::Colony { network, .. } => network.conflict(&self.options()),
            Title::Pong(flags) => flags.conflict(&self.options()),
            _ => None,
        };
        match self.replay_conflict().or_else(on_network) {
            Some(message) => Err(clap::Error::raw(ErrorKind::ArgumentConflict, message)),
            None => Ok(self),
        }
    }

    fn replay_conflict(&self) -> Option<String> {
        let for_playing = [
            ("--autopilot", self.autopilot),
            ("--load", self.load.is_some()),
            ("--record", self.record.is_some()),
        ];
        match (&self.replay, for_playing.iter().find(|(_, given)| *given)) {
            (Some(_), Some((flag, _))) => {
                return Some(format!("'{flag}' cannot be used with '--replay'"));
            }
            (None, _) if self.seek.is_some() => return Some("'--seek' needs '--replay'".into()),
            _ => {}
        }
        let aspects = match &self.game {
            Title::Shooter { aspects } | Title::Colony { aspects, .. } => aspects,
            _ => &None,
        };
        let (record, replay) = (("--record", &self.record), ("--replay", &self.replay));
        let (load, save) = (("--load", &self.load), ("--save", &self.save));
        let pairs = [
            (record, load),
            (record, save),
            (record, ("--aspects", aspects)),
            (save, replay),
        ];
        pairs
            .into_iter()
            .find_map(|((writer, written), (other, path))| {
                (resolved(written.as_ref()?) == resolved(path.as_ref()?)).then(|| {
                    format!("'{writer}' and '{other}' name the same file; give each its own")
                })
            })
    }

    /// The front end that was asked for, if any.
    fn front_end(&self) -> Option<FrontEnd> {
        if self.headless || self.ticks.is_some() || self.fps.is_some() || self.sync_test {
            Some(FrontEnd::Headless)
        } else {
            self.terminal.then_some(FrontEnd::Terminal)
        }
    }

    pub fn options(&self) -> Options {
        let usual = Run::default();
        Options {
            front_end: self.front_end(),
            run: Run {
                last_tick: self.ticks.unwrap_or(usual.last_tick),
                frame: self
                    .fps
                    .map_or(usual.frame, |fps| Duration::from_secs_f64(fps.recip())),
            },
            autopilot: self.autopilot,
            inspect: self.inspect,
            threads: self.threads,
            load: self.load.clone(),
            save: self.save.clone(),
            record: self.record.clone(),
            replay: self.replay.clone().map(|file| Excerpt {
                file,
                first_tick: self.seek,
                last_tick: self.ticks,
            }),
            sync_test: self.sync_test,
        }
    }
}

/// The same for each spelling of a file, which need not exist.
fn resolved(path: &Path) -> PathBuf {
    (path.canonicalize().or_else(|_| path::absolute(path))).unwrap_or_else(|_| path.into())
}

/// Keeps clap's cause and tips, and drops the usage that follows them.
fn one_line(error: &clap::Error) -> String {
    let message = error.to_string();
    let parts: Vec<&str> = message
        .lines()
        .map(str::trim)
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more information"))
        .filter(|line| !line.is_empty())
        .collect();
    format!(
        "{} (see --help)",
        parts.join("; ").replace(char::is_control, "\u{fffd}")
    )
}

fn whole_number(text: &str) -> Result<u64, String> {
    text.parse::<u64>().map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => format!("expected at most {}", u64::MAX),
        _ => "expected a whole number, 0 or more".into(),
    })
}

fn thread_count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| THREADS.contains(count));
    let (fewest, most) = THREADS.into_inner();
    count.ok_or_else(|| format!("expected a whole number from {fewest} to {most}"))
}

fn bird_count(text: &str) -> Result<u32, String> {
    let count = text.parse().ok().filter(|&count| count <= MOST_BIRDS);
    count.ok_or_else(|| format!("expected a whole number from 0 to {MOST_BIRDS}"))
}

fn settler_count(text: &str) -> Result<u32, String> {
    let count = text.parse().ok().filter(|count| SETTLERS.contains(count));
    let (fewest, most) = SETTLERS.into_inner();
    count.ok_or_else(|| format!("expected a whole number from {fewest} to {most}"))
}

fn frame_rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|rate| FRAME_RATES.contains(rate));
    rate.ok_or_else(|| {
        format!(
            "expected a number from {} to {}",
            FRAME_RATES.start(),
            FRAME_RATES.end()
        )
    })
}
