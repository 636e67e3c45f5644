//! Writing an entity or an aspect as an aspect file.

mod subject;
mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::{ComponentType, Entity, Value, World};

use super::library::Library;
use super::read::{ASPECT_KEYS, type_name};
use super::tree;
use crate::aspect::Aspect;
use crate::error::{Error, Result};
use crate::slot::Slot;
use subject::{Part, Subject, has_all};

/// An aspect file, to be loaded beside the library that wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The file's contents.
    pub text: String,
    /// What a file cannot hold, and so was left out: a sentence for each, to show to the user.
    pub omitted: Vec<String>,
}

impl Library {
    /// Writes an entity and its children as the aspect `name`. It includes the entity's aspects, and
    /// holds only what differs from them. What factories made is written as the values that it has now.
    ///
    /// An aspect cannot take things away. So if the entity has lost a component of its aspect, or
    /// changed one of its children, the aspects which that one includes serve as the base.
    ///
    /// # Errors
    /// If the entity is not alive, the name is not visible text, or the file would be over a limit.
    pub fn export_entity(&self, world: &World, entity: Entity, name: &str) -> Result<Export> {
        if !world.is_alive(entity) {
            return Err(Error::NoSuchEntity {
                aspect: name.into(),
                entity,
            });
        }
        self.export(Subject::Entity(world, entity), name)
    }

    /// Writes an aspect under `name`, with only what differs from its includes. An include that this
    /// library lacks is written out in its place.
    ///
    /// # Errors
    /// If the name is not visible text, or the file would be over a limit.
    pub fn export_aspect(&self, aspect: &Aspect, name: &str) -> Result<Export> {
        self.export(Subject::Aspect(aspect), name)
    }

    fn export(&self, subject: Subject<'_>, name: &str) -> Result<Export> {
        Aspect::builder(name).check_name()?;
        let mut writer = Writer {
            library: self,
            name,
            text: String::new(),
            omitted: Vec::new(),
            types: BTreeMap::new(),
            sections: 0,
        };
        writer.section(subject, &format!("aspect.{}", text::key(name)), 0)?;
        let types: String = writer.types.into_values().collect();
        let text = format!("format = {}\n{types}{}", Self::FORMAT, writer.text);
        Ok(Export {
            text,
            omitted: writer.omitted,
        })
    }
}

struct Writer<'a> {
    library: &'a Library,
    name: &'a str,
    text: String,
    omitted: Vec<String>,
    /// The definitions of the run-time types that the library lacks.
    types: BTreeMap<String, String>,
    sections: usize,
}

impl<'a> Writer<'a> {
    /// Each level of children takes two of tables, and their values need some too.
    const MAX_GENERATIONS: usize = Library::MAX_DEPTH / 4;

    fn section(&mut self, subject: Subject<'a>, header: &str, depth: usize) -> Result {
        let (parts, children) = (subject.parts(), subject.children());
        let bases = self.choose_bases(subject, &parts, &children);
        let inherited: usize = bases.iter().map(|base| base.children().count()).sum();

        let (mut added, mut lines) = (Vec::new(), Vec::new());
        for part in &parts {
            let mut slots = bases.iter().flat_map(|base| base.slots());
            let base = slots.find(|slot| slot.kind().name() == part.ty.name());
            match self.component(part, base) {
                Some(settings) if settings.is_empty() && base.is_none() => {
                    added.push(part.ty.name())
                }
                Some(settings) => lines.extend(settings),
                None => {}
            }
        }
        let own_children = &children[inherited..];
        let names: Option<Vec<_>> = own_children
            .iter()
            .map(|&child| self.name_for(child))
            .collect();

        self.text += &format!("\n[{header}]\n");
        match &bases[..] {
            [only] => self.text += &format!("include = {}\n", text::string(only.name())),
            _ => self.names(
                "include",
                &bases.iter().map(|it| it.name()).collect::<Vec<_>>(),
            ),
        }
        self.names("add", &added);
        self.text.extend(lines);
        self.names("children", names.as_deref().unwrap_or_default());
        self.check_limits(depth)?;
        for (number, &child) in (1..).zip(own_children).filter(|_| names.is_none()) {
            self.section(child, &format!("{header}.children.{number}"), depth + 1)?;
        }
        Ok(())
    }

    fn names(&mut self, key: &str, names: &[&str]) {
        if !names.is_empty() {
            self.text += &format!(
                "{key} = {}\n",
                text::array(names.iter().map(|it| text::string(it)))
            );
        }
    }

    fn check_limits(&mut self, depth: usize) -> Result {
        self.sections += 1;
        let limit = if depth > Self::MAX_GENERATIONS {
            format!("{} levels of children in one aspect", Self::MAX_GENERATIONS)
        } else if self.sections > Library::MAX_ASPECTS {
            format!("{} aspects", Library::MAX_ASPECTS)
        } else if self.text.len() > Library::MAX_FILE_BYTES {
            format!("{} MiB", Library::MAX_FILE_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(Error::TooLargeToExport {
            aspect: self.name.into(),
            limit,
        })
    }

    /// Whether the file can refer to it. It cannot if it takes that aspect's name.
    fn can_name(&self, aspect: &Aspect) -> bool {
        let is_same = |ours: &Aspect| {
            let same = |(a, b): (&Slot, &Slot)| Arc::ptr_eq(&a.writes, &b.writes);
            ours.slots().len() == aspect.slots().len()
                && ours.slots().iter().zip(aspect.slots()).all(same)
        };
        aspect.name() != self.name && self.library.get(aspect.name()).is_some_and(is_same)
    }

    /// The library's aspect that gives just this child.
    fn name_for(&self, child: Subject<'a>) -> Option<&'a str> {
        let aspect = match child {
            Subject::Aspect(aspect) => aspect,
            Subject::Entity(..) => *child.bases(self.library).first()?,
        };
        (self.can_name(aspect) && child.is_just(aspect, 0)).then(|| aspect.name())
    }

    /// The outermost aspects that give nothing which the subject lacks, and nothing twice.
    fn choose_bases(
        &self,
        subject: Subject<'a>,
        parts: &[Part<'_>],
        mut children: &[Subject<'_>],
    ) -> Vec<&'a Aspect> {
        let (mut chosen, mut open) = (Vec::<&Aspect>::new(), subject.bases(self.library));
        let mut seen = std::collections::HashSet::new();
        open.reverse();
        while let Some(base) = open.pop() {
            if !seen.insert(Arc::as_ptr(&base.0)) {
                continue;
            }
            let is_new = |slot: &Slot| chosen.iter().all(|it| it.slot(slot.kind()).is_none());
            let count = base.children().count();
            let has_children = || {
                children.len() >= count
                    && children
                        .iter()
                        .zip(base.children())
                        .all(|(it, base)| it.is_just(base, 0))
            };
            if self.can_name(base)
                && has_all(parts, base)
                && base.slots().iter().all(is_new)
                && has_children()
            {
                chosen.push(base);
                children = &children[count..];
            } else {
                open.extend(base.includes().iter().rev());
            }
        }
        chosen
    }

    /// The lines for one component, or `None` if it is left out.
    fn component(&mut self, part: &Part<'_>, base: Option<&Slot>) -> Option<Vec<String>> {
        let name = part.ty.name();
        let is_inherited = base
            .zip(part.slot)
            .is_some_and(|(a, b)| Arc::ptr_eq(&a.writes, &b.writes));
        if is_inherited
            || part.is_passing()
            || (base.is_some() && part.slot.is_none() && part.value.is_none())
        {
            return None;
        }
        let is_reserved = ASPECT_KEYS.contains(&name) || name.starts_with('@');
        let key = text::key(&if is_reserved {
            format!("@{name}")
        } else {
            name.into()
        });
        let shape = part.value.as_ref().unwrap_or(&Value::Unit);
        let line = |path: &str, text: &str| format!("{key}{} = {text}\n", text::path(shape, path));

        let default = part.ty.default_value();
        let start = base.map_or(default.as_ref(), Slot::sample);
        // serde leaves out some fields when they are empty, and only a whole value can say so.
        let has_fields_of = |start: &&Value| {
            tree::leaves(start)
                .iter()
                .all(|(path, _)| shape.get(path).is_some())
        };
        let mut leaves = part.differences(start.unwrap_or(&Value::Unit), base);
        if start.is_some_and(|it| !has_fields_of(&it)) && part.value.is_some() {
            self.omit(
                name,
                "",
                "has a field that serde skips, which keeps the base's value",
            );
        }
        let factories = part.factories(base);
        let mut lines = Vec::new();
        for &(path, factory) in &factories {
            match factory.filter(|_| !part.clashes(path, &leaves)) {
                Some(factory) => lines.push(line(path, &text::string(&format!("@{factory}")))),
                None => {
                    self.omit(
                        name,
                        path,
                        "is made by a factory that a file cannot name here",
                    );
                    start?;
                }
            }
        }
        let is_needed = base.is_none() || !leaves.is_empty() || !lines.is_empty();
        if (lines.is_empty() && part.value.is_none()) || (is_needed && !self.declare(&part.ty)) {
            self.omit(name, "", "is not registered with the library");
            return None;
        }
        for (path, value) in leaves.drain(..) {
            match text::value(value) {
                Some(text) => lines.push(line(&path, &text)),
                None => {
                    self.omit(name, &path, "holds the id of an entity");
                    start?;
                }
            }
        }
        Some(lines)
    }

    /// Whether the file can name the type, by defining it if need be.
    fn declare(&mut self, ty: &ComponentType) -> bool {
        if self.library.0.types.find(ty.name()).is_some() {
            return true;
        }
        let line = |field: &ecs_core::FieldDefinition| {
            let (ty, default) = (
                text::string(&type_name(&field.ty)?),
                text::value(&field.default)?,
            );
            Some(format!(
                "{} = {{ type = {ty}, default = {default} }}\n",
                text::key(&field.name)
            ))
        };
        let Some(fields) = ty
            .fields()
            .and_then(|it| it.iter().map(line).collect::<Option<String>>())
        else {
            return false;
        };
        self.types.insert(
            ty.name().into(),
            format!("\n[component.{}]\n{fields}", text::key(ty.name())),
        );
        true
    }

    fn omit(&mut self, component: &str, path: &str, reason: &str) {
        let field = tree::join(component, path);
        let sentence = format!("`{}` {reason}", field.trim_end_matches('.').escape_debug());
        if !self.omitted.contains(&sentence) {
            self.omitted.push(sentence);
        }
    }
}
