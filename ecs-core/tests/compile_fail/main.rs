//! Mistakes that must not compile.
//!
//! `derives/` holds those that the derives report, with their messages pinned. After changing a
//! message, run this test with `TRYBUILD=overwrite`.
//!
//! `misuse/` holds those that rustc reports, whose wording is not ours to pin. There, each
//! `// fails:` line starts a case, and gives error codes or a piece of our own note, separated by
//! ` or `. Every case must compile as it stands, and fail that way with the feature `wrong`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const CORE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_derives_say_what_to_mend() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/derives/*.rs");
}

/// Checks one file of `misuse/` as a crate of its own. Returns whether it compiles, and its errors.
fn check(source: &Path, features: &str) -> (bool, Vec<Value>) {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("misuse");
    let manifest = format!(
        "package = {{ name = 'misuse', edition = '2024' }}\n\
         lib = {{ path = {} }}\n\
         dependencies.ecs-core.path = {}\n\
         features.wrong = []\n\
         [workspace]\n",
        // A JSON string is a TOML string too.
        Value::from(source.to_str()),
        Value::from(CORE),
    );
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    // The workspace's versions are the ones that are sure to be there offline.
    fs::copy(
        Path::new(CORE).join("../Cargo.lock"),
        project.join("Cargo.lock"),
    )
    .unwrap();

    let output = Command::new(env!("CARGO"))
        .args([
            "check",
            "--offline",
            "--message-format=json",
            "--target-dir=target",
        ])
        .args(["--features", features])
        .env_remove("RUSTFLAGS")
        .current_dir(project)
        .output()
        .unwrap();
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let messages = messages.map(|line| line.unwrap()["message"].take());
    let errors = messages.filter(|message| message["level"] == "error");
    (output.status.success(), errors.collect())
}

/// The line of the checked file at which an error is, even if it is inside a macro.
fn line_of(error: &Value) -> Option<usize> {
    let mut span = error["spans"]
        .as_array()?
        .iter()
        .find(|span| span["is_primary"] == true)?;
    while !span["expansion"].is_null() {
        span = &span["expansion"]["span"];
    }
    Some(span["line_start"].as_u64()? as usize)
}

fn check_cases(file: &str) {
    let source = Path::new(CORE).join("tests/compile_fail/misuse").join(file);
    let text = fs::read_to_string(&source).unwrap();
    let lines = (1..).zip(text.lines());
    let cases: BTreeMap<usize, &str> = lines
        .filter_map(|(number, line)| Some((number, line.strip_prefix("// fails: ")?)))
        .collect();
    assert!(!cases.is_empty());
    let rendered = |error: &Value| error["rendered"].as_str().unwrap().to_owned();

    let (compiles, errors) = check(&source, "");
    assert!(
        compiles,
        "{}",
        String::from_iter(errors.iter().map(rendered))
    );

    let mut accepted = cases.clone();
    for error in check(&source, "wrong").1 {
        let Some(line) = line_of(&error) else {
            continue;
        };
        let message = rendered(&error);
        let (start, expected) = cases.range(..=line).next_back().expect(&message);
        let fits = expected.split(" or ").any(|sign| message.contains(sign));
        assert!(
            fits,
            "the case at {file}:{start} wants {expected}, and got:\n{message}"
        );
        accepted.remove(start);
    }
    assert!(
        accepted.is_empty(),
        "these cases in {file} compile: {accepted:?}"
    );
}

/// The derive names a condition in several places, and rustc must complain of only one.
fn check_that_a_wrong_term_is_blamed_once() {
    let source = Path::new(CORE).join("tests/compile_fail/misuse/bounds.rs");
    let mut errors = check(&source, "wrong").1;
    errors.retain(|error| error["rendered"].as_str().unwrap().contains("!ChildOf"));
    let [error] = &errors[..] else {
        panic!("{errors:#?}")
    };
    let span = &error["spans"][0]["text"][0];
    let [start, end] =
        ["highlight_start", "highlight_end"].map(|it| span[it].as_u64().unwrap() as usize - 1);
    assert_eq!(&span["text"].as_str().unwrap()[start..end], "ChildOf");
}

#[test]
fn misuse_fails_beside_a_twin_that_compiles() {
    // Apart, because rustc need not check borrows in a crate that has type errors.
    check_cases("borrows.rs");
    check_cases("bounds.rs");
    check_that_a_wrong_term_is_blamed_once();
    check_cases("thread_borrows.rs");
    check_cases("thread_bounds.rs");
}
