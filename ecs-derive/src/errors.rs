//! Collects every mistake in one derive, so that the rest can still be expanded.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::meta::ParseNestedMeta;
use syn::{Error, Generics, Result};

#[derive(Default)]
pub struct Errors(Vec<Error>);

impl Errors {
    pub fn push(&mut self, at: impl ToTokens, message: impl std::fmt::Display) {
        self.0.push(Error::new_spanned(at, message));
    }

    pub fn keep<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    /// Returns whether there are no lifetimes. The world keeps its contents for good.
    pub fn require_static(&mut self, generics: &Generics, what: &str) -> bool {
        for lifetime in generics.lifetimes() {
            self.push(
                lifetime,
                format!("{what} cannot borrow; own the data, or use `'static`"),
            );
        }
        generics.lifetimes().next().is_none()
    }

    pub fn before(self, expansion: TokenStream) -> TokenStream {
        self.0
            .into_iter()
            .map(Error::into_compile_error)
            .chain([expansion])
            .collect()
    }
}

/// Stores an option's value, unless it already has one.
pub fn set_once<T>(option: &mut Option<T>, value: T, meta: &ParseNestedMeta) -> Result<()> {
    match option.replace(value) {
        None => Ok(()),
        Some(_) => Err(Error::new_spanned(
            &meta.path,
            "this option is given twice; remove one",
        )),
    }
}
