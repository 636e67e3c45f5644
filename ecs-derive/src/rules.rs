//! The options of a relation that say which links are allowed, and what a despawn does.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Ident, Path, Result};

use crate::errors::Errors;

/// Each is a field of `RelationRules`.
const RULES: [&str; 6] = [
    "one_target",
    "one_source",
    "symmetric",
    "acyclic",
    "despawn_targets",
    "despawn_sources",
];

#[derive(Default)]
pub struct Rules(Vec<Ident>);

impl Rules {
    /// For the message about an unknown option.
    pub fn listed() -> String {
        RULES.map(|rule| format!("`{rule}`, ")).concat()
    }

    /// Reads one option, if it is a rule. Returns whether it was.
    pub fn parse_option(&mut self, meta: &ParseNestedMeta) -> Result<bool> {
        let key = meta.path.get_ident();
        let Some(key) = key.filter(|key| RULES.iter().any(|rule| key == rule)) else {
            return Ok(false);
        };
        if self.0.contains(key) {
            return Err(meta.error("this option is given twice; remove one"));
        }
        self.0.push(key.clone());
        Ok(true)
    }

    pub fn validate(&self, is_transient: bool, errors: &mut Errors) {
        let is_symmetric = self.0.iter().any(|rule| rule == "symmetric");
        for rule in &self.0 {
            if rule == "acyclic" && is_symmetric {
                errors.push(
                    rule,
                    "each link of a `symmetric` relation is a cycle; keep one of the two",
                );
            } else if rule.to_string().starts_with("despawn") && is_transient {
                errors.push(rule, "a `transient` link is no part of the simulation, so it cannot despawn; use `copy` or `save`");
            }
        }
    }

    /// The constant of the trait.
    pub fn expand(&self, core: &Path) -> Option<TokenStream> {
        let rules = &self.0;
        (!rules.is_empty()).then(|| {
            quote! {
                const RULES: #core::RelationRules = {
                    let mut __rules = #core::RelationRules::NONE;
                    #(__rules.#rules = true;)*
                    __rules
                };
            }
        })
    }
}
