//! Making a value of a type that is erased.

use std::any::Any;

use super::reflection::Reflection;
use super::runtime_value::RuntimeValue;
use super::source::{Fresh, Source};
use crate::persist::value::{MAX_DEPTH, Unread, UnreadField, ValueError, Writer, nearest};
use crate::storage::AnyBox;

type Result<T = ()> = std::result::Result<T, ValueError>;

/// Is given a value, and the fields that its type has written and not read.
type Take<'a> = &'a mut dyn FnMut(&mut dyn Fresh, &mut [UnreadField]);

impl Reflection {
    pub fn can_read(&self, version: u32) -> bool {
        version == self.version || self.migrations.iter().any(|it| it.0 == version)
    }

    pub fn read(&self, version: u32, source: Source<'_>) -> Result<AnyBox> {
        let mut boxed = None;
        self.read_with(version, source, &mut |value, _| boxed = Some(value.boxed()))?;
        Ok(boxed.expect("a read that succeeds gives a value"))
    }

    /// Like `read`, with no box.
    pub fn read_with(&self, version: u32, source: Source<'_>, take: Take<'_>) -> Result {
        let mut accept = |value: &mut dyn Fresh, unread: &mut [UnreadField]| {
            // ron's limit is looser than ours, and what is too deep could not be saved again.
            if matches!(source, Source::Ron(text) if text.len() > MAX_DEPTH) {
                self.require_shallow(value.get())?;
            }
            if !unread.is_empty() {
                (self.form)(value.get(), unread);
            }
            if unread.iter().all(|field| field.is_written) {
                take(value, unread);
            }
            Ok(())
        };
        if let Some(fields) = &self.fields {
            return accept(&mut Some(RuntimeValue::read(fields, source)?), &mut []);
        }
        if version != self.version {
            // An old type cannot write, so it has no excuse for a field that it does not read.
            let unread = Unread::only(Vec::new());
            let migration = self.migrations.iter().find(|it| it.0 == version);
            let unknown = || ValueError::new(format_args!("version {version} is unknown"));
            let (_, migrate) = migration.ok_or_else(unknown)?;
            return migrate(source, &unread, &mut |value| accept(value, &mut []));
        }

        let (unread, mut fields) = (Unread::default(), Vec::new());
        let result = (self.read)(source, &unread, &mut |value| {
            fields = unread.take();
            accept(value, &mut fields)
        });
        match result {
            Ok(()) if fields.iter().all(|field| field.is_written) => Ok(()),
            Ok(()) => Err(self.refusal(source, fields, |field| !field.is_written)),
            Err(error) => {
                // A misspelt field is the cause of the field that is then missing.
                let fields = unread.take();
                match fields.iter().any(is_misspelt) {
                    true => Err(self.refusal(source, fields, is_misspelt)),
                    false => Err(error),
                }
            }
        }
    }

    /// Reads again, to name the first wrong field with its path.
    #[cold]
    fn refusal(
        &self,
        source: Source<'_>,
        mut fields: Vec<UnreadField>,
        is_wrong: fn(&UnreadField) -> bool,
    ) -> ValueError {
        let wrong = Vec::from_iter(fields.extract_if(.., |field| is_wrong(field)));
        let again = (self.read)(source, &Unread::only(fields), &mut |_| Ok(()));
        // The type may have swallowed the error.
        again.err().unwrap_or_else(|| {
            let UnreadField { name, known, .. } = &wrong[0];
            ValueError::unknown("field", name, known.iter().copied())
        })
    }

    /// Fails for a value that is nested too deep, or that its type cannot write.
    pub fn require_shallow(&self, value: &dyn Any) -> Result {
        self.write_binary(value, &mut Writer::default())
    }
}

fn is_misspelt(field: &UnreadField) -> bool {
    nearest(&field.name, field.known.iter().copied()).is_some()
}
