//! Aspect files, export and live reload, through the public API.

mod batches;
mod diamonds;
mod disk;
mod export;
mod fixtures;
mod format;
mod inheritance;
mod links;
mod model;
mod plugins;
mod problems;
mod relations;
mod reload;
mod required;
mod schema;
mod shapes;
mod support;
mod upgrades;
mod write_back;
