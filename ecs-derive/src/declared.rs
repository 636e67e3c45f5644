//! What reflection needs of a definition and cannot get from serde: doc comments, the Rust names of
//! the fields, and the types of those that are flattened.
//!
//! Mistakes in serde's attributes are for serde to report, so nothing here fails.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Expr, Field, Fields, Lit, Meta, Path, Token};

/// An expression of type `fn() -> Declared`.
pub fn expand(input: &DeriveInput, core: &Path) -> TokenStream {
    let options = Options::of(&input.attrs);
    let is_converted = options.has(&["transparent", "into", "remote"]);
    let rule = options.texts("rename_all").pop().unwrap_or_default();
    let mut is_struct = false;
    let fields: Vec<_> = match &input.data {
        Data::Struct(data) if !is_converted && matches!(data.fields, Fields::Named(_)) => {
            is_struct = true;
            data.fields
                .iter()
                .filter_map(|it| field(it, &rule, core))
                .collect()
        }
        Data::Enum(data) if !is_converted => (data.variants.iter())
            .map(|variant| {
                let name = variant.ident.unraw().to_string();
                let renamed = Options::of(&variant.attrs).texts("rename").pop();
                let names = [renamed.unwrap_or_else(|| rename_variant(&name, &rule))];
                member(&name, &names, &variant.attrs, None, core)
            })
            .collect(),
        _ => Vec::new(),
    };
    let doc = doc(&input.attrs);
    quote! {
        || #core::__private::Declared {
            doc: #doc,
            is_struct: #is_struct,
            fields: ::core::convert::From::from([#(#fields),*]),
        }
    }
}

fn field(field: &Field, rule: &str, core: &Path) -> Option<TokenStream> {
    let (options, ty) = (Options::of(&field.attrs), &field.ty);
    let name = field.ident.as_ref()?.unraw().to_string();
    if options.has(&["skip", "skip_deserializing"]) {
        return None;
    }
    if options.has(&["flatten"]) {
        let prober = (!options.has(&["with", "deserialize_with"])).then(|| {
            quote!({
                use #core::__private::{Reads as _, ReadsUnknown as _};
                (&#core::__private::ReadsProbe::<#ty>::NEW).prober()
            })
        });
        return Some(member(&name, &[], &field.attrs, prober, core));
    }
    let renamed = options.texts("rename").pop();
    let mut names = vec![renamed.unwrap_or_else(|| rename_field(&name, rule))];
    names.extend(options.texts("alias"));
    Some(member(&name, &names, &field.attrs, None, core))
}

fn member(
    rust_name: &str,
    names: &[String],
    attributes: &[Attribute],
    prober: Option<TokenStream>,
    core: &Path,
) -> TokenStream {
    let (doc, prober) = (
        doc(attributes),
        prober.unwrap_or_else(|| quote!(::core::option::Option::None)),
    );
    quote! {
        #core::__private::DeclaredField {
            rust_name: #rust_name,
            names: &[#(#names),*],
            doc: #doc,
            flattened: #prober,
        }
    }
}

fn doc(attributes: &[Attribute]) -> String {
    let docs = attributes.iter().filter(|it| it.path().is_ident("doc"));
    let lines: Vec<_> = docs.filter_map(|it| text(&it.meta)).collect();
    let lines = lines.iter().map(|it| it.strip_prefix(' ').unwrap_or(it));
    lines.collect::<Vec<_>>().join("\n").trim().into()
}

fn text(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(literal) if let Lit::Str(text) = &literal.lit => Some(text.value()),
        // A literal that has passed through `macro_rules`.
        Expr::Group(group) => syn::parse2::<syn::LitStr>(quote!(#group))
            .ok()
            .map(|it| it.value()),
        _ => None,
    }
}

/// The contents of an item's `#[serde(...)]` attributes.
struct Options(Vec<Meta>);

impl Options {
    fn of(attributes: &[Attribute]) -> Self {
        let serde = attributes.iter().filter(|it| it.path().is_ident("serde"));
        Self(serde.flat_map(|it| Self::inside(&it.meta).0).collect())
    }

    fn inside(meta: &Meta) -> Self {
        let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
        let options = meta
            .require_list()
            .and_then(|it| it.parse_args_with(parser));
        Self(options.into_iter().flatten().collect())
    }

    fn has(&self, keys: &[&str]) -> bool {
        (self.0.iter()).any(|option| keys.iter().any(|key| option.path().is_ident(key)))
    }

    /// Each `key = "text"` and `key(deserialize = "text")`.
    fn texts(&self, key: &str) -> Vec<String> {
        let options = self.0.iter().filter(|it| it.path().is_ident(key));
        let value = |it| text(it).or_else(|| Self::inside(it).texts("deserialize").pop());
        options.filter_map(value).collect()
    }
}

/// As serde's `rename_all` does it, from snake case.
fn rename_field(name: &str, rule: &str) -> String {
    let capitalised = |word| with_first(word, char::to_ascii_uppercase);
    let pascal: String = name.split('_').map(capitalised).collect();
    match rule {
        "UPPERCASE" | "SCREAMING_SNAKE_CASE" => name.to_ascii_uppercase(),
        "PascalCase" => pascal,
        "camelCase" => with_first(&pascal, char::to_ascii_lowercase),
        "kebab-case" => name.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => name.to_ascii_uppercase().replace('_', "-"),
        _ => name.into(),
    }
}

/// The same from Pascal case.
fn rename_variant(name: &str, rule: &str) -> String {
    match rule {
        "" | "PascalCase" => name.into(),
        "lowercase" => name.to_ascii_lowercase(),
        "UPPERCASE" => name.to_ascii_uppercase(),
        "camelCase" => with_first(name, char::to_ascii_lowercase),
        _ => {
            let mut snake = String::new();
            for (position, letter) in name.char_indices() {
                snake.extend((position > 0 && letter.is_uppercase()).then_some('_'));
                snake.push(letter.to_ascii_lowercase());
            }
            rename_field(&snake, rule)
        }
    }
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    let first = letters.next().map(|first| change(&first));
    first.into_iter().chain(letters).collect()
}
