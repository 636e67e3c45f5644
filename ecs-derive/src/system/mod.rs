//! The `System` derive: `parse` reads the attributes, `validate` rejects, and `expand` emits.

mod condition;
mod expand;
mod parse;
mod terms;
mod validate;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::errors::Errors;

pub fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    if !errors.require_static(&input.generics, "a system") {
        return errors.before(TokenStream::new());
    }
    let mut system = parse::System::parse(input, &mut errors);
    validate::validate(&mut system, &mut errors);
    errors.before(expand::expand(input, &system))
}
