//! Fields that take text, and hand it over once it is complete. The game may change the value
//! meanwhile without disturbing the typing.

use ecs_core::{Entity, Value};
use egui::text::{CCursor, CCursorRange};
use egui::{Align2, CursorIcon, Id, Key, Role, Sense, TextEdit, TextStyle, Ui, WidgetInfo, vec2};

use crate::action::{Action, View};
use crate::widgets::{ICON_WIDTH, Icon, ROW_HEIGHT};

#[derive(Clone, Default)]
struct Draft {
    text: String,
    is_edited: bool,
}

/// A text field as wide as there is room. It returns what was typed when Enter or a click elsewhere
/// ends the typing. Escape drops it.
pub fn text(ui: &mut Ui, id: Id, name: &str, current: &str, hint: &str) -> Option<String> {
    sized_text(ui, id, name, current, hint, ui.available_width())
}

fn sized_text(
    ui: &mut Ui,
    id: Id,
    name: &str,
    current: &str,
    hint: &str,
    width: f32,
) -> Option<String> {
    let kept = ui.data_mut(|data| data.remove_temp::<Draft>(id));
    let is_active = ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id));
    let is_new = kept.is_none();
    let mut draft = kept.filter(|_| is_active).unwrap_or_else(|| Draft {
        text: current.into(),
        is_edited: false,
    });
    if is_new && is_active {
        select_all(ui, id, current);
    }
    let field = TextEdit::singleline(&mut draft.text)
        .id(id)
        .hint_text(hint.to_owned());
    let response = ui
        .add_sized([width.max(0.0), ROW_HEIGHT - 1.0], field)
        .accessible_name(name);
    draft.is_edited |= response.changed();
    if response.has_focus() {
        // A click has just put the cursor somewhere, and the next frame selects the text.
        if is_active {
            ui.data_mut(|data| data.insert_temp(id, draft));
        }
        return None;
    }
    let is_dropped = ui.input(|input| input.key_pressed(Key::Escape));
    (draft.is_edited && !is_dropped).then_some(draft.text)
}

fn select_all(ui: &Ui, id: Id, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let all = CCursorRange::two(CCursor::default(), CCursor::new(text.chars().count()));
    state.cursor.set_char_range(Some(all));
    state.store(ui.ctx(), id);
}

/// A field for an entity's key or id, with a button that goes there. Empty text means none.
pub fn entity(
    ui: &mut Ui,
    view: &mut View<'_>,
    id: Id,
    name: &str,
    current: Option<Entity>,
) -> Option<Option<Entity>> {
    let world = view.world;
    let shown = current.map_or_else(String::new, |entity| {
        (world.keys().of(entity)).map_or_else(|| entity.to_string(), String::from)
    });
    let target = current.filter(|&entity| world.is_alive(entity));
    let width = ui.available_width() - target.map_or(0.0, |_| ICON_WIDTH + 3.0);
    let typed = sized_text(ui, id, name, &shown, "key or id", width);
    if let Some(target) = target
        && Icon::Arrow.button(ui, &format!("Go to {name}")).clicked()
    {
        view.ask(Action::Select(target));
    }

    let typed = typed?;
    let typed = typed.trim();
    let found = world.keys().find(typed).or_else(|| typed.parse().ok());
    let found = found.filter(|&entity| world.is_alive(entity));
    if found.is_none() && !typed.is_empty() {
        view.ask(Action::Refuse(format!(
            "`{name}`: no entity has the key or id {typed:?}"
        )));
        return None;
    }
    Some(found)
}

/// A number to drag, or to click and type. egui's own goes through an `f64`, which large integers do
/// not survive, and says nothing about text that is no number.
pub fn number(
    ui: &mut Ui,
    id: Id,
    name: &str,
    value: &Value,
    width: f32,
) -> Option<Result<Value, String>> {
    let is_typing = ui.memory(|memory| memory.has_focus(id))
        || ui.data(|data| data.get_temp::<Draft>(id).is_some());
    if is_typing {
        let typed = sized_text(ui, id, name, &value.to_string(), "", width)?;
        return Some(parse(value, typed.trim()));
    }

    let (_, rect) = ui.allocate_space(vec2(width.max(0.0), ROW_HEIGHT - 1.0));
    let response = ui.interact(rect, id, Sense::click_and_drag());
    let response = response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    let shown = rounded(value);
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(shown.clone()),
        ..WidgetInfo::labeled(Role::SpinButton, ui.is_enabled(), name)
    });
    let visuals = ui.style().interact(&response);
    let (painter, font) = (ui.painter_at(rect), TextStyle::Body.resolve(ui.style()));
    painter.rect_filled(rect, 2, visuals.weak_bg_fill.gamma_multiply(0.7));
    let start = rect.left_center() + vec2(4.0, 0.0);
    painter.text(
        start,
        Align2::LEFT_CENTER,
        shown,
        font,
        visuals.text_color(),
    );
    if response.clicked() {
        response.request_focus();
    }
    if response.drag_started() {
        ui.data_mut(|data| data.insert_temp(id, value.clone()));
    }
    let distance = response.total_drag_delta()?.x;
    let start = ui.data(|data| data.get_temp::<Value>(id))?;
    dragged(&start, distance.into())
        .filter(|new| new != value)
        .map(Ok)
}

fn rounded(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::F32(_) | Value::F64(_), Some(number)) if number.is_finite() => {
            if number != 0.0 && !(1e-3..1e7).contains(&number.abs()) {
                return format!("{number:.2e}");
            }
            let scale = if number.abs() < 100.0 { 1e3 } else { 1e1 };
            format!("{:?}", (number * scale).round() / scale)
        }
        _ => value.to_string(),
    }
}

/// A float moves by a round step that suits its size, for each point of `distance`.
fn dragged(start: &Value, distance: f64) -> Option<Value> {
    let float = |start: f64| {
        let digits = if start == 0.0 {
            0.0
        } else {
            start.abs().log10().floor()
        };
        let per_unit = 10_f64.powf(2.0 - digits);
        Some(((start * per_unit).round() + distance.round()) / per_unit).filter(|it| it.is_finite())
    };
    match *start {
        Value::Int(start) => Some(start.saturating_add((distance / 4.0) as i128).into()),
        Value::F32(start) => float(start.into()).map(|new| Value::F32(new as f32)),
        Value::F64(start) => float(start).map(Value::F64),
        _ => None,
    }
}

fn parse(old: &Value, text: &str) -> Result<Value, String> {
    let (parsed, expected) = match old {
        Value::F32(_) => (text.parse().ok().map(Value::F32), "a number"),
        Value::F64(_) => (text.parse().ok().map(Value::F64), "a number"),
        _ => {
            let huge = || text.parse::<u128>().ok().map(Value::from);
            (
                text.parse().ok().map(Value::Int).or_else(huge),
                "a whole number",
            )
        }
    };
    let parsed = parsed.filter(|value| !value.as_f64().is_some_and(f64::is_nan));
    let value = parsed.ok_or_else(|| format!("expected {expected}, found {text:?}"))?;
    // Infinity has to be asked for by name.
    if value.as_f64().is_some_and(f64::is_infinite) && !text.to_lowercase().contains("inf") {
        return Err(format!("{text} is too large"));
    }
    Ok(value)
}

/// Bytes as pairs of hexadecimal digits.
pub fn bytes(ui: &mut Ui, id: Id, name: &str, current: &[u8]) -> Option<Result<Value, String>> {
    let pairs: Vec<_> = current.iter().map(|byte| format!("{byte:02x}")).collect();
    let typed = text(ui, id, name, &pairs.join(" "), "hexadecimal")?;
    let bytes = typed.split_whitespace().map(|pair| {
        u8::from_str_radix(pair, 16)
            .map_err(|_| format!("expected a byte such as 7f, found {pair:?}"))
    });
    Some(bytes.collect::<Result<_, _>>().map(Value::Bytes))
}
