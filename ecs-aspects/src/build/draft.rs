//! An aspect whose components are gathered, and can still be overridden.

use std::collections::HashMap;
use std::sync::Arc;

use ecs_core::EntityKind;

use super::builder::{AspectBuilder, Member, Removal};
use super::merge::{Conflict, Versions};
use super::offspring::{ChildLayer, Offspring, Planned};
use super::required::required_by;
use super::sharing::{Sharing, identity};
use crate::aspect::{Aspect, Definition};
use crate::bond::{self, Bond};
use crate::budget::Budget;
use crate::error::{Error, Result, Route};
use crate::kind::RustType;
use crate::slot::Slot;

pub(crate) struct Draft {
    /// A copy of its own, with which it signs its writes.
    pub name: Arc<str>,
    pub slots: Vec<Slot>,
    pub bonds: Vec<Bond>,
    pub conflicts: Vec<Conflict>,
    /// What the components of its includes have required.
    inherited: Vec<Slot>,
    builder: AspectBuilder,
    sharing: Sharing,
}

impl AspectBuilder {
    /// Checks the definition and flattens its layers.
    ///
    /// # Errors
    /// If a component arrives twice, an override or a removal is for something that is not there, two
    /// includes disagree about a shared base, a link names a child that is not there, the name is not
    /// visible text, or the children make it more than [`Aspect::MAX_ENTITIES`] entities.
    pub fn build(self) -> Result<Aspect> {
        let build_child = |layer: ChildLayer| layer.builder.over(layer.versions).build().map(Some);
        Draft::new(self, &mut { Budget::UNLIMITED })?.finish(build_child)
    }
}

impl Draft {
    /// With the builder's overrides on top of what it includes and adds.
    pub fn new(builder: AspectBuilder, budget: &mut Budget) -> Result<Self> {
        builder.check_name()?;
        #[cfg(feature = "files")]
        if let Some(named) = builder.members.iter().find_map(Member::named) {
            let (aspect, named) = (builder.name.to_string(), named.into());
            return Err(Error::NeedsLibrary { aspect, named });
        }
        let sides: Vec<_> = builder.includes().collect();
        let sharing = Sharing::new(&sides, builder.is_all_shared, budget);
        let (name, mut conflicts) = (Arc::from(&*builder.name), Vec::new());
        let (mut slots, inherited) = gather(&builder, &sharing, &mut conflicts, budget)?;
        for write in &builder.overrides {
            let is_it = |slot: &Slot| slot.id == write.component.id;
            if !slots.iter().any(is_it) {
                let required = required_by(slots.iter().map(|it| it.rust), &inherited);
                slots.extend(required.into_iter().find(is_it));
            }
            let slot =
                (slots.iter_mut().find(|it| is_it(it))).ok_or_else(|| Error::NotInAspect {
                    aspect: builder.name.to_string(),
                    component: (write.component.name)().into(),
                })?;
            *slot = (write.apply)(slot, &name);
        }
        Ok(Self {
            bonds: bond::gather(&name, builder.includes(), &builder.bonds, budget)?,
            name,
            slots,
            conflicts,
            inherited,
            builder,
            sharing,
        })
    }

    /// What its components bring along, together with `more` that are yet to be added.
    pub fn required(&self, more: impl IntoIterator<Item = &'static RustType>) -> Vec<Slot> {
        required_by(
            self.slots.iter().map(|it| it.rust).chain(more),
            &self.inherited,
        )
    }

    /// Takes out the conflicts, and gives those that its own writes have not settled.
    pub fn unsettled(&mut self) -> impl Iterator<Item = Error> {
        (self.conflicts.drain(..)).filter_map(|it| it.error(&self.name, &self.slots[it.slot]))
    }

    /// Its children, one by one, before any layer is built.
    #[cfg(feature = "files")]
    pub fn children(&self) -> Result<Vec<Planned>> {
        self.offspring().plan(true)
    }

    fn offspring(&self) -> Offspring<'_> {
        let Self {
            name,
            builder,
            sharing,
            ..
        } = self;
        Offspring {
            name,
            builder,
            sharing,
        }
    }

    /// `build_child` gives `None` for a child whose problems have been reported.
    pub fn finish(
        mut self,
        build_child: impl FnMut(ChildLayer) -> Result<Option<Aspect>>,
    ) -> Result<Aspect> {
        if let Some(error) = self.unsettled().next() {
            return Err(error);
        }
        let plan: Vec<Planned> = self.offspring().plan(false)?;
        let children = self.offspring().build(plan, build_child)?;
        let required = self.required(None);
        let Self {
            name,
            slots,
            bonds,
            builder,
            ..
        } = self;
        let includes: Vec<_> = builder.includes().cloned().collect();

        let needs_resources = !children.resources.is_empty()
            || (slots.iter().flat_map(Slot::factories)).any(|write| write.resource.is_some());
        let is_format_2 = builder.is_format_2 || includes.iter().any(|it| it.0.is_format_2);
        let is_wired = children.is_wired
            || is_format_2 && children.descendants > 0
            || bonds.iter().any(|bond| bond.value.is_some())
            || slots.iter().any(|slot| slot.links().next().is_some());
        let kinds = slots.iter().map(|slot| slot.kind().entity_kind());
        let aspect = Aspect(Arc::new(Definition {
            entity_kind: kinds.fold(EntityKind::default(), |sum, kind| sum + kind),
            is_shared: builder.is_shared,
            has_shared_base: builder.is_shared || includes.iter().any(|it| it.0.has_shared_base),
            name,
            includes,
            slots,
            required,
            children,
            bonds,
            needs_checks: needs_resources || is_wired,
            is_format_2,
            is_wired,
            #[cfg(feature = "files")]
            baseline: None,
        }));
        let entities = aspect.entity_count();
        if entities > Aspect::MAX_ENTITIES {
            let aspect = aspect.name().into();
            return Err(Error::TooManyEntities { aspect, entities });
        }
        // The others depend on where it is placed.
        aspect.check_links(aspect.links().filter(|it| it.0.up == Some(0)), false)?;
        Ok(aspect)
    }
}

/// A member's slot. If it is from a shared base, also what each side has of it. Last, whether it is only
/// required, on every side.
type Arrival<'a> = (&'a Member, &'a Slot, Vec<(usize, &'a Slot)>, bool);

/// The slots of all members, if no component comes twice other than from a shared base, and those that are
/// only required.
fn gather(
    builder: &AspectBuilder,
    sharing: &Sharing,
    conflicts: &mut Vec<Conflict>,
    budget: &mut Budget,
) -> Result<(Vec<Slot>, Vec<Slot>)> {
    let is_inherited = |it: &Removal| {
        builder
            .includes()
            .flat_map(Aspect::slots)
            .any(|slot| it.takes(slot))
    };
    if let Some(missing) = builder.removed.iter().find(|it| !is_inherited(it)) {
        let (aspect, name) = (builder.name.to_string(), missing.name.to_string());
        return Err(Error::NotInherited { aspect, name });
    }
    let mut arrivals: Vec<Arrival<'_>> = Vec::new();
    let (mut shared, mut side) = (HashMap::<usize, usize>::new(), 0);
    for member in &builder.members {
        match member {
            Member::Component(slot) => arrivals.push((member, slot, Vec::new(), false)),
            Member::Include(aspect)
                if budget.spend(
                    aspect.slots().len() * (1 + builder.removed.len() / 16),
                    size_of::<Slot>() + 16,
                ) =>
            {
                let is_kept = |slot: &&Slot| !builder.removed.iter().any(|it| it.takes(slot));
                let listed = aspect.slots().iter().filter(is_kept).map(|it| (it, false));
                for (slot, is_required) in
                    listed.chain(aspect.0.required.iter().map(|it| (it, true)))
                {
                    let family = identity(&slot.family);
                    if !sharing.shares(side, family) {
                        arrivals.push((member, slot, Vec::new(), is_required));
                    } else if let Some(&first) = shared.get(&family) {
                        arrivals[first].2.push((side, slot));
                        arrivals[first].3 &= is_required;
                    } else {
                        shared.insert(family, arrivals.len());
                        arrivals.push((member, slot, vec![(side, slot)], is_required));
                    }
                }
                side += 1;
            }
            _ => {}
        }
    }
    let (mut slots, mut givers) = (Vec::with_capacity(arrivals.len()), HashMap::new());
    let mut required = Vec::new();
    for (member, slot, versions, is_required) in arrivals {
        if is_required {
            required.push(slot.clone());
            continue;
        }
        let merged = match versions.is_empty() {
            true => Some(slot.clone()),
            false => Versions {
                sharing,
                slots: versions,
            }
            .merge(slots.len(), conflicts, budget),
        };
        let Some(merged) = merged else { continue };
        if let Some(first) = givers.insert(slot.kind().id(), member) {
            let route = |member: &Member| {
                let mut names = vec![builder.name.to_string()];
                if let Member::Include(aspect) = member {
                    names.extend(aspect.route(slot.kind()).0);
                }
                Route(names)
            };
            return Err(Error::DuplicateComponent {
                component: slot.kind().name().into(),
                routes: [first, member].map(route),
            });
        }
        slots.push(merged);
    }
    Ok((slots, required))
}
