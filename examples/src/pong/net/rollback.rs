//! All that connects ggrs to a world.

use ecs_core::{Snapshot, World};
use ggrs::GgrsRequest;

use crate::pong::input::Order;
use crate::pong::{Side, Steer};

#[derive(Debug)]
pub struct Rules;

impl ggrs::Config for Rules {
    type Input = Steer;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

pub fn fulfil(world: &mut World, request: GgrsRequest<Rules>) -> ecs_core::Result {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            let snapshot = world.snapshot()?;
            let fingerprint = snapshot.fingerprint()?;
            cell.save(frame, Some(snapshot), Some(fingerprint.into()));
            Ok(())
        }
        GgrsRequest::LoadGameState { cell, .. } => {
            world.roll_back(&cell.data().expect("ggrs loads only what it had saved"))
        }
        GgrsRequest::AdvanceFrame { inputs } => {
            for (side, (steer, _)) in Side::BOTH.into_iter().zip(inputs) {
                world.queue_input(Order::Steer(side, steer));
            }
            world.tick()
        }
    }
}
