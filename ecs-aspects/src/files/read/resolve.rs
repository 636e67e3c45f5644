//! Building each aspect after those that it names, whether a file or code defines it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use super::Names;
use super::component::ComponentLayer;
use super::document::{ASPECT_KEYS, Child, Declaration, Mention};
use crate::aspect::Aspect;
use crate::builder::{AspectBuilder, Member};
use crate::error::{Error, Result};
use crate::files::builder::LibraryBuilder;
use crate::files::library::Library;
use crate::files::live::Baseline;
use crate::files::problem::{Place, Report};
use crate::files::types::SlotMaker;
use crate::slot::Slot;

type ByName = BTreeMap<String, Aspect>;

/// The named aspects, and the children's layers.
pub fn all<'d>(
    builder: &'d LibraryBuilder,
    declarations: &'d [Declaration<'d>],
    names: &'d Names<'d>,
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
    };
    let aspects = (definitions.iter())
        .filter_map(|(&name, &(place, _))| {
            Some((name.into(), resolver.named((name, place)).aspect?))
        })
        .collect();
    (aspects, resolver.layers)
}

#[derive(Clone, Copy)]
enum Written<'d> {
    Finished(&'d Aspect),
    Code(&'d AspectBuilder),
    File(&'d Declaration<'d>),
}

/// As much of an aspect as could be built, so that those on top of it can be checked too.
#[derive(Clone, Default)]
struct Built {
    aspect: Option<Aspect>,
    /// Whether no component is lost to a problem.
    is_complete: bool,
    /// The longest chain of includes and children below it.
    depth: usize,
}

impl Built {
    const STARTED: Self = Self {
        aspect: None,
        is_complete: true,
        depth: 0,
    };

    fn on(&mut self, inner: Self) -> Option<Aspect> {
        self.is_complete &= inner.is_complete;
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
}

impl<'d> Resolver<'_, 'd> {
    fn named(&mut self, (name, mention): Mention<'_>) -> Built {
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
        let built = self.build(name, mention, written);
        self.done.insert(name, built.clone());
        built
    }

    /// A child's own layer. Its instances know it by a name that nothing else has.
    fn layer(&mut self, name: &str, place: Place<'_>, written: Written<'_>) -> Built {
        let numbered = (2..).map(|number| format!("{name}#{number}"));
        let is_free =
            |key: &String| !self.layers.contains_key(key) && !self.definitions.contains_key(&**key);
        let key = [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        let built = self.build(&key, place, written);
        self.layers
            .extend(built.aspect.clone().map(|aspect| (key, aspect)));
        built
    }

    fn build(&mut self, key: &str, place: Place<'_>, written: Written<'_>) -> Built {
        let mut built = Built::STARTED;
        if self.chain.len() > Library::MAX_DEPTH {
            return self.too_deep(key, place);
        }
        if self.report.is_full() {
            return Built::default();
        }
        self.chain.push(key.into());
        let (result, place) = match written {
            Written::Finished(aspect) => (Ok(aspect.clone()), Place::Code),
            Written::Code(builder) => (self.code(builder, &mut built), Place::Code),
            Written::File(declaration) => (self.file(declaration, &mut built), declaration.place),
        };
        self.chain.pop();
        match result {
            _ if built.depth > Library::MAX_DEPTH => return self.too_deep(key, place),
            Ok(mut aspect) => {
                let baseline = (!self.is_frozen).then(|| Baseline::new(key, &aspect));
                Arc::make_mut(&mut aspect.0).baseline = baseline;
                built.aspect = Some(aspect);
            }
            Err(Error::NotInAspect { .. }) if !built.is_complete => {}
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

    fn code(&mut self, builder: &AspectBuilder, built: &mut Built) -> Result<Aspect> {
        let mut builder = builder.clone();
        for member in std::mem::take(&mut builder.members) {
            // An aspect from an earlier version of the library stands for its name.
            let is_ours = |it: &Aspect| {
                it.0.baseline.is_some()
                    && self.definitions.contains_key(it.name())
                    && it.name() != &*builder.name
            };
            let (inner, is_child) = match &member {
                Member::Named { name, is_child } => (self.named((name, Place::Code)), *is_child),
                Member::Include(it) if is_ours(it) => (self.named((it.name(), Place::Code)), false),
                Member::Child(it) if is_ours(it) => (self.named((it.name(), Place::Code)), true),
                Member::ChildLayer(it) => {
                    (self.layer(&it.name, Place::Code, Written::Code(it)), true)
                }
                _ => {
                    builder.members.push(member);
                    continue;
                }
            };
            let link = if is_child {
                Member::Child
            } else {
                Member::Include
            };
            builder.members.extend(built.on(inner).map(link));
        }
        builder.build()
    }

    fn file(&mut self, declaration: &Declaration<'_>, built: &mut Built) -> Result<Aspect> {
        let mut builder = Aspect::builder(&declaration.name);
        let mut inherited = HashMap::new();
        for &mention in &declaration.includes {
            let Some(include) = built.on(self.named(mention)) else {
                continue;
            };
            if include
                .components()
                .any(|name| inherited.contains_key(&name))
            {
                self.duplicate(mention.1, builder.clone().include(&include));
                built.is_complete = false;
            } else {
                inherited.extend(
                    include
                        .slots()
                        .iter()
                        .map(|it| (it.kind().name(), it.clone())),
                );
                builder = builder.include(&include);
            }
        }

        let (author, mut overridden, mut seen) = (
            Some(builder.name.clone()),
            Vec::<Slot>::new(),
            BTreeSet::new(),
        );
        let is_base_missing = !built.is_complete;
        let set = declaration.components.iter().map(|pair| {
            // With `@` in front, a component may be called `include`.
            (
                pair.key.strip_prefix('@').unwrap_or(&pair.key),
                pair.place,
                Some(&pair.node),
            )
        });
        let mentions: Vec<_> = (declaration
            .added
            .iter()
            .map(|&(name, place)| (name, place, None))
            .chain(set))
        .filter_map(|(name, place, node)| {
            Some((self.component((name, place), built)?, place, node))
        })
        .collect();
        let name_of = |maker: &'d dyn SlotMaker| maker.component_type().name();
        let has_values: BTreeSet<_> = mentions
            .iter()
            .filter(|it| it.2.is_some())
            .map(|it| name_of(it.0))
            .collect();
        for (maker, place, node) in mentions {
            let name = name_of(maker);
            let base = inherited.get(name);
            if !seen.insert((name, node.is_some())) {
                self.report.add(
                    place,
                    format_args!("this aspect names `{name}` twice; keep one"),
                );
            } else if let Some(base) =
                base.filter(|it| node.is_none() || it.component_type() != *maker.component_type())
            {
                self.duplicate(place, builder.clone().add(base.clone()));
            } else if node.is_some() || !has_values.contains(name) {
                let mut layer = ComponentLayer {
                    maker,
                    author: &author,
                    place,
                    names: self.names,
                    is_base_missing,
                    report: self.report,
                };
                match (layer.apply(base, node), base) {
                    (Some(slot), Some(_)) => overridden.push(slot),
                    (Some(slot), None) => builder = builder.add(slot),
                    (None, base) => built.is_complete &= base.is_some(),
                }
            }
        }

        for child in &declaration.children {
            let child = match child {
                Child::Named(mention) => self.named(*mention),
                Child::Layer(layer) => self.layer(&layer.name, layer.place, Written::File(layer)),
            };
            let child = Built {
                is_complete: true,
                ..child
            };
            builder.members.extend(built.on(child).map(Member::Child));
        }
        builder.build_with(|slots| {
            for slot in slots {
                if let Some(new) = overridden.iter().find(|it| it.is(slot.kind())) {
                    *slot = new.clone();
                }
            }
        })
    }

    fn component(
        &mut self,
        (name, place): Mention<'_>,
        built: &mut Built,
    ) -> Option<&'d dyn SlotMaker> {
        let Names {
            types, is_partial, ..
        } = self.names;
        let found = types.find(name);
        built.is_complete &= found.is_some();
        if found.is_none() && !is_partial && !types.broken.iter().any(|it| it == name) {
            let known = types.iter().map(|ty| ty.name()).chain(ASPECT_KEYS);
            let remedy =
                "register it with `LibraryBuilder::register`, or define it with `[component.NAME]`";
            self.report
                .add_unknown(place, ("component", name), known, remedy);
        }
        found
    }

    /// `builder` has some component twice.
    fn duplicate(&mut self, place: Place<'_>, builder: AspectBuilder) {
        let message = match builder.gather() {
            Err(Error::DuplicateComponent {
                component,
                routes: [first, second],
                ..
            }) => {
                format!(
                    "`{component}` arrives twice, from {first} and from {second}; add it once, and only set its fields after that"
                )
            }
            _ => "two component types here have the same name; rename one".into(),
        };
        self.report.add(place, message);
    }
}
