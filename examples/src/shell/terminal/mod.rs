//! The terminal front end, on ratatui.

mod canvas;
mod input;
mod palette;
mod screen;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ratatui::Frame;
use ratatui::crossterm::event;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Clear, Paragraph, Wrap};
use signal_hook::consts::TERM_SIGNALS;

use self::canvas::Canvas;
use self::input::Reader;
use self::palette::Palette;
use self::screen::Screen;
use super::{DrawList, Error, Game, KeyHelp, Notice, theme};

/// Thirty pictures a second is what terminals and remote shells can be relied on to keep up with.
const FRAME: Duration = Duration::from_micros(33_333);
const MIN_COLUMNS: u16 = 48;
const MIN_ROWS: u16 = 16;

/// Plays until the player quits or the process is asked to end.
pub fn play(game: &mut Game) -> Result<(), Error> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
    }

    let mut screen = Screen::take_over()?;
    let mut reader = Reader::default();
    let palette = Palette::detect();
    let help: Vec<KeyHelp> = game.help().collect();
    let mut last_frame = Instant::now();

    while !interrupted.load(Ordering::Relaxed) {
        let list = game.draw_list()?;
        let mut canvas = None;
        screen
            .terminal
            .draw(|frame| canvas = render(frame, list, game.notice(), &help, palette))?;

        let controls = game.controls()?;
        while event::poll(FRAME.saturating_sub(last_frame.elapsed()))? {
            let event = event::read()?;
            if input::is_quit(&event) {
                return Ok(());
            }
            if let Some(canvas) = &canvas {
                reader.apply(
                    &event,
                    Instant::now(),
                    |cell| canvas.point_in(cell),
                    controls,
                );
            }
        }

        let now = Instant::now();
        reader.expire(now, controls);
        // While the playfield does not fit, the game waits instead of going on unseen, if it can.
        if canvas.is_some() || game.is_driven() {
            game.frame(now - last_frame)?;
        }
        last_frame = now;
    }
    Ok(())
}

/// Shows the playfield above the key help and returns its canvas, unless there is no room for it.
fn render(
    frame: &mut Frame<'_>,
    list: &DrawList,
    notice: Option<&Notice>,
    help: &[KeyHelp],
    palette: Palette,
) -> Option<Canvas> {
    let area = frame.area();
    if area.width < MIN_COLUMNS || area.height < MIN_ROWS {
        let advice =
            format!("Enlarge the terminal to {MIN_COLUMNS}x{MIN_ROWS}, or press Q to quit.");
        frame.render_widget(Paragraph::new(advice).wrap(Wrap { trim: true }), area);
        return None;
    }

    let help = help_text(help, area.width, palette);
    let help_rows = help.height() as u16;
    let playfield = Rect {
        height: area.height.saturating_sub(help_rows),
        ..area
    };
    frame
        .buffer_mut()
        .set_style(area, Style::new().bg(palette.nearest(theme::MARGIN)));
    frame.render_widget(
        help,
        Rect {
            y: playfield.bottom(),
            height: help_rows,
            ..area
        },
    );

    let canvas = Canvas::paint(list, playfield, palette);
    frame.render_widget(&canvas, playfield);
    if let Some(notice) = notice {
        render_notice(frame, playfield, notice, palette);
    }
    Some(canvas)
}

/// Shows a box at the bottom of `area`. It wraps the lines itself, to know its height.
fn render_notice(frame: &mut Frame<'_>, area: Rect, notice: &Notice, palette: Palette) {
    let mut rows: Vec<Line<'_>> = Vec::new();
    for line in notice.text().lines() {
        rows.push(Line::default());
        for word in line.split_inclusive(' ').map(Span::raw) {
            match rows.last_mut() {
                Some(row) if row.width() + word.width() <= area.width.into() => row.push_span(word),
                _ => rows.push(word.into()),
            }
        }
    }
    let text = Text::from(rows)
        .fg(palette.nearest(notice.color))
        .bg(palette.nearest(theme::MARGIN));
    let height = text.height().min(area.height.into()) as u16;
    let place = Rect {
        y: area.bottom() - height,
        height,
        ..area.centered_horizontally(Constraint::Length(text.width() as u16))
    };
    frame.render_widget(Clear, place);
    frame.render_widget(text, place);
}

/// Lays the help out in as few lines as hold it, never parting a key from its action.
fn help_text(help: &[KeyHelp], columns: u16, palette: Palette) -> Text<'static> {
    let mut lines: Vec<Line<'_>> = Vec::new();
    for KeyHelp { keys, action } in help {
        let entry = Line::from(vec![
            Span::raw(format!(" {keys} "))
                .fg(palette.nearest(theme::HELP_KEY))
                .bold(),
            Span::raw(format!("{action} ")).fg(palette.nearest(theme::HELP_ACTION)),
        ]);
        match lines.last_mut() {
            Some(line) if line.width() + entry.width() <= columns.into() => line.extend(entry),
            _ => lines.push(entry),
        }
    }
    Text::from(lines).centered()
}
