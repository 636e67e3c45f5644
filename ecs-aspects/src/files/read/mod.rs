//! From files and builders to a library, with all the problems on the way.

mod bonds;
mod component;
pub(super) mod disk;
mod document;
mod layer;
mod node;
mod resolve;
mod runtime_type;

use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::ComponentType;

pub(super) use document::aspect_keys;
pub(super) use runtime_type::type_name;

use super::builder::LibraryBuilder;
use super::library::{Contents, Library};
use super::problem::{Place, Problems, Report, Source};
use super::relations::BondMaker;
use super::types::{NamedFactory, SlotMaker};
use crate::budget::Budget;
use crate::slot::Slot;
use component::ComponentLayer;
use document::Declarations;

pub(super) fn library(builder: LibraryBuilder) -> Result<Library, Problems> {
    let mut report = Report::default();
    let files = disk::read_all(&builder.paths, &mut report);
    let texts: Vec<_> = (builder.texts.iter())
        .filter_map(|(name, text)| disk::source(name, text.as_bytes(), &mut report))
        .collect();
    let documents: Vec<_> = (texts.iter().chain(&files))
        .filter_map(|source| node::parse(source, &mut report))
        .collect();
    // With a file unread, each use of its aspects would be a false alarm.
    let is_partial = report.len() > 0;

    let bytes: usize = texts.iter().chain(&files).map(|it| it.text.len()).sum();
    let mut declarations = Declarations::new(Budget::of(
        bytes
            .saturating_mul(100)
            .saturating_add(Library::MAX_EXPANDED_BYTES),
    ));
    for document in &documents {
        declarations.read(document, &mut report);
    }
    if declarations.is_over_limit {
        report.check()?;
    }
    let mut types = Types::default();
    types.add_rust(&builder, &mut report);
    types.add_runtime(&declarations.types, &mut report);
    let names = Names {
        types: &types,
        relations: relations(&builder, &mut report),
        factories: factories(&builder, &mut report),
        is_partial,
    };
    let (aspects, layers) = resolve::all(
        &builder,
        &declarations.aspects,
        &names,
        declarations.budget,
        &mut report,
    );
    report.check()?;
    Ok(Library(Arc::new(Contents {
        builder,
        files,
        types,
        aspects,
        layers,
    })))
}

/// What a file makes of `base` with this text, which sets the one component of `maker`. `None` if it
/// has a problem.
pub(super) fn component(
    library: &Library,
    maker: &SlotMaker,
    base: Option<&Slot>,
    text: String,
) -> Option<Slot> {
    let mut report = Report::default();
    let source = Source {
        file: "".into(),
        text,
    };
    let document = node::parse(&source, &mut report)?;
    let pair = document
        .table("", &mut report)?
        .iter()
        .find(|it| it.key != "format");
    let names = Names {
        types: &library.0.types,
        relations: &library.0.builder.relations,
        factories: factories(&library.0.builder, &mut report),
        is_partial: false,
    };
    let mut layer = ComponentLayer {
        maker,
        author: &Some("".into()),
        place: Place::Code,
        names: &names,
        is_base_missing: false,
        report: &mut report,
        budget: &mut { Budget::UNLIMITED },
    };
    let slot = layer.apply(base, pair.map(|it| &it.node));
    slot.filter(|_| report.len() == 0)
}

/// What a file can name, besides aspects.
struct Names<'a> {
    types: &'a Types,
    relations: &'a [BondMaker],
    factories: BTreeMap<&'a str, &'a NamedFactory>,
    /// Whether some file could not be read, so that names may be missing.
    is_partial: bool,
}

fn relations<'a>(builder: &'a LibraryBuilder, report: &mut Report) -> &'a [BondMaker] {
    for (position, maker) in builder.relations.iter().enumerate() {
        let is_taken =
            |name: &&str| BondMaker::find(&builder.relations[..position], name).is_some();
        if !maker.ty.is_reflected() {
            report.add(
                Place::Code,
                format_args!(
                    "files cannot set `{}`; give it `#[relation(save)]` or `#[relation(reflect)]`",
                    maker.ty.name()
                ),
            );
        } else if let Some(name) = maker.names().find(is_taken) {
            report.add(
                Place::Code,
                format_args!("two relations have the name or alias `{name}`; rename one"),
            );
        }
    }
    &builder.relations
}

fn factories<'a>(
    builder: &'a LibraryBuilder,
    report: &mut Report,
) -> BTreeMap<&'a str, &'a NamedFactory> {
    let mut by_name = BTreeMap::new();
    for factory in &builder.factories {
        let name = &*factory.name;
        if name.is_empty() || name.starts_with('@') || name.eq_ignore_ascii_case("none") {
            report.add(Place::Code, format_args!("`{name}` cannot name a factory; use a name that is not empty, not `none`, and has no `@` in front"));
        } else if by_name.insert(name, factory).is_some() {
            report.add(
                Place::Code,
                format_args!("two factories are named `{name}`; rename one"),
            );
        }
    }
    by_name
}

/// The component types of a library.
#[derive(Default)]
pub(super) struct Types {
    by_name: BTreeMap<String, Arc<SlotMaker>>,
    /// Those whose definitions have problems, which are reported already.
    broken: Vec<String>,
}

impl Types {
    pub fn iter(&self) -> impl Iterator<Item = &ComponentType> {
        self.by_name.values().map(|maker| maker.component_type())
    }

    /// The type with this stable name, or else with this alias.
    pub fn find(&self, name: &str) -> Option<&SlotMaker> {
        let has_alias = |it: &&Arc<SlotMaker>| it.component_type().aliases().any(|it| it == name);
        let found = self
            .by_name
            .get(name)
            .or_else(|| self.by_name.values().find(has_alias));
        found.map(|maker| &**maker)
    }

    fn add_rust(&mut self, builder: &LibraryBuilder, report: &mut Report) {
        for maker in &builder.types {
            let ty = maker.component_type();
            if !ty.is_reflected() {
                report.add(Place::Code, format_args!("files cannot set `{}`; give it `#[component(save)]` or `#[component(reflect)]`", ty.name()));
                self.broken.push(ty.name().into());
                continue;
            }
            let is_taken = |name| self.find(name).is_some_and(|it| it.component_type() != ty);
            if let Some(name) = ty.aliases().chain([ty.name()]).find(|name| is_taken(name)) {
                report.add(
                    Place::Code,
                    format_args!("two components have the name or alias `{name}`; rename one"),
                );
            }
            self.by_name.insert(ty.name().into(), maker.clone());
        }
    }
}
