//! A window of the operating system.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use ecs_inspector::Inspector;
use eframe::egui;

use super::{MIN_SIZE, Window};
use crate::shell::{Error, Game};

const HELP_HEIGHT: f32 = 30.0;

/// Plays until the window closes. [`Error::NoDisplay`] means that the game is still untouched.
pub fn play(game: &mut Game, inspect: bool) -> Result<(), Error> {
    let title = game.title();
    let size = game.draw_list()?.size;
    let sidebar = if inspect {
        Inspector::DEFAULT_WIDTH
    } else {
        0.0
    };
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_inner_size([size.x + sidebar, size.y + HELP_HEIGHT])
            .with_min_inner_size(MIN_SIZE),
        ..Default::default()
    };

    let (opened, failure) = (Cell::new(false), Cell::new(None));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let create: eframe::AppCreator<'_> = Box::new(|creation| {
            opened.set(true);
            let on_failure = |error| failure.set(Some(error));
            Ok(Box::new(Window::new(
                &creation.egui_ctx,
                game,
                inspect,
                on_failure,
            )))
        });
        eframe::run_native(title, options, create)
    }));

    let opened = opened.get();
    match outcome {
        Ok(Ok(())) => failure.take().map_or(Ok(()), Err),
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
