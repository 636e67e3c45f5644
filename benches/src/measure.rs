//! Runs the contenders in turns, so that whatever else the machine does falls on all alike.

use std::fmt;
use std::time::{Duration, Instant};

use crate::contenders::{Contender, Role};
use crate::trial::Trial;
use crate::workloads::{Plan, Setup, Statistic};

/// Turns that each contender gets on one world.
const TURNS: usize = 10;

/// The result of one workload.
#[derive(Debug)]
pub struct Row<'a> {
    /// What was measured.
    pub setup: Setup,
    /// Microseconds for one step, for each contender that takes part.
    pub times: Vec<(&'a Contender, f64)>,
}

impl Row<'_> {
    /// The time of one of our contenders divided by that of the fastest peer, if both were measured.
    pub fn ratio(&self, ours: Role) -> Option<f64> {
        let best = |role| {
            let times = self.times.iter().filter(|(who, _)| who.role == role);
            times.map(|&(_, time)| time).reduce(f64::min)
        };
        Some(best(ours)? / best(Role::Peer)?)
    }
}

/// Two contenders did different work, so their times cannot be compared.
#[derive(Debug)]
pub struct Mismatch {
    setup: Setup,
    names: [&'static str; 2],
    moment: &'static str,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            setup,
            names: [first, second],
            moment,
        } = self;
        write!(
            f,
            "`{first}` and `{second}` have different checksums {moment} of `{setup}`; \
             one of them does the wrong work"
        )
    }
}

impl std::error::Error for Mismatch {}

struct Entrant<'a> {
    contender: &'a Contender,
    trial: Trial,
    /// Microseconds for one step.
    samples: &'a mut Vec<f64>,
}

/// Times a workload on `builds` sets of new worlds, since where a world lands in memory affects its
/// speed. `progress` is called as each build begins.
///
/// # Errors
/// If the contenders' checksums ever differ.
pub fn measure<'a>(
    setup: Setup,
    contenders: &[&'a Contender],
    builds: u32,
    mut progress: impl FnMut(),
) -> Result<Row<'a>, Mismatch> {
    let plan = setup.workload.plan();
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..builds {
        progress();
        let mut entrants: Vec<_> = std::iter::zip(contenders, &mut samples)
            .filter(|(contender, _)| contender.takes_part_in(setup.workload))
            .map(|(contender, samples)| Entrant {
                contender,
                trial: contender.trial(setup),
                samples,
            })
            .collect();

        entrants
            .iter_mut()
            .for_each(|entrant| entrant.trial.prepare());
        verify(setup, &mut entrants, "before the first step")?;
        // Two swaps undo each other, so the last check alone could pass with no work done.
        entrants.iter_mut().for_each(|entrant| entrant.trial.run(1));
        verify(setup, &mut entrants, "after the first step")?;

        let count = entrants.len();
        for turn in 0..TURNS {
            for place in 0..count {
                let Entrant { trial, samples, .. } = &mut entrants[(turn + place) % count];
                samples.extend((0..plan.samples_per_turn).map(|_| sample(trial, plan)));
            }
        }
        verify(setup, &mut entrants, "after the last step")?;
    }
    let times = std::iter::zip(contenders, samples)
        .filter(|(_, samples)| !samples.is_empty())
        .map(|(&contender, samples)| (contender, summarise(&samples, plan.statistic)))
        .collect();
    Ok(Row { setup, times })
}

fn verify(setup: Setup, entrants: &mut [Entrant], moment: &'static str) -> Result<(), Mismatch> {
    let mut checksums = entrants
        .iter_mut()
        .map(|entrant| (entrant.contender.name, entrant.trial.checksum()));
    let Some((first, expected)) = checksums.next() else {
        return Ok(());
    };
    match checksums.find(|&(_, checksum)| checksum != expected) {
        Some((second, _)) => Err(Mismatch {
            setup,
            names: [first, second],
            moment,
        }),
        None => Ok(()),
    }
}

fn sample(trial: &mut Trial, plan: Plan) -> f64 {
    let steps = plan.batch.unwrap_or(1);
    trial.prepare();
    let run = || trial.run(steps);
    let elapsed = match plan.statistic {
        Statistic::Minimum => wall_time(run),
        // A mean would count the time in which the thread was not running.
        Statistic::Mean => thread_time(run),
    };
    elapsed.as_secs_f64() * 1e6 / steps as f64
}

fn summarise(samples: &[f64], statistic: Statistic) -> f64 {
    match statistic {
        Statistic::Minimum => samples.iter().copied().fold(f64::INFINITY, f64::min),
        Statistic::Mean => samples.iter().sum::<f64>() / samples.len() as f64,
    }
}

fn wall_time(run: impl FnOnce()) -> Duration {
    let start = Instant::now();
    run();
    start.elapsed()
}

/// How long `run` keeps this thread busy.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn thread_time(run: impl FnOnce()) -> Duration {
    use rustix::time::{ClockId, clock_gettime};

    let start = clock_gettime(ClockId::ThreadCPUTime);
    run();
    let elapsed = clock_gettime(ClockId::ThreadCPUTime) - start;
    elapsed.try_into().expect("a thread's clock only advances")
}

/// How long `run` takes, since this platform has no clock for a thread.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn thread_time(run: impl FnOnce()) -> Duration {
    wall_time(run)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workload;

    #[test]
    fn a_contender_that_skips_its_work_is_caught() {
        let honest = Contender::new("honest", Role::Ours, |_| {
            Trial::new(0, |_| {}, |count| *count += 1, |count| *count)
        });
        let idle = Contender::new("idle", Role::Peer, |_| {
            Trial::new(0, |_| {}, |_| {}, |count| *count)
        });
        let error = measure(Workload::Iter2.into(), &[&honest, &idle], 1, || {}).unwrap_err();
        assert_eq!(
            error.to_string(),
            "`honest` and `idle` have different checksums after the first step of `iter2`; \
             one of them does the wrong work"
        );
    }
}
