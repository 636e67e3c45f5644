//! All owners, in the order that checksums and saves have been released with.

use super::fact::Fact;
use super::persistent::{AddFact, ByIndex, Listing, Loading, Persistent, Saving};
use crate::error::Result;
use crate::persist::subject::Subject;
use crate::persist::value::Value;
use crate::simulation::Simulation;
use crate::state::{Copied, Snapshot};

pub(crate) trait Visitor {
    fn visit<O: Persistent>(&mut self, owner: &O) -> Result;
}

impl Visitor for Listing<'_> {
    fn visit<O: Persistent>(&mut self, owner: &O) -> Result {
        O::facts(owner.contents(), self)
    }
}

impl Visitor for Saving {
    fn visit<O: Persistent>(&mut self, owner: &O) -> Result {
        O::save(owner.contents(), self)
    }
}

pub(crate) fn visit_owners(sim: &Copied, visitor: &mut impl Visitor) -> Result {
    let Simulation {
        clock,
        entities,
        links,
        components,
        resources,
        buffers,
        input,
        systems,
    } = sim;
    visitor.visit(clock)?;
    visitor.visit(entities)?;
    visitor.visit(links)?;
    visitor.visit(components)?;
    visitor.visit(resources)?;
    visitor.visit(buffers)?;
    visitor.visit(input)?;
    visitor.visit(systems)
}

pub(crate) fn visit_facts(snapshot: &Snapshot, add: AddFact<'_>) -> Result {
    snapshot.require_whole()?;
    let (ids, next_ids) = (ByIndex::new(&snapshot.sim.entities), Vec::new());
    let mut listing = Listing { add, ids, next_ids };
    visit_owners(&snapshot.sim, &mut listing)?;
    let next_ids = Value::fields(listing.next_ids);
    (listing.add)(&Subject::NextIds, Fact::Tree(&next_ids))
}

pub(crate) fn load_owners(from: &mut Loading<'_>) -> Result<Copied> {
    Ok(Simulation {
        // First, since from then on every index is known to be within the number of ids.
        entities: Persistent::load(from)?,
        clock: Persistent::load(from)?,
        links: Persistent::load(from)?,
        buffers: Persistent::load(from)?,
        components: Persistent::load(from)?,
        resources: Persistent::load(from)?,
        input: Persistent::load(from)?,
        systems: Persistent::load(from)?,
    })
}
