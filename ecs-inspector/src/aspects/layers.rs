//! The layer that set a field, and the ways from the aspect's value and to it.

use ecs_aspects::{FieldInfo, Layer, Library, Provenance};
use ecs_core::{Entity, World};
use egui::{Label, RichText, Ui};

use super::{AspectEdit, Field, apply};
use crate::action::View;
use crate::edit::Edit;
use crate::widgets::{self, ICON_WIDTH, Icon};

/// The layers of one entity.
pub struct Layers<'w> {
    library: &'w Library,
    entity: Entity,
}

impl<'w> Layers<'w> {
    /// `None` unless the entity came from the world's library.
    pub fn of(world: &'w World, entity: Entity) -> Option<Self> {
        let library = world.resource()?;
        world
            .has::<Provenance>(entity)
            .then_some(Self { library, entity })
    }

    /// Fills `ui` for one field, which people know as `name`.
    pub fn show(&self, ui: &mut Ui, view: &mut View<'_>, component: &str, path: &str, name: &str) {
        let Self { library, entity } = *self;
        let mut rect = ui.max_rect();
        if !ui.is_rect_visible(rect) {
            return;
        }
        let info = library.field_info(view.world, entity, component, path);
        let is_own = |it: &FieldInfo<'_>| it.is_changed || it.origin.layer == Layer::Spawn;
        let field = || Field {
            entity,
            component: component.into(),
            path: path.into(),
            name: name.into(),
        };
        let button = widgets::take_right(&mut rect, ICON_WIDTH);
        if library.files().len() > 0 {
            let cell = widgets::take_right(&mut rect, ICON_WIDTH);
            if info
                .as_ref()
                .is_none_or(|it| is_own(it) || it.origin.is_factory)
            {
                let cell = &mut widgets::cell(ui, cell);
                let id = (entity, component, path);
                cell.push_id(id, |ui| apply::menu(ui, view, library, field()));
            }
        }
        let Some(info) = info else { return };

        let (layer, mut color) = match info.origin.layer {
            Layer::Aspect(aspect) => (aspect, widgets::accent(ui)),
            Layer::Requirement(_) => ("required", ui.visuals().weak_text_color()),
            Layer::Spawn => ("spawn", ui.visuals().text_color()),
            _ => ("default", ui.visuals().weak_text_color()),
        };
        let mut story = format!("`{name}` was set by {}", info.origin);
        if info.is_changed {
            color = ui.visuals().warn_fg_color;
            story += ", and has changed since";
        }
        let mut text = RichText::new(layer).color(color).size(11.0);
        if info.origin.is_factory {
            text = text.italics();
        }
        let label = Label::new(text).truncate().show_tooltip_when_elided(false);
        let label = widgets::cell(ui, rect.with_min_x(rect.left() + 4.0)).add(label);
        label.accessible_name(&story).on_hover_text(story);

        if let Some(value) = info.reset.as_ref().filter(|_| is_own(&info)) {
            let button =
                Icon::Reset.button(&mut widgets::cell(ui, button), &format!("Reset {name}"));
            if button.on_hover_text(format!("to {value}")).clicked() {
                view.edit(Edit::Aspect(AspectEdit::Reset(field())));
            }
        }
    }
}
