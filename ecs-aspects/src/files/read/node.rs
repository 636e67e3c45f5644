//! TOML as a tree whose parts know their places, with the `@` forms decoded.

use ecs_core::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::files::library::Library;
use crate::files::problem::{Place, Report, Source};
use crate::link::Link;

pub struct Node<'s> {
    pub place: Place<'s>,
    pub form: Form<'s>,
    /// Whether its file is of format 2 or later.
    pub is_format_2: bool,
}

pub enum Form<'s> {
    Scalar(Value),
    /// As written, with any `@`, since that means nothing in a name.
    Text(String),
    List(Vec<Node<'s>>),
    /// In the order written.
    Table(Vec<Pair<'s>>),
    /// Its problem is reported already.
    Broken,
}

pub struct Pair<'s> {
    pub key: String,
    pub place: Place<'s>,
    pub node: Node<'s>,
}

pub fn parse<'s>(source: &'s Source, report: &mut Report) -> Option<Node<'s>> {
    let (table, errors) = DeTable::parse_recoverable(&source.text);
    let mut faults: Vec<_> = errors
        .iter()
        .map(|it| (it.span().map_or(0, |it| it.start), it.message()))
        .collect();
    faults.sort_by_key(|&(offset, _)| offset);
    // The first fault of a line brings the others about.
    let mut line_end = 0;
    faults.retain(|&(offset, _)| {
        let is_first = offset >= line_end;
        if is_first {
            let rest = source.text.get(offset..).and_then(|rest| rest.find('\n'));
            line_end = rest.map_or(usize::MAX, |rest| offset + rest + 1);
        }
        is_first
    });
    // With most lines at fault it is some other kind of file, and a list of them would not help.
    let lines = source.text.lines().filter(|line| !line.trim().is_empty());
    if faults.len() > 1 && 2 * faults.len() > lines.count() {
        faults.truncate(1);
    }
    for (offset, message) in faults {
        match stray_character(&source.text, offset) {
            Some((offset, what)) => report.add(
                Place::At(source, offset),
                format_args!("this is not valid TOML: {what}"),
            ),
            None => report.add(
                Place::At(source, offset),
                format_args!("this is not valid TOML: {message}"),
            ),
        }
    }
    let format = table
        .get_ref()
        .get("format")
        .and_then(|it| it.get_ref().as_integer());
    let is_format_2 = format.is_some_and(|it| integer(it.as_str(), it.radix()) != Ok(1.into()));
    let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
    errors
        .is_empty()
        .then(|| convert(&root, (source, is_format_2), 0, report))
}

/// The first character that a word processor or a web page may have put on the line of a fault, and
/// what to do about it. Outside of strings and comments, TOML has nothing but ASCII.
fn stray_character(text: &str, fault: usize) -> Option<(usize, String)> {
    let start = text.get(..fault)?.rfind('\n').map_or(0, |it| it + 1);
    if text[start..].starts_with("```") {
        return Some((start, "this line is from Markdown; delete it".into()));
    }
    let (mut quote, mut is_escaped, mut in_string) = (None, false, None);
    let mut line = text[start..].char_indices().take_while(|it| it.1 != '\n');
    let outside = line.find(|&(offset, next)| {
        match quote {
            None => quote = matches!(next, '"' | '\'' | '#').then_some(next),
            Some(open) if open == next && open != '#' && !is_escaped => {
                (quote, in_string) = (None, None)
            }
            Some('"' | '\'') if "“”„‘’".contains(next) => {
                in_string = in_string.or(Some((offset, next)))
            }
            Some(_) => {}
        }
        is_escaped = quote == Some('"') && next == '\\' && !is_escaped;
        quote.is_none() && !next.is_ascii() && !next.is_alphabetic()
    });
    // A string that is never closed may have been meant to end at a curly quote.
    let (offset, stray) = outside.or(in_string)?;
    let (name, remedy) = match stray {
        '\u{a0}' | '\u{202f}' | '\u{2007}' => ("a no-break space", "type a plain space"),
        _ if stray.is_whitespace() => ("an unusual space", "type a plain space"),
        '\u{ad}'
        | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{2069}'
        | '\u{feff}' => ("an invisible character", "delete it"),
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
            ("a typographic quote", "type a straight one")
        }
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "type a plain `-`"),
        _ => (
            "a character that only a string can hold",
            "type a plain one, or put it in quotes",
        ),
    };
    let code = u32::from(stray);
    Some((
        start + offset,
        format!("here is {name}, U+{code:04X}; {remedy}"),
    ))
}

fn convert<'s>(
    value: &Spanned<DeValue<'_>>,
    file @ (source, is_format_2): (&'s Source, bool),
    depth: usize,
    report: &mut Report,
) -> Node<'s> {
    let place = Place::At(source, value.span().start);
    let form = match value.get_ref() {
        _ if depth > Library::MAX_DEPTH => Err(format!(
            "tables and arrays can be nested at most {} deep",
            Library::MAX_DEPTH
        )),
        DeValue::String(text) => Ok(Form::Text(text.to_string())),
        DeValue::Boolean(value) => Ok(Form::Scalar((*value).into())),
        DeValue::Integer(number) => integer(number.as_str(), number.radix()).map(Form::Scalar),
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(parsed) if !parsed.is_infinite() || number.as_str().contains("inf") => {
                Ok(Form::Scalar(parsed.into()))
            }
            _ => Err("this number is too large".into()),
        },
        DeValue::Datetime(_) => {
            Err("a field cannot hold a date or a time; put it in quotes".into())
        }
        DeValue::Array(items) => Ok(Form::List(
            items
                .iter()
                .map(|item| convert(item, file, depth + 1, report))
                .collect(),
        )),
        DeValue::Table(table) => {
            let mut pairs: Vec<_> = table.iter().collect();
            pairs.sort_by_key(|(key, _)| key.span().start);
            let pairs = pairs.into_iter().map(|(key, value)| Pair {
                key: key.get_ref().to_string(),
                place: Place::At(source, key.span().start),
                node: convert(value, file, depth + 1, report),
            });
            Ok(Form::Table(pairs.collect()))
        }
    };
    let form = form.unwrap_or_else(|message: String| {
        report.add(place, message);
        Form::Broken
    });
    Node {
        place,
        form,
        is_format_2,
    }
}

fn integer(digits: &str, radix: u32) -> Result<Value, String> {
    (i128::from_str_radix(digits, radix).map(Value::from))
        .or_else(|_| u128::from_str_radix(digits, radix).map(Value::from))
        .map_err(|_| "expected a whole number of at most 128 bits".into())
}

/// Text without the `@` that escapes its first one, or `None` if it is an `@` form.
pub fn plain(text: &str) -> Option<&str> {
    match text.strip_prefix('@') {
        Some(rest) => rest.starts_with('@').then_some(rest),
        None => Some(text),
    }
}

impl<'s> Node<'s> {
    /// Reports that it is not `what`.
    pub fn reject<T>(&self, what: &str, report: &mut Report) -> Option<T> {
        let found = match &self.form {
            Form::Scalar(value) => format!("`{value}`"),
            Form::Text(text) => format!("{text:?}"),
            Form::List(_) => "an array".into(),
            Form::Table(_) => "a table".into(),
            Form::Broken => return None,
        };
        report.add(self.place, format_args!("expected {what}, found {found}"));
        None
    }

    pub fn table(&self, what: &str, report: &mut Report) -> Option<&[Pair<'s>]> {
        match &self.form {
            Form::Table(pairs) => Some(pairs),
            _ => self.reject(what, report),
        }
    }

    pub fn text(&self, what: &str, report: &mut Report) -> Option<&str> {
        match &self.form {
            Form::Text(text) => Some(text),
            _ => self.reject(what, report),
        }
    }

    /// The items of an array, or else just itself.
    pub fn items(&self) -> &[Self] {
        match &self.form {
            Form::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The pairs of a table that is no `@` form.
    pub fn fields(&self) -> Option<&[Pair<'s>]> {
        match &self.form {
            Form::Table(pairs) if pairs.iter().all(|pair| plain(&pair.key).is_some()) => {
                Some(pairs)
            }
            _ => None,
        }
    }

    pub fn factory_name(&self) -> Option<&str> {
        match &self.form {
            Form::Text(text)
                if plain(text).is_none() && text != "@none" && self.link().is_none() =>
            {
                text.get(1..)
            }
            _ => None,
        }
    }

    pub fn link(&self) -> Option<Link> {
        match &self.form {
            Form::Text(text) if self.is_format_2 => Link::parse(text),
            _ => None,
        }
    }

    /// The nodes in it that are links, at any depth.
    pub fn links(&self) -> Vec<&Self> {
        match &self.form {
            Form::List(items) if self.is_format_2 => items.iter().flat_map(Self::links).collect(),
            Form::Table(pairs) if self.is_format_2 => {
                pairs.iter().flat_map(|it| it.node.links()).collect()
            }
            _ => self.link().map(|_| self).into_iter().collect(),
        }
    }

    /// Its value with a stand-in for each link, or `None` after reporting why it has none.
    pub fn value(&self, report: &mut Report) -> Option<Value> {
        match &self.form {
            Form::Broken => None,
            Form::Scalar(value) => Some(value.clone()),
            Form::Text(text) if text == "@none" => Some(Value::Option(None)),
            Form::Text(_) if let Some(link) = self.link() => Some(link.stand_in().into()),
            Form::Text(text) => plain(text).map(Value::from).or_else(|| {
                report.add(self.place, format_args!("`{text}` would be a factory, which cannot fill a part of an enum, an option or a collection; write `@none` for no value, or `@{text}` for this text"));
                None
            }),
            Form::List(items) => every(items, |item| item.value(report)).map(Value::List),
            Form::Table(pairs) => match &pairs[..] {
                [only] if plain(&only.key).is_none() => only.special_value(report),
                _ => every(pairs, |pair| Some((pair.field_name(report)?.to_owned(), pair.node.value(report)?))).map(Value::fields),
            },
        }
    }

    /// The place of the part at a path, or of the nearest thing around it.
    pub fn place_of(&self, path: &str) -> Place<'s> {
        let (mut node, mut place) = (self, self.place);
        for name in path.split('.') {
            let find = |node: &Self| match &node.form {
                Form::Table(pairs) => pairs.iter().position(|pair| pair.key == name),
                _ => None,
            };
            // A path does not name the variant that it passes through.
            if let Form::Table(pairs) = &node.form
                && let [only] = &pairs[..]
                && find(node).is_none()
            {
                node = &only.node;
            }
            match (&node.form, find(node), name.parse::<usize>()) {
                (Form::Table(pairs), Some(at), _) => {
                    (node, place) = (&pairs[at].node, pairs[at].place)
                }
                (Form::List(items), _, Ok(at)) if at < items.len() => {
                    (node, place) = (&items[at], items[at].place)
                }
                _ => {}
            }
        }
        place
    }
}

impl Pair<'_> {
    fn field_name(&self, report: &mut Report) -> Option<&str> {
        plain(&self.key).or_else(|| {
            report.add(
                self.place,
                format_args!(
                    "`{0}` must be alone in its table; write `@{0}` for a key that starts with `@`",
                    self.key
                ),
            );
            None
        })
    }

    /// The forms for what TOML cannot say.
    fn special_value(&self, report: &mut Report) -> Option<Value> {
        let node = &self.node;
        match &*self.key {
            "@some" => Some(Some(node.value(report)?).into()),
            "@int" => integer(node.text("digits in quotes", report)?, 10)
                .map_err(|message| report.add(node.place, message))
                .ok(),
            "@map" => every(node.items(), |entry| match entry.items() {
                [key, value] => Some((key.value(report)?, value.value(report)?)),
                _ => entry.reject("a pair such as `[1, \"one\"]`", report),
            })
            .map(Value::Map),
            other => {
                let remedy = "double the `@` for a key that starts with one";
                report.add_unknown(
                    self.place,
                    ("form", other),
                    ["@some", "@int", "@map"],
                    remedy,
                );
                None
            }
        }
    }
}

/// Reads all the parts, even after one has failed, so that each reports its problems.
fn every<P, T>(parts: &[P], read: impl FnMut(&P) -> Option<T>) -> Option<Vec<T>> {
    let read: Vec<_> = parts.iter().map(read).collect();
    read.into_iter().collect()
}
