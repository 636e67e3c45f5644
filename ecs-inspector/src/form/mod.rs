//! A component or a resource as lines of a name, an editor and the aspect layer that set the value.
//!
//! The form edits a copy. The world then takes the whole of it, or refuses and stays as it was.

mod editors;
pub mod input;
mod place;

use std::ops::Range;

use ecs_core::{Entity, Shape, Value};
use egui::{Id, Rect, RichText, Ui};

use self::place::Place;
use crate::action::{Action, View};
use crate::aspects::Layers;
use crate::edit::Edit;
use crate::widgets::{self, ICON_WIDTH, Icon, clipped, take_right};

const INDENT: f32 = 10.0;
const LAYER_WIDTH: f32 = 100.0;
/// A value with more parts starts out folded.
const UNFOLDED_PARTS: usize = 12;
/// How many items of a list or a map are shown at a time.
const PAGE: usize = 50;

pub struct Form<'a, 'w> {
    view: &'a mut View<'w>,
    id: Id,
    name: &'a str,
    /// The entity, if this is a component.
    owner: Option<Entity>,
    layers: Option<&'a Layers<'w>>,
    is_edited: bool,
}

/// What stands at the start of a line.
enum Head<'a> {
    Name(&'a str),
    Key(&'a mut Value, &'a Place),
}

impl<'a, 'w> Form<'a, 'w> {
    pub fn new(view: &'a mut View<'w>, id: Id, name: &'a str) -> Self {
        Self {
            view,
            id,
            name,
            owner: None,
            layers: None,
            is_edited: false,
        }
    }

    pub fn of_component(self, owner: Entity, layers: Option<&'a Layers<'w>>) -> Self {
        Self {
            owner: Some(owner),
            layers,
            ..self
        }
    }

    /// Returns the value if the user has changed it.
    pub fn show(mut self, ui: &mut Ui, mut value: Value, shape: Shape) -> Option<Value> {
        let place = Place {
            id: self.id,
            name: self.name.into(),
            path: String::new(),
            shape,
            depth: 0,
        };
        widgets::card(ui).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let is_removable = self.owner.is_some();
            let is_removed =
                self.entry(ui, Head::Name(self.name), &mut value, &place, is_removable);
            if let Some(owner) = self.owner.filter(|_| is_removed) {
                self.view
                    .edit(Edit::RemoveComponent(owner, self.name.into()));
            }
        });
        self.is_edited.then_some(value)
    }

    /// The line of a value, and those of its parts. Returns whether the user wants it removed.
    fn entry(
        &mut self,
        ui: &mut Ui,
        head: Head<'_>,
        value: &mut Value,
        place: &Place,
        is_removable: bool,
    ) -> bool {
        let mut line = widgets::line(ui);
        let name_width = (line.width() * 0.3).min(170.0);
        let remove = take_right(&mut line, ICON_WIDTH);
        let layer = self
            .layers
            .map(|layers| (layers, take_right(&mut line, LAYER_WIDTH)));
        let (mut name, editor) = line.split_left_right_at_x(line.left() + name_width);
        name.min.x += (f32::from(place.depth) * INDENT).min(name_width / 2.0);

        let parts = place.part_count(value);
        let is_open = parts > 0 && fold_button(ui, name, place, parts <= UNFOLDED_PARTS);
        let name = &mut widgets::cell(ui, name.with_min_x(name.left() + ICON_WIDTH));
        match head {
            Head::Name(text) if place.depth == 0 => _ = clipped(name, RichText::new(text).strong()),
            Head::Name(text) => _ = clipped(name, text),
            Head::Key(key, place) => self.editor(name, key, place),
        }
        self.editor(
            &mut widgets::cell(ui, editor.shrink2(egui::vec2(2.0, 0.0))),
            value,
            place,
        );
        if let Some((layers, rect)) = layer.filter(|_| !is_open) {
            let cell = &mut widgets::cell(ui, rect);
            layers.show(cell, self.view, self.name, &place.path, &place.name);
        }
        let is_removed = is_removable && {
            let name = format!("Remove {}", place.name);
            Icon::Cross
                .button(&mut widgets::cell(ui, remove), &name)
                .clicked()
        };
        if is_open {
            self.parts(ui, value, place);
        }
        is_removed
    }

    fn parts(&mut self, ui: &mut Ui, value: &mut Value, place: &Place) {
        if let Some((inner, place)) = place.contents(value) {
            return self.parts(ui, inner, &place);
        }
        match value {
            Value::Struct(fields) => {
                for (name, field) in fields {
                    let place = place.part(name, place.shape.field(name));
                    self.entry(ui, Head::Name(name), field, &place, false);
                }
            }
            Value::List(items) => self.items(ui, items, place),
            Value::Map(entries) => self.map_entries(ui, entries, place),
            _ => {}
        }
    }

    fn items(&mut self, ui: &mut Ui, items: &mut Vec<Value>, place: &Place) {
        let is_growable = place.shape.is_growable();
        let mut removed = None;
        for position in page(ui, place, items.len()) {
            let name = position.to_string();
            let place = place.part(&name, place.shape.item(position));
            if self.entry(
                ui,
                Head::Name(&name),
                &mut items[position],
                &place,
                is_growable,
            ) {
                removed = Some(position);
            }
        }
        self.is_edited |= removed.map(|position| items.remove(position)).is_some();
    }

    fn map_entries(&mut self, ui: &mut Ui, entries: &mut Vec<(Value, Value)>, place: &Place) {
        let mut removed = None;
        for position in page(ui, place, entries.len()) {
            let mut key = entries[position].0.clone();
            let segment = match &key {
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            let place_of_value = place.part(&segment, place.shape.field(&segment));
            // serde writes a struct with flattened fields as a map.
            if place.shape.members().iter().any(|it| it.name() == segment) {
                let field = &mut entries[position].1;
                self.entry(ui, Head::Name(&segment), field, &place_of_value, false);
                continue;
            }
            let place_of_key = Place {
                id: place_of_value.id.with(0),
                name: format!("Key of {}", place_of_value.name),
                shape: place.shape.key(),
                ..place_of_value.clone()
            };
            let head = Head::Key(&mut key, &place_of_key);
            if self.entry(ui, head, &mut entries[position].1, &place_of_value, true) {
                removed = Some(position);
            }
            // Of two entries with one key, the map would silently drop one.
            if key != entries[position].0 && entries.iter().any(|(taken, _)| *taken == key) {
                let why = format!("`{}` already has the key {key}", place.name);
                self.view.ask(Action::Refuse(why));
                self.is_edited = false;
            } else {
                entries[position].0 = key;
            }
        }
        self.is_edited |= removed.map(|position| entries.remove(position)).is_some();
    }
}

/// The line of a component or a resource whose value cannot be shown.
pub fn unreadable(ui: &mut Ui, name: &str, is_reflected: bool, error: &ecs_core::Error) {
    widgets::card(ui).show(ui, |ui| {
        let line = widgets::line(ui);
        let ui = &mut widgets::cell(ui, line.with_min_x(line.left() + ICON_WIDTH));
        ui.label(name);
        ui.add_space(6.0);
        let note = if is_reflected {
            "cannot be read"
        } else {
            "not reflected"
        };
        ui.weak(note).on_hover_text(error.to_string());
    });
}

/// Returns whether the parts are shown. That is kept by name, so it holds for every entity.
fn fold_button(ui: &mut Ui, rect: Rect, place: &Place, at_first: bool) -> bool {
    let id = Id::unique(("ecs-inspector fold", &place.name));
    let mut is_open = ui.data_mut(|data| *data.get_temp_mut_or(id, at_first));
    let name = format!("Parts of {}", place.name);
    if Icon::fold(is_open)
        .button(&mut widgets::cell(ui, rect), &name)
        .clicked()
    {
        is_open = !is_open;
        ui.data_mut(|data| data.insert_temp(id, is_open));
    }
    is_open
}

/// The positions to show of a list or a map. A long one gets a line for turning the pages.
fn page(ui: &mut Ui, place: &Place, len: usize) -> Range<usize> {
    if len <= PAGE {
        return 0..len;
    }
    let (id, last) = (place.id.with(PAGE), (len - 1) / PAGE);
    let mut page = ui
        .data(|data| data.get_temp::<usize>(id))
        .unwrap_or(0)
        .min(last);
    let line = widgets::line(ui);
    let ui = &mut widgets::cell(ui, line.with_min_x(line.left() + ICON_WIDTH + INDENT));
    ui.weak("From item");
    let slider = egui::Slider::new(&mut page, 0..=last)
        .custom_formatter(|page, _| (page as usize * PAGE).to_string())
        .custom_parser(|text| Some((text.trim().parse::<usize>().ok()? / PAGE) as f64));
    ui.name_inputs(format!("Page of {}", place.name), |ui| ui.add(slider));
    ui.data_mut(|data| data.insert_temp(id, page));
    page * PAGE..len.min((page + 1) * PAGE)
}
