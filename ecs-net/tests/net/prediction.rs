//! A client's own entities run ahead, and the others glide behind.

use std::time::Duration;

use ecs_core::{Inputs, Query, Time, prelude::*};
use ecs_net::{ClientEvent, ClientId, ClientInput, Conditions, ControlledBy, Interpolated, Outbox};

use crate::support::*;

const SLOW: Conditions = Conditions {
    latency: Duration::from_millis(100),
    jitter: Duration::ZERO,
    loss: 0.0,
    duplication: 0.0,
};

fn walk(mut heroes: Query<(&ControlledBy, &mut Position)>, inputs: &Inputs) {
    for ClientInput {
        client,
        input: Walk(step),
    } in inputs.get()
    {
        for (_, mut position) in heroes.iter_mut().filter(|(owner, _)| owner.0 == *client) {
            position.0 += step;
        }
    }
}

fn predicting(seed: u64, conditions: Conditions) -> (Rig, Entity) {
    let mut rig = Rig::new(seed, 1);
    rig.network.set_conditions(conditions);
    rig.players[0].client.set_prediction(true);
    for world in [&mut rig.world, &mut rig.players[0].world] {
        world.add_system(walk).unwrap();
    }
    let hero = rig.world.spawn((Position(0.0), ControlledBy(ClientId(0))));
    rig.run(120);
    (rig, hero)
}

/// Queues input, and runs frames until the client has used it in a tick.
fn step(rig: &mut Rig, hero: Entity) -> f32 {
    let place = |rig: &Rig| rig.players[0].get::<Position>(hero).unwrap().0;
    let before = place(rig);
    rig.players[0].world.queue_input(Walk(1.0));
    for _ in 0..3 {
        rig.run(1);
        if place(rig) != before {
            break;
        }
    }
    place(rig)
}

#[test]
fn a_client_that_is_right_moves_at_once_and_is_never_set_back() {
    let (mut rig, hero) = predicting(3, BAD);
    for steps in 1..=100 {
        assert_eq!(step(&mut rig, hero), steps as f32);
        assert!(rig.world.get::<Position>(hero).unwrap().0 < steps as f32);
    }
    rig.run(60);
    assert_eq!(rig.world.get(hero), Some(&Position(100.0)));
    assert_eq!(rig.players[0].get(hero), Some(&Position(100.0)));
}

#[test]
fn a_correction_keeps_the_input_that_the_server_has_not_seen() {
    let (mut rig, hero) = predicting(0, SLOW);
    rig.world.get_mut::<Position>(hero).unwrap().0 += 1000.0;
    let places: Vec<_> = (0..12).map(|_| step(&mut rig, hero)).collect();
    let corrected = places.iter().position(|&it| it > 1000.0).unwrap();
    assert!(corrected > 4, "{places:?}");
    for (steps, place) in (1..).zip(&places) {
        assert_eq!(place % 1000.0, steps as f32, "{places:?}");
    }
}

#[test]
fn a_predicted_spawn_gives_way_to_the_servers_and_effects_happen_once() {
    fn shoot(inputs: &Inputs, time: Time, mut outbox: Option<&mut Outbox>, mut commands: Commands) {
        for _ in inputs.get::<ClientInput<Aim>>() {
            commands.spawn(Label("arrow".into()));
            let outbox = outbox.as_mut().unwrap();
            outbox.send_to_server(Chat(format!("replaying: {}", time.replaying)));
            outbox.send_to_all(Chat("twang".into()));
        }
    }
    let (mut rig, _) = predicting(0, SLOW);
    let heard = listen::<ClientEvent<Chat>>(&mut rig.world);
    for world in [&mut rig.world, &mut rig.players[0].world] {
        world.add_system(shoot).unwrap();
    }
    rig.players[0].world.queue_input(Aim(Entity::DANGLING));
    rig.run(2);
    assert_eq!(rig.world.query::<&Label>().len(), 0);
    for _ in 0..40 {
        assert_eq!(rig.players[0].world.query::<&Label>().len(), 1);
        rig.run(1);
    }
    let (arrow, _) = rig.world.query::<(Entity, &Label)>().single().unwrap();
    assert!(rig.players[0].get::<Label>(arrow).is_some());
    let heard = heard.lock().unwrap();
    assert!(heard.iter().map(|it| &it.event.0).eq(["replaying: false"]));
}

#[test]
fn without_prediction_a_clients_simulation_does_not_run() {
    let (mut rig, hero) = predicting(0, SLOW);
    rig.players[0].client.set_prediction(false);
    assert_eq!(step(&mut rig, hero), 0.0);
    rig.run(30);
    assert_eq!(rig.players[0].get(hero), Some(&Position(1.0)));
}

#[test]
fn other_entities_glide_at_an_even_speed_and_come_to_rest() {
    let (mut rig, _) = predicting(
        4,
        Conditions {
            jitter: Duration::from_millis(20),
            loss: 0.05,
            ..SLOW
        },
    );
    rig.players[0]
        .client
        .set_interpolation_delay(Duration::from_millis(150));
    let cart = rig.world.spawn(Position(0.0));
    let shown = |rig: &Rig| {
        rig.players[0]
            .get::<Interpolated<Position>>(cart)
            .map_or(0.0, |it| it.0)
    };
    for frame in 0..300 {
        let before = shown(&rig);
        rig.world.get_mut::<Position>(cart).unwrap().0 += 1.0;
        rig.run(1);
        assert!(
            frame < 60 || (0.85..1.15).contains(&(shown(&rig) - before)),
            "frame {frame}: {before} to {}",
            shown(&rig)
        );
    }
    assert!((10.0..20.0).contains(&(300.0 - shown(&rig))));
    rig.run(60);
    assert_eq!(shown(&rig), 300.0);

    rig.world.remove::<Position>(cart);
    rig.run(30);
    assert!(rig.players[0].get::<Interpolated<Position>>(cart).is_none());
}

#[test]
fn a_clients_own_entity_is_drawn_within_a_tick_of_its_prediction() {
    let (mut rig, hero) = predicting(0, SLOW);
    for _ in 0..30 {
        let place = step(&mut rig, hero);
        let shown = rig.players[0]
            .get::<Interpolated<Position>>(hero)
            .unwrap()
            .0;
        assert!(
            (place - 1.0..=place).contains(&shown),
            "{shown} for {place}"
        );
    }
}
