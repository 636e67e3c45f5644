//! The options that say what snapshots, saves and reflection do with a type. All derives share them.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Error, Ident, LitInt, LitStr, Path, Result, Token, Type, WherePredicate, parenthesized,
    parse_quote,
};

use crate::errors::{Errors, set_once};
use crate::name::printable;

#[derive(Default)]
pub struct Persistence {
    /// `copy`, `save`, `transient` or `config`.
    level: Option<Ident>,
    reflect: Option<Ident>,
    default: Option<Ident>,
    version: Option<LitInt>,
    aliases: Vec<LitStr>,
    migrations: Vec<Migration>,
}

struct Migration {
    version: LitInt,
    old: Type,
}

impl Parse for Migration {
    fn parse(input: ParseStream) -> Result<Self> {
        let hint = |error: Error| {
            Error::new(
                error.span(),
                "give a version and its type, as in `migrate(1 = HealthV1)`",
            )
        };
        let version = input.parse().map_err(hint)?;
        input.parse::<Token![=]>().map_err(hint)?;
        Ok(Self {
            version,
            old: input.parse()?,
        })
    }
}

/// What is being described, where that makes a difference.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Component,
    Relation,
    Element,
    Other,
}

impl Persistence {
    /// Reads one option, if it is among `allowed`. Returns whether it was.
    pub fn parse_option(&mut self, meta: &ParseNestedMeta, allowed: &[&str]) -> Result<bool> {
        let Some(key) = meta
            .path
            .get_ident()
            .filter(|key| allowed.iter().any(|word| key == word))
        else {
            return Ok(false);
        };
        match key.to_string().as_str() {
            "reflect" => set_once(&mut self.reflect, key.clone(), meta)?,
            "default" => set_once(&mut self.default, key.clone(), meta)?,
            "version" => set_once(&mut self.version, meta.value()?.parse()?, meta)?,
            "alias" => {
                let alias = meta.value()?.parse()?;
                printable(&alias)?;
                self.aliases.push(alias);
            }
            "migrate" => {
                let list;
                parenthesized!(list in meta.input);
                self.migrations
                    .extend(Punctuated::<Migration, Token![,]>::parse_terminated(&list)?);
            }
            _ => {
                if let Some(earlier) = self.level.replace(key.clone()) {
                    return Err(Error::new_spanned(
                        key,
                        format!("`{earlier}` has been said already; keep one of the two"),
                    ));
                }
            }
        }
        Ok(true)
    }

    pub fn is(&self, level: &str) -> bool {
        self.level.as_ref().is_some_and(|said| said == level)
    }

    pub fn is_copied(&self) -> bool {
        self.is("copy") || self.is("save")
    }

    fn uses_serde(&self) -> bool {
        self.is("save") || self.reflect.is_some()
    }

    pub fn validate(&self, errors: &mut Errors) {
        if !self.is("save") {
            let versions = self
                .version
                .iter()
                .chain(self.migrations.iter().map(|it| &it.version));
            versions
                .take(1)
                .for_each(|version| errors.push(version, "only saves have versions; add `save`"));
        }
        if !self.uses_serde() {
            self.aliases.iter().take(1).for_each(|alias| {
                errors.push(alias, "an alias is for files; add `save` or `reflect`")
            });
            self.default.iter().for_each(|default| {
                errors.push(
                    default,
                    "the default is for reflection; add `save` or `reflect`",
                )
            });
        }
        let current = self.version.as_ref().map_or(Some(1), |version| {
            errors.keep(version.base10_parse::<u32>())
        });
        let mut seen = Vec::new();
        for Migration { version, .. } in &self.migrations {
            let Some((old, current)) = errors.keep(version.base10_parse::<u32>()).zip(current)
            else {
                continue;
            };
            if old >= current {
                errors.push(version, format!("a migration is from an earlier version than this one, {current}; raise `version`"));
            } else if seen.contains(&old) {
                errors.push(version, "this version has a migration already; remove one");
            }
            seen.push(old);
        }
    }

    /// What a generic type needs for the options to hold.
    pub fn bounds(&self, core: &Path, this: &Type) -> Vec<WherePredicate> {
        let mut bounds = Vec::new();
        if self.is_copied() {
            bounds.push(parse_quote!(#this: ::core::clone::Clone + ::core::marker::Send + ::core::marker::Sync));
        }
        if self.uses_serde() {
            bounds.push(parse_quote!(#this: #core::__private::Serde));
        }
        if self.default.is_some() {
            bounds.push(parse_quote!(#this: ::core::default::Default));
        }
        bounds
    }

    /// An expression of type `Description`. `paging` is the step for a type that snapshots copy.
    pub fn expand(
        &self,
        core: &Path,
        role: Role,
        declared: Option<TokenStream>,
        paging: Option<TokenStream>,
    ) -> TokenStream {
        let mut steps = quote!(#core::__private::Description::new());
        if let Some(level) = &self.level {
            let method = if level == "config" {
                Ident::new("transient", level.span())
            } else {
                level.clone()
            };
            steps.extend(quote!(.#method()));
        }
        if self.is_copied() {
            steps.extend(paging);
        }
        if self.is("save") {
            steps.extend(match role {
                Role::Component => quote!(.save_pages()),
                Role::Element => quote!(.fingerprint_elements()),
                Role::Relation | Role::Other => quote!(),
            });
        }
        let Some(cause) = self
            .reflect
            .as_ref()
            .or(self.level.as_ref())
            .filter(|_| self.uses_serde())
        else {
            return steps;
        };
        if !self.is("save") {
            steps.extend(quote!(.#cause()));
        }
        steps.extend(declared.map(|declared| quote!(.declared(#declared))));
        steps.extend((role == Role::Component).then(|| quote!(.component())));
        if matches!(role, Role::Component | Role::Relation) {
            let required = self.default.iter().map(|it| quote_spanned!(it.span()=> let _ = <Self as ::core::default::Default>::default;));
            steps.extend(quote! {
                .default_value({
                    use #core::__private::{HasDefault as _, LacksDefault as _};
                    #(#required)*
                    (&#core::__private::DefaultProbe::<Self>::NEW).find()
                })
            });
        }
        steps.extend(
            self.version
                .iter()
                .map(|version| quote!(.version(#version))),
        );
        steps.extend(self.aliases.iter().map(|alias| {
            let alias = if role == Role::Element {
                format!("Buffers<{}>", alias.value())
            } else {
                alias.value()
            };
            quote!(.alias(#alias))
        }));
        steps.extend(
            self.migrations
                .iter()
                .map(|Migration { version, old }| match role {
                    Role::Element => {
                        quote_spanned!(old.span()=> .migrate_elements::<#old>(#version))
                    }
                    _ => quote_spanned!(old.span()=> .migrate::<#old>(#version)),
                }),
        );
        quote_spanned!(cause.span()=> #core::__with_serde!(#steps))
    }
}
