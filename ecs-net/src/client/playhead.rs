/// The share of its error that the playhead makes up in a second. Jitter must not show.
const STEERING: f64 = 2.0;
/// In seconds. With a larger error it jumps.
const MAX_ERROR: f64 = 0.5;

/// The moment of the server's past that a client draws, in ticks.
pub(super) struct Playhead {
    /// In seconds.
    pub delay: f64,
    newest: u64,
    /// The seconds since `newest` arrived.
    age: f64,
    shown: Option<f64>,
}

impl Playhead {
    pub fn new(delay: f64) -> Self {
        Self {
            delay,
            newest: 0,
            age: 0.0,
            shown: None,
        }
    }

    pub fn hear_of(&mut self, tick: u64) {
        if tick != self.newest {
            (self.newest, self.age) = (tick, 0.0);
        }
    }

    /// Never passes the newest tick, so nothing is extrapolated.
    pub fn advance(&mut self, seconds: f64, tick_rate: f64) -> f64 {
        let newest = self.newest as f64;
        let target = newest + (self.age - self.delay).min(0.0) * tick_rate;
        self.age += seconds;
        let shown = self.shown.map_or(target, |it| it + seconds * tick_rate);
        let shown = match target - shown {
            error if error.abs() > MAX_ERROR * tick_rate => target,
            error => shown + error * (STEERING * seconds).min(1.0),
        };
        *self.shown.insert(shown.min(newest))
    }
}
