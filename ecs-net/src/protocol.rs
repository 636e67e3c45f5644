//! The list of the types that travel.

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use ecs_core::{Component, Disabled, Input, Relation, RelationRules, Resource, Shape};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::delta::{
    Children, Column, ComponentColumn, ControlColumn, KeyColumn, Links, ResourceColumn, Targets,
};
use crate::encoding::{Codec, describe};
use crate::game::ControlledBy;
use crate::interpolation::{Blend, Interpolator};
use crate::message::{EventType, InputType};

/// The types that travel between a server and its clients, or in deltas. Both sides build the same
/// one, in any order, and refuse a peer whose protocol differs.
///
/// Every protocol has the entities, the hierarchy, keys, `Disabled` and [`ControlledBy`].
#[derive(Clone)]
#[must_use]
pub struct Protocol {
    pub(crate) game: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) interpolators: Vec<(TypeId, Arc<dyn Interpolator>)>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    /// Such as "component `Health`".
    pub name: String,
    pub description: String,
    pub type_id: TypeId,
    pub handler: Handler,
}

#[derive(Clone)]
pub(crate) enum Handler {
    Column(Arc<dyn Column>),
    Input(Arc<dyn InputType>),
    ClientEvent(Arc<dyn EventType>),
    ServerEvent(Arc<dyn EventType>),
}

impl Protocol {
    /// A protocol with none of the game's types yet. The two sides compare `game` too, so put a
    /// version into it if builds with the same types must not meet.
    pub fn new(game: impl Into<String>) -> Self {
        let mut protocol = Self {
            game: game.into(),
            entries: Vec::new(),
            interpolators: Vec::new(),
        };
        protocol.push::<Children>(
            "the hierarchy".into(),
            String::new(),
            column(Links(Children)),
        );
        protocol.push::<KeyColumn>("keys".into(), String::new(), column(KeyColumn));
        let control = |codec| column(ControlColumn(ComponentColumn(codec)));
        (protocol.add::<ControlledBy>("component", &ControlledBy::name(), "", control))
            .component::<Disabled>()
    }

    /// Replicates a component. If it is [tracked](ecs_core::Tracked), only the values that were written
    /// are looked at; otherwise all are compared in every send.
    pub fn component<T: Component + Serialize + DeserializeOwned>(self) -> Self {
        self.add::<T>("component", &T::name(), "", |codec| {
            column(ComponentColumn(codec))
        })
    }

    /// Replicates a component, and has clients keep an [`Interpolated<T>`](crate::Interpolated) beside
    /// it. `blend` gives the value that lies a fraction of the way from one to another.
    pub fn interpolated<T>(mut self, blend: fn(&T, &T, f32) -> T) -> Self
    where
        T: Component + Clone + Serialize + DeserializeOwned,
    {
        self.interpolators.retain(|it| it.0 != TypeId::of::<T>());
        self.interpolators
            .push((TypeId::of::<T>(), Arc::new(Blend(blend))));
        self.component::<T>()
    }

    /// Replicates a resource, to every client.
    pub fn resource<R: Resource + Serialize + DeserializeOwned>(self) -> Self {
        self.add::<R>("resource", &R::name(), "", |codec| {
            column(ResourceColumn(codec))
        })
    }

    /// Replicates the links of a relation, with their values.
    pub fn relation<R: Relation + Serialize + DeserializeOwned>(self) -> Self {
        let links = |codec| column(Links(Targets(codec)));
        self.add::<R>("relation", &R::name(), &describe_rules(R::RULES), links)
    }

    /// Sends this input from a client's world to the server's, where a tick gets it as a
    /// [`ClientInput<I>`](crate::ClientInput).
    pub fn input<I: Input + Serialize + DeserializeOwned>(self) -> Self {
        self.add::<I>("input", &I::name(), "", |codec| {
            Handler::Input(Arc::new(codec))
        })
    }

    /// Lets a client put this event into its [`Outbox`](crate::Outbox). The server's world emits it as
    /// a [`ClientEvent<E>`](crate::ClientEvent).
    pub fn client_event<E: Any + Send + Sync + Serialize + DeserializeOwned>(self) -> Self {
        let handler = |codec| Handler::ClientEvent(Arc::new(codec));
        self.add::<E>(
            "client event",
            &without_modules(type_name::<E>()),
            "",
            handler,
        )
    }

    /// Lets the server put this event into its [`Outbox`](crate::Outbox). A client's world emits it
    /// once it has the state of that moment.
    pub fn server_event<E: Any + Send + Sync + Serialize + DeserializeOwned>(self) -> Self {
        let handler = |codec| Handler::ServerEvent(Arc::new(codec));
        self.add::<E>(
            "server event",
            &without_modules(type_name::<E>()),
            "",
            handler,
        )
    }

    fn add<T: Any + Serialize + DeserializeOwned>(
        mut self,
        role: &str,
        name: &str,
        rules: &str,
        handler: impl FnOnce(Codec<T>) -> Handler,
    ) -> Self {
        let shape = Shape::of::<T>();
        let description = describe(&shape) + rules;
        self.push::<T>(
            format!("{role} `{name}`"),
            description,
            handler(Codec::new(&shape)),
        );
        self
    }

    fn push<T: Any>(&mut self, name: String, description: String, handler: Handler) {
        let type_id = TypeId::of::<T>();
        if !self
            .entries
            .iter()
            .any(|it| it.type_id == type_id && it.name == name)
        {
            self.entries.push(Entry {
                name,
                description,
                type_id,
                handler,
            });
        }
    }
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Protocol {:?} ", self.game)?;
        f.debug_list()
            .entries(self.entries.iter().map(|it| &it.name))
            .finish()
    }
}

fn column(column: impl Column + 'static) -> Handler {
    Handler::Column(Arc::new(column))
}

fn describe_rules(rules: RelationRules) -> String {
    let all = [
        (rules.one_target, " one_target"),
        (rules.one_source, " one_source"),
        (rules.symmetric, " symmetric"),
        (rules.acyclic, " acyclic"),
        (rules.despawn_targets, " despawn_targets"),
        (rules.despawn_sources, " despawn_sources"),
    ];
    all.into_iter()
        .filter_map(|(holds, rule)| holds.then_some(rule))
        .collect()
}

/// Events have no stable names, so they go by their types' own.
fn without_modules(path: &str) -> String {
    let words = path.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_' && it != ':');
    words.filter_map(|word| word.rsplit("::").next()).collect()
}
