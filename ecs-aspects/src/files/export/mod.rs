//! Writing an entity or an aspect as an aspect file.

mod bases;
mod bonds;
mod component;
mod required;
mod subject;
pub(super) mod text;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use ecs_core::{ComponentType, Entity, World};

use super::library::Library;
use super::read::type_name;
use crate::aspect::Aspect;
use crate::build::{About, Draft, Planned};
use crate::error::{Error, Result};
use crate::field::shown;
use crate::slot::Slot;
use crate::spot::Spot;
use bases::{Chooser, Inherited, Start};
use component::ComponentWriter;
use required::Required;
use subject::{Offspring, Part, Scene, Subject};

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
    /// The file has format 2 if anything in the library has. Format 1 cannot take things away. So if
    /// the entity has lost a component of its aspect, or changed one of its children, the aspects which
    /// that one includes serve as the base. The same goes for a child that has no name.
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
        let is_format_2 = self.aspects().any(needs_format_2);
        let scene = Scene::new(world, entity, is_format_2);
        self.export(Subject::Entity(&scene, entity), name, is_format_2)
    }

    /// Writes an aspect under `name`, with only what differs from its includes. An include that this
    /// library lacks is written out in its place.
    ///
    /// # Errors
    /// If the name is not visible text, or the file would be over a limit.
    pub fn export_aspect(&self, aspect: &Aspect, name: &str) -> Result<Export> {
        let is_format_2 = self.aspects().chain([aspect]).any(needs_format_2);
        self.export(Subject::Aspect(aspect), name, is_format_2)
    }

    fn export(&self, subject: Subject<'_>, name: &str, is_format_2: bool) -> Result<Export> {
        Aspect::builder(name).check_name()?;
        let mut writer = Writer {
            chooser: Chooser {
                library: self,
                name,
                is_format_2,
            },
            format: if is_format_2 { 2 } else { 1 },
            text: String::new(),
            omitted: Vec::new(),
            types: BTreeMap::new(),
            sections: 0,
        };
        writer.section(
            subject,
            Vec::new(),
            &format!("aspect.{}", text::key(name)),
            0,
        )?;
        let types: String = writer.types.into_values().collect();
        Ok(Export {
            text: format!("format = {}\n{types}{}", writer.format, writer.text),
            omitted: writer.omitted,
        })
    }
}

fn needs_format_2(aspect: &Aspect) -> bool {
    aspect.0.is_format_2 || aspect.0.is_wired
}

struct Writer<'a> {
    chooser: Chooser<'a>,
    format: u32,
    text: String,
    omitted: Vec<String>,
    /// The definitions of the run-time types that the library lacks.
    types: BTreeMap<String, String>,
    sections: usize,
}

impl<'a> Writer<'a> {
    /// Each level of children takes two of tables, and their values need some too.
    const MAX_GENERATIONS: usize = Library::MAX_DEPTH / 4;

    /// `versions` are those of the inherited child that it overrides. Tells whether it said anything.
    fn section(
        &mut self,
        subject: Subject<'a>,
        versions: Vec<Aspect>,
        header: &str,
        depth: usize,
    ) -> Result<bool> {
        let bases = if versions.is_empty() {
            self.chooser.bases(subject)
        } else {
            Vec::new()
        };
        let start = self.chooser.start(subject, &bases, versions, 0);
        let Start {
            draft,
            inherited,
            removed,
        } = start.expect("bases are chosen for having a start");
        self.text += &format!("\n[{header}]\n");
        let empty = self.text.len();
        if depth == 0 && matches!(subject, Subject::Aspect(it) if it.is_shared()) {
            self.text += "shared = true\n";
        }
        match &bases[..] {
            [only] => self.text += &format!("include = {}\n", text::string(only.name())),
            _ => self.names("include", &Vec::from_iter(bases.iter().map(Aspect::name))),
        }
        self.names(
            "remove_children",
            &Vec::from_iter(removed.iter().map(|it| &**it)),
        );
        self.components(subject, &draft);
        let (library, differences) = (self.chooser.library, subject.links_unlike(&draft.bonds));
        let omit = |relation: &str, reason: &str| self.omit(relation, "", reason);
        let links = bonds::lines(differences, &library.0.builder.relations, omit);
        self.text.extend(links);

        let children = subject.children();
        let (overridden, own) = children.split_at(inherited.len());
        let by_name = |it: &Offspring<'a>| {
            self.chooser
                .name_for(it.subject)
                .filter(|_| self.format == 1 || it.name.is_none())
        };
        let names: Option<Vec<_>> = own.iter().map(by_name).collect();
        let mut are_tables = names.is_none();
        self.check_limits(depth)?;
        for (child, inherited) in overridden.iter().zip(inherited) {
            if let (
                Inherited::Named {
                    versions,
                    is_disputed,
                },
                Some(name),
            ) = (inherited, &child.name)
                && (is_disputed
                    || !matches!(&versions[..], [only] if child.subject.is_just(only, 0)))
            {
                let (header, before) = (
                    format!("{header}.children.{}", text::key(name)),
                    self.text.len(),
                );
                if self.section(child.subject, versions, &header, depth + 1)? || is_disputed {
                    are_tables = true;
                } else {
                    self.text.truncate(before);
                }
            }
        }
        if !are_tables {
            self.names("children", &names.unwrap_or_default());
            return Ok(self.text.len() > empty);
        }
        let plan = draft.children()?;
        let taken = children
            .iter()
            .filter_map(|it| it.name.as_ref())
            .chain(plan.iter().filter_map(Planned::name));
        let taken: HashSet<_> = taken.filter(|_| self.format > 1).collect();
        let numbers = (1_usize..).map(|it| Arc::<str>::from(it.to_string()));
        let mut numbers = numbers.filter(|it| !taken.contains(it));
        for child in own {
            let name = child
                .name
                .clone()
                .filter(|_| self.format > 1)
                .or_else(|| numbers.next())
                .unwrap_or_default();
            self.section(
                child.subject,
                Vec::new(),
                &format!("{header}.children.{}", text::key(&name)),
                depth + 1,
            )?;
        }
        Ok(true)
    }

    fn components(&mut self, subject: Subject<'a>, draft: &Draft) {
        let (parts, mut added, mut lines) = (subject.parts(), Vec::new(), Vec::new());
        let inherited = Vec::from_iter(draft.slots.iter().map(|it| it.kind().name()));
        let required = Required::new(self.chooser.library, draft, &parts);
        for part in &parts {
            let position = inherited.iter().position(|it| it == part.ty.name());
            let base = position
                .map(|it| &draft.slots[it])
                .or(required.by_base(part));
            let conflicts = draft
                .conflicts
                .iter()
                .filter(|it| Some(it.slot) == position);
            let mut disputed = Vec::from_iter(conflicts.map(|it| match &it.about {
                About::Field(spot) => spot.clone(),
                About::Removal | About::Fit => Spot::whole(),
            }));
            disputed.extend((base.is_none() && required.is_by_others(part)).then(Spot::whole));
            match self.component(subject, part, base, disputed) {
                Some(settings) if settings.is_empty() && base.is_none() => {
                    added.push(part.ty.name())
                }
                Some(settings) => lines.extend(settings),
                None => {}
            }
        }
        if let Subject::Entity(..) = subject {
            for slot in required.lacking() {
                self.omit(
                    &slot.kind().name(),
                    "",
                    "has been removed, but another component requires it",
                );
            }
        }
        let removed = inherited
            .iter()
            .map(|it| &**it)
            .filter(|name| parts.iter().all(|it| it.ty.name() != *name));
        self.names("remove", &Vec::from_iter(removed));
        self.names("add", &added);
        self.text.extend(lines);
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
            aspect: self.chooser.name.into(),
            limit,
        })
    }

    /// The lines for one component, or `None` if it is left out. What is `disputed` is written in any case.
    fn component(
        &mut self,
        subject: Subject<'_>,
        part: &Part<'_>,
        base: Option<&Slot>,
        disputed: Vec<Spot>,
    ) -> Option<Vec<String>> {
        let name = part.ty.name();
        let is_inherited = base
            .zip(part.slot)
            .is_some_and(|(a, b)| Arc::ptr_eq(&a.writes, &b.writes));
        if is_inherited && disputed.is_empty()
            || part.is_passing()
            || (base.is_some() && part.slot.is_none() && part.value.is_none())
        {
            return None;
        }
        let mut writer = ComponentWriter {
            library: self.chooser.library,
            format: self.format,
            subject,
            part,
            base,
            disputed,
            omitted: Vec::new(),
        };
        let lines = writer.lines();
        let is_needed = |lines: &Vec<_>| base.is_none() || !lines.is_empty();
        if lines.as_ref().is_some_and(is_needed) && !self.declare(&part.ty) {
            self.omit(name, "", "is not registered with the library");
            return None;
        }
        writer
            .omitted
            .iter()
            .for_each(|(path, reason)| self.omit(name, path, reason));
        lines
    }

    /// Whether the file can name the type, by defining it if need be.
    fn declare(&mut self, ty: &ComponentType) -> bool {
        if self.chooser.library.0.types.find(ty.name()).is_some() {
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
        let sentence = format!("`{}` {reason}", shown(component, path).escape_debug());
        if !self.omitted.contains(&sentence) {
            self.omitted.push(sentence);
        }
    }
}
