//! One tick's input, to and from a form and its data.
//!
//! The form has, for each type in the order of their names: the name, the version, the number of
//! values, and those.

use std::fmt::Display;

use super::records::bad_replay;
use super::tokens::{Packer, Unpacker};
use crate::error::{Error, ReplayFault, Result, in_range};
use crate::persist::format::saved_by_name;
use crate::persist::reflect::{Source, type_named};
use crate::persist::value::ValueError;
use crate::resource::Inputs;

pub const MAX_INPUT_BYTES: usize = 1 << 20;

const KIND: &str = "input";

/// The form is empty if there is no input.
pub fn pack(inputs: &Inputs) -> Result<Packer> {
    let lists = inputs.lists().map(|list| (list, list.values()));
    let used = lists.filter(|(_, values)| !values.is_empty());
    let used: Vec<_> = used.map(|(list, values)| (list.info(), values)).collect();
    let mut packer = Packer::default();
    for (info, values) in saved_by_name(KIND, used.iter().map(|(info, it)| (info, it)))? {
        let reflection = info.require_saved(KIND)?;
        let heading = (&info.name, reflection.version, values.len());
        packer.form(heading).map_err(Error::custom)?;
        for &value in values {
            let tree = info.value_of(KIND, value)?;
            // serde lets a type write what it cannot read, and that has to show now.
            let copy = info.instance_of(KIND, &tree)?;
            let [form, copied_form] = [value, &*copy].map(|it| (reflection.form)(it, &mut []));
            if info.value_of(KIND, &*copy)? != tree || form != copied_form {
                let problem = "it would be replayed as another value; make its `Deserialize` \
                               give back what its `Serialize` writes";
                return Err(ValueError::new(problem).in_type(&info.name));
            }
            packer.value(&tree).map_err(Error::custom)?;
        }
    }
    let (size, limit) = (packer.form.len() + packer.data.len(), MAX_INPUT_BYTES);
    in_range("size of a tick's input", size as f64, 0.0, limit as f64)?;
    Ok(packer)
}

/// The input of `tick`, made of the types that `known` has lists for.
pub fn unpack(mut source: Unpacker<'_>, known: &Inputs, tick: u64) -> Result<Inputs> {
    let refuse = |fault, problem: &dyn Display| {
        bad_replay(fault, format_args!("the input of tick {tick}"), problem)
    };
    let damaged = || refuse(ReplayFault::Damaged, &"it does not follow the format");
    if source.form.len() + source.data.len() > MAX_INPUT_BYTES {
        let problem = format_args!("it has more than the limit of {MAX_INPUT_BYTES} bytes");
        return Err(refuse(ReplayFault::TooLarge, &problem));
    }
    let known: Vec<_> = known.lists().map(|list| (list.info(), list)).collect();
    let mut inputs = Inputs::default();
    while !source.form.is_empty() {
        let (name, version, count): (&str, u32, usize) = source.form().ok_or_else(damaged)?;
        let found = type_named(KIND, name, known.iter().map(|(info, _)| info)).ok();
        let found = found.and_then(|it| known.iter().find(|(info, _)| info.is_same_type(it)));
        let Some((info, list)) = found else {
            let problem = format_args!("the world does not know just one input `{name}`");
            return Err(refuse(ReplayFault::UnknownInput, &problem));
        };
        let reflection = info.require_saved(KIND)?;
        for _ in 0..count {
            let tree = source.value(0).ok_or_else(damaged)?;
            let value = match version == reflection.version {
                true => info.instance_of(KIND, &tree),
                false => (reflection.read(version, Source::Tree(&tree)))
                    .map_err(|error| error.in_type(name)),
            };
            let value = value.map_err(|error| refuse(ReplayFault::InvalidInput, &error));
            inputs.list_like(*list).push_any(value?);
        }
    }
    source.data.is_empty().then_some(inputs).ok_or_else(damaged)
}
