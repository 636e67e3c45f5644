//! The entities that have a component, in a binary save.

use std::borrow::Cow;

use crate::entity::Entity;
use crate::persist::value::push_number;

/// Two varints for each id: how far its index is past the one before, and its version.
pub(crate) struct Holders<'a>(pub Cow<'a, [u8]>);

#[derive(Default)]
pub(super) struct HolderWriter {
    bytes: Vec<u8>,
    last: u32,
}

impl HolderWriter {
    #[inline(always)]
    pub fn push(&mut self, entity: Entity) {
        let distance = entity.index().wrapping_sub(self.last);
        self.last = entity.index();
        match [distance, entity.version()] {
            small @ [..0x80, ..0x80] => self.bytes.extend(small.map(|it| it as u8)),
            other => self.push_large(other),
        }
    }

    fn push_large(&mut self, numbers: [u32; 2]) {
        for number in numbers {
            push_number(&mut self.bytes, number.into());
        }
    }

    pub fn finish(self) -> Holders<'static> {
        Holders(self.bytes.into())
    }
}

impl FromIterator<Entity> for Holders<'_> {
    fn from_iter<I: IntoIterator<Item = Entity>>(entities: I) -> Self {
        let mut writer = HolderWriter::default();
        entities.into_iter().for_each(|entity| writer.push(entity));
        writer.finish()
    }
}

impl Holders<'_> {
    pub fn len(&self) -> usize {
        let ends_a_number = |byte: &&u8| **byte < 0x80;
        self.0.iter().filter(ends_a_number).count() / 2
    }

    /// It gives `None` for bytes that are no id, and must not be asked again then.
    pub fn iter(&self) -> impl Iterator<Item = Option<Entity>> {
        let (mut bytes, mut index) = (&*self.0, 0_u32);
        std::iter::from_fn(move || {
            (!bytes.is_empty()).then(|| {
                let (distance, version): (u32, u32);
                ((distance, version), bytes) = match *bytes {
                    [a @ ..0x80, b @ ..0x80, ref rest @ ..] => ((a.into(), b.into()), rest),
                    _ => postcard::take_from_bytes(bytes).ok()?,
                };
                index = index.wrapping_add(distance);
                Entity::from_bits(u64::from(version) << 32 | u64::from(index))
            })
        })
    }
}
