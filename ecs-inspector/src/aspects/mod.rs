//! What the inspector does with the world's aspect [`Library`], if it has one.

mod apply;
mod layers;
mod save;

use std::borrow::Cow;

use ecs_aspects::{Library, Provenance};
use ecs_core::{Component, Entity, MaybeDisabled, World};
use egui::Ui;

use self::apply::Application;
pub use self::layers::Layers;
use self::save::NewFile;
pub use self::save::SaveForm;
use crate::action::View;
use crate::edit::{Edit, Fallible, Outcome, Target};
use crate::widgets;

const NO_LIBRARY: &str = "This world has no aspect library. `Library::apply` gives it one.";

#[derive(Debug)]
pub enum AspectEdit {
    Spawn(String),
    Reset(Field),
    Apply(Application),
    Save(NewFile),
    /// With the library from before the save.
    Unsave(NewFile, Library),
}

/// A part of a component.
#[derive(Clone, Debug)]
pub struct Field {
    entity: Entity,
    component: String,
    path: String,
    /// For people.
    name: String,
}

impl AspectEdit {
    pub fn title(&self) -> String {
        match self {
            Self::Spawn(name) => format!("spawn `{name}`"),
            Self::Reset(Field { entity, name, .. }) => format!("reset {name} of {entity}"),
            Self::Apply(application) => application.title(),
            Self::Save(file) | Self::Unsave(file, _) => format!("save `{}`", file.aspect),
        }
    }

    pub fn is_to_file(&self) -> bool {
        !matches!(self, Self::Spawn(_) | Self::Reset(_))
    }

    pub fn apply(self, world: &mut World) -> Fallible<(Edit, Outcome)> {
        let library = world.resource::<Library>().ok_or(NO_LIBRARY)?.clone();
        let (inverse, outcome) = match self {
            Self::Spawn(name) => return Ok(Edit::spawned(library.aspect(&name)?.spawn(world)?)),
            Self::Reset(field) => return Ok((field.reset(&library, world)?, Outcome::default())),
            Self::Apply(application) => {
                let (inverse, notice) = application.apply(&library, world)?;
                (Self::Apply(inverse), Outcome::notice(notice))
            }
            Self::Save(file) => {
                let notice = file.save(&library, world)?;
                (Self::Unsave(file, library), Outcome::notice(notice))
            }
            Self::Unsave(file, earlier) => {
                file.remove(&earlier, world)?;
                (Self::Save(file), Outcome::default())
            }
        };
        Ok((Edit::Aspect(inverse), outcome))
    }
}

impl Field {
    /// A reset also changes what the entity remembers as its own.
    fn reset(&self, library: &Library, world: &mut World) -> Fallible<Edit> {
        let names = [self.component.clone(), Provenance::name().into()];
        let targets = names.map(|name| Target::Component(self.entity, name));
        Edit::around(targets, world, |_, world| {
            Ok(library.reset_field(world, self.entity, &self.component, &self.path)?)
        })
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
    let all = world
        .query::<(Entity, &Provenance)>()
        .when::<MaybeDisabled>()
        .into_iter();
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
        view.edit(Edit::Aspect(AspectEdit::Spawn(name.into())));
    }
}

fn unavailable(ui: &mut Ui, title: &str) {
    let button = ui.add_enabled(false, egui::Button::new(title));
    button.on_disabled_hover_text(NO_LIBRARY);
}
