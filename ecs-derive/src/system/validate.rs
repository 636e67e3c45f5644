use syn::Ident;
use syn::ext::IdentExt;

use super::condition::spelling;
use super::parse::{Filter, System};
use super::terms::{Term, Terms};
use crate::errors::Errors;

/// Reports what is wrong, and removes whatever would cause further errors once expanded.
pub fn validate(system: &mut System, errors: &mut Errors) {
    system.persistence.validate(errors);
    system.filters.retain(|filter| {
        let reserved = filter.name == "split";
        if reserved {
            errors.push(
                &filter.name,
                "`split` is a method of `cx.pools`; choose another name",
            );
        }
        !reserved
    });
    remove_namesakes(&mut system.filters, |filter| &filter.name, "filter", errors);
    remove_namesakes(
        &mut system.resources,
        |resource| &resource.name,
        "resource",
        errors,
    );
    system
        .filters
        .iter()
        .for_each(|filter| check_filter(filter, errors));

    let resources = system.resources.iter();
    let borrows: Vec<_> = resources
        .filter_map(|it| Some((&it.name, Term::of(&it.borrow)?)))
        .collect();
    for (position, (name, borrow)) in borrows.iter().enumerate() {
        if let Some((first, _)) = borrows[..position]
            .iter()
            .find(|(_, it)| it.clashes_with(borrow))
        {
            let resource = spelling(borrow.target);
            let message = format!(
                "the resource `{resource}` is declared as both `{first}` and `{name}`, and is \
                 written; declare it once, as `&mut {resource}`"
            );
            errors.push(borrow.whole, message);
        }
    }

    for local in system
        .resources
        .iter()
        .filter(|it| it.is_local && system.parallel.is_some())
    {
        errors.push(
            &local.name,
            "a parallel system may run on any thread, so it cannot use a local; remove `parallel`",
        );
    }

    let mut seen = Vec::new();
    system.events.retain(|event| {
        let is_new = !seen.contains(&spelling(event));
        if !is_new {
            errors.push(
                event,
                "the system already listens for this event; remove one",
            );
        }
        seen.push(spelling(event));
        is_new
    });
}

fn remove_namesakes<T>(
    items: &mut Vec<T>,
    name: fn(&T) -> &Ident,
    what: &str,
    errors: &mut Errors,
) {
    let mut seen = Vec::new();
    items.retain(|item| {
        let name = name(item);
        let is_new = !seen.contains(&name.unraw());
        if !is_new {
            errors.push(
                name,
                format!("the system already has a {what} `{name}`; rename one"),
            );
        }
        seen.push(name.unraw());
        is_new
    });
}

fn check_filter(filter: &Filter, errors: &mut Errors) {
    let name = &filter.name;
    let terms = Terms::of(&filter.fetch).known;
    for (position, term) in terms.iter().enumerate() {
        let Some(earlier) = terms[..position].iter().find(|it| it.clashes_with(term)) else {
            continue;
        };
        let component = spelling(term.target);
        let message = if earlier.is_peek || term.is_peek {
            format!(
                "the filter `{name}` writes `{component}`, so it cannot peek at it; loop with `each`, \
                 which gives the other rows too"
            )
        } else {
            format!(
                "the filter `{name}` fetches `{component}` twice, and writes it; fetch it once, \
                 as `&mut {component}`"
            )
        };
        errors.push(term.whole, message);
    }
    if !filter.requirement().can_hold() {
        let message = format!(
            "the filter `{name}` can never match, because it both requires and rejects a \
             component; check its `!` and `&`"
        );
        errors.push(name, message);
    }
}
