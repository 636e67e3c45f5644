use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    DeriveInput, ExprPath, Generics, Ident, Lifetime, Path, Type, TypePath, TypeReference,
    Visibility, parse_quote,
};

use super::condition::Condition;
use super::parse::{Filter, Reaction, Resource, System};
use super::terms::{Term, Terms};
use crate::persistence::Role;

pub fn expand(input: &DeriveInput, system: &System) -> TokenStream {
    let expander = Expander::new(input, system);
    let pools = expander.pools();
    let resources = expander.resources();
    let implementation = expander.system_impl();
    let events = expander.events();
    let reacts = expander.reacts();
    quote! {
        #[allow(dead_code, missing_debug_implementations, missing_docs, non_camel_case_types)]
        #[allow(private_bounds, private_interfaces, unused_qualifications, clippy::type_complexity)]
        #[allow(clippy::multiple_bound_locations)]
        const _: () = {
            #pools
            #resources
            #implementation
            #events
            #reacts
        };
    }
}

struct Expander<'a> {
    system: &'a System,
    ident: &'a Ident,
    vis: &'a Visibility,
    core: Path,
    /// The system's type, with its generic arguments.
    this: Type,
    generics: Generics,
    /// With the lifetime `'__w` in front.
    borrowing_generics: Generics,
    pools: Ident,
    resources: Ident,
    disjoint_pairs: Vec<(usize, usize)>,
}

impl<'a> Expander<'a> {
    fn new(input: &'a DeriveInput, system: &'a System) -> Self {
        let ident = &input.ident;
        let (_, type_generics, _) = input.generics.split_for_impl();
        let this: Type = parse_quote!(#ident #type_generics);

        let mut generics = input.generics.clone();
        Relocate {
            this: &this,
            pin_lifetimes: false,
        }
        .visit_generics_mut(&mut generics);
        let parameters: Vec<_> = generics.type_params().map(|it| it.ident.clone()).collect();
        let bounds = &mut generics.make_where_clause().predicates;
        parameters
            .iter()
            .for_each(|parameter| bounds.push(parse_quote!(#parameter: 'static)));
        let core = system
            .core
            .clone()
            .unwrap_or_else(|| parse_quote!(::ecs_core));
        if !input.generics.params.is_empty() {
            bounds.extend(system.persistence.bounds(&core, &this));
        }
        let mut borrowing_generics = generics.clone();
        borrowing_generics.params.insert(0, parse_quote!('__w));

        let filters = &system.filters;
        let pairs =
            (0..filters.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        Self {
            system,
            ident,
            vis: &input.vis,
            core,
            this,
            generics,
            borrowing_generics,
            pools: format_ident!("__{}Pools", ident.unraw(), span = Span::call_site()),
            resources: format_ident!("__{}Resources", ident.unraw(), span = Span::call_site()),
            disjoint_pairs: pairs
                .filter(|&(a, b)| filters[a].is_disjoint_from(&filters[b]))
                .collect(),
        }
    }

    /// A user's type, fit to stand outside the system's own `impl`.
    fn relocated(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        Relocate {
            this: &self.this,
            pin_lifetimes: true,
        }
        .visit_type_mut(&mut ty);
        ty
    }

    fn condition(&self, filter: &Filter) -> Condition {
        let mut condition = filter.condition.clone();
        condition.visit_types_mut(&mut |ty| *ty = self.relocated(ty));
        condition
    }

    /// Lets a system with hooks or listeners go without a `Behavior`. For a generic one, the probe would
    /// miss an `impl` that has bounds of its own, and its callbacks would never run.
    fn reacts(&self) -> Option<TokenStream> {
        let Self {
            core, this, system, ..
        } = self;
        let reacts = system.filters.iter().any(Filter::has_callbacks)
            || !system.events.is_empty()
            || !system.reactions.is_empty();
        (reacts && self.generics.params.is_empty()).then(|| {
            quote! {
                impl #core::__private::Reacts<{
                    use #core::__private::{BehaviorProbe as __Probe, LacksBehavior as _};
                    !<__Probe<#this, ()>>::EXISTS && !<__Probe<#this, #core::Result>>::EXISTS
                }> for #this {}
            }
        })
    }

    /// Allows an `impl Listen` for each event of `#[listen]`.
    fn events(&self) -> TokenStream {
        let Self { core, this, .. } = self;
        let (impl_generics, _, where_clause) = self.generics.split_for_impl();
        let events = self.system.events.iter();
        quote! {
            #(impl #impl_generics #core::__private::DeclaresEvent<#events> for #this #where_clause {})*
        }
    }

    /// `cx.pools`. Every use of a filter goes through its one field in `__Filters`, so the type that
    /// the world checks is the type that the system gets.
    fn pools(&self) -> TokenStream {
        let Self {
            core,
            vis,
            this,
            pools,
            ..
        } = self;
        let (impl_generics, type_generics, where_clause) = self.generics.split_for_impl();
        let (pools_generics, pools_arguments, _) = self.borrowing_generics.split_for_impl();
        let names: Vec<_> = self
            .system
            .filters
            .iter()
            .map(|filter| &filter.name)
            .collect();
        let (fields, methods): (Vec<_>, Vec<_>) = self
            .system
            .filters
            .iter()
            .map(|filter| self.filter(filter))
            .unzip();
        let disjoint = self
            .disjoint_pairs
            .iter()
            .flat_map(|&(a, b)| [(a, b), (b, a)])
            .map(|(a, b)| {
                let (a, b) = (names[a], names[b]);
                quote! {
                    unsafe impl #impl_generics #core::__private::Disjoint<__names::#a, __names::#b>
                        for #this #where_clause {}
                }
            });
        quote! {
            mod __names {
                #(pub enum #names {})*
            }

            #vis struct __Filters #impl_generics #where_clause {
                #(#fields,)*
                __system: ::core::marker::PhantomData<fn() -> #this>,
            }

            #[inline(always)]
            fn __filters #impl_generics () -> __Filters #type_generics #where_clause {
                __Filters {
                    #(#names: unsafe { #core::__private::Filter::new() },)*
                    __system: ::core::marker::PhantomData,
                }
            }

            #(#disjoint)*

            #vis struct #pools #pools_generics (
                #core::Pools<'__w, #this>,
            ) #where_clause;

            impl #pools_generics #pools #pools_arguments #where_clause {
                #(#methods)*

                /// Several pools at once, as in `split(|f| (f.bullets, f.enemies))`.
                #[inline(always)]
                pub fn split<__Picked: #core::__private::Split<#this>>(
                    &mut self,
                    pick: impl ::core::ops::FnOnce(__Filters #type_generics) -> __Picked,
                ) -> __Picked::Borrows<'_> {
                    #core::__private::Split::borrow(pick(__filters()), &mut self.0)
                }
            }

            impl #pools_generics ::core::ops::Deref for #pools #pools_arguments #where_clause {
                type Target = #core::Pools<'__w, #this>;

                #[inline(always)]
                fn deref(&self) -> &Self::Target {
                    &self.0
                }
            }

            impl #pools_generics ::core::ops::DerefMut for #pools #pools_arguments #where_clause {
                #[inline(always)]
                fn deref_mut(&mut self) -> &mut Self::Target {
                    &mut self.0
                }
            }
        }
    }

    /// A filter's field in `__Filters`, and its method on the pools.
    fn filter(&self, filter: &Filter) -> (TokenStream, TokenStream) {
        let Self { core, this, .. } = self;
        let (_, type_generics, _) = self.generics.split_for_impl();
        let turbofish = type_generics.as_turbofish();
        let name = &filter.name;
        let (fetch, condition) = (
            self.relocated(&filter.fetch),
            self.condition(filter).expand(core),
        );
        let writes = Terms::of(&filter.fetch).may_write();
        let (mutability, borrow) = if writes {
            (quote!(mut), quote!(pool_mut))
        } else {
            (quote!(), quote!(pool))
        };
        let field = quote! {
            pub #name: #core::__private::Filter<#this, __names::#name, #fetch, #condition, #writes>
        };
        let doc = format!("The entities that match the filter `{name}`.");
        let method = quote! {
            #[doc = #doc]
            #[inline(always)]
            pub fn #name(&#mutability self) -> &#mutability #core::Pool<#fetch, #condition> {
                __filters #turbofish ().#name.#borrow(&#mutability self.0)
            }
        };
        (field, method)
    }

    /// `cx.res`.
    fn resources(&self) -> TokenStream {
        let Self {
            core,
            vis,
            this,
            resources,
            ..
        } = self;
        let (generics, _, where_clause) = self.borrowing_generics.split_for_impl();
        let fields =
            self.system
                .resources
                .iter()
                .filter_map(|Resource { name, borrow, .. }| {
                    let Term {
                        target,
                        writes,
                        optional,
                        ..
                    } = Term::of(borrow)?;
                    let target = self.relocated(target);
                    let loan = if writes {
                        quote!(#core::ResMut<'__w, #target>)
                    } else {
                        quote!(#core::Res<'__w, #target>)
                    };
                    let loan = if optional {
                        quote!(#core::Optional<#loan>)
                    } else {
                        loan
                    };
                    Some(quote!(pub #name: #loan))
                });
        quote! {
            #vis struct #resources #generics #where_clause {
                #(#fields,)*
                __system: ::core::marker::PhantomData<fn(&'__w #this) -> &'__w #this>,
            }
        }
    }

    fn kind(&self, resource: &Resource) -> TokenStream {
        let core = &self.core;
        if resource.is_local {
            quote!(#core::__private::AsLocal)
        } else {
            quote!(#core::__private::AsResource)
        }
    }

    fn system_impl(&self) -> TokenStream {
        let Self {
            core,
            this,
            pools,
            resources,
            ..
        } = self;
        let (impl_generics, _, where_clause) = self.generics.split_for_impl();
        let (_, arguments, _) = self.borrowing_generics.split_for_impl();
        let name = self
            .system
            .name
            .clone()
            .unwrap_or_else(|| self.ident.unraw().to_string());
        let declarations = self.declarations();
        let description = self
            .system
            .persistence
            .expand(core, Role::Other, None, None);
        let transient =
            (self.system.persistence.is("transient")).then(|| quote!(__declaration.transient();));
        let mode = if self.system.parallel.is_some() {
            quote!(Parallel)
        } else {
            quote!(Serial)
        };
        let fields = self.system.resources.iter().map(|resource| {
            let (name, kind) = (&resource.name, self.kind(resource));
            quote!(#name: unsafe { #core::__private::ResourceParam::<#kind>::borrow(__resources) }?)
        });
        quote! {
            #[automatically_derived]
            unsafe impl #impl_generics #core::System for #this #where_clause {
                type Pools<'__w> = #pools #arguments;
                type Resources<'__w> = #resources #arguments;

                type Mode = #core::#mode;

                const NAME: &'static str = #name;

                fn declare(__declaration: &mut #core::__private::Declaration<'_, Self>) {
                    __declaration.fields(#description);
                    #transient
                    #declarations
                }

                #[inline(always)]
                fn wrap_pools(__pools: #core::Pools<'_, Self>) -> Self::Pools<'_> {
                    #pools(__pools)
                }

                #[inline(always)]
                fn borrow_resources(
                    __resources: #core::__private::ResourceView<'_>,
                ) -> ::core::result::Result<Self::Resources<'_>, #core::__private::Unavailable> {
                    ::core::result::Result::Ok(#resources {
                        #(#fields,)*
                        __system: ::core::marker::PhantomData,
                    })
                }
            }
        }
    }

    fn declarations(&self) -> TokenStream {
        let Self { core, system, .. } = self;
        let declaration = quote!(__declaration);

        let step = system
            .step
            .iter()
            .map(|step| quote!(#declaration.step(#core::Step::#step);));
        let order = system
            .order
            .iter()
            .map(|order| quote!(#declaration.order(#order);));
        let filters = system.filters.iter().map(|it| self.declare_filter(it));
        let disjoint = self
            .disjoint_pairs
            .iter()
            .map(|(a, b)| quote!(#declaration.disjoint(#a, #b);));
        let resources = system.resources.iter().map(|resource| {
            let (name, kind) = (&resource.name, self.kind(resource));
            let label = name.unraw().to_string();
            quote!(#declaration.resource::<#kind, _>(#label, |__resources| &__resources.#name);)
        });
        let events = system
            .events
            .iter()
            .map(|event| quote_spanned!(event.span()=> #declaration.listen::<#event, _>();));
        let reactions = system
            .reactions
            .iter()
            .map(|Reaction { component, method }| {
                let method = self.hook(method);
                quote!(#declaration.on_change::<#component>(#method);)
            });
        let rules = system
            .rules
            .iter()
            .map(|(rule, value)| quote!(#declaration.#rule(#value);));
        // The order and the rules are the user's expressions and may `return`, so they come after every check.
        step.chain(filters)
            .chain(reactions)
            .chain(disjoint)
            .chain(resources)
            .chain(events)
            .chain(order)
            .chain(rules)
            .collect()
    }

    fn declare_filter(&self, filter: &Filter) -> TokenStream {
        let core = &self.core;
        let (_, type_generics, _) = self.generics.split_for_impl();
        let turbofish = type_generics.as_turbofish();
        let (name, label) = (&filter.name, filter.name.unraw().to_string());
        let check = if filter.has_callbacks() {
            quote!(structural_term)
        } else {
            quote!(term)
        };
        let condition = self.condition(filter).checked(
            core,
            &|ty| quote!(#core::__private::Checked::#check::<#ty>(__storage)),
        );
        let hooks = filter.has_hooks().then(|| {
            let [enter, exit] = [&filter.enter, &filter.exit].map(|hook| match hook {
                Some(function) => {
                    let hook = self.hook(function);
                    quote!(::core::option::Option::Some(#hook))
                }
                None => quote!(::core::option::Option::None),
            });
            quote!(__declaration.hooks(#enter, #exit);)
        });
        let listeners = filter.listeners.iter().map(|(event, function)| {
            let call = self.call(function, quote!(__system, __event, __row, __cx));
            quote! {
                __declaration.listen_in_filter::<#event>(|__system, __visit, __pools, __cx| {
                    let ::core::option::Option::Some(__event) = __visit.on::<#event>() else { return };
                    let __pool = __filters #turbofish ().#name.pool_mut(__pools);
                    let ::core::option::Option::Some(__row) = __pool.get_mut(__event.entity()) else { return };
                    #call
                });
            }
        });
        quote! {
            __declaration.filter(__filters #turbofish ().#name, #label, |__storage| #condition);
            #hooks
            #(#listeners)*
        }
    }

    fn hook(&self, function: &ExprPath) -> TokenStream {
        let call = self.call(function, quote!(__system, __entity, __cx));
        quote!(|__system, __entity, __cx| { #call })
    }

    /// Calls a function of the user's, and reports its error if it returns one.
    fn call(&self, function: &ExprPath, arguments: TokenStream) -> TokenStream {
        let (core, callback) = (&self.core, callback(function));
        let call = quote_spanned!(function.span()=> #callback(#arguments));
        quote! {
            let __outcome = #call;
            <<Self as #core::System>::Mode as #core::Mode>::finish(&mut __cx.commands, __outcome);
        }
    }
}

/// A bare name is a method of the system; a longer path is any function.
fn callback(function: &ExprPath) -> TokenStream {
    match function.path.get_ident() {
        Some(method) => quote_spanned!(method.span()=> Self::#method),
        None => function.to_token_stream(),
    }
}

/// Rewrites `Self`, which means something else in the generated types, and names the lifetimes that
/// a field's type cannot leave out.
struct Relocate<'a> {
    this: &'a Type,
    pin_lifetimes: bool,
}

impl VisitMut for Relocate<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            // A lifetime left out here is higher-ranked, and part of the type's identity.
            Type::FnPtr(_) | Type::TraitObject(_) => {
                visit_mut::visit_type_mut(
                    &mut Self {
                        pin_lifetimes: false,
                        ..*self
                    },
                    ty,
                );
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
        if let Type::Path(TypePath {
            qself: None, path, ..
        }) = ty
            && path
                .segments
                .first()
                .is_some_and(|first| first.ident == "Self")
        {
            let (this, rest) = (self.this, path.segments.iter().skip(1));
            *ty = if rest.len() == 0 {
                this.clone()
            } else {
                parse_quote!(<#this> #(:: #rest)*)
            };
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        if self.pin_lifetimes && reference.lifetime.is_none() {
            reference.lifetime = Some(Lifetime::new("'static", reference.and_token.span()));
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if self.pin_lifetimes && lifetime.ident == "_" {
            *lifetime = Lifetime::new("'static", lifetime.span());
        }
    }
}
