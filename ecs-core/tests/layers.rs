//! Reads the sources, and checks the layout that docs/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// `defer` and function systems are given the whole world.
const MAY_NAME_WORLD: [&str; 3] = ["change/deferred", "system/table", "system/config"];

/// The text of each file, by its path under `src` without `.rs`.
type Sources = BTreeMap<String, String>;

/// For each module, the modules of the same folder that it depends on.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn sources() -> Sources {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut sources, mut paths) = (Sources::new(), vec![root.clone()]);
    while let Some(path) = paths.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            paths.extend(entries.map(|entry| entry.unwrap().path()));
        } else if let Some(name) = path.strip_prefix(&root).unwrap().to_str()
            && let Some(name) = name.strip_suffix(".rs")
        {
            sources.insert(name.replace('\\', "/"), fs::read_to_string(&path).unwrap());
        }
    }
    sources
}

/// Without comments and unit tests.
fn code(text: &str) -> String {
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let lines = lines.map(|line| line.split("//").next().unwrap());
    lines.collect::<Vec<_>>().join("\n")
}

/// The paths that `text` starts with, as segments. `a::{b, c::d}` is two.
fn take_paths<'a>(text: &mut &'a str) -> Vec<Vec<&'a str>> {
    let mut paths = Vec::new();
    if text.starts_with('{') {
        while let Some(rest) = text.strip_prefix(['{', ',']) {
            *text = rest.trim_start();
            paths.extend(take_paths(text));
            *text = text.trim_start_matches(|it| it != ',' && it != '}');
        }
        *text = &text[1..];
        return paths;
    }
    let rest = text.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
    let name = &text[..text.len() - rest.len()];
    *text = rest.strip_prefix("::").unwrap_or(rest);
    if rest.starts_with("::") {
        paths = take_paths(text);
    }
    if paths.is_empty() && !name.is_empty() {
        paths.push(Vec::new());
    }
    paths.iter_mut().for_each(|path| path.insert(0, name));
    paths
}

fn paths_after<'a>(code: &'a str, marker: &str) -> Vec<Vec<&'a str>> {
    let starts = code.match_indices(marker).map(|(at, _)| at + marker.len());
    starts.flat_map(|at| take_paths(&mut &code[at..])).collect()
}

/// The module of `folder` that `name` is, or is re-exported from. The folder ends in `/` or is empty.
fn module_of(sources: &Sources, folder: &str, name: &str) -> String {
    let module = format!("{folder}{name}");
    if sources.contains_key(&module) || sources.contains_key(&format!("{module}/mod")) {
        return module;
    }
    let index = if folder.is_empty() { "lib" } else { "mod" };
    let code = code(&sources[&format!("{folder}{index}")]);
    let exports = paths_after(&code, "use ");
    let export = exports.iter().find(|path| path.last() == Some(&name));
    format!("{folder}{}", export.map_or(index, |path| path[0]))
}

fn dependencies(sources: &Sources) -> Graph {
    let mut graph = Graph::new();
    for (file, text) in sources.iter().filter(|(file, _)| *file != "lib") {
        let (code, from) = (code(text), file.split('/').collect::<Vec<_>>());
        let mut targets = paths_after(&code, "crate::");
        let code = code.replace("super::super::", "super::up::");
        for path in paths_after(&code, "super::") {
            let ups = path.iter().take_while(|&&it| it == "up").count();
            let depth = from.len() - 1 - ups - usize::from(file.ends_with("/mod"));
            targets.push([&from[..depth], &path[ups..]].concat());
        }
        for to in targets {
            let is_excepted = MAY_NAME_WORLD.contains(&&**file) && to == ["world", "World"];
            let fork = from.iter().zip(&to).position(|(a, b)| a != b);
            let Some(fork) = fork.filter(|_| !is_excepted) else {
                continue;
            };
            let folder: String = from[..fork].iter().map(|it| format!("{it}/")).collect();
            let user = format!("{folder}{}", from[fork]);
            let used = module_of(sources, &folder, to[fork]);
            if used != user {
                graph.entry(user).or_default().insert(used);
            }
        }
    }
    graph
}

/// The shortest way from a module back to itself.
fn cycle_through(graph: &Graph, start: &str) -> Option<String> {
    let (mut ways, mut seen) = (vec![(start, start.to_owned())], BTreeSet::new());
    while !ways.is_empty() {
        let (last, way) = ways.remove(0);
        for next in graph.get(last).into_iter().flatten() {
            let way = format!("{way} -> {next}");
            if next == start {
                return Some(way);
            } else if seen.insert(next) {
                ways.push((next, way));
            }
        }
    }
    None
}

fn cycles(sources: &Sources) -> Vec<String> {
    let graph = dependencies(sources);
    let modules = graph.keys();
    modules.filter_map(|it| cycle_through(&graph, it)).collect()
}

#[test]
fn no_modules_depend_on_each_other() {
    let cycles = cycles(&sources());
    assert!(cycles.is_empty(), "cycles:\n{}", cycles.join("\n"));
}

#[test]
fn a_cycle_is_found_and_named() {
    let cases = [
        (
            "time",
            "use crate::{Error, World};",
            "time -> world -> time",
        ),
        (
            "links/keys",
            "super::table::Links::new()",
            "links/keys -> links/table -> links/keys",
        ),
        (
            "links/keys",
            "use crate::links::Links;",
            "links/keys -> links/table -> links/keys",
        ),
        (
            "system/id",
            "use crate::world::World;",
            "system -> world -> system",
        ),
    ];
    for (file, line, cycle) in cases {
        let mut sources = sources();
        sources.get_mut(file).unwrap().insert_str(0, line);
        assert!(cycles(&sources).contains(&cycle.into()), "missed {cycle}");
    }
}

#[test]
fn the_world_stays_thin() {
    let mut sources = sources();
    sources.retain(|file, _| file.starts_with("world/"));
    let lines: usize = sources.values().map(|text| text.lines().count()).sum();
    assert!(lines < 2000, "world/ has {lines} lines");
}

#[test]
fn few_files_allow_unsafe_and_each_states_its_invariant() {
    let mut sources = sources();
    assert!(sources["lib"].contains("#![deny(unsafe_code)]"));
    sources.retain(|_, text| {
        text.replace("deny(unsafe_code)", "")
            .contains("unsafe_code")
    });
    assert!(sources.len() <= 20, "too many: {:#?}", sources.keys());
    for (file, text) in sources {
        let mut header = text.lines().take_while(|line| line.starts_with("//!"));
        let has_invariant = header.any(|line| line.contains("Invariant:"));
        assert!(has_invariant, "{file}.rs has no `Invariant:` in its header");
    }
}
