use ecs_core::prelude::*;
use ecs_inspector::Inspector;
use egui::{Key, Modifiers, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Position(pub [f32; 2]);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Health {
    pub points: u8,
    pub armor: u8,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            points: 10,
            armor: 0,
        }
    }
}

#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Frozen;

/// A world with an inspector on it, and a user's hands.
pub struct Desk(pub Harness<'static, (World, Inspector)>);

impl Desk {
    pub fn new(world: World) -> Self {
        let show = |ui: &mut egui::Ui, (world, inspector): &mut (World, Inspector)| {
            inspector.show(ui, world);
        };
        let builder = Harness::builder()
            .with_size([1000.0, 900.0])
            .with_step_dt(0.05);
        let mut desk = Self(builder.build_ui_state(show, (world, Inspector::new())));
        desk.settle();
        desk
    }

    pub fn selecting(world: World, entity: Entity) -> Self {
        let mut desk = Self::new(world);
        desk.select(entity);
        desk
    }

    pub fn world(&mut self) -> &mut World {
        &mut self.0.state_mut().0
    }

    pub fn get<T: Component + Clone>(&mut self, entity: Entity) -> T {
        self.world().get::<T>(entity).unwrap().clone()
    }

    pub fn selected(&self) -> Option<Entity> {
        self.0.state().1.selected()
    }

    pub fn select(&mut self, entity: Entity) {
        self.0.state_mut().1.select(entity);
        self.settle();
    }

    pub fn settle(&mut self) {
        self.0.run_steps(3);
    }

    pub fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.settle();
    }

    /// Replaces a field's text, and leaves the cursor in it.
    pub fn write(&mut self, label: &str, text: &str) {
        self.click(label);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.key_press(Key::Backspace);
        self.0.event(egui::Event::Text(text.into()));
        self.settle();
    }

    pub fn enter(&mut self, label: &str, text: &str) {
        self.write(label, text);
        self.press(Key::Enter);
    }

    pub fn place_of(&self, label: &str) -> Pos2 {
        self.0.get_by_label(label).rect().center()
    }

    /// The target is looked up during the drag, since some appear only then.
    pub fn drag(&mut self, from: Pos2, to: impl FnOnce(&Self) -> Pos2) {
        self.0.hover_at(from);
        self.0.drag_at(from);
        self.0.hover_at(from + egui::vec2(20.0, 0.0));
        self.settle();
        let to = to(self);
        self.0.hover_at(to);
        self.settle();
        self.0.drop_at(to);
        self.settle();
    }

    pub fn has(&self, label: &str) -> bool {
        self.0.query_all_by_label(label).next().is_some()
    }

    /// Every label and text that is shown.
    pub fn texts(&self) -> Vec<String> {
        let nodes = self
            .0
            .root()
            .children_recursive()
            .map(|node| node.accesskit_node());
        nodes
            .flat_map(|node| [node.label(), node.value()])
            .flatten()
            .collect()
    }

    #[track_caller]
    pub fn assert_says(&self, words: &str) {
        let texts = self.texts();
        assert!(
            texts.iter().any(|text| text.contains(words)),
            "no {words:?} in {texts:?}"
        );
    }
}
