use super::bundle::Bundle;
use super::bypass::Route;
use crate::entity::{Entity, EntityKind};
use crate::error::{Error, Origin, Result};
use crate::storage::{Storage, Stretch};
use crate::util::opaque_debug;

/// The entities that [`World::spawn_columns`](crate::World::spawn_columns) is creating.
pub struct Columns<'w> {
    route: Route<'w>,
    entities: &'w [Entity],
    /// Those of the entities, if the queue is bypassed.
    stretches: Vec<Stretch>,
    are_new: bool,
}

opaque_debug!(Columns<'_>);

impl<'w> Columns<'w> {
    pub(crate) fn spawn(
        mut route: Route<'_>,
        kind: EntityKind,
        count: usize,
        fill: impl FnOnce(&mut Columns<'_>),
    ) -> Vec<Entity> {
        let (entities, stretches) = route.spawn_many(kind, count);
        fill(&mut Columns {
            route,
            entities: &entities,
            stretches: stretches.unwrap_or_default(),
            are_new: true,
        });
        entities
    }

    /// For entities that exist already.
    pub(crate) fn of(route: Route<'w>, entities: &'w [Entity]) -> Result<Self> {
        let stretches = route.reach_all(entities);
        let route =
            route.provided(|_, _| stretches.is_some() || !entities.iter().any(|it| it.is_view()));
        if stretches.is_none()
            && let Some(&entity) = entities.iter().find(|&&it| !route.entities.is_alive(it))
        {
            return Err(Error::NoSuchEntity {
                entity,
                origin: Origin::NONE,
            });
        }
        Ok(Self {
            route,
            entities,
            stretches: stretches.unwrap_or_default(),
            are_new: false,
        })
    }

    /// The entity of each row.
    pub fn entities(&self) -> &[Entity] {
        self.entities
    }

    /// Gives each entity what `make` returns for its row, from row 0 upwards. It is fastest for a
    /// component, or a tuple of them.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, mut make: impl FnMut(usize) -> B) {
        let (entities, growth) = (
            self.entities,
            usize::from(self.are_new) * self.entities.len(),
        );
        let reserve = |storage: &mut Storage| B::reserve(storage, growth);
        if self.stretches.is_empty()
            || !(self.route).fill((entities, &self.stretches), reserve, &mut make)
        {
            for (row, &entity) in entities.iter().enumerate() {
                self.route.insert_bundle(entity, make(row));
            }
        }
    }
}
