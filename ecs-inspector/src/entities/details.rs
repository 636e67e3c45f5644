//! The selected entity: its key, its parent, its components and its links.

use ecs_aspects::Provenance;
use ecs_core::Entity;
use egui::{RichText, ScrollArea, Ui};

use super::{relations, title};
use crate::action::View;
use crate::aspects::{Layers, SaveForm};
use crate::edit::{Edit, Target};
use crate::form::{self, Form, input};
use crate::widgets;

pub fn show(ui: &mut Ui, view: &mut View<'_>, save: &mut SaveForm) {
    let Some(entity) = view.selected else {
        ui.centered_and_justified(|ui| ui.weak("Select an entity"));
        return;
    };
    let world = view.world;
    let Some(mut components) = world.components_of(entity) else {
        ui.centered_and_justified(|ui| ui.weak(format!("Entity {entity} is gone")));
        return;
    };
    heading(ui, view, entity);
    links(ui, view, entity);
    ui.horizontal_wrapped(|ui| {
        let addable = || {
            let known = world
                .components()
                .into_iter()
                .filter(|it| !it.is::<Provenance>());
            let names = known
                .filter(|it| it.component_type().is_reflected())
                .map(|it| it.name());
            names
                .filter(|name| !world.has_by_name(entity, name))
                .collect()
        };
        if let Some(name) = widgets::picker(ui, "Add component", addable) {
            view.edit(Edit::AddComponent(entity, name.into()));
        }
        relations::picker(ui, view, entity);
        save.menu(ui, view, entity);
        if ui
            .button("Despawn")
            .on_hover_text("With its children")
            .clicked()
        {
            view.edit(Edit::Despawn(entity));
        }
    });
    ui.separator();

    let layers = Layers::of(world, entity);
    // What it holds is shown beside the fields.
    components.retain(|component| !component.is::<Provenance>());
    components.sort_by_key(|component| !component.component_type().is_reflected());
    ScrollArea::vertical()
        .id_salt("components")
        .auto_shrink(false)
        .show(ui, |ui| {
            for component in components {
                let (name, ty) = (component.name(), component.component_type());
                match world
                    .field_tree(entity, name)
                    .map(|tree| tree.value().clone())
                {
                    Ok(value) => {
                        let form = Form::new(view, ui.make_persistent_id((entity, name)), name);
                        let form = form.of_component(entity, layers.as_ref());
                        if let Some(edited) = form.show(ui, value, ty.shape()) {
                            view.edit(Edit::Set(Target::Component(entity, name.into()), edited));
                        }
                    }
                    Err(error) => form::unreadable(ui, name, ty.is_reflected(), &error),
                }
            }
            relations::show(ui, view, entity);
        });
}

fn heading(ui: &mut Ui, view: &View<'_>, entity: Entity) {
    let mut line = widgets::line(ui);
    let id = widgets::right_cell(ui, line).label(RichText::new(entity.to_string()).monospace());
    line.max.x = id.rect.left();
    let title = RichText::new(title(view.world, entity)).heading().strong();
    widgets::clipped(&mut widgets::cell(ui, line), title);
    ui.add_space(2.0);
}

fn links(ui: &mut Ui, view: &mut View<'_>, entity: Entity) {
    let world = view.world;
    let (left, right) = widgets::line(ui).split_left_right_at_fraction(0.48);

    let cell = &mut widgets::cell(ui, left.with_max_x(left.right() - 10.0));
    if entity.is_view() {
        cell.weak("View entity")
            .on_hover_text("The simulation knows nothing of it");
    } else {
        cell.weak("Key ");
        let key = world.keys().of(entity).unwrap_or_default();
        if let Some(key) = input::text(cell, ui.make_persistent_id((entity, 0)), "Key", key, "none")
        {
            view.edit(Edit::SetKey(entity, key.trim().into()));
        }
    }

    let cell = &mut widgets::cell(ui, right);
    cell.weak("Parent ");
    let (id, parent) = (
        ui.make_persistent_id((entity, 1)),
        world.hierarchy().parent(entity),
    );
    if let Some(parent) = input::entity(cell, view, id, "Parent", parent) {
        view.edit(Edit::set_parent(entity, parent));
    }
    ui.add_space(2.0);
}
