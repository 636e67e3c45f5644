//! The links of relations in an export.

use std::collections::BTreeMap;

use ecs_core::Value;

use super::text;
use crate::bond::{Bond, Direction};
use crate::files::relations::BondMaker;
use crate::link::Link;

/// A link in which a subject differs from its base.
pub struct Difference {
    pub relation: String,
    pub direction: Direction,
    /// `None` if the export has no way to name the other end.
    pub link: Option<Link>,
    pub change: Change,
}

impl Difference {
    pub fn at(bond: &Bond, change: Change) -> Self {
        Self {
            relation: bond.name.to_string(),
            direction: bond.direction,
            link: Some(bond.link.clone()),
            change,
        }
    }
}

pub enum Change {
    Unlink,
    /// With the value, if that can be read.
    Link(Option<Value>),
}

/// Returns the lines, and tells `omit` each relation of which something is left out, and why.
pub fn lines(
    differences: Vec<Difference>,
    makers: &[BondMaker],
    mut omit: impl FnMut(&str, &str),
) -> Vec<String> {
    let (mut removals, mut lines) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for Difference {
        relation,
        direction,
        link,
        change,
    } in differences
    {
        let key = format!("link_{}.{}", direction.word(), text::key(&relation));
        match (link.map(|it| text::string(&it.to_string())), change) {
            _ if BondMaker::find(makers, &relation).is_none() => {
                omit(&relation, "is not registered with the library");
            }
            (None, _) => omit(
                &relation,
                "has a link to an entity that the file cannot name",
            ),
            (Some(link), Change::Unlink) => removals.entry(key).or_default().push(link),
            (Some(link), Change::Link(value)) => match value.as_ref().and_then(text::value) {
                Some(value) => lines.push(format!("{key}.{link} = {value}\n")),
                None => omit(&relation, "has a link whose value a file cannot hold"),
            },
        }
    }
    let removals =
        (removals.into_iter()).map(|(key, links)| format!("un{key} = {}\n", text::array(links)));
    removals.chain(lines).collect()
}
