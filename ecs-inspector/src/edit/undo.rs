//! The edits that can be undone, and those that can be made again.

use std::collections::VecDeque;

use ecs_core::World;
use egui::{Id, Key, Modifiers, Ui};

use super::{Edit, Fallible, Outcome};
use crate::widgets::Icon;

const MAX_STEPS: usize = 1000;

#[derive(Clone, Copy)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Debug, Default)]
pub struct Undo {
    /// The latest last, in both.
    done: VecDeque<Step>,
    undone: VecDeque<Step>,
    /// The widget that is being dragged, and whether that has made the latest step.
    drag: Option<(Id, bool)>,
}

/// What one click or one drag did.
#[derive(Debug)]
struct Step {
    title: String,
    /// When the world was changed. `None` for a change to a file, which no rewind takes back.
    tick: Option<u64>,
    /// What takes it back, the last first.
    edits: Vec<Edit>,
}

impl Undo {
    /// Call it in each frame. `drag` is the widget that is being dragged, or has just been let go.
    pub fn follow(&mut self, world: &World, drag: Option<Id>) {
        self.drag = drag.map(|id| (id, self.drag == Some((id, true))));
        // A rewind has taken these back, and their ids may come to mean other entities.
        let holds = |step: &Step| step.tick.is_none_or(|tick| tick <= world.time().tick);
        self.done.retain(holds);
        self.undone.retain(holds);
    }

    pub fn make(&mut self, edit: Edit, world: &mut World) -> Fallible<Outcome> {
        if let Edit::Despawn(entity) = edit
            && entity.is_view()
        {
            world.despawn(entity)?;
            let notice = Some(format!(
                "Despawned the view entity {entity}, which cannot be undone"
            ));
            return Ok(Outcome {
                notice,
                ..Outcome::select(None)
            });
        }
        let (title, is_to_file) = (edit.title(), edit.is_to_file());
        let (inverse, outcome) = edit.apply(world)?;
        self.undone.clear();
        let is_same_drag =
            (self.drag.as_mut()).is_some_and(|it| std::mem::replace(&mut it.1, true));
        match self
            .done
            .back_mut()
            .filter(|it| is_same_drag && it.title == title)
        {
            Some(step) => step.edits.push(inverse),
            None => self.done.push_back(Step {
                title,
                tick: (!is_to_file).then(|| world.time().tick),
                edits: vec![inverse],
            }),
        }
        self.done.drain(..self.done.len().saturating_sub(MAX_STEPS));
        Ok(outcome)
    }

    /// A step that cannot be taken is dropped, so that it does not block those behind it.
    pub fn go(&mut self, direction: Direction, world: &mut World) -> Fallible<Outcome> {
        let (from, to, verb, done) = match direction {
            Direction::Undo => (&mut self.done, &mut self.undone, "undo", "Undone"),
            Direction::Redo => (&mut self.undone, &mut self.done, "redo", "Redone"),
        };
        let Some(Step { title, tick, edits }) = from.pop_back() else {
            return Ok(Outcome::default());
        };
        let (mut inverses, mut outcome) = (Vec::new(), Outcome::default());
        for edit in edits.into_iter().rev() {
            let applied = edit.apply(world);
            let inverse;
            (inverse, outcome) =
                applied.map_err(|why| format!("cannot {verb} \"{title}\": {why}"))?;
            inverses.push(inverse);
        }
        outcome.notice = Some(format!("{done}: {title}"));
        to.push_back(Step {
            title,
            tick: tick.map(|_| world.time().tick),
            edits: inverses,
        });
        self.drag = None;
        Ok(outcome)
    }

    /// The two buttons, from right to left. Returns what they or their keys ask for.
    pub fn buttons(&self, ui: &mut Ui) -> Option<Direction> {
        let (command, shift) = (Modifiers::COMMAND, Modifiers::SHIFT);
        // egui takes Ctrl+Shift+Z for Ctrl+Z too, so redo has to come first.
        let redo_keys = [(command | shift, Key::Z), (command, Key::Y)];
        let redo = button(ui, Icon::Redo, "Redo", self.undone.back(), &redo_keys);
        let is_shifted = ui.input(|input| input.modifiers.shift);
        let undo_keys = [(command, Key::Z)];
        let undo_keys = if is_shifted { &[][..] } else { &undo_keys };
        let undo = button(ui, Icon::Undo, "Undo", self.done.back(), undo_keys);
        (redo.then_some(Direction::Redo)).or(undo.then_some(Direction::Undo))
    }
}

/// With nothing to do, it leaves its keys to the host. A field that is typed in has its own undo.
fn button(
    ui: &mut Ui,
    icon: Icon,
    name: &str,
    step: Option<&Step>,
    keys: &[(Modifiers, Key)],
) -> bool {
    let button = ui.add_enabled_ui(step.is_some(), |ui| icon.framed_button(ui, name, false));
    let Some(step) = step else { return false };
    let mut keys = keys.iter().filter(|_| !ui.egui_wants_keyboard_input());
    button.inner.on_hover_text(&step.title).clicked()
        || keys.any(|&(modifiers, key)| ui.input_mut(|input| input.consume_key(modifiers, key)))
}
