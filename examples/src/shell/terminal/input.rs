//! Turns a terminal's events into [`Controls`].
//!
//! Most terminals report a key going down and repeating, but never going up. Until one proves
//! otherwise, a key counts as held for a moment after each report.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use glam::Vec2;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use ratatui::layout::Position;

use crate::shell::time_travel::REWIND;
use crate::shell::{Controls, Key};

/// How long a first press holds. Bridging the whole wait for auto-repeat would make every tap a leap.
const TAP: Duration = Duration::from_millis(170);
/// The rewind key does bridge that wait, or the game would run forwards in the gap.
const LONG_TAP: Duration = Duration::from_millis(550);
/// How long a repeat holds: enough to reach the next one.
const REPEAT: Duration = Duration::from_millis(110);

#[derive(Debug, Default)]
pub struct Reader {
    reports_releases: bool,
    held_until: BTreeMap<Key, Instant>,
}

impl Reader {
    /// Applies one event. `locate` finds a character cell on the playfield.
    pub fn apply(
        &mut self,
        event: &Event,
        now: Instant,
        locate: impl Fn(Position) -> Vec2,
        controls: &mut Controls,
    ) {
        match *event {
            Event::Key(KeyEvent {
                code,
                kind: KeyEventKind::Release,
                ..
            }) => {
                self.reports_releases = true;
                self.held_until.clear();
                if let Some(key) = translate(code) {
                    controls.release(key);
                }
            }
            Event::Key(KeyEvent { code, kind, .. }) => {
                if let Some(key) = translate(code) {
                    // If Shift went up first, the key's last release came under another name.
                    if self.reports_releases && kind == KeyEventKind::Press && is_sign(key) {
                        controls.release(key);
                    }
                    self.press(key, now, controls);
                }
            }
            Event::Mouse(mouse) => {
                controls.pointer = Some(locate(Position::new(mouse.column, mouse.row)));
                match mouse.kind {
                    MouseEventKind::Down(MouseButton::Left) => controls.press(Key::Click),
                    MouseEventKind::Down(MouseButton::Right) => controls.press(Key::RightClick),
                    // Not every terminal says which button went up.
                    MouseEventKind::Up(_) => {
                        controls.release(Key::Click);
                        controls.release(Key::RightClick);
                    }
                    MouseEventKind::ScrollUp => controls.wheel += 1.0,
                    MouseEventKind::ScrollDown => controls.wheel -= 1.0,
                    _ => {}
                }
            }
            Event::FocusLost => controls.release_all(),
            _ => {}
        }
    }

    /// Releases the keys that have not been heard of for a while. Call this once a frame.
    pub fn expire(&mut self, now: Instant, controls: &mut Controls) {
        controls.one_key_at_a_time = !self.reports_releases;
        for (key, _) in self.held_until.extract_if(.., |_, until| *until <= now) {
            controls.release(key);
        }
    }

    fn press(&mut self, key: Key, now: Instant, controls: &mut Controls) {
        controls.press(key);
        if self.reports_releases {
            return;
        }
        let hold = if self.held_until.contains_key(&key) {
            REPEAT
        } else if key == REWIND {
            LONG_TAP
        } else {
            TAP
        };
        self.held_until.insert(key, now + hold);
        // Otherwise a change of direction would stall until the old key timed out.
        if let Some(opposite) = opposite(key) {
            self.held_until.remove(&opposite);
            controls.release(opposite);
        }
    }
}

/// Whether `event` is Q, Escape or Ctrl-C, which in raw mode is a key and not a signal.
pub fn is_quit(event: &Event) -> bool {
    event
        .as_key_press_event()
        .is_some_and(|key| match key.code {
            KeyCode::Esc | KeyCode::Char('q' | 'Q') => true,
            KeyCode::Char('c') => key.modifiers.contains(KeyModifiers::CONTROL),
            _ => false,
        })
}

fn translate(code: KeyCode) -> Option<Key> {
    Some(match code {
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        KeyCode::Enter => Key::Enter,
        KeyCode::Backspace => Key::Backspace,
        KeyCode::F(number) => Key::Function(number),
        KeyCode::Char(' ') => Key::Space,
        KeyCode::Char(letter) => Key::Char(letter.to_ascii_lowercase()),
        _ => return None,
    })
}

/// Whether Shift changes what the key is called.
fn is_sign(key: Key) -> bool {
    matches!(key, Key::Char(sign) if !sign.is_ascii_alphabetic())
}

fn opposite(key: Key) -> Option<Key> {
    const PAIRS: [[Key; 2]; 4] = [
        [Key::Up, Key::Down],
        [Key::Left, Key::Right],
        [Key::Char('w'), Key::Char('s')],
        [Key::Char('a'), Key::Char('d')],
    ];
    let [first, second] = PAIRS.into_iter().find(|pair| pair.contains(&key))?;
    Some(if key == first { second } else { first })
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Session {
        reader: Reader,
        controls: Controls,
        start: Instant,
    }

    impl Session {
        fn new() -> Self {
            Self {
                reader: Reader::default(),
                controls: Controls::default(),
                start: Instant::now(),
            }
        }

        fn report(&mut self, millis: u64, code: KeyCode, kind: KeyEventKind) {
            let event = Event::Key(KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind));
            let now = self.start + Duration::from_millis(millis);
            self.reader
                .apply(&event, now, |_| Vec2::ZERO, &mut self.controls);
        }

        fn holds(&mut self, millis: u64, key: Key) -> bool {
            self.controls.end_frame();
            self.reader.expire(
                self.start + Duration::from_millis(millis),
                &mut self.controls,
            );
            self.controls.held(key)
        }
    }

    #[test]
    fn a_key_is_held_while_it_repeats_and_not_long_after() {
        let mut session = Session::new();
        for millis in (0..1000).step_by(80) {
            session.report(millis, KeyCode::Left, KeyEventKind::Press);
            assert_eq!(session.controls.pressed(Key::Left), millis == 0);
            assert!(session.holds(millis + 79, Key::Left));
        }
        assert!(!session.holds(1100, Key::Left));
        assert!(session.controls.one_key_at_a_time);
    }

    #[test]
    fn a_direction_ends_its_opposite_and_no_other() {
        let mut session = Session::new();
        for code in [KeyCode::Up, KeyCode::Left, KeyCode::Right] {
            session.report(0, code, KeyEventKind::Press);
        }
        let held = [Key::Up, Key::Left, Key::Right].map(|key| session.holds(10, key));
        assert_eq!(held, [true, false, true]);
    }

    #[test]
    fn a_shifted_digit_can_be_pressed_again_after_its_unshifted_release() {
        let mut session = Session::new();
        for millis in [0, 500] {
            session.report(millis, KeyCode::Char('1'), KeyEventKind::Press);
            assert!(session.controls.pressed(Key::Char('1')));
            session.report(millis, KeyCode::Char('&'), KeyEventKind::Release);
            session.controls.end_frame();
        }
    }

    #[test]
    fn a_terminal_that_reports_releases_is_believed() {
        let mut session = Session::new();
        session.report(0, KeyCode::Enter, KeyEventKind::Release);
        session.report(0, KeyCode::Left, KeyEventKind::Press);
        assert!(session.holds(5000, Key::Left));
        assert!(!session.controls.one_key_at_a_time);
        session.report(5000, KeyCode::Left, KeyEventKind::Release);
        assert!(!session.holds(5000, Key::Left));
    }
}
