//! The clock in checksums and saves.

use super::fact::Fact;
use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::error::Result;
use crate::persist::format::inconsistent;
use crate::persist::subject::Subject;
use crate::persist::value::Value;
use crate::time::{Clock, ClockContents};

impl Persistent for Clock {
    fn facts(clock: ClockContents, out: &mut Listing<'_>) -> Result {
        let ClockContents {
            tick,
            process_time,
            tick_rate,
            // Peers at different frame rates must agree.
            frame_time: _,
            backlog: _,
            time_scale: _,
            max_catch_up: _,
            paused: _,
        } = clock;
        let fields = [
            ("tick", Value::from(tick)),
            ("process_time", process_time.into()),
            ("tick_rate", tick_rate.into()),
        ];
        (out.add)(&Subject::Clock, Fact::Tree(&Value::fields(fields)))
    }

    fn save(clock: ClockContents, out: &mut Saving) -> Result {
        out.document.whole().clock = clock;
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        Self::from_contents(&from.whole.clock).map_err(|error| inconsistent("its clock", error))
    }
}
