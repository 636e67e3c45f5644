//! Links by the name of their relation.

use ecs_core::{HasTarget, Relation, RelationType, Value};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Relation, Debug, Default, PartialEq, Serialize, Deserialize)]
#[relation(reflect, one_target, name = "game.Trades", alias = "Sells")]
struct Trades {
    price: u8,
    goods: String,
}

#[test]
fn links_are_made_read_edited_and_removed_by_name() {
    let ((mut world, [a, b, c]), ty) = (world_of(), RelationType::of::<Trades>());
    let price = |price: i32| Value::fields([("price", price)]);
    let mut relations = world.relations_mut();
    relations.register_type(&ty);
    relations.link_by_name(a, "Sells", price(3), b).unwrap();
    relations
        .set_field(a, "game.Trades", b, "goods", "salt")
        .unwrap();
    let trade = Trades {
        price: 3,
        goods: "salt".into(),
    };
    assert_eq!(world.relations().get(a, b), Some(&trade));
    let info = world.relations().by_name("Sells").unwrap();
    assert_eq!(info.relation_type(), ty);
    assert_eq!(
        ty.make::<Trades>(info.field_tree(a, b).unwrap().value().clone())
            .unwrap(),
        trade
    );

    world
        .apply(|commands| commands.link_by_name(a, "Sells", price(4), c))
        .unwrap();
    world
        .apply(|commands| commands.link_by_name(b, "Sells", Value::Unit, c))
        .unwrap();
    assert_eq!(sources::<Trades>(&world, c), [a, b]);
    assert!(!world.relations_mut().unlink_by_name(a, "Sells", b).unwrap());
    assert!(world.relations_mut().unlink_by_name(a, "Sells", c).unwrap());
    world
        .apply(|commands| commands.unlink_by_name(b, "Sells", c))
        .unwrap();
    assert_eq!(matching::<HasTarget<Trades>>(&world), []);
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    #[derive(Relation)]
    struct Secret;

    let (mut world, [a, b]) = world_of();
    link(&mut world, a, Trades::default(), b);
    link(&mut world, a, Secret, b);
    let mut relations = world.relations_mut();
    error_naming(
        relations.link_by_name(a, "Secrit", Value::Unit, b),
        &["did you mean `Secret`"],
    );
    error_naming(
        relations.link_by_name(b, "Secret", Value::Unit, a),
        &["#[relation(reflect)]"],
    );
    error_naming(
        relations.link_by_name(a, "Sells", Value::fields([("price", 300)]), a),
        &["price"],
    );
    error_naming(
        relations.set_field(b, "Sells", a, "price", 1),
        &["no `game.Trades` link to 1v1"],
    );
    error_naming(RelationType::of::<Trades>().make::<Likes>(1), &["`Likes`"]);
    assert_eq!(targets::<Trades>(&world, a), [b]);
}
