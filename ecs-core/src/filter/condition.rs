use std::marker::PhantomData;

use super::expr::Expr;
use super::view::View;
use crate::storage::bits::Bits;
use crate::storage::{ChangeKind, Component, Disabled, SparseSet, Storage, Tracked};
use crate::util::{Sealed, for_tuples};

/// A test on an entity that fetches nothing.
///
/// | In a `#[filter]` | As a type | Holds if the entity |
/// |---|---|---|
/// | `A` | `A` | has the component `A` |
/// | `!A` | [`Not<A>`] | does not |
/// | `A & B` | `(A, B)` | meets all |
/// | `A \| B` | [`Or<(A, B)>`] | meets at least one |
/// | `Added<A>` | [`Added<A>`] | got an `A` since the system last ran |
/// | `Changed<A>` | [`Changed<A>`] | got an `A`, or had it written, since then |
/// | `HasParent`, `HasChildren` | [`HasParent`](crate::HasParent), [`HasChildren`](crate::HasChildren) | has a parent, or a child |
/// | `HasTarget<R>`, `HasSource<R>` | [`HasTarget<R>`](crate::HasTarget), [`HasSource<R>`](crate::HasSource) | has a link of the relation `R`, or is the target of one |
///
/// They nest freely, and a type alias gives a condition a name that both spellings can use.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a condition",
    note = "a condition is a component, or is built from them; add `#[derive(Component)]` if it is \
            meant to be one",
    note = "`ChildOf`, `LinkTo` and `Key` are bundles, not components; the conditions on links are \
            `HasParent`, `HasChildren`, `HasTarget<R>` and `HasSource<R>`",
    note = "`Added<T>` and `Changed<T>` need `#[component(track)]` on `T`"
)]
pub trait Condition: Sealed<Or<()>> {
    #[doc(hidden)]
    type Source<'w>: Copy + Send + Sync;

    /// Whether `word` only ever has bits of resident entities.
    #[doc(hidden)]
    const BOUNDED: bool;

    /// Whether it names `Disabled`, so that the filter does not hide such entities.
    #[doc(hidden)]
    const NAMES_DISABLED: bool = false;

    /// As `Fetch::source`.
    #[doc(hidden)]
    fn source<'w>(view: View<'w>, half: &'w Storage) -> Self::Source<'w>;

    /// At least the words of a page in which something matches.
    #[doc(hidden)]
    fn summary(source: Self::Source<'_>, page: usize) -> u64;

    #[doc(hidden)]
    fn word(source: Self::Source<'_>, word: usize) -> u64;

    #[doc(hidden)]
    fn expr(storage: &mut Storage) -> Expr;
}

/// A [`Condition`] that depends only on which components and links an entity has.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a one-off query or in a filter with hooks or listeners",
    note = "such a condition is built from components, and from `HasParent` and its like; `ChildOf` is a bundle",
    note = "`Added` and `Changed` mean \"since this system last ran\"; put them in a filter of \
            their own, with no `enter` or `exit`"
)]
pub trait Structural: Condition {}

impl<T: Component> Sealed<Or<()>> for T {}
#[diagnostic::do_not_recommend]
impl<T: Component> Structural for T {}

#[diagnostic::do_not_recommend]
impl<T: Component> Condition for T {
    type Source<'w> = &'w SparseSet;

    const BOUNDED: bool = true;
    const NAMES_DISABLED: bool = T::__IS_DISABLED;

    #[inline(always)]
    fn source<'w>(_: View<'w>, half: &'w Storage) -> &'w SparseSet {
        half.set_of::<T>()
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
        Expr::Has(storage.register::<T>())
    }
}

/// The [`Condition`] that holds where `C` does not.
#[derive(Debug)]
pub struct Not<C>(PhantomData<C>);

impl<C> Sealed<Or<()>> for Not<C> {}
impl<C: Structural> Structural for Not<C> {}

impl<C: Condition> Condition for Not<C> {
    type Source<'w> = C::Source<'w>;

    const BOUNDED: bool = false;
    const NAMES_DISABLED: bool = C::NAMES_DISABLED;

    #[inline(always)]
    fn source<'w>(view: View<'w>, half: &'w Storage) -> Self::Source<'w> {
        C::source(view, half)
    }

    #[inline(always)]
    fn summary(_: Self::Source<'_>, _: usize) -> u64 {
        !0
    }

    #[inline(always)]
    fn word(source: Self::Source<'_>, word: usize) -> u64 {
        !C::word(source, word)
    }

    fn expr(storage: &mut Storage) -> Expr {
        Expr::Not(Box::new(C::expr(storage)))
    }
}

/// The [`Condition`] that always holds. By naming [`Disabled`], it lets disabled entities match too.
pub type MaybeDisabled = Or<(Disabled, Not<Disabled>)>;

/// The [`Condition`] that holds where at least one in the tuple `C` does.
#[derive(Debug)]
pub struct Or<C>(PhantomData<C>);

macro_rules! combine {
    ($Self:ty, $start:expr, $op:tt, $bounded:expr, $join:expr, $($C:ident $c:ident),*) => {
        impl<$($C),*> Sealed<Or<()>> for $Self {}
        impl<$($C: Structural),*> Structural for $Self {}

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($C: Condition),*> Condition for $Self {
            type Source<'w> = ($($C::Source<'w>,)*);

            const BOUNDED: bool = $bounded;
            const NAMES_DISABLED: bool = false $(|| $C::NAMES_DISABLED)*;

            #[inline(always)]
            fn source<'w>(view: View<'w>, half: &'w Storage) -> Self::Source<'w> {
                ($($C::source(view, half),)*)
            }

            #[inline(always)]
            fn summary(($($c,)*): Self::Source<'_>, page: usize) -> u64 {
                $start $($op $C::summary($c, page))*
            }

            #[inline(always)]
            fn word(($($c,)*): Self::Source<'_>, word: usize) -> u64 {
                $start $($op $C::word($c, word))*
            }

            fn expr(storage: &mut Storage) -> Expr {
                $join(vec![$($C::expr(storage)),*])
            }
        }
    };
}

macro_rules! all_and_any {
    ($($C:ident $c:ident),*) => {
        combine!(($($C,)*), u64::MAX, &, false $(|| $C::BOUNDED)*, Expr::all, $($C $c),*);
        combine!(Or<($($C,)*)>, u64::MIN, |, true $(&& $C::BOUNDED)*, Expr::Any, $($C $c),*);
    };
}
for_tuples!(all_and_any);

macro_rules! since_last_run {
    ($(#[$doc:meta])* $Kind:ident) => {
        $(#[$doc])*
        ///
        /// `T` needs `#[component(track)]`. On a system's first run, everything is new. The
        /// condition is meant for `update` and `before_update`, and holds for nothing in hooks and
        /// listeners.
        #[derive(Debug)]
        pub struct $Kind<T>(PhantomData<T>);

        impl<T> Sealed<Or<()>> for $Kind<T> {}

        impl<T: Component<Tracking = Tracked>> Condition for $Kind<T> {
            type Source<'w> = (&'w SparseSet, Option<&'w Bits>);

            const BOUNDED: bool = true;

            #[inline]
            fn source<'w>(view: View<'w>, half: &'w Storage) -> Self::Source<'w> {
                let set = T::source(view, half);
                (set, set.changes.visible(view.system, ChangeKind::$Kind))
            }

            #[inline(always)]
            fn summary((_, marked): Self::Source<'_>, page: usize) -> u64 {
                marked.map_or(0, |marked| marked.summary(page))
            }

            #[inline(always)]
            fn word((set, marked): Self::Source<'_>, word: usize) -> u64 {
                marked.map_or(0, |marked| marked.word(word) & T::word(set, word))
            }

            fn expr(storage: &mut Storage) -> Expr {
                Expr::Since(ChangeKind::$Kind, storage.register::<T>())
            }
        }
    };
}

since_last_run! {
    /// The [`Condition`] that an entity got its `T` since this system last ran.
    Added
}

since_last_run! {
    /// The [`Condition`] that an entity's `T` was inserted, replaced or written since this system
    /// last ran. What the system itself writes through its pools does not count.
    Changed
}
