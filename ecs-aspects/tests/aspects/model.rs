//! Random layers of values and factories, against a model that flattens nothing: it keeps every
//! write, and plays them in order for each instance.

use std::ops::Range;

use ecs_aspects::{Aspect, AspectBuilder, Instance, Layer, Overrides, field};
use ecs_core::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::support::*;

const KINDS: usize = 3;

#[derive(Component, Clone, Copy, Default)]
struct Cells<const KIND: usize> {
    first: i32,
    pair: (i32, i32),
}

impl<const KIND: usize> Cells<KIND> {
    fn filled(value: i32) -> Self {
        Self {
            first: value,
            pair: (value, value),
        }
    }

    fn rolled(dice: &mut Dice) -> Self {
        Self::filled(dice.roll())
    }
}

/// The cells that each place spans: the whole, `first`, `pair`, `pair.0` and `pair.1`.
const PLACES: [Range<usize>; 5] = [0..3, 0..1, 1..3, 1..2, 2..3];

#[derive(Clone, Copy, Debug)]
struct Write {
    kind: usize,
    place: usize,
    /// `None` for a factory.
    value: Option<i32>,
    layer: Layer<'static>,
}

impl Write {
    fn random(rng: &mut Pcg32, kind: usize, layer: Layer<'static>) -> Self {
        let value = rng.random_bool(0.6).then(|| rng.random_range(-999..0));
        Self {
            kind,
            place: rng.random_range(0..PLACES.len()),
            value,
            layer,
        }
    }

    fn covers(&self, other: &Self) -> bool {
        PLACES[other.place]
            .clone()
            .all(|cell| PLACES[self.place].contains(&cell))
    }
}

#[derive(Clone, Default)]
struct Model {
    kinds: Vec<usize>,
    writes: Vec<Write>,
}

/// For each cell of a component: its value, its layer, and whether a factory made it.
type Outcome<'a> = [(i32, Layer<'a>, bool); 3];

impl Model {
    fn is_valid(&self) -> bool {
        let count = |kind| self.kinds.iter().filter(|&&it| it == kind).count();
        self.writes.iter().all(|write| count(write.kind) == 1)
    }

    fn play(&self, dice: &mut Dice) -> [Option<Outcome<'static>>; KINDS] {
        let mut outcomes = [None; KINDS];
        for &kind in &self.kinds {
            let cells = outcomes[kind].insert([(0, Layer::Default, false); 3]);
            let writes: Vec<_> = self.writes.iter().filter(|it| it.kind == kind).collect();
            for (position, write) in writes.iter().enumerate() {
                if !writes[position + 1..]
                    .iter()
                    .any(|later| later.covers(write))
                {
                    let value = write.value.unwrap_or_else(|| dice.roll());
                    let cell = (value, write.layer, write.value.is_none());
                    cells[PLACES[write.place].clone()].fill(cell);
                }
            }
        }
        outcomes
    }
}

/// Evaluates `body` with a run-time kind as the constant `K`.
macro_rules! with_kind {
    ($kind:expr, $body:expr) => {
        match $kind {
            0 => {
                const K: usize = 0;
                $body
            }
            1 => {
                const K: usize = 1;
                $body
            }
            _ => {
                const K: usize = 2;
                $body
            }
        }
    };
}

/// Binds `next` to a builder or an instance with one more write, whose type may differ in each arm.
macro_rules! with_write {
    ($start:expr, $write:expr, |$next:ident| $body:expr) => {
        with_write!(@ $start, $write, $next, $body,
            (0, Some(v)) => replace(Cells::<K>::filled(v)),
            (0, None) => replace_with(Cells::<K>::rolled),
            (1, Some(v)) => set(field!(<Cells<K>>.first), v),
            (1, None) => set_with(field!(<Cells<K>>.first), Dice::roll),
            (2, Some(v)) => set(field!(<Cells<K>>.pair), (v, v)),
            (2, None) => set_with(field!(<Cells<K>>.pair), roll_pair),
            (3, Some(v)) => set(field!(<Cells<K>>.pair.0), v),
            (3, None) => set_with(field!(<Cells<K>>.pair.0), Dice::roll),
            (_, Some(v)) => set(field!(<Cells<K>>.pair.1), v),
            (_, None) => set_with(field!(<Cells<K>>.pair.1), Dice::roll))
    };
    (@ $start:expr, $write:expr, $next:ident, $body:expr, $($case:pat => $call:ident $args:tt),*) => {
        match ($write.place, $write.value) {
            $($case => { let $next = $start.$call $args; $body })*
        }
    };
}

fn roll_pair(dice: &mut Dice) -> (i32, i32) {
    [dice.roll(); 2].into()
}

fn add<const K: usize>(builder: AspectBuilder, write: Write) -> AspectBuilder {
    match (write.layer, write.value) {
        (Layer::Default, _) => builder.with_default::<Cells<K>>(),
        (_, Some(value)) => builder.with(Cells::<K>::filled(value)),
        (_, None) => builder.with_factory(Cells::<K>::rolled),
    }
}

fn define(
    rng: &mut Pcg32,
    name: &'static str,
    earlier: &[(Aspect, Model)],
) -> (AspectBuilder, Model) {
    let (mut builder, mut model) = (Aspect::builder(name), Model::default());
    for _ in 0..rng.random_range(1..=2) {
        if !earlier.is_empty() && rng.random_bool(0.6) {
            let (aspect, inner) = &earlier[rng.random_range(0..earlier.len())];
            builder = builder.include(aspect);
            model.kinds.extend(&inner.kinds);
            model.writes.extend(&inner.writes);
        } else {
            let kind = rng.random_range(0..KINDS);
            let mut write = Write {
                place: 0,
                ..Write::random(rng, kind, Layer::Aspect(name))
            };
            if rng.random_bool(0.3) {
                (write.layer, write.value) = (Layer::Default, Some(0));
            }
            builder = with_kind!(kind, add::<K>(builder, write));
            model.kinds.push(kind);
            model.writes.push(write);
        }
    }
    for _ in 0..rng.random_range(0..4) {
        let kind = match rng.random_bool(0.95) {
            true => model.kinds[rng.random_range(0..model.kinds.len())],
            false => rng.random_range(0..KINDS),
        };
        let write = Write::random(rng, kind, Layer::Aspect(name));
        builder = with_kind!(kind, with_write!(builder, write, |next| next));
        model.writes.push(write);
    }
    (builder, model)
}

/// Spawns the instance, and checks its origins, its values and how many factories ran.
fn check(instance: Instance<&Aspect, impl Overrides>, model: &Model, way: Way) {
    let (mut world, mut dice) = (world_with_dice(), Dice::default());
    let origins = [0, 1, 2].map(|kind| {
        with_kind!(kind, {
            let cells = [
                field!(<Cells<K>>.first),
                field!(<Cells<K>>.pair.0),
                field!(<Cells<K>>.pair.1),
            ];
            cells.map(|cell| {
                instance
                    .origin(cell)
                    .map(|it| format!("{:?}", (it.layer, it.is_factory)))
            })
        })
    });
    let spawned = through!(way, world, |target| instance.spawn(target));
    let writes = &model.writes;
    assert_eq!(spawned.is_ok(), model.is_valid(), "{writes:#?}");
    if let Ok(entity) = spawned {
        for (kind, outcome) in model.play(&mut dice).into_iter().enumerate() {
            let values = with_kind!(kind, {
                (world.get::<Cells<K>>(entity)).map(|it| [it.first, it.pair.0, it.pair.1])
            });
            assert_eq!(
                values,
                outcome.map(|cells| cells.map(|it| it.0)),
                "{writes:#?}"
            );
            let expected =
                [0, 1, 2].map(|cell| outcome.map(|it| format!("{:?}", (it[cell].1, it[cell].2))));
            assert_eq!(origins[kind], expected, "{writes:#?}");
        }
    }
    assert_eq!(rolls(&world), dice.0, "{writes:#?}");
}

#[test]
fn random_layers_match_the_model() {
    let mut refused = 0;
    for seed in 0..400 {
        let rng = &mut Pcg32::seed_from_u64(seed);
        let mut built = Vec::new();
        for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
            let (builder, model) = define(rng, name, &built);
            let aspect = builder.build();
            assert_eq!(aspect.is_ok(), model.is_valid(), "seed {seed}: {aspect:?}");
            refused += usize::from(aspect.is_err());
            built.extend(aspect.map(|aspect| (aspect, model)));
        }
        for (aspect, model) in &mut built {
            let way = WAYS[rng.random_range(0..2)];
            check(aspect.instance(), model, way);

            // Each chain of overrides has a type of its own, so these keep to one kind.
            const K: usize = 0;
            let [any, last] = [(); 2].map(|()| Write::random(rng, K, Layer::Spawn));
            let last = last.value.map(|value| Write {
                place: 3,
                value: Some(value),
                ..last
            });
            model.writes.extend([Some(any), last].into_iter().flatten());
            with_write!(aspect.instance(), any, |next| {
                let value = last.and_then(|write| write.value);
                check(next.maybe_set(field!(<Cells<K>>.pair.0), value), model, way);
            });
        }
    }
    assert!(
        (400..2000).contains(&refused),
        "{refused} of 3200 definitions were refused"
    );
}
