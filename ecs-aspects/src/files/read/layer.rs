//! What one aspect in a file does to the components that it includes.

use std::any::TypeId;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::component::ComponentLayer;
use super::document::{Declaration, Mention, aspect_keys};
use super::node::Node;
use super::{Names, bonds};
use crate::aspect::Aspect;
use crate::budget::Budget;
use crate::build::{AspectBuilder, Draft, Member, Removal};
use crate::error::{Error, Result, Route};
use crate::files::problem::{Place, Report};
use crate::files::relations::BondMaker;
use crate::files::types::SlotMaker;
use crate::slot::Slot;

pub struct FileLayer<'a, 'd> {
    pub declaration: &'d Declaration<'d>,
    pub names: &'d Names<'d>,
    /// Whether no component is lost to a problem.
    pub is_complete: &'a mut bool,
    pub report: &'a mut Report,
    pub budget: &'a mut Budget,
}

impl<'d> FileLayer<'_, 'd> {
    /// `builder` has the includes and the children. All else comes from the declaration.
    pub fn draft(&mut self, mut builder: AspectBuilder) -> Result<Draft> {
        builder.is_shared = self.declaration.is_shared;
        builder.is_format_2 |= self.declaration.is_format_2;
        self.remove(&mut builder);
        builder.bonds = bonds::read(&self.declaration.bonds, self.names.relations, self.report);
        let includes: Vec<_> = builder.includes().cloned().collect();
        let mut draft = self.gather(builder)?;

        let mentions = self.mentions();
        let mut inherited = HashMap::new();
        if !mentions.is_empty() || includes.len() > 1 {
            for (position, slot) in draft.slots.iter().enumerate() {
                let is_twice = inherited.insert(slot.kind().name(), position).is_some();
                let has_both = |it: &Aspect| {
                    it.components()
                        .filter(|it| *it == slot.kind().name())
                        .count()
                        > 1
                };
                if is_twice && !includes.iter().any(has_both) {
                    self.same_name(self.declaration.place);
                }
            }
        }
        let name_of = |maker: &'d SlotMaker| maker.component_type().name();
        let has_values = BTreeSet::from_iter(
            mentions
                .iter()
                .filter(|it| it.2.is_some())
                .map(|it| name_of(it.0)),
        );
        let (author, mut seen) = (Some(draft.name.clone()), BTreeSet::new());
        let is_base_missing = !*self.is_complete;
        let mut required = required_among(&draft, mentions.iter().map(|it| it.0));
        for (maker, place, node) in mentions {
            let name = name_of(maker);
            let position = inherited.get(name).copied();
            let base = position.map(|it| &draft.slots[it]);
            if !seen.insert((name, node.is_some())) {
                self.report.add(
                    place,
                    format_args!("this aspect names `{name}` twice; keep one"),
                );
            } else if base.is_some_and(|it| it.component_type() != maker.component_type()) {
                self.same_name(place);
            } else if let Some(base) = base.filter(|_| node.is_none()) {
                let giver = includes.iter().find(|it| it.slot(base.kind()).is_some());
                let own = vec![draft.name.to_string()];
                let inner = giver.map(|it| it.route(base.kind()).0).unwrap_or_default();
                self.duplicate(
                    place,
                    name,
                    &[Route([own.clone(), inner].concat()), Route(own)],
                );
            } else if (node.is_some() || !has_values.contains(name)) && !self.budget.is_spent() {
                let mut layer = ComponentLayer {
                    maker,
                    author: &author,
                    place,
                    names: self.names,
                    is_base_missing,
                    report: self.report,
                    budget: self.budget,
                };
                let required = required
                    .remove(&maker.rust_type().id)
                    .map(|it| maker.settled(it));
                match (layer.apply(base.or(required.as_ref()), node), position) {
                    (Some(slot), Some(position)) => draft.slots[position] = slot,
                    (Some(slot), None) => draft.slots.push(slot),
                    (None, _) => *self.is_complete &= position.is_some(),
                }
            }
        }
        for conflict in draft.unsettled() {
            self.report.add(self.declaration.place, conflict);
        }
        Ok(draft)
    }

    /// Leaves out each include that brings a component again, so that the rest can be checked.
    fn gather(&mut self, mut builder: AspectBuilder) -> Result<Draft> {
        loop {
            let (component, routes) = match Draft::new(builder.clone(), self.budget) {
                Err(Error::DuplicateComponent { component, routes }) => (component, routes),
                other => return other,
            };
            let second = routes[1].aspects().nth(1).unwrap_or_default();
            let mention = self.declaration.includes.iter().rfind(|it| it.0 == second);
            self.duplicate(
                mention.map_or(self.declaration.place, |it| it.1),
                &component,
                &routes,
            );
            *self.is_complete = false;
            let is_second = |it: &Member| matches!(it, Member::Include(it) if it.name() == second);
            match builder.members.iter().rposition(is_second) {
                Some(position) if !self.report.is_full() => _ = builder.members.remove(position),
                _ => return Err(Error::DuplicateComponent { component, routes }),
            }
        }
    }

    fn remove(&mut self, builder: &mut AspectBuilder) {
        let Declaration {
            removed,
            removed_children,
            ..
        } = self.declaration;
        if !removed.is_empty() {
            let inherited = BTreeSet::from_iter(builder.includes().flat_map(|it| it.components()));
            let mut names = BTreeSet::new();
            for &(name, place) in removed {
                let name = self
                    .names
                    .types
                    .find(name)
                    .map_or(name, |it| it.component_type().name());
                match inherited.get(name) {
                    Some(name) => _ = names.insert(name.clone()),
                    None => self.not_inherited(
                        "component",
                        (name, place),
                        inherited.iter().map(|it| &**it),
                        "take it out of `remove`; for a child, use `remove_children`",
                    ),
                }
            }
            builder
                .removed
                .extend(names.into_iter().map(|name| Removal { id: None, name }));
        }
        if !removed_children.is_empty() {
            let children = builder.includes().flat_map(|it| it.0.children.iter());
            let inherited = BTreeSet::from_iter(children.filter_map(|it| it.birth.name.clone()));
            for &(name, place) in removed_children {
                match inherited.contains(name) {
                    true => _ = builder.removed_children.insert(name.into()),
                    false => self.not_inherited(
                        "child",
                        (name, place),
                        inherited.iter().map(|it| &**it),
                        "a child has a name only if it is written as `children.NAME`",
                    ),
                }
            }
        }
    }

    fn not_inherited<'n>(
        &mut self,
        what: &str,
        (name, place): Mention<'_>,
        known: impl Iterator<Item = &'n str>,
        remedy: &str,
    ) {
        if *self.is_complete {
            self.report
                .add_unknown(place, (&format!("inherited {what}"), name), known, remedy);
        }
    }

    /// The components that it names, each with its place, and its values unless it is in `add`.
    fn mentions(&mut self) -> Vec<(&'d SlotMaker, Place<'d>, Option<&'d Node<'d>>)> {
        let Declaration {
            added, components, ..
        } = self.declaration;
        let added = added.iter().map(|&(name, place)| (name, place, None));
        // With `@` in front, a component may be called `include`.
        let set = (components.iter()).map(|it| {
            (
                it.key.strip_prefix('@').unwrap_or(&it.key),
                it.place,
                Some(&it.node),
            )
        });
        let found = |(name, place, node)| Some((self.component((name, place))?, place, node));
        added.chain(set).filter_map(found).collect()
    }

    fn component(&mut self, (name, place): Mention<'_>) -> Option<&'d SlotMaker> {
        let Names {
            types, is_partial, ..
        } = self.names;
        let found = types.find(name);
        *self.is_complete &= found.is_some();
        if found.is_none() && !is_partial && !types.broken.iter().any(|it| it == name) {
            let keys = aspect_keys(self.declaration.is_format_2);
            let known = types.iter().map(|ty| ty.name()).chain(keys.iter().copied());
            let remedy = self.remedy_for_unknown(name);
            self.report
                .add_unknown(place, ("component", name), known, &remedy);
        }
        found
    }

    fn remedy_for_unknown(&self, name: &str) -> String {
        let keys = aspect_keys(self.declaration.is_format_2);
        let is_instance = |it: &&str| it.split_once('<').is_some_and(|it| it.0 == name);
        let register =
            "register it with `LibraryBuilder::register`, or define it with `[component.NAME]`";
        if aspect_keys(true).contains(&name) && !keys.contains(&name) {
            "for the key of that name, start the file with `format = 2`".into()
        } else if BondMaker::find(self.names.relations, name).is_some() {
            format!("it is a relation, so write `link_to.{name}`")
        } else if let Some(full) = self
            .names
            .types
            .iter()
            .map(|it| it.name())
            .find(is_instance)
        {
            format!("write its whole name in quotes, as in `\"{full}\"`")
        } else if name.starts_with(char::is_lowercase) {
            format!(
                "{register}; an aspect's own keys are `{}`",
                keys.join("`, `")
            )
        } else {
            register.into()
        }
    }

    fn duplicate(&mut self, place: Place<'_>, component: &str, [first, second]: &[Route; 2]) {
        let base = first
            .aspects()
            .skip(1)
            .find(|it| second.aspects().skip(1).any(|other| other == *it));
        let remedy = match base {
            Some(base) => format!("give `{base}` the key `shared = true`, in a file of format 2"),
            None => "add it once, and only set its fields after that".into(),
        };
        self.report.add(
            place,
            format_args!("`{component}` arrives twice, from {first} and from {second}; {remedy}"),
        );
    }

    fn same_name(&mut self, place: Place<'_>) {
        self.report.add(
            place,
            "two component types here have the same name; rename one",
        );
    }
}

/// What the components that a layer names start from, if it inherits none and another requires them.
fn required_among<'m>(
    draft: &Draft,
    named: impl Iterator<Item = &'m SlotMaker>,
) -> HashMap<TypeId, Slot> {
    // A type that a file defines has no rules, and nothing requires it.
    let mut new = Vec::from_iter(
        named
            .filter(|it| it.component_type().fields().is_none())
            .map(|it| it.rust_type()),
    );
    let mut seen = HashSet::<_>::from_iter(draft.slots.iter().map(|it| it.id));
    new.retain(|it| seen.insert(it.id));
    let start = |id: TypeId| {
        let others = new.iter().copied().filter(|it| it.id != id);
        Some((
            id,
            draft.required(others).into_iter().find(|it| it.id == id)?,
        ))
    };
    new.iter().filter_map(|it| start(it.id)).collect()
}
