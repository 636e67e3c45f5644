//! The derive for a struct of bundles.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Fields, parse_quote};

use crate::errors::Errors;
use crate::options::core_path;

/// The most bundles that `ecs-core` takes in one tuple.
const TUPLE_LIMIT: usize = 16;

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let core = core_path(&input.attrs, "bundle", &mut errors);
    let fields = match &input.data {
        Data::Struct(data) => &data.fields,
        _ => {
            let message = "only a struct can derive `Bundle`; implement `insert_into` by hand";
            errors.push(&input.ident, message);
            &Fields::Unit
        }
    };
    let (members, types): (Vec<_>, Vec<_>) = (fields.members().zip(fields))
        .map(|(member, field)| (member, &field.ty))
        .unzip();

    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        for ty in &types {
            bounds.push(parse_quote!(#ty: #core::Bundle));
        }
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &input.ident;
    let tuple = nested(types.iter().map(|ty| quote!(#ty)).collect());
    let values = nested(members.iter().map(|it| quote!(self.#it)).collect());
    let kinds = (members.iter().zip(&types)).map(|(member, ty)| {
        quote_spanned!(ty.span()=> <#ty as #core::Bundle>::entity_kind_of(&__bundle.#member))
    });
    errors.before(quote! {
        #[automatically_derived]
        impl #impl_generics #core::__private::IntoTuple<#tuple> for #ident #type_generics #where_clause {
            #[inline(always)]
            #[allow(clippy::unused_unit, reason = "a struct with no fields")]
            fn into_tuple(self) -> #tuple {
                #values
            }
        }

        #[automatically_derived]
        impl #impl_generics #core::Bundle for #ident #type_generics #where_clause {
            const __AS_TUPLE: ::core::option::Option<#core::__private::AsTuple<Self>> =
                ::core::option::Option::Some(#core::__private::AsTuple::of::<#tuple>());

            #[inline(always)]
            fn insert_into(self, __entity: &mut #core::Inserter<'_>) {
                __entity.insert(#values);
            }

            #[inline(always)]
            fn entity_kind_of(__bundle: &Self) -> #core::EntityKind {
                <#core::EntityKind as ::core::default::Default>::default() #(+ #kinds)*
            }
        }
    })
}

fn nested(mut items: Vec<TokenStream>) -> TokenStream {
    if items.len() > TUPLE_LIMIT {
        let rest = items.split_off(TUPLE_LIMIT - 1);
        items.push(nested(rest));
    }
    quote!((#(#items,)*))
}
