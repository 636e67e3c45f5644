//! What a type's shape says about how its values can travel.

use ecs_core::{Shape, ShapeKind, Value};

/// Whether postcard reads any bytes as this type in bounded stack and time. It counts no depth, and
/// believes the length of a list whose items take no bytes.
pub(super) fn is_bounded(shape: &Shape) -> bool {
    let parts = parts(shape);
    let is_bounded_itself = match shape.kind() {
        ShapeKind::List | ShapeKind::Map => !parts.iter().all(is_empty),
        kind => kind != ShapeKind::Unknown && !shape.is_open(),
    };
    !shape.is_recursive() && is_bounded_itself && parts.iter().all(is_bounded)
}

fn is_empty(shape: &Shape) -> bool {
    use ShapeKind::{Newtype, Struct, Tuple, Unit};
    matches!(shape.kind(), Unit | Newtype | Tuple(_) | Struct) && parts(shape).iter().all(is_empty)
}

pub(super) fn may_hold_ids(shape: &Shape) -> bool {
    matches!(shape.kind(), ShapeKind::Entity | ShapeKind::Unknown)
        || shape.is_open()
        || shape.is_recursive()
        || parts(shape).iter().any(may_hold_ids)
}

/// The type much as Rust would spell it. Two builds compare these.
pub(crate) fn describe(shape: &Shape) -> String {
    let list = |items: Vec<String>| items.join(", ");
    let parts = || list(parts(shape).iter().map(describe).collect());
    let members = |separator| {
        let members = shape.members().iter();
        list(
            members
                .map(|it| format!("{}{separator}{}", it.name(), describe(it.shape())))
                .collect(),
        )
    };
    match shape.kind() {
        _ if shape.is_recursive() => "Self".into(),
        ShapeKind::Unit => "()".into(),
        ShapeKind::Bool => "bool".into(),
        ShapeKind::Int { min: 0, max } => format!("u{}", max.count_ones()),
        ShapeKind::Int { max, .. } => format!("i{}", max.count_ones() + 1),
        ShapeKind::Float if matches!(shape.blank(), Some(Value::F32(_))) => "f32".into(),
        ShapeKind::Float => "f64".into(),
        ShapeKind::Char => "char".into(),
        ShapeKind::String => "String".into(),
        ShapeKind::Bytes => "bytes".into(),
        ShapeKind::Entity => "Entity".into(),
        ShapeKind::Option => format!("Option<{}>", parts()),
        ShapeKind::List => format!("[{}]", parts()),
        ShapeKind::Map => format!("Map<{}>", parts()),
        ShapeKind::Newtype | ShapeKind::Tuple(_) => format!("({})", parts()),
        ShapeKind::Struct => format!("{{{}}}", members(": ")),
        ShapeKind::Enum => format!("enum {{{}}}", members(" ")),
        _ => "_".into(),
    }
}

/// A type that lies within itself has none, so that every walk ends.
fn parts(shape: &Shape) -> Vec<Shape> {
    match shape.kind() {
        _ if shape.is_recursive() => Vec::new(),
        ShapeKind::Option | ShapeKind::List | ShapeKind::Newtype => vec![shape.item(0)],
        ShapeKind::Map => vec![shape.key(), shape.item(0)],
        ShapeKind::Tuple(len) => (0..len).map(|position| shape.item(position)).collect(),
        _ => shape
            .members()
            .iter()
            .map(|it| it.shape().clone())
            .collect(),
    }
}
