//! Filters as text: `Position & (Orc | Troll) & !Dead`.

use crate::error::{Error, Origin, Result};
use crate::filter::Expr;
use crate::storage::Storage;

const MAX_NESTING: usize = 64;

pub(super) fn parse_filter(filter: &str, storage: &Storage) -> Result<Expr> {
    let mut parser = Parser {
        filter,
        rest: filter,
        storage,
    };
    let expr = parser.alternatives(0)?;
    if parser.rest.trim().is_empty() {
        Ok(expr)
    } else {
        Err(parser.error("expected `&` or `|`"))
    }
}

struct Parser<'a> {
    filter: &'a str,
    rest: &'a str,
    storage: &'a Storage,
}

impl Parser<'_> {
    fn alternatives(&mut self, depth: usize) -> Result<Expr> {
        let all = |parser: &mut Self| parser.joined('&', |it| it.term(depth)).map(Expr::all);
        let mut alternatives = self.joined('|', all)?;
        Ok(match alternatives.len() {
            1 => alternatives.remove(0),
            _ => Expr::Any(alternatives),
        })
    }

    fn joined(
        &mut self,
        operator: char,
        part: impl Fn(&mut Self) -> Result<Expr>,
    ) -> Result<Vec<Expr>> {
        let mut parts = vec![part(self)?];
        while self.eat(operator) {
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn term(&mut self, depth: usize) -> Result<Expr> {
        if depth > MAX_NESTING {
            return Err(self.error(&format!("it is nested more than {MAX_NESTING} deep")));
        }
        if self.eat('!') {
            return Ok(Expr::Not(Box::new(self.term(depth + 1)?)));
        }
        if self.eat('(') {
            let inner = self.alternatives(depth + 1)?;
            return if self.eat(')') {
                Ok(inner)
            } else {
                Err(self.error("expected `)`"))
            };
        }
        let end = self.rest.find(['&', '|', '!', '(', ')']);
        let (name, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if name.trim().is_empty() {
            return Err(self.error("expected a component's name"));
        }
        self.rest = rest;
        self.storage.lookup(name.trim()).map(Expr::Has)
    }

    fn eat(&mut self, symbol: char) -> bool {
        let rest = self.rest.trim_start().strip_prefix(symbol);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn error(&self, problem: &str) -> Error {
        let read = &self.filter[..self.filter.len() - self.rest.trim_start().len()];
        let problem = format!("{problem} at character {}", read.chars().count() + 1);
        let filter = self.filter.into();
        Error::InvalidFilter {
            filter,
            problem,
            origin: Origin::NONE,
        }
    }
}
