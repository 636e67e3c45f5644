//! The derives for what a world stores: `Component`, `Resource`, `Input` and `Element`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Path, parse_quote};

use crate::errors::{Errors, set_once};
use crate::name::Name;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Component,
    Resource,
    Input,
    Element,
}

impl Kind {
    fn attribute(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Resource => "resource",
            Self::Input => "input",
            Self::Element => "element",
        }
    }

    fn options(self) -> &'static str {
        match self {
            Self::Component => "`name = \"...\"`, `track` or `crate = path`",
            Self::Resource | Self::Input | Self::Element => "`name = \"...\"` or `crate = path`",
        }
    }
}

#[derive(Default)]
struct Options {
    name: Option<Name>,
    core: Option<Path>,
    track: Option<()>,
}

pub fn derive(kind: Kind, input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options = parse(kind, input, &mut errors);
    errors.require_static(&input.generics, &format!("this {}", kind.attribute()));
    errors.before(expand(kind, input, options))
}

fn parse(kind: Kind, input: &DeriveInput, errors: &mut Errors) -> Options {
    let mut options = Options::default();
    for attribute in input
        .attrs
        .iter()
        .filter(|attr| attr.path().is_ident(kind.attribute()))
    {
        errors.keep(attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("name") {
                let name = Name::parse(&meta.value()?.parse()?, &input.generics)?;
                set_once(&mut options.name, name, &meta)
            } else if meta.path.is_ident("crate") {
                set_once(&mut options.core, meta.value()?.parse()?, &meta)
            } else if meta.path.is_ident("track") && kind == Kind::Component {
                set_once(&mut options.track, (), &meta)
            } else {
                Err(meta.error(format!("unknown option; use {}", kind.options())))
            }
        }));
    }
    options
}

fn expand(kind: Kind, input: &DeriveInput, options: Options) -> TokenStream {
    let ident = &input.ident;
    let core = options.core.unwrap_or_else(|| parse_quote!(::ecs_core));
    let name = options
        .name
        .unwrap_or_else(|| Name::plain(ident.unraw().to_string()));

    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
        bounds.extend(name.bounds(&core));
        if kind == Kind::Input {
            bounds.push(parse_quote!(Self: ::core::clone::Clone));
        }
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();

    let (derived, extra) = match (kind, options.track) {
        (Kind::Component, None) => (quote!(Component), quote!(type Tracking = #core::Untracked;)),
        (Kind::Component, Some(())) => (quote!(Component), quote!(type Tracking = #core::Tracked;)),
        (Kind::Resource, _) => (quote!(Resource), quote!()),
        (Kind::Input, _) => (quote!(Input), quote!()),
        (Kind::Element, _) => (quote!(Element), quote!()),
    };
    let name = name.expand(&core);
    quote! {
        #[automatically_derived]
        impl #impl_generics #core::#derived for #ident #type_generics #where_clause {
            #extra

            fn name() -> #core::__private::Cow<'static, str> {
                #name
            }
        }
    }
}
