//! Pong: its rules, its netcode over a simulated network, and its processes on loopback.

mod loopback;
mod netcode;
mod rules;

use std::time::Duration;

const TICK: Duration = Duration::from_nanos(16_666_667);
/// Far more than any step needs on a busy machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
