//! Changing one value in a TOML text, and no byte outside of it.
//!
//! toml_edit tells where things are. Its own printer is not used, because that gathers the dotted keys
//! of a table and rewrites line ends.

use std::ops::Range;

use super::syntax::{Form, Node};
use crate::files::export::text::key;

/// A node, with the tables and arrays that lead to it from the top of the file.
#[derive(Clone)]
pub struct Route<'n>(Vec<&'n Node>);

impl<'n> Route<'n> {
    pub fn new(root: &'n Node) -> Self {
        Self(vec![root])
    }

    pub fn to(&self, part: &'n Node) -> Self {
        Self([&self.0[..], &[part]].concat())
    }

    pub fn node(&self) -> &'n Node {
        self.0[self.0.len() - 1]
    }

    fn parent(&self) -> Self {
        Self(self.0[..self.0.len() - 1].into())
    }

    /// The position of the section or inline table in which this table's keys are written.
    fn holder(&self) -> usize {
        (self.0.iter().rposition(|it| it.form != Form::Dotted)).unwrap_or(0)
    }

    fn is_inline(&self) -> bool {
        self.0[self.holder()].form == Form::Inline
    }

    /// The keys after a position, each followed by a dot.
    fn keys_after(&self, position: usize) -> String {
        let named = self.0[position..].windows(2).filter(|it| it[0].is_table());
        named.map(|it| key(&it[1].key) + ".").collect()
    }
}

pub struct Splicer<'t> {
    text: &'t str,
    /// They do not overlap.
    splices: Vec<(Range<usize>, String)>,
}

impl<'t> Splicer<'t> {
    pub fn new(text: &'t str) -> Self {
        let splices = Vec::new();
        Self { text, splices }
    }

    pub fn finish(mut self) -> String {
        self.splices
            .sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut done) = (String::new(), 0);
        for (range, new) in self.splices {
            text.extend([&self.text[done..range.start.max(done)], &new]);
            done = done.max(range.end);
        }
        text + &self.text[done..]
    }

    /// Makes a node mean the TOML value `new`. The parts that do so already stay as they are written.
    pub fn set(&mut self, route: &Route<'_>, new: &str) -> Option<()> {
        let source = format!("new = {new}");
        self.set_node(route, Node::parse(&source)?.parts.first()?, &source)
    }

    /// Like `set` for a table, except that the parts which are `spared` stay.
    pub fn set_others(
        &mut self,
        table: &Route<'_>,
        new: &str,
        spared: impl Fn(&Node) -> bool,
    ) -> Option<()> {
        let source = format!("new = {new}");
        self.set_parts(
            table,
            Node::parse(&source)?.parts.first()?,
            &source,
            &spared,
        )
    }

    /// Inserts each key of the TOML table `new`, after `keys`.
    pub fn insert_each(&mut self, table: &Route<'_>, keys: &str, new: &str) -> Option<()> {
        let (source, dot) = (
            format!("new = {new}"),
            if keys.is_empty() { "" } else { "." },
        );
        for part in &Node::parse(&source)?.parts.first()?.parts {
            let keys = [keys, dot, &key(&part.key)].concat();
            self.insert(table, &keys, &source[part.span.clone()]);
        }
        Some(())
    }

    fn set_parts(
        &mut self,
        table: &Route<'_>,
        new: &Node,
        source: &str,
        spared: &dyn Fn(&Node) -> bool,
    ) -> Option<()> {
        let old = table.node();
        let is_gone = |it: &Node| !spared(it) && new.part(&it.key).is_none();
        let added = new.parts.iter().filter(|it| old.part(&it.key).is_none());
        // Commas make it easier to write an inline table anew than to take a key out.
        if old.form == Form::Inline && (old.parts.is_empty() || old.parts.iter().any(is_gone)) {
            let kept = old
                .parts
                .iter()
                .filter(|it| spared(it))
                .map(|it| (it, self.text));
            let pairs = kept
                .chain(new.parts.iter().map(|it| (it, source)))
                .map(|(it, text)| {
                    it.is_value()
                        .then(|| format!("{} = {}", key(&it.key), &text[it.span.clone()]))
                });
            let pairs = pairs.collect::<Option<Vec<_>>>()?;
            self.replace(table, &format!("{{ {} }}", pairs.join(", ")));
            return Some(());
        }
        for part in old.parts.iter().filter(|it| !spared(it)) {
            match new.part(&part.key) {
                Some(new) => self.set_node(&table.to(part), new, source)?,
                None if table.is_inline() => return None,
                None => self.remove(part),
            }
        }
        added.for_each(|it| self.insert(table, &key(&it.key), &source[it.span.clone()]));
        Some(())
    }

    fn set_node(&mut self, route: &Route<'_>, new: &Node, source: &str) -> Option<()> {
        let old = route.node();
        let written = |node: &Node| &source[node.span.clone()];
        let has_items = match old.form {
            Form::Array => (1..=new.parts.len()).contains(&old.parts.len()),
            Form::Sections => old.parts.len() == new.parts.len(),
            _ => false,
        };
        match new.form {
            _ if old.equals(new) => {}
            Form::Array if has_items => {
                for (old, new) in old.parts.iter().zip(&new.parts) {
                    self.set_node(&route.to(old), new, source)?;
                }
                let added = new.parts[old.parts.len()..].iter().map(written);
                added.for_each(|item| self.append(old, item));
            }
            Form::Inline if old.is_table() && !new.parts.is_empty() => {
                self.set_parts(route, new, source, &|_| false)?
            }
            _ if old.is_value() => self.replace(route, written(new)),
            _ if route.is_inline() => return None,
            _ => {
                self.remove(old);
                self.insert(&route.parent(), &key(&old.key), written(new));
            }
        }
        Some(())
    }

    /// Adds `keys = value` to a table, after its last value.
    pub fn insert(&mut self, route: &Route<'_>, keys: &str, value: &str) {
        let (table, position) = (route.node(), route.holder());
        let (holder, pair) = (
            route.0[position],
            format!("{}{keys} = {value}", route.keys_after(position)),
        );
        match holder.form {
            Form::Inline if holder.parts.is_empty() => {
                self.replace(route, &format!("{{ {pair} }}"))
            }
            Form::Inline => self.append(holder, &pair),
            Form::Section => {
                let last = table.last_value().or(holder.last_value());
                let (start, end) = last.map_or((holder.span.start, holder.span.end), |it| {
                    (it.key_span.start, it.span.end)
                });
                let indent = self.indent_at(start);
                self.add_lines(end, &[&format!("{indent}{pair}")]);
            }
            _ => {
                let header = format!("[{}]", route.keys_after(0).trim_end_matches('.'));
                self.add_lines(
                    self.text.len(),
                    &["", &header, &format!("{keys} = {value}")],
                );
            }
        }
    }

    /// Adds an item to an array or an inline table that has some.
    fn append(&mut self, holder: &Node, item: &str) {
        let end = holder
            .last_value()
            .map_or(holder.span.start, |it| it.span.end);
        let rest = &self.text[end..self.line_end(end)];
        let has_comma = rest.trim_start().strip_prefix(',').map(str::trim_start);
        // Where each line ends in a comma, the new item gets a line, and a comment keeps its item.
        if has_comma.is_some_and(|after| after.is_empty() || after.starts_with('#')) {
            let indent = self.indent_at(end);
            self.add_lines(end, &[&format!("{indent}{item},")]);
        } else {
            self.splices.push((end..end, format!(", {item}")));
        }
    }

    /// The comments inside the old value move to the lines above.
    fn replace(&mut self, route: &Route<'_>, new: &str) {
        let outermost = route.0.iter().find(|it| it.is_value());
        let top = self.line_start(outermost.map_or(0, |it| it.span.start));
        let comments = self.comment_lines(route.node(), top);
        self.splices.push((top..top, comments));
        self.splices.push((route.node().span.clone(), new.into()));
    }

    /// Removes the lines of a node that is in no inline table, except for their comments.
    fn remove(&mut self, node: &Node) {
        if !node.is_value() {
            node.parts.iter().for_each(|part| self.remove(part));
        }
        if node.is_value() || node.form == Form::Section {
            let (start, end) = (
                self.line_start(node.span.start),
                self.line_end(node.span.end),
            );
            let mut kept = if node.is_value() {
                self.comment_lines(node, start)
            } else {
                String::new()
            };
            if let comment @ [_, ..] = self.text[node.span.end..end].trim_start().as_bytes() {
                kept.extend([self.indent_at(start), &self.text[end - comment.len()..end]]);
            }
            self.splices.push((start..end, kept));
        }
    }

    fn comment_lines(&self, value: &Node, line: usize) -> String {
        let (indent, newline) = (self.indent_at(line), self.newline_near(line));
        let comments = value.comments(self.text).into_iter();
        comments.flat_map(|it| [indent, it, newline]).collect()
    }

    /// Below the line that has this offset.
    fn add_lines(&mut self, offset: usize, lines: &[&str]) {
        let (end, newline) = (self.line_end(offset), self.newline_near(offset));
        let lines = lines.join(newline);
        let text = match self.text[..end].ends_with('\n') {
            true => lines + newline,
            false => newline.to_owned() + &lines,
        };
        self.splices.push((end..end, text));
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |it| it + 1)
    }

    /// After the newline.
    fn line_end(&self, offset: usize) -> usize {
        (self.text[offset..].find('\n')).map_or(self.text.len(), |it| offset + it + 1)
    }

    fn indent_at(&self, offset: usize) -> &'t str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn newline_near(&self, offset: usize) -> &'static str {
        let before = self.text[..self.line_end(offset)].rsplit_once('\n');
        if before.is_some_and(|it| it.0.ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        }
    }
}
