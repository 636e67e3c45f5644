//! A client is sent what is around its camera, so a large island costs it no more than a small one.

use std::collections::BTreeMap;

use ecs_core::Event;
use ecs_core::prelude::*;
use ecs_net::{ClientEvent, ClientId, Interest, Outbox};
use glam::IVec2;
use serde::{Deserialize, Serialize};

use crate::colony::land::{self, Land, PLOT};
use crate::colony::view::Camera;
use crate::colony::village::{BelongsTo, Village};

/// The first and the last plot that a client's camera shows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Looking(IVec2, IVec2);

/// On the server, where each client looks. One that has not said, as in a headless run, sees it all.
#[derive(Resource, Debug, Default)]
#[resource(transient)]
pub struct Cameras(pub BTreeMap<ClientId, Looking>);

/// On a client, what the server has been told.
#[derive(Resource, Debug, Default)]
#[resource(transient)]
pub struct Told(Option<Looking>);

pub fn tell_server(camera: &Camera, told: &mut Told, outbox: &mut Outbox) {
    let (min, max) = camera.bounds();
    let looking = Looking(Land::plot_at(min), Land::plot_at(max));
    if told.0.replace(looking) != Some(looking) {
        outbox.send_to_server(looking);
    }
}

pub fn hear_client(looking: Event<ClientEvent<Looking>>, cameras: &mut Cameras) {
    cameras.0.insert(looking.client, looking.event);
}

pub fn choose(world: &World, client: ClientId, interest: &mut Interest) {
    let looking = world.resource::<Cameras>().and_then(|it| it.0.get(&client));
    let (Some(&Looking(first, last)), Some(land)) = (looking, world.resource::<Land>()) else {
        return interest.show(world.query::<Entity>());
    };
    // A client may ask for any plots, so the search stays near the island.
    let on_land = |plot: IVec2| (plot.as_vec2() * PLOT).clamp(-PLOT, land.size() + PLOT);
    let (map, villages) = (world.index(), world.query::<&Village>());
    let near = land::within(&map, on_land(first), on_land(last) + PLOT);
    for entity in near {
        interest.show(world.hierarchy().descendants(entity).chain([entity]));
        // The display counts a village's people, wherever they are.
        interest.show(world.relations().sources::<BelongsTo>(entity));
    }
    interest.show(villages.entities());
}
