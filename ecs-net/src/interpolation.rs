//! Smooth values for a client's view, between the updates that it gets.

use std::collections::VecDeque;
use std::ops::Deref;

use ecs_core::{Component, Entity, MaybeDisabled, Not, World};

use crate::game::Mine;

/// More than any sensible delay needs.
const MAX_SAMPLES: usize = 256;

/// On a client, the `T` to draw in this frame. Every entity with a `T` has one, if the protocol lists
/// `T` as [`interpolated`](crate::Protocol::interpolated).
///
/// It lies between two of the server's updates, a little in the past. For what the client predicts,
/// it lies between the last two ticks.
#[derive(Component, Debug)]
#[component(transient, name = "net.Interpolated<{T}>")]
pub struct Interpolated<T> {
    value: T,
    /// The server's values, by ascending tick. A predicted entity has none.
    samples: VecDeque<(u64, T)>,
    /// A predicted entity's value before the latest tick.
    previous: Option<T>,
}

impl<T> Deref for Interpolated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

pub(crate) trait Interpolator: Send + Sync {
    /// The world has the server's state of its tick.
    fn sample(&self, world: &mut World, is_predicting: bool) -> ecs_core::Result;

    /// A tick is about to be predicted.
    fn remember(&self, world: &mut World) -> ecs_core::Result;

    /// `shown` is the server's tick to draw.
    fn blend(&self, world: &mut World, shown: f64) -> ecs_core::Result;
}

pub(crate) struct Blend<T>(pub fn(&T, &T, f32) -> T);

impl<T: Component + Clone> Interpolator for Blend<T> {
    fn sample(&self, world: &mut World, is_predicting: bool) -> ecs_core::Result {
        pair_up::<T>(world);
        let tick = world.time().tick;
        let rows = world.query_mut::<(&T, &mut Interpolated<T>, Option<&Mine>)>()?;
        rows.when::<MaybeDisabled>().for_each(
            |(
                value,
                Interpolated {
                    samples, previous, ..
                },
                mine,
            )| {
                *previous = None;
                if is_predicting && mine.is_some() {
                    return samples.clear();
                }
                // The server may be paused, or have gone back.
                samples.truncate(samples.partition_point(|it| it.0 < tick));
                samples.drain(..samples.len().saturating_sub(MAX_SAMPLES));
                samples.push_back((tick, value.clone()));
            },
        );
        Ok(())
    }

    fn remember(&self, world: &mut World) -> ecs_core::Result {
        world
            .query_mut::<(&T, &mut Interpolated<T>)>()?
            .for_each(|(value, it)| {
                it.previous = it.samples.is_empty().then(|| value.clone());
            });
        Ok(())
    }

    fn blend(&self, world: &mut World, shown: f64) -> ecs_core::Result {
        pair_up::<T>(world);
        let alpha = world.time().alpha;
        let rows = world.query_mut::<(&T, &mut Interpolated<T>)>()?;
        rows.when::<MaybeDisabled>().for_each(
            |(
                latest,
                Interpolated {
                    value,
                    samples,
                    previous,
                },
            )| {
                while samples.get(1).is_some_and(|next| next.0 as f64 <= shown) {
                    samples.pop_front();
                }
                *value = match (samples.front(), samples.get(1), &*previous) {
                    (Some((start, from)), Some((end, to)), _) if (*start as f64) < shown => self.0(
                        from,
                        to,
                        ((shown - *start as f64) / (end - start) as f64) as f32,
                    ),
                    (Some((_, only)), ..) => only.clone(),
                    (None, _, Some(previous)) => self.0(previous, latest, alpha),
                    (None, _, None) => latest.clone(),
                };
            },
        );
        Ok(())
    }
}

/// Sees to it that just the entities with a `T` have an `Interpolated<T>`.
fn pair_up<T: Component + Clone>(world: &mut World) {
    let gained = world
        .query::<(Entity, &T)>()
        .when::<(Not<Interpolated<T>>, MaybeDisabled)>();
    let gained: Vec<_> = gained
        .iter()
        .map(|(entity, value)| (entity, value.clone()))
        .collect();
    let lost = world
        .query::<Entity>()
        .when::<(Interpolated<T>, Not<T>, MaybeDisabled)>();
    let lost: Vec<_> = lost.iter().collect();
    world.apply(|commands| {
        for (entity, value) in gained {
            commands.insert(
                entity,
                Interpolated {
                    value,
                    samples: VecDeque::new(),
                    previous: None,
                },
            );
        }
        lost.into_iter()
            .for_each(|entity| commands.remove::<Interpolated<T>>(entity));
    });
}
