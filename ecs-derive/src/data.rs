//! The derives for what a world stores: `Component`, `Relation`, `Resource`, `Input` and `Element`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, Path, parse_quote};

use crate::declared;
use crate::entities;
use crate::errors::{Errors, set_once};
use crate::index::Index;
use crate::name::Name;
use crate::paging;
use crate::persistence::{Persistence, Role};
use crate::requirements::Requirements;
use crate::rules::Rules;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Component,
    Relation,
    Resource,
    Input,
    Element,
}

impl Kind {
    fn attribute(self) -> &'static str {
        match self {
            Self::Component => "component",
            Self::Relation => "relation",
            Self::Resource => "resource",
            Self::Input => "input",
            Self::Element => "element",
        }
    }

    fn is_paged(self) -> bool {
        matches!(self, Self::Component | Self::Relation | Self::Element)
    }

    fn persistence_options(self) -> &'static [&'static str] {
        match self {
            Self::Component | Self::Relation => &[
                "copy",
                "save",
                "transient",
                "reflect",
                "default",
                "alias",
                "version",
                "migrate",
            ],
            Self::Resource | Self::Element => &[
                "copy",
                "save",
                "transient",
                "reflect",
                "alias",
                "version",
                "migrate",
            ],
            Self::Input => &["save", "alias", "version", "migrate"],
        }
    }
}

#[derive(Default)]
struct Options {
    name: Option<Name>,
    core: Option<Path>,
    track: Option<()>,
    no_interior_mutability: Option<Path>,
    persistence: Persistence,
    index: Option<Index>,
    requirements: Requirements,
    rules: Rules,
}

pub fn derive(kind: Kind, input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options = parse(kind, input, &mut errors);
    options.persistence.validate(&mut errors);
    (options.rules).validate(options.persistence.is("transient"), &mut errors);
    if let Some(option) = &options.no_interior_mutability
        && !options.persistence.is_copied()
    {
        errors.push(option, "this is for snapshots; add `copy` or `save`");
    }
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
            } else if meta.path.is_ident("no_interior_mutability") && kind.is_paged() {
                set_once(
                    &mut options.no_interior_mutability,
                    meta.path.clone(),
                    &meta,
                )
            } else if kind == Kind::Component && (options.requirements.parse_option(&meta)? || Index::parse_option(&mut options.index, &meta)?)
                || options
                    .persistence
                    .parse_option(&meta, kind.persistence_options())?
                || kind == Kind::Relation && options.rules.parse_option(&meta)?
            {
                Ok(())
            } else {
                let own = match kind {
                    Kind::Component => {
                        "`track`, `index`, `ordered_index`, `requires`, `exclusive`, `no_interior_mutability`, "
                    }
                    Kind::Relation => &(Rules::listed() + "`no_interior_mutability`, "),
                    Kind::Element => "`no_interior_mutability`, ",
                    Kind::Resource | Kind::Input => "",
                };
                let others = kind.persistence_options().join("`, `");
                Err(meta.error(format!(
                    "unknown option; use `name`, {own}`{others}` or `crate`"
                )))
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
        bounds.extend(options.persistence.bounds(&core, &parse_quote!(Self)));
        if kind == Kind::Input {
            bounds.push(parse_quote!(Self: ::core::clone::Clone));
        }
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();

    let (derived, extra) = match (kind, options.track.or(options.index.as_ref().map(drop))) {
        (Kind::Component, None) => (quote!(Component), quote!(type Tracking = #core::Untracked;)),
        (Kind::Component, Some(())) => (quote!(Component), quote!(type Tracking = #core::Tracked;)),
        (Kind::Relation, _) => (
            quote!(Relation),
            options.rules.expand(&core).unwrap_or_default(),
        ),
        (Kind::Resource, _) => (quote!(Resource), quote!()),
        (Kind::Input, _) => (quote!(Input), quote!()),
        (Kind::Element, _) => (quote!(Element), quote!()),
    };
    let literal = name.literal().filter(|_| kind == Kind::Component).map(|name| quote!(const __NAME: ::core::option::Option<&'static str> = ::core::option::Option::Some(#name);));
    let name = name.expand(&core);
    let (described, role) = match kind {
        Kind::Component => (quote!(Self), Role::Component),
        Kind::Relation => (quote!(Self), Role::Relation),
        Kind::Element => (quote!(#core::Buffers<Self>), Role::Element),
        Kind::Resource | Kind::Input => (quote!(Self), Role::Other),
    };
    let is_edited = matches!(kind, Kind::Component | Kind::Relation | Kind::Resource);
    let declared = is_edited.then(|| declared::expand(input, &core));
    let is_plain = options.no_interior_mutability.is_some();
    let paging = match kind {
        Kind::Component => Some(paging::of_component(&core, is_plain)),
        Kind::Relation => Some(paging::of_relation(&core, is_plain)),
        Kind::Element => Some(paging::of_element(&core, input, is_plain)),
        Kind::Resource | Kind::Input => None,
    };
    let rules = options.requirements.expand(&core);
    let membership = options.requirements.membership(&core, ident, &generics);
    let indexed = options.index.map(|it| it.expand(&core, ident, &generics));
    let is_indexed = indexed.is_some().then(|| {
        quote!(
            const __IS_INDEXED: bool = true;
        )
    });
    let mut description = options.persistence.expand(&core, role, declared, paging);
    if matches!(kind, Kind::Component | Kind::Relation) {
        let may_be_clone = !options.persistence.is_copied() && !options.persistence.is("transient");
        let steps = entities::describe(&core, input, may_be_clone);
        let required = options.requirements.describe();
        description = quote! {
            let __description: #core::__private::Description<Self> = #description;
            __description #steps #required
        };
    }
    quote! {
        #indexed
        #membership

        #[automatically_derived]
        impl #impl_generics #core::#derived for #ident #type_generics #where_clause {
            #extra
            #literal
            #rules
            #is_indexed

            fn name() -> #core::__private::Cow<'static, str> {
                #name
            }

            fn describe() -> #core::__private::Description<#described> {
                #description
            }
        }
    }
}
