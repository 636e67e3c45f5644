//! Small helpers with no subject of their own.

/// Runs `body`, then `cleanup`, even if `body` panics. Both get the state, which is taken by value
/// so that it can stay in registers.
#[inline(always)]
pub(crate) fn finally<T, R>(
    state: T,
    body: impl FnOnce(&mut T) -> R,
    cleanup: impl FnOnce(&mut T),
) -> R {
    struct Guard<T, F: FnOnce(&mut T)>(Option<(T, F)>);

    impl<T, F: FnOnce(&mut T)> Guard<T, F> {
        #[inline(always)]
        fn finish(&mut self) {
            if let Some((mut state, cleanup)) = self.0.take() {
                cleanup(&mut state);
            }
        }
    }

    impl<T, F: FnOnce(&mut T)> Drop for Guard<T, F> {
        fn drop(&mut self) {
            self.finish();
        }
    }

    let mut guard = Guard(None);
    let result = body(&mut guard.0.insert((state, cleanup)).0);
    // Dropping the guard would do the same, but in a call that the compiler does not inline.
    guard.finish();
    std::mem::forget(guard);
    result
}

/// Makes `targets` a copy of `sources`, item by item, in the memory of the items that it has.
pub(crate) fn refill<T, S>(
    targets: &mut Vec<T>,
    sources: impl Iterator<Item = S>,
    new: impl Fn(&S) -> T,
    copy: impl Fn(&mut T, S),
) {
    let mut len = 0;
    for source in sources {
        if len == targets.len() {
            targets.push(new(&source));
        }
        copy(&mut targets[len], source);
        len += 1;
    }
    targets.truncate(len);
}

/// A stable sort. It sorts the names apart from the items, so all types share most of its code.
pub(crate) fn sort_by_name<'a, T>(items: &mut [T], name: impl Fn(&T) -> &'a str) {
    items.sort_by_cached_key(name);
}

/// The positions of a word's ones, in ascending order.
pub(crate) struct Ones(pub u64);

impl Iterator for Ones {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if self.0 == 0 {
            return None;
        }
        let bit = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(bit)
    }
}

/// Visits the first position and the length of each run of a word's ones. Where there are many gaps,
/// joining neighbours does not pay, and each one is a run of its own.
#[inline(always)]
pub(crate) fn for_each_run_of(bits: u64, mut visit: impl FnMut(u32, usize)) {
    let starts = bits & !(bits << 1);
    if Ones(starts).nth(4).is_none() {
        Ones(starts).for_each(|bit| visit(bit, (bits >> bit).trailing_ones() as usize));
    } else {
        Ones(bits).for_each(|bit| visit(bit, 1));
    }
}

/// Holds no `T`, and admits no subtype of it. Subtyping could turn a type that has been checked for
/// aliasing into one with another `TypeId`, or let two callbacks' lifetimes unify.
pub(crate) type Invariant<T> = std::marker::PhantomData<fn(T) -> T>;

/// Keeps other crates from implementing a trait. `Role` differs for each such trait, so that a type
/// can be admitted to each one separately.
pub trait Sealed<Role> {}

/// Calls a macro for each tuple size from 0 to 16, with a type name and a variable name per field.
macro_rules! for_tuples {
    ($call:ident) => {
        for_tuples!(@ $call [] T0 t0 T1 t1 T2 t2 T3 t3 T4 t4 T5 t5 T6 t6 T7 t7
            T8 t8 T9 t9 T10 t10 T11 t11 T12 t12 T13 t13 T14 t14 T15 t15);
    };
    (@ $call:ident [$($T:ident $t:ident)*]) => {
        $call!($($T $t),*);
    };
    (@ $call:ident [$($T:ident $t:ident)*] $Next:ident $next:ident $($rest:tt)*) => {
        $call!($($T $t),*);
        for_tuples!(@ $call [$($T $t)* $Next $next] $($rest)*);
    };
}
pub(crate) use for_tuples;

/// Implements `Debug` as the type's bare name, for types whose contents would tell a user nothing.
macro_rules! opaque_debug {
    ($name:ident $(<$($argument:tt),*>)? $(where [$($generics:tt)*])?) => {
        impl$(<$($generics)*>)? std::fmt::Debug for $name $(<$($argument),*>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use opaque_debug;

/// Ties a value to one callback: no value from anywhere else has the same `'w` to be swapped in.
pub(crate) type Brand<'w> = Invariant<&'w ()>;
