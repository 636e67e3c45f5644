//! The memory of each component's set.

use std::cmp::Reverse;

use ecs_core::World;
use egui::{Rect, RichText, ScrollArea, Ui};

use crate::widgets::{self, clipped, grouped, take_right};

pub fn show(ui: &mut Ui, world: &World) {
    let mut components = world.components();
    components.sort_by_key(|component| Reverse(component.bytes()));
    let total = components.iter().map(|component| component.bytes()).sum();
    let most = components.first().map_or(0, |largest| largest.bytes());

    let titles = ["Component", "Count", "Size"];
    row(ui, titles.map(|title| RichText::new(title).weak()));
    let all = ["All".into(), grouped(world.len()), size(total)];
    row(ui, all.map(|text| RichText::new(text).strong()));
    ui.separator();
    ScrollArea::vertical().id_salt("memory").show(ui, |ui| {
        for component in components {
            let (count, bytes) = (component.count(), component.bytes());
            let texts = [component.name().into(), grouped(count), size(bytes)];
            let mut bar = row(ui, texts.map(RichText::new));
            bar.set_width(bar.width() * bytes as f32 / most.max(1) as f32);
            let color = widgets::accent(ui).gamma_multiply(0.6);
            ui.painter().rect_filled(bar, 2, color);
        }
    });
}

/// Returns the room that is left for a bar.
fn row(ui: &mut Ui, [name, count, memory]: [RichText; 3]) -> Rect {
    let mut line = widgets::line(ui);
    let width = line.width();
    let bar = take_right(&mut line, width * 0.4);
    widgets::right_cell(ui, take_right(&mut line, 76.0)).label(memory);
    widgets::right_cell(ui, take_right(&mut line, 64.0)).label(count);
    clipped(&mut widgets::cell(ui, line), name);
    bar.shrink2(egui::vec2(12.0, 5.0))
}

fn size(bytes: usize) -> String {
    match bytes {
        0..0x400 => format!("{bytes} B"),
        0x400..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1024.0 / 1024.0),
    }
}
