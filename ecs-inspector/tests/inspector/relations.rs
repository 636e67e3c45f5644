use ecs_core::prelude::*;
use ecs_core::{Key, LinkTo, Relation};
use serde::{Deserialize, Serialize};

use crate::support::Desk;

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, one_target, acyclic)]
struct Serves {
    wage: u8,
}

#[derive(Relation)]
#[relation(transient)]
struct Watches;

#[test]
fn links_are_added_edited_moved_and_removed_and_each_edit_is_undone() {
    let mut world = World::new();
    world.register_relation::<Serves>();
    let [page, king, duke] = ["page", "king", "duke"].map(|it| world.spawn(Key::new(it)));
    let mut desk = Desk::selecting(world, page);
    let state = |desk: &mut Desk| {
        let served = desk
            .world()
            .relations()
            .targets::<Serves>(page)
            .with_values();
        Vec::from_iter(served.map(|(it, serves)| (it, serves.wage)))
    };
    desk.click("Add link");
    desk.click("Serves");
    let edits: [(&str, &str, &[_]); 5] = [
        ("Link Serves to", "king", &[(king, 0)]),
        ("Value of Serves to 2v1.wage", "7", &[(king, 7)]),
        ("Serves to 2v1", "duke", &[(duke, 7)]),
        ("Link Serves to", "king", &[(king, 0)]),
        ("Serves to 2v1", "", &[]),
    ];
    for (label, text, expected) in edits {
        desk.enter(label, text);
        assert_eq!(state(&mut desk), expected, "{label}");
    }
    for (_, _, expected) in edits.iter().rev().skip(1) {
        desk.click("Undo");
        assert_eq!(state(&mut desk), *expected);
    }
}

#[test]
fn a_refused_link_says_why_and_leaves_the_old_one() {
    let mut world = World::new();
    let king = world.spawn(Key::new("king"));
    let duke = world.spawn(LinkTo(Serves { wage: 9 }, king));
    world.spawn((Key::new("page"), LinkTo(Serves { wage: 1 }, duke)));
    let mut desk = Desk::selecting(world, duke);
    desk.enter("Serves to 1v1", "page");
    desk.assert_says("acyclic");
    assert_eq!(
        desk.world().relations().get(duke, king),
        Some(&Serves { wage: 9 })
    );

    desk.click("Remove Serves from 3v1");
    assert_eq!(desk.world().relations().source::<Serves>(duke), None);
}

#[test]
fn a_long_list_comes_in_pages_and_leads_to_its_entities() {
    let mut world = World::new();
    let tower = world.spawn(());
    let guards = world.spawn_batch((0..1000).map(|_| LinkTo(Watches, tower)));
    let mut desk = Desk::selecting(world, tower);
    assert!(desk.has("Show more of 1,000 links") && !desk.has("Watches from 22v1"));
    assert!(!desk.has("Add link") && !desk.has("Remove Watches from 2v1"));
    desk.click("Go to Watches from 3v1");
    assert_eq!(desk.selected(), Some(guards[1]));
}
