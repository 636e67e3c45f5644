//! The systems in running order, with their switches, filters and times.

mod plot;

use ecs_core::{Entity, FilterInfo, SystemId, SystemInfo};
use egui::{Rect, RichText, ScrollArea, Ui, vec2};

use self::plot::Plot;
use crate::action::{Action, View};
use crate::edit::Edit;
use crate::entities::title;
use crate::widgets::{self, clipped, take_right};

#[derive(Debug, Default)]
pub struct Systems {
    plot: Plot,
    hovered: Option<SystemId>,
    has_been_shown: bool,
}

impl Systems {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View<'_>) {
        let world = view.world;
        let is_first = !std::mem::replace(&mut self.has_been_shown, true);
        if is_first && !world.is_timing() {
            view.ask(Action::SetTiming(true));
        }
        let selected = view.selected.filter(|&entity| world.is_alive(entity));
        self.header(ui, view, selected);
        let hovered = self.hovered.take();
        if world.is_timing() {
            self.plot.sample(world, ui.ctx().cumulative_frame_nr());
            self.plot.show(ui, world, hovered.as_ref());
        } else {
            self.plot = Plot::default();
        }

        ScrollArea::vertical().id_salt("systems").show(ui, |ui| {
            let mut step = None;
            for (position, system) in world.systems().enumerate() {
                if step.replace(system.step()) != Some(system.step()) {
                    ui.add_space(4.0);
                    ui.label(
                        RichText::new(format!("{:?}", system.step())).color(widgets::accent(ui)),
                    );
                }
                let card = widgets::card(ui).show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 0.0;
                    self.system(ui, view, system, position);
                    system.filters().for_each(|it| filter(ui, it, selected));
                });
                if ui.rect_contains_pointer(card.response.rect) {
                    self.hovered = Some(system.id().clone());
                }
            }
        });
    }

    fn header(&self, ui: &mut Ui, view: &mut View<'_>, selected: Option<Entity>) {
        let world = view.world;
        let line = widgets::line(ui);
        let ui = &mut widgets::cell(ui, line);
        let mut is_timing = world.is_timing();
        if ui.checkbox(&mut is_timing, "Measure").changed() {
            view.ask(Action::SetTiming(is_timing));
        }
        let means = world.systems().filter_map(|it| self.plot.mean(it.id()));
        if let Some(total) = means.reduce(|sum, mean| sum + mean) {
            ui.weak(format!("{} a frame", plot::duration(total)));
        }
        let note = match selected {
            Some(entity) => format!("Matching {} {entity}", title(world, entity)),
            None => "Select an entity to see what it matches".into(),
        };
        let rest = ui.available_rect_before_wrap();
        clipped(
            &mut widgets::right_cell(ui, rest),
            RichText::new(note).weak(),
        );
    }

    fn system(&self, ui: &mut Ui, view: &mut View<'_>, system: SystemInfo<'_>, position: usize) {
        let mut line = widgets::line(ui);
        if let Some(mean) = self.plot.mean(system.id()) {
            let swatch =
                Rect::from_center_size(take_right(&mut line, 22.0).center(), vec2(9.0, 9.0));
            ui.painter().rect_filled(swatch, 2, plot::color(position));
            widgets::right_cell(ui, take_right(&mut line, 70.0)).label(plot::duration(mean));
        }
        let ui = &mut widgets::cell(ui, line);
        let mut is_enabled = system.is_enabled();
        let name = RichText::new(system.name());
        let name = if is_enabled {
            name.strong()
        } else {
            name.weak()
        };
        if ui.checkbox(&mut is_enabled, name).changed() {
            view.edit(Edit::EnableSystem(system.id().clone(), is_enabled));
        }
        if system.is_parallel() {
            ui.weak("parallel");
        }
    }
}

fn filter(ui: &mut Ui, filter: FilterInfo<'_>, selected: Option<Entity>) {
    let mut line = widgets::line(ui);
    // Counting walks the whole world.
    if !ui.is_rect_visible(line) {
        return;
    }
    line.min.x += 18.0;
    let rest = (line.width() - 160.0).max(line.width() / 2.0);
    let detail = take_right(&mut line, rest);
    let count = take_right(&mut line, 56.0);
    clipped(&mut widgets::cell(ui, line), filter.name()).on_hover_text(filter.to_string());
    widgets::right_cell(ui, count).label(widgets::grouped(filter.count()));

    let text = match selected.map(|entity| filter.explain(entity)) {
        None => RichText::new(filter.to_string()).weak(),
        Some(why) if why.matches => RichText::new("matches").color(widgets::accent(ui)),
        Some(why) => RichText::new(why.reasons.join(", and ")).weak(),
    };
    clipped(
        &mut widgets::cell(ui, detail.with_min_x(detail.left() + 12.0)),
        text,
    );
}
