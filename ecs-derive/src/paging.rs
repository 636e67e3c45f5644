//! What snapshots need to know to share the pages of a component, a relation or a buffer.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields, Path};

/// A step for the `Description` of a component.
pub fn of_component(core: &Path, no_interior_mutability: bool) -> TokenStream {
    let bitwise = probe(core, quote!(bitwise));
    quote!(.in_pages(#bitwise, #no_interior_mutability))
}

/// A step for the `Description` of a relation.
pub fn of_relation(core: &Path, no_interior_mutability: bool) -> TokenStream {
    let is_copy = probe(core, quote!(is_copy));
    quote!(.links_in_pages(#is_copy || #no_interior_mutability))
}

/// A step for the `Description` of an element's buffers.
pub fn of_element(core: &Path, input: &DeriveInput, no_interior_mutability: bool) -> TokenStream {
    let is_copy = probe(core, quote!(is_copy));
    let arms = match &input.data {
        Data::Struct(data) => vec![compare(core, quote!(Self), &data.fields)],
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| compare(core, quote!(Self::#ident), fields))
            .collect(),
        Data::Union(_) => Vec::new(),
    };
    let arms = arms.iter().filter(|_| !is_packed(input));
    quote! {
        .buffers_in_pages(#is_copy || #no_interior_mutability, |__first, __second| {
            use #core::__private::{IsExact as _, IsNotExact as _};
            #core::__private::all_same(__first, __second, |__first, __second| match (__first, __second, true) {
                #(#arms)*
                _ => false,
            })
        })
    }
}

fn probe(core: &Path, question: TokenStream) -> TokenStream {
    quote!({
        use #core::__private::{IsCopy as _, IsNotCopy as _};
        (&#core::__private::CopyProbe::<Self>::NEW).#question()
    })
}

/// The match arm for two values of one struct or variant. Its `true` keeps the last arm reachable.
fn compare(core: &Path, name: TokenStream, fields: &Fields) -> TokenStream {
    let members: Vec<_> = fields.members().collect();
    let names = |side| Vec::from_iter((0..members.len()).map(|at| format_ident!("__{side}{at}")));
    let (first, second) = (names("first"), names("second"));
    quote! {
        (#name { #(#members: #first),* }, #name { #(#members: #second),* }, true) => {
            true #(& (&#core::__private::ExactProbe::of(#first)).same(#first, #second))*
        }
    }
}

/// The fields of a packed struct cannot be borrowed.
pub fn is_packed(input: &DeriveInput) -> bool {
    input.attrs.iter().any(|attribute| {
        let list = attribute.meta.require_list();
        list.is_ok_and(|it| it.path.is_ident("repr") && it.tokens.to_string().contains("packed"))
    })
}
