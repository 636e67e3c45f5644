//! What one aspect in a file says about one component.

use ecs_core::{Error, Value};

use super::Names;
use super::node::{Node, plain};
use crate::files::library::Library;
use crate::files::problem::{Place, Report, suggestion};
use crate::files::tree;
use crate::files::types::{NamedFactory, SlotMaker};
use crate::origin::Author;
use crate::slot::Slot;

pub struct ComponentLayer<'a, 'd> {
    pub maker: &'a dyn SlotMaker,
    pub author: &'a Author,
    pub place: Place<'d>,
    pub names: &'a Names<'a>,
    /// Whether an include has failed, which may have had the component.
    pub is_base_missing: bool,
    pub report: &'a mut Report,
}

/// One field that is set whole.
struct Setting<'d> {
    path: String,
    place: Place<'d>,
    node: &'d Node<'d>,
}

impl<'a, 'd> ComponentLayer<'a, 'd> {
    /// The component with this layer on top. Settings with problems are reported and left out.
    pub fn apply(&mut self, inherited: Option<&Slot>, node: Option<&'d Node<'d>>) -> Option<Slot> {
        let node = node.filter(|node| node.fields().is_none_or(|fields| !fields.is_empty()));
        let default = || {
            let default = self.maker.component_type().default_value()?;
            self.maker.with_value(&default, &None).ok()
        };
        let base = inherited.cloned().or_else(default);
        let Some(node) = node else {
            return base.or_else(|| self.whole(Value::Struct(Vec::new()), None));
        };
        let sample = base.as_ref().and_then(Slot::sample);
        if node.factory_name().is_some() {
            let factory = self.factory(node)?;
            let stand_in = sample.cloned().or_else(|| factory.stand_in());
            let fits = stand_in.is_none_or(|it| self.fits(factory, &it, "", node.place));
            return fits.then(|| self.maker.with_factory(factory, self.author));
        }
        let Some((base, sample)) = base.as_ref().zip(sample) else {
            return self.without_base(node);
        };
        let mut settings = Vec::new();
        self.split(
            String::new(),
            Some(sample),
            (node.place, node),
            &mut settings,
        );
        match &settings[..] {
            [only] if only.path.is_empty() => {
                let value = node.value(self.report)?;
                self.whole(value, Some(node))
            }
            _ => self.set_fields(base.clone(), settings),
        }
    }

    fn name(&self) -> &'a str {
        self.maker.component_type().name()
    }

    /// With no default and no inherited value, the layer has to give every field.
    fn without_base(&mut self, node: &'d Node<'d>) -> Option<Slot> {
        let mut made = Vec::new();
        let value = self.with_stand_ins(node, "", &mut made)?;
        let slot = self.whole(value, Some(node))?;
        let mut settings = Vec::new();
        self.split(
            String::new(),
            slot.sample(),
            (node.place, node),
            &mut settings,
        );
        settings.retain(|it| it.node.factory_name().is_some());
        if settings.len() < made.len() {
            // One is inside an enum or the like, as reading it as a plain value tells.
            let is_set = |it: &&Node<'_>| settings.iter().any(|set| std::ptr::eq(set.node, *it));
            made.into_iter()
                .find(|it| !is_set(it))?
                .value(self.report)?;
        }
        self.set_fields(slot, settings)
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
    fn whole(&mut self, mut value: Value, node: Option<&Node<'d>>) -> Option<Slot> {
        let mut is_intact = true;
        while !self.report.is_full() {
            let error = match self.maker.with_value(&value, self.author) {
                Ok(slot) => return is_intact.then_some(slot),
                Err(error) => error,
            };
            let field = field_of(&error);
            let place = node
                .filter(|_| !field.is_empty())
                .map_or(self.place, |it| it.place_of(field));
            let first = field.split('.').next().unwrap_or_default();
            let is_given = matches!(&value, Value::Struct(it) if it.iter().any(|it| it.0 == first));
            let is_missing = !is_given && !field.is_empty() && matches!(value, Value::Struct(_));
            if !is_missing || (is_intact && !self.is_base_missing) {
                self.complain(place, &error);
            }
            if !is_given {
                break;
            }
            tree::remove(&mut value, first);
            is_intact = false;
        }
        None
    }

    /// Follows tables into structs, tuples and lists. Anything else is set whole.
    fn split(
        &mut self,
        path: String,
        shape: Option<&Value>,
        (place, node): (Place<'d>, &'d Node<'d>),
        settings: &mut Vec<Setting<'d>>,
    ) {
        let has_parts = |shape: &&Value| {
            let innermost = std::iter::successors(Some(*shape), |it| tree::newtype(it)).last();
            matches!(innermost, Some(Value::Struct(_) | Value::List(_)))
        };
        let Some((pairs, shape)) = node.fields().zip(shape.filter(has_parts)) else {
            return settings.push(Setting { path, place, node });
        };
        for pair in pairs {
            let (mut path, mut shape) = (path.clone(), shape);
            let name = plain(&pair.key).unwrap_or_default();
            while let Some(inner) = tree::newtype(shape).filter(|_| name != "0") {
                (path, shape) = (tree::join(&path, "0"), inner);
            }
            let part = shape.get(name);
            if name.is_empty() || name.contains('.') {
                self.report.add(
                    pair.place,
                    format_args!("`{name}` cannot name a field; write a path without quotes"),
                );
            } else if let (Value::List(items), None) = (shape, part) {
                self.report.add(pair.place, format_args!("there is no item `{name}` among these {}, counted from 0; set the whole list", items.len()));
            } else {
                self.split(
                    tree::join(&path, name),
                    part,
                    (pair.place, &pair.node),
                    settings,
                );
            }
        }
    }

    fn set_fields(&mut self, mut slot: Slot, settings: Vec<Setting<'d>>) -> Option<Slot> {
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
        let (made, given): (Vec<_>, Vec<_>) = settings
            .into_iter()
            .partition(|it| it.node.factory_name().is_some());
        let given: Vec<_> = (given.into_iter())
            .filter_map(|it| Some((it.node.value(self.report)?, it)))
            .collect();
        if !given.is_empty() && self.check(slot.sample()?, &given) {
            let fields = given
                .into_iter()
                .map(|(value, it)| (it.path, value))
                .collect();
            slot = self.maker.set_values(&slot, fields, self.author);
        }
        for Setting { path, node, .. } in made {
            if let Some(factory) = self.factory(node)
                && self.fits(factory, slot.sample()?, &path, node.place)
            {
                slot = self.maker.set_factory(&slot, &path, factory, self.author);
            }
        }
        Some(slot)
    }

    /// Whether the values fit together. If not, each that does not fit alone is to blame.
    fn check(&mut self, sample: &Value, given: &[(Value, Setting<'d>)]) -> bool {
        let maker = self.maker;
        let attempt = |given: &[(Value, Setting<'_>)]| {
            let mut whole = sample.clone();
            (given.iter())
                .try_for_each(|(value, it)| tree::set(&mut whole, &it.path, value.clone()))?;
            maker.component_type().make_whole(&whole)
        };
        let Err(together) = attempt(given) else {
            return true;
        };
        let before = self.report.len();
        for one @ (_, setting) in given {
            if self.report.is_full() {
                break;
            }
            if let Err(error) = attempt(std::slice::from_ref(one)) {
                let depth = setting.path.split('.').count();
                let inside = field_of(&error).splitn(depth + 1, '.').nth(depth);
                self.complain(
                    inside.map_or(setting.place, |it| setting.node.place_of(it)),
                    &error,
                );
            }
        }
        if self.report.len() == before {
            self.complain(self.place, &together);
        }
        false
    }

    fn factory(&mut self, node: &Node<'_>) -> Option<&'a NamedFactory> {
        let (name, factories) = (node.factory_name()?, &self.names.factories);
        if !factories.contains_key(name) {
            let known = factories.keys().copied().chain(["none"]);
            let remedy = "register it with `LibraryBuilder::factory`, or write `@@` for text that starts with `@`";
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
        sample: &Value,
        path: &str,
        place: Place<'_>,
    ) -> bool {
        let attempt = |value: &Value| {
            let mut whole = sample.clone();
            tree::set(&mut whole, path, (factory.conform)(value)?)?;
            self.maker.component_type().make_whole(&whole)
        };
        let present = sample.get(path);
        let candidates = std::iter::successors(present, |it| tree::newtype(it));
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
            Some(error) => self.complain(place, &error),
            None => {
                let (NamedFactory { name, makes, .. }, field) =
                    (factory, tree::join(self.name(), path));
                self.report.add(place, format_args!("the factory `{name}` makes a `{makes}`, which is not the type of `{}`; use another", field.trim_end_matches('.')));
            }
        }
        false
    }

    fn complain(&mut self, place: Place<'_>, error: &Error) {
        let Error::InvalidValue {
            field,
            problem,
            nearest,
            ..
        } = error
        else {
            return self.report.add(place, error);
        };
        let written = problem.split('`').nth(1).unwrap_or_default();
        let remedy = nearest
            .iter()
            .map(|it| format!("; {}", suggestion(written, it)));
        let field = tree::join(self.name(), field);
        self.report.add(
            place,
            format_args!(
                "`{}`: {problem}{}",
                field.trim_end_matches('.'),
                remedy.collect::<String>()
            ),
        );
    }
}

fn field_of(error: &Error) -> &str {
    match error {
        Error::InvalidValue { field, .. } => field,
        _ => "",
    }
}
