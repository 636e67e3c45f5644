//! Asking a type what it holds, one part at a time.

use std::cell::RefCell;

use super::declared::Prober;
use crate::persist::value::{Alias, Findings, MAX_DEPTH, Names, Probe, Request, Turn};

/// The way from a Rust type to one within it.
#[derive(Clone)]
pub(super) struct Route {
    prober: Prober,
    turns: Vec<Turn>,
    /// The visitors of the types that it has passed through.
    passed: Vec<&'static str>,
}

impl Route {
    pub fn new(prober: Prober) -> Self {
        let (turns, passed) = Default::default();
        Self {
            prober,
            turns,
            passed,
        }
    }

    /// `visitor` is that of the type at the end of this route.
    pub fn then(&self, visitor: &'static str, turn: Turn) -> Self {
        let mut route = self.clone();
        route.turns.push(turn);
        route.passed.push(visitor);
        route
    }

    /// Whether the type at its end, which has this visitor, lies within itself.
    pub fn repeats(&self, visitor: &'static str) -> bool {
        self.turns.len() > MAX_DEPTH || !visitor.is_empty() && self.passed.contains(&visitor)
    }

    pub fn findings(&self) -> Findings {
        let mut findings = self.probe(&RefCell::default());
        // An enum with `tag` and `content` asks for a struct, whose first field is the enum itself.
        if let (Request::Struct([tag, _]), Some(name)) =
            (findings.request, findings.doubtful_struct)
            && self.field(tag).enum_name == name
        {
            findings.request = Request::Unknown;
        }
        findings
    }

    /// Whether the map at its end is a struct with flattened fields.
    pub fn is_flattened(&self) -> bool {
        self.then("", Turn::Key).probe(&RefCell::default()).request == Request::Identifier
    }

    /// The names of each field of the struct at its end, with the aliases last.
    pub fn fields(&self, among: Names) -> Vec<Vec<&'static str>> {
        let mut fields: Vec<(Option<u64>, Vec<_>)> = Vec::new();
        for &name in among {
            let identity = self.field(name).field;
            match fields.last_mut() {
                Some((last, names)) if identity.is_some() && *last == identity => names.push(name),
                _ => fields.push((identity, vec![name])),
            }
        }
        let aliases = RefCell::default();
        if fields.len() < among.len() {
            self.probe(&aliases);
        }
        let main_first = |(_, mut names): (_, Vec<_>)| {
            names.sort_by_key(|&name| aliases.borrow().contains(&Alias { among, name }));
            names
        };
        fields.into_iter().map(main_first).collect()
    }

    fn field(&self, name: &str) -> Findings {
        let route = self.then("", Turn::Field(name.into()));
        route.probe(&RefCell::default())
    }

    /// Tries zeros and then ones, each for as long as new aliases turn up.
    fn probe(&self, aliases: &RefCell<Vec<Alias>>) -> Findings {
        let (mut findings, mut integer) = (Findings::default(), 0);
        while findings.blank.is_none() && integer <= 1 {
            let known = aliases.borrow().len();
            (self.prober.0)(Probe {
                route: &self.turns,
                findings: &mut findings,
                integer,
                depth: 0,
                aliases,
            });
            integer += u8::from(aliases.borrow().len() == known);
        }
        findings
    }
}
