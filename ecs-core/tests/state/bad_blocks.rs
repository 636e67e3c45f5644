//! Binary values that pass the integrity check and do not follow the format.

use SaveFault::{Damaged, InvalidValue, TooLarge};

use crate::bad_saves::refused_by;
use crate::support::*;

const UNIT: u8 = 0;
const I32: u8 = 7;
const LIST: u8 = 19;
const TUPLE: u8 = 21;
const NEWTYPE: u8 = 23;
const END: u8 = 26;

/// A subtree of one entity, with a component of this name.
fn subtree(name: &str, layouts: &[&[u8]], data: &[u8]) -> Save {
    let block = [&postcard::to_allocvec(layouts).unwrap(), data].concat();
    let (none, ids) = (Vec::<u8>::new(), vec![(1u32, 1u32)]);
    let components = vec![(name, 1u32, vec![1u8, 1], block)];
    let document = (2u32, &ids, &none, &none, components, None::<u8>, None::<u8>);
    sealed(&postcard::to_allocvec(&document).unwrap())
}

#[track_caller]
fn refused(save: Save, fault: SaveFault, word: &str) {
    refused_by(
        |world, save| world.merge(save).map(drop),
        &save,
        fault,
        &[word],
    );
}

#[test]
fn layouts_and_data_that_do_not_fit() -> Result {
    let heat: &[u8] = &[NEWTYPE, I32, END];
    let mut world = new_world();
    let merged = world.merge(&subtree("Heat", &[heat], &[1, 1, 7, 0, 0, 0]))?;
    assert_eq!(world.get(merged.roots[0]), Some(&Heat(7)));

    for (layout, data, word) in [
        (heat, &[1, 1, 7, 0, 0][..], "cut off"),
        (heat, &[1, 1, 7, 0, 0, 0, 0], "left over"),
        (heat, &[1, 2, 7, 0, 0, 0], "left over"),
        (heat, &[1, 0, 7, 0, 0, 0], "format"),
        (heat, &[0, 1, 7, 0, 0, 0], "format"),
        (heat, &[2, 1, 7, 0, 0, 0], "format"),
        (&[], &[1, 1], "format"),
        (&[NEWTYPE, END], &[1, 1], "format"),
        (&[NEWTYPE, I32, UNIT, END], &[1, 1, 7, 0, 0, 0], "format"),
        (&[END + 1], &[1, 1], "Heat"),
    ] {
        refused(subtree("Heat", &[layout], data), Damaged, word);
    }
    refused(subtree("Heat", &[&[UNIT]], &[1, 1]), InvalidValue, "1v1");
    Ok(())
}

#[test]
fn a_huge_length_or_depth() {
    let nest = |layout: &[u8], data: &[u8]| subtree("Nest", &[layout], data);
    refused(
        nest(&[LIST], &[1, 1, 255, 255, 255, 255, 15]),
        Damaged,
        "cut off",
    );
    refused(nest(&[LIST], &[1; 100_000]), TooLarge, "64 deep");
    refused(nest(&[TUPLE; 1_000], &[1, 1]), TooLarge, "64 deep");
}

#[test]
fn a_small_file_cannot_ask_for_many_values() {
    // Each two bytes stand for 255 tuples of 500 empty ones.
    let wide = [&[TUPLE][..], &[TUPLE, END].repeat(500), &[END]].concat();
    let data = [&[1, 1, 0x80 | 56, 199, 1][..], &[2, 255].repeat(100)].concat();
    refused(
        subtree("Nest", &[&[LIST], &wide], &data),
        Damaged,
        "cut off",
    );
}

#[test]
fn a_value_with_much_layout_and_no_data_still_loads() -> Result {
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Marker {
        a_field_with_a_long_name_and_nothing_in_it: (),
    }
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(save)]
    struct Markers(Vec<Marker>);

    let mut world = World::new();
    let markers = Markers(vec![Marker::default(); 10_000]);
    let entity = world.spawn(markers.clone());
    world.spawn_batch([Tag; 20_000]);
    let save = world.save(Encoding::Binary)?;
    world.clear();
    world.load(&save)?;
    assert_eq!(world.get(entity), Some(&markers));
    assert_eq!(world.find("Tag")?.len(), 20_000);
    Ok(())
}

#[test]
fn a_type_that_wraps_itself_for_ever_is_stopped() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Heat")]
    struct Chain(Option<Box<Chain>>);

    let mut world = World::new();
    world.register::<Chain>();
    let save = subtree("Heat", &[&[UNIT]], &[1, 1]);
    error_naming(world.merge(&save), &["64 deep"]);
}
