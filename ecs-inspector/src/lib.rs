//! An [`egui`] panel that looks inside an [`ecs_core::World`], and edits it while it runs.
//!
//! ```
//! use ecs_core::World;
//! use ecs_inspector::Inspector;
//!
//! fn each_frame(ui: &mut egui::Ui, inspector: &mut Inspector, world: &mut World) {
//!     inspector.show(ui, world);
//! }
//! ```
//!
//! The fields of a component or a resource can be edited if its type says `save` or `reflect`.

#![forbid(unsafe_code)]

// Each part reads the world and asks for `Action`s, which `Inspector` carries out afterwards.
mod action;
mod aspects;
mod edit;
mod entities;
mod form;
mod inspector;
mod memory;
mod resources;
mod systems;
mod transport;
mod widgets;

/// The version of egui whose `Ui` the inspector takes.
#[doc(no_inline)]
pub use egui;
pub use inspector::Inspector;
