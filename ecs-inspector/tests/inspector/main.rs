//! Uses the inspector as a person would, with no window, and looks at the world afterwards.

mod aspects;
mod entities;
mod fields;
mod relations;
mod running;
mod support;
mod undo;
