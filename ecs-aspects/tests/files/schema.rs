//! The JSON Schema of a library's files.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_schema_has_the_names_the_ranges_and_the_doc_comments() {
    let text = "component.\"a\\\"b\".points = 1\naspect.orc = {}";
    let schema: Value = serde_json::from_str(&library(text).json_schema()).unwrap();
    let definitions = &schema["definitions"];
    let keys = &definitions["aspect"]["properties"];
    let fields = |component: &str| &keys[component]["anyOf"][0]["anyOf"][0];

    assert_eq!(keys["Mount"]["description"], "What a turret is mounted on.");
    assert_eq!(
        fields("Mount")["properties"]["on"]["description"],
        "The vehicle."
    );
    assert_eq!(fields("Life")["additionalProperties"], false);
    let max = json!({ "type": "integer", "minimum": 0, "maximum": u32::MAX });
    assert_eq!(fields("Life")["properties"]["max"]["anyOf"][0], max);
    assert_eq!(
        fields("Gun")["properties"]["aim"]["anyOf"][0],
        json!({ "const": "Ahead" })
    );
    assert!(fields("a\"b")["properties"]["points"].is_object());
    assert_eq!(definitions["factory"]["enum"], json!(["@next", "@corner"]));
    assert_eq!(
        definitions["aspectName"]["anyOf"][0]["enum"],
        json!(["orc"])
    );
}
