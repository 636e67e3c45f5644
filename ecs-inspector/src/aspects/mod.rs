//! What the inspector does with the world's aspect [`Library`], if it has one.

mod layers;
mod save;

use std::borrow::Cow;
use std::path::PathBuf;

use ecs_aspects::{Library, Provenance};
use ecs_core::{Entity, World};
use egui::Ui;

pub use self::layers::Layers;
pub use self::save::SaveForm;
use crate::action::{Action, Applied, Outcome, View};
use crate::widgets;

const NO_LIBRARY: &str = "This world has no aspect library. `Library::apply` gives it one.";

pub enum AspectAction {
    Spawn(String),
    Reset {
        entity: Entity,
        component: String,
        field: String,
    },
    Save {
        entity: Entity,
        name: String,
        file: PathBuf,
    },
}

impl AspectAction {
    pub fn apply(self, world: &mut World) -> Applied {
        let library = world.resource::<Library>().ok_or(NO_LIBRARY)?.clone();
        match self {
            Self::Spawn(name) => Ok(Outcome::Select(Some(library.aspect(&name)?.spawn(world)?))),
            Self::Reset {
                entity,
                component,
                field,
            } => {
                library.reset_field(world, entity, &component, &field)?;
                Ok(Outcome::Done)
            }
            Self::Save { entity, name, file } => save::save(&library, world, entity, &name, &file),
        }
    }
}

/// The name of the aspect that an entity was spawned from.
pub fn name_of(world: &World, entity: Entity) -> Option<Cow<'_, str>> {
    world
        .get::<Provenance>(entity)?
        .aspects()
        .next()
        .map(Cow::from)
}

/// The entities that have an aspect with a name that is `wanted`.
pub fn instances(world: &World, wanted: impl Fn(&str) -> bool) -> Vec<Entity> {
    let all = world.query::<(Entity, &Provenance)>().into_iter();
    let found = all.filter(|(_, provenance)| provenance.aspects().any(&wanted));
    found.map(|(entity, _)| entity).collect()
}

pub fn spawn_menu(ui: &mut Ui, view: &mut View<'_>) {
    const TITLE: &str = "Spawn aspect";
    let Some(library) = view.world.resource::<Library>() else {
        return unavailable(ui, TITLE);
    };
    let names = || library.aspects().map(|aspect| aspect.name()).collect();
    if let Some(name) = widgets::picker(ui, TITLE, names) {
        view.ask(Action::Aspect(AspectAction::Spawn(name.into())));
    }
}

fn unavailable(ui: &mut Ui, title: &str) {
    let button = ui.add_enabled(false, egui::Button::new(title));
    button.on_disabled_hover_text(NO_LIBRARY);
}
