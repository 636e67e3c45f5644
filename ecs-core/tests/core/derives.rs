//! The shapes that the derives accept. `tests/compile_fail` has what they refuse.

use std::marker::PhantomData;

use ecs_core::prelude::*;

use crate::support::*;

#[test]
fn every_shape_of_type_is_a_component() {
    #[derive(Component, Debug, PartialEq)]
    struct Named {
        text: String,
    }
    #[derive(Component, Debug, PartialEq)]
    enum Mood {
        Calm,
        Angry { at: Entity },
    }

    let mut world = World::new();
    let foe = world.spawn((Mood::Calm, Tag, A(1)));
    let hero = world.spawn((Named { text: "Ada".into() }, Mood::Angry { at: foe }));
    assert_eq!(
        Vec::from_iter(world.query::<&Mood>()),
        [&Mood::Calm, &Mood::Angry { at: foe }]
    );
    assert_eq!(world.remove::<Named>(hero).unwrap().text, "Ada");
}

#[test]
fn a_name_is_the_types_own_unless_it_is_set() {
    #[derive(Component)]
    #[component(name = "game.Health")]
    struct Renamed;
    #[derive(Component)]
    #[component(name = "Grid<{T}, {N}>")]
    struct Grid<T, const N: usize>(PhantomData<T>);
    #[derive(Resource)]
    #[resource(name = "game.Weather")]
    struct Weather;

    assert_eq!(A::name(), "A");
    assert_eq!(Grid::<Renamed, 3>::name(), "Grid<game.Health, 3>");
    assert_eq!(Grid::<Grid<u8, 1>, 2>::name(), "Grid<Grid<u8, 1>, 2>");
    assert_eq!(Weather::name(), "game.Weather");

    #[derive(System)]
    #[system(name = "game.Forecast")]
    #[resource(weather: &Weather)]
    struct Forecast;
    impl Behavior for Forecast {}

    let mut world = World::new();
    let entity = world.spawn(());
    error_naming(world.fetch::<&Renamed>(entity), &["`game.Health`"]);
    world.add_system(Forecast).unwrap();
    error_naming(world.tick(), &["`game.Forecast`", "`game.Weather`"]);
}

#[test]
fn generics_may_have_where_clauses_defaults_and_const_parameters() {
    #[derive(Component, Resource, Input, Clone, Debug, PartialEq)]
    struct Buffer<T = u8, const N: usize = 2>([T; N])
    where
        T: Copy;

    #[derive(System)]
    #[system(order = N as i32)]
    #[filter(buffers: &mut Buffer<T, N> if !Buffer<T, 9>, enter = fill)]
    #[resource(template: &Buffer<T, N>)]
    #[listen(Vec<T>)]
    struct Filler<T = u8, const N: usize = 2>(Vec<T>)
    where
        T: Copy + Send + Sync;

    impl<T: Copy + Send + Sync + 'static, const N: usize> Behavior for Filler<T, N> {}

    impl<T: Copy + Send + Sync + 'static, const N: usize> Filler<T, N> {
        fn fill(&mut self, entity: Entity, cx: &mut Context<Self>) {
            cx.pools.buffers().get_mut(entity).unwrap().0 = cx.res.template.0;
        }
    }

    impl<T: Copy + Send + Sync + 'static, const N: usize> Listen<Vec<T>> for Filler<T, N> {
        fn on(&mut self, values: &Vec<T>, _: &mut Context<Self>) {
            self.0.extend(values);
        }
    }

    let mut world = World::new();
    world.insert_resource::<Buffer>(Buffer([1, 2]));
    world.insert_resource(Buffer(['x']));
    world.add_system(Filler::<u8>(Vec::new())).unwrap();
    world.add_system(Filler::<char, 1>(Vec::new())).unwrap();
    let entity = world.spawn((Buffer([0_u8; 2]), Buffer(['-']), Buffer([0_u8; 3])));
    world.emit(vec![5_u8]).unwrap();

    let row = world.fetch::<(&Buffer, &Buffer<char, 1>, &Buffer<u8, 3>)>(entity);
    assert_eq!(row, Ok((&Buffer([1, 2]), &Buffer(['x']), &Buffer([0; 3]))));
    assert_eq!(world.system::<Filler>().unwrap().0, [5]);
}

#[test]
fn a_declaration_may_mention_self_and_use_raw_names() {
    trait Rules {
        type Piece: Component;
    }

    #[derive(Component)]
    struct Owned<S>(PhantomData<fn() -> S>);

    #[derive(System)]
    #[system(step = Step::Render, order = Self::ORDER)]
    #[filter(r#type: &mut <Self as Rules>::Piece if Owned<Self>)]
    #[resource(r#ref: &Score)]
    struct Game;
    impl Game {
        const ORDER: i32 = 3;
    }
    impl Rules for Game {
        type Piece = A;
    }
    impl Behavior for Game {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.pools
                .r#type()
                .iter_mut()
                .for_each(|piece| piece.0 = cx.res.r#ref.0);
        }
    }

    let mut world = World::new();
    world.insert_resource(Score(4));
    world.spawn_batch([(A(0), Some(Owned::<Game>(PhantomData))), (A(0), None)]);
    world.add_system(Game).unwrap();
    world.update(0.0).unwrap();
    assert_eq!(Vec::from_iter(world.query::<&A>()), [&A(4), &A(0)]);
}

/// The expansion must lean on nothing that the user has in scope.
mod bare {
    #![no_implicit_prelude]

    pub mod engine {
        pub use ::ecs_core as ecs;
    }

    #[derive(engine::ecs::Component, engine::ecs::Resource)]
    #[component(crate = engine::ecs, name = "Fuel<{N}>")]
    #[resource(crate = engine::ecs)]
    pub struct Fuel<const N: u8>(pub u32);

    #[derive(engine::ecs::Component)]
    #[component(crate = engine::ecs)]
    struct Private;

    #[derive(engine::ecs::System)]
    #[system(crate = engine::ecs, step = Render)]
    #[filter(tanks: &mut Fuel<1> if !Private, enter = fill)]
    #[filter(hidden: &Private)]
    #[resource(depot: &Fuel<1>, spare: Option<&mut Fuel<2>>)]
    pub(super) struct Pump;

    impl engine::ecs::Behavior for Pump {}

    impl Pump {
        fn fill(&mut self, entity: engine::ecs::Entity, cx: &mut engine::ecs::Context<Self>) {
            cx.pools.tanks().get_mut(entity).unwrap().0 = cx.res.depot.0;
        }
    }
}

#[test]
fn the_derives_work_through_a_facade_with_no_prelude() {
    let mut world = World::new();
    world.insert_resource(bare::Fuel::<1>(30));
    world.add_system(bare::Pump).unwrap();
    let car = world.spawn(bare::Fuel::<1>(0));
    assert_eq!(world.get::<bare::Fuel<1>>(car).unwrap().0, 30);
}
