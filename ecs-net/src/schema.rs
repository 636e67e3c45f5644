//! A protocol with its types numbered, and what two sides compare of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ecs_core::World;

use crate::delta::Columns;
use crate::encoding::put;
use crate::error::{Error, Result, in_range, printable};
use crate::game::{Outbox, Presence};
use crate::message::{EventType, InputType};
use crate::protocol::{Handler, Protocol};

/// Raise it with any change to the bytes of deltas or messages.
const FORMAT: &str = "1";

const MAX_TYPES: f64 = 10_000.0;
const MAX_DIFFERENCES: usize = 10;

/// A description for each name.
pub(crate) type Listing = BTreeMap<String, String>;

/// A type's number is its place in one of these lists, which are in the order of the names.
pub(crate) struct Schema {
    pub columns: Columns,
    pub inputs: Vec<Arc<dyn InputType>>,
    pub client_events: Vec<Arc<dyn EventType>>,
    pub server_events: Vec<Arc<dyn EventType>>,
    pub listing: Listing,
    pub digest: u32,
}

impl Schema {
    pub fn new(protocol: &Protocol) -> Result<Self> {
        let mut entries = protocol.entries.clone();
        in_range(
            "the number of types in the protocol",
            entries.len() as f64,
            0.0..=MAX_TYPES,
        )?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));

        let mut listing = Listing::from([
            ("the game".into(), protocol.game.clone()),
            ("the format of ecs-net".into(), FORMAT.into()),
        ]);
        let (mut columns, mut inputs) = (Vec::new(), Vec::new());
        let (mut client_events, mut server_events) = (Vec::new(), Vec::new());
        for entry in entries {
            if listing
                .insert(entry.name.clone(), entry.description)
                .is_some()
            {
                return Err(Error::DuplicateName(entry.name));
            }
            match entry.handler {
                Handler::Column(it) => columns.push(it),
                Handler::Input(it) => inputs.push(it),
                Handler::ClientEvent(it) => client_events.push(it),
                Handler::ServerEvent(it) => server_events.push(it),
            }
        }
        let mut bytes = Vec::new();
        put(&mut bytes, &listing);
        let (columns, digest) = (columns.into(), crc32fast::hash(&bytes));
        Ok(Self {
            columns,
            inputs,
            client_events,
            server_events,
            listing,
            digest,
        })
    }

    /// `sides` are what to call this side and the other.
    pub fn mismatch(&self, theirs: Option<&Listing>, [us, them]: [&str; 2]) -> Error {
        let difference = |name: &String| match (self.listing.get(name), theirs?.get(name)) {
            (Some(ours), Some(theirs)) if ours == theirs => None,
            (Some(ours), Some(theirs)) => Some(format!(
                "{name} is `{ours}` for {us} and `{theirs}` for {them}"
            )),
            (Some(_), None) => Some(format!("only {us} has the {name}")),
            (None, _) => Some(format!("only {them} has the {name}")),
        };
        let names: BTreeSet<_> = self
            .listing
            .keys()
            .chain(theirs.into_iter().flat_map(Listing::keys))
            .collect();
        let mut differences = names
            .into_iter()
            .filter_map(difference)
            .map(|it| printable(&it));
        let mut named: Vec<_> = differences.by_ref().take(MAX_DIFFERENCES).collect();
        match differences.count() {
            0 if named.is_empty() => named.push("a delta of the whole world would say how".into()),
            0 => {}
            more => named.push(format!("and {more} more")),
        }
        Error::Mismatch { differences: named }
    }
}

impl Protocol {
    /// Makes its types known to a world that has no [`Server`](crate::Server), so that it can load a
    /// server's save or play its replay.
    pub fn register(&self, world: &mut World) {
        world.register_input::<Presence>();
        world.register_resource::<Outbox>();
        for entry in &self.entries {
            match &entry.handler {
                Handler::Column(column) => column.register(world),
                Handler::Input(input) => input.register(world),
                Handler::ClientEvent(_) | Handler::ServerEvent(_) => {}
            }
        }
    }
}
