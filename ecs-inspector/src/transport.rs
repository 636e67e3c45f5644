//! Pause, single step, and the slider through the history.

use egui::{RichText, Slider, SliderClamping, Ui};

use crate::action::{Action, View};
use crate::widgets::{self, Icon};

pub fn show(ui: &mut Ui, view: &mut View<'_>) {
    let is_paused = view.world.clock().is_paused();
    let now = view.world.time().tick;
    let history = view.world.history();
    ui.horizontal(|ui| {
        let previous = now.checked_sub(1);
        let previous = previous.filter(|tick| history.iter().any(|kept| kept.contains(tick)));
        let back = ui.add_enabled_ui(previous.is_some(), |ui| {
            Icon::Back.framed_button(ui, "Step back", false)
        });
        if let Some(tick) = previous.filter(|_| back.inner.clicked()) {
            view.ask(Action::Rewind(tick));
        }
        let (icon, name) = match is_paused {
            true => (Icon::Play, "Resume"),
            false => (Icon::Pause, "Pause"),
        };
        if icon.framed_button(ui, name, is_paused).clicked() {
            view.ask(Action::SetPaused(!is_paused));
        }
        if Icon::Step.framed_button(ui, "Step", false).clicked() {
            view.ask(Action::Step);
        }

        let mut rest = ui.available_rect_before_wrap();
        let label = widgets::take_right(&mut rest, 92.0);
        widgets::right_cell(ui, label).label(RichText::new(format!("tick {now}")).monospace());

        let ui = &mut widgets::cell(ui, rest);
        let just_cleared = view.world.is_keeping_history().then_some(now..=now);
        let Some(kept) = history.or(just_cleared) else {
            let button = ui.button("Keep a history");
            if button
                .on_hover_text("Records each tick, to rewind to")
                .clicked()
            {
                view.ask(Action::KeepHistory);
            }
            return;
        };
        let mut tick = now;
        ui.spacing_mut().slider_width = rest.width().max(0.0);
        let slider = Slider::new(&mut tick, kept)
            .show_value(false)
            .smart_aim(false)
            .trailing_fill(true)
            .clamping(SliderClamping::Edits);
        ui.add(slider).accessible_name("History");
        if tick != now {
            view.ask(Action::Rewind(tick));
        }
    });
}
