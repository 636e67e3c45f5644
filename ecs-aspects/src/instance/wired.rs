//! An instance that has links, or children that a reload must find again.

use std::sync::Arc;

use ecs_core::{Bundle, ChildOf, Commands, Entity, Inserter};

use super::tree::Tree;
use super::{Instance, Overrides, Parts};
use crate::error::Result;
use crate::link::Targets;
use crate::target::Target;

impl<P: Parts, O: Overrides> Instance<P, O> {
    #[inline]
    pub(super) fn is_wired(&self) -> bool {
        self.aspects().any(|aspect| aspect.0.is_wired)
    }

    /// A link that is overridden need not lead anywhere.
    pub(super) fn check_links(&self, has_parent: bool) -> Result {
        for aspect in self.aspects().filter(|it| it.0.is_wired) {
            let own = aspect.slots().iter().flat_map(|slot| {
                let linking = slot.writes.iter().filter(|it| !it.links.is_empty());
                let kept = linking.filter(|it| !self.overrides.covers_spot(slot, &it.spot));
                kept.flat_map(|it| &it.links)
                    .map(|link| (link, aspect.name()))
            });
            let bonds = aspect.bonds().map(|bond| (&bond.link, aspect.name()));
            aspect.check_links(
                own.chain(bonds).chain(aspect.0.children.links()),
                has_parent,
            )?;
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn spawn_wired(
        &mut self,
        target: &mut impl Target,
        parent: Option<Entity>,
    ) -> Result<Entity> {
        self.check_links(parent.is_some())?;
        Ok(target.change(|commands| self.queue_wired(commands, parent)))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn add_wired(&mut self, target: &mut impl Target, entity: Entity) -> Result {
        self.check_links(false)?;
        target.change(|commands| {
            #[cfg(feature = "files")]
            let provenance = self.provenance();
            let _targets = self.wire(commands, entity, None);
            #[cfg(feature = "files")]
            if let Some(provenance) = provenance {
                provenance.tied(None, _targets).add_to(commands, entity);
            }
        });
        Ok(())
    }

    /// The instance must have passed its checks.
    pub(super) fn queue_wired(
        &mut self,
        commands: &mut Commands<'_>,
        parent: Option<Entity>,
    ) -> Entity {
        let root = commands.spawn((parent.map(ChildOf), self.parts.entity_kind()));
        self.fill_wired(commands, root, parent);
        root
    }

    /// `root` has just been spawned, with nothing.
    pub(super) fn fill_wired(
        &mut self,
        commands: &mut Commands<'_>,
        root: Entity,
        parent: Option<Entity>,
    ) {
        #[cfg(feature = "files")]
        let provenance = self.provenance();
        let _targets = self.wire(commands, root, parent);
        #[cfg(feature = "files")]
        commands.insert(root, provenance.map(|it| it.tied(None, _targets)));
    }

    /// Gives `root` its components and its children. Returns where its own links lead.
    fn wire(
        &mut self,
        commands: &mut Commands<'_>,
        root: Entity,
        parent: Option<Entity>,
    ) -> Targets {
        let aspects: Vec<_> = self.aspects().cloned().collect();
        let trees: Vec<_> = (aspects.iter())
            .map(|it| Tree::reserve(it, root, commands))
            .collect();
        let targets = trees
            .iter()
            .rev()
            .flat_map(|tree| tree.targets(0, parent).0);
        let targets = Arc::new(Targets(targets.collect()));
        commands.insert(root, Bound(self, &targets));
        for tree in &trees {
            tree.link(0, &tree.targets(0, parent), commands);
            for position in 1..tree.0.len() {
                tree.fill(position, tree.targets(position, parent), commands);
            }
        }
        Arc::unwrap_or_clone(targets)
    }
}

/// The components of an instance, with ids in place of its links.
struct Bound<'a, P, O>(&'a mut Instance<P, O>, &'a Arc<Targets>);

impl<P: Parts, O: Overrides> Bundle for Bound<'_, P, O> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        let Self(instance, targets) = self;
        instance.insert(Some(targets), entity);
    }
}
