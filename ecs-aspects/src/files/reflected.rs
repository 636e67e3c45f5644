//! A slot seen as a tree of values, whether a file or code made it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ecs_core::{AnyComponent, Component, ComponentType, Entity, FieldTree, Value, World};

use super::tree;
use crate::field::Path;
use crate::origin::Entry;
use crate::slot::Slot;
use crate::spot::{Located, Spot};

/// What only a Rust type's own code can tell.
#[derive(Debug)]
pub struct Reflector {
    component_type: fn() -> ComponentType,
    sample: fn(&Slot) -> Option<Sample>,
}

impl Reflector {
    pub const fn of<T: Component>() -> Self {
        Self {
            component_type: ComponentType::of::<T>,
            sample: |slot| {
                slot.component_type().is_reflected().then_some(())?;
                Sample::of_made(AnyComponent::new(
                    slot.recipe::<T>().sample(|| slot.blank())?,
                ))
            },
        }
    }
}

/// One value of a component.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    pub fields: FieldTree,
    /// Just what serde writes, which is what instances remember.
    pub written: Value,
}

impl Sample {
    pub fn of(component: &AnyComponent) -> ecs_core::Result<Self> {
        let (fields, written) = (component.field_tree()?, component.value()?);
        Ok(Self { fields, written })
    }

    fn of_made(component: ecs_core::Result<AnyComponent>) -> Option<Self> {
        Self::of(&component.ok()?).ok()
    }

    pub fn live(world: &World, entity: Entity, component: &str) -> ecs_core::Result<Self> {
        Ok(Self {
            fields: world.field_tree(entity, component)?,
            written: world.get_by_name(entity, component)?,
        })
    }

    /// Its leaves and then the further ones of `other`, which differ if a map is flattened.
    pub fn leaves_with(&self, other: &Self) -> Vec<String> {
        let (mut leaves, mut seen) = (self.fields.leaves(), BTreeSet::new());
        leaves.extend(other.fields.leaves());
        leaves.retain(|leaf| seen.insert(leaf.clone()));
        leaves
    }

    pub fn get(&self, path: &str) -> Option<Value> {
        self.fields.get(path).ok()
    }

    /// The paths of a field that code names, as far as its name tells.
    pub fn paths_of(&self, name: &str) -> Vec<String> {
        let name = name.replace("r#", "");
        let ends = name.match_indices('.').map(|it| it.0).chain([name.len()]);
        for end in ends.rev().chain([0]) {
            let (found, rest) = (
                self.fields.resolve_rust(&name[..end]),
                name[end..].trim_start_matches('.'),
            );
            let within = |outer: &str| {
                tree::names(rest).fold(outer.into(), |path: String, it| tree::join(&path, &it))
            };
            match &found[..] {
                [] => {}
                _ if rest.is_empty() => return found,
                // It may be inside what serde writes as one value, or be a field that serde skips.
                [outer] => {
                    return vec![within(
                        self.fields
                            .leaf_at(&within(outer))
                            .as_ref()
                            .unwrap_or(outer),
                    )];
                }
                _ => {}
            }
        }
        vec![name]
    }
}

/// Shared by all the aspects that inherit a slot unchanged.
#[derive(Default)]
pub(crate) struct Reflected {
    /// The type, if a file defines it.
    pub runtime: Option<ComponentType>,
    pub sample: OnceLock<Option<Sample>>,
    /// The slot's line in a [`Baseline`](super::Baseline).
    pub line: OnceLock<Arc<str>>,
}

impl Slot {
    pub(super) fn component_type(&self) -> &ComponentType {
        self.family
            .ty
            .get_or_init(self.rust.reflector.component_type)
    }

    /// The component with stand-ins for its links and for what its factories make. It is `None` if
    /// the type is not reflected, or if a factory makes it whole and it has no default.
    pub(crate) fn sample(&self) -> Option<&Sample> {
        let sample = || match &self.reflected.runtime {
            Some(ty) => self.runtime_sample(ty),
            None => (self.rust.reflector.sample)(self),
        };
        self.reflected.sample.get_or_init(sample).as_ref()
    }

    /// A `T` to look at in place of one that a factory makes.
    pub(crate) fn blank<T: Component>(&self) -> Option<T> {
        self.erased_blank()?.downcast().ok()
    }

    fn erased_blank(&self) -> Option<AnyComponent> {
        self.component_type().make(()).ok()
    }

    /// Replaces the Rust name of the field that lies at these addresses within `component`.
    pub(crate) fn name_as_files_do<T: Component>(
        &self,
        located: &mut Located,
        component: &T,
        addresses: Range<usize>,
    ) {
        let Some(sample) = self.sample() else { return };
        let by_name = Spot {
            paths: sample.paths_of(&located.spot.paths[0]),
            bytes: None,
        };
        let by_address = self.component_type().paths_at(component, addresses);
        located.is_evident = by_address.iter().all(|it| by_name.covers_path(it));
        located.spot.paths = if located.is_evident {
            by_name.paths
        } else {
            by_address
        };
    }

    /// The writes that reach any part of a path, from the outermost to the first that covers it.
    pub(super) fn writes_at(&self, path: &str) -> Vec<&Entry> {
        let mut found = Vec::new();
        for write in self
            .writes
            .iter()
            .rev()
            .filter(|it| it.spot.overlaps_path(path))
        {
            found.push(&**write);
            if write.spot.covers_path(path) {
                break;
            }
        }
        found
    }

    /// Whether a factory makes any part of a path.
    pub(super) fn is_made_at(&self, path: &str) -> bool {
        self.factories().next().is_some() && self.writes_at(path).iter().any(|it| it.is_factory)
    }

    /// The fields within `spot` in which two slots differ, which is all of them if one `is_made` by a
    /// factory. `None` if reflection does not reach the spot.
    pub(crate) fn differences(
        &self,
        other: &Self,
        spot: &Spot,
        is_made: bool,
    ) -> Option<Vec<String>> {
        let (one, other) = (self.sample()?, other.sample()?);
        let mut differing = Vec::new();
        for path in &spot.paths {
            let is_leaf = |it: &Sample| it.fields.get(path).is_ok() && !it.fields.has_parts(path);
            let mut leaves = if is_leaf(one) {
                Vec::new()
            } else {
                one.leaves_with(other)
            };
            leaves.retain(|leaf| Path(path).covers(Path(leaf)));
            if leaves.is_empty() {
                one.get(path).or_else(|| other.get(path))?;
                leaves.push(path.clone());
            }
            differing.extend(
                leaves
                    .into_iter()
                    .filter(|it| is_made || one.get(it) != other.get(it)),
            );
        }
        Some(differing)
    }
}
