//! Finding the ids in a type: the derive `MapEntities`, and what components and relations get without it.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Field, Fields, Ident, Member, Path, Type, parse_quote};

use crate::errors::Errors;
use crate::options::core_path;
use crate::paging::is_packed;

const PRIMITIVES: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String";

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let core = core_path(&input.attrs, "map_entities", &mut errors);
    if is_packed(input) || matches!(input.data, Data::Union(_)) {
        let message = "the fields of this type cannot be borrowed; implement `MapEntities` by hand";
        errors.push(&input.ident, message);
    }
    let mut generics = input.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(#core::MapEntities));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let (ident, imports) = (&input.ident, imports(&core));
    let arms = arms(input, |_, Field { ty, .. }, field| {
        match names_entity(ty.to_token_stream()) {
            true => Some(
                quote_spanned!(ty.span()=> <#ty as #core::MapEntities>::map_entities(#field, __map)),
            ),
            false => (!is_primitive(ty)).then(|| map_if_possible(&core, field)),
        }
    });
    let audit = audit_fields(&core, input, |member| format!("{ident}.{member}"));
    errors.before(quote! {
        #[automatically_derived]
        impl #impl_generics #core::MapEntities for #ident #type_generics #where_clause {
            const __IS_DERIVED: bool = true;

            fn map_entities(&mut self, __map: &mut dyn ::core::ops::FnMut(#core::Entity) -> #core::Entity) {
                #imports
                match (self, true) {
                    #(#arms)*
                    _ => {}
                }
            }

            fn __audit(&self, __audit: &#core::__private::IdAudit) {
                let __value = self;
                #audit
            }
        }
    })
}

/// The steps for the `Description` of a component or a relation.
///
/// Only the fields that name `Entity` are touched, so that rustc still warns of others that are never read.
/// Of those, the types are asked whether they hold an id, and the values are audited.
pub fn describe(core: &Path, input: &DeriveInput, may_be_clone: bool) -> TokenStream {
    let probe = |ty: &dyn ToTokens| quote!((&#core::__private::TraitProbe::<#ty>::NEW));
    let fields = (variants(input).into_iter()).flat_map(|(_, it)| it.members().zip(it));
    let missed = fields
        .filter(|(_, it)| !is_primitive(&it.ty))
        .map(|(member, field)| {
            let (probe, name) = (probe(&field.ty), member.to_token_stream().to_string());
            match names_entity(field.ty.to_token_stream()) && !is_packed(input) {
                true => quote!(#probe.mapping().is_missing().then_some(#name)),
                false => quote!(#probe.mapping().has_ids().then_some(#name)),
            }
        });
    let arms = arms(input, |_, Field { ty, .. }, field| {
        names_entity(ty.to_token_stream()).then(|| map_if_possible(core, field))
    });
    let (own, imports) = (probe(&quote!(Self)), imports(core));
    let by_fields = (!arms.is_empty()).then(|| {
        quote! {
            if #own.mapping().is_missing() {
                match (__value, true) {
                    #(#arms)*
                    _ => {}
                }
            }
        }
    });
    let cloned = may_be_clone.then(|| {
        quote!(.cloned_by({
            use #core::__private::{IsClone as _, IsNotClone as _};
            #own.cloner()
        }))
    });
    let audit = audit(core, input);
    quote! {
        #cloned
        .ids(
            { #imports #own.mapping() },
            { #imports ::core::option::Option::None #(.or(#missed))* },
            |__value, __map| {
                #imports
                if let ::core::option::Option::Some(__value) = __value.downcast_mut::<Self>() {
                    #own.map_ids(__value, __map);
                    #by_fields
                }
            },
            #audit,
        )
    }
}

/// The closure that audits a component or a relation.
///
/// The fields are reached in an `#[automatically_derived] impl Debug`, since rustc counts no read there. So a
/// user still hears of a field that nothing reads.
fn audit(core: &Path, input: &DeriveInput) -> TokenStream {
    let all = match &input.data {
        Data::Union(data) => Vec::from_iter(&data.fields.named),
        _ => Vec::from_iter(variants(input).into_iter().flat_map(|(_, fields)| fields)),
    };
    let Some(first) = all
        .iter()
        .position(|it| may_hold_id(it.ty.to_token_stream()))
    else {
        return quote!(|_, _| {});
    };
    // Such fields cannot be borrowed.
    if is_packed(input) || matches!(input.data, Data::Union(_)) {
        let name = (all[first].ident.as_ref()).map_or_else(|| first.to_string(), Ident::to_string);
        return quote!(|_, __audit| __audit.opaque::<Self>(::core::option::Option::Some(#name), false));
    }
    let (ident, fields) = (&input.ident, audit_fields(core, input, |member| member));
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    quote! {
        |__value, __audit| {
            struct __Audited<'a, T> { _parts: (&'a T, &'a #core::__private::IdAudit) }

            #[automatically_derived]
            impl #impl_generics ::core::fmt::Debug for __Audited<'_, #ident #type_generics> #where_clause {
                fn fmt(&self, _: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    let (__value, __audit) = self._parts;
                    #fields
                    ::core::result::Result::Ok(())
                }
            }

            if let ::core::option::Option::Some(__value) = __value.downcast_ref::<Self>() {
                _ = #core::__private::IdAudit::print(&__Audited { _parts: (__value, __audit) });
            }
        }
    }
}

/// Shows `__audit` the fields of `__value`. `name` is what errors call each.
fn audit_fields(core: &Path, input: &DeriveInput, name: impl Fn(String) -> String) -> TokenStream {
    let arms = arms(input, |member, field, binding| {
        let name = name(member.to_token_stream().to_string());
        let mut serde = field.attrs.iter().filter(|it| it.path().is_ident("serde"));
        let is_skipped = serde.any(|it| it.to_token_stream().to_string().contains("skip"));
        may_hold_id(field.ty.to_token_stream()).then(|| {
            quote!((&&&#core::__private::AuditedField(#binding, #name, #is_skipped)).audit(__audit))
        })
    });
    quote! {
        use #core::__private::{AuditMapped as _, AuditOpaque as _, AuditPrintable as _};
        match (__value, true) {
            #(#arms)*
            _ => {}
        }
    }
}

fn imports(core: &Path) -> TokenStream {
    quote!(use #core::__private::{IsMapped as _, IsNotMapped as _};)
}

fn map_if_possible(core: &Path, field: &Ident) -> TokenStream {
    quote!((&#core::__private::TraitProbe::of(&*#field)).map_ids(#field, __map))
}

/// The struct, or each variant, as a pattern names it.
fn variants(input: &DeriveInput) -> Vec<(TokenStream, &Fields)> {
    let name = &input.ident;
    match &input.data {
        Data::Struct(data) => vec![(quote!(#name), &data.fields)],
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { ident, fields, .. }| (quote!(#name::#ident), fields))
            .collect(),
        Data::Union(_) => Vec::new(),
    }
}

/// A match arm for each variant of which `map` handles a field. Its `true` keeps the last arm reachable.
fn arms(
    input: &DeriveInput,
    map: impl Fn(&Member, &Field, &Ident) -> Option<TokenStream>,
) -> Vec<TokenStream> {
    let arm = |(name, fields): (TokenStream, &Fields)| {
        let (mut bindings, mut calls) = (Vec::new(), Vec::new());
        for (position, (member, field)) in fields.members().zip(fields).enumerate() {
            let binding = format_ident!("__field{position}");
            if let Some(call) = map(&member, field, &binding) {
                bindings.push(quote!(#member: #binding));
                calls.push(call);
            }
        }
        (!calls.is_empty()).then(|| quote!((#name { #(#bindings,)* .. }, true) => { #(#calls;)* }))
    };
    let borrowable = variants(input).into_iter().filter(|_| !is_packed(input));
    borrowable.filter_map(arm).collect()
}

fn names_entity(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == "Entity",
        TokenTree::Group(group) => names_entity(group.stream()),
        _ => false,
    })
}

/// False for a type that is spelled with nothing but primitives and the plainest collections.
fn may_hold_id(tokens: TokenStream) -> bool {
    let is_plain = |ident: &Ident| {
        PRIMITIVES
            .split(' ')
            .chain(["str", "static", "Option", "Vec"])
            .any(|it| ident == it)
    };
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => !is_plain(&ident),
        TokenTree::Group(group) => may_hold_id(group.stream()),
        _ => false,
    })
}

fn is_primitive(ty: &Type) -> bool {
    matches!(ty, Type::Path(path) if PRIMITIVES.split(' ').any(|name| path.path.is_ident(name)))
}
