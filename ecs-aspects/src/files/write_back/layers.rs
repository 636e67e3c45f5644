//! The layers that an entity's value could be written to.

use std::collections::{BTreeSet, VecDeque};
use std::fmt;
use std::iter::successors;
use std::path::{Path, PathBuf};

use ecs_core::{Entity, World};

use super::splice::Route;
use super::syntax::{Form, Node};
use crate::aspect::Aspect;
use crate::files::library::Library;
use crate::files::live::Provenance;
use crate::link::Link;
use crate::origin::Layer;
use crate::slot::Slot;

/// A layer in a file that a [`WriteBack`](crate::WriteBack) can go to.
#[derive(Clone)]
pub struct Destination {
    name: String,
    file: PathBuf,
    is_overridden: bool,
    /// The aspect in the file that the layer is, or is below.
    pub(super) holder: String,
    /// The children on the way from there. The file may not mention them yet.
    pub(super) children: Vec<String>,
    /// What the layer amounts to so far.
    pub(super) gives: Aspect,
}

impl Destination {
    /// The name of the aspect. That of a child's layer is such as `boss/left`.
    pub fn aspect(&self) -> &str {
        &self.name
    }

    /// The file that defines it.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Whether an outer layer sets the field too, so that this entity's aspect would keep its value.
    pub fn is_overridden(&self) -> bool {
        self.is_overridden
    }
}

impl fmt::Debug for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} in {:?}", self.name, self.file)
    }
}

pub fn slot<'a>(aspect: &'a Aspect, component: &str) -> Option<&'a Slot> {
    aspect.all_slots().find(|it| it.kind().name() == component)
}

/// `origins` has the layer that sets each leaf of the entity.
pub fn destinations(
    library: &Library,
    world: &World,
    entity: Entity,
    component: &str,
    origins: &[(&str, Option<Layer<'_>>)],
) -> Vec<Destination> {
    let files = library.0.files.iter();
    let files = Vec::from_iter(files.filter_map(|it| Some((&it.file, Node::parse(&it.text)?))));
    let own = library.aspects_of(world, entity);
    let is_new = own.iter().all(|it| slot(it, component).is_none());

    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for (ancestor, children) in ancestry(world, entity).into_iter().rev() {
        for holder in with_includes(library.aspects_of(world, ancestor)) {
            let gives = children.iter().try_fold(holder, |it, name| it.child(name));
            let gives = gives.filter(|it| is_new || slot(it, component).is_some());
            let defines = |root: &Node| find(root, holder.name()).is_some();
            let Some((gives, (file, root))) = gives.zip(files.iter().find(|it| defines(&it.1)))
            else {
                continue;
            };
            let name = [&[holder.name().into()], &children[..]].concat().join("/");
            let can_override = root
                .part("format")
                .is_some_and(|it| it.form != Form::Int(1));
            if (can_override || find(root, &name).is_some()) && seen.insert(name.clone()) {
                let setter = |leaf| {
                    Some(
                        slot(gives, component)?
                            .writes_at(leaf)
                            .first()?
                            .origin()
                            .layer,
                    )
                };
                let is_set_outside = |&(leaf, origin): &(_, Option<Layer<'_>>)| {
                    matches!(origin, Some(Layer::Aspect(_))) && setter(leaf) != origin
                };
                found.push(Destination {
                    name,
                    file: file.into(),
                    is_overridden: origins.iter().any(is_set_outside),
                    holder: holder.name().into(),
                    children: children.clone(),
                    gives: gives.clone(),
                });
            }
        }
    }
    found
}

/// Each once, the outermost first.
fn with_includes(aspects: Vec<&Aspect>) -> Vec<&Aspect> {
    let (mut all, mut seen, mut open) = (Vec::new(), BTreeSet::new(), VecDeque::from(aspects));
    while let Some(aspect) = open.pop_front() {
        if seen.insert(aspect.name()) {
            all.push(aspect);
            open.extend(aspect.includes());
        }
    }
    all
}

/// The entity, and those of its instance above it, each with the names of the children on the way down.
fn ancestry(world: &World, entity: Entity) -> Vec<(Entity, Vec<String>)> {
    let line = successors(Some((entity, Vec::new())), |(child, names)| {
        let (parent, name) = world.get::<Provenance>(*child)?.role()?;
        Some((*parent, [&[name.to_string()], &names[..]].concat()))
    });
    // An edited save could hold a loop.
    line.take(Library::MAX_DEPTH).collect()
}

/// The way from an entity to another of the same instance.
pub fn link(world: &World, from: Entity, to: Entity) -> Option<Link> {
    let ways_down = ancestry(world, to);
    let mut ways_up = ancestry(world, from).into_iter().enumerate();
    ways_up.find_map(|(generations, (ancestor, _))| {
        let (_, names) = ways_down.iter().find(|it| it.0 == ancestor)?;
        Some(names.iter().fold(Link::ancestor(generations), Link::child))
    })
}

/// The table of an aspect, or of a child's layer.
pub fn find<'n>(root: &'n Node, name: &str) -> Option<Route<'n>> {
    find_among(&Route::new(root).to(root.part("aspect")?), name)
}

fn find_among<'n>(aspects: &Route<'n>, name: &str) -> Option<Route<'n>> {
    let all = aspects.node();
    let mut layers = (1..).zip(&all.parts).filter(|(_, it)| it.is_table());
    layers.find_map(|(number, layer): (usize, _)| {
        let own = if all.is_table() {
            &layer.key
        } else {
            &number.to_string()
        };
        let route = aspects.to(layer);
        match name.strip_prefix(own)? {
            "" => Some(route),
            rest => find_among(&route.to(layer.part("children")?), rest.strip_prefix('/')?),
        }
    })
}
