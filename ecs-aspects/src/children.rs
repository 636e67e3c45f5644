//! The child aspects of an aspect, which are spawned with it.

use std::slice;
use std::sync::Arc;

use ecs_core::{Bundle, ChildOf, EntityKind, Inserter};

use crate::aspect::Aspect;
use crate::factory::ResourceType;
use crate::slot::Slot;

#[derive(Clone, Default)]
pub(crate) struct Children {
    entries: Vec<Entry>,
    /// The entities below the aspect's own, at any depth.
    pub descendants: usize,
    /// What their factories draw on, each with the name of the first aspect that does.
    pub resources: Vec<(&'static ResourceType, Arc<str>)>,
}

#[derive(Clone)]
enum Entry {
    Child(Aspect),
    /// The children of an include. Copying them would make a chain of includes quadratic in size.
    Inherited(Aspect),
}

impl Children {
    pub fn push(&mut self, child: &Aspect) {
        self.entries.push(Entry::Child(child.clone()));
        self.descendants = self.descendants.saturating_add(child.entity_count());
        let factories = child.slots().iter().flat_map(Slot::factories);
        for resource in factories.filter_map(|write| write.resource) {
            self.need(resource, &child.0.name);
        }
        self.need_all(&child.0.children);
    }

    pub fn inherit(&mut self, include: &Aspect) {
        let inner = &include.0.children;
        match &inner.entries[..] {
            // So every `Inherited` branches, and a walk takes time in proportion to the children.
            few @ ([] | [_]) => self.entries.extend_from_slice(few),
            _ => self.entries.push(Entry::Inherited(include.clone())),
        }
        self.descendants = self.descendants.saturating_add(inner.descendants);
        self.need_all(inner);
    }

    fn need(&mut self, resource: &'static ResourceType, aspect: &Arc<str>) {
        if !(self.resources.iter()).any(|(known, _)| known.id == resource.id) {
            self.resources.push((resource, aspect.clone()));
        }
    }

    fn need_all(&mut self, other: &Self) {
        for (resource, aspect) in &other.resources {
            self.need(resource, aspect);
        }
    }

    /// Gives up the aspects that it keeps alive.
    pub fn drain(&mut self) -> impl Iterator<Item = Aspect> {
        (self.entries.drain(..)).map(|(Entry::Child(aspect) | Entry::Inherited(aspect))| aspect)
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter {
            current: self.entries.iter(),
            suspended: Vec::new(),
        }
    }

    /// Spawns every descendant: each before its own children, and those before its next sibling.
    #[inline]
    pub fn spawn_below(&self, root: &mut Inserter<'_>) {
        if !self.entries.is_empty() {
            self.spawn_tree(root);
        }
    }

    fn spawn_tree(&self, root: &mut Inserter<'_>) {
        let mut path = vec![(root.entity(), self.iter())];
        while let Some((parent, siblings)) = path.last_mut() {
            let Some(child) = siblings.next() else {
                path.pop();
                continue;
            };
            let entity = root.spawn((ChildOf(*parent), Components(child)));
            path.push((entity, child.0.children.iter()));
        }
    }
}

/// The direct children, in order.
pub(crate) struct Iter<'a> {
    current: slice::Iter<'a, Entry>,
    suspended: Vec<slice::Iter<'a, Entry>>,
}

impl<'a> Iterator for Iter<'a> {
    type Item = &'a Aspect;

    fn next(&mut self) -> Option<&'a Aspect> {
        loop {
            match self.current.next() {
                Some(Entry::Child(child)) => return Some(child),
                Some(Entry::Inherited(include)) => {
                    let inner = include.0.children.entries.iter();
                    self.suspended
                        .push(std::mem::replace(&mut self.current, inner));
                }
                None => self.current = self.suspended.pop()?,
            }
        }
    }
}

/// An aspect without its children.
struct Components<'a>(&'a Aspect);

impl Bundle for Components<'_> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        #[cfg(feature = "files")]
        entity.insert(crate::files::Provenance::of(self.0.0.baseline.clone()));
        self.0.slots().iter().for_each(|slot| slot.stamp(entity));
    }

    fn entity_kind_of(Self(aspect): &Self) -> EntityKind {
        aspect.0.entity_kind
    }
}
