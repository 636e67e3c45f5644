//! The links of the selected entity, with a card for each relation.

use ecs_core::{Entity, RelationInfo, Value};
use egui::{Id, RichText, Ui};

use crate::action::View;
use crate::edit::{Edit, LinkEdit, Target};
use crate::form::{Form, input};
use crate::widgets::{self, ICON_WIDTH, Icon};

/// How many links of one list are shown at a time.
const PAGE: usize = 20;

/// Where the name of the relation that the user has picked for an entity is kept.
fn picked_id(entity: Entity) -> Id {
    Id::unique(("ecs-inspector relation", entity))
}

/// The button that brings up the card of a relation in which the entity has no link yet.
pub fn picker(ui: &mut Ui, view: &View<'_>, entity: Entity) {
    let mut relations = view.world.relations().all();
    relations.retain(|it| it.relation_type().is_reflected());
    if !relations.is_empty()
        && let Some(name) = widgets::picker(ui, "Add link", || {
            relations.iter().map(|it| it.name()).collect()
        })
    {
        ui.data_mut(|data| data.insert_temp(picked_id(entity), name.to_owned()));
    }
}

pub fn show(ui: &mut Ui, view: &mut View<'_>, entity: Entity) {
    let picked: Option<String> = ui.data(|data| data.get_temp(picked_id(entity)));
    for relation in view.world.relations().all() {
        let count = relation.targets(entity).len() + sources(relation, entity).size_hint().0;
        if count == 0 && picked.as_deref() != Some(relation.name()) {
            continue;
        }
        widgets::card(ui).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let line = widgets::line(ui);
            let title = &mut widgets::cell(ui, line.with_min_x(line.left() + ICON_WIDTH));
            widgets::clipped(title, RichText::new(relation.name()).strong());
            let words = match relation.rules().symmetric {
                true => &["with"][..],
                false => &["to", "from"],
            };
            for word in words {
                List {
                    relation,
                    entity,
                    word,
                }
                .show(ui, view);
            }
        });
    }
}

/// View entities too. Its `size_hint` is exact.
fn sources(relation: RelationInfo<'_>, entity: Entity) -> impl Iterator<Item = Entity> {
    let more = if entity.is_view() { 0 } else { usize::MAX };
    relation
        .sources(entity)
        .chain(relation.view_sources(entity).take(more))
}

/// The targets of an entity, or its sources.
struct List<'w> {
    relation: RelationInfo<'w>,
    entity: Entity,
    word: &'static str,
}

impl List<'_> {
    fn show(&self, ui: &mut Ui, view: &mut View<'_>) {
        let (relation, name) = (self.relation, self.relation.name());
        let id = ui.make_persistent_id((self.entity, name, self.word));
        let shown = ui.data(|data| data.get_temp(id)).unwrap_or(PAGE);
        let (total, others): (_, Vec<_>) = match self.word {
            "from" => (
                sources(relation, self.entity).size_hint().0,
                sources(relation, self.entity).take(shown).collect(),
            ),
            _ => (
                relation.targets(self.entity).len(),
                relation.targets(self.entity).take(shown).collect(),
            ),
        };
        for other in others {
            self.link(ui, view, id.with(other), other);
        }
        if total > shown {
            let more = format!("Show more of {}", widgets::counted(total, "link", "links"));
            if ui.button(more).clicked() {
                ui.data_mut(|data| data.insert_temp(id, shown + PAGE));
            }
        }
        if relation.relation_type().is_reflected() {
            let label = format!("Link {name} {}", self.word);
            let (mut cell, _) = self.line(ui);
            if let Some(Some(other)) = input::entity(&mut cell, view, id.with(()), &label, None) {
                view.edit(Edit::Links(vec![LinkEdit::add(name, self.ends(other))]));
            }
        }
    }

    fn link(&self, ui: &mut Ui, view: &mut View<'_>, id: Id, other: Entity) {
        let (name, ends @ [source, target]) = (self.relation.name(), self.ends(other));
        let label = format!("{name} {} {other}", self.word);
        let (mut cell, button) = self.line(ui);
        let typed = input::entity(&mut cell, view, id, &label, Some(other));
        // Without its value, a removal could not be undone.
        let Ok(tree) = self.relation.field_tree(source, target) else {
            return;
        };
        let value = tree.value().clone();
        let remove = Icon::Cross.button(&mut widgets::cell(ui, button), &format!("Remove {label}"));
        if let Some(new) = typed
            .or(remove.clicked().then_some(None))
            .filter(|&it| it != Some(other))
        {
            let moved = new.map(|it| LinkEdit::put(name, self.ends(it), value.clone()));
            view.edit(Edit::Links(
                [LinkEdit::remove(name, ends)]
                    .into_iter()
                    .chain(moved)
                    .collect(),
            ));
        }
        if value != Value::Unit {
            let (title, shape) = (
                format!("Value of {label}"),
                self.relation.relation_type().shape(),
            );
            if let Some(edited) = Form::new(view, id.with(()), &title).show(ui, value, shape) {
                view.edit(Edit::Set(Target::Link(name.into(), ends), edited));
            }
        }
    }

    /// Starts a line with the word. Returns the cell for the other end, and the place of a button.
    fn line(&self, ui: &mut Ui) -> (Ui, egui::Rect) {
        let mut line = widgets::line(ui);
        let button = widgets::take_right(&mut line, ICON_WIDTH);
        let (word, other) =
            line.split_left_right_at_x(line.left() + (line.width() * 0.3).min(170.0));
        widgets::cell(ui, word.with_min_x(word.left() + ICON_WIDTH)).weak(self.word);
        (widgets::cell(ui, other), button)
    }

    fn ends(&self, other: Entity) -> [Entity; 2] {
        match self.word {
            "from" => [other, self.entity],
            _ => [self.entity, other],
        }
    }
}
