//! The keys of an aspect that link and unlink.

use ecs_core::Value;

use super::node::{Form, Node, Pair};
use crate::bond::{Bond, Direction};
use crate::files::problem::{Place, Report};
use crate::files::relations::BondMaker;
use crate::link::Link;

const A_LINK: &str = "a link such as \"@parent\" or \"@self/sword\"";

/// Removals come first, so that an aspect can put a link in the place of one that it removes.
pub fn read(keys: &[&Pair<'_>], makers: &[BondMaker], report: &mut Report) -> Vec<Bond> {
    let mut bonds = Vec::new();
    for Pair { key, node, .. } in keys {
        let direction = if key.ends_with("to") {
            Direction::To
        } else {
            Direction::From
        };
        let is_removal = key.starts_with("un");
        let expected = format!("relations, as in `{key}.Owns = \"@parent\"`");
        for relation in node.table(&expected, report).unwrap_or_default() {
            let Some(maker) = BondMaker::find(makers, &relation.key) else {
                let known = makers.iter().map(|it| it.ty.name());
                let remedy = "register it with `LibraryBuilder::register_relation`";
                report.add_unknown(relation.place, ("relation", &relation.key), known, remedy);
                continue;
            };
            let entries = entries(&relation.node, is_removal, report);
            let rules = maker.ty.rules();
            let has_one = [rules.one_target, rules.one_source][direction as usize];
            if let Some((_, place, _)) = entries.get(1).filter(|_| has_one) {
                let name = maker.ty.name();
                report.add(
                    *place,
                    format_args!("`{name}` allows only one such link; keep one"),
                );
            }
            for (link, place, value) in entries {
                match maker.make(direction, link, (!is_removal).then_some(value)) {
                    Ok(bond) => bonds.push(bond),
                    Err(error) => report.add(place, error),
                }
            }
        }
    }
    bonds.sort_by_key(|it| it.value.is_some());
    bonds
}

/// One link or an array of them, or else a table from links to their values.
fn entries<'d>(
    node: &Node<'d>,
    is_removal: bool,
    report: &mut Report,
) -> Vec<(Link, Place<'d>, Value)> {
    let Form::Table(pairs) = &node.form else {
        let entry = |item: &Node<'d>| {
            let link = item.link().or_else(|| item.reject(A_LINK, report))?;
            Some((link, item.place, Value::Unit))
        };
        return node.items().iter().filter_map(entry).collect();
    };
    if is_removal {
        return node.reject(A_LINK, report).unwrap_or_default();
    }
    let entry = |Pair { key, place, node }: &Pair<'d>| {
        let Some(link) = Link::parse(key) else {
            report.add(
                *place,
                format_args!("expected {A_LINK} as the key, found {key:?}"),
            );
            return None;
        };
        if let Some(inner) = node.links().first() {
            report.add(
                inner.place,
                "the value of a link cannot name an entity; use another relation for that",
            );
            return None;
        }
        Some((link, node.place, node.value(report)?))
    };
    pairs.iter().filter_map(entry).collect()
}
