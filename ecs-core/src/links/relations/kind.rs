//! What a type says about its kind of link.

use std::any::TypeId;
use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::column::Column;
use crate::entity::Entity;
use crate::storage::{ComponentId, Description, Storage, TypeInfo};

/// A kind of link from one entity, the *source*, to another, the *target*. Each link has one value of
/// the type, and two entities have at most one link of a kind in each direction.
///
/// Implement it with [the derive](macro@crate::Relation).
///
/// ```
/// use ecs_core::{Relation, World};
///
/// #[derive(Relation)]
/// #[relation(one_source, despawn_targets)]
/// struct Owns;
///
/// let mut world = World::new();
/// let (hero, sword) = (world.spawn(()), world.spawn(()));
/// world.relations_mut().link(hero, Owns, sword)?;
/// assert_eq!(world.relations().source::<Owns>(sword), Some(hero));
///
/// world.despawn(hero)?;
/// assert!(!world.is_alive(sword));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a relation",
    note = "add `#[derive(Relation)]` to its definition"
)]
pub trait Relation: Send + Sync + Sized + 'static {
    /// Which links are allowed, and what a despawn does.
    const RULES: RelationRules = RelationRules::NONE;

    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;

    #[doc(hidden)]
    fn describe() -> Description<Self> {
        Description::default()
    }
}

/// The options of a [`Relation`](macro@crate::Relation).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RelationRules {
    /// A source has at most one target. A new link takes the place of the old one.
    pub one_target: bool,
    /// A target has at most one source. A new link takes the place of the old one.
    pub one_source: bool,
    /// A link has no direction: each end is a target and a source of the other.
    pub symmetric: bool,
    /// A link is refused if its target leads to its source.
    pub acyclic: bool,
    /// Despawning a source despawns its targets.
    pub despawn_targets: bool,
    /// Despawning a target despawns its sources.
    pub despawn_sources: bool,
}

impl RelationRules {
    /// Many to many, and a despawn only drops the links.
    pub const NONE: Self = Self {
        one_target: false,
        one_source: false,
        symmetric: false,
        acyclic: false,
        despawn_targets: false,
        despawn_sources: false,
    };

    /// In a symmetric relation, what holds for one end holds for both.
    fn mirrored(mut self) -> Self {
        if self.symmetric {
            self.one_target |= self.one_source;
            self.despawn_targets |= self.despawn_sources;
            (self.one_source, self.despawn_sources) = (self.one_target, self.despawn_targets);
        }
        self
    }

    /// Whether an entity has at most one link on this side.
    #[inline(always)]
    pub(crate) fn has_one(self, side: Side) -> bool {
        [self.one_target, self.one_source][side as usize]
    }

    /// Whether an entity's despawn takes along those on this side.
    pub(super) fn despawns(self, side: Side) -> bool {
        [self.despawn_targets, self.despawn_sources][side as usize]
    }

    /// The sides that differ.
    pub(crate) fn sides(self) -> &'static [Side] {
        &[Side::Targets, Side::Sources][..2 - usize::from(self.symmetric)]
    }
}

/// One of an entity's two lists of links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Targets,
    Sources,
}

impl Side {
    #[inline(always)]
    pub fn opposite(self) -> Self {
        match self {
            Self::Targets => Self::Sources,
            Self::Sources => Self::Targets,
        }
    }
}

/// The key of the flag "has a link of `R` on this side".
#[inline(always)]
pub(crate) fn flag_key<R: Relation>(side: Side) -> TypeId {
    struct Key<R, const SIDE: usize>(PhantomData<R>);

    match side == Side::Targets || R::RULES.symmetric {
        true => TypeId::of::<Key<R, 0>>(),
        false => TypeId::of::<Key<R, 1>>(),
    }
}

/// A relation, with its type erased.
pub(crate) struct RelationKind {
    pub info: Arc<TypeInfo>,
    pub rules: RelationRules,
    /// By side.
    pub flag_keys: [TypeId; 2],
    pub new_column: fn() -> Box<dyn Column>,
}

impl RelationKind {
    pub fn of<R: Relation>() -> Arc<Self> {
        Arc::new(Self {
            info: R::describe().finish(R::name()),
            rules: R::RULES.mirrored(),
            flag_keys: [Side::Targets, Side::Sources].map(flag_key::<R>),
            new_column: || Box::new(Vec::<Option<R>>::new()),
        })
    }

    /// Returns the flag of each side.
    pub fn register_flags(self: &Arc<Self>, storage: &mut Storage) -> [ComponentId; 2] {
        [0, 1].map(|side| {
            let name = format!("{}<{}>", ["HasTarget", "HasSource"][side], self.info.name);
            let (key, is_transient) = (self.flag_keys[side], self.info.is_transient());
            storage.register_flag(key, name, is_transient, Box::new(self.clone()))
        })
    }

    /// `None` if snapshots cannot hold the links.
    pub(super) fn paging(&self) -> Option<LinkPaging> {
        self.info.paging.as_ref()?.downcast_ref().copied()
    }
}

#[derive(Clone, Copy)]
pub(super) struct LinkPaging {
    /// Whether a value changes only through `&mut`, so that a page that was not lent is as it was.
    pub is_shareable: bool,
    /// Adds clones of a range of the second to the first.
    pub append: fn(&mut dyn Column, &dyn Column, Range<usize>),
}

#[doc(hidden)]
impl<R: Relation + Clone> Description<R> {
    pub fn links_in_pages(mut self, is_shareable: bool) -> Self {
        self.info.paging = Some(Box::new(LinkPaging {
            is_shareable,
            append: |to, from, range| to.typed_mut::<R>().extend_from_slice(&from.typed()[range]),
        }));
        self
    }
}

/// A [`Bundle`](crate::Bundle) that links the entity to a target, as
/// [`link`](crate::Commands::link) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkTo<R>(pub R, pub Entity);

/// A [`Bundle`](crate::Bundle) that links a source to the entity, as
/// [`link`](crate::Commands::link) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkFrom<R>(pub R, pub Entity);
