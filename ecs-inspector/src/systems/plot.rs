//! The time that each system took in recent frames.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use ecs_core::{SystemId, World};
use egui::ecolor::Hsva;
use egui::{Align2, Color32, Mesh, Rect, Role, Sense, TextStyle, Ui, WidgetInfo, pos2, vec2};

const FRAMES: usize = 120;
const HEIGHT: f32 = 96.0;

#[derive(Debug, Default)]
pub struct Plot {
    series: HashMap<SystemId, Series>,
    /// egui's number of the frame that was sampled last.
    sampled: Option<u64>,
}

#[derive(Debug)]
struct Series {
    total: Duration,
    /// Seconds in each frame, the latest first.
    frames: VecDeque<f32>,
}

impl Plot {
    pub fn sample(&mut self, world: &World, frame: u64) {
        match self.sampled.replace(frame) {
            Some(last) if last == frame => return,
            Some(last) if last + 1 == frame => self.series.retain(|id, _| world.has_system(id)),
            // The time that was spent while the plot was hidden is not that of one frame.
            _ => self.series.clear(),
        }
        for system in world.systems() {
            let total = system.timing().map_or(Duration::ZERO, |it| it.total);
            if let Some(series) = self.series.get_mut(system.id()) {
                let spent = total.saturating_sub(series.total);
                series.total = total;
                series.frames.truncate(FRAMES - 1);
                series.frames.push_front(spent.as_secs_f32());
            } else {
                let frames = VecDeque::new();
                self.series
                    .insert(system.id().clone(), Series { total, frames });
            }
        }
    }

    /// Seconds in a frame, on average.
    pub fn mean(&self, system: &SystemId) -> Option<f32> {
        let frames = &self.series.get(system)?.frames;
        (!frames.is_empty()).then(|| frames.iter().sum::<f32>() / frames.len() as f32)
    }

    /// One column for each frame, with the systems stacked in running order. `singled_out` stays
    /// bright, and the others fade.
    pub fn show(&self, ui: &mut Ui, world: &World, singled_out: Option<&SystemId>) {
        let size = vec2(ui.available_width(), HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, 4, ui.visuals().extreme_bg_color);

        let top = self.scale(world);
        let mut mesh = Mesh::default();
        let mut heights = [0.0; FRAMES];
        let mut hovered = None;
        let width = rect.width() / FRAMES as f32;
        for (position, system) in world.systems().enumerate() {
            let is_faded = singled_out.is_some_and(|id| id != system.id());
            let color = color(position).gamma_multiply(if is_faded { 0.15 } else { 1.0 });
            for (age, seconds) in self.frames(system.id()).enumerate() {
                let corner = pos2(
                    rect.right() - age as f32 * width,
                    rect.bottom() - heights[age],
                );
                let height = seconds / top * HEIGHT;
                let bar = Rect::from_min_max(corner - vec2(width, height), corner);
                heights[age] += height;
                mesh.add_colored_rect(bar, color);
                if response.hover_pos().is_some_and(|at| bar.contains(at)) {
                    hovered = Some(format!("{}: {}", system.name(), duration(seconds)));
                }
            }
        }
        painter.add(mesh);

        let (font, ink) = (
            TextStyle::Small.resolve(ui.style()),
            ui.visuals().strong_text_color(),
        );
        let corner = rect.left_top() + vec2(5.0, 3.0);
        painter.text(corner, Align2::LEFT_TOP, duration(top), font, ink);
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Plot of system times"));
        if let Some(text) = hovered {
            response.on_hover_text_at_pointer(text);
        }
    }

    fn frames(&self, system: &SystemId) -> impl Iterator<Item = f32> {
        let series = self.series.get(system).into_iter();
        series.flat_map(|series| &series.frames).copied()
    }

    /// The seconds at the top edge: a round number, which a few spikes may exceed, since they would
    /// flatten the rest.
    fn scale(&self, world: &World) -> f32 {
        let mut sums = [0.0; FRAMES];
        for system in world.systems() {
            for (sum, seconds) in sums.iter_mut().zip(self.frames(system.id())) {
                *sum += seconds;
            }
        }
        sums.sort_by(f32::total_cmp);
        let usual = (sums[FRAMES - 6] * 1.2).max(1e-5);
        let decade = 10_f32.powf(usual.log10().floor());
        let mut steps = [2.0, 5.0].into_iter().map(|step| step * decade);
        steps.find(|&top| top >= usual).unwrap_or(10.0 * decade)
    }
}

/// Steps of the golden ratio keep neighbours far apart in hue.
pub fn color(position: usize) -> Color32 {
    Hsva::new(
        (0.58 + position as f32 * 0.618_034).fract(),
        0.72,
        0.62,
        1.0,
    )
    .into()
}

pub fn duration(seconds: f32) -> String {
    match seconds * 1e6 {
        micros @ ..999.5 => format!("{micros:.0} µs"),
        micros => format!("{:.2} ms", micros / 1e3),
    }
}
