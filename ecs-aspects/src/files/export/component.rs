//! The lines that take one component from what its base gives to what it is.

use ecs_core::{Entity, FieldTree, Value};

use super::subject::{Part, Subject};
use super::text;
use crate::files::library::Library;
use crate::files::read::{self, aspect_keys};
use crate::files::reflected::Sample;
use crate::files::tree;
use crate::origin::Entry;
use crate::slot::Slot;
use crate::spot::Spot;

pub struct ComponentWriter<'a> {
    pub library: &'a Library,
    pub format: u32,
    pub subject: Subject<'a>,
    pub part: &'a Part<'a>,
    pub base: Option<&'a Slot>,
    /// What has to be written in any case, because the bases disagree about it.
    pub disputed: Vec<Spot>,
    /// The paths that are left out, each with the reason.
    pub omitted: Vec<(String, &'static str)>,
}

impl ComponentWriter<'_> {
    /// `None` if the component is left out.
    pub fn lines(&mut self) -> Option<Vec<String>> {
        let (part, base) = (self.part, self.base);
        let default = part
            .ty
            .default_value()
            .and_then(|it| Sample::of(&part.ty.make_whole(&it).ok()?).ok());
        let start = base.map_or(default.as_ref(), Slot::sample);
        let leaves = part
            .value
            .as_ref()
            .map(|it| self.differences(it, start))
            .unwrap_or_default();
        let mut lines = Vec::new();
        for write in self.factories() {
            let is_alone = !leaves.iter().any(|it| write.spot.overlaps_path(&it.0));
            match (&write.factory_name, &write.spot.paths[..]) {
                (Some(name), [path]) if is_alone => {
                    lines.push(self.line(path, &text::string(&format!("@{name}"))))
                }
                (_, paths) => {
                    self.omitted.push((
                        paths[0].clone(),
                        "is made by a factory that a file cannot name here",
                    ));
                    start?;
                }
            }
        }
        let Some(sample) = &part.value else {
            self.omitted.extend(
                lines
                    .is_empty()
                    .then(|| (String::new(), "is not registered with the library")),
            );
            return Some(lines).filter(|it| !it.is_empty());
        };
        let has_factories = part.slot.is_some_and(|it| it.factories().next().is_some());
        for (path, value) in &leaves {
            lines.extend(
                self.leaf(path, value)
                    .or_else(|| start.map(|_| Vec::new()))?,
            );
        }
        if !self.omitted.is_empty() || self.loads_alike(sample, &lines) {
            return Some(lines);
        }
        // A table cannot take a key away, nor say what serde leaves out.
        let whole =
            text::whole(sample.fields.value(), &|id| self.link(id)).filter(|_| !has_factories);
        let whole = whole
            .map(|it| vec![self.line("", &it)])
            .filter(|it| self.loads_alike(sample, it));
        self.omitted.extend(
            whole
                .is_none()
                .then(|| (String::new(), "would not load as the same value")),
        );
        whole
    }

    /// The leaves in which it differs from `start`, leaving out those that its own factories make.
    fn differences(&self, sample: &Sample, start: Option<&Sample>) -> Vec<(String, Value)> {
        let targets = self
            .base
            .map(|it| self.subject.targets(it))
            .unwrap_or_default();
        // A struct with no fields needs no default.
        let given = |path: &str| {
            start.map_or_else(|| path.is_empty().then_some(Value::Unit), |it| it.get(path))
        };
        let differs = |(path, value): &(String, Value)| {
            given(path).map(|it| targets.bind(it)).as_ref() != Some(value)
                || self.base.is_some_and(|it| it.is_made_at(path))
                || self.disputed.iter().any(|it| it.overlaps_path(path))
        };
        let leaves = sample
            .fields
            .leaves()
            .into_iter()
            .filter(|it| !self.part.is_made_at(it));
        leaves
            .filter_map(|path| sample.get(&path).map(|it| (path, it)))
            .filter(differs)
            .collect()
    }

    /// The factories that it has and its base has not.
    fn factories(&self) -> Vec<Entry> {
        let is_same = |a: &Entry, b: &Entry| a.spot.paths == b.spot.paths && a.author == b.author;
        let is_inherited = |write: &&Entry| {
            self.base
                .into_iter()
                .flat_map(Slot::factories)
                .any(|it| is_same(it, write))
                && !self.disputed.iter().any(|it| it.overlaps(&write.spot))
        };
        let all = self.part.slot.into_iter().flat_map(Slot::factories);
        all.filter(|it| !is_inherited(it)).cloned().collect()
    }

    fn leaf(&mut self, path: &str, value: &Value) -> Option<Vec<String>> {
        if let Some(lines) = self.settings(path, value, &|id| self.link(id)) {
            return Some(lines);
        }
        self.omitted
            .push((path.into(), "holds the id of an entity"));
        // The base's link may name a child that the export removes, and then cannot stay.
        let writes = self.base?.writes_at(path).into_iter();
        let targets = self.subject.targets(self.base?);
        let mut links = writes
            .flat_map(|it| &it.links)
            .filter(|it| !it.names.is_empty());
        links.find(|it| targets.get(it.stand_in()) == it.stand_in())?;
        self.settings(path, value, &|id| {
            self.link(id).or(Some(Entity::DANGLING.to_string()))
        })
    }

    fn settings(&self, path: &str, value: &Value, links: text::Links<'_>) -> Option<Vec<String>> {
        let outer = path
            .strip_suffix(FieldTree::FLATTENED)
            .filter(|it| it.is_empty() || it.ends_with('.'));
        let (Some(outer), Value::Map(entries)) = (outer, value) else {
            return Some(vec![self.line(path, &text::linked(value, links)?)]);
        };
        let line = |(key, value): &(Value, Value)| {
            let path = tree::join(outer.trim_end_matches('.'), &key.to::<String>().ok()?);
            Some(self.line(&path, &text::linked(value, links)?))
        };
        entries.iter().map(line).collect()
    }

    fn link(&self, id: Entity) -> Option<String> {
        Some(self.subject.link(self.part, id)?.to_string())
    }

    fn line(&self, path: &str, value: &str) -> String {
        let name = self.part.ty.name();
        let is_reserved = aspect_keys(self.format > 1).contains(&name) || name.starts_with('@');
        let key = text::key(&if is_reserved {
            format!("@{name}")
        } else {
            name.into()
        });
        let whole = self
            .part
            .value
            .as_ref()
            .map_or(&Value::Unit, |it| it.fields.value());
        format!("{key}{} = {value}\n", text::path(whole, path))
    }

    /// Reads the lines as a file's, on top of the base.
    fn loads_alike(&self, sample: &Sample, lines: &[String]) -> bool {
        // A type that the library lacks is either defined by the export, or left out.
        let Some(maker) = self.library.0.types.find(self.part.ty.name()) else {
            return true;
        };
        let text = format!("format = {}\n{}", self.format, lines.concat());
        let Some(slot) = read::component(self.library, maker, self.base, text) else {
            return false;
        };
        let targets = self.subject.targets(&slot);
        let is_same = |loaded: &Sample| {
            let mut leaves = sample
                .leaves_with(loaded)
                .into_iter()
                .filter(|it| !self.part.is_made_at(it));
            leaves.all(|it| loaded.get(&it).map(|it| targets.bind(it)) == sample.get(&it))
        };
        // An edit fails if an untagged enum would be read as another variant.
        slot.sample().is_some_and(is_same)
            && (lines.is_empty() || sample.fields.edit().finish().is_ok())
    }
}
