//! Whatever serde's attributes, a value arrives as it was sent.

use std::collections::BTreeMap;
use std::fmt::Debug;

use ecs_core::prelude::*;
use ecs_net::{Journal, Protocol, Replica};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// `make` is given the id of another entity, first in one world and then in the other.
fn assert_arrives<T>(make: impl Fn(Entity) -> T)
where
    T: Component + Debug + PartialEq + Serialize + DeserializeOwned,
{
    let protocol = Protocol::new("values").component::<T>();
    let (mut world, mut copy) = (World::new(), World::new());
    copy.spawn_batch([(); 3]);
    let other = world.spawn(());
    let holder = world.spawn(make(other));
    let mut replica = Replica::new(&protocol).unwrap();
    let delta = Journal::new(&protocol)
        .unwrap()
        .delta(&mut world, None)
        .unwrap();
    replica.apply(&mut copy, &delta).unwrap();
    let [other, holder] = [other, holder].map(|it| replica.local(it).unwrap());
    assert_eq!(copy.get(holder), Some(&make(other)));
}

#[test]
fn a_skipped_field_is_not_taken_for_the_next() {
    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        first: Option<u8>,
        rest: Vec<u8>,
    }
    // postcard would write 1, 0 for `rest: [0]`, which also begins `first: Some(0)`.
    assert_arrives(|_| Sparse {
        first: None,
        rest: vec![0],
    });
    assert_arrives(|_| Sparse {
        first: Some(3),
        rest: vec![],
    });

    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    struct Counted {
        #[serde(default, skip_serializing_if = "is_zero")]
        count: u32,
        rest: Vec<u8>,
    }
    fn is_zero(count: &u32) -> bool {
        *count == 0
    }
    assert_arrives(|_| Counted {
        count: 0,
        rest: vec![0],
    });
}

#[test]
fn types_that_need_their_names_arrive_with_their_ids() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Goal {
        Place { x: f32 },
        Prey { prey: Entity },
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Home {
        house: Entity,
    }
    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    struct Mind {
        goal: Goal,
        #[serde(flatten)]
        home: Home,
    }
    assert_arrives(|id| Mind {
        goal: Goal::Prey { prey: id },
        home: Home { house: id },
    });
    assert_arrives(|id| Mind {
        goal: Goal::Place { x: -0.5 },
        home: Home { house: id },
    });
}

#[test]
fn ids_are_found_in_nested_and_recursive_types() {
    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    enum Plan {
        Trust(BTreeMap<Entity, u128>),
        Steps(Vec<Plan>),
    }
    assert_arrives(|id| {
        Plan::Steps(vec![
            Plan::Steps(vec![]),
            Plan::Trust([(id, u128::MAX)].into()),
        ])
    });
}

#[test]
fn a_value_that_cannot_be_read_back_is_the_senders_error() {
    #[derive(Component, Serialize, Deserialize)]
    struct Lopsided {
        #[serde(skip_serializing)]
        _needed: u32,
    }
    let mut world = World::new();
    world.spawn(Lopsided { _needed: 1 });
    let mut journal = Journal::new(&Protocol::new("values").component::<Lopsided>()).unwrap();
    let error = journal.delta(&mut world, None).unwrap_err().to_string();
    assert!(
        error.contains("Lopsided") && error.contains("_needed"),
        "{error}"
    );
}
