//! The child aspects of an aspect, which are spawned with it.

use std::collections::{BTreeMap, HashMap};
use std::slice;
use std::sync::{Arc, OnceLock};

use ecs_core::{Bundle, ChildOf, EntityKind, Inserter};

use crate::aspect::Aspect;
use crate::factory::ResourceType;
use crate::link::Link;
use crate::slot::Slot;

type ByName = HashMap<Arc<str>, Option<(usize, Aspect)>>;

#[derive(Clone, Default)]
pub(crate) struct Children {
    entries: Vec<Entry>,
    /// The entities below the aspect's own, at any depth.
    pub descendants: usize,
    /// What their factories draw on, each with the name of the first aspect that does.
    pub resources: Vec<(&'static ResourceType, Arc<str>)>,
    /// Their links that come up to the aspect's own entity or go beyond, as seen from there, each
    /// with the name of the first aspect that has it.
    links: BTreeMap<Link, Arc<str>>,
    /// Whether any of them is.
    pub is_wired: bool,
    /// What `find` gives. A name that several children have leads to `None`.
    by_name: OnceLock<ByName>,
}

#[derive(Clone)]
pub(crate) struct Child {
    pub aspect: Aspect,
    pub birth: Arc<Birth>,
    /// The name of the aspect that has added it, or has last overridden it.
    pub author: Arc<str>,
}

/// Shared by the child that an aspect adds and all that are made from it by overrides.
pub(crate) struct Birth {
    pub name: Option<Arc<str>>,
    /// The name of its aspect when it was added.
    #[cfg_attr(
        not(feature = "files"),
        expect(dead_code, reason = "a reload knows it by that")
    )]
    pub aspect: Arc<str>,
}

#[derive(Clone)]
enum Entry {
    Child(Child),
    /// The children of an include. Copying them would make a chain of includes quadratic in size.
    Inherited(Aspect),
}

impl Children {
    pub fn push(&mut self, new: Child) {
        let child = &new.aspect;
        self.is_wired |= child.0.is_wired;
        for (link, holder) in child.links().filter(|it| it.0.up != Some(0)) {
            let (up, names) = (link.up.map(|up| up - 1), link.names.clone());
            self.links
                .entry(Link { up, names })
                .or_insert_with(|| holder.into());
        }
        self.descendants = self.descendants.saturating_add(child.entity_count());
        let factories = child.slots().iter().flat_map(Slot::factories);
        for resource in factories.filter_map(|write| write.resource) {
            self.need(resource, &child.0.name);
        }
        self.need_all(&child.0.children);
        self.entries.push(Entry::Child(new));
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
        self.is_wired |= inner.is_wired;
        self.links.extend(inner.links.clone());
    }

    pub fn links(&self) -> impl Iterator<Item = (&Link, &str)> {
        self.links.iter().map(|(link, holder)| (link, &**holder))
    }

    /// The one child of this name, and how many entities of an instance come before it.
    pub fn find(&self, name: &str) -> Option<(usize, &Aspect)> {
        let by_name = self.by_name.get_or_init(|| {
            let (mut by_name, mut position) = (HashMap::new(), 1_usize);
            for Child { aspect, birth, .. } in self.iter() {
                if let Some(name) = &birth.name {
                    let entry = by_name.entry(name.clone()).and_modify(|it| *it = None);
                    entry.or_insert_with(|| Some((position, aspect.clone())));
                }
                position += aspect.entity_count();
            }
            by_name
        });
        let (position, aspect) = by_name.get(name)?.as_ref()?;
        Some((*position, aspect))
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
        self.by_name.take();
        (self.entries.drain(..))
            .map(|(Entry::Child(Child { aspect, .. }) | Entry::Inherited(aspect))| aspect)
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
            let Some(Child { aspect: child, .. }) = siblings.next() else {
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
    type Item = &'a Child;

    fn next(&mut self) -> Option<&'a Child> {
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
