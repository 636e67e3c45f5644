//! The window front end, on eframe.

mod input;
mod inspect;
mod paint;
mod sprites;

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, FontId, TextFormat};
use glam::Vec2;

use self::inspect::Sidebar;
use self::paint::{Brush, color32};
use super::draw::Viewport;
use super::{Error, Game, KeyHelp, Notice, theme};

const HELP_HEIGHT: f32 = 30.0;
const MIN_SIZE: egui::Vec2 = egui::vec2(320.0, 240.0);

/// Plays until the window closes. [`Error::NoDisplay`] means that the game is still untouched.
pub fn play(game: &mut Game, inspect: bool) -> Result<(), Error> {
    let title = game.title;
    let size = game.draw_list()?.size;
    let sidebar = Sidebar::new(inspect);
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_inner_size([size.x + sidebar.width(), size.y + HELP_HEIGHT])
            .with_min_inner_size(MIN_SIZE),
        ..Default::default()
    };

    let mut opened = false;
    let mut failure = None;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let (opened, failure) = (&mut opened, &mut failure);
        let create: eframe::AppCreator<'_> = Box::new(move |creation| {
            *opened = true;
            creation.egui_ctx.set_theme(egui::Theme::Dark);
            inspect::set_colors(&creation.egui_ctx);
            let brush = Brush::new(&creation.egui_ctx);
            Ok(Box::new(Window {
                game,
                brush,
                sidebar,
                last_frame: Instant::now(),
                failure,
            }))
        });
        eframe::run_native(title, options, create)
    }));

    match outcome {
        Ok(Ok(())) => failure.map_or(Ok(()), Err),
        Ok(Err(error)) if opened => Err(Error::Window(cause(&error))),
        Err(payload) if opened => panic::resume_unwind(payload),
        Ok(Err(error)) => Err(Error::NoDisplay(cause(&error))),
        // winit panics when a system library is missing. That is one more way to have no display,
        // and the panic's message has already named the library.
        Err(_) => Err(Error::NoDisplay("the window system failed to start".into())),
    }
}

/// The end of the error's message. What comes before it is a place in winit's source.
fn cause(error: &eframe::Error) -> String {
    let message = error.to_string();
    let cause = message
        .rsplit_once(": ")
        .map_or(&*message, |(_, cause)| cause);
    cause.trim_end_matches('.').to_owned()
}

struct Window<'a> {
    game: &'a mut Game,
    brush: Brush,
    sidebar: Sidebar,
    last_frame: Instant,
    /// eframe has no way to return an error from a frame.
    failure: &'a mut Option<Error>,
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let is_typing = self.sidebar.show(ui, &mut self.game.world);
        let frame = egui::Frame::NONE.fill(color32(theme::MARGIN));
        egui::Panel::bottom("help")
            .frame(frame.inner_margin(egui::Margin::symmetric(14, 6)))
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| self.help(ui));
        let playfield = egui::CentralPanel::default()
            .frame(frame)
            .show(ui, |ui| self.playfield(ui, is_typing));

        if let Err(error) = playfield.inner {
            *self.failure = Some(error);
        }
        if self.failure.is_some() || (!is_typing && input::wants_to_quit(ui)) {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
        ui.request_repaint();
    }
}

impl Window<'_> {
    fn help(&self, ui: &mut egui::Ui) {
        let format = |color| TextFormat::simple(FontId::monospace(12.0), color32(color));
        ui.spacing_mut().item_spacing.x = 20.0;
        ui.horizontal_wrapped(|ui| {
            for help in self.game.help().chain([KeyHelp::new("F1", "inspect")]) {
                // One label that cannot wrap keeps a key beside its action.
                let mut text = LayoutJob::default();
                text.append(help.keys, 0.0, format(theme::HELP_KEY));
                text.append(help.action, 8.0, format(theme::HELP_ACTION));
                ui.add(egui::Label::new(text).selectable(false).extend());
            }
        });
    }

    fn playfield(&mut self, ui: &egui::Ui, is_typing: bool) -> Result<(), Error> {
        let area = ui.max_rect();
        let viewport = Viewport::fit(
            self.game.draw_list()?.size,
            Vec2::new(area.left(), area.top()),
            Vec2::new(area.width(), area.height()),
        );
        let taken = input::Taken {
            keys: is_typing,
            clicks: self.sidebar.is_open(),
        };
        input::read(ui, viewport, taken, self.game.controls()?);

        let now = Instant::now();
        self.game.frame(now - self.last_frame)?;
        self.last_frame = now;

        self.brush
            .paint(ui.painter(), viewport, self.game.draw_list()?);
        self.sidebar.pick(ui, viewport, self.game.draw_list()?);
        if let Some(notice) = self.game.notice() {
            paint_notice(ui.painter(), area, notice);
        }
        Ok(())
    }
}

/// Paints a box at the bottom of `area`, or from its top if the text is too long for that.
fn paint_notice(painter: &egui::Painter, area: egui::Rect, notice: &Notice) {
    let (room, color) = (area.shrink(24.0), color32(notice.color));
    let font = FontId::monospace(14.0);
    let text = painter.layout(notice.text().into(), font, color, room.width());
    let place = egui::Align2::CENTER_BOTTOM.align_size_within_rect(text.size(), room);
    let place = place.translate(egui::vec2(0.0, (room.top() - place.top()).max(0.0)));
    painter.rect_filled(place.expand(8.0), 6.0, color32(theme::MARGIN));
    painter.galley(place.min, text, color);
}
