//! The attribute of a derive whose only option is `crate`.

use syn::{Attribute, Path, parse_quote};

use crate::errors::{Errors, set_once};

/// Where `ecs_core` is.
pub fn core_path(attributes: &[Attribute], name: &str, errors: &mut Errors) -> Path {
    let mut core = None;
    for attribute in attributes.iter().filter(|it| it.path().is_ident(name)) {
        errors.keep(
            attribute.parse_nested_meta(|meta| match meta.path.is_ident("crate") {
                true => set_once(&mut core, meta.value()?.parse()?, &meta),
                false => Err(meta.error("unknown option; there is only `crate`")),
            }),
        );
    }
    core.unwrap_or_else(|| parse_quote!(::ecs_core))
}
