//! Draws a sweep's ratios as lines.

use super::{BLUE, DARK, LIGHT, ORANGE, picture};
use crate::contenders::Role;
use crate::measure::Row;

const WIDTH: f64 = 810.0;
const LEFT: f64 = 72.0;
const RIGHT: f64 = 780.0;
const TOP: f64 = 88.0;
const BOTTOM: f64 = 388.0;

/// One line is dashed, so that they can be told apart without colour.
const LINES: [(Role, &str, &str, &str); 2] = [
    (Role::Ours, "Ids by kind", BLUE, "none"),
    (Role::OursBySpawn, "Ids by spawn", ORANGE, "6 4"),
];

/// The ratios that fit between the top and the bottom.
struct Scale {
    step: f64,
    steps: u32,
}

impl Scale {
    /// Leaves room above the highest ratio, and above 1.
    fn new(highest: f64) -> Self {
        let (highest, mut step) = (highest.max(1.0), 0.25);
        while highest > 10.0 * step {
            step *= 2.0;
        }
        let steps = (highest / step) as u32 + 1;
        Self { step, steps }
    }

    fn y_of(&self, ratio: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * ratio / (self.step * f64::from(self.steps))
    }
}

fn x_of(percent: f64) -> f64 {
    LEFT + (RIGHT - LEFT) * percent / 10.0
}

/// An SVG picture of our time divided by the fastest peer's, against the share of entities that
/// change. The rows are those of [`Setup::sweep`](crate::Setup::sweep).
pub fn line_chart(rows: &[Row]) -> String {
    let points = |role| {
        let point = move |row: &Row| Some((row.setup.changing?, row.ratio(role)?));
        rows.iter().filter_map(point)
    };
    let all = LINES.iter().flat_map(|&(role, ..)| points(role));
    let scale = Scale::new(all.map(|(_, ratio)| ratio).fold(0.0, f64::max));
    let mut parts = axes(&scale);
    let mut legend = LEFT;
    for (role, name, colour, dashes) in LINES {
        let points: Vec<_> = points(role)
            .map(|(percent, ratio)| (x_of(percent), scale.y_of(ratio)))
            .collect();
        if points.is_empty() {
            continue;
        }
        let pen = format!(
            r#"fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dashes}""#
        );
        let path: String = points
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1} "))
            .collect();
        parts.extend([
            format!(r#"<polyline points="{}" {pen}/>"#, path.trim_end()),
            format!(r#"<path d="M{legend} 68h26" {pen}/>"#),
            format!(r#"<text x="{}" y="72">{name}</text>"#, legend + 34.0),
        ]);
        for (x, y) in points {
            parts.push(format!(
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{colour}"/>"#
            ));
        }
        legend += 150.0;
    }
    let entities = rows.first().map_or(0, |row| row.setup.crowd().actors);
    let note = format!(
        "A frame of {} entities. Below 1 we are faster.",
        with_commas(entities)
    );
    picture(WIDTH, BOTTOM + 56.0, &note, &parts)
}

fn axes(scale: &Scale) -> Vec<String> {
    let mut parts = Vec::new();
    for ratio in (0..=scale.steps).map(|step| scale.step * f64::from(step)) {
        let (x, y) = (LEFT - 8.0, scale.y_of(ratio));
        let baseline = y + 4.0;
        parts.extend([
            format!(r#"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="{LIGHT}"/>"#),
            format!(r#"<text x="{x}" y="{baseline:.1}" text-anchor="end">{ratio}</text>"#),
        ]);
    }
    for percent in 0..=10 {
        let (x, y) = (x_of(percent.into()), BOTTOM + 18.0);
        parts.extend([
            format!(r#"<path d="M{x:.1} {TOP}V{BOTTOM}" stroke="{LIGHT}"/>"#),
            format!(r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{percent}%</text>"#),
        ]);
    }
    let (parity, label) = (
        scale.y_of(1.0),
        format!(r#"text-anchor="middle" fill="{DARK}""#),
    );
    let (centre, middle, foot) = ((LEFT + RIGHT) / 2.0, (TOP + BOTTOM) / 2.0, BOTTOM + 42.0);
    parts.extend([
        format!(r#"<path d="M{LEFT} {parity:.1}H{RIGHT}" stroke="{DARK}" stroke-width="1.5"/>"#),
        format!(r#"<text x="{centre}" y="{foot}" {label}>Share of the entities that change in a frame</text>"#),
        format!(r#"<text transform="translate(26 {middle}) rotate(-90)" {label}>Ratio to the fastest peer</text>"#),
    ]);
    parts
}

fn with_commas(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}
