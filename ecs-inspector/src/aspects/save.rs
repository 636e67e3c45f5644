//! Keeping an entity as an aspect file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ecs_aspects::Library;
use ecs_core::{Entity, World};
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Grid, Label, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui};

use super::{AspectAction, unavailable};
use crate::action::{Action, Applied, Outcome, View};
use crate::widgets;

const TITLE: &str = "Save as aspect";

#[derive(Debug, Default)]
pub struct SaveForm {
    name: String,
    /// While it is empty, the file is named after the aspect.
    file: String,
}

impl SaveForm {
    pub fn menu(&mut self, ui: &mut Ui, view: &mut View<'_>, entity: Entity) {
        let Some(library) = view.world.resource::<Library>() else {
            return unavailable(ui, TITLE);
        };
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let menu = MenuButton::new(TITLE).config(config);
        let (button, _) = menu.ui(ui, |ui| self.show(ui, view, library, entity));
        if button.clicked() {
            self.name = view.world.keys().of(entity).unwrap_or("new aspect").into();
            self.file.clear();
        }
    }

    fn show(&mut self, ui: &mut Ui, view: &mut View<'_>, library: &Library, entity: Entity) {
        ui.set_width(360.0);
        ui.set_style(ui.ctx().global_style());
        widgets::set_style(ui);
        let usual = usual_file(library, self.name.trim());
        Grid::new("save").num_columns(2).show(ui, |ui| {
            ui.label("Name");
            let name = TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY);
            ui.add(name).accessible_name("Aspect name");
            ui.end_row();
            ui.label("File");
            let file = TextEdit::singleline(&mut self.file).desired_width(f32::INFINITY);
            ui.add(file.hint_text(usual.display().to_string()))
                .accessible_name("Aspect file");
            ui.end_row();
        });

        let name = self.name.trim();
        let export = match library.export_entity(view.world, entity, name) {
            Ok(export) => export,
            Err(error) => {
                ui.colored_label(ui.visuals().error_fg_color, error.to_string());
                return;
            }
        };
        widgets::card(ui).inner_margin(6).show(ui, |ui| {
            ScrollArea::both()
                .max_height(220.0)
                .auto_shrink([false, true])
                .show(ui, |ui| {
                    ui.add(Label::new(RichText::new(export.text.trim_end()).monospace()).extend());
                });
        });
        for omitted in &export.omitted {
            ui.colored_label(ui.visuals().warn_fg_color, format!("Left out: {omitted}"));
        }
        ui.horizontal(|ui| {
            if ui.button("Save").clicked() {
                let file = if self.file.trim().is_empty() {
                    usual
                } else {
                    self.file.trim().into()
                };
                view.ask(Action::Aspect(AspectAction::Save {
                    entity,
                    name: name.into(),
                    file,
                }));
                ui.close();
            }
            if ui.button("Copy").clicked() {
                ui.copy_text(export.text);
                ui.close();
            }
        });
    }
}

/// In the library's folder, or else beside its file, or else in the current folder.
fn usual_file(library: &Library, name: &str) -> PathBuf {
    let paths = || library.paths().iter().map(PathBuf::as_path);
    let folder = paths()
        .find(|path| path.is_dir())
        .or_else(|| paths().next()?.parent());
    let stem = name.replace(
        |letter: char| !letter.is_alphanumeric() && letter != '_',
        "-",
    );
    folder.unwrap_or(Path::new("")).join(stem + ".toml")
}

/// Writes a new file, and adds it to the world's library.
pub fn save(
    library: &Library,
    world: &mut World,
    entity: Entity,
    name: &str,
    file: &Path,
) -> Applied {
    if library.get(name).is_some() {
        return Err(format!("there is an aspect `{name}` already; choose another name").into());
    }
    let export = library.export_entity(world, entity, name)?;
    let place = file.display();
    write_new(file, &export.text).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => format!("{place} exists already; choose another file"),
        _ => format!("cannot write {place}: {error}"),
    })?;
    load(library, world, name, file)
        .map_err(|error| format!("saved {place}, but cannot load it: {error}"))?;
    Ok(Outcome::Notice(format!("Saved `{name}` to {place}")))
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(text.as_bytes());
    // Half a file would break the next reload.
    written.inspect_err(|_| _ = fs::remove_file(path))
}

fn load(
    library: &Library,
    world: &mut World,
    name: &str,
    file: &Path,
) -> Result<(), Box<dyn std::error::Error>> {
    // In one of the library's folders, the file is found without being named.
    let mut library = library.reread()?;
    if library.get(name).is_none() {
        library = library.to_builder().path(file).build()?;
    }
    library.apply(world)?;
    Ok(())
}
