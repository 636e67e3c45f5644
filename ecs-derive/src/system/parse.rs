use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, DeriveInput, Error, Expr, ExprPath, Ident, Path, Result, Token, Type, parenthesized,
};

use super::condition::Condition;
use super::terms::Term;
use crate::errors::{Errors, set_once};
use crate::name::printable;
use crate::persistence::Persistence;

#[derive(Default)]
pub struct System {
    pub name: Option<String>,
    pub core: Option<Path>,
    pub step: Option<Ident>,
    pub order: Option<Expr>,
    /// Each of `RULES` that is given, with its value.
    pub rules: Vec<(Ident, Expr)>,
    pub parallel: Option<()>,
    pub persistence: Persistence,
    pub filters: Vec<Filter>,
    pub reactions: Vec<Reaction>,
    pub resources: Vec<Resource>,
    pub events: Vec<Type>,
}

pub struct Filter {
    pub name: Ident,
    pub fetch: Type,
    pub condition: Condition,
    pub enter: Option<ExprPath>,
    pub exit: Option<ExprPath>,
    /// Each event that it listens for, with the method to call.
    pub listeners: Vec<(Type, ExprPath)>,
}

pub struct Resource {
    pub name: Ident,
    /// Always something that [`Term::of`] reads.
    pub borrow: Type,
    pub is_local: bool,
}

pub struct Reaction {
    pub component: Type,
    pub method: ExprPath,
}

const PERSISTENCE: [&str; 7] = [
    "copy",
    "save",
    "config",
    "transient",
    "alias",
    "version",
    "migrate",
];
const RULES: [&str; 6] = ["after", "before", "in_set", "run_if", "on_enter", "on_exit"];
const STEPS: [&str; 5] = ["ProcessIn", "Process", "ProcessOut", "Transform", "Render"];

impl System {
    pub fn parse(input: &DeriveInput, errors: &mut Errors) -> Self {
        let mut system = Self::default();
        for attribute in &input.attrs {
            let path = attribute.path();
            if path.is_ident("system") {
                errors.keep(system.parse_options(attribute));
            } else if path.is_ident("filter") {
                system.filters.extend(errors.keep(attribute.parse_args()));
            } else if path.is_ident("resource") {
                system
                    .resources
                    .extend(errors.keep(list(attribute)).into_iter().flatten());
            } else if path.is_ident("local") {
                let locals = errors.keep(list(attribute)).into_iter().flatten();
                system.resources.extend(locals.map(|local| Resource {
                    is_local: true,
                    ..local
                }));
            } else if path.is_ident("on_change") {
                system
                    .reactions
                    .extend(errors.keep(list(attribute)).into_iter().flatten());
            } else if path.is_ident("listen") {
                system
                    .events
                    .extend(errors.keep(list(attribute)).into_iter().flatten());
            }
        }
        system
    }

    fn parse_options(&mut self, attribute: &Attribute) -> Result<()> {
        attribute.parse_nested_meta(|meta| {
            if meta.path.is_ident("step") {
                set_once(&mut self.step, parse_step(meta.value()?)?, &meta)
            } else if meta.path.is_ident("order") {
                set_once(&mut self.order, meta.value()?.parse()?, &meta)
            } else if let Some(rule) = meta.path.get_ident().filter(|it| RULES.iter().any(|rule| it == rule)) {
                self.rules.push((rule.clone(), meta.value()?.parse()?));
                Ok(())
            } else if meta.path.is_ident("parallel") {
                set_once(&mut self.parallel, (), &meta)
            } else if meta.path.is_ident("name") {
                set_once(&mut self.name, printable(&meta.value()?.parse()?)?, &meta)
            } else if meta.path.is_ident("crate") {
                set_once(&mut self.core, meta.value()?.parse()?, &meta)
            } else if self.persistence.parse_option(&meta, &PERSISTENCE)? {
                Ok(())
            } else {
                let (rules, others) = (RULES.join("`, `"), PERSISTENCE.join("`, `"));
                Err(meta.error(format!(
                    "unknown option; use `step`, `order`, `{rules}`, `parallel`, `name`, `{others}` or `crate`"
                )))
            }
        })
    }
}

fn list<T: Parse>(attribute: &Attribute) -> Result<Punctuated<T, Token![,]>> {
    attribute.parse_args_with(Punctuated::parse_terminated)
}

/// Takes `Render` and `Step::Render` alike.
fn parse_step(input: ParseStream) -> Result<Ident> {
    let message = format!("expected a step: one of `{}`", STEPS.join("`, `"));
    let path = input
        .parse::<Path>()
        .map_err(|error| Error::new(error.span(), &message))?;
    match path.segments.last() {
        Some(last) if STEPS.iter().any(|step| last.ident == step) => Ok(last.ident.clone()),
        _ => Err(Error::new_spanned(path, message)),
    }
}

/// Reads `name:`.
fn parse_label(input: ParseStream, message: &str) -> Result<Ident> {
    if !input.peek(Ident) || !input.peek2(Token![:]) || input.peek2(Token![::]) {
        return Err(input.error(message));
    }
    let name = input.parse()?;
    input.parse::<Token![:]>()?;
    Ok(name)
}

impl Parse for Filter {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = parse_label(
            input,
            "a filter starts with its name, as in `#[filter(movers: (&mut Position, &Velocity))]`",
        )?;
        if input.peek(Token![if]) {
            return Err(input.error("say what to fetch before `if`; `Entity` fetches only the id"));
        }
        let fetch = input.parse()?;
        let condition = match input.parse::<Option<Token![if]>>()? {
            Some(_) => input.parse()?,
            None => Condition::from(true),
        };
        let mut filter = Self {
            name,
            fetch,
            condition,
            enter: None,
            exit: None,
            listeners: Vec::new(),
        };
        while !input.is_empty() {
            if input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error("expected `if` and a condition, or `, enter = ...`"));
            }
            if !input.is_empty() {
                filter.parse_hook(input)?;
            }
        }
        Ok(filter)
    }
}

impl Filter {
    pub fn has_hooks(&self) -> bool {
        self.enter.is_some() || self.exit.is_some()
    }

    /// Whether it is looked at outside `update`, where there are no changes to ask for.
    pub fn has_callbacks(&self) -> bool {
        self.has_hooks() || !self.listeners.is_empty()
    }

    /// Reads `(Event) = method`.
    fn parse_listener(&mut self, input: ParseStream) -> Result<()> {
        let parse = || {
            let event;
            parenthesized!(event in input);
            input.parse::<Token![=]>()?;
            Ok((event.parse()?, input.parse()?))
        };
        let hint = "name an event and a method of the system, as in `on(Hit) = absorb`";
        let listener = parse().map_err(|error: Error| Error::new(error.span(), hint))?;
        self.listeners.push(listener);
        Ok(())
    }

    fn parse_hook(&mut self, input: ParseStream) -> Result<()> {
        let expected = "expected `enter = method`, `exit = method` or `on(Event) = method`; several terms \
                        go into a tuple, and each filter into a `#[filter]` of its own";
        let key = Ident::parse_any(input).map_err(|error| Error::new(error.span(), expected))?;
        let hook = match key.to_string().as_str() {
            "enter" => &mut self.enter,
            "exit" => &mut self.exit,
            "on" => return self.parse_listener(input),
            _ => return Err(Error::new_spanned(key, expected)),
        };
        input.parse::<Token![=]>()?;
        let method = input.parse().map_err(|error| {
            Error::new(
                error.span(),
                format!("name a method of the system, as in `{key} = on_{key}`"),
            )
        })?;
        match hook.replace(method) {
            None => Ok(()),
            Some(_) => Err(Error::new_spanned(
                key,
                "this hook is given twice; remove one",
            )),
        }
    }
}

impl Parse for Resource {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = parse_label(
            input,
            "a resource needs a name, as in `#[resource(camera: &Camera)]`",
        )?;
        let borrow = input.parse()?;
        if Term::of(&borrow).is_none() {
            let message = "borrow the resource as `&T`, `&mut T`, `Option<&T>` or `Option<&mut T>`";
            return Err(Error::new_spanned(borrow, message));
        }
        Ok(Self {
            name,
            borrow,
            is_local: false,
        })
    }
}

impl Parse for Reaction {
    fn parse(input: ParseStream) -> Result<Self> {
        let component = input.parse()?;
        if input.parse::<Option<Token![=>]>>()?.is_none() {
            return Err(
                input.error("name the method to call, as in `#[on_change(Health => flinch)]`")
            );
        }
        Ok(Self {
            component,
            method: input.parse()?,
        })
    }
}
