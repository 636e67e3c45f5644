//! The children of an aspect: those that it inherits, overrides, removes and adds.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::builder::{AspectBuilder, Member, NewChild, Source};
use super::sharing::{Sharing, identity};
use crate::aspect::Aspect;
use crate::children::{Birth, Child, Children};
use crate::error::{Error, Result, Route};

/// A child that has yet to be built.
pub(crate) struct ChildLayer {
    pub builder: AspectBuilder,
    /// The inherited child that it overrides, as each side has it.
    pub versions: Vec<Aspect>,
    /// The position of the member that the builder is from.
    #[cfg_attr(
        not(feature = "files"),
        expect(dead_code, reason = "a file's layer is found by it")
    )]
    pub member: Option<usize>,
}

pub(crate) enum Planned {
    /// All the children of an include, as they are.
    All(Aspect),
    One {
        /// What the sides have of it. It is empty for a new child.
        versions: Vec<(usize, Child)>,
        /// The position of the member that adds or overrides it.
        member: Option<usize>,
        /// A side that removes it, and one that overrides it.
        dispute: Option<[Route; 2]>,
    },
}

impl Planned {
    /// The name of an inherited child.
    pub fn name(&self) -> Option<&Arc<str>> {
        match self {
            Self::One { versions, .. } => versions.first()?.1.birth.name.as_ref(),
            Self::All(_) => None,
        }
    }
}

pub(super) struct Offspring<'a> {
    pub name: &'a Arc<str>,
    pub builder: &'a AspectBuilder,
    pub sharing: &'a Sharing,
}

impl Offspring<'_> {
    /// Unless it has to be `one_by_one`, includes that nothing touches are not taken apart.
    pub fn plan(&self, one_by_one: bool) -> Result<Vec<Planned>> {
        let builder = self.builder;
        let removed = &builder.removed_children;
        let layers: HashMap<_, _> = (builder.members.iter().enumerate())
            .filter_map(|(position, member)| Some((member.overriding_name()?, position)))
            .collect();
        let inherited = || builder.includes().flat_map(|it| it.0.children.iter());
        let names = || inherited().filter_map(|child| child.birth.name.as_deref());
        let one_by_one = one_by_one
            || !removed.is_empty()
            || !self.sharing.is_empty()
            || !layers.is_empty() && names().any(|name| layers.contains_key(name));
        if !removed.is_empty() {
            let names: BTreeSet<_> = names().collect();
            if let Some(missing) = removed.iter().find(|it| !names.contains(it.as_str())) {
                let (aspect, name) = (self.name.to_string(), missing.clone());
                return Err(Error::NotInherited { aspect, name });
            }
        }

        let mut plan = self.list(one_by_one);
        plan.retain_mut(|it| {
            it.name().is_none_or(|name| !removed.contains(&**name)) && self.reconcile(it)
        });
        let mut used = BTreeSet::new();
        for planned in &mut plan {
            if let Some((&name, &position)) =
                planned.name().and_then(|it| layers.get_key_value(&**it))
                && let Planned::One { member, .. } = planned
            {
                if !used.insert(position) {
                    let (aspect, name) = (self.name.to_string(), name.into());
                    return Err(Error::AmbiguousChild { aspect, name });
                }
                *member = Some(position);
            }
        }
        plan.retain(|it| !matches!(it, Planned::One { versions, member: Some(member), .. } if versions.is_empty() && used.contains(member)));
        Ok(plan)
    }

    /// In the order given, with a child of a shared base in the place where it first arrives.
    fn list(&self, one_by_one: bool) -> Vec<Planned> {
        let one = |versions, member| Planned::One {
            versions,
            member,
            dispute: None,
        };
        let (mut plan, mut side) = (Vec::new(), 0);
        let mut shared: HashMap<usize, Vec<usize>> = HashMap::new();
        for (position, member) in self.builder.members.iter().enumerate() {
            match member {
                Member::Child(_) => plan.push(one(Vec::new(), Some(position))),
                Member::Include(aspect) if !one_by_one => plan.push(Planned::All(aspect.clone())),
                Member::Include(aspect) => {
                    // A base may have the same child more than once.
                    let mut seen: HashMap<usize, usize> = HashMap::new();
                    for child in aspect.0.children.iter() {
                        let birth = identity(&child.birth);
                        if self.sharing.shares(side, birth) {
                            let (places, count) = (
                                shared.entry(birth).or_default(),
                                seen.entry(birth).or_default(),
                            );
                            *count += 1;
                            if let Some(&place) = places.get(*count - 1)
                                && let Planned::One { versions, .. } = &mut plan[place]
                            {
                                versions.push((side, child.clone()));
                                continue;
                            }
                            places.push(plan.len());
                        }
                        plan.push(one(vec![(side, child.clone())], None));
                    }
                    side += 1;
                }
                _ => {}
            }
        }
        plan
    }

    /// Keeps the versions that no side has built on. Tells whether the child stays.
    fn reconcile(&self, planned: &mut Planned) -> bool {
        let sharing = self.sharing;
        let Planned::One {
            versions, dispute, ..
        } = planned
        else {
            return true;
        };
        let Some(birth) = (versions.first())
            .map(|it| identity(&it.1.birth))
            .filter(|&it| sharing.shares(versions[0].0, it))
        else {
            return true;
        };
        let removers = sharing.removers(birth, &Vec::from_iter(versions.iter().map(|it| it.0)));
        if let Some(&remover) = removers.first() {
            let is_news = |it: &&(usize, Child)| {
                !removers
                    .iter()
                    .any(|&side| sharing.has_seen(side, &it.1.author))
            };
            let Some((side, child)) = versions.iter().find(is_news) else {
                return false;
            };
            *dispute = Some([
                sharing.route(remover, sharing.name(remover)),
                sharing.route(*side, &child.author),
            ]);
        }
        let (all, mut authors) = (std::mem::take(versions), BTreeSet::new());
        let is_outdated = |child: &Child| {
            let mut others = all
                .iter()
                .filter(|it| !Arc::ptr_eq(&it.1.author, &child.author));
            others.any(|it| sharing.has_seen(it.0, &child.author))
        };
        let newest = all
            .iter()
            .filter(|it| authors.insert(identity(&it.1.author)) && !is_outdated(&it.1));
        versions.extend(newest.cloned());
        true
    }

    pub fn build(
        &self,
        plan: Vec<Planned>,
        mut build_child: impl FnMut(ChildLayer) -> Result<Option<Aspect>>,
    ) -> Result<Children> {
        let mut children = Children::default();
        for planned in plan {
            let name = planned.name().map(|it| it.to_string()).unwrap_or_default();
            let (versions, member) = match planned {
                Planned::All(include) => {
                    children.inherit(&include);
                    continue;
                }
                Planned::One {
                    member: None,
                    dispute: Some(sides),
                    ..
                } => {
                    let aspect = self.name.to_string();
                    return Err(Error::RemovedAndChanged {
                        aspect,
                        name,
                        sides,
                    });
                }
                Planned::One {
                    versions, member, ..
                } => (versions, member),
            };
            let own = member.and_then(|it| self.builder.members[it].as_child());
            let mut layer = |builder| {
                let versions = versions.iter().map(|it| it.1.aspect.clone()).collect();
                build_child(ChildLayer {
                    builder,
                    versions,
                    member,
                })
            };
            let aspect = match (own.map(|it| &it.source), &versions[..]) {
                (None, [(_, only)]) => {
                    children.push(only.clone());
                    continue;
                }
                (Some(Source::Built(aspect)), _) => Some(aspect.clone()),
                (Some(Source::Layer(builder)), _) => layer(builder.clone())?,
                _ => layer(Aspect::builder(format!("{}/{name}", self.name)))?,
            };
            let Some(aspect) = aspect else { continue };
            let birth = versions
                .first()
                .map(|it| it.1.birth.clone())
                .unwrap_or_else(|| {
                    Arc::new(Birth {
                        name: own.and_then(|it: &NewChild| it.name.clone()),
                        aspect: aspect.0.name.clone(),
                    })
                });
            let author = self.name.clone();
            children.push(Child {
                aspect,
                birth,
                author,
            });
        }
        Ok(children)
    }
}
