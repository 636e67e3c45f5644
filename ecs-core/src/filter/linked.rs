//! Conditions on links, and the terms that fetch them.

use std::fmt;
use std::marker::PhantomData;

use super::condition::{Condition, Or, Structural};
use super::entity_slice::EntitySlice;
use super::expr::Expr;
use super::view::View;
use crate::links::{Family, Hierarchy, Linked, Relation, RelationKind, Side, Table, flag_key};
use crate::storage::{ComponentId, SparseSet, Storage, VIEW_WORD};
use crate::util::{Sealed, opaque_debug};

macro_rules! has_link {
    ($(#[$doc:meta])* $Name:ident: $side:expr) => {
        $(#[$doc])*
        pub struct $Name<R>(PhantomData<R>);

        opaque_debug!($Name<R> where [R]);

        impl<R> Sealed<Or<()>> for $Name<R> {}
        impl<R: Relation> Structural for $Name<R> {}

        impl<R: Relation> Condition for $Name<R> {
            type Source<'w> = &'w SparseSet;

            const BOUNDED: bool = true;

            #[inline(always)]
            fn source<'w>(_: View<'w>, half: &'w Storage) -> &'w SparseSet {
                half.set(half.flag(flag_key::<R>($side)))
            }

            #[inline(always)]
            fn summary(set: &SparseSet, page: usize) -> u64 {
                set.index().bits().summary(page)
            }

            #[inline(always)]
            fn word(set: &SparseSet, word: usize) -> u64 {
                set.index().word(word)
            }

            fn expr(storage: &mut Storage) -> Expr {
                Expr::Has(RelationKind::of::<R>().register_flags(storage)[$side as usize])
            }
        }
    };
}

has_link! {
    /// The [`Condition`] that an entity has a link of the relation `R`.
    HasTarget: Side::Targets
}

has_link! {
    /// The [`Condition`] that an entity is the target of a link of the relation `R`.
    HasSource: Side::Sources
}

#[derive(Clone, Copy, Debug)]
pub enum FamilySource<'w> {
    Flag(&'w SparseSet),
    /// For a one-off query in a world where no system has asked for the flag.
    Links(&'w Hierarchy),
    /// The same, in the view's half.
    ViewLinks(&'w Hierarchy),
}

macro_rules! has_family {
    ($(#[$doc:meta])* $Name:ident: $family:expr) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $Name {}

        impl Sealed<Or<()>> for $Name {}
        impl Structural for $Name {}

        impl Condition for $Name {
            type Source<'w> = FamilySource<'w>;

            // In an exit hook, links may name entities that are not resident yet.
            const BOUNDED: bool = false;

            #[inline(always)]
            fn source<'w>(view: View<'w>, half: &'w Storage) -> FamilySource<'w> {
                let hierarchy = view.links.hierarchy();
                match half.flag($family.flag_key()) {
                    ComponentId::NONE if half.records().origin() == 0 => FamilySource::Links(hierarchy),
                    ComponentId::NONE => FamilySource::ViewLinks(hierarchy),
                    id => FamilySource::Flag(half.set(id)),
                }
            }

            #[inline(always)]
            fn summary(source: FamilySource<'_>, page: usize) -> u64 {
                match source {
                    FamilySource::Flag(set) => set.index().bits().summary(page),
                    FamilySource::Links(hierarchy) => hierarchy.summary(page),
                    FamilySource::ViewLinks(_) => !0,
                }
            }

            #[inline(always)]
            fn word(source: FamilySource<'_>, word: usize) -> u64 {
                match source {
                    FamilySource::Flag(set) => set.index().word(word),
                    FamilySource::Links(hierarchy) => hierarchy.word_with($family, word),
                    FamilySource::ViewLinks(it) => it.word_with($family, VIEW_WORD + word),
                }
            }

            fn expr(storage: &mut Storage) -> Expr {
                Expr::Has($family.register_flags(storage))
            }
        }
    };
}

has_family! {
    /// The [`Condition`] that an entity has a parent.
    HasParent: Family::Parent
}

has_family! {
    /// The [`Condition`] that an entity has at least one child.
    HasChildren: Family::Children
}

/// The [term](crate::Fetch) for an entity's targets in the relation `R`. It yields a [`Linked`], and
/// matches where [`HasTarget<R>`] holds.
pub struct TargetsOf<R>(PhantomData<R>);

/// The [term](crate::Fetch) for an entity's sources in the relation `R`. It yields a [`Linked`], and
/// matches where [`HasSource<R>`] holds.
pub struct SourcesOf<R>(PhantomData<R>);

opaque_debug!(TargetsOf<R> where [R]);
opaque_debug!(SourcesOf<R> where [R]);

/// The table of a relation, if the world has one.
#[derive(Clone, Copy)]
pub struct TableRef<'w>(pub(super) Option<&'w Table>);

opaque_debug!(TableRef<'_>);

/// The targets or the sources of a run of entities, beside the [slices](crate::Pool::slices) of their
/// components.
pub struct LinkedSlice<'w, R> {
    pub(super) entities: EntitySlice<'w>,
    pub(super) table: TableRef<'w>,
    pub(super) side: Side,
    pub(super) relation: PhantomData<fn() -> R>,
}

impl<'w, R: Relation> LinkedSlice<'w, R> {
    /// Those of the entity that owns position `row` of the slices.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Linked<'w, R>> {
        Some(Linked::new(
            self.table.0,
            self.entities.get(row)?,
            self.side,
        ))
    }

    /// Those of each entity, in the order of the slices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Linked<'w, R>> + use<'w, R> {
        let (table, side) = (self.table.0, self.side);
        (self.entities.iter()).map(move |entity| Linked::new(table, entity, side))
    }
}

impl<R: Relation> fmt::Debug for LinkedSlice<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
