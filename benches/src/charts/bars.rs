//! Draws the table's ratios as bars.

use super::{BLUE, DARK, LIGHT, ORANGE, picture};
use crate::contenders::Role;
use crate::measure::Row;

const WIDTH: f64 = 810.0;
const ROW: f64 = 24.0;
const TOP: f64 = 64.0;
/// Where a ratio of 1 lies, and how far a doubling reaches.
const PARITY: f64 = 510.0;
const DOUBLING: f64 = 90.0;

fn x_of(ratio: f64) -> f64 {
    PARITY + DOUBLING * ratio.log2().clamp(-3.0, 3.0)
}

/// An SVG picture of our time divided by the fastest peer's, on a logarithmic scale.
pub fn bar_chart(rows: &[Row]) -> String {
    let rows: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row.setup.workload, row.ratio(Role::Ours)?)))
        .collect();
    let bottom = TOP + ROW * rows.len() as f64;
    let mut parts = Vec::new();
    for ratio in [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0] {
        let (x, colour) = (x_of(ratio), if ratio == 1.0 { DARK } else { LIGHT });
        parts.push(format!(
            r#"<path d="M{x} {TOP}V{bottom}" stroke="{colour}"/>"#
        ));
        parts.push(format!(
            r#"<text x="{x}" y="{}" text-anchor="middle">{ratio}</text>"#,
            bottom + 18.0
        ));
    }
    for (number, &(workload, ratio)) in rows.iter().enumerate() {
        let y = TOP + ROW * number as f64;
        let colour = if ratio <= 1.0 { BLUE } else { ORANGE };
        let (x, baseline) = (x_of(ratio), y + 17.0);
        parts.extend([
            format!(r#"<text x="16" y="{baseline}">{workload}</text>"#),
            format!(r#"<text x="228" y="{baseline}" text-anchor="end">{ratio:.2}</text>"#),
            format!(
                r#"<rect x="{:.1}" y="{}" width="{:.1}" height="14" fill="{colour}"/>"#,
                x.min(PARITY),
                y + 5.0,
                (x - PARITY).abs()
            ),
        ]);
    }
    picture(WIDTH, bottom + 32.0, "Left of 1 we are faster.", &parts)
}
