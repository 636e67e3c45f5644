//! What a filter fetches, as far as its spelling tells.

use syn::{GenericArgument, PathArguments, PathSegment, Type};

use super::condition::{Condition, spelling};
use super::parse::Filter;

/// One `&T` or `&mut T`.
pub struct Term<'a> {
    pub whole: &'a Type,
    pub target: &'a Type,
    pub writes: bool,
    pub optional: bool,
    /// Whether it is inside a `Peek`, and so reaches every entity.
    pub is_peek: bool,
}

impl<'a> Term<'a> {
    /// Reads `&T`, `&mut T`, or an `Option` of one.
    pub fn of(ty: &'a Type) -> Option<Self> {
        match ungrouped(ty) {
            Type::Reference(reference) => Some(Self {
                whole: ty,
                target: &reference.elem,
                writes: reference.mutability.is_some(),
                optional: false,
                is_peek: false,
            }),
            other => Self::of(argument_of(other, "Option")?)
                .filter(|term| !term.optional)
                .map(|term| Self {
                    optional: true,
                    ..term
                }),
        }
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        (self.writes || other.writes) && spelling(self.target) == spelling(other.target)
    }
}

#[derive(Default)]
pub struct Terms<'a> {
    pub known: Vec<Term<'a>>,
    /// Whether an alias or a macro hides further terms, which may write anything.
    hides_more: bool,
    /// Whether it does so inside a `Peek`.
    peeks_at_more: bool,
}

impl<'a> Terms<'a> {
    pub fn of(fetch: &'a Type) -> Self {
        let mut terms = Self::default();
        terms.collect(fetch, false);
        terms
    }

    fn collect(&mut self, ty: &'a Type, optional: bool) {
        if let Some(inner) = argument_of(ungrouped(ty), "Option") {
            return self.collect(inner, true);
        }
        if let Some(inner) = argument_of(ungrouped(ty), "Peek") {
            let first = self.known.len();
            self.collect(inner, true);
            self.known[first..]
                .iter_mut()
                .for_each(|it| it.is_peek = true);
            self.peeks_at_more |= Self::of(inner).hides_more;
            return;
        }
        match ungrouped(ty) {
            Type::Tuple(tuple) => tuple
                .elems
                .iter()
                .for_each(|elem| self.collect(elem, optional)),
            Type::Path(path) if path.path.segments.last().is_some_and(borrows_nothing) => {}
            _ => match Term::of(ty) {
                Some(term) => self.known.push(Term { optional, ..term }),
                None => self.hides_more = true,
            },
        }
    }

    pub fn may_write(&self) -> bool {
        self.hides_more || self.known.iter().any(|term| term.writes)
    }

    /// Whether it may read, through a `Peek`, what `other` writes.
    fn may_peek_at(&self, other: &Self) -> bool {
        let is_written =
            |term: &Term| other.hides_more || other.known.iter().any(|it| it.clashes_with(term));
        (self.peeks_at_more && other.may_write())
            || self.known.iter().any(|it| it.is_peek && is_written(it))
    }

    fn may_clash_with(&self, other: &Self) -> bool {
        let reaches_anything = |terms: &Self| terms.hides_more || !terms.known.is_empty();
        (self.hides_more && reaches_anything(other))
            || (other.hides_more && reaches_anything(self))
            || self
                .known
                .iter()
                .any(|term| other.known.iter().any(|other| term.clashes_with(other)))
    }
}

impl Filter {
    /// Everything that an entity must meet: the required terms, and the condition.
    pub fn requirement(&self) -> Condition {
        let required = Terms::of(&self.fetch)
            .known
            .into_iter()
            .filter(|term| !term.optional);
        let required = required.map(|term| Condition::Type(Box::new(term.target.clone())));
        Condition::All(required.chain([self.condition.clone()]).collect())
    }

    pub fn is_disjoint_from(&self, other: &Self) -> bool {
        let (ours, theirs) = (Terms::of(&self.fetch), Terms::of(&other.fetch));
        let may_share_rows =
            || Condition::All(vec![self.requirement(), other.requirement()]).can_hold();
        !(ours.may_peek_at(&theirs)
            || theirs.may_peek_at(&ours)
            || ours.may_clash_with(&theirs) && may_share_rows())
    }
}

fn borrows_nothing(term: &PathSegment) -> bool {
    let is_linked = term.ident == "TargetsOf" || term.ident == "SourcesOf";
    term.ident == "Entity" || is_linked && !term.arguments.is_none()
}

fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The `T` of a `wrapper<T>`.
fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let last = path
        .path
        .segments
        .last()
        .filter(|last| last.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
