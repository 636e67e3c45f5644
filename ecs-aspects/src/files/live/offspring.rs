//! The children that instances gain and lose in a reload, and where links lead afterwards.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use ecs_core::{Commands, Entity, MaybeDisabled, World};

use super::baseline::{Baseline, ChildList, child_list, remembered_name};
use super::provenance::{Provenance, Role};
use crate::aspect::Aspect;
use crate::build::ancestry;
use crate::children::Child;
use crate::files::library::Library;
use crate::instance::Tree;
use crate::link::Link;

/// What a reload does to the hierarchy. Its maps are only looked up, so their order never shows.
#[derive(Default)]
pub(super) struct Regrowth<'l> {
    /// For a child that has gained or lost a layer: the name that it remembers, and its aspect now.
    successors: HashMap<Entity, (Arc<str>, &'l Aspect)>,
    /// Those of new entities, and of children from before their aspect had format 2.
    pub roles: HashMap<Entity, Role>,
    gained: Vec<Gained<'l>>,
    pub lost: Vec<Entity>,
    /// The entities of the gained children, once they have ids.
    pub trees: Vec<Tree<'l>>,
    /// The inverse of the roles, new and old.
    holders: HashMap<Role, Entity>,
}

/// For each key of a parent: the child, unless the game has taken it, and the name that it remembers.
type GivenChildren<'a> = Vec<(&'a Arc<str>, Option<(Entity, Arc<str>)>)>;

struct Gained<'l> {
    role: Role,
    aspect: &'l Aspect,
    /// The sibling that it goes before.
    next: Option<Entity>,
}

/// The children of one entity that no key has claimed yet, by their keys and the names they remember.
struct Unclaimed<'w> {
    children: HashMap<(Option<&'w str>, &'w str), VecDeque<Entity>>,
    claimed: HashSet<Entity>,
}

impl<'w> Unclaimed<'w> {
    fn of(world: &'w World, parent: Entity) -> Self {
        let mut children: HashMap<_, VecDeque<_>> = HashMap::new();
        for child in world.hierarchy().children(parent) {
            let Some(provenance) = world.get::<Provenance>(child) else {
                continue;
            };
            let role = provenance.role();
            if role.is_none_or(|it| it.0 == parent) {
                for name in provenance.aspects() {
                    children
                        .entry((role.map(|it| &*it.1), name))
                        .or_default()
                        .push_back(child);
                }
            }
        }
        let claimed = HashSet::new();
        Self { children, claimed }
    }

    fn claim(&mut self, key: Option<&'w str>, name: &'w str) -> Option<Entity> {
        let children = self.children.get_mut(&(key, name))?;
        std::iter::from_fn(|| children.pop_front()).find(|&it| self.claimed.insert(it))
    }
}

impl<'l> Regrowth<'l> {
    /// `previous` is the library that the world had until now.
    pub fn plan(library: &'l Library, previous: Option<&Library>, world: &World) -> Self {
        let mut plan = Self::default();
        let is_outdated = |old: &Arc<Baseline>| {
            let new = library
                .remembered(&old.aspect)
                .and_then(|it| it.0.baseline.as_ref());
            new.is_some_and(|new| new.children.is_some() && new != old)
        };
        let instances = world
            .query::<(Entity, &Provenance)>()
            .when::<MaybeDisabled>()
            .into_iter();
        let mut open: Vec<_> = instances
            .filter(|it| it.1.baselines().any(is_outdated))
            .map(|it| it.0)
            .collect();
        // A parent says which aspect its child has now, so it goes first.
        open.sort_by_cached_key(|&it| world.hierarchy().ancestors(it).count());
        open.reverse();
        let mut done = HashSet::new();
        while let Some(entity) = open.pop() {
            let provenance = world
                .get::<Provenance>(entity)
                .filter(|_| done.insert(entity));
            let lost_so_far = plan.lost.len();
            for old in provenance.into_iter().flat_map(Provenance::baselines) {
                if let Some(aspect) = plan.aspect_of(library, entity, old) {
                    let earlier = previous.and_then(|it| it.remembered(&old.aspect));
                    let earlier = earlier
                        .filter(|it| old.children.is_none() && it.0.baseline.as_ref() == Some(old));
                    open.extend(plan.compare(world, entity, old, earlier.map(child_list), aspect));
                }
            }
            for &lost in &plan.lost[lost_so_far..] {
                done.extend(world.hierarchy().descendants(lost).chain([lost]));
            }
        }
        plan
    }

    /// The aspect that takes the place of one that an entity remembers.
    pub fn aspect_of(
        &self,
        library: &'l Library,
        entity: Entity,
        old: &Baseline,
    ) -> Option<&'l Aspect> {
        let successor = self
            .successors
            .get(&entity)
            .filter(|it| *it.0 == old.aspect);
        let aspect = successor
            .map(|it| it.1)
            .or_else(|| library.remembered(&old.aspect));
        aspect.filter(|it| it.0.baseline.is_some())
    }

    /// Returns the children that have other aspects now. `earlier` stands in if `old` lists none.
    fn compare(
        &mut self,
        world: &World,
        parent: Entity,
        old: &Baseline,
        earlier: Option<ChildList>,
        aspect: &'l Aspect,
    ) -> Vec<Entity> {
        let Some(new) = aspect
            .0
            .baseline
            .as_ref()
            .and_then(|it| it.children.as_ref())
        else {
            return Vec::new();
        };
        let mut unclaimed = Unclaimed::of(world, parent);
        let given: GivenChildren<'_> = match old.children.as_ref().or(earlier.as_ref()) {
            Some(list) => {
                let has_keys = old.children.is_some();
                let found = list.iter().map(|(key, name)| {
                    (
                        key,
                        unclaimed
                            .claim(has_keys.then_some(key), name)
                            .map(|it| (it, name.clone())),
                    )
                });
                found.collect()
            }
            None => self.recognise(world, parent, aspect, new, &mut unclaimed),
        };
        let mut by_key: HashMap<_, _> = given.iter().map(|(key, found)| (*key, found)).collect();
        let (mut changed, mut waiting) = (Vec::new(), self.gained.len());
        for ((key, name), child) in new.iter().zip(aspect.children()) {
            let role = (parent, key.clone());
            match by_key.remove(key) {
                Some(Some((entity, remembered))) => {
                    if remembered != name {
                        self.successors.insert(*entity, (remembered.clone(), child));
                        changed.push(*entity);
                    }
                    self.roles
                        .extend(old.children.is_none().then_some((*entity, role)));
                    self.gained[waiting..]
                        .iter_mut()
                        .for_each(|it| it.next = Some(*entity));
                    waiting = self.gained.len();
                }
                None if aspect.0.is_format_2 => self.gained.push(Gained {
                    role,
                    aspect: child,
                    next: None,
                }),
                _ => {}
            }
        }
        let lost = given
            .iter()
            .filter(|it| aspect.0.is_format_2 && by_key.contains_key(it.0));
        self.lost
            .extend(lost.filter_map(|it| Some(it.1.as_ref()?.0)));
        changed
    }

    /// For a save that does not say which children the entity was given. One that is not there may
    /// have been despawned by the game, so none is gained. One is lost if it has a layer's name.
    fn recognise<'a>(
        &mut self,
        world: &World,
        parent: Entity,
        aspect: &'a Aspect,
        new: &'a ChildList,
        unclaimed: &mut Unclaimed<'a>,
    ) -> GivenChildren<'a> {
        let mut claim = |name: &'a str| Some((unclaimed.claim(None, name)?, name.into()));
        let mut given = Vec::from_iter(new.iter().map(|(key, name)| (key, claim(name))));
        for ((_, found), Child { aspect, birth, .. }) in
            given.iter_mut().zip(aspect.0.children.iter())
        {
            // It may have gained layers since.
            let below =
                |it: &&'a Aspect| it.includes().first().filter(|_| it.0.name != birth.aspect);
            *found = found.take().or_else(|| {
                std::iter::successors(Some(aspect), below).find_map(|it| claim(remembered_name(it)))
            });
        }
        let bases: HashSet<_> = ancestry(aspect).into_values().map(Aspect::name).collect();
        let is_layer = |name: &str| name.rsplit_once('/').is_some_and(|it| bases.contains(it.0));
        let is_lost = |child: &Entity| {
            let provenance = world
                .get::<Provenance>(*child)
                .filter(|it| it.role().is_none());
            !unclaimed.claimed.contains(child)
                && provenance.is_some_and(|it| it.aspects().any(is_layer))
        };
        self.lost.extend(
            world
                .hierarchy()
                .children(parent)
                .filter(|it| aspect.0.is_format_2 && is_lost(it)),
        );
        given
    }

    /// Gives the gained children their ids and their places.
    pub fn reserve(&mut self, commands: &mut Commands<'_>) {
        for Gained { role, aspect, next } in self.gained.drain(..) {
            let root = Tree::spawn_child(role.0, aspect, commands);
            next.into_iter()
                .for_each(|next| commands.move_before(root, next));
            let mut tree = Tree::reserve(aspect, root, commands);
            tree.0[0].role = Some(role);
            self.roles.extend(
                tree.0
                    .iter()
                    .filter_map(|it| Some((it.entity, it.role.clone()?))),
            );
            self.trees.push(tree);
        }
    }

    /// Prepares for [`follow`](Self::follow).
    pub fn index(&mut self, world: &World, gone: &HashSet<Entity>) {
        let instances = world
            .query::<(Entity, &Provenance)>()
            .when::<MaybeDisabled>()
            .into_iter();
        let old = instances.filter_map(|(entity, it)| Some((entity, it.role()?)));
        let roles = old
            .filter(|it| !gone.contains(&it.0))
            .chain(self.roles.iter().map(|(&it, role)| (it, role)));
        self.holders = roles.map(|(entity, role)| (role.clone(), entity)).collect();
    }

    /// Where a link of an entity leads, unless the game has taken that away.
    pub fn follow(&self, world: &World, entity: Entity, link: &Link) -> Option<Entity> {
        let owner = |it: &Entity| {
            Some(
                self.roles
                    .get(it)
                    .or_else(|| world.get::<Provenance>(*it)?.role())?
                    .0,
            )
        };
        let start = match link.up {
            // A save could make the roles a circle.
            None => std::iter::successors(Some(entity), owner)
                .take(Aspect::MAX_ENTITIES)
                .last(),
            Some(up) => std::iter::successors(Some(entity), |it| {
                owner(it).or_else(|| world.hierarchy().parent(*it))
            })
            .nth(up),
        };
        let down =
            |parent, name: &String| self.holders.get(&(parent, name.as_str().into())).copied();
        link.names.iter().try_fold(start?, down)
    }
}
