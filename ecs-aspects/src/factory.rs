//! Functions that make a value afresh for each instance.

use std::any::TypeId;
use std::borrow::Cow;

use ecs_core::{Commands, Error, Resource, Resources, Result};

/// A function that makes a `V` for each instance: `|| value`, `|rng: &mut Rng| value` or
/// `|level: &Level| value`, where `Rng` and `Level` are [resources](trait@Resource).
///
/// The compiler infers `Shape`, which tells these forms apart.
///
/// ```
/// use ecs_aspects::Aspect;
/// use ecs_core::{Component, Resource, World};
///
/// #[derive(Resource)]
/// struct Issued(u32);
///
/// #[derive(Component)]
/// struct Serial(u32);
///
/// let next = |issued: &mut Issued| {
///     issued.0 += 1;
///     Serial(issued.0)
/// };
/// let robot = Aspect::builder("robot").with_factory(next).build()?;
///
/// let mut world = World::new();
/// world.insert_resource(Issued(0));
/// let robots = robot.spawn_many(&mut world, 2)?;
/// assert_eq!(world.get::<Serial>(robots[1]).unwrap().0, 2);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a factory of `{V}`",
    note = "write `|| value`, or `|rng: &mut Rng| value` with the type of a resource spelled out"
)]
pub trait Factory<V, Shape>: Make<V, Shape> {}

#[diagnostic::do_not_recommend]
impl<F: Make<V, Shape>, V, Shape> Factory<V, Shape> for F {}

/// The private side of [`Factory`].
pub trait Make<V, Shape>: Send + Sync + 'static {
    fn resource() -> Option<&'static ResourceType>;
    fn make(&self, resources: Option<&mut Resources>) -> Result<V>;
}

impl<F: Fn() -> V + Send + Sync + 'static, V> Make<V, ()> for F {
    fn resource() -> Option<&'static ResourceType> {
        None
    }

    fn make(&self, _: Option<&mut Resources>) -> Result<V> {
        Ok(self())
    }
}

impl<F: Fn(&R) -> V + Send + Sync + 'static, V, R: Resource> Make<V, &'static R> for F {
    fn resource() -> Option<&'static ResourceType> {
        Some(ResourceType::of::<R>())
    }

    fn make(&self, resources: Option<&mut Resources>) -> Result<V> {
        Ok(self(borrow(resources)?))
    }
}

impl<F: Fn(&mut R) -> V + Send + Sync + 'static, V, R: Resource> Make<V, &'static mut R> for F {
    fn resource() -> Option<&'static ResourceType> {
        Some(ResourceType::of::<R>())
    }

    fn make(&self, resources: Option<&mut Resources>) -> Result<V> {
        Ok(self(borrow(resources)?))
    }
}

fn borrow<R: Resource>(resources: Option<&mut Resources>) -> Result<&mut R> {
    resources
        .and_then(Resources::get_mut)
        .ok_or_else(|| Error::missing_resource(R::name()))
}

/// A resource that a factory draws on.
#[derive(Debug)]
pub struct ResourceType {
    pub id: TypeId,
    pub name: fn() -> Cow<'static, str>,
    pub is_present: fn(&Commands<'_>) -> bool,
    #[cfg(feature = "files")]
    pub register: fn(&mut ecs_core::World),
}

impl ResourceType {
    fn of<R: Resource>() -> &'static Self {
        const {
            &Self {
                id: TypeId::of::<R>(),
                name: R::name,
                is_present: |commands| commands.has_resource::<R>(),
                #[cfg(feature = "files")]
                register: ecs_core::World::register_resource::<R>,
            }
        }
    }
}
