use ecs_aspects::{Library, Problems};
use ecs_core::Error;

/// What is wrong with edited aspect files, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The name of the file.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The cause and the remedy.
    pub message: String,
}

impl Mistake {
    /// A game's own check names no place. Its mistakes go to the first line that differs from the
    /// last good version.
    pub(super) fn all(
        error: &Error,
        good: Option<&Library>,
        files: &[(String, String)],
    ) -> Vec<Self> {
        let (edited_file, edited_line) = first_edit(good, files).unwrap_or_default();
        let at_the_edit = |message: &str| Self {
            file: edited_file.into(),
            line: edited_line + 1,
            message: message.into(),
        };
        let problems = match error {
            Error::Custom(custom) => custom.downcast_ref::<Problems>(),
            _ => None,
        };
        let Some(problems) = problems else {
            return error.to_string().lines().map(at_the_edit).collect();
        };
        let mistakes = problems.iter().map(|it| match (&it.file, it.position) {
            (Some(file), position) => Self {
                file: file.display().to_string(),
                line: position.map_or(1, |(line, _)| line),
                message: it.message.clone(),
            },
            (None, _) => at_the_edit(&it.message),
        });
        mistakes.collect()
    }
}

/// The first file that has changed, and the number of its lines before the change.
fn first_edit<'a>(
    good: Option<&Library>,
    files: &'a [(String, String)],
) -> Option<(&'a str, usize)> {
    files.iter().find_map(|(name, text)| {
        let mut sources = good.into_iter().flat_map(Library::sources);
        let old = sources.find(|it| it.0 == name).map_or("", |it| it.1);
        let same = old.lines().zip(text.lines()).take_while(|(a, b)| a == b);
        (old != text).then(|| (&**name, same.count()))
    })
}
