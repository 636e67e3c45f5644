//! What one aspect in a file says about one component.

use std::collections::{BTreeMap, BTreeSet};

use ecs_core::{Error, FieldTree, Value};

use super::Names;
use super::node::{Node, Pair, plain};
use crate::budget::Budget;
use crate::field::{Path, shown};
use crate::files::library::Library;
use crate::files::problem::{Place, Report, suggestion};
use crate::files::tree;
use crate::files::types::{NamedFactory, SlotMaker};
use crate::origin::Author;
use crate::slot::Slot;

pub struct ComponentLayer<'a, 'd> {
    pub maker: &'a SlotMaker,
    pub author: &'a Author,
    pub place: Place<'d>,
    pub names: &'a Names<'a>,
    /// Whether an include has failed, which may have had the component.
    pub is_base_missing: bool,
    pub report: &'a mut Report,
    pub budget: &'a mut Budget,
}

/// One field that is set whole.
struct Setting<'d> {
    path: String,
    place: Place<'d>,
    node: &'d Node<'d>,
    /// For a flattened enum, the pairs of `node` that make it up.
    pairs: Vec<&'d Pair<'d>>,
}

impl<'d> Setting<'d> {
    fn value(&self, report: &mut Report) -> Option<Value> {
        if self.pairs.is_empty() {
            return self.node.value(report);
        }
        let field =
            |pair: &&Pair<'_>| Some((plain(&pair.key)?.to_owned(), pair.node.value(report)?));
        let fields: Option<Vec<_>> = self.pairs.iter().map(field).collect();
        fields.map(Value::fields)
    }

    fn links(&self) -> Vec<&'d Node<'d>> {
        let nodes = self.pairs.iter().map(|it| &it.node);
        let nodes = nodes.chain(self.pairs.is_empty().then_some(self.node));
        nodes.flat_map(Node::links).collect()
    }
}

impl<'a, 'd> ComponentLayer<'a, 'd> {
    /// The component with this layer on top. Settings with problems are reported and left out.
    pub fn apply(&mut self, inherited: Option<&Slot>, node: Option<&'d Node<'d>>) -> Option<Slot> {
        let base = inherited.cloned().or_else(|| {
            let default = self.maker.component_type().default_value()?;
            self.paid(self.maker.with_value(&default, &None).ok()?)
        });
        let sample = base.as_ref().and_then(Slot::sample);
        // An empty table sets nothing, except that it is an empty map.
        let is_map = || match sample {
            Some(it) => holds_map(&it.written) && !it.fields.has_parts(""),
            None => self
                .maker
                .component_type()
                .shape()
                .blank()
                .is_some_and(|it| holds_map(&it)),
        };
        let is_empty = |node: &Node<'_>| node.fields().is_some_and(<[_]>::is_empty);
        let Some(node) = node.filter(|node| !is_empty(node) || is_map()) else {
            return base.or_else(|| self.whole(None, Value::Struct(Vec::new()), None));
        };
        if node.factory_name().is_some() {
            let factory = self.factory(node)?;
            let fits = match sample {
                Some(sample) => self.fits(factory, &sample.fields, "", node.place),
                None => self.fits_alone(factory, node.place),
            };
            let made = fits.then(|| self.maker.with_factory(factory, self.author))?;
            return self.instead_of(inherited, made);
        }
        let Some((base, sample)) = base.as_ref().zip(sample) else {
            return self.set_whole(inherited, node, true);
        };
        match &self.settings(&sample.fields, node)[..] {
            [only] if only.path.is_empty() => self.set_whole(inherited, node, false),
            settings => self.set_fields(base.clone(), settings),
        }
    }

    fn name(&self) -> &'a str {
        self.maker.component_type().name()
    }

    /// Counts a new slot against the budget. It keeps its value in about five forms.
    fn paid(&mut self, slot: Slot) -> Option<Slot> {
        let weight = slot.sample().map_or(0, |it| tree::weight(&it.written));
        let bytes = 512 + 5 * weight + 32 * slot.writes.len();
        self.budget.spend(1, bytes).then_some(slot)
    }

    fn instead_of(&mut self, inherited: Option<&Slot>, new: Slot) -> Option<Slot> {
        let new = self.paid(new)?;
        Some(match inherited.zip(self.author.as_ref()) {
            Some((old, author)) => old.replaced(new, author),
            None => new,
        })
    }

    /// The layer gives every field, as it must with no default and no inherited value. Then some of
    /// them `may_be_made` by factories.
    fn set_whole(
        &mut self,
        inherited: Option<&Slot>,
        node: &'d Node<'d>,
        may_be_made: bool,
    ) -> Option<Slot> {
        let mut made = Vec::new();
        let value = match may_be_made {
            true => self.with_stand_ins(node, "", &mut made)?,
            false => node.value(self.report)?,
        };
        let slot = self.whole(inherited, value, Some(node))?;
        if made.is_empty() && node.links().is_empty() {
            return Some(slot);
        }
        let mut settings = self.settings(&slot.sample()?.fields, node);
        settings.retain(|it| it.node.factory_name().is_some() || !it.links().is_empty());
        // One may be inside an enum or the like, as reading it as a plain value tells.
        let is_set = |it: &&Node<'_>| settings.iter().any(|set| std::ptr::eq(set.node, *it));
        if let Some(inside) = made.into_iter().find(|it| !is_set(it)) {
            inside.value(self.report)?;
        }
        self.set_fields(slot, &settings)
    }

    fn with_stand_ins(
        &mut self,
        node: &'d Node<'d>,
        field: &str,
        made: &mut Vec<&'d Node<'d>>,
    ) -> Option<Value> {
        if node.factory_name().is_some() {
            made.push(node);
            return self.factory(node)?.stand_in().or_else(|| {
                let message = format!("`{}` has no default, so `{field}` needs a value before a factory can fill it; set one in an included aspect", self.name());
                self.report.add(node.place, message);
                None
            });
        }
        let Some(pairs) = node.fields() else {
            return node.value(self.report);
        };
        let fields: Vec<_> = (pairs.iter())
            .map(|pair| {
                Some((
                    plain(&pair.key)?.to_owned(),
                    self.with_stand_ins(&pair.node, &pair.key, made)?,
                ))
            })
            .collect();
        fields
            .into_iter()
            .collect::<Option<Vec<_>>>()
            .map(Value::fields)
    }

    /// Reading stops at the first bad field, so each is taken out in turn to find the next.
    fn whole(
        &mut self,
        inherited: Option<&Slot>,
        mut value: Value,
        node: Option<&Node<'d>>,
    ) -> Option<Slot> {
        let mut is_intact = true;
        while !self.report.is_full() && self.budget.spend(1, tree::weight(&value)) {
            let error = match self.maker.with_value(&value, self.author) {
                Ok(slot) => return self.instead_of(inherited, is_intact.then_some(slot)?),
                Err(error) => error,
            };
            let field = field_of(&error);
            let place = node
                .filter(|_| !field.is_empty())
                .map_or(self.place, |it| it.place_of(field));
            let first = field.split('.').next().unwrap_or_default();
            let is_given = matches!(&value, Value::Struct(it) if it.iter().any(|it| it.0 == first));
            let is_missing = !is_given && !field.is_empty() && matches!(value, Value::Struct(_));
            if is_intact && !(is_missing && self.is_base_missing) || is_given {
                let is_enum = inherited.and_then(Slot::sample).is_some() && !is_given;
                self.complain(
                    place,
                    &error,
                    if is_enum {
                        node.map_or("", whole_hint)
                    } else {
                        ""
                    },
                );
            }
            match &mut value {
                Value::Struct(fields) if is_given => fields.retain(|it| it.0 != first),
                _ => break,
            }
            is_intact = false;
        }
        None
    }

    fn settings(&mut self, sample: &FieldTree, node: &'d Node<'d>) -> Vec<Setting<'d>> {
        let (mut settings, mut paths) = (Vec::new(), BTreeSet::new());
        self.split(sample, String::new(), (node.place, node), &mut settings);
        settings.retain(|Setting { path, place, .. }| {
            let is_new = paths.insert(path.clone());
            if !is_new {
                let field = shown(self.name(), path);
                self.report.add(
                    *place,
                    format_args!("this sets `{field}` again, by another name; keep one"),
                );
            }
            is_new
        });
        settings
    }

    /// Follows tables into structs, tuples and lists. Anything else is set whole.
    fn split(
        &mut self,
        sample: &FieldTree,
        path: String,
        (place, node): (Place<'d>, &'d Node<'d>),
        settings: &mut Vec<Setting<'d>>,
    ) {
        let has_parts = || sample.has_parts(&path) || is_part_of_variant(sample, &path, node);
        let Some(pairs) = node.fields().filter(|_| has_parts()) else {
            return settings.push(Setting {
                path,
                place,
                node,
                pairs: Vec::new(),
            });
        };
        let flattened = sample.resolve(&tree::join(&path, FieldTree::FLATTENED));
        let (flattened, mut rest) = (
            flattened.ok().filter(|it| sample.get(it).is_ok()),
            Vec::new(),
        );
        for pair in pairs {
            if settings.len() > Library::MAX_FIELDS || self.report.is_full() {
                break;
            }
            let name = plain(&pair.key).unwrap_or_default();
            let inner = sample.resolve(&tree::join(&path, name));
            let is_rest = |rest: &String| {
                inner
                    .as_ref()
                    .ok()
                    .is_none_or(|it| Path(rest).covers(Path(it)))
            };
            match &inner {
                _ if flattened.as_ref().is_some_and(is_rest) => rest.push(pair),
                Ok(inner) if !name.is_empty() => {
                    self.split(sample, inner.clone(), (pair.place, &pair.node), settings)
                }
                Err(error) if !name.contains('.') => {
                    let is_list = matches!(
                        sample.get(&path).as_ref().map(tree::innermost),
                        Ok(Value::List(_))
                    );
                    self.complain(
                        pair.place,
                        error,
                        if is_list { "; set the whole list" } else { "" },
                    );
                }
                _ => self.report.add(
                    pair.place,
                    format_args!("`{name}` cannot name a field; write a path without quotes"),
                ),
            }
        }
        if let Some((path, first)) = flattened.zip(rest.first()) {
            settings.push(Setting {
                path,
                place: first.place,
                node,
                pairs: rest,
            });
        }
    }

    fn set_fields(&mut self, mut slot: Slot, settings: &[Setting<'d>]) -> Option<Slot> {
        if let Some(extra) = settings.get(Library::MAX_FIELDS) {
            self.report.add(
                extra.place,
                format_args!(
                    "an aspect can set at most {} fields of a component",
                    Library::MAX_FIELDS
                ),
            );
            return None;
        }
        let (made, given): (Vec<_>, Vec<_>) =
            (settings.iter()).partition(|it| it.node.factory_name().is_some());
        let given: Vec<_> = (given.into_iter())
            .filter_map(|it| Some((it.value(self.report)?, it)))
            .collect();
        if !given.is_empty() && self.check(&slot.sample()?.fields, &given) {
            let fields: BTreeMap<_, _> = given
                .iter()
                .map(|(value, it)| (it.path.clone(), value.clone()))
                .collect();
            slot = self.paid(self.maker.set_values(&slot, fields, self.author))?;
            for (value, setting) in given {
                slot = self.link(slot, setting, value)?;
            }
        }
        for Setting { path, node, .. } in made {
            if let Some(factory) = self.factory(node)
                && self.fits(factory, &slot.sample()?.fields, path, node.place)
            {
                slot = self.paid(self.maker.set_factory(&slot, path, factory, self.author))?;
            }
        }
        Some(slot)
    }

    /// Has each instance fill in the links of a setting, whose stand-ins the slot has already.
    fn link(&mut self, slot: Slot, setting: &Setting<'d>, value: Value) -> Option<Slot> {
        let nodes = setting.links();
        if nodes.is_empty() {
            return Some(slot);
        }
        let ids = BTreeSet::from_iter(
            slot.sample()?
                .get(&setting.path)
                .iter()
                .flat_map(tree::entities),
        );
        let mut links = BTreeSet::new();
        for (place, link) in nodes
            .iter()
            .filter_map(|node| Some((node.place, node.link()?)))
        {
            if self.names.factories.contains_key(&link.to_string()[1..]) {
                self.report.add(place, format_args!("`{link}` is a link in format 2, and a factory has that name too; rename the factory"));
            } else if ids.contains(&link.stand_in()) {
                links.insert(link);
            } else {
                let field = shown(self.name(), &setting.path);
                self.report.add(place, format_args!("`{link}` names an entity, which `{field}` cannot hold here; write `@{link}` for this text"));
            }
        }
        let links = links.into_iter().collect();
        self.paid(
            self.maker
                .set_links(&slot, &setting.path, value, links, self.author),
        )
    }

    /// Whether the values fit together. If not, each that does not fit alone is to blame.
    fn check(&mut self, sample: &FieldTree, given: &[(Value, &Setting<'d>)]) -> bool {
        let attempt = |given: &[(Value, &Setting<'_>)]| {
            let mut edit = sample.edit();
            (given.iter()).try_for_each(|(value, it)| edit.set(&it.path, value.clone()))?;
            edit.finish()
        };
        let Err(together) = attempt(given) else {
            return true;
        };
        let (before, weight) = (self.report.len(), tree::weight(sample.value()));
        for one @ (_, setting) in given {
            if self.report.is_full() || !self.budget.spend(1, weight) {
                break;
            }
            if let Err(error) = attempt(std::slice::from_ref(one)) {
                let depth = setting.path.split('.').count();
                let inside = field_of(&error).splitn(depth + 1, '.').nth(depth);
                let hint = match setting.pairs.first() {
                    Some(pair) => format!(
                        "; `{}` is none of the other fields, so it sets the flattened enum, which is set whole",
                        pair.key
                    ),
                    None if matches!(
                        sample.get(&setting.path).as_ref().map(tree::innermost),
                        Ok(Value::Struct(_))
                    ) =>
                    {
                        whole_hint(setting.node).into()
                    }
                    None => String::new(),
                };
                self.complain(
                    inside.map_or(setting.place, |it| setting.node.place_of(it)),
                    &error,
                    &hint,
                );
            }
        }
        if self.report.len() == before {
            self.complain(self.place, &together, "");
        }
        false
    }

    fn factory(&mut self, node: &Node<'_>) -> Option<&'a NamedFactory> {
        let (name, factories) = (node.factory_name()?, &self.names.factories);
        if !factories.contains_key(name) {
            let known = factories.keys().copied().chain(["none"]);
            let known = known.chain(
                ["root", "parent", "self"]
                    .into_iter()
                    .filter(|_| node.is_format_2),
            );
            let remedy = match crate::Link::parse(&format!("@{name}")) {
                Some(_) => "for a link, start the file with `format = 2`",
                None => {
                    "register it with `LibraryBuilder::factory`, or write `@@` for text that starts with `@`"
                }
            };
            self.report
                .add_unknown(node.place, ("factory", name), known, remedy);
        }
        factories.get(name).copied()
    }

    /// A factory cannot run before the spawn. So the field's present value is taken to the factory's
    /// type and back, which works only if the two agree.
    fn fits(
        &mut self,
        factory: &NamedFactory,
        sample: &FieldTree,
        path: &str,
        place: Place<'_>,
    ) -> bool {
        let attempt = |value: &Value| {
            let mut edit = sample.edit();
            edit.set(path, (factory.conform)(value)?)?;
            edit.finish()
        };
        let present = sample.get(path).ok();
        let candidates = std::iter::successors(present.as_ref(), |it| tree::newtype(it));
        // An empty option or list says nothing about what it would hold.
        let stand_in = factory
            .stand_in()
            .filter(|_| matches!(present, None | Some(Value::Option(None))));
        let mut last = None;
        for candidate in candidates.chain(&stand_in) {
            match attempt(candidate) {
                Ok(_) => return true,
                Err(error) => last = Some(error),
            }
        }
        match last.filter(|_| present.is_none()) {
            Some(error) => self.complain(place, &error, ""),
            None => self.misfit(factory, path, place),
        }
        false
    }

    /// The same for a whole component that has no value yet.
    fn fits_alone(&mut self, factory: &NamedFactory, place: Place<'_>) -> bool {
        let ty = self.maker.component_type();
        let fits = factory
            .stand_in()
            .is_none_or(|it| ty.make_whole(&it).is_ok());
        if !fits {
            self.misfit(factory, "", place);
        }
        fits
    }

    fn misfit(
        &mut self,
        NamedFactory { name, makes, .. }: &NamedFactory,
        path: &str,
        place: Place<'_>,
    ) {
        let field = shown(self.name(), path);
        self.report.add(place, format_args!("the factory `{name}` makes a `{makes}`, which is not the type of `{field}`; use another"));
    }

    fn complain(&mut self, place: Place<'_>, error: &Error, hint: &str) {
        let Error::InvalidValue {
            field,
            problem,
            nearest,
            ..
        } = error
        else {
            return self.report.add(place, error);
        };
        // A file cannot know an id.
        let hint = match problem.starts_with("expected an entity id") {
            true => "; in format 2, write a link such as \"@parent\"",
            false => hint,
        };
        let written = problem.split('`').nth(1).unwrap_or_default();
        let remedy = nearest
            .as_ref()
            .map(|it| format!("; {}", suggestion(written, it)));
        let (field, remedy) = (shown(self.name(), field), remedy.as_deref().unwrap_or(hint));
        self.report
            .add(place, format_args!("`{field}`: {problem}{remedy}"));
    }
}

/// In format 1, a table that is no whole value of a tagged or untagged enum may set fields that the inherited
/// variant has.
fn is_part_of_variant(sample: &FieldTree, path: &str, node: &Node<'_>) -> bool {
    let Some(present) = sample.get(path).ok().filter(|_| !node.is_format_2) else {
        return false;
    };
    let Value::Struct(fields) = tree::innermost(&present) else {
        return false;
    };
    let is_present = |pair: &Pair<'_>| fields.iter().any(|it| plain(&pair.key) == Some(&it.0));
    let is_whole = |value| {
        let mut edit = sample.edit();
        edit.set(path, value).and_then(|()| edit.finish()).is_ok()
    };
    node.fields().unwrap_or_default().iter().all(is_present)
        && !node.value(&mut Report::default()).is_some_and(is_whole)
}

fn holds_map(value: &Value) -> bool {
    match tree::innermost(value) {
        Value::Option(Some(inner)) => holds_map(inner),
        other => matches!(other, Value::Map(_)),
    }
}

/// For a table that replaces what looks like a struct.
fn whole_hint(node: &Node<'_>) -> &'static str {
    match node.fields() {
        Some(_) => "; an enum, an option or a map is set whole, so give all of it",
        None => "",
    }
}

fn field_of(error: &Error) -> &str {
    match error {
        Error::InvalidValue { field, .. } => field,
        _ => "",
    }
}
