//! The layout of a file: what it declares, before any name is looked up.

use ecs_core::Value;

use super::node::{Form, Node, Pair};
use crate::budget::Budget;
use crate::files::library::Library;
use crate::files::problem::{Place, Report};

/// In an aspect, every other key names a component.
pub fn aspect_keys(is_format_2: bool) -> &'static [&'static str] {
    let all = &[
        "include",
        "add",
        "children",
        "shared",
        "remove",
        "remove_children",
        "link_to",
        "link_from",
        "unlink_to",
        "unlink_from",
    ];
    if is_format_2 { all } else { &all[..3] }
}

/// A name, where it is written.
pub type Mention<'d> = (&'d str, Place<'d>);

pub struct Declarations<'d> {
    pub aspects: Vec<Declaration<'d>>,
    pub types: Vec<&'d Pair<'d>>,
    pub is_over_limit: bool,
    pub budget: Budget,
    aspect_count: usize,
}

pub struct Declaration<'d> {
    pub name: String,
    pub place: Place<'d>,
    pub is_format_2: bool,
    pub is_shared: bool,
    pub includes: Vec<Mention<'d>>,
    pub removed: Vec<Mention<'d>>,
    pub removed_children: Vec<Mention<'d>>,
    pub added: Vec<Mention<'d>>,
    pub components: Vec<&'d Pair<'d>>,
    /// The keys that link and unlink.
    pub bonds: Vec<&'d Pair<'d>>,
    /// Each with its name, unless it is in an array.
    pub children: Vec<(Option<&'d str>, Child<'d>)>,
}

pub enum Child<'d> {
    Named(Mention<'d>),
    Layer(Declaration<'d>),
}

/// The message for a library that is over [`Library::MAX_EXPANDED_BYTES`].
pub const TOO_LARGE: &str = "with this aspect, the library would take more than 128 MiB once its \
    includes are flattened; use fewer or smaller components, or several libraries";

impl<'d> Declarations<'d> {
    pub fn new(budget: Budget) -> Self {
        Self {
            aspects: Vec::new(),
            types: Vec::new(),
            is_over_limit: false,
            budget,
            aspect_count: 0,
        }
    }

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
        // The name of a child's layer has that of its parent in it.
        if !self.budget.spend(name.len(), 8) && !std::mem::replace(&mut self.is_over_limit, true) {
            report.add(place, TOO_LARGE);
        }
        let mut aspect = Declaration {
            name,
            place,
            is_format_2: node.is_format_2,
            is_shared: false,
            includes: Vec::new(),
            removed: Vec::new(),
            removed_children: Vec::new(),
            added: Vec::new(),
            components: Vec::new(),
            bonds: Vec::new(),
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
                "shared" if node.is_format_2 => match pair.node.form {
                    Form::Scalar(Value::Bool(is_shared)) => aspect.is_shared = is_shared,
                    _ => _ = pair.node.reject::<()>("`true` or `false`", report),
                },
                "remove" if node.is_format_2 => {
                    aspect.removed = mentions(&pair.node, "a component's name in quotes", report)
                }
                "remove_children" if node.is_format_2 => {
                    aspect.removed_children =
                        mentions(&pair.node, "a child's name in quotes", report)
                }
                "link_to" | "link_from" | "unlink_to" | "unlink_from" if node.is_format_2 => {
                    aspect.bonds.push(pair)
                }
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
    ) -> Vec<(Option<&'d str>, Child<'d>)> {
        let entries: Vec<_> = match &node.form {
            Form::Table(pairs) => pairs
                .iter()
                .map(|it| (Some(&*it.key), it.place, &it.node))
                .collect(),
            _ => node.items().iter().map(|it| (None, it.place, it)).collect(),
        };
        let child = |(number, (name, place, node)): (usize, (Option<&'d str>, _, &'d Node<'d>))| {
            let child = match &node.form {
                _ if self.is_over_limit => return None,
                Form::Text(aspect) => Child::Named((aspect, node.place)),
                Form::Table(_) => {
                    let layer = format!("{parent}/{}", name.unwrap_or(&number.to_string()));
                    Child::Layer(self.aspect(layer, place, node, report))
                }
                _ => node.reject("an aspect's name in quotes, or a table", report)?,
            };
            Some((name, child))
        };
        (1..).zip(entries).filter_map(child).collect()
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
        _ => _ = node.reject::<()>("a version such as `format = 2`", report),
    }
    false
}
