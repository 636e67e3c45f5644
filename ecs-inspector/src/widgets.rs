//! Small pieces that the tabs share. Colours come from the host's theme, and icons are painted, so
//! that they need no font.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{
    Align, Button, Color32, Frame, Label, Layout, Margin, PopupCloseBehavior, Rect, Response, Role,
    ScrollArea, Sense, Shape, Stroke, TextEdit, Ui, UiBuilder, Vec2, WidgetInfo, WidgetText, vec2,
};

pub const ROW_HEIGHT: f32 = 20.0;
pub const ICON_WIDTH: f32 = 18.0;

pub fn set_style(ui: &mut Ui) {
    let style = ui.style_mut();
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = vec2(6.0, 3.0);
    style.spacing.button_padding = vec2(7.0, 2.0);
    style.spacing.interact_size.y = ROW_HEIGHT;
}

/// The colour of what stands out: the host's colour for links.
pub fn accent(ui: &Ui) -> Color32 {
    ui.visuals().hyperlink_color
}

/// The backing of one component or resource.
pub fn card(ui: &Ui) -> Frame {
    Frame::NONE
        .fill(ui.visuals().text_color().gamma_multiply(0.07))
        .corner_radius(4)
        .inner_margin(Margin::symmetric(4, 2))
}

/// Takes up one line, to be divided into [`cell`]s.
pub fn line(ui: &mut Ui) -> Rect {
    ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1
}

/// A part of a line, filled from the left. What does not fit is cut off.
pub fn cell(ui: &mut Ui, rect: Rect) -> Ui {
    cell_with(ui, rect, Layout::left_to_right(Align::Center))
}

/// Like [`cell`], filled from the right.
pub fn right_cell(ui: &mut Ui, rect: Rect) -> Ui {
    cell_with(ui, rect, Layout::right_to_left(Align::Center))
}

fn cell_with(ui: &mut Ui, mut rect: Rect, layout: Layout) -> Ui {
    rect.max.x = rect.max.x.max(rect.min.x);
    let mut cell = ui.new_child(UiBuilder::new().max_rect(rect).layout(layout));
    cell.shrink_clip_rect(rect.expand(1.0));
    cell.spacing_mut().item_spacing.x = 3.0;
    cell
}

/// Cuts `width` off the right of `rect`.
pub fn take_right(rect: &mut Rect, width: f32) -> Rect {
    let (rest, taken) = rect.split_left_right_at_x((rect.right() - width).max(rect.left()));
    *rect = rest;
    taken
}

/// A label that ends in an ellipsis if it must, and then shows the rest on hover.
pub fn clipped(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(Label::new(text).truncate())
}

/// Such as `1 entity` or `100,000 entities`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A button that opens a list of names, which typing narrows down. Enter takes the first.
pub fn picker<'a>(
    ui: &mut Ui,
    title: &str,
    names: impl FnOnce() -> Vec<&'a str>,
) -> Option<&'a str> {
    let id = ui.make_persistent_id(title);
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, menu) = MenuButton::new(title).config(config).ui(ui, |ui| {
        ui.set_width(200.0);
        let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        let field = TextEdit::singleline(&mut text)
            .align(egui::Align2::LEFT_CENTER)
            .hint_text("Type to narrow down");
        let field = ui.add(field).accessible_name("Narrow down");
        let entered = ui.input(|input| input.key_pressed(egui::Key::Enter));
        if !field.has_focus() {
            field.request_focus();
        }
        let wanted = text.to_lowercase();
        ui.data_mut(|data| data.insert_temp(id, text));

        let mut names = names();
        names.retain(|name| name.to_lowercase().contains(&wanted));
        names.sort_by_key(|name| !name.to_lowercase().starts_with(&wanted));
        let mut chosen = names.first().copied().filter(|_| entered);
        ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
            if names.is_empty() {
                ui.weak("Nothing to choose from");
            }
            for name in names {
                if ui.add(Button::new(name).truncate()).clicked() {
                    chosen = Some(name);
                }
            }
        });
        if chosen.is_some() {
            ui.close();
        }
        chosen
    });
    if button.clicked() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    menu?.inner
}

#[derive(Clone, Copy)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Back,
    Cross,
    Plus,
    Reset,
    Folded,
    Unfolded,
    Arrow,
    File,
    Undo,
    Redo,
}

impl Icon {
    pub fn fold(is_open: bool) -> Self {
        if is_open {
            Self::Unfolded
        } else {
            Self::Folded
        }
    }

    /// A bare icon. `name` is its tooltip, and what a screen reader says.
    pub fn button(self, ui: &mut Ui, name: &str) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ICON_WIDTH, ROW_HEIGHT), Sense::click());
        let color = if response.hovered() || response.has_focus() {
            ui.visuals().strong_text_color()
        } else {
            ui.visuals().text_color().gamma_multiply(0.75)
        };
        self.paint(ui, rect, color);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
        response.on_hover_text(name)
    }

    /// Like [`button`](Self::button), with a frame.
    pub fn framed_button(self, ui: &mut Ui, name: &str, is_lit: bool) -> Response {
        let response = ui.add(Button::new("").selected(is_lit).min_size(vec2(28.0, 22.0)));
        self.paint(ui, response.rect, ui.visuals().strong_text_color());
        response.accessible_name(name).on_hover_text(name)
    }

    fn paint(self, ui: &Ui, rect: Rect, color: Color32) {
        let at = |[x, y]: [f32; 2]| rect.center() + vec2(x, y);
        let stroke = Stroke::new(1.4, color);
        let line = |from, to| Shape::line_segment([at(from), at(to)], stroke);
        let triangle = |corners: [[f32; 2]; 3]| {
            Shape::convex_polygon(corners.map(at).into(), color, Stroke::NONE)
        };
        let bar = |x: f32| {
            let rect = Rect::from_center_size(at([x, 0.0]), vec2(2.5, 10.0));
            Shape::rect_filled(rect, 0, color)
        };
        ui.painter().extend(match self {
            Self::Play => vec![triangle([[-3.5, -5.5], [5.5, 0.0], [-3.5, 5.5]])],
            Self::Pause => vec![bar(-2.5), bar(2.5)],
            Self::Step => vec![triangle([[-5.0, -5.0], [2.5, 0.0], [-5.0, 5.0]]), bar(4.0)],
            Self::Back => vec![triangle([[5.0, 5.0], [-2.5, 0.0], [5.0, -5.0]]), bar(-4.0)],
            Self::Cross => vec![
                line([-3.5, -3.5], [3.5, 3.5]),
                line([-3.5, 3.5], [3.5, -3.5]),
            ],
            Self::Plus => vec![line([-4.5, 0.0], [4.5, 0.0]), line([0.0, -4.5], [0.0, 4.5])],
            Self::Folded => vec![triangle([[-2.0, -4.0], [3.5, 0.0], [-2.0, 4.0]])],
            Self::Unfolded => vec![triangle([[-4.0, -2.0], [4.0, -2.0], [0.0, 3.5]])],
            Self::Arrow => vec![
                line([-5.0, 0.0], [1.0, 0.0]),
                triangle([[0.0, -3.5], [5.0, 0.0], [0.0, 3.5]]),
            ],
            Self::File => {
                let tray = [[-4.5, 1.0], [-4.5, 5.0], [4.5, 5.0], [4.5, 1.0]];
                let head = triangle([[-3.0, -1.5], [3.0, -1.5], [0.0, 2.5]]);
                let tray = Shape::line(tray.map(at).into(), stroke);
                vec![tray, line([0.0, -5.5], [0.0, -1.0]), head]
            }
            Self::Undo | Self::Redo => {
                let side = if matches!(self, Self::Undo) {
                    1.0
                } else {
                    -1.0
                };
                let bend = (-4..=4_i8).map(|step| Vec2::angled(f32::from(step) * 0.39) * 3.5);
                let bend = bend.map(|it| [(it.x + 2.0) * side, it.y + 1.5]);
                let path = [[-2.0 * side, -2.0]]
                    .into_iter()
                    .chain(bend)
                    .chain([[-2.0 * side, 5.0]]);
                let head = triangle([[-1.5 * side, -5.5], [-6.0 * side, -2.0], [-1.5 * side, 1.5]]);
                vec![Shape::line(path.map(at).collect(), stroke), head]
            }
            Self::Reset => {
                let angles = (0..=12_u8).map(|step| f32::from(step) * 0.4 - 2.2);
                let arc = angles.map(|angle| rect.center() + Vec2::angled(angle) * 4.5);
                let head = triangle([[-5.5, -6.0], [-0.5, -1.0], [-5.5, -1.0]]);
                vec![Shape::line(arc.collect(), stroke), head]
            }
        });
    }
}
