//! Stable names, which may mention generic parameters: `"Timer<{T}>"`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    Error, GenericParam, Generics, Ident, LitStr, Path, Result, WherePredicate, parse_quote,
};

pub struct Name {
    pieces: Vec<Piece>,
}

enum Piece {
    Text(String),
    Type(Ident),
    /// `{T::name}`, for a parameter whose bounds give it a name, as `T: Input` does.
    Named(Ident),
    Const(Ident),
}

impl Name {
    pub fn plain(text: String) -> Self {
        Self {
            pieces: vec![Piece::Text(text)],
        }
    }

    pub fn parse(literal: &LitStr, generics: &Generics) -> Result<Self> {
        let text = printable(literal)?;
        let fail = |message: String| Error::new_spanned(literal, message);
        let mut pieces = Vec::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            let (wanted, after) = after
                .split_once('}')
                .ok_or_else(|| fail("this name lacks a closing `}`".into()))?;
            let parameter = generics
                .params
                .iter()
                .find_map(|parameter| match parameter {
                    GenericParam::Type(ty) if ty.ident == wanted => {
                        Some(Piece::Type(ty.ident.clone()))
                    }
                    GenericParam::Type(ty) if wanted == format!("{}::name", ty.ident) => {
                        Some(Piece::Named(ty.ident.clone()))
                    }
                    GenericParam::Const(n) if n.ident == wanted => {
                        Some(Piece::Const(n.ident.clone()))
                    }
                    _ => None,
                });
            let unknown = || {
                fail(format!(
                    "`{wanted}` is not a generic parameter of this type"
                ))
            };
            pieces.extend([Piece::Text(before.into()), parameter.ok_or_else(unknown)?]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self { pieces })
    }

    pub fn bounds(&self, core: &Path) -> impl Iterator<Item = WherePredicate> {
        self.pieces.iter().filter_map(move |piece| match piece {
            Piece::Type(ty) => Some(parse_quote!(#ty: #core::StableName)),
            _ => None,
        })
    }

    /// The whole name, unless it mentions a generic parameter.
    pub fn literal(&self) -> Option<&str> {
        match &self.pieces[..] {
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// An expression of type `Cow<'static, str>`.
    pub fn expand(&self, core: &Path) -> TokenStream {
        if let Some(text) = self.literal() {
            return quote!(#core::__private::Cow::Borrowed(#text));
        }
        let template = "{}".repeat(self.pieces.len());
        let arguments = self.pieces.iter().map(|piece| match piece {
            Piece::Text(text) => quote!(#text),
            Piece::Type(ty) => quote!(<#ty as #core::StableName>::stable_name()),
            Piece::Named(ty) => quote!(#ty::name()),
            Piece::Const(n) => quote!(#n),
        });
        quote!(#core::__private::Cow::Owned(#core::__private::format!(#template, #(#arguments),*)))
    }
}

/// Names end up in files and terminals.
pub fn printable(literal: &LitStr) -> Result<String> {
    let text = literal.value();
    if text.is_empty() || text.trim() != text || text.contains(char::is_control) {
        let message = "a name must be visible text, with no spaces around it";
        return Err(Error::new_spanned(literal, message));
    }
    Ok(text)
}
