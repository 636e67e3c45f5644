use std::collections::HashMap;

use ecs_core::Entity;

use crate::game::ClientId;

/// Which entity of a replica's world stands for which of the original.
#[derive(Default)]
pub(crate) struct Ids {
    to_local: HashMap<Entity, Entity>,
    to_original: HashMap<Entity, Entity>,
    /// The ids that [`Self::resolve`] has been asked for.
    pub mentioned: Vec<Entity>,
    /// Who the replica's owner is to the server, if there is one.
    pub client: Option<ClientId>,
}

impl Ids {
    pub fn pair(&mut self, original: Entity, local: Entity) {
        self.forget(original);
        self.to_local.insert(original, local);
        self.to_original.insert(local, original);
    }

    pub fn forget(&mut self, original: Entity) {
        if let Some(local) = self.to_local.remove(&original) {
            self.to_original.remove(&local);
        }
    }

    pub fn local(&self, original: Entity) -> Option<Entity> {
        self.to_local.get(&original).copied()
    }

    pub fn original(&self, local: Entity) -> Option<Entity> {
        self.to_original.get(&local).copied()
    }

    pub fn is_replicated(&self, local: Entity) -> bool {
        self.to_original.contains_key(&local)
    }

    /// The id to put into a value.
    pub fn resolve(&mut self, original: Entity) -> Entity {
        self.mentioned.push(original);
        self.local(original).unwrap_or(Entity::DANGLING)
    }
}
