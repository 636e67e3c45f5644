//! What a reload does to the links of relations.

use ecs_core::{Entity, World};

use super::print::{escape, print, unescape};
use super::update::Change;
use crate::bond::{Bond, Direction};
use crate::link::{Link, Targets};

/// What an instance remembers of a bond: `Likes|to|@parent|` and the print of its value.
pub(super) fn line(bond: &Bond) -> String {
    let value = bond.value.as_ref().and_then(|it| it.tree());
    let (name, link) = (escape(&bond.name), escape(&bond.link.to_string()));
    let print = value.as_ref().map(print).unwrap_or_default();
    format!("{name}|{}|{link}|{print}", bond.direction.word())
}

/// A link that an instance was given.
struct Given<'a> {
    /// Its stable name now.
    relation: &'a str,
    direction: Direction,
    link: Link,
    print: &'a str,
}

impl<'a> Given<'a> {
    /// `None` if the world does not know the relation, and so has no such link.
    fn read(line: &'a str, world: &'a World) -> Option<Self> {
        let [relation, direction, link, print] = Vec::from_iter(line.split('|')).try_into().ok()?;
        Some(Self {
            relation: world.relations().by_name(&unescape(relation)).ok()?.name(),
            direction: if direction == "to" {
                Direction::To
            } else {
                Direction::From
            },
            link: Link::parse(&unescape(link))?,
            print,
        })
    }

    fn is_for(&self, bond: &Bond) -> bool {
        (self.relation, self.direction, &self.link) == (&bond.name, bond.direction, &bond.link)
    }
}

/// The changes that take an entity from the `old` lines to the `new` bonds. A link that the game has
/// removed, replaced or given another value stays so.
pub(super) fn changes<'a>(
    (world, entity): (&World, Entity),
    old: impl Iterator<Item = &'a String>,
    new: &[&Bond],
    [old_targets, new_targets]: [&Targets; 2],
) -> Vec<Change> {
    let old = Vec::from_iter(old.filter_map(|line| Given::read(line, world)));
    let ends = |it: &Given<'_>| {
        it.direction
            .ends(entity, old_targets.get(it.link.stand_in()))
    };
    let is_there = |it: &Given<'_>| {
        let ([source, target], relation) = (ends(it), world.relations().by_name(it.relation));
        relation.is_ok_and(|it| it.contains(source, target))
    };
    let lost = Vec::from_iter(
        old.iter()
            .filter(|it| !new.iter().any(|bond| it.is_for(bond)) && is_there(it)),
    );
    let mut changes = Vec::from_iter(
        lost.iter()
            .map(|it| Change::Unlink(it.relation.into(), ends(it))),
    );
    for &bond in new {
        let Ok(relation) = world.relations().by_name(&bond.name) else {
            continue;
        };
        let other = new_targets.get(bond.link.stand_in());
        let [source, target] = bond.direction.ends(entity, other);
        let is_due = match old.iter().find(|it| it.is_for(bond)) {
            Some(given) => relation.field_tree(source, target).is_ok_and(|live| {
                print(live.value()) == given.print
                    && !line(bond).ends_with(&format!("|{}", given.print))
            }),
            None => {
                let rules = relation.rules();
                let targets = relation
                    .targets(source)
                    .take(rules.one_target.into())
                    .map(|it| [source, it]);
                let sources = relation
                    .sources(target)
                    .take(rules.one_source.into())
                    .map(|it| [it, target]);
                let is_lost = |[a, b]: [Entity; 2]| {
                    let is_it = |it: [Entity; 2]| it == [a, b] || rules.symmetric && it == [b, a];
                    lost.iter()
                        .any(|it| it.relation == bond.name && is_it(ends(it)))
                };
                let mut in_the_way = targets.chain(sources);
                let is_kept = relation.contains(source, target) && !is_lost([source, target]);
                !is_kept && in_the_way.all(is_lost)
            }
        };
        changes.extend(is_due.then(|| Change::Link(bond.clone(), new_targets.clone())));
    }
    changes
}
