use std::fmt;
use std::hint::black_box;

/// One contender's world, set up for one workload.
pub struct Trial(Box<dyn Steps>);

impl Trial {
    /// `prepare` runs before each step, and is not timed.
    pub(crate) fn new<S: 'static>(
        state: S,
        prepare: impl FnMut(&mut S) + 'static,
        step: impl FnMut(&mut S) + 'static,
        checksum: fn(&mut S) -> u64,
    ) -> Self {
        Self(Box::new(Parts {
            state,
            prepare,
            step,
            checksum,
        }))
    }

    /// Does what must come before [`run`](Self::run) and is not timed.
    pub fn prepare(&mut self) {
        self.0.prepare();
    }

    /// Does the timed work `steps` times. More than one step is for workloads whose
    /// [`Plan`](crate::Plan) has no preparation.
    pub fn run(&mut self, steps: u64) {
        self.0.run(steps);
    }

    /// A hash of the world, which is the same for all contenders after the same calls.
    pub fn checksum(&mut self) -> u64 {
        self.0.checksum()
    }
}

impl fmt::Debug for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trial").finish_non_exhaustive()
    }
}

trait Steps {
    fn prepare(&mut self);
    fn run(&mut self, steps: u64);
    fn checksum(&mut self) -> u64;
}

struct Parts<S, Prepare, Step> {
    state: S,
    prepare: Prepare,
    step: Step,
    checksum: fn(&mut S) -> u64,
}

impl<S, Prepare: FnMut(&mut S), Step: FnMut(&mut S)> Steps for Parts<S, Prepare, Step> {
    fn prepare(&mut self) {
        (self.prepare)(&mut self.state);
    }

    fn run(&mut self, steps: u64) {
        for _ in 0..steps {
            (self.step)(black_box(&mut self.state));
        }
    }

    fn checksum(&mut self) -> u64 {
        (self.checksum)(&mut self.state)
    }
}
