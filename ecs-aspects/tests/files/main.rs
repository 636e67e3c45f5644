//! Aspect files, export and live reload, through the public API.

mod disk;
mod export;
mod format;
mod model;
mod problems;
mod reload;
mod support;
