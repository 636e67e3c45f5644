//! Tests of the public API and the derives. They share one binary, which keeps the build short.

#![forbid(unsafe_code)]

mod aliasing;
mod derives;
mod entities;
mod events;
mod frame;
mod hooks;
mod panics;
mod queries;
mod random;
mod runaway;
mod storage;
mod support;
mod systems;
mod warnings;
