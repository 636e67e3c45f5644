//! An entity or an aspect, seen alike.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ecs_core::{ComponentType, Entity, Persistence, RelationInfo, World};

use super::bonds::{Change, Difference};
use crate::aspect::Aspect;
use crate::bond::{Bond, Direction};
use crate::children::Child;
use crate::files::library::Library;
use crate::files::live::Provenance;
use crate::files::reflected::Sample;
use crate::files::tree;
use crate::link::{Link, Targets};
use crate::slot::Slot;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Entity(&'a Scene<'a>, Entity),
    Aspect(&'a Aspect),
}

/// One of its components.
pub struct Part<'a> {
    pub ty: ComponentType,
    pub value: Option<Sample>,
    /// Present for an aspect, where factories and links may stand behind the value.
    pub slot: Option<&'a Slot>,
}

/// One of its children.
#[derive(Clone)]
pub struct Offspring<'a> {
    pub subject: Subject<'a>,
    /// Its name, if it has one and no sibling has the same.
    pub name: Option<Arc<str>>,
}

/// The entities of an export.
pub struct Scene<'a> {
    world: &'a World,
    root: Entity,
    /// Each descendant that has a name, or needs one because a link leads to it or through it.
    names: HashMap<Entity, Arc<str>>,
    named: HashMap<(Entity, Arc<str>), Entity>,
    /// The entities that ids in the values lead to or through.
    on_the_way: BTreeSet<Entity>,
    has_links: bool,
}

impl<'a> Scene<'a> {
    /// Only format 2 `has_links`.
    pub fn new(world: &'a World, root: Entity, has_links: bool) -> Self {
        let (names, named, on_the_way) = Default::default();
        let mut scene = Self {
            world,
            root,
            names,
            named,
            on_the_way,
            has_links,
        };
        if has_links {
            scene.name_children();
        }
        scene
    }

    fn name_children(&mut self) {
        let (world, hierarchy) = (self.world, self.world.hierarchy());
        let all = Vec::from_iter(
            [self.root]
                .into_iter()
                .chain(hierarchy.descendants(self.root)),
        );
        let values = all
            .iter()
            .flat_map(|&it| parts_of(world, it))
            .filter_map(|it| it.value);
        let mut on_the_way = BTreeSet::new();
        let relations = lasting_relations(world);
        let linked = (all.iter())
            .flat_map(|&entity| relations.iter().flat_map(move |it| it.targets(entity)));
        for target in values
            .flat_map(|it| tree::entities(&it.written))
            .chain(linked)
        {
            let line = [target].into_iter().chain(hierarchy.ancestors(target));
            line.take_while(|&it| on_the_way.insert(it)).for_each(drop);
        }
        let own_name = |child: Entity| {
            let provenance = world.get::<Provenance>(child)?;
            let layer = || Some(provenance.aspects().next()?.rsplit_once('/')?.1);
            let name = provenance.role().map(|it| &*it.1).or_else(layer)?;
            (!name.contains(['#', '/'])).then(|| Arc::from(name))
        };
        for parent in all {
            let mut nameless = Vec::new();
            for child in hierarchy.children(parent) {
                if !own_name(child).is_some_and(|name| self.name(parent, name, child)) {
                    nameless.push(child);
                }
            }
            let mut numbers = (1_usize..).map(|it| Arc::from(it.to_string()));
            for child in nameless.into_iter().filter(|it| on_the_way.contains(it)) {
                numbers.any(|name| self.name(parent, name, child));
            }
        }
        self.on_the_way = on_the_way;
    }

    /// Tells whether the name was free.
    fn name(&mut self, parent: Entity, name: Arc<str>, child: Entity) -> bool {
        let is_free = *self.named.entry((parent, name.clone())).or_insert(child) == child;
        self.names.extend(is_free.then_some((child, name)));
        is_free
    }

    /// An entity and those above it, up to the root. `None` if it is outside.
    fn line(&self, entity: Entity) -> Option<Vec<Entity>> {
        let above = self
            .world
            .hierarchy()
            .ancestors(entity)
            .take(Library::MAX_DEPTH);
        let mut line = Vec::from_iter([entity].into_iter().chain(above));
        line.truncate(line.iter().position(|&it| it == self.root)? + 1);
        Some(line)
    }

    /// Where a link would lead in an instance of the export.
    fn follow(&self, from: Entity, link: &Link) -> Option<Entity> {
        let line = self.line(from)?;
        let start = match link.up {
            None => self.root,
            Some(up) if up == line.len() && link.names.is_empty() => {
                self.world.hierarchy().parent(self.root)?
            }
            Some(up) => *line.get(up)?,
        };
        let down = |parent, name: &String| self.named.get(&(parent, name.as_str().into())).copied();
        link.names.iter().try_fold(start, down)
    }

    /// The shortest way, which holds wherever the export is placed.
    fn link(&self, from: Entity, to: Entity) -> Option<Link> {
        let (from, to) = (self.line(from).filter(|_| self.has_links)?, self.line(to)?);
        let shared = from
            .iter()
            .rev()
            .zip(to.iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let mut below = to.iter().rev().skip(shared);
        below.try_fold(Link::ancestor(from.len() - shared), |link, it| {
            Some(link.child(&**self.names.get(it)?))
        })
    }
}

impl Scene<'_> {
    fn links_unlike<'b>(
        &self,
        entity: Entity,
        base: impl Iterator<Item = &'b Bond>,
    ) -> Vec<Difference> {
        let (mut differences, mut given) = (Vec::new(), BTreeSet::new());
        let value_of = |relation: RelationInfo<'_>, [source, target]: [Entity; 2]| {
            Some(relation.field_tree(source, target).ok()?.value().clone())
        };
        for bond in base {
            let ends =
                (self.follow(entity, &bond.link)).map(|other| bond.direction.ends(entity, other));
            let live = ends.zip(self.world.relations().by_name(&bond.name).ok());
            let change = match live.filter(|&([source, target], it)| it.contains(source, target)) {
                None => Change::Unlink,
                Some((ends, relation)) => {
                    given.insert((relation.name(), ends));
                    match value_of(relation, ends) {
                        value if value == bond.value.as_ref().and_then(|it| it.tree()) => continue,
                        value => Change::Link(value),
                    }
                }
            };
            differences.push(Difference::at(bond, change));
        }
        for relation in lasting_relations(self.world) {
            for target in relation.targets(entity) {
                let link = self.link(entity, target);
                let is_for_other_end =
                    relation.rules().symmetric && link.is_some() && target < entity;
                if !is_for_other_end && !given.contains(&(relation.name(), [entity, target])) {
                    differences.push(Difference {
                        relation: relation.name().into(),
                        direction: Direction::To,
                        link,
                        change: Change::Link(value_of(relation, [entity, target])),
                    });
                }
            }
        }
        differences
    }
}

fn lasting_relations(world: &World) -> Vec<RelationInfo<'_>> {
    let mut relations = world.relations().all();
    relations.retain(|it| it.persistence() != Persistence::Transient);
    relations
}

fn parts_of<'a>(world: &World, entity: Entity) -> Vec<Part<'a>> {
    let provenance = ComponentType::of::<Provenance>();
    let components = world.components_of(entity).unwrap_or_default();
    let types = components.into_iter().map(|it| it.component_type());
    let part = |ty: ComponentType| Part {
        value: Sample::live(world, entity, ty.name()).ok(),
        ty,
        slot: None,
    };
    types.filter(|ty| *ty != provenance).map(part).collect()
}

impl<'a> Subject<'a> {
    /// The aspects that it is built on.
    pub fn bases(self, library: &'a Library) -> Vec<&'a Aspect> {
        match self {
            Self::Entity(scene, entity) => library.aspects_of(scene.world, entity),
            Self::Aspect(aspect) => aspect.includes().iter().collect(),
        }
    }

    pub fn parts(self) -> Vec<Part<'a>> {
        match self {
            Self::Entity(scene, entity) => parts_of(scene.world, entity),
            Self::Aspect(aspect) => {
                let part = |slot: &'a Slot| Part {
                    ty: slot.component_type().clone(),
                    value: slot.sample().cloned(),
                    slot: Some(slot),
                };
                aspect.slots().iter().map(part).collect()
            }
        }
    }

    pub fn children(self) -> Vec<Offspring<'a>> {
        match self {
            Self::Entity(scene, entity) => (scene.world.hierarchy().children(entity))
                .map(|it| Offspring {
                    subject: Self::Entity(scene, it),
                    name: scene.names.get(&it).cloned(),
                })
                .collect(),
            Self::Aspect(aspect) => (aspect.0.children.iter())
                .map(|it| Offspring {
                    subject: Self::Aspect(&it.aspect),
                    name: it
                        .birth
                        .name
                        .clone()
                        .filter(|name| aspect.child(name).is_some()),
                })
                .collect(),
        }
    }

    /// The links of relations in which it differs from a base that has these bonds.
    pub fn links_unlike(self, base: &[Bond]) -> Vec<Difference> {
        let base = base.iter().filter(|it| it.value.is_some());
        let aspect = match self {
            Self::Entity(scene, entity) => return scene.links_unlike(entity, base),
            Self::Aspect(aspect) => aspect,
        };
        let is_alike =
            |a: &Bond, b: &Bond| (&a.name, a.direction, &a.link) == (&b.name, b.direction, &b.link);
        let lost = base
            .clone()
            .filter(|it| !aspect.bonds().any(|own| is_alike(own, it)));
        let new = (aspect.bonds()).filter(|own| {
            !base
                .clone()
                .any(|it| is_alike(own, it) && own.says_the_same_as(it))
        });
        let value = |bond: &Bond| Change::Link(bond.value.as_ref().and_then(|it| it.tree()));
        let lost = lost.map(|it| Difference::at(it, Change::Unlink));
        lost.chain(new.map(|it| Difference::at(it, value(it))))
            .collect()
    }

    /// What the links of a base's slot would be in the export. One that leads nowhere stays its stand-in.
    pub fn targets(self, slot: &Slot) -> Targets {
        let Self::Entity(scene, entity) = self else {
            return Targets::default();
        };
        Targets::of(slot.links(), |link| {
            scene.follow(entity, link).or(Some(link.stand_in()))
        })
    }

    /// How the export names an entity that one of its parts holds.
    pub fn link(self, part: &Part<'_>, id: Entity) -> Option<Link> {
        match self {
            Self::Entity(scene, entity) => scene.link(entity, id),
            Self::Aspect(_) => part.slot?.links().find(|it| it.stand_in() == id).cloned(),
        }
    }

    /// Whether spawning `aspect` gives just this, children included.
    pub fn is_just(self, aspect: &Aspect, depth: usize) -> bool {
        if let Self::Aspect(this) = self {
            return Arc::ptr_eq(&this.0, &aspect.0);
        }
        let (parts, children) = (self.parts(), self.children());
        let is_same = |part: &Part<'_>| match aspect
            .all_slots()
            .find(|it| *it.component_type() == part.ty)
        {
            Some(slot) => part.value.as_ref().is_none_or(|value| {
                let given = slot
                    .sample()
                    .map(|it| self.targets(slot).bind(it.written.clone()));
                slot.factories().next().is_none() && given.as_ref() == Some(&value.written)
            }),
            None => part.is_passing(),
        };
        let is_child = |(child, given): (&Offspring<'_>, &Child)| {
            child.can_be_named(given.birth.name.as_ref())
                && child.subject.is_just(&given.aspect, depth + 1)
        };
        depth <= Library::MAX_DEPTH
            && has_all(&parts, aspect)
            && parts.iter().all(is_same)
            && self.links_unlike(&aspect.0.bonds).is_empty()
            && children.len() == aspect.children().count()
            && children.iter().zip(aspect.0.children.iter()).all(is_child)
    }
}

impl Offspring<'_> {
    /// Whether links would still find it, if it were a child of this name.
    pub fn can_be_named(&self, name: Option<&Arc<str>>) -> bool {
        match self.subject {
            Subject::Entity(scene, entity) => {
                self.name.as_ref() == name || !scene.on_the_way.contains(&entity)
            }
            Subject::Aspect(_) => true,
        }
    }
}

pub fn has_all(parts: &[Part<'_>], aspect: &Aspect) -> bool {
    aspect
        .components()
        .all(|name| parts.iter().any(|part| part.ty.name() == name))
}

impl Part<'_> {
    /// Whether it is something like a GPU handle, which a hook gives the entity and nobody would miss.
    pub fn is_passing(&self) -> bool {
        self.slot.is_none()
            && !self.ty.is_reflected()
            && self.ty.persistence() == Persistence::Transient
    }

    pub fn is_made_at(&self, path: &str) -> bool {
        self.slot.is_some_and(|it| it.is_made_at(path))
    }
}
