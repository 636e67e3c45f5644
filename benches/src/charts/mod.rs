//! Draws ratios as SVG.

mod bars;
mod lines;

pub use bars::bar_chart;
pub use lines::line_chart;

const BLUE: &str = "#2a78c2";
const ORANGE: &str = "#e08a1e";
const DARK: &str = "#555";
const LIGHT: &str = "#ddd";

/// A picture with a title. It has a white ground of its own, so that it reads on a dark page too.
fn picture(width: f64, height: f64, note: &str, parts: &[String]) -> String {
    let parts = parts.join("\n");
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13">
<rect width="{width}" height="{height}" fill="white"/>
<text x="16" y="26" font-size="16">Our time divided by the fastest peer's</text>
<text x="16" y="46" fill="{DARK}">{note}</text>
{parts}
</svg>
"#
    )
}
