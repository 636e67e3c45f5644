//! The list of entities. Only the rows in sight are laid out.

use std::collections::BTreeSet;

use ecs_core::{Entity, MaybeDisabled, World};
use egui::{
    Align, DragAndDrop, Rect, Response, RichText, Role, ScrollArea, Sense, StrokeKind, TextEdit,
    Ui, WidgetInfo, vec2,
};

use super::search::search;
use super::title;
use crate::action::{Action, View};
use crate::aspects;
use crate::edit::Edit;
use crate::widgets::{self, ICON_WIDTH, Icon, ROW_HEIGHT, take_right};

/// A world of more entities is listed anew only every [`REFRESH_SECONDS`], or after an edit.
const LISTED_EVERY_FRAME: usize = 5_000;
const REFRESH_SECONDS: f64 = 0.25;
const INDENT: f32 = 12.0;

#[derive(Debug, Default)]
pub struct Tree {
    search: String,
    search_error: Option<String>,
    unfolded: BTreeSet<Entity>,
    rows: Vec<Row>,
    /// egui's time when `rows` was made, unless they are known to be out of date.
    listed_at: Option<f64>,
    to_reveal: Option<Entity>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    entity: Entity,
    depth: u32,
}

/// The payload of a drag.
struct Dragged(Entity);

impl Tree {
    pub fn refresh(&mut self) {
        self.listed_at = None;
    }

    pub fn reveal(&mut self, entity: Option<Entity>) {
        self.to_reveal = entity;
        self.refresh();
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View<'_>) {
        self.toolbar(ui, view);
        let to_reveal = self.to_reveal.take();
        if let Some(entity) = to_reveal {
            self.unfolded
                .extend(view.world.hierarchy().ancestors(entity));
        }
        self.list_if_due(ui, view.world);
        if let Some(error) = &self.search_error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        } else if self.is_searching() {
            ui.weak(widgets::counted(self.rows.len(), "match", "matches"));
        }

        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("tree").auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, visible| {
            if let Some(entity) = to_reveal
                && let Some(position) = self.rows.iter().position(|row| row.entity == entity)
            {
                let offset = (position as f32 - visible.start as f32) * ROW_HEIGHT;
                let row =
                    Rect::from_min_size(ui.cursor().min + vec2(0.0, offset), vec2(1.0, ROW_HEIGHT));
                if !ui.clip_rect().contains_rect(row) {
                    ui.scroll_to_rect(row, Some(Align::Center));
                }
            }
            for position in visible {
                self.row(ui, view, self.rows[position]);
            }
        });
    }

    fn toolbar(&mut self, ui: &mut Ui, view: &mut View<'_>) {
        let line = widgets::line(ui);
        let buttons = &mut widgets::cell(ui, line);
        if DragAndDrop::has_payload_of_type::<Dragged>(ui.ctx()) {
            buttons.colored_label(widgets::accent(ui), "Drop here for no parent");
            let target = ui.interact(line, ui.make_persistent_id("no parent"), Sense::hover());
            accept_drop(ui, view, &target, None);
        } else {
            if buttons.button("New entity").clicked() {
                view.edit(Edit::Spawn);
            }
            aspects::spawn_menu(buttons, view);
        }
        ui.add_space(2.0);
        let field = TextEdit::singleline(&mut self.search)
            .id_salt("search")
            .hint_text("Key, component or A & !B")
            .desired_width(f32::INFINITY);
        if ui.add(field).accessible_name("Search").changed() {
            self.refresh();
        }
        ui.add_space(2.0);
    }

    fn is_searching(&self) -> bool {
        !self.search.trim().is_empty()
    }

    fn list_if_due(&mut self, ui: &Ui, world: &World) {
        let now = ui.input(|input| input.time);
        let wait = self
            .listed_at
            .map_or(0.0, |then| then + REFRESH_SECONDS - now);
        if wait > 0.0 && world.len() > LISTED_EVERY_FRAME {
            ui.ctx().request_repaint_after_secs(wait as f32);
            return;
        }
        self.listed_at = Some(now);
        self.rows.clear();
        self.search_error = None;
        if !self.is_searching() {
            return self.list_tree(world);
        }
        match search(world, self.search.trim()) {
            Ok(found) => (self.rows).extend(found.iter().map(|&entity| Row { entity, depth: 0 })),
            Err(error) => self.search_error = Some(error.to_string()),
        }
    }

    /// It keeps its own stack, since a chain of children may be as long as the world is large.
    fn list_tree(&mut self, world: &World) {
        let hierarchy = world.hierarchy();
        self.unfolded.retain(|&entity| world.is_alive(entity));
        let mut pending = Vec::new();
        let entities = world.query::<Entity>().when::<MaybeDisabled>().into_iter();
        for root in entities.filter(|&entity| hierarchy.parent(entity).is_none()) {
            pending.push((root, 0));
            while let Some((entity, depth)) = pending.pop() {
                self.rows.push(Row { entity, depth });
                if depth > 0 {
                    pending.extend(hierarchy.next_sibling(entity).map(|next| (next, depth)));
                }
                if self.unfolded.contains(&entity) {
                    pending.extend(
                        first_children(world, entity)
                            .rev()
                            .map(|it| (it, depth + 1)),
                    );
                }
            }
        }
    }

    fn row(&mut self, ui: &mut Ui, view: &mut View<'_>, Row { entity, depth }: Row) {
        let world = view.world;
        let mut line = widgets::line(ui);
        let (title, is_selected) = (title(world, entity), view.selected == Some(entity));
        let response = ui.interact(line, ui.make_persistent_id(entity), Sense::click_and_drag());
        response.widget_info(|| {
            WidgetInfo::selected(Role::Button, true, is_selected, format!("{title} {entity}"))
        });
        if response.clicked() {
            view.ask(Action::Select(entity));
        }
        response.dnd_set_drag_payload(Dragged(entity));
        let visuals = ui.visuals();
        if is_selected {
            ui.painter().rect_filled(line, 3, visuals.selection.bg_fill);
        } else if response.hovered() || response.dragged() || response.has_focus() {
            ui.painter()
                .rect_filled(line, 3, visuals.widgets.inactive.weak_bg_fill);
        }
        accept_drop(ui, view, &response, Some(entity));

        let (mut name, mut id) = (RichText::new(title), RichText::new(entity.to_string()));
        if is_selected || world.keys().of(entity).is_some() {
            name = name.strong();
        }
        if entity.is_view() {
            name = name.italics();
        }
        if !is_selected {
            id = id.weak();
        }
        take_right(&mut line, 6.0);
        let id = widgets::right_cell(ui, line).label(id);
        line.max.x = id.rect.left() - 4.0;
        line.min.x += (depth as f32 * INDENT).min(line.width() / 2.0);
        let ui = &mut widgets::cell(ui, line);
        ui.spacing_mut().item_spacing.x = 0.0;
        if first_children(world, entity).next().is_some() && !self.is_searching() {
            self.fold_button(ui, entity);
        } else {
            ui.add_space(ICON_WIDTH);
        }
        widgets::clipped(ui, name);
    }

    fn fold_button(&mut self, ui: &mut Ui, entity: Entity) {
        let is_open = self.unfolded.contains(&entity);
        let name = format!("Children of {entity}");
        if Icon::fold(is_open).button(ui, &name).clicked() {
            if !self.unfolded.remove(&entity) {
                self.unfolded.insert(entity);
            }
            self.refresh();
            ui.request_repaint();
        }
    }
}

/// The first child of each sort: an entity of the simulation has its view children in a list of their own.
fn first_children(world: &World, entity: Entity) -> impl DoubleEndedIterator<Item = Entity> {
    let hierarchy = world.hierarchy();
    let own = hierarchy.first_child(entity).filter(|it| !it.is_view());
    own.into_iter()
        .chain(hierarchy.view_children(entity).next())
}

fn accept_drop(ui: &Ui, view: &mut View<'_>, target: &Response, parent: Option<Entity>) {
    let hovering = target.dnd_hover_payload::<Dragged>();
    if hovering.is_some_and(|dragged| Some(dragged.0) != parent) {
        let stroke = (1.0, widgets::accent(ui));
        ui.painter()
            .rect_stroke(target.rect, 3, stroke, StrokeKind::Inside);
        if let Some(dragged) = target.dnd_release_payload::<Dragged>() {
            view.edit(Edit::set_parent(dragged.0, parent));
        }
    }
}
