//! Draws the table's ratios as bars.

use crate::contenders::Role;
use crate::measure::Row;

const WIDTH: f64 = 760.0;
const ROW: f64 = 24.0;
const TOP: f64 = 64.0;
/// Where a ratio of 1 lies, and how far a doubling reaches.
const PARITY: f64 = 460.0;
const DOUBLING: f64 = 90.0;

fn x_of(ratio: f64) -> f64 {
    PARITY + DOUBLING * ratio.log2().clamp(-3.0, 3.0)
}

/// An SVG picture of our time divided by the fastest peer's, on a logarithmic scale.
pub fn chart(rows: &[Row]) -> String {
    let rows: Vec<_> = rows
        .iter()
        .filter_map(|row| Some((row.setup.workload, row.ratio(Role::Ours)?)))
        .collect();
    let bottom = TOP + ROW * rows.len() as f64;
    let height = bottom + 32.0;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">"#
        ),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
        r#"<text x="16" y="26" font-size="16">Our time divided by the fastest peer's</text>"#
            .to_owned(),
        r##"<text x="16" y="46" fill="#555">Left of 1 we are faster.</text>"##.to_owned(),
    ];
    for ratio in [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0] {
        let (x, colour) = (x_of(ratio), if ratio == 1.0 { "#555" } else { "#ddd" });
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
        let colour = if ratio <= 1.0 { "#2a78c2" } else { "#e08a1e" };
        let (x, baseline) = (x_of(ratio), y + 17.0);
        parts.extend([
            format!(r#"<text x="16" y="{baseline}">{workload}</text>"#),
            format!(r#"<text x="182" y="{baseline}" text-anchor="end">{ratio:.2}</text>"#),
            format!(
                r#"<rect x="{:.1}" y="{}" width="{:.1}" height="14" fill="{colour}"/>"#,
                x.min(PARITY),
                y + 5.0,
                (x - PARITY).abs()
            ),
        ]);
    }
    parts.join("\n") + "\n</svg>\n"
}
