//! A solid colour as designers write it, `"#rrggbb"`, for serde's `with`.

use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer, Serializer};

use super::Color;

pub fn serialize<S: Serializer>(color: &Color, serializer: S) -> Result<S::Ok, S::Error> {
    let [red, green, blue] = color.rgb;
    serializer.serialize_str(&format!("#{red:02x}{green:02x}{blue:02x}"))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Color, D::Error> {
    let text = String::deserialize(deserializer)?;
    text.strip_prefix('#')
        .filter(|digits| digits.len() == 6 && !digits.starts_with('+'))
        .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        .map(Color::hex)
        .ok_or_else(|| Error::invalid_value(Unexpected::Str(&text), &"a colour like \"#ff9a3d\""))
}
