//! The tree of entities, beside the details of the selected one.

mod details;
mod relations;
mod search;
mod tree;

use std::borrow::Cow;

use ecs_core::{ComponentInfo, Entity, Value, World};
use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use self::tree::Tree;
use crate::action::View;
use crate::aspects::{self, SaveForm};

/// In less room than this, the tree goes above the details.
const SIDE_BY_SIDE: f32 = 540.0;

#[derive(Debug, Default)]
pub struct Entities {
    pub tree: Tree,
    save: SaveForm,
}

impl Entities {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View<'_>) {
        let frame = Frame::NONE.inner_margin(Margin::same(8));
        let panel = if ui.available_width() >= SIDE_BY_SIDE {
            Panel::left("tree beside")
                .default_size(200.0)
                .size_range(170.0..=ui.available_width() / 2.0)
        } else {
            Panel::top("tree above").default_size(190.0).min_size(110.0)
        };
        let panel = panel.resizable(true).frame(frame);
        panel.show(ui, |ui| self.tree.show(ui, view));
        let details = CentralPanel::default().frame(frame);
        details.show(ui, |ui| details::show(ui, view, &mut self.save));
    }
}

/// What to call an entity: its key, or else its aspect, or else its rarest component, and
/// of those rather a tag.
pub fn title(world: &World, entity: Entity) -> Cow<'_, str> {
    let rarest = || {
        let mut components = world.components_of(entity)?;
        let fewest = components.iter().map(|it| it.count()).min()?;
        components.retain(|it| it.count() == fewest);
        let is_tag =
            |it: &&ComponentInfo<'_>| it.component_type().shape().blank() == Some(Value::Unit);
        Some(
            components
                .iter()
                .find(is_tag)
                .or(components.first())?
                .name()
                .into(),
        )
    };
    (world.keys().of(entity).map(Cow::from))
        .or_else(|| aspects::name_of(world, entity))
        .or_else(rarest)
        .unwrap_or(
            if world.is_alive(entity) {
                "Empty"
            } else {
                "Gone"
            }
            .into(),
        )
}
