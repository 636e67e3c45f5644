//! The options `requires` and `exclusive` of a component.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Generics, Ident, Path, Result, Token, Type, parenthesized};

use crate::errors::set_once;

#[derive(Default)]
pub struct Requirements {
    required: Vec<Required>,
    group: Option<Type>,
}

/// `Health`, or `Health = Health(10)`.
struct Required {
    component: Type,
    value: Option<Expr>,
}

impl Parse for Required {
    fn parse(input: ParseStream) -> Result<Self> {
        let component = input.parse()?;
        if input.peek(syn::token::Paren) || input.peek(syn::token::Brace) {
            return Err(input
                .error("give the type and then its value, as in `requires(Health = Health(10))`"));
        }
        let has_value = input.parse::<Option<Token![=]>>()?.is_some();
        let value = has_value.then(|| input.parse()).transpose()?;
        Ok(Self { component, value })
    }
}

impl Requirements {
    /// Reads one option, if it is one of these. Returns whether it was.
    pub fn parse_option(&mut self, meta: &ParseNestedMeta) -> Result<bool> {
        if meta.path.is_ident("requires") {
            let list;
            parenthesized!(list in meta.input);
            (self.required).extend(Punctuated::<Required, Token![,]>::parse_terminated(&list)?);
        } else if meta.path.is_ident("exclusive") {
            let hint = |_| {
                meta.error("name the group, as in `exclusive = Activity` after `type Activity = (Idle, Walking);`")
            };
            set_once(&mut self.group, meta.value().map_err(hint)?.parse()?, meta)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Items for the `impl Component`.
    pub fn expand(&self, core: &Path) -> Option<TokenStream> {
        let excluded = self.group.iter().map(|group| {
            quote_spanned!(group.span()=> <#group as #core::__private::Group>::exclude_each(__rules);)
        });
        let required = self.required.iter().map(|Required { component, value }| {
            let make = match value {
                Some(value) => quote!(|| #value),
                None => quote_spanned!(component.span()=> <#component as ::core::default::Default>::default),
            };
            quote_spanned!(component.span()=> #core::RuleVisitor::require::<#component>(__rules, #make);)
        });
        (self.group.is_some() || !self.required.is_empty()).then(|| {
            quote! {
                const __HAS_RULES: bool = true;

                fn __visit_rules(__rules: &mut impl #core::RuleVisitor) {
                    #(#excluded)*
                    #(#required)*
                }
            }
        })
    }

    /// The step for the component's `Description`.
    pub fn describe(&self) -> Option<TokenStream> {
        (!self.required.is_empty()).then(|| quote!(.with_requirements()))
    }

    /// The proof that the component has named its group.
    pub fn membership(
        &self,
        core: &Path,
        ident: &Ident,
        generics: &Generics,
    ) -> Option<TokenStream> {
        let group = self.group.as_ref()?;
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        Some(quote! {
            #[automatically_derived]
            impl #impl_generics #core::__private::ExclusiveIn<#group> for #ident #type_generics #where_clause {}
        })
    }
}
