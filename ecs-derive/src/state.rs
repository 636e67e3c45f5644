//! The `State` derive.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Path, Variant, parse_quote};

use crate::errors::{Errors, set_once};
use crate::name::printable;

/// `During` has a bit for each.
const MAX_VARIANTS: usize = 64;

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let Some(variants) = variants(input, &mut errors) else {
        return errors.before(TokenStream::new());
    };
    let (mut name, mut core) = (None, None::<Path>);
    for attribute in options(&input.attrs) {
        errors.keep(attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("name") {
                set_once(&mut name, printable(&meta.value()?.parse()?)?, &meta)
            } else if meta.path.is_ident("crate") {
                set_once(&mut core, meta.value()?.parse()?, &meta)
            } else {
                Err(meta.error("unknown option; use `name` or `crate`"))
            }
        }));
    }
    let names: Vec<_> = variants
        .iter()
        .map(|it| it.ident.unraw().to_string())
        .collect();
    let aliases = aliases(&variants, &names, &mut errors);

    let ident = &input.ident;
    let core = core.unwrap_or_else(|| parse_quote!(::ecs_core));
    let name = name.unwrap_or_else(|| ident.unraw().to_string());
    let idents: Vec<_> = variants.iter().map(|it| &it.ident).collect();
    let positions = 0..variants.len();
    let aliases = aliases
        .iter()
        .map(|(alias, position)| quote!((#alias, #position)));
    errors.before(quote! {
        #[automatically_derived]
        impl #core::State for #ident {
            const NAME: &'static str = #name;
            const VARIANTS: &'static [Self] = &[#(Self::#idents {}),*];
            const VARIANT_NAMES: &'static [&'static str] = &[#(#names),*];
            const ALIASES: &'static [(&'static str, usize)] = &[#(#aliases),*];

            #[inline]
            fn position(self) -> usize {
                match self {
                    #(Self::#idents {} => #positions,)*
                }
            }
        }
    })
}

fn options(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|it| it.path().is_ident("state"))
}

fn variants<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Option<Vec<&'a Variant>> {
    let (Data::Enum(data), true) = (&input.data, input.generics.params.is_empty()) else {
        errors.push(
            &input.ident,
            "a state is an enum that is not generic, such as `enum Screen { Menu, Playing }`",
        );
        return None;
    };
    if let Some(variant) = data.variants.iter().find(|it| !it.fields.is_empty()) {
        errors.push(
            &variant.fields,
            "a state has no fields; keep this in a resource",
        );
        return None;
    }
    if !(1..=MAX_VARIANTS).contains(&data.variants.len()) {
        errors.push(
            &input.ident,
            format!("a state has from 1 to {MAX_VARIANTS} variants; sub-states can hold more"),
        );
        return None;
    }
    Some(data.variants.iter().collect())
}

/// Each with the position of its variant.
fn aliases(variants: &[&Variant], names: &[String], errors: &mut Errors) -> Vec<(String, usize)> {
    let mut aliases: Vec<(String, usize)> = Vec::new();
    for (position, variant) in variants.iter().enumerate() {
        for attribute in options(&variant.attrs) {
            errors.keep(attribute.parse_nested_meta(|meta| {
                if !meta.path.is_ident("alias") {
                    return Err(meta.error("unknown option; a variant takes only `alias`"));
                }
                let alias = printable(&meta.value()?.parse()?)?;
                if names.contains(&alias) || aliases.iter().any(|it| it.0 == alias) {
                    return Err(meta.error("a variant has this name already; remove the alias"));
                }
                aliases.push((alias, position));
                Ok(())
            }));
        }
    }
    aliases
}
