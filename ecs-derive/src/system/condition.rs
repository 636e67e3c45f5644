//! The part of a filter after `if`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Path, Result, Token, Type, parenthesized, token};

#[derive(Clone)]
pub enum Condition {
    Type(Box<Type>),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

/// The most terms that `ecs-core` takes in one tuple.
const TUPLE_LIMIT: usize = 16;

/// How a type is written. Two spellings of one type look different; the world catches those.
pub fn spelling(ty: &Type) -> String {
    ty.to_token_stream().to_string().replace(' ', "")
}

impl Parse for Condition {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut alternatives = Vec::new();
        let mut terms = vec![Self::parse_term(input)?];
        loop {
            if input.peek(Token![&&]) || input.peek(Token![||]) {
                return Err(input.error("write a single `&` or `|`"));
            } else if input.parse::<Option<Token![|]>>()?.is_some() {
                alternatives.push(Self::join(std::mem::take(&mut terms), Self::All));
            } else if input.parse::<Option<Token![&]>>()?.is_none() {
                break;
            }
            terms.push(Self::parse_term(input)?);
        }
        alternatives.push(Self::join(terms, Self::All));
        Ok(Self::join(alternatives, Self::Any))
    }
}

impl Condition {
    fn parse_term(input: ParseStream) -> Result<Self> {
        if input.parse::<Option<Token![!]>>()?.is_some() {
            return Ok(Self::Not(Box::new(Self::parse_term(input)?)));
        }
        if input.peek(token::Paren) {
            let inner;
            parenthesized!(inner in input);
            let condition = inner.parse()?;
            if !inner.is_empty() {
                return Err(inner.error("join conditions with `&` or `|`"));
            }
            return Ok(condition);
        }
        if input.peek(Token![&]) {
            return Err(input.error("a condition names a component without `&`, as in `if Player`"));
        }
        if input.is_empty() || input.peek(Token![,]) {
            return Err(input.error("expected a component, as in `if Player & !Dead`"));
        }
        Ok(Self::Type(Box::new(Type::without_plus(input)?)))
    }

    fn join(mut terms: Vec<Self>, group: fn(Vec<Self>) -> Self) -> Self {
        if terms.len() > TUPLE_LIMIT {
            let rest = terms.split_off(TUPLE_LIMIT - 1);
            terms.push(Self::join(rest, group));
        }
        if terms.len() == 1 {
            terms.remove(0)
        } else {
            group(terms)
        }
    }

    pub fn visit_types_mut(&mut self, visit: &mut impl FnMut(&mut Type)) {
        match self {
            Self::Type(ty) => visit(ty),
            Self::Not(inner) => inner.visit_types_mut(visit),
            Self::All(terms) | Self::Any(terms) => {
                terms
                    .iter_mut()
                    .for_each(|term| term.visit_types_mut(visit));
            }
        }
    }

    /// The type that implements `ecs_core::Condition`.
    pub fn expand(&self, core: &Path) -> TokenStream {
        let tuple = |terms: &[Self]| {
            let terms = terms.iter().map(|term| term.expand(core));
            quote!((#(#terms,)*))
        };
        match self {
            Self::Type(ty) => ty.to_token_stream(),
            Self::Not(inner) => {
                let inner = inner.expand(core);
                quote!(#core::Not<#inner>)
            }
            Self::All(terms) => tuple(terms),
            Self::Any(terms) => {
                let terms = tuple(terms);
                quote!(#core::Or<#terms>)
            }
        }
    }

    /// An expression of type `Checked<_>`, in which `check` makes one for each component.
    pub fn checked(&self, core: &Path, check: &impl Fn(&Type) -> TokenStream) -> TokenStream {
        let (join, terms) = match self {
            Self::Type(ty) => return check(ty),
            Self::Not(inner) => {
                let inner = inner.checked(core, check);
                return quote!(#core::__private::Checked::none(#inner));
            }
            Self::All(terms) => (quote!(all), terms),
            Self::Any(terms) => (quote!(any), terms),
        };
        let terms = terms.iter().map(|term| term.checked(core, check));
        quote!(#core::__private::Checked::#join((#(#terms,)*)))
    }

    /// Whether some entity could meet it, going by the spelling of its types.
    pub fn can_hold(&self) -> bool {
        match self.first_type() {
            Some(ty) => [true, false]
                .into_iter()
                .any(|has| self.assume(&spelling(ty), has).can_hold()),
            None => self.simplified(&|_| None).constant() == Some(true),
        }
    }

    fn first_type(&self) -> Option<&Type> {
        match self {
            Self::Type(ty) => Some(ty),
            Self::Not(inner) => inner.first_type(),
            Self::All(terms) | Self::Any(terms) => terms.iter().find_map(Self::first_type),
        }
    }

    fn assume(&self, name: &str, has: bool) -> Self {
        self.simplified(&|ty| (spelling(ty) == name).then_some(has))
    }

    /// Replaces the types whose value is known, and folds the constants that result.
    fn simplified(&self, known: &dyn Fn(&Type) -> Option<bool>) -> Self {
        let group = |terms: &[Self], decisive: bool, group: fn(Vec<Self>) -> Self| {
            let mut terms: Vec<_> = terms.iter().map(|term| term.simplified(known)).collect();
            if terms.iter().any(|term| term.constant() == Some(decisive)) {
                return Self::from(decisive);
            }
            terms.retain(|term| term.constant().is_none());
            group(terms)
        };
        match self {
            Self::Type(ty) => known(ty).map_or_else(|| self.clone(), Self::from),
            Self::Not(inner) => {
                let inner = inner.simplified(known);
                inner
                    .constant()
                    .map_or_else(|| Self::Not(Box::new(inner)), |value| Self::from(!value))
            }
            Self::All(terms) => group(terms, false, Self::All),
            Self::Any(terms) => group(terms, true, Self::Any),
        }
    }

    fn constant(&self) -> Option<bool> {
        match self {
            Self::All(terms) if terms.is_empty() => Some(true),
            Self::Any(terms) if terms.is_empty() => Some(false),
            _ => None,
        }
    }
}

impl From<bool> for Condition {
    fn from(holds: bool) -> Self {
        if holds {
            Self::All(Vec::new())
        } else {
            Self::Any(Vec::new())
        }
    }
}
