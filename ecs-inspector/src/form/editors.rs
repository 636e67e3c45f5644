//! The editor that each kind of value has on its own line.

use ecs_core::{Entity, Shape, ShapeKind, Value};
use egui::{ComboBox, Ui};

use super::place::Place;
use super::{Form, input};
use crate::action::Action;
use crate::widgets::{Icon, counted};

/// Longer text or bytes would be slow to lay out in every frame.
const MAX_EDITABLE_BYTES: usize = 4096;

impl Form<'_, '_> {
    pub(super) fn editor(&mut self, ui: &mut Ui, value: &mut Value, place: &Place) {
        if let Some(items) = place.vector(value) {
            return self.vector(ui, items, place);
        }
        let (id, name) = (place.id, &*place.name);
        let edit = match value {
            Value::Unit | Value::Struct(_) => None,
            Value::Bool(is_on) => checkbox(ui, *is_on, name).then(|| Ok((!*is_on).into())),
            Value::Int(_) | Value::HugeInt(_) | Value::F32(_) | Value::F64(_) => {
                input::number(ui, id, name, value, ui.available_width())
            }
            Value::String(text) if text.len() > MAX_EDITABLE_BYTES => too_long(ui, text.len()),
            Value::Bytes(bytes) if bytes.len() > MAX_EDITABLE_BYTES => too_long(ui, bytes.len()),
            Value::String(text) => input::text(ui, id, name, text, "").map(|it| Ok(it.into())),
            Value::Bytes(bytes) => input::bytes(ui, id, name, bytes),
            Value::Entity(entity) => {
                let current = Some(*entity).filter(|&entity| entity != Entity::DANGLING);
                let typed = input::entity(ui, self.view, id, name, current);
                typed.map(|entity| Ok(entity.unwrap_or(Entity::DANGLING).into()))
            }
            Value::Option(inner) => option(ui, inner.is_some(), place),
            Value::Variant(variant, _) => variants(ui, variant, place),
            Value::List(items) => list(ui, items, place),
            Value::Map(_) if place.shape.kind() == ShapeKind::Struct => None,
            Value::Map(entries) => map(ui, entries, place),
            _ => {
                ui.weak(value.to_string());
                None
            }
        };
        self.accept(value, edit, place);
        if let Some((inner, place)) = place.contents(value) {
            self.editor(ui, inner, &place);
        }
    }

    fn vector(&mut self, ui: &mut Ui, items: Vec<&mut Value>, place: &Place) {
        let gap = ui.spacing().item_spacing.x;
        let width = (ui.available_width() + gap) / items.len() as f32 - gap;
        for (item, axis) in items.into_iter().zip(["x", "y", "z", "w"]) {
            let place = place.part(axis, place.shape.clone());
            let edit = input::number(ui, place.id, &place.name, item, width);
            self.accept(item, edit, &place);
        }
    }

    fn accept(&mut self, value: &mut Value, edit: Edit, place: &Place) {
        match edit {
            Some(Ok(new)) => (*value, self.is_edited) = (new, true),
            Some(Err(why)) => self
                .view
                .ask(Action::Refuse(format!("`{}`: {why}", place.name))),
            None => {}
        }
    }
}

/// The new value, or why there is none, if the user did anything.
type Edit = Option<Result<Value, String>>;

fn too_long(ui: &mut Ui, bytes: usize) -> Edit {
    ui.weak(format!(
        "{}, too long to edit",
        counted(bytes, "byte", "bytes")
    ));
    None
}

fn checkbox(ui: &mut Ui, mut is_on: bool, name: &str) -> bool {
    let checkbox = egui::Checkbox::without_text(&mut is_on);
    ui.add(checkbox).accessible_name(name).changed()
}

fn blank(shape: &Shape) -> Result<Value, String> {
    shape
        .blank()
        .ok_or_else(|| "its type has no plain value to start from".into())
}

fn option(ui: &mut Ui, is_some: bool, place: &Place) -> Edit {
    let is_toggled = checkbox(ui, is_some, &format!("{} is set", place.name));
    if is_some {
        return is_toggled.then_some(Ok(Value::Option(None)));
    }
    ui.weak("None");
    is_toggled.then(|| blank(&place.shape.item(0)).map(|inner| Some(inner).into()))
}

fn variants(ui: &mut Ui, current: &str, place: &Place) -> Edit {
    let mut chosen = None;
    let combo = ComboBox::from_id_salt(place.id)
        .selected_text(current)
        .width(60.0);
    let combo = combo.height(320.0).show_ui(ui, |ui| {
        for &variant in place.shape.variants() {
            if ui.selectable_label(variant == current, variant).clicked() && variant != current {
                chosen = Some(variant);
            }
        }
    });
    combo
        .response
        .accessible_name(format!("{} variant", place.name));
    let variant = chosen?;
    let contents = blank(&place.shape.variant(variant));
    Some(contents.map(|contents| Value::Variant(variant.into(), Box::new(contents))))
}

fn add_button(ui: &mut Ui, place: &Place) -> bool {
    Icon::Plus
        .button(ui, &format!("Add to {}", place.name))
        .clicked()
}

fn list(ui: &mut Ui, items: &[Value], place: &Place) -> Edit {
    ui.weak(counted(items.len(), "item", "items"));
    (place.shape.is_growable() && add_button(ui, place)).then(|| {
        let new = blank(&place.shape.item(0)).or_else(|why| items.last().cloned().ok_or(why))?;
        Ok(Value::List([items, &[new]].concat()))
    })
}

fn map(ui: &mut Ui, entries: &[(Value, Value)], place: &Place) -> Edit {
    ui.weak(counted(entries.len(), "entry", "entries"));
    add_button(ui, place).then(|| {
        let keys = place.shape.key();
        let first = blank(&keys)?;
        let candidate = |number: usize| match &first {
            Value::Int(start) => Some(Value::Int(start + number as i128)),
            Value::String(_) => Some(format!("key{number}").into()),
            Value::Variant(..) => {
                let variant = *keys.variants().get(number)?;
                Some(Value::Variant(
                    variant.into(),
                    Box::new(keys.variant(variant).blank()?),
                ))
            }
            other => Some(other.clone()),
        };
        let mut candidates = (0..=entries.len()).filter_map(candidate);
        let key = candidates.find(|key| entries.iter().all(|(taken, _)| taken != key));
        let key = key.ok_or_else(|| format!("change the key {first} first, to make room"))?;
        Ok(Value::Map(
            [entries, &[(key, blank(&place.shape.item(0))?)]].concat(),
        ))
    })
}
