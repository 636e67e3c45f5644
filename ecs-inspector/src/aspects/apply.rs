//! Writing a tuned field into the file of one of the entity's aspects.

use ecs_aspects::{Destination, FileChange, Library, WriteBack};
use ecs_core::World;
use egui::{Button, Popup, PopupCloseBehavior, RichText, ScrollArea, Ui};

use super::{AspectEdit, Field};
use crate::action::{Action, View};
use crate::edit::{Edit, Fallible};
use crate::widgets::{self, Icon};

const SECONDS_AGAIN: f64 = 5.0;

/// A change to a file, and the field that it is about.
#[derive(Debug)]
pub struct Application {
    field: Field,
    aspect: String,
    /// The paths that it writes.
    paths: Vec<String>,
    change: FileChange,
    plays_again: bool,
}

/// A button, whose menu lists the layers. It writes the value that the field had at the click.
pub fn menu(ui: &mut Ui, view: &mut View<'_>, library: &Library, field: Field) {
    let button = Icon::File.button(ui, &format!("Apply {} to aspect", field.name));
    if button.clicked() {
        match library.write_back(view.world, field.entity, &field.component, &field.path) {
            Ok(write_back) => _ = ui.data_mut(|data| data.insert_temp(button.id, write_back)),
            Err(error) => return view.ask(Action::Refuse(error.to_string())),
        }
    }
    let popup = Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let shown = popup.show(|ui| {
        if let Some(write_back) = ui.data(|data| data.get_temp(button.id)) {
            show(ui, view, &write_back, field);
        }
    });
    if shown.is_none() {
        ui.data_mut(|data| data.remove::<WriteBack>(button.id));
    }
}

fn show(ui: &mut Ui, view: &mut View<'_>, write_back: &WriteBack, field: Field) {
    ui.set_width(280.0);
    let values = write_back.fields().take(4).map(|it| it.1.to_string());
    let setting = format!("{} = {}", field.name, Vec::from_iter(values).join(", "));
    widgets::clipped(ui, RichText::new(setting).monospace());
    ui.separator();
    if write_back.destinations().is_empty() {
        ui.weak("None of this entity's aspects is in a file.");
        return;
    }
    let list = ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
        let destinations = write_back.destinations().iter();
        destinations
            .filter(|it| row(ui, it).clicked())
            .fold(None, |_, it| Some(it))
    });

    let id = egui::Id::unique("ecs-inspector plays again");
    let mut plays_again = ui.data(|data| data.get_temp(id)).unwrap_or(false);
    if view.world.history().is_some() {
        ui.separator();
        let text = format!("Then play the last {SECONDS_AGAIN} s again");
        ui.checkbox(&mut plays_again, text);
        ui.data_mut(|data| data.insert_temp(id, plays_again));
    }
    let Some(destination) = list.inner else {
        return;
    };
    ui.close();
    match write_back.to(destination) {
        Ok(change) => view.edit(Edit::Aspect(AspectEdit::Apply(Application {
            field,
            aspect: destination.aspect().into(),
            paths: write_back.fields().map(|it| it.0.into()).collect(),
            change,
            plays_again,
        }))),
        Err(error) => view.ask(Action::Refuse(error.to_string())),
    }
}

fn row(ui: &mut Ui, destination: &Destination) -> egui::Response {
    let (aspect, path) = (destination.aspect(), destination.file());
    let file = path.file_name().unwrap_or_default().display().to_string();
    let (name, mut hint) = (RichText::new(aspect), path.display().to_string());
    let name = match destination.is_overridden() {
        true => name.weak(),
        false => name.color(widgets::accent(ui)),
    };
    if destination.is_overridden() {
        hint += "\nAn outer layer sets this field too, and would go on doing so.";
    }
    let button = ui.add(
        Button::new(name)
            .right_text(RichText::new(file).weak())
            .truncate(),
    );
    button
        .accessible_name(format!("Write to {aspect}"))
        .on_hover_text(hint)
}

impl Application {
    pub fn title(&self) -> String {
        format!("apply {} to `{}`", self.field.name, self.aspect)
    }

    /// Writes the file and reloads the library, or does neither. Returns the inverse, and a notice.
    pub fn apply(self, library: &Library, world: &mut World) -> Fallible<(Self, String)> {
        self.change.write()?;
        let reread = library
            .reread()
            .map_err(|it| ecs_aspects::Error::Load(it).into());
        let reloaded = reread.and_then(|library| self.reload(&library, world));
        let inverse = Self {
            change: self.change.reversed(),
            ..self
        };
        if let Err(error) = reloaded {
            inverse.change.write()?;
            return Err(error.into());
        }
        let (name, file) = (&inverse.field.name, inverse.change.file().display());
        let notice = format!("Wrote {name} to `{}` in {file}", inverse.aspect);
        Ok((inverse, notice))
    }

    fn reload(&self, library: &Library, world: &mut World) -> ecs_core::Result {
        let Some(kept) = world.history().filter(|_| self.plays_again) else {
            return self.reload_keeping_values(library, world);
        };
        let (first, last) = kept.into_inner();
        let ticks = (SECONDS_AGAIN * world.clock().tick_rate()) as u64;
        let start = last.saturating_sub(ticks).min(world.time().tick).max(first);
        world.play_again(start, |world| {
            library.apply(world)?;
            self.follow_file(library, world);
            Ok(())
        })
    }

    /// An undo takes back the write, and not the tuning before it.
    fn reload_keeping_values(&self, library: &Library, world: &mut World) -> ecs_core::Result {
        let Field {
            entity, component, ..
        } = &self.field;
        let get = |world: &World, path| world.get_field(*entity, component, path).ok();
        let values = Vec::from_iter(self.paths.iter().map(|path| (path, get(world, path))));
        library.apply(world)?;
        for (path, value) in values {
            if let Some(value) = value.filter(|it| get(world, path).is_some_and(|now| now != *it)) {
                // The entity then has the aspect's value, which is no harm.
                _ = world.set_field(*entity, component, path, value);
            }
        }
        self.follow_file(library, world);
        Ok(())
    }

    /// A value that the aspect now gives is no longer the entity's own, so later edits reach it.
    fn follow_file(&self, library: &Library, world: &mut World) {
        let Field {
            entity, component, ..
        } = &self.field;
        for path in &self.paths {
            let given = library.field_info(world, *entity, component, path);
            if given.and_then(|it| it.reset) == world.get_field(*entity, component, path).ok() {
                // It fails only if the entity or its field is gone.
                _ = library.reset_field(world, *entity, component, path);
            }
        }
    }
}
