//! Prints results, for people and for programs.

use serde_json::{Map, Value};

use crate::contenders::{Contender, Role};
use crate::measure::Row;

/// A Markdown table of microseconds, with our ratios to the fastest peer wherever there is one.
pub fn table(contenders: &[&Contender], rows: &[Row]) -> String {
    let is_sweep = rows.iter().any(|row| row.setup.changing.is_some());
    let mut header = vec![if is_sweep { "changing" } else { "workload" }.to_owned()];
    header.extend(contenders.iter().map(|contender| contender.name.to_owned()));
    let mut ratios = vec![("ratio", Role::Ours), ("ratio_by_spawn", Role::OursBySpawn)];
    ratios.retain(|&(_, role)| rows.iter().any(|row| row.ratio(role).is_some()));
    header.extend(ratios.iter().map(|&(name, _)| name.to_owned()));
    let mut lines = vec![header];
    for row in rows {
        let mut cells = vec![row.setup.to_string()];
        cells.extend(contenders.iter().map(|contender| {
            let time = row.times.iter().find(|(who, _)| who.name == contender.name);
            time.map_or("-".to_owned(), |&(_, time)| three_digits(time))
        }));
        cells.extend(ratios.iter().map(|&(_, role)| {
            row.ratio(role)
                .map_or("-".to_owned(), |ratio| format!("{ratio:.2}"))
        }));
        lines.push(cells);
    }
    align(&lines)
}

fn three_digits(time: f64) -> String {
    let decimals = (2.0 - time.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{time:.decimals$}")
}

/// The first line is the header. The first column is set left, and the others right.
fn align(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(width).collect();
    let mut text = String::new();
    for (number, line) in lines.iter().enumerate() {
        text += &format!("| {:1$} |", line[0], widths[0]);
        for (cell, width) in line.iter().zip(&widths).skip(1) {
            text += &format!(" {cell:>width$} |");
        }
        if number == 0 {
            text += &format!("\n|{}|", "-".repeat(widths[0] + 2));
            text.extend(widths[1..].iter().map(|width| "-".repeat(width + 1) + ":|"));
        }
        text.push('\n');
    }
    text
}

/// One object: workload name, or share in a sweep, to contender name to microseconds.
pub fn json(rows: &[Row]) -> String {
    let times = |row: &Row| -> Map<_, _> {
        let times = row.times.iter();
        times
            .map(|&(who, time)| (who.name.to_owned(), time.into()))
            .collect()
    };
    let rows = rows
        .iter()
        .map(|row| (row.setup.to_string(), times(row).into()));
    Value::Object(rows.collect()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workload;

    const OURS: &Contender = &Contender::new("ours", Role::Ours, |_| unreachable!());
    const PLAIN: &Contender = &Contender::new("plain", Role::OursBySpawn, |_| unreachable!());
    const SLOW: &Contender = &Contender::new("slow", Role::Peer, |_| unreachable!());
    const FAST: &Contender = &Contender::new("fast", Role::Peer, |_| unreachable!());
    const VEC: &Contender = &Contender::new("vec", Role::Limit, |_| unreachable!());

    fn rows() -> [Row<'static>; 2] {
        [
            Row {
                setup: Workload::Iter2.into(),
                times: vec![(OURS, 4.0), (SLOW, 1234.5), (FAST, 10.0), (VEC, 0.25)],
            },
            Row {
                setup: Workload::Reactive.into(),
                times: vec![(OURS, 400.0), (SLOW, 200.0)],
            },
        ]
    }

    #[test]
    fn the_table_compares_us_with_the_fastest_peer() {
        let expected = "\
| workload | ours | slow | fast |   vec | ratio |
|----------|-----:|-----:|-----:|------:|------:|
| iter2    | 4.00 | 1234 | 10.0 | 0.250 |  0.40 |
| reactive |  400 |  200 |    - |     - |  2.00 |
";
        assert_eq!(table(&[OURS, SLOW, FAST, VEC], &rows()), expected);
    }

    #[test]
    fn ids_by_spawn_have_a_ratio_and_are_no_peer() {
        let row = Row {
            setup: Workload::Iter2.into(),
            times: vec![(OURS, 4.0), (PLAIN, 5.0), (FAST, 10.0)],
        };
        let expected = "\
| workload | ours | plain | fast | ratio | ratio_by_spawn |
|----------|-----:|------:|-----:|------:|---------------:|
| iter2    | 4.00 |  5.00 | 10.0 |  0.40 |           0.50 |
";
        assert_eq!(table(&[OURS, PLAIN, FAST], &[row]), expected);
    }

    #[test]
    fn json_maps_workloads_to_contenders_to_microseconds() {
        let expected = serde_json::json!({
            "iter2": { "ours": 4.0, "slow": 1234.5, "fast": 10.0, "vec": 0.25 },
            "reactive": { "ours": 400.0, "slow": 200.0 },
        });
        assert_eq!(json(&rows()).parse::<Value>().unwrap(), expected);
    }
}
