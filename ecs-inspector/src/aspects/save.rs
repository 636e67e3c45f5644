//! Keeping an entity as an aspect file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ecs_aspects::Library;
use ecs_core::{Entity, World};
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Grid, Label, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui};

use super::{AspectEdit, unavailable};
use crate::action::View;
use crate::edit::{Edit, Fallible};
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
                let path = if self.file.trim().is_empty() {
                    usual
                } else {
                    self.file.trim().into()
                };
                let (aspect, text) = (name.into(), export.text.clone());
                view.edit(Edit::Aspect(AspectEdit::Save(NewFile {
                    aspect,
                    path,
                    text,
                })));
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

#[derive(Debug)]
pub struct NewFile {
    pub aspect: String,
    path: PathBuf,
    text: String,
}

impl NewFile {
    /// Writes it, adds it to the world's library, and says so.
    pub fn save(&self, library: &Library, world: &mut World) -> Fallible<String> {
        let (name, place) = (&self.aspect, self.path.display());
        if library.get(name).is_some() {
            return Err(format!("there is an aspect `{name}` already; choose another name").into());
        }
        write_new(&self.path, &self.text).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => format!("{place} exists already; choose another file"),
            _ => format!("cannot write {place}: {error}"),
        })?;
        load(library, world, name, &self.path)
            .map_err(|error| format!("saved {place}, but cannot load it: {error}"))?;
        Ok(format!("Saved `{name}` to {place}"))
    }

    /// Takes the save back, unless someone has worked on the file or built on its aspect.
    pub fn remove(&self, earlier: &Library, world: &mut World) -> Fallible<()> {
        let place = self.path.display();
        if fs::read(&self.path).ok().as_deref() != Some(self.text.as_bytes()) {
            return Err(format!("{place} has changed since; remove it yourself").into());
        }
        fs::remove_file(&self.path).map_err(|error| format!("cannot remove {place}: {error}"))?;
        let reread = earlier.reread().map_err(ecs_aspects::Error::Load);
        if let Err(error) = reread.and_then(|library| library.apply(world)) {
            write_new(&self.path, &self.text)?;
            return Err(error.into());
        }
        Ok(())
    }
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    let written = File::create_new(path)?.write_all(text.as_bytes());
    // Half a file would break the next reload.
    written.inspect_err(|_| _ = fs::remove_file(path))
}

fn load(library: &Library, world: &mut World, name: &str, file: &Path) -> Fallible<()> {
    // In one of the library's folders, the file is found without being named.
    let mut library = library.reread()?;
    if library.get(name).is_none() {
        library = library.to_builder().path(file).build()?;
    }
    library.apply(world)?;
    Ok(())
}
