//! Making and removing the links of relations.

use ecs_core::{Entity, Value, World};

use super::Fallible;

#[derive(Debug)]
pub struct LinkEdit {
    pub relation: String,
    ends: [Entity; 2],
    change: Change,
}

#[derive(Debug)]
enum Change {
    /// With no value, it gets its default.
    Add(Option<Value>),
    Remove,
}

impl LinkEdit {
    pub fn add(relation: &str, ends: [Entity; 2]) -> Self {
        Self::new(relation, ends, Change::Add(None))
    }

    pub fn put(relation: &str, ends: [Entity; 2], value: Value) -> Self {
        Self::new(relation, ends, Change::Add(Some(value)))
    }

    pub fn remove(relation: &str, ends: [Entity; 2]) -> Self {
        Self::new(relation, ends, Change::Remove)
    }

    fn new(relation: &str, ends: [Entity; 2], change: Change) -> Self {
        let relation = relation.into();
        Self {
            relation,
            ends,
            change,
        }
    }

    /// Makes all of them or none, and returns what takes them back.
    pub fn apply_all(edits: Vec<Self>, world: &mut World) -> Fallible<Vec<Self>> {
        let mut inverse = Vec::new();
        for edit in edits {
            match edit.apply(world) {
                Ok(back) => _ = inverse.splice(..0, back),
                Err(error) => {
                    inverse
                        .into_iter()
                        .try_for_each(|it: Self| it.apply(world).map(drop))?;
                    return Err(error);
                }
            }
        }
        Ok(inverse)
    }

    fn apply(self, world: &mut World) -> Fallible<Vec<Self>> {
        let (name, ends @ [source, target]) = (&*self.relation, self.ends);
        let relation = world.relations().by_name(name)?;
        let put_back = |ends @ [source, target]: [Entity; 2]| -> Fallible<Self> {
            Ok(Self::put(
                name,
                ends,
                relation.field_tree(source, target)?.value().clone(),
            ))
        };
        let Change::Add(value) = self.change else {
            let inverse = put_back(ends)?;
            world.relations_mut().unlink_by_name(source, name, target)?;
            return Ok(vec![inverse]);
        };
        if relation.contains(source, target) {
            return Err(format!("{source} has a `{name}` link to {target} already").into());
        }
        let (ty, rules) = (relation.relation_type(), relation.rules());
        let value = (value.or_else(|| ty.default_value())).or_else(|| ty.shape().blank());
        let value = value
            .ok_or_else(|| format!("`{name}` has no value to start from; give it a `Default`"))?;
        let old_target = relation.targets(source).take(rules.one_target.into());
        let old_source = relation.sources(target).take(rules.one_source.into());
        let pushed_out =
            (old_target.map(|it| [source, it])).chain(old_source.map(|it| [it, target]));
        let inverse = [Ok(Self::remove(name, ends))]
            .into_iter()
            .chain(pushed_out.map(put_back));
        let inverse = inverse.collect::<Fallible<_>>()?;
        world
            .relations_mut()
            .link_by_name(source, name, value, target)?;
        Ok(inverse)
    }
}
