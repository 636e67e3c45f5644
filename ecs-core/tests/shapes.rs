//! What a reflected type says that it could hold.

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use ecs_core::{Component, ComponentType, Entity, FieldDefinition, FieldType, Shape};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
enum Order {
    Wait,
    Follow(Entity),
    Go(f32, f32),
    Repeat { times: NonZeroU8, order: Box<Order> },
}

#[derive(Serialize, Deserialize)]
enum Endless {
    More(Box<Endless>),
    Done,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Secret {
    Number(u8),
}

#[derive(Serialize, Deserialize)]
struct Name(String);

#[derive(Component, Serialize, Deserialize)]
#[component(reflect)]
struct Plan {
    queue: Vec<Order>,
    pair: (Name, Option<Order>),
    by_rank: BTreeMap<u8, [bool; 2]>,
    secret: Option<Secret>,
    endless: Option<Endless>,
}

fn blank(shape: Shape) -> String {
    shape.blank().map_or("-".into(), |value| value.to_string())
}

#[test]
fn every_variant_has_a_blank_that_its_type_accepts() {
    let order = ComponentType::of::<Plan>().shape().field("queue").item(7);
    assert_eq!(order.variants(), ["Wait", "Follow", "Go", "Repeat"]);
    assert_eq!(blank(order.variant("Go")), "[0.0, 0.0]");
    assert_eq!(blank(order.variant("Repeat")), "{times: 1, order: Wait}");
    for &name in order.variants() {
        let contents = Box::new(order.variant(name).blank().unwrap());
        let value = ecs_core::Value::Variant(name.into(), contents);
        assert_eq!(
            ecs_core::Value::of(&value.to::<Order>().unwrap()).unwrap(),
            value
        );
    }
}

#[test]
fn tuples_lists_and_maps_are_told_apart() {
    let ty = ComponentType::of::<Plan>();
    let plan = ty.shape();
    assert!(plan.field("queue").is_growable());
    assert!(!plan.field("pair").is_growable());
    assert_eq!(blank(plan.field("pair").item(0).field("0")), "\"\"");
    assert_eq!(blank(plan.field("pair").item(1).item(0)), "Wait");
    assert_eq!(blank(plan.field("by_rank").key()), "0");
    assert_eq!(blank(plan.field("by_rank").item(0)), "[false, false]");
    ty.make(plan.blank().unwrap()).unwrap();
}

#[test]
fn what_cannot_be_known_has_no_blank() {
    let plan = ComponentType::of::<Plan>().shape();
    assert_eq!(blank(plan.field("secret").item(0)), "-");
    assert_eq!(blank(plan.field("missing")), "-");
    let endless = plan.field("endless").item(0);
    assert_eq!(endless.variants(), ["More", "Done"]);
    assert_eq!(blank(endless), "-");
}

#[test]
fn a_run_time_type_has_a_shape() {
    let list = FieldType::List(Box::new(FieldType::Float));
    let field = FieldDefinition::new("costs", list, vec![2.5]);
    let shape = ComponentType::define("Shop", [field]).unwrap().shape();
    assert!(shape.field("costs").is_growable());
    assert_eq!(blank(shape.field("costs").item(0)), "0.0");
    assert_eq!(blank(shape), "{costs: []}");
}
