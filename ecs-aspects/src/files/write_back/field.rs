//! Setting one field in a layer's text: where it is set already, or else beside its neighbours.

use ecs_core::FieldTree;

use super::layers::{Destination, find};
use super::splice::{Route, Splicer};
use super::syntax::{Form, Node};
use crate::field::Path;
use crate::files::export::text::{self, Links};
use crate::files::library::Library;
use crate::files::read::aspect_keys;
use crate::files::reflected::Sample;
use crate::files::tree;

pub struct FieldWriter<'a> {
    pub library: &'a Library,
    pub destination: &'a Destination,
    pub component: &'a str,
    pub live: &'a Sample,
    pub links: Links<'a>,
}

/// Where the keys of a component are, or are to go.
enum Site<'n> {
    Component(Route<'n>),
    /// A table, and the keys from there to the component.
    Absent(Route<'n>, String),
}

impl FieldWriter<'_> {
    /// `None` if the text has no place for it.
    pub fn write(&self, text: &str, leaf: &str) -> Option<String> {
        let (root, mut splicer) = (Node::parse(text)?, Splicer::new(text));
        let mut layer = find(&root, &self.destination.holder)?;
        let mut names = self.destination.children.iter();
        while let Some((name, children)) =
            names.as_slice().first().zip(layer.node().part("children"))
            && let Some(child) = children.part(name)
        {
            layer = layer.to(children).to(child);
            names.next();
        }
        // A child that is just an aspect's name needs a table first.
        if let Form::Text(aspect) = &layer.node().form {
            splicer.set(&layer, &format!("{{ include = {} }}", text::string(aspect)))?;
            return self.write(&splicer.finish(), leaf);
        }
        let above: String = names
            .map(|it| format!("children.{}.", text::key(it)))
            .collect();
        match self.site(&root, layer, above) {
            Site::Component(route) => self.set(&mut splicer, route, leaf)?,
            Site::Absent(layer, keys) => self.insert(&mut splicer, &layer, (&keys, ""), leaf)?,
        }
        Some(splicer.finish())
    }

    fn site<'n>(&self, root: &Node, layer: Route<'n>, above: String) -> Site<'n> {
        let reserved = aspect_keys(
            root.part("format")
                .is_some_and(|it| it.form != Form::Int(1)),
        );
        let is_ours = |it: &&Node| {
            let name = it.key.strip_prefix('@').unwrap_or(&it.key);
            !reserved.contains(&&*it.key) && self.library.stable_name(name) == self.component
        };
        let needs_escape = reserved.contains(&self.component) || self.component.starts_with('@');
        let key = text::key(&[if needs_escape { "@" } else { "" }, self.component].concat());
        match layer.node().parts.iter().find(is_ours) {
            Some(component) if above.is_empty() => Site::Component(layer.to(component)),
            _ => Site::Absent(layer, above + &key),
        }
    }

    fn set(&self, splicer: &mut Splicer<'_>, mut route: Route<'_>, leaf: &str) -> Option<()> {
        let mut path = String::new();
        while path != leaf
            && let Some((part, inner)) = self.toward(leaf, route.node(), &path)
        {
            (route, path) = (route.to(part), inner);
        }
        let node = route.node();
        let sets_fields = node.is_table() && node.part("@map").is_none();
        if !sets_fields || path == leaf || self.unwrapped(&path) == leaf {
            splicer.set(&route, &text::linked(&self.live.get(&path)?, self.links)?)
        } else if is_rest(leaf)
            && self.unwrapped(&path) == leaf.rsplit_once('.').map_or("", |it| it.0)
        {
            self.set_flattened(splicer, &route, leaf)
        } else {
            self.insert(splicer, &route, ("", &path), leaf)
        }
    }

    /// The keys of a flattened enum stand among those of its struct, whose table this is.
    fn set_flattened(
        &self,
        splicer: &mut Splicer<'_>,
        table: &Route<'_>,
        leaf: &str,
    ) -> Option<()> {
        let outer = leaf.rsplit_once('.').map_or("", |it| it.0);
        let is_field = |part: &Node| {
            let path = self.live.fields.leaf_at(&tree::join(outer, &part.key));
            path.is_ok_and(|it| !is_rest(&it))
        };
        let variant = text::linked(&self.live.get(leaf)?, self.links)?;
        splicer.set_others(table, &variant, is_field)
    }

    /// Adds a leaf to a table. `keys` lead from there to the part of the component at `path`.
    fn insert(
        &self,
        splicer: &mut Splicer<'_>,
        table: &Route<'_>,
        (keys, path): (&str, &str),
        leaf: &str,
    ) -> Option<()> {
        let (outer, value) = (self.live.get(path)?, self.live.get(leaf)?);
        let inner = leaf[path.len()..].trim_start_matches('.');
        let inner = if is_rest(leaf) {
            &inner[..inner.len() - 1]
        } else {
            inner
        };
        let keys = [keys, &text::path(&outer, inner)].concat();
        let (keys, value) = (
            keys.trim_start_matches('.'),
            text::linked(&value, self.links)?,
        );
        match is_rest(leaf) {
            true => splicer.insert_each(table, keys, &value)?,
            false => splicer.insert(table, keys, &value),
        }
        Some(())
    }

    /// Of a node that stands for the part at `path`, the part that has the leaf, and its path.
    fn toward<'n>(&self, leaf: &str, node: &'n Node, path: &str) -> Option<(&'n Node, String)> {
        node.parts.iter().enumerate().find_map(|(position, part)| {
            let written = match node.is_table() {
                true => tree::join(path, part.key.strip_prefix('@').unwrap_or(&part.key)),
                false => tree::join(&self.unwrapped(path), &position.to_string()),
            };
            let inner = self.live.fields.resolve(&written).ok()?;
            Path(&inner).covers(Path(leaf)).then_some((part, inner))
        })
    }

    /// The path of what the newtypes at a path hold.
    fn unwrapped(&self, path: &str) -> String {
        match self.live.get(path).as_ref().and_then(tree::newtype) {
            Some(_) => self.unwrapped(&tree::join(path, "0")),
            None => path.into(),
        }
    }
}

fn is_rest(path: &str) -> bool {
    tree::names(path)
        .last()
        .is_some_and(|it| it == FieldTree::FLATTENED)
}
