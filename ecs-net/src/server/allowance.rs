use std::time::Duration;

/// A token bucket: so many a second on average, and a burst at once.
pub(super) struct Allowance {
    per_second: f64,
    burst: f64,
    left: f64,
}

impl Allowance {
    pub const fn new(per_second: f64, burst: f64) -> Self {
        Self {
            per_second,
            burst,
            left: burst,
        }
    }

    /// What piled up while the server itself stalled may come on top of a burst.
    pub fn refill(&mut self, elapsed: Duration) {
        self.left = self.left.min(self.burst) + self.per_second * elapsed.as_secs_f64();
    }

    pub fn take(&mut self) -> bool {
        self.left -= 1.0;
        self.left >= 0.0
    }
}
