//! Snapshots, the history and saves, each with play in between.

use ecs_core::{Encoding, Save};

use crate::components::{KINDS, Press, Target};
use crate::frames::advance;
use crate::play::{Play, new_world};
use crate::trace::{Aspect, Fact, note, outcome};

/// Notes what a text save holds, as format 1 has it. A binary one shows that when it is read.
fn note_save(save: &Save) {
    if let Ok(text) = str::from_utf8(save.as_bytes()) {
        let text = text.replacen("\n  format: 2,\n", "\n  format: 1,\n", 1);
        let text = text.replacen("\n  kinds: None,\n", "\n", 1);
        note(
            Aspect::Saves,
            "save",
            (text.len(), text.as_bytes().add_to(0)),
        );
    }
}

pub fn restore(play: &mut Play) {
    play.counts_drops = false;
    let mut snapshot = play.world.snapshot().unwrap();
    for rolls_back in [false, true] {
        play.wander(4);
        if rolls_back {
            play.world.roll_back(&snapshot).unwrap();
        } else {
            play.world.restore(&snapshot).unwrap();
        }
        play.wander(2);
        advance(play);
        play.world.snapshot_into(&mut snapshot).unwrap();
    }
    if play.dice.one_in(2) {
        play.world = new_world(play.hooks, play.world.threads());
        play.world.restore(&snapshot.clone()).unwrap();
    }
}

pub fn rewind(play: &mut Play) {
    play.counts_drops = false;
    let interval = 1 + play.dice.below(3) as u32;
    play.world.keep_history(4, interval).unwrap();
    for _ in 0..6 {
        advance(play);
        play.wander(1);
    }
    let now = play.world.time().tick;
    let kept = play.world.history().map(|kept| kept.into_inner());
    note(Aspect::Values, "history", kept);
    let back = 1 + play.dice.below(3) as u64;
    outcome("rewind too far", play.world.rewind_to(now + 9));
    outcome("rewind_to", play.world.rewind_to(now.saturating_sub(back)));
    play.look();
    play.wander(1);
    outcome("replay_to", play.world.replay_to(now));
    play.world.stop_history();
}

pub fn load(play: &mut Play) {
    play.counts_drops = false;
    let saves =
        [Encoding::Binary, Encoding::Text].map(|encoding| play.world.save(encoding).unwrap());
    saves.iter().for_each(note_save);
    play.wander(3);
    if play.dice.one_in(2) {
        play.world = new_world(play.hooks, play.world.threads());
    }
    KINDS
        .iter()
        .for_each(|kind| (kind.register)(&mut play.world));
    play.world.register::<Target>();
    play.world.register_input::<Press>();
    // Reading a large text takes seconds in a debug build.
    let is_text = !play.is_large() && play.dice.one_in(2);
    play.world.load(&saves[usize::from(is_text)]).unwrap();
    play.wander(3);
    advance(play);
}

pub fn merge(play: &mut Play) {
    let entity = play.any_entity();
    let root = play
        .world
        .hierarchy()
        .ancestors(entity)
        .last()
        .unwrap_or(entity);
    let encoding = play.dice.pick(&[Encoding::Binary, Encoding::Text]);
    let save = if !play.is_large() && play.dice.one_in(5) {
        play.world.save(encoding)
    } else {
        play.world.save_subtree(root, encoding)
    };
    let Some(mut save) = outcome("save", save) else {
        return;
    };
    note_save(&save);
    play.wander(1);
    if !play.dice.one_in(4) {
        save = save.without_keys();
    }
    match play.world.merge(&save) {
        Ok(merged) => note(
            Aspect::Ids,
            "merge",
            (Vec::from_iter(merged.ids), merged.roots),
        ),
        // Several taken keys may be listed in any order.
        Err(errors) => {
            let is_key = |error: &_| matches!(error, ecs_core::Error::DuplicateKey { .. });
            note(
                Aspect::Errors,
                "merge",
                Vec::from_iter(errors.iter().map(is_key)),
            );
        }
    }
}
