//! Tests of the public API and the derives. They share one binary, which keeps the build short.

#![forbid(unsafe_code)]

mod aliasing;
mod batches;
mod blame;
mod buffers;
mod changes;
mod changes_model;
mod columns;
mod conditions;
mod derives;
mod diagnostics;
mod entities;
mod entity_events;
mod events;
mod fallible;
mod for_each;
mod frame;
mod fuses;
mod hierarchy;
mod hooks;
mod keys;
mod kinds;
mod layouts_model;
mod locals;
mod loopholes;
mod mixed_loops;
mod order;
mod panics;
mod peek;
mod plugins;
mod queries;
mod queued_values;
mod random;
mod relations_model;
mod runaway;
mod short;
mod single_changes;
mod states;
mod storage;
mod support;
mod systems;
mod threads;
mod threads_model;
mod timer;
mod warnings;
