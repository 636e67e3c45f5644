//! The crate's behaviour, through its public API.

mod deltas;
mod hostile;
mod input;
mod interest;
mod model;
mod prediction;
mod replication;
mod support;
mod udp;
mod values;
