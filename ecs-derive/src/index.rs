//! The options `index` and `ordered_index` of a component.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Generics, Ident, Path, Result, Token, Type, parenthesized, parse_quote};

pub struct Index {
    span: Span,
    is_ordered: bool,
    /// Its type and its function. Without one, the value is its own key.
    key: Option<(Type, TokenStream)>,
}

impl Index {
    /// Reads one option, if it is one of these. Returns whether it was.
    pub fn parse_option(index: &mut Option<Self>, meta: &ParseNestedMeta) -> Result<bool> {
        let is_ordered = meta.path.is_ident("ordered_index");
        if !is_ordered && !meta.path.is_ident("index") {
            return Ok(false);
        }
        if index.is_some() {
            return Err(
                meta.error("a component has one index; give another key a component of its own")
            );
        }
        let key = || {
            let inside;
            parenthesized!(inside in meta.input);
            let ty = inside.parse()?;
            inside.parse::<Token![=]>()?;
            Ok((ty, inside.parse()?))
        };
        let hint = |_: syn::Error| {
            meta.error("give the key's type and a function, as in `index(Cell = cell_of)`")
        };
        let has_key = !meta.input.is_empty() && !meta.input.peek(Token![,]);
        *index = Some(Self {
            span: meta.path.span(),
            is_ordered,
            key: has_key.then(key).transpose().map_err(hint)?,
        });
        Ok(true)
    }

    pub fn expand(&self, core: &Path, ident: &Ident, generics: &Generics) -> TokenStream {
        let own = || {
            (
                parse_quote!(Self),
                parse_quote!(::core::clone::Clone::clone),
            )
        };
        let (key, function): (Type, _) = self.key.clone().unwrap_or_else(own);
        let buckets = match self.is_ordered {
            true => quote_spanned!(self.span=> #core::__private::Ordered<#key>),
            false => quote_spanned!(self.span=> #core::__private::Hashed<#key>),
        };
        let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #impl_generics #core::Indexed for #ident #type_generics #where_clause {
                type Key = #key;
                type Buckets = #buckets;

                #[inline]
                fn key(&self) -> #key {
                    let __key: fn(&Self) -> #key = #function;
                    __key(self)
                }
            }
        }
    }
}
