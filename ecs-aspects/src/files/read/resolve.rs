//! Building each aspect after those that it names, whether a file or code defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Names;
use super::document::{Child, Declaration, Mention, TOO_LARGE};
use super::layer::FileLayer;
use crate::aspect::Aspect;
use crate::budget::Budget;
use crate::build::{AspectBuilder, ChildLayer, Draft, Member, NewChild, Source};
use crate::error::{Error, Result};
use crate::files::builder::LibraryBuilder;
use crate::files::library::Library;
use crate::files::live::Baseline;
use crate::files::problem::{Place, Report};

type ByName = BTreeMap<String, Aspect>;

/// The named aspects, and the children's layers.
pub fn all<'d>(
    builder: &'d LibraryBuilder,
    declarations: &'d [Declaration<'d>],
    names: &'d Names<'d>,
    budget: Budget,
    report: &'d mut Report,
) -> (ByName, ByName) {
    let written = (builder
        .finished
        .iter()
        .map(|it| (it.name(), Place::Code, Written::Finished(it))))
    .chain(
        builder
            .builders
            .iter()
            .map(|it| (&*it.name, Place::Code, Written::Code(it))),
    )
    .chain(
        declarations
            .iter()
            .map(|it| (&*it.name, it.place, Written::File(it))),
    );
    let mut definitions = BTreeMap::new();
    for (name, place, written) in written {
        match definitions.get(name) {
            Some((first, _)) => report.add(
                place,
                format_args!("the aspect `{name}` is also defined {first}; rename or remove one"),
            ),
            None => _ = definitions.insert(name, (place, written)),
        }
    }
    let mut resolver = Resolver {
        definitions: &definitions,
        names,
        is_frozen: builder.is_frozen,
        report,
        done: BTreeMap::new(),
        layers: BTreeMap::new(),
        chain: Vec::new(),
        is_too_deep: false,
        budget,
        is_too_large: false,
        used: BTreeSet::new(),
    };
    let aspects: ByName = (definitions.iter())
        .filter_map(|(&name, &(place, _))| {
            Some((name.into(), resolver.defined((name, place)).aspect?))
        })
        .collect();
    // What no other builds on can only be the root of its instances.
    for (name, aspect) in aspects.iter().filter(|it| !resolver.used.contains(it.0)) {
        if let Err(error) = aspect.check_links(aspect.links().filter(|it| it.0.up.is_none()), false)
        {
            resolver.report.add(definitions[&**name].0, error);
        }
    }
    (aspects, resolver.layers)
}

#[derive(Clone, Copy)]
enum Written<'d> {
    Finished(&'d Aspect),
    Code(&'d AspectBuilder),
    File(&'d Declaration<'d>),
    /// A child of a file's aspect that only joins what several includes have made of it.
    Joined(&'d AspectBuilder, Place<'d>),
}

/// As much of an aspect as could be built, so that those on top of it can be checked too.
#[derive(Clone, Default)]
struct Built {
    aspect: Option<Aspect>,
    /// Whether no component is lost to a problem.
    is_complete: bool,
    /// Whether a child is, at any depth.
    lacks_child: bool,
    /// The longest chain of includes and children below it.
    depth: usize,
}

impl Built {
    const STARTED: Self = Self {
        aspect: None,
        is_complete: true,
        lacks_child: false,
        depth: 0,
    };

    fn on(&mut self, inner: Self) -> Option<Aspect> {
        self.is_complete &= inner.is_complete;
        self.above(inner)
    }

    fn above(&mut self, inner: Self) -> Option<Aspect> {
        self.lacks_child |= inner.lacks_child || inner.aspect.is_none();
        self.depth = self.depth.max(inner.depth + 1);
        inner.aspect
    }
}

struct Resolver<'r, 'd> {
    definitions: &'r BTreeMap<&'d str, (Place<'d>, Written<'d>)>,
    names: &'d Names<'d>,
    is_frozen: bool,
    report: &'r mut Report,
    done: BTreeMap<&'d str, Built>,
    layers: ByName,
    /// The aspects that are being built, outermost first.
    chain: Vec<Arc<str>>,
    is_too_deep: bool,
    budget: Budget,
    is_too_large: bool,
    /// The aspects that others name.
    used: BTreeSet<String>,
}

impl<'d> Resolver<'_, 'd> {
    fn named(&mut self, mention: Mention<'_>) -> Built {
        self.used.insert(mention.0.into());
        self.defined(mention)
    }

    fn defined(&mut self, (name, mention): Mention<'_>) -> Built {
        if let Some(built) = self.done.get(name) {
            return built.clone();
        }
        let Some((&name, &(_, written))) = self.definitions.get_key_value(name) else {
            if !self.names.is_partial {
                let known = self.definitions.keys().copied();
                self.report.add_unknown(
                    mention,
                    ("aspect", name),
                    known,
                    "define it in a file or in code",
                );
            }
            return Built::default();
        };
        if let Some(start) = self.chain.iter().position(|it| **it == *name) {
            let chain = self.chain[start..].join(" > ");
            self.report.add(mention, format_args!("`{name}` would contain itself: {chain} > {name}; take out one of these includes or children"));
            return Built::default();
        }
        let built = self.build(name, mention, written, Vec::new());
        self.done.insert(name, built.clone());
        built
    }

    /// A child's own layer. Its instances know it by a name that nothing else has.
    fn layer(
        &mut self,
        name: &str,
        place: Place<'_>,
        written: Written<'_>,
        versions: Vec<Aspect>,
    ) -> Built {
        let numbered = (2..).map(|number| format!("{name}#{number}"));
        let is_free =
            |key: &String| !self.layers.contains_key(key) && !self.definitions.contains_key(&**key);
        let key = [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        let built = self.build(&key, place, written, versions);
        self.layers
            .extend(built.aspect.clone().map(|aspect| (key, aspect)));
        built
    }

    /// `versions` are those of the inherited child that it overrides.
    fn build(
        &mut self,
        key: &str,
        place: Place<'_>,
        written: Written<'_>,
        versions: Vec<Aspect>,
    ) -> Built {
        let mut built = Built::STARTED;
        if self.chain.len() > Library::MAX_DEPTH {
            return self.too_deep(key, place);
        }
        if self.report.is_full() || self.is_too_large {
            return Built::default();
        }
        self.chain.push(key.into());
        let (result, place) = match written {
            Written::Finished(aspect) => (Ok(aspect.clone()), Place::Code),
            Written::Code(builder) => (self.code(builder, versions, &mut built), Place::Code),
            Written::File(declaration) => (
                self.file(declaration, versions, &mut built),
                declaration.place,
            ),
            Written::Joined(builder, place) => {
                let draft = Draft::new(builder.clone().over(versions), &mut self.budget);
                (
                    draft.and_then(|it| self.finish(it, place, &[], &mut built)),
                    place,
                )
            }
        };
        self.chain.pop();
        let result = result.map(|aspect| (Baseline::new(key, &aspect), aspect));
        if let (Place::At(..), Ok((baseline, aspect))) = (place, &result) {
            let links = aspect.links().map(|it| 128 + it.0.to_string().len());
            self.budget
                .spend(1, 1024 + 2 * baseline.weight() + links.sum::<usize>());
        }
        match result {
            _ if self.budget.is_spent() => {
                if !std::mem::replace(&mut self.is_too_large, true) {
                    self.report.add(place, TOO_LARGE);
                }
                return Built::default();
            }
            _ if built.depth > Library::MAX_DEPTH => return self.too_deep(key, place),
            Ok((baseline, mut aspect)) => {
                Arc::make_mut(&mut aspect.0).baseline = (!self.is_frozen).then_some(baseline);
                built.aspect = Some(aspect);
            }
            // What it names may be lost to a problem that has been reported.
            Err(Error::BrokenLink { .. }) if built.lacks_child || !built.is_complete => {}
            Err(Error::NotInAspect { .. } | Error::NotInherited { .. }) if !built.is_complete => {}
            Err(error) => self.report.add(place, error),
        }
        built.is_complete &= built.aspect.is_some();
        built
    }

    fn too_deep(&mut self, name: &str, place: Place<'_>) -> Built {
        if !std::mem::replace(&mut self.is_too_deep, true) {
            self.report.add(
                place,
                format_args!(
                    "`{name}` is in a chain of more than {} includes and children; make it shorter",
                    Library::MAX_DEPTH
                ),
            );
        }
        Built::default()
    }

    fn code(
        &mut self,
        builder: &AspectBuilder,
        versions: Vec<Aspect>,
        built: &mut Built,
    ) -> Result<Aspect> {
        let mut builder = builder.clone();
        for member in std::mem::take(&mut builder.members) {
            // An aspect from an earlier version of the library stands for its name.
            let is_ours = |it: &Aspect| {
                it.0.baseline.is_some()
                    && self.definitions.contains_key(it.name())
                    && it.name() != &*builder.name
            };
            let name = match &member {
                Member::Include(it)
                | Member::Child(NewChild {
                    source: Source::Built(it),
                    ..
                }) => is_ours(it).then(|| it.name()),
                other => other.named(),
            };
            let Some(inner) = name.map(|name| self.named((name, Place::Code))) else {
                builder.members.push(member);
                continue;
            };
            builder
                .members
                .extend(built.on(inner).map(|aspect| match member {
                    Member::Child(child) => Member::Child(NewChild {
                        source: Source::Built(aspect),
                        ..child
                    }),
                    _ => Member::Include(aspect),
                }));
        }
        let draft = Draft::new(builder.over(versions), &mut { Budget::UNLIMITED })?;
        self.finish(draft, Place::Code, &[], built)
    }

    fn file(
        &mut self,
        declaration: &Declaration<'_>,
        versions: Vec<Aspect>,
        built: &mut Built,
    ) -> Result<Aspect> {
        let mut builder = Aspect::builder(&declaration.name);
        for &mention in &declaration.includes {
            builder
                .members
                .extend(built.on(self.named(mention)).map(Member::Include));
        }
        let mut builder = builder.over(versions);
        // Its children may have to be gone through, even if it then removes them all.
        let is_listed = declaration.is_format_2 || builder.includes().any(|it| it.0.is_format_2);
        let children = builder
            .includes()
            .filter(|_| is_listed)
            .map(Aspect::entity_count);
        if !self
            .budget
            .spend(children.fold(0, usize::saturating_add), 8)
        {
            builder.members.clear();
        }
        // For each member, the declaration of its layer.
        let mut layers = vec![None; builder.members.len()];
        for (name, child) in &declaration.children {
            let (source, layer) = match child {
                Child::Layer(layer) => (Source::Layer(Aspect::builder(&layer.name)), Some(layer)),
                Child::Named(mention) => match built.above(self.named(*mention)) {
                    Some(aspect) if !self.is_inherited(declaration, &builder, *name, mention.1) => {
                        (Source::Built(aspect), None)
                    }
                    _ => continue,
                },
            };
            let (name, overrides) = (
                name.map(Arc::from),
                declaration.is_format_2 && layer.is_some(),
            );
            builder.members.push(Member::Child(NewChild {
                name,
                source,
                overrides,
            }));
            layers.push(layer);
        }
        let mut layer = FileLayer {
            declaration,
            names: self.names,
            is_complete: &mut built.is_complete,
            report: self.report,
            budget: &mut self.budget,
        };
        let draft = layer.draft(builder)?;
        self.finish(draft, declaration.place, &layers, built)
    }

    /// Reports a child that is just an aspect's name, if it would have to override an inherited one.
    fn is_inherited(
        &mut self,
        declaration: &Declaration<'_>,
        builder: &AspectBuilder,
        name: Option<&str>,
        place: Place<'_>,
    ) -> bool {
        let Some(name) = name.filter(|_| declaration.is_format_2) else {
            return false;
        };
        let is_inherited = builder.includes().any(|it| it.child(name).is_some())
            && declaration.removed_children.iter().all(|it| it.0 != name);
        if is_inherited {
            self.report.add(place, format_args!("the child `{name}` is inherited; set its fields, or replace it by adding `remove_children = {name:?}`"));
        }
        is_inherited
    }

    /// Builds the layers of the children. `layers` has those that a file declares, by member.
    fn finish(
        &mut self,
        draft: Draft,
        place: Place<'_>,
        layers: &[Option<&Declaration<'_>>],
        built: &mut Built,
    ) -> Result<Aspect> {
        draft.finish(
            |ChildLayer {
                 builder,
                 versions,
                 member,
             }| {
                let (place, written) = match (member.and_then(|it| *layers.get(it)?), place) {
                    (Some(layer), _) => (layer.place, Written::File(layer)),
                    (None, Place::Code) => (place, Written::Code(&builder)),
                    (None, place) => (place, Written::Joined(&builder, place)),
                };
                Ok(built.above(self.layer(&builder.name, place, written, versions)))
            },
        )
    }
}
