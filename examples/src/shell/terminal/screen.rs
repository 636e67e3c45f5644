//! Takes the terminal over, and gives it back however the game ends.

use std::io::{self, BufWriter, Stdout, stdout};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{
    DisableFocusChange, DisableMouseCapture, EnableFocusChange, EnableMouseCapture,
    KeyboardEnhancementFlags as Flags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};

/// A panic reaches both the hook and `Drop`. Leaving the alternate screen a second time would move
/// the cursor back over the panic's message.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    pub terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl Screen {
    pub fn take_over() -> io::Result<Self> {
        // A frame that is written in one piece does not tear.
        let output = BufWriter::with_capacity(1 << 18, stdout());
        let screen = Self {
            terminal: Terminal::new(CrosstermBackend::new(output))?,
        };

        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            give_back();
            report(info);
        }));

        TAKEN.store(true, Ordering::Relaxed);
        terminal::enable_raw_mode()?;
        execute!(
            stdout(),
            EnterAlternateScreen,
            EnableMouseCapture,
            EnableFocusChange
        )?;
        // Asks for key releases. Most terminals ignore this, and Windows refuses but sends them.
        // Without alternate keys, Shift would not give the digits of an AZERTY keyboard.
        let releases = Flags::DISAMBIGUATE_ESCAPE_CODES
            | Flags::REPORT_EVENT_TYPES
            | Flags::REPORT_ALTERNATE_KEYS
            | Flags::REPORT_ALL_KEYS_AS_ESCAPE_CODES;
        let _ = execute!(stdout(), PushKeyboardEnhancementFlags(releases));
        Ok(screen)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    if TAKEN.swap(false, Ordering::Relaxed) {
        // Each step is worth trying even if another fails, and there is nowhere to report to.
        let _ = execute!(stdout(), PopKeyboardEnhancementFlags);
        let _ = execute!(
            stdout(),
            DisableFocusChange,
            DisableMouseCapture,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
