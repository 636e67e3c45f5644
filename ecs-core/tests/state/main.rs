//! Tests of snapshots, saves and reflection, through the public API.

mod bad_saves;
mod checksum_model;
mod declarations;
mod derived_data;
mod desync;
mod files;
mod fixtures;
mod futures;
mod game;
mod history;
mod kinds;
mod memory;
mod merge;
mod mutations;
mod panics;
mod reflection;
mod restore;
mod runtime;
mod shapes;
mod shapes_model;
mod sharing;
mod sharing_model;
mod support;
mod system_names;
mod upgrades;
mod view;
