//! Tuples of terms, and the vectorised loop over a run.
//!
//! Invariant: a tuple matches only where each of its terms does, and its runs are runs of each.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::borrow::Cow;

use super::access::Access;
use super::expr::Expr;
use super::fetch::{Fetch, ReadOnlyFetch, Run};
use super::view::View;
use crate::storage::Storage;
use crate::util::{Sealed, for_tuples};

/// Defines the loop over one run.
///
/// Each slice is an argument of its own and the function is never inlined, since only then does the
/// compiler know that the slices do not overlap. The AVX2 copy does not enable FMA, so both copies
/// round alike.
macro_rules! run_loop {
    ($(#[$target:meta])* $name:ident: $($Q:ident $q:ident),*) => {
        /// # Safety
        /// The slices are those of `run`.
        $(#[$target])*
        #[inline(never)]
        unsafe fn $name<'w, B, $($Q: Fetch),*>(
            $($q: $Q::Slice<'w>,)*
            run: Run<($($Q::Cursor<'w>,)*)>,
            mut so_far: B,
            fold: &mut impl FnMut(B, ($($Q::Item<'w>,)*)) -> B,
        ) -> B {
            let mut slices = ($($q,)*);
            for row in 0..run.len as usize {
                // SAFETY: each row of the run is taken once.
                let item = unsafe { <($($Q,)*)>::row(run.cursor, run.bit, &mut slices, row) };
                so_far = fold(so_far, item);
            }
            so_far
        }
    };
}

macro_rules! fetch_tuple {
    ($($Q:ident $q:ident),*) => {
        impl<$($Q),*> Sealed<Access> for ($($Q,)*) {}
        impl<$($Q: ReadOnlyFetch),*> ReadOnlyFetch for ($($Q,)*) {}

        #[allow(unused, clippy::unused_unit, clippy::extra_unused_lifetimes, reason = "the empty tuple")]
        #[allow(non_snake_case, reason = "type names double as a second set of variable names")]
        #[allow(clippy::too_many_arguments, reason = "one for each slice")]
        impl<$($Q: Fetch),*> Fetch for ($($Q,)*) {
            type Item<'w> = ($($Q::Item<'w>,)*);
            type Slice<'w> = ($($Q::Slice<'w>,)*);
            type ReadOnly = ($($Q::ReadOnly,)*);
            type Source<'w> = ($($Q::Source<'w>,)*);
            type Cursor<'w> = ($($Q::Cursor<'w>,)*);

            const BOUNDED: bool = false $(|| $Q::BOUNDED)*;
            const NAMES_DISABLED: bool = false $(|| $Q::NAMES_DISABLED)*;

            #[inline(always)]
            fn visit_access(visit: &mut impl FnMut(Access)) {
                $($Q::visit_access(visit);)*
            }

            fn expr(storage: &mut Storage) -> Expr {
                Expr::all(vec![$($Q::expr(storage)),*])
            }

            fn missing(($($q,)*): Self::Source<'_>, index: u32) -> Option<Cow<'static, str>> {
                None $(.or_else(|| $Q::missing($q, index)))*
            }

            #[inline(always)]
            fn source<'w>(view: View<'w>, half: &'w Storage) -> Self::Source<'w> {
                ($($Q::source(view, half),)*)
            }

            #[inline(always)]
            fn summary(($($q,)*): Self::Source<'_>, page: usize) -> u64 {
                u64::MAX $(& $Q::summary($q, page))*
            }

            #[inline(always)]
            fn word(($($q,)*): Self::Source<'_>, word: usize) -> u64 {
                u64::MAX $(& $Q::word($q, word))*
            }

            #[inline(always)]
            fn cursor<'w>(($($q,)*): Self::Source<'w>, word: usize) -> Self::Cursor<'w> {
                ($($Q::cursor($q, word),)*)
            }

            #[inline(always)]
            fn in_order(($($q,)*): Self::Source<'_>) -> bool {
                true $(&& $Q::in_order($q))*
            }

            #[inline(always)]
            fn is_direct(($($q,)*): Self::Source<'_>) -> bool {
                true $(&& $Q::is_direct($q))*
            }

            #[inline(always)]
            fn direct_cursor<'w>(($($q,)*): Self::Cursor<'w>, index: u32) -> Self::Cursor<'w> {
                ($($Q::direct_cursor($q, index),)*)
            }

            #[inline(always)]
            fn linear<'w>(($($q,)*): Self::Cursor<'w>, bit: u32) -> Self::Cursor<'w> {
                ($($Q::linear($q, bit),)*)
            }

            #[inline(always)]
            unsafe fn linear_item<'w>(($($q,)*): Self::Cursor<'w>, bit: usize) -> Self::Item<'w> {
                // SAFETY: what holds for the tuple holds for each term.
                unsafe { ($($Q::linear_item($q, bit),)*) }
            }

            #[inline(always)]
            fn consecutive(($($q,)*): Self::Cursor<'_>, bit: u32, mut len: u32) -> u32 {
                $(len = $Q::consecutive($q, bit, len);)*
                len
            }

            #[inline(always)]
            fn continues(($($q,)*): Self::Cursor<'_>, ($($Q,)*): Self::Cursor<'_>) -> bool {
                true $(&& $Q::continues($q, $Q))*
            }

            #[inline(always)]
            unsafe fn item<'w>(($($q,)*): Self::Cursor<'w>, bit: u32) -> Self::Item<'w> {
                // SAFETY: where the tuple matches, each term does; the rest is the caller's promise.
                unsafe { ($($Q::item($q, bit),)*) }
            }

            #[inline(always)]
            unsafe fn slice<'w>(($($q,)*): Self::Cursor<'w>, bit: u32, len: u32) -> Self::Slice<'w> {
                // SAFETY: a run of the tuple is a run of each term.
                unsafe { ($($Q::slice($q, bit, len),)*) }
            }

            #[inline(always)]
            fn mark_run(($($q,)*): Self::Cursor<'_>, bit: u32, len: u32) {
                $($Q::mark_run($q, bit, len);)*
            }

            #[inline(always)]
            unsafe fn row<'w>(
                ($($q,)*): Self::Cursor<'w>,
                bit: u32,
                ($($Q,)*): &mut Self::Slice<'w>,
                row: usize,
            ) -> Self::Item<'w> {
                // SAFETY: the caller's promise.
                unsafe { ($($Q::row($q, bit, $Q, row),)*) }
            }

            #[inline(always)]
            unsafe fn fold_run<'w, B>(
                run: Run<Self::Cursor<'w>>,
                avx2: bool,
                init: B,
                fold: &mut impl FnMut(B, Self::Item<'w>) -> B,
            ) -> B {
                // SAFETY: the caller's promise.
                let ($($q,)*) = unsafe { Self::slice(run.cursor, run.bit, run.len) };

                #[cfg(target_arch = "x86_64")]
                if avx2 {
                    run_loop!(#[target_feature(enable = "avx2")] wide: $($Q $q),*);
                    // SAFETY: these are the run's slices, and the caller has checked for AVX2.
                    return unsafe { wide::<B, $($Q),*>($($q,)* run, init, fold) };
                }

                run_loop!(portable: $($Q $q),*);
                // SAFETY: these are the run's slices.
                unsafe { portable::<B, $($Q),*>($($q,)* run, init, fold) }
            }
        }
    };
}
for_tuples!(fetch_tuple);
