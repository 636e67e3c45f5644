//! Reads the body of a binary save of format 1, and puts its values into blocks.
//!
//! ```text
//! postcard: (document without `kinds`, shapes)
//! ```
//!
//! There, each value is a string of postcard tokens of its own. The names of its fields are kept once
//! for the whole save, in `shapes`.

use serde::Deserialize;

use super::document::{Document, Section, Whole, bad_save, damaged};
use super::payload::{Column, Payload};
use crate::entity::Entity;
use crate::error::Result;
use crate::persist::value::{MAX_DEPTH, Run, Tag, ValueError, Writer, write_value};

/// One byte of a file can call for a copy of a name, so this bounds the memory of a load.
const MAX_NAME_BYTES: usize = 256;

/// A component, with its entity.
type Owned<'a> = (Entity, &'a [u8]);

#[derive(Deserialize)]
struct Body<'a> {
    format: u32,
    entities: Vec<Entity>,
    children: Vec<(Entity, Vec<Entity>)>,
    keys: Vec<(Entity, String)>,
    #[serde(borrow)]
    components: Vec<Section<Vec<Owned<'a>>>>,
    world: Option<Whole<'a>>,
    shapes: Vec<Vec<&'a str>>,
}

/// The order of the variants is part of the format.
#[derive(Deserialize)]
enum Token<'a> {
    Unit,
    False,
    True,
    Int(i128),
    HugeInt(u128),
    F32(f32),
    F64(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    Entity(Entity),
    None,
    Some,
    List(u32),
    Map(u32),
    /// With its shape.
    Struct(u32),
    /// With a shape of one name.
    Variant(u32),
}

/// Returns the document, and what follows it in `body`, which is the end of `file`.
pub(super) fn parse<'a>(file: &'a [u8], body: &'a [u8]) -> Result<(Document<'a>, &'a [u8])> {
    let (mut body, rest): (Body, _) =
        postcard::take_from_bytes(body).map_err(|error| damaged("its contents", error))?;
    if (body.shapes.iter().flatten()).any(|name| name.len() > MAX_NAME_BYTES) {
        return Err(damaged("its contents", "a field's name is too long"));
    }
    let shapes = body.shapes;
    let converter = Converter { file, shapes };

    for payload in body.world.iter_mut().flat_map(Whole::payloads_mut) {
        if let Payload::Binary(value) = payload {
            *value = converter.block([(None, &**value)])?.into();
        }
    }
    let components = body.components.into_iter().map(|section| {
        let values = section.data.iter().map(|&(owner, it)| (Some(owner), it));
        let owners = section.data.iter().map(|&(owner, _)| owner);
        Ok(Section {
            data: Column::Binary(owners.collect(), converter.block(values)?.into()),
            name: section.name,
            version: section.version,
        })
    });
    let document = Document {
        format: body.format,
        entities: body.entities,
        children: body.children,
        keys: body.keys,
        components: components.collect::<Result<_>>()?,
        world: body.world,
        kinds: None,
        relations: Vec::new(),
    };
    Ok((document, rest))
}

struct Converter<'a> {
    file: &'a [u8],
    shapes: Vec<Vec<&'a str>>,
}

impl Converter<'_> {
    fn block<'v>(
        &self,
        values: impl IntoIterator<Item = (Option<Entity>, &'v [u8])>,
    ) -> Result<Vec<u8>> {
        let (mut writer, mut run) = (Writer::default(), Run::default());
        for (owner, value) in values {
            let (start, mut rest) = (writer.begin_item(), value);
            let error = match self.value(&mut rest, &mut writer, 0) {
                Ok(()) if rest.is_empty() => {
                    writer.end_item(start, &mut run);
                    continue;
                }
                Ok(()) => ValueError::damaged("bytes are left over"),
                Err(error) => error,
            };
            let offset = value.as_ptr().addr() - self.file.as_ptr().addr();
            let owner = owner.map(|it| format!(", entity {it}")).unwrap_or_default();
            return Err(bad_save(
                error.fault(),
                format!("byte {offset}{owner}"),
                error,
            ));
        }
        Ok(writer.finish())
    }

    /// A length in the file is not trusted: memory grows only as items are read.
    fn value(&self, bytes: &mut &[u8], to: &mut Writer, depth: usize) -> Result<(), ValueError> {
        if depth > MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        let token;
        (token, *bytes) = postcard::take_from_bytes(bytes).map_err(ValueError::damaged)?;
        let mut part = |to: &mut Writer| self.value(bytes, to, depth + 1);
        let no_shape = || ValueError::damaged("a shape is missing");
        let shape = |number: u32| self.shapes.get(number as usize).ok_or_else(no_shape);
        match token {
            Token::Unit => write_value(to, &())?,
            Token::False => write_value(to, &false)?,
            Token::True => write_value(to, &true)?,
            Token::Int(value) => match i64::try_from(value) {
                Ok(value) => write_value(to, &value)?,
                Err(_) => write_value(to, &value)?,
            },
            Token::HugeInt(value) => write_value(to, &value)?,
            Token::F32(value) => write_value(to, &value)?,
            Token::F64(value) => write_value(to, &value)?,
            Token::String(text) => write_value(to, text)?,
            Token::Bytes(bytes) => to.counted(Tag::Bytes, bytes),
            Token::Entity(entity) => write_value(to, &entity)?,
            Token::None => write_value(to, &None::<()>)?,
            Token::Some => {
                let start = to.begin(Tag::Option);
                part(to)?;
                to.end_contents(start);
            }
            Token::List(len) => items(to, Tag::List, len, part)?,
            Token::Map(len) => items(to, Tag::Map, len, |to| part(to).and_then(|()| part(to)))?,
            Token::Struct(number) => {
                let names = shape(number)?;
                let tag = tag_of(names);
                to.tag(tag);
                for name in names {
                    if tag == Tag::Struct {
                        to.field(name);
                    }
                    part(to)?;
                }
                to.tag(Tag::End);
            }
            Token::Variant(number) => {
                let [name] = shape(number)?[..] else {
                    return Err(ValueError::damaged("a variant has no name"));
                };
                let start = to.begin(Tag::Variant);
                to.field(name);
                part(to)?;
                to.end_contents(start);
            }
        }
        Ok(())
    }
}

fn items(
    to: &mut Writer,
    tag: Tag,
    len: u32,
    mut item: impl FnMut(&mut Writer) -> Result<(), ValueError>,
) -> Result<(), ValueError> {
    let (list, mut run) = (to.begin(tag), Run::default());
    for _ in 0..len {
        let start = to.begin_item();
        item(to)?;
        to.end_item(start, &mut run);
    }
    to.end_items(list, len as usize);
    Ok(())
}

/// Format 1 names the fields of a newtype or a tuple struct by their positions.
fn tag_of(names: &[&str]) -> Tag {
    let is_position = |(position, name): (usize, &&str)| name.parse() == Ok(position);
    match names {
        ["0"] => Tag::Newtype,
        ["0", ..] if names.iter().enumerate().all(is_position) => Tag::TupleStruct,
        _ => Tag::Struct,
    }
}
