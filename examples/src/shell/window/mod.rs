//! The front end on eframe: a window, or a canvas in a browser.

mod input;
mod inspect;
#[cfg(not(target_family = "wasm"))]
pub mod native;
mod paint;
mod sprites;

use std::borrow::BorrowMut;
use std::{fmt, mem};

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, FontId, TextFormat};
use glam::Vec2;
use web_time::Instant;

use self::inspect::Sidebar;
use self::paint::{Brush, color32};
use super::draw::Viewport;
use super::game::CAN_QUIT;
use super::{Error, Game, KeyHelp, Notice, theme};

const MIN_SIZE: egui::Vec2 = egui::vec2(320.0, 240.0);

/// An eframe app that plays a game, which it owns or borrows, with the inspector beside it.
pub struct Window<'a, G> {
    game: G,
    brush: Brush,
    sidebar: Sidebar,
    last_frame: Instant,
    /// Whether eframe has not asked for a picture since it last called `logic`.
    is_hidden: bool,
    /// eframe has no way to return an error from a frame. Once this is used up, the game is over.
    on_failure: Option<Box<dyn FnOnce(Error) + 'a>>,
}

impl<G: BorrowMut<Game>> eframe::App for Window<'_, G> {
    /// Other machines wait for a game that has a driver, so it goes on in a hidden window.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let was_hidden = mem::replace(&mut self.is_hidden, true);
        if was_hidden && self.game().is_driven() && self.on_failure.is_some() {
            let advanced = self.advance();
            self.go_on(context, advanced);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.is_hidden = false;
        if self.on_failure.is_none() {
            return;
        }
        let is_typing = self.sidebar.show(ui, &mut self.game.borrow_mut().world);
        let frame = egui::Frame::NONE.fill(color32(theme::MARGIN));
        egui::Panel::bottom("help")
            .frame(frame.inner_margin(egui::Margin::symmetric(14, 6)))
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| self.help(ui));
        let playfield = egui::CentralPanel::default()
            .frame(frame)
            .show(ui, |ui| self.playfield(ui, is_typing));

        if !is_typing && input::wants_to_quit(ui) {
            close(ui);
        }
        self.go_on(ui, playfield.inner);
    }
}

impl<'a, G: BorrowMut<Game>> Window<'a, G> {
    /// Starts with the inspector open if `inspect`. An error that ends the game goes to `on_failure`.
    pub fn new(
        context: &egui::Context,
        game: G,
        inspect: bool,
        on_failure: impl FnOnce(Error) + 'a,
    ) -> Self {
        context.set_theme(egui::Theme::Dark);
        inspect::set_colors(context);
        Self {
            game,
            brush: Brush::new(context),
            sidebar: Sidebar::new(inspect),
            last_frame: Instant::now(),
            is_hidden: false,
            on_failure: Some(Box::new(on_failure)),
        }
    }

    /// The game that it plays.
    pub fn game(&mut self) -> &mut Game {
        self.game.borrow_mut()
    }

    fn advance(&mut self) -> Result<(), Error> {
        let now = Instant::now();
        let elapsed = now - mem::replace(&mut self.last_frame, now);
        self.game().frame(elapsed)
    }

    fn go_on(&mut self, context: &egui::Context, frame: Result<(), Error>) {
        if let Err(error) = frame
            && let Some(on_failure) = self.on_failure.take()
        {
            on_failure(error);
            close(context);
        }
        context.request_repaint();
    }

    fn help(&self, ui: &mut egui::Ui) {
        let format = |color| TextFormat::simple(FontId::monospace(12.0), color32(color));
        ui.spacing_mut().item_spacing.x = 20.0;
        ui.horizontal_wrapped(|ui| {
            for help in self
                .game
                .borrow()
                .help()
                .chain([KeyHelp::new("F1", "inspect")])
            {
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
            self.game().draw_list()?.size,
            Vec2::new(area.left(), area.top()),
            Vec2::new(area.width(), area.height()),
        );
        let taken = input::Taken {
            keys: is_typing,
            clicks: self.sidebar.is_open(),
        };
        input::read(ui, viewport, taken, self.game().controls()?);
        self.advance()?;

        let game = self.game.borrow();
        self.brush.paint(ui.painter(), viewport, game.draw_list()?);
        self.sidebar.pick(ui, viewport, game.draw_list()?);
        if let Some(notice) = game.notice() {
            paint_notice(ui.painter(), area, notice);
        }
        Ok(())
    }
}

impl<G> fmt::Debug for Window<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Window").finish_non_exhaustive()
    }
}

fn close(context: &egui::Context) {
    if CAN_QUIT {
        context.send_viewport_cmd(egui::ViewportCommand::Close);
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
