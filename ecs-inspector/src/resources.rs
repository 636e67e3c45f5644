//! The resources, each as a form.

use egui::{ScrollArea, Ui};

use crate::action::View;
use crate::edit::{Edit, Target};
use crate::form::{self, Form};

pub fn show(ui: &mut Ui, view: &mut View<'_>) {
    let mut resources = view.world.resources();
    if resources.is_empty() {
        ui.weak("This world has no resources.");
    }
    resources.sort_by_key(|resource| !resource.is_reflected());
    ScrollArea::vertical().id_salt("resources").show(ui, |ui| {
        for resource in resources {
            let name = resource.name();
            match resource.field_tree().map(|tree| tree.value().clone()) {
                Ok(value) => {
                    let form = Form::new(view, ui.make_persistent_id(name), name);
                    if let Some(edited) = form.show(ui, value, resource.shape()) {
                        view.edit(Edit::Set(Target::Resource(name.into()), edited));
                    }
                }
                Err(error) => form::unreadable(ui, name, resource.is_reflected(), &error),
            }
        }
    });
}
