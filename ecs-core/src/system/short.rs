//! Functions whose parameters say what they use: short systems, and run conditions.

use std::any::type_name;
use std::marker::PhantomData;
use std::sync::Arc;

use super::call::{Call, CallScope, Peers};
use super::definition::Loan;
use super::meta::SystemMeta;
use super::needs::Needs;
use super::param::{Param, ReadOnlyParam, Role, Skip};
use super::runner::Runner;
use super::when::{IntoWhen, When};
use crate::change::{Commands, DueHooks, Journal, Outcome, Scope};
use crate::error::Result;
use crate::resource::Unavailable;
use crate::storage::{Storage, SystemNumber};
use crate::util::for_tuples;

/// What errors and reports call the parameters, whose own names cannot be seen.
const NAMES: [&str; 16] = [
    "parameter 1",
    "parameter 2",
    "parameter 3",
    "parameter 4",
    "parameter 5",
    "parameter 6",
    "parameter 7",
    "parameter 8",
    "parameter 9",
    "parameter 10",
    "parameter 11",
    "parameter 12",
    "parameter 13",
    "parameter 14",
    "parameter 15",
    "parameter 16",
];

/// A function whose parameters are the tuple `P` of [`Param`]s, and which returns an `R`.
pub trait WithParams<P, R>: Send + 'static {
    const ROLES: &[Role];

    fn declare(needs: &mut Needs<'_>);

    fn call_with(&mut self, loan: &mut Loan<'_>) -> Result<R, Skip>;
}

macro_rules! call_with {
    ($function:expr, $loan:ident, $R:ty, $($P:ident $p:ident),*) => {{
        /// Picks the bound that takes the borrowed parameters.
        #[inline(always)]
        fn call<R, $($P),*>(mut function: impl FnMut($($P),*) -> R, ($($p,)*): ($($P,)*)) -> R {
            function($($p),*)
        }
        Ok(call::<$R, $($P::Item<'_>),*>($function, ($($P::take($loan)?,)*)))
    }};
}

macro_rules! with_params {
    ($($P:ident $p:ident),*) => {
        // The first bound infers the parameters' types. The second keeps them from outliving a call.
        #[allow(unused_variables, unused_mut, reason = "a function with no parameters")]
        impl<F, R, $($P: Param),*> WithParams<($($P,)*), R> for F
        where
            F: FnMut($($P),*) -> R + for<'w> FnMut($($P::Item<'w>),*) -> R + Send + 'static,
        {
            const ROLES: &[Role] = &[$($P::ROLE),*];

            fn declare(needs: &mut Needs<'_>) {
                let mut names = NAMES.into_iter();
                $($P::declare(needs, names.next().unwrap_or_default());)*
            }

            #[inline(always)]
            fn call_with(&mut self, loan: &mut Loan<'_>) -> Result<R, Skip> {
                call_with!(self, loan, R, $($P $p),*)
            }
        }

        #[allow(unused_variables, reason = "a function with no parameters")]
        impl<F, $($P: ReadOnlyParam),*> IntoWhen<fn($($P),*)> for F
        where
            F: Fn($($P),*) -> bool + for<'w> Fn($($P::Item<'w>),*) -> bool + Send + Sync + 'static,
        {
            fn into_when(self) -> When {
                // Parameters that only read cannot clash, so they need no declaration.
                let ask = move |loan: &mut Loan<'_>| call_with!(&self, loan, bool, $($P $p),*);
                When::reading(type_name::<F>(), move |shared, system| {
                    let (call, system) = (Call::Update, system.outside());
                    match ask(&mut Loan { shared, call, system, commands: None, journal: None }) {
                        Err(Skip::Unavailable(why)) => Err(why),
                        answer => Ok(answer.unwrap_or(false)),
                    }
                })
            }
        }
    };
}
for_tuples!(with_params);

/// A short system behind a `dyn`.
pub(super) struct Short<F, P, R> {
    function: F,
    journal: Journal,
    number: SystemNumber,
    name: Arc<str>,
    signature: PhantomData<fn(P) -> R>,
}

impl<F: WithParams<P, R>, P, R> Short<F, P, R> {
    pub fn check(system: &str, storage: &mut Storage) -> Result<SystemMeta> {
        let meta = SystemMeta::of_function::<F>();
        let mut needs = Needs::new(system, storage, meta);
        F::declare(&mut needs);
        check_together(needs, F::ROLES)
    }

    /// The system must have been checked.
    pub fn new(function: F, number: SystemNumber, name: Arc<str>) -> Self {
        let (journal, signature) = Default::default();
        Self {
            function,
            journal,
            number,
            name,
            signature,
        }
    }
}

/// Refuses parameters that are fine one by one.
fn check_together(mut needs: Needs<'_>, roles: &[Role]) -> Result<SystemMeta> {
    for second in 0..needs.meta.filters.len() {
        (0..second).for_each(|first| needs.disjoint(first, second));
    }
    let count = |wanted: &[Role]| roles.iter().filter(|it| wanted.contains(it)).count();
    let events = count(&[Role::Event, Role::On]);
    if count(&[Role::Commands, Role::ParallelCommands]) > 1 {
        needs.refuse_because("it takes commands twice; take them once");
    } else if events > 1 {
        needs.refuse_because("it takes more than one event; write a function for each");
    } else if count(&[Role::Row]) > 0 && count(&[Role::On]) == 0 {
        needs.refuse_because("its `Row` belongs to no event; add an `On`, or take a `Query`");
    } else if events > 0 && !needs.meta.observed.is_empty() {
        needs.refuse_because(
            "`Added` and `Changed` hold for nothing in a listener; ask for them in a system with no event",
        );
    }
    needs.meta.may_be_parallel = count(&[Role::Commands, Role::Local]) == 0;
    needs.finish()
}

const fn has(roles: &[Role], wanted: Role) -> bool {
    matches!(roles, [first, rest @ ..] if *first as u8 == wanted as u8 || has(rest, wanted))
}

impl<F: WithParams<P, R>, P, R: Outcome> Runner for Short<F, P, R> {
    #[inline(always)]
    fn call(&mut self, call: &Call<'_>, scope: CallScope<'_>) -> Result<(), Unavailable> {
        match call {
            Call::Update if const { !has(F::ROLES, Role::Event) && !has(F::ROLES, Role::On) } => {}
            Call::Event(..) if const { has(F::ROLES, Role::Event) } => {}
            Call::EventAt(..) if const { has(F::ROLES, Role::On) } => {}
            _ => return Ok(()),
        }
        let (shared, name) = (scope.shared, &*self.name);
        let mut commands =
            (scope.alone).map(|(exclusive, _)| Commands::new(shared, exclusive, name, self.number));
        let outcome = self.function.call_with(&mut Loan {
            shared,
            call: *call,
            system: self.number,
            commands: commands.as_mut().map(Commands::reborrow),
            journal: Some(&mut self.journal),
        });
        let error = match outcome {
            Ok(outcome) => outcome.into_result().err(),
            Err(Skip::Unavailable(why)) => return Err(why),
            Err(Skip::Silently) => None,
        };
        let Some(commands) = &mut commands else {
            if let Some(error) = error {
                self.journal.commands().queue(|it| it.fail(error));
            }
            return Ok(());
        };
        if const { has(F::ROLES, Role::ParallelCommands) } {
            self.journal.replay(commands);
        }
        error.into_iter().for_each(|error| commands.fail(error));
        Ok(())
    }

    /// A function has no hooks, and the default would compile `call` once more.
    fn run_due(&mut self, _: &mut DueHooks, _: &mut Scope, _: &mut dyn Peers) -> bool {
        false
    }

    fn journal(&mut self) -> Option<&mut Journal> {
        Some(&mut self.journal)
    }
}
