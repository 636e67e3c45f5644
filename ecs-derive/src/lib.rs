//! The derive macros of `ecs-core`, which re-exports them. Depend on that crate instead.

#![forbid(unsafe_code)]

mod bundle;
mod data;
mod declared;
mod entities;
mod errors;
mod index;
mod name;
mod options;
mod paging;
mod persistence;
mod requirements;
mod rules;
mod state;
mod system;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct or an enum a component. One with no fields is a tag, and takes no value storage.
///
/// | `#[component(...)]` | Meaning |
/// |---|---|
/// | `name = "game.Health"` | The stable name. The default is the type's own, without its module or generics. In a generic type, `{T}` stands for the stable name of a type parameter, and `{N}` for the value of a const parameter. |
/// | `track` | Filters may ask for `Added` and `Changed`. Mutable access then yields a `Mut` guard. |
/// | `index`, `index(Cell = cell_of)` | Entities can be looked up by its value, or by a key that a function computes from it. It implies `track`. |
/// | `ordered_index`, `ordered_index(u32 = rank_of)` | The same, with ranges too. |
/// | `requires(Velocity, Health = Health(10))` | Adding it adds these too, with their `Default` or this value, unless the entity has them. |
/// | `exclusive = Activity` | Adding it removes the others of a tuple such as `type Activity = (Idle, Walking);`. Each of them must say the same. |
/// | `copy` | Snapshots clone it. |
/// | `save` | Snapshots clone it, and saves, checksums and reflection use its `Serialize` and `Deserialize`. |
/// | `transient` | Snapshots, saves and checksums leave it out. A game that uses none of them says none of these three. |
/// | `no_interior_mutability` | It never changes through `&`, so snapshots share the values that were not written, as they do for a `Copy` type. |
/// | `reflect` | It can be read and written by name, although it is not `save`. |
/// | `default` | Reflection uses its `Default`. Only a generic type has to say so. |
/// | `alias = "Hp"` | An earlier name, by which files may still know it. There may be several. |
/// | `version = 3` | The version that saves record. The default is 1. |
/// | `migrate(1 = HealthV1, 2 = HealthV2)` | For each earlier version, a type that deserialises it and converts `Into` this one. |
/// | `crate = path` | Where `ecs_core` is, if it is renamed or re-exported. |
#[proc_macro_derive(Component, attributes(component))]
pub fn derive_component(input: TokenStream) -> TokenStream {
    data::derive(
        data::Kind::Component,
        &parse_macro_input!(input as DeriveInput),
    )
    .into()
}

/// Makes a struct a bundle that acts as the tuple of its fields, and is as fast. Each field is a component
/// or another bundle. `#[bundle(crate = path)]` says where `ecs_core` is, if it is renamed or re-exported.
#[proc_macro_derive(Bundle, attributes(bundle))]
pub fn derive_bundle(input: TokenStream) -> TokenStream {
    bundle::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Lets the ids in a type be replaced when entities are cloned or moved. It goes through each field whose
/// type has `MapEntities`, which one that names `Entity` must have. `#[map_entities(crate = path)]` says
/// where `ecs_core` is.
#[proc_macro_derive(MapEntities, attributes(map_entities))]
pub fn derive_map_entities(input: TokenStream) -> TokenStream {
    entities::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes a type a resource. `#[resource(...)]` takes the options of
/// [`Component`](derive@Component), except `track`, the indexes, `requires`, `exclusive`, `default` and
/// `no_interior_mutability`.
#[proc_macro_derive(Resource, attributes(resource))]
pub fn derive_resource(input: TokenStream) -> TokenStream {
    data::derive(
        data::Kind::Resource,
        &parse_macro_input!(input as DeriveInput),
    )
    .into()
}

/// Makes a `Clone` type an input. `#[input(...)]` takes `name`, `save`, `alias`, `version`,
/// `migrate` and `crate`, as for [`Component`](derive@Component). Snapshots always copy input.
#[proc_macro_derive(Input, attributes(input))]
pub fn derive_input(input: TokenStream) -> TokenStream {
    data::derive(data::Kind::Input, &parse_macro_input!(input as DeriveInput)).into()
}

/// Lets a type be the element of a buffer. `#[element(...)]` takes the options of
/// [`Resource`](derive@Resource), and `no_interior_mutability`.
#[proc_macro_derive(Element, attributes(element))]
pub fn derive_element(input: TokenStream) -> TokenStream {
    data::derive(
        data::Kind::Element,
        &parse_macro_input!(input as DeriveInput),
    )
    .into()
}

/// Makes a type a kind of link between entities, with its fields as the data of each link. By default it
/// is many to many, and the despawn of an end only drops the link.
///
/// | `#[relation(...)]` | Meaning |
/// |---|---|
/// | `one_target` | A source has at most one target. A new link takes the place of the old one. |
/// | `one_source` | A target has at most one source, in the same way. |
/// | `symmetric` | A link has no direction. What another option says of one end holds for both. |
/// | `acyclic` | A link that would close a cycle is refused. |
/// | `despawn_targets` | Despawning a source despawns its targets. |
/// | `despawn_sources` | Despawning a target despawns its sources. |
///
/// It also takes the options of [`Component`](derive@Component), except `track`, the indexes, `requires` and
/// `exclusive`.
#[proc_macro_derive(Relation, attributes(relation))]
pub fn derive_relation(input: TokenStream) -> TokenStream {
    data::derive(
        data::Kind::Relation,
        &parse_macro_input!(input as DeriveInput),
    )
    .into()
}

/// Makes a `Copy` enum a state. It has from 1 to 64 variants, and none of them has fields. Saves know the
/// variants by name, and the enum needs no serde.
///
/// | `#[state(...)]` | Meaning |
/// |---|---|
/// | `name = "game.Screen"` | The stable name. The default is the type's own. |
/// | `crate = path` | Where `ecs_core` is, if it is renamed or re-exported. |
/// | `alias = "Title"`, on a variant | An earlier name, by which saves may still know it. There may be several. |
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: TokenStream) -> TokenStream {
    state::derive(&parse_macro_input!(input as DeriveInput)).into()
}

/// Makes a type a system. Its callbacks go into an `impl Behavior`, which it may leave out if it has
/// hooks or listeners and is not generic. Each method that an attribute names may return a `Result`.
///
/// | Attribute | Meaning |
/// |---|---|
/// | `#[system(step = Render)]` | Its `Step`. The default is `Process`. |
/// | `#[system(after = steer, before = Draw::id(), in_set = PHYSICS)]` | Its place among systems and sets. Each may be given several times. |
/// | `#[system(order = 10)]` | Its place as far as those leave it open, lowest first. The default is 50. |
/// | `#[system(run_if = Screen::Playing)]` | A run condition: a state, a `When` or a function. |
/// | `#[system(on_enter = Screen::Menu)]`, `#[system(on_exit = Screen::Menu)]` | It is updated at this switch of a state, and not with its step. |
/// | `#[system(parallel)]` | It may run beside its parallel neighbours. It reaches only what it declares, and gets `ParallelCommands`. |
/// | `#[system(name = "Physics")]` | Its name in errors and reports. The default is the type's own. |
/// | `#[system(copy)]`, `#[system(save)]` | Its fields are state, for snapshots or for saves too. `alias`, `version` and `migrate` work as for a component. |
/// | `#[system(config)]`, `#[system(transient)]` | Its fields are configuration, or no part of the simulation, and are left out. Outside `Process`, `transient` also leaves out whether it is enabled. |
/// | `#[system(crate = path)]` | Where `ecs_core` is, if it is renamed or re-exported. |
/// | `#[filter(movers: (&mut Position, &Velocity))]` | A filter, whose pool is `cx.pools.movers()`. |
/// | `#[filter(foes: Entity if (Orc \| Troll) & !Dead)]` | One with a condition. `!` binds tightest, then `&`, then `\|`. |
/// | `#[filter(..., enter = adopt, exit = release)]` | One with hooks: methods like `fn adopt(&mut self, entity: Entity, cx: &mut Context<Self>)`. |
/// | `#[filter(..., on(Hit) = absorb)]` | One that listens for the events of its entities: `fn absorb(&mut self, hit: On<Hit>, row: ..., cx: &mut RowContext<Self>)`. |
/// | `#[resource(camera: &Camera, score: &mut Score)]` | Resources, as `cx.res.camera`. Without one of them the system is skipped, unless it is declared as `Option<&Camera>`. |
/// | `#[local(window: &mut Window)]` | Resources that stay on one thread, also as `cx.res.window`. |
/// | `#[on_change(Health => flinch)]` | A method, shaped like a hook, that runs before `before_update` for each entity that matches `Changed<Health>`. |
/// | `#[listen(Hit, Died)]` | Events, each with an `impl Listen<Hit>`. |
///
/// Filters may overlap freely, and are then used one at a time.
/// `cx.pools.split(|f| (f.bullets, f.enemies))` gives several at once. It compiles only if none
/// writes a component that another reaches, or if their conditions exclude each other.
#[proc_macro_derive(System, attributes(system, filter, resource, local, listen, on_change))]
pub fn derive_system(input: TokenStream) -> TokenStream {
    system::derive(&parse_macro_input!(input as DeriveInput)).into()
}
