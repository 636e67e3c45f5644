//! A TOML text as a tree that knows how, and where, each part is written.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

pub struct Node {
    /// In its table. The items of an array have none.
    pub key: String,
    pub key_span: Range<usize>,
    pub form: Form,
    /// Of the value, or of a section's header.
    pub span: Range<usize>,
    pub parts: Vec<Node>,
}

#[derive(Clone, PartialEq)]
pub enum Form {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Array,
    /// `a = { b = 1 }`
    Inline,
    /// The `a` of `a.b = 1`
    Dotted,
    /// `[a]`, or the top of the file
    Section,
    /// The `a` of `[a.b]`
    Implied,
    /// `[[a]]`
    Sections,
}

impl Node {
    pub fn parse(text: &str) -> Option<Self> {
        let root = Self::of_item(Document::parse(text).ok()?.as_item());
        let form = Form::Section;
        Some(Self { form, ..root })
    }

    pub fn part(&self, key: &str) -> Option<&Self> {
        self.parts.iter().find(|part| part.key == key)
    }

    pub fn is_table(&self) -> bool {
        use Form::{Dotted, Implied, Inline, Section};
        matches!(self.form, Inline | Dotted | Section | Implied)
    }

    /// Whether it is all that follows an `=`, or an item of that.
    pub fn is_value(&self) -> bool {
        use Form::{Dotted, Implied, Section, Sections};
        !matches!(self.form, Dotted | Section | Implied | Sections)
    }

    /// Whether the two mean the same, however they are written.
    pub fn equals(&self, other: &Self) -> bool {
        let has_parts = |find: &dyn Fn(usize, &Self) -> Option<bool>| {
            let mut parts = self.parts.iter().enumerate();
            self.parts.len() == other.parts.len()
                && parts.all(|(at, it)| find(at, it) == Some(true))
        };
        match (&self.form, &other.form) {
            (Form::Array | Form::Sections, Form::Array) => {
                has_parts(&|at, part| Some(part.equals(other.parts.get(at)?)))
            }
            _ if self.is_table() && other.is_table() => {
                has_parts(&|_, part| Some(part.equals(other.part(&part.key)?)))
            }
            (Form::Int(a), Form::Float(b)) => (*a as f64).to_bits() == b.to_bits(),
            (Form::Float(a), Form::Float(b)) => a.to_bits() == b.to_bits(),
            (a, b) => a == b,
        }
    }

    /// Of the values that are written in the same section or inline table as this table, the last.
    pub fn last_value(&self) -> Option<&Self> {
        let values = self.parts.iter().filter_map(|part| match part.form {
            Form::Dotted => part.last_value(),
            _ => Some(part).filter(|it| it.is_value()),
        });
        values.max_by_key(|value| value.span.end)
    }

    /// The comments inside a value.
    pub fn comments<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let (mut words, mut open) = (Vec::new(), vec![self]);
        while let Some(node) = open.pop() {
            if matches!(node.form, Form::Text(_)) {
                words.push(node.span.clone());
            }
            words.extend(node.parts.iter().map(|part| part.key_span.clone()));
            open.extend(&node.parts);
        }
        let (mut comments, mut done) = (Vec::new(), 0);
        for (offset, _) in text[self.span.clone()].match_indices('#') {
            let start = self.span.start + offset;
            if start >= done && !words.iter().any(|word| word.contains(&start)) {
                let comment = text[start..].lines().next().unwrap_or_default();
                comments.push(comment);
                done = start + comment.len();
            }
        }
        comments
    }

    fn new(form: Form, span: Option<Range<usize>>, parts: Vec<Self>) -> Self {
        Self {
            key: String::new(),
            key_span: 0..0,
            form,
            span: span.unwrap_or_default(),
            parts,
        }
    }

    fn of_item(item: &Item) -> Self {
        let section = |it: &toml_edit::Table| Self::of_table(it, Form::Section, it.span());
        match item {
            Item::Value(value) => Self::of_value(value),
            Item::Table(it) if it.is_implicit() => Self::of_table(it, Form::Implied, None),
            Item::Table(table) => section(table),
            Item::ArrayOfTables(all) => {
                Self::new(Form::Sections, None, all.iter().map(section).collect())
            }
            Item::None => Self::new(Form::Implied, None, Vec::new()),
        }
    }

    fn of_table(table: &dyn TableLike, form: Form, span: Option<Range<usize>>) -> Self {
        let parts = table.iter().map(|(key, item)| Self {
            key: key.into(),
            key_span: table.key(key).and_then(|it| it.span()).unwrap_or_default(),
            ..Self::of_item(item)
        });
        let form = if table.is_dotted() {
            Form::Dotted
        } else {
            form
        };
        Self::new(form, span, parts.collect())
    }

    fn of_value(value: &Value) -> Self {
        let (form, parts) = match value {
            Value::InlineTable(table) => return Self::of_table(table, Form::Inline, value.span()),
            Value::Array(items) => (Form::Array, items.iter().map(Self::of_value).collect()),
            Value::Boolean(it) => (Form::Bool(*it.value()), Vec::new()),
            Value::Integer(it) => (Form::Int(*it.value()), Vec::new()),
            Value::Float(it) => (Form::Float(*it.value()), Vec::new()),
            Value::String(it) => (Form::Text(it.value().clone()), Vec::new()),
            Value::Datetime(it) => (Form::Text(it.value().to_string()), Vec::new()),
        };
        Self::new(form, value.span(), parts)
    }
}
