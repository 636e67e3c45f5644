//! Making a value of a type that is erased.

use std::any::Any;
use std::mem;

use super::reflection::{Read, Reflection};
use super::runtime_value::RuntimeValue;
use super::source::{Fresh, Source};
use crate::persist::value::{MAX_DEPTH, Unread, UnreadField, ValueError, Writer, nearest};
use crate::storage::AnyBox;

type Result<T = ()> = std::result::Result<T, ValueError>;

impl Reflection {
    pub fn can_read(&self, version: u32) -> bool {
        self.reader(version).is_ok()
    }

    pub fn read(&self, version: u32, source: Source<'_>) -> Result<AnyBox> {
        let mut boxed = None;
        self.read_with(version, &source, |value, _| boxed = Some(value.boxed()))?;
        Ok(boxed.expect("a read that succeeds gives a value"))
    }

    /// Like `read`, with no box. `take` is also given the fields that the type writes and does not read.
    #[inline]
    pub fn read_with(
        &self,
        version: u32,
        source: &Source<'_>,
        mut take: impl FnMut(&mut dyn Fresh, &mut [UnreadField]),
    ) -> Result {
        // An old type cannot write, so it has no excuse for a field that it does not read.
        let unread = match version == self.version {
            true => Unread::default(),
            false => Unread::only(Vec::new()),
        };
        let mut accept = |value: &mut dyn Fresh| {
            // ron's limit is looser than ours, and what is too deep could not be saved again.
            if matches!(source, Source::Ron(text) if text.len() > MAX_DEPTH) {
                self.require_shallow(value.get())?;
            }
            match unread.is_empty() {
                true => take(value, &mut []),
                false => {
                    let mut written = self.require_written(source, value.get(), unread.take())?;
                    take(value, &mut written);
                }
            }
            Ok(())
        };
        let result = match &self.fields {
            Some(fields) => accept(&mut Some(RuntimeValue::read(fields, *source)?)),
            None => self.reader(version)?(source, &unread, &mut accept),
        };
        result.map_err(|error| self.cause_of(error, source, unread.take()))
    }

    #[inline]
    fn reader(&self, version: u32) -> Result<Read> {
        if version == self.version {
            return Ok(self.read);
        }
        let migration = self.migrations.iter().find(|(old, _)| *old == version);
        let unknown = || ValueError::new(format_args!("version {version} is unknown"));
        migration.map(|&(_, read)| read).ok_or_else(unknown)
    }

    fn require_written(
        &self,
        source: &Source<'_>,
        value: &dyn Any,
        mut unread: Vec<UnreadField>,
    ) -> Result<Vec<UnreadField>> {
        (self.form)(value, &mut unread);
        let refusal = self.refusal(source, &mut unread, |field| !field.is_written);
        refusal.map_or(Ok(unread), Err)
    }

    /// A misspelt field explains the field that is then missing.
    #[cold]
    fn cause_of(
        &self,
        error: ValueError,
        source: &Source<'_>,
        mut unread: Vec<UnreadField>,
    ) -> ValueError {
        self.refusal(source, &mut unread, is_misspelt)
            .unwrap_or(error)
    }

    /// If any of the fields is wrong, reads again to name the first with its path.
    fn refusal(
        &self,
        source: &Source<'_>,
        fields: &mut Vec<UnreadField>,
        is_wrong: fn(&UnreadField) -> bool,
    ) -> Option<ValueError> {
        let wrong = fields.extract_if(.., |field| is_wrong(field)).last()?;
        let again = (self.read)(source, &Unread::only(mem::take(fields)), &mut |_| Ok(()));
        // The type may have swallowed the error.
        let pathless = || ValueError::unknown("field", &wrong.name, wrong.known.iter().copied());
        Some(again.err().unwrap_or_else(pathless))
    }

    /// Fails for a value that is nested too deep, or that its type cannot write.
    pub fn require_shallow(&self, value: &dyn Any) -> Result {
        self.write_binary(value, &mut Writer::default())
    }
}

fn is_misspelt(field: &UnreadField) -> bool {
    nearest(&field.name, field.known.iter().copied()).is_some()
}
