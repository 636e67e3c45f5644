//! The layout of a file: what it declares, before any name is looked up.

use ecs_core::Value;

use super::node::{Form, Node, Pair};
use crate::files::library::Library;
use crate::files::problem::{Place, Report};

/// In an aspect, every other key names a component.
pub const ASPECT_KEYS: [&str; 3] = ["include", "add", "children"];

/// A name, where it is written.
pub type Mention<'d> = (&'d str, Place<'d>);

#[derive(Default)]
pub struct Declarations<'d> {
    pub aspects: Vec<Declaration<'d>>,
    pub types: Vec<&'d Pair<'d>>,
    pub is_over_limit: bool,
    aspect_count: usize,
}

pub struct Declaration<'d> {
    pub name: String,
    pub place: Place<'d>,
    pub includes: Vec<Mention<'d>>,
    pub added: Vec<Mention<'d>>,
    pub components: Vec<&'d Pair<'d>>,
    pub children: Vec<Child<'d>>,
}

pub enum Child<'d> {
    Named(Mention<'d>),
    Layer(Declaration<'d>),
}

impl<'d> Declarations<'d> {
    pub fn read(&mut self, document: &'d Node<'d>, report: &mut Report) {
        let pairs = document.table("a table", report).unwrap_or_default();
        // What a newer format means is unknown, so its other problems would mislead.
        if pairs
            .iter()
            .any(|it| it.key == "format" && !is_known_format(&it.node, report))
        {
            return;
        }
        for Pair { key, place, node } in pairs {
            match &**key {
                "format" => {}
                "aspect" => {
                    for pair in node
                        .table("tables such as `[aspect.orc]`", report)
                        .unwrap_or_default()
                    {
                        let aspect = self.aspect(pair.key.clone(), pair.place, &pair.node, report);
                        self.aspects.push(aspect);
                    }
                }
                "component" => {
                    self.types.extend(
                        node.table("tables such as `[component.Mana]`", report)
                            .unwrap_or_default(),
                    );
                    if let Some(extra) = self.types.get(Library::MAX_TYPES) {
                        self.refuse(extra.place, Library::MAX_TYPES, "component types", report);
                    }
                }
                _ => {
                    let remedy =
                        "start an aspect with `[aspect.NAME]`, or a type with `[component.NAME]`";
                    report.add_unknown(
                        *place,
                        ("section", key),
                        ["format", "aspect", "component"],
                        remedy,
                    );
                }
            }
        }
    }

    fn refuse(&mut self, place: Place<'_>, limit: usize, what: &str, report: &mut Report) {
        if !std::mem::replace(&mut self.is_over_limit, true) {
            report.add(
                place,
                format_args!(
                    "a library's files can define at most {limit} {what}; use several libraries"
                ),
            );
        }
    }

    fn aspect(
        &mut self,
        name: String,
        place: Place<'d>,
        node: &'d Node<'d>,
        report: &mut Report,
    ) -> Declaration<'d> {
        self.aspect_count += 1;
        if self.aspect_count > Library::MAX_ASPECTS {
            self.refuse(place, Library::MAX_ASPECTS, "aspects", report);
        }
        let mut aspect = Declaration {
            name,
            place,
            includes: Vec::new(),
            added: Vec::new(),
            components: Vec::new(),
            children: Vec::new(),
        };
        for pair in node
            .table("a table of components", report)
            .unwrap_or_default()
        {
            match &*pair.key {
                _ if self.is_over_limit => {}
                "include" => {
                    aspect.includes = mentions(&pair.node, "an aspect's name in quotes", report)
                }
                "add" => {
                    aspect.added = mentions(&pair.node, "a component's name in quotes", report)
                }
                "children" => aspect.children = self.children(&aspect.name, &pair.node, report),
                _ => aspect.components.push(pair),
            }
        }
        aspect
    }

    /// Children come as a table by name, or as an array, where they are numbered from 1.
    fn children(
        &mut self,
        parent: &str,
        node: &'d Node<'d>,
        report: &mut Report,
    ) -> Vec<Child<'d>> {
        let entries: Vec<_> = match &node.form {
            Form::Table(pairs) => pairs
                .iter()
                .map(|it| (it.key.clone(), it.place, &it.node))
                .collect(),
            _ => (1..)
                .zip(node.items())
                .map(|(number, it)| (format!("{number}"), it.place, it))
                .collect(),
        };
        let child = |(name, place, node): (String, _, &'d Node<'d>)| match &node.form {
            Form::Text(name) => Some(Child::Named((name, node.place))),
            Form::Table(_) => Some(Child::Layer(self.aspect(
                format!("{parent}/{name}"),
                place,
                node,
                report,
            ))),
            _ => node.reject("an aspect's name in quotes, or a table", report),
        };
        entries.into_iter().filter_map(child).collect()
    }
}

fn mentions<'d>(node: &'d Node<'d>, what: &str, report: &mut Report) -> Vec<Mention<'d>> {
    let mention = |item: &'d Node<'d>| Some((item.text(what, report)?, item.place));
    node.items().iter().filter_map(mention).collect()
}

fn is_known_format(node: &Node<'_>, report: &mut Report) -> bool {
    match node.form {
        Form::Scalar(Value::Int(format @ 1..)) if format <= Library::FORMAT.into() => return true,
        Form::Scalar(Value::Int(format @ 1..)) => report.add(
            node.place,
            format_args!(
                "this file has format {format}, and this game reads up to {}; use a newer build",
                Library::FORMAT
            ),
        ),
        _ => _ = node.reject::<()>("a version such as `format = 1`", report),
    }
    false
}
