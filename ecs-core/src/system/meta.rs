//! What the world knows about a system, and which parallel systems may therefore run together.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::change::HookedFilter;
use crate::filter::{Access, Expr};
use crate::resource::Resources;
use crate::storage::{ChangeKind, ComponentId, TypeInfo};
use crate::time::Step;

/// The part of a declaration that does not depend on the system's type.
#[derive(Default)]
pub(crate) struct SystemMeta {
    pub step: Step,
    pub order: Option<i32>,
    pub parallel: bool,
    pub has_closures: bool,
    /// What the system has said about its fields. `None` if there is nothing to keep.
    pub state: Option<Arc<TypeInfo>>,
    pub filters: Vec<DeclaredFilter>,
    pub hooked: Vec<HookedFilter>,
    pub resources: Vec<(&'static str, Access)>,
    pub providers: Vec<fn(&mut Resources)>,
    pub events: Vec<TypeId>,
    pub observed: Vec<Observed>,
    /// The component of each `#[on_change]`.
    pub reactions: Vec<ComponentId>,
}

/// A component whose changes a system asks for.
pub(crate) struct Observed {
    pub component: ComponentId,
    pub kind: ChangeKind,
    pub access: Access,
}

pub(crate) struct DeclaredFilter {
    pub name: Cow<'static, str>,
    pub accesses: Vec<Access>,
    pub expr: Expr,
}

/// Why two systems must not run together.
pub(crate) enum Conflict<'a> {
    Resource(Access),
    Component {
        component: Access,
        filters: [&'a str; 2],
    },
    /// One writes a component whose changes the other asks for.
    Changes(Access),
}

impl SystemMeta {
    pub fn conflict_with<'a>(&'a self, other: &'a Self) -> Option<Conflict<'a>> {
        let clashes = |access: &Access| {
            other
                .resources
                .iter()
                .any(|(_, it)| access.clashes_with(it))
        };
        let resource = self
            .resources
            .iter()
            .map(|&(_, access)| access)
            .find(clashes);
        let component = || {
            let mut pairs = self
                .filters
                .iter()
                .flat_map(|a| other.filters.iter().map(move |b| (a, b)));
            pairs.find_map(|(a, b)| {
                Some(Conflict::Component {
                    component: a.overlap_across_systems(b)?,
                    filters: [&a.name, &b.name],
                })
            })
        };
        let changes = || {
            self.observed_write(other)
                .or_else(|| other.observed_write(self))
        };
        resource
            .map(Conflict::Resource)
            .or_else(component)
            .or_else(|| changes().map(Conflict::Changes))
    }

    /// Something that `writer` writes, and whose changes this system asks for.
    fn observed_write(&self, writer: &Self) -> Option<Access> {
        let mut writes = writer.filters.iter().flat_map(|filter| &filter.accesses);
        // A write adds nothing, so `Added` cannot tell whether it came first.
        let changes = self
            .observed
            .iter()
            .filter(|it| it.kind == ChangeKind::Changed);
        writes
            .find(|write| changes.clone().any(|it| it.access.clashes_with(write)))
            .copied()
    }
}

impl DeclaredFilter {
    /// A component through which both could reach one value, with at least one writing it.
    pub fn overlap(&self, other: &Self) -> Option<Access> {
        self.clash(other)
            .filter(|_| !self.expr.excludes(&other.expr))
    }

    /// What has changed for one system says nothing about what has for another.
    fn overlap_across_systems(&self, other: &Self) -> Option<Access> {
        let (this, that) = (
            self.expr.ignoring_changes(false),
            other.expr.ignoring_changes(false),
        );
        self.clash(other).filter(|_| !this.excludes(&that))
    }

    fn clash(&self, other: &Self) -> Option<Access> {
        let clashes = |access: &Access| {
            other
                .accesses
                .iter()
                .any(|other| access.clashes_with(other))
        };
        self.accesses.iter().copied().find(clashes)
    }
}

impl fmt::Display for Conflict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource(resource) => {
                write!(
                    f,
                    "both use the resource `{}`, and one writes it",
                    (resource.name)()
                )
            }
            Self::Component {
                component,
                filters: [first, second],
            } => write!(
                f,
                "the filters `{first}` and `{second}` can reach the same `{}`, and one writes it",
                (component.name)()
            ),
            Self::Changes(component) => {
                write!(
                    f,
                    "one writes `{}`, and the other asks for its changes",
                    (component.name)()
                )
            }
        }
    }
}
