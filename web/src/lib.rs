//! What the site's scripts call to play the example games. `web/build` puts the two together.

#![cfg(target_family = "wasm")]

mod storage;

use std::any::Any;

use ecs_aspects::Library;
use ecs_examples::shell::{self, Game, Run, Window};
use ecs_examples::{boids, colony, life, pong, shooter};
use eframe::web_sys::HtmlCanvasElement;
use eframe::{WebLogger, WebOptions, WebRunner, egui};
use wasm_bindgen::prelude::*;

use self::storage::Slot;

#[wasm_bindgen]
extern "C" {
    /// The page around the canvas.
    pub type Page;

    #[wasm_bindgen(method, js_name = showFailure)]
    fn show_failure(this: &Page, message: &str);
}

/// A game that is set up, and has not begun.
#[wasm_bindgen]
#[derive(Debug)]
pub struct Prepared(Game);

#[wasm_bindgen]
impl Prepared {
    /// `count` is the number of birds or settlers, if not the usual one.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, seed: u64, count: Option<u32>) -> Result<Self, JsError> {
        Ok(Self(match name {
            "shooter" => shooter::new(seed)?,
            "colony" => colony::new(seed, count.unwrap_or(colony::USUAL_SETTLERS), None)?,
            "boids" => boids::new(seed, count.unwrap_or(boids::USUAL_COUNT))?,
            "life" => life::new(seed)?,
            "pong" => pong::new(seed)?,
            _ => return Err(JsError::new("there is no such game")),
        }))
    }

    /// Its built-in aspect files.
    #[wasm_bindgen(js_name = aspectFiles)]
    pub fn aspect_files(&self) -> Vec<AspectFile> {
        let sources = (self.0.world.resource().into_iter()).flat_map(Library::sources);
        let files =
            sources.map(|(name, text)| AspectFile::new(name.display().to_string(), text.into()));
        files.collect()
    }

    /// Has the autopilot play with no picture, and gives the closing lines of a headless run.
    #[wasm_bindgen(js_name = runHeadless)]
    pub fn run_headless(mut self, last_tick: u64) -> Result<String, JsError> {
        let run = Run {
            last_tick,
            ..Run::default()
        };
        Ok(run.play(&mut self.0)?.to_string())
    }

    /// Plays in `canvas` until the page is left.
    pub async fn play(
        self,
        canvas: HtmlCanvasElement,
        autopilot: bool,
        quick_save: Slot,
        page: Page,
    ) -> Result<Playing, JsValue> {
        let Self(mut game) = self;
        game.set_autopilot(autopilot).map_err(JsError::from)?;
        game.set_quick_save(quick_save);

        // It fails only if there is a logger already.
        let _ = WebLogger::init(log::LevelFilter::Warn);
        let on_failure = move |error: shell::Error| page.show_failure(&error.to_string());
        let create: eframe::AppCreator<'_> = Box::new(|it| {
            Ok(Box::new(App(Window::new(
                &it.egui_ctx,
                game,
                false,
                on_failure,
            ))))
        });
        let runner = WebRunner::new();
        runner.start(canvas, WebOptions::default(), create).await?;
        Ok(Playing(runner))
    }
}

/// A game in its canvas.
#[wasm_bindgen]
#[expect(missing_debug_implementations, reason = "`WebRunner` has none")]
pub struct Playing(WebRunner);

#[wasm_bindgen]
impl Playing {
    /// Applies these files, or else lists their mistakes and leaves the game as it is.
    #[wasm_bindgen(js_name = editAspects)]
    pub fn edit_aspects(&self, files: Vec<AspectFile>) -> Result<Vec<Mistake>, JsError> {
        let files = Vec::from_iter(files.into_iter().map(|it| (it.name, it.text)));
        let mistakes = self.with_game(|game| game.edit_aspects(&files))?.err();
        let mistakes = mistakes.into_iter().flatten().map(|it| Mistake {
            file: it.file,
            line: it.line,
            message: it.message,
        });
        Ok(mistakes.collect())
    }

    /// The number of the latest tick.
    pub fn tick(&self) -> Result<u64, JsError> {
        self.with_game(|game| game.world.time().tick)
    }

    /// Whether systems are being timed, as the inspector has them be.
    #[wasm_bindgen(js_name = isTiming)]
    pub fn is_timing(&self) -> Result<bool, JsError> {
        self.with_game(|game| game.world.is_timing())
    }

    /// The texts on the playfield and the notice over it, for those who cannot read a canvas.
    pub fn texts(&self) -> Result<Vec<String>, JsError> {
        self.with_game(|game| {
            let drawn = game.draw_list().into_iter().flat_map(|it| it.texts());
            drawn
                .chain(game.notice().map(|it| it.text()))
                .map(Into::into)
                .collect()
        })
    }

    fn with_game<T>(&self, work: impl FnOnce(&mut Game) -> T) -> Result<T, JsError> {
        let app = self.0.app_mut::<App>();
        let mut app = app.ok_or_else(|| JsError::new("the game has stopped"))?;
        Ok(work(app.0.game()))
    }
}

/// A window that the runner can hand back, which one that borrows its game could not be.
struct App(Window<'static, Game>);

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.0.ui(ui, frame);
    }

    fn as_any_mut(&mut self) -> Option<&mut dyn Any> {
        Some(self)
    }
}

/// An aspect file, as a text box holds it.
#[wasm_bindgen(getter_with_clone)]
#[derive(Debug)]
pub struct AspectFile {
    /// Its name, with no folder.
    pub name: String,
    /// Its contents.
    pub text: String,
}

#[wasm_bindgen]
impl AspectFile {
    /// A file of this name and these contents.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, text: String) -> Self {
        Self { name, text }
    }
}

/// A [`shell::Mistake`], as a script sees it.
#[wasm_bindgen(getter_with_clone)]
#[derive(Debug)]
pub struct Mistake {
    /// The name of the file.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The cause and the remedy.
    pub message: String,
}
