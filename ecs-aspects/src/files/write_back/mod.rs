//! Writing a live entity's value into the file of one of its aspects.
//!
//! ```text
//! layers   which aspects could take it, and in which files they are
//! field    from a field of a component to the keys that set it
//! splice   the smallest change to the text
//! file     the bytes on disk
//! ```
//!
//! Nothing is written before the new text has been loaded, and gives that value and changes no other.

mod field;
mod file;
mod layers;
mod splice;
mod syntax;

use std::fmt;

use ecs_core::{Entity, Value, World};

use self::field::FieldWriter;
pub use self::file::FileChange;
pub use self::layers::Destination;
use self::layers::slot;
use super::export::text;
use super::library::Library;
use super::problem::Report;
use super::read::disk;
use super::reflected::Sample;
use super::tree;
use crate::error::{Error, Result};
use crate::field::Path;
use crate::link::Link;
use crate::slot::Slot;

/// A field of a live entity, as it was when [`Library::write_back`] was called, and the layers that it
/// can be written to.
///
/// ```
/// use ecs_aspects::Library;
/// use ecs_core::{Component, World};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// #[component(save)]
/// struct Health { max: u32 }
///
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("orc.toml");
/// std::fs::write(&file, "[aspect.orc]\nHealth.max = 10 # three hits\n")?;
/// let library = Library::builder().register::<Health>().path(&file).build()?;
/// let mut world = World::new();
/// let orc = library.aspect("orc")?.spawn(&mut world)?;
/// world.get_mut::<Health>(orc).unwrap().max = 12;
///
/// let max = library.write_back(&world, orc, "Health", "max")?;
/// max.to(&max.destinations()[0])?.write()?;
/// assert_eq!(std::fs::read_to_string(&file)?, "[aspect.orc]\nHealth.max = 12 # three hits\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct WriteBack {
    library: Library,
    component: String,
    /// The component and the field, for messages.
    name: String,
    live: Sample,
    /// The paths of the leaves to write.
    leaves: Vec<String>,
    /// How a file names the entities in the component, as far as it can.
    links: Vec<(Entity, Link)>,
    destinations: Vec<Destination>,
}

impl Library {
    /// Prepares to write the part of a component at a [path](Value::get) into an aspect file.
    ///
    /// Within an enum, an option, a list or a map, that is the whole of it. Of a struct, it is the fields
    /// that differ from the entity's aspect, or if none does, all that no factory makes.
    ///
    /// # Errors
    /// If the entity is not alive, or has no such field.
    pub fn write_back(
        &self,
        world: &World,
        entity: Entity,
        component: &str,
        field: &str,
    ) -> ecs_core::Result<WriteBack> {
        let component = self.stable_name(component);
        let live = Sample::live(world, entity, component)?;
        let (part, mut leaves) = (live.fields.leaf_at(field)?, live.fields.leaves());
        let info = |leaf: &str| self.field_info(world, entity, component, leaf);
        // An aspect that gains a component needs all of it.
        if self
            .aspects_of(world, entity)
            .iter()
            .any(|it| slot(it, component).is_some())
        {
            leaves.retain(|leaf| Path(&part).covers(Path(leaf)));
            let given = |leaf: &String| info(leaf)?.reset;
            narrow(&mut leaves, |leaf| given(leaf).is_some());
            narrow(&mut leaves, |leaf| given(leaf) != live.get(leaf));
        }
        let origins = leaves
            .iter()
            .map(|leaf| (&**leaf, info(leaf).map(|it| it.origin.layer)));
        let ids = tree::entities(live.fields.value()).into_iter();
        Ok(WriteBack {
            library: self.clone(),
            component: component.into(),
            name: [component, &part].join(".").trim_end_matches('.').into(),
            links: (ids.filter_map(|id| Some((id, layers::link(world, entity, id)?)))).collect(),
            destinations: layers::destinations(
                self,
                world,
                entity,
                component,
                &Vec::from_iter(origins),
            ),
            live,
            leaves,
        })
    }
}

/// Keeps the leaves that are `preferred`, unless none is.
fn narrow(leaves: &mut Vec<String>, preferred: impl Fn(&String) -> bool) {
    if leaves.iter().any(&preferred) {
        leaves.retain(preferred);
    }
}

impl WriteBack {
    /// The layers in files that give the entity this component, or could override it, from the
    /// outermost. Aspects from code and from [texts](crate::LibraryBuilder::text) are not among them.
    pub fn destinations(&self) -> &[Destination] {
        &self.destinations
    }

    /// The paths within the component that it writes, each with its value.
    pub fn fields(&self) -> impl Iterator<Item = (&str, Value)> {
        (self.leaves.iter()).filter_map(|leaf| Some((&**leaf, self.live.get(leaf)?)))
    }

    /// Works out the change to one layer's file. Comments, order, spacing, encoding and line ends stay.
    ///
    /// # Errors
    /// [`Error::FileChanged`] if the file is no longer what the library was built from.
    /// [`Error::CannotWriteBack`] if no file can hold the value, or the library would not load with it.
    pub fn to(&self, destination: &Destination) -> Result<FileChange> {
        let file = destination.file();
        let old = file::read(file)?;
        let on_disk = disk::source(file, &old, &mut Report::default());
        if on_disk.is_none_or(|it| !self.library.0.files.contains(&it)) {
            return Err(file::changed(file));
        }
        let refuse = |problem: String| Error::CannotWriteBack {
            field: self.name.clone(),
            aspect: destination.aspect().into(),
            problem,
        };
        let text = self
            .edit(file::decode(&old), destination)
            .map_err(|it| refuse(it.into()))?;
        self.check(&text, destination).map_err(refuse)?;
        Ok(FileChange {
            file: file.into(),
            new: file::encode_like(&old, &text),
            old,
        })
    }

    fn link(&self, id: Entity) -> Option<&Link> {
        self.links.iter().find(|it| it.0 == id).map(|it| &it.1)
    }

    fn edit(&self, text: String, destination: &Destination) -> Result<String, &'static str> {
        let links: text::Links<'_> = &|id| Some(self.link(id)?.to_string());
        let writer = FieldWriter {
            library: &self.library,
            destination,
            component: &self.component,
            live: &self.live,
            links,
        };
        self.fields().try_fold(text, |text, (leaf, value)| {
            text::linked(&value, links).ok_or(
                "it holds the id of an entity that a file cannot name; set this field in code",
            )?;
            writer.write(&text, leaf).ok_or(UNCHANGEABLE)
        })
    }

    fn check(&self, text: &str, destination: &Destination) -> Result<(), String> {
        let mut builder = self.library.to_builder();
        builder.paths.clear();
        for source in &self.library.0.files {
            let text = if source.file == destination.file() {
                text
            } else {
                &source.text
            };
            builder = builder.text(&source.file, text);
        }
        let library = builder
            .build()
            .map_err(|it| format!("the file would not load: {it}"))?;
        let after = library.remembered(destination.aspect());
        let after = after
            .and_then(|it| slot(it, &self.component))
            .ok_or(UNCHANGEABLE)?;
        let before = slot(&destination.gives, &self.component);
        // What a factory makes has no value.
        let given =
            |slot: &Slot, leaf: &str| slot.sample().filter(|_| !slot.is_made_at(leaf))?.get(leaf);

        for leaf in self.live.leaves_with(after.sample().unwrap_or(&self.live)) {
            if self.leaves.contains(&leaf) {
                let mut wanted = self.live.get(&leaf);
                let stand_in =
                    &mut |id: &mut Entity| *id = self.link(*id).map_or(*id, Link::stand_in);
                wanted.iter_mut().for_each(|it| it.visit_entities(stand_in));
                if given(after, &leaf) != wanted {
                    return Err("it would not load as the same value; set it in code".into());
                }
            } else if given(after, &leaf) != before.and_then(|it| given(it, &leaf)) {
                return Err(format!(
                    "that would change `{leaf}` too; apply the whole component"
                ));
            }
        }
        Ok(())
    }
}

const UNCHANGEABLE: &str =
    "the way in which it is written there leaves no place for it; edit the file";

impl fmt::Debug for WriteBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WriteBack")
            .field("field", &self.name)
            .field("destinations", &self.destinations)
            .finish_non_exhaustive()
    }
}
