//! Aspect files, export and live reload, through the public API.

mod batches;
mod disk;
mod export;
mod fixtures;
mod format;
mod model;
mod problems;
mod reload;
mod support;
