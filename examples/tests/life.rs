//! Life, checked against known facts and played with the pointer and the keys.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ecs_core::Encoding;
use ecs_examples::life::{self, Camera, Colony, Edit, FIELD, Pattern, SIDE};
use ecs_examples::shell::{Game, Key};
use glam::{IVec2, Vec2, ivec2, vec2};
use rand::{RngExt, SeedableRng};

const TICK: Duration = Duration::from_nanos(16_666_667);
const MIDDLE: IVec2 = IVec2::splat(SIDE as i32 / 2);

type Cells = BTreeSet<[i32; 2]>;

fn wrapped(cells: impl IntoIterator<Item = IVec2>) -> Cells {
    let wrap = |cell: IVec2| cell.rem_euclid(IVec2::splat(SIDE as i32)).to_array();
    cells.into_iter().map(wrap).collect()
}

struct Player(Game);

impl Player {
    /// A board at generation 0 with only these cells.
    fn with(cells: impl IntoIterator<Item = IVec2>) -> Self {
        let mut game = life::new(1).unwrap();
        game.world.emit(Edit::Clear).unwrap();
        for cell in cells {
            let (from, to, alive) = (cell, cell, true);
            game.world.emit(Edit::Stroke { from, to, alive }).unwrap();
        }
        game.world.clear_history();
        Self(game)
    }

    fn evolve(&mut self, generations: u32) {
        (0..generations).for_each(|_| self.0.world.tick().unwrap());
    }

    fn frame(&mut self) {
        self.0.frame(TICK).unwrap();
    }

    /// Holds a key for one frame at each point.
    fn drag(&mut self, key: Key, points: &[Vec2]) {
        self.0.controls().unwrap().press(key);
        for &point in points {
            self.0.controls().unwrap().pointer = Some(point);
            self.frame();
        }
        self.0.controls().unwrap().release(key);
        self.frame();
    }

    fn tap(&mut self, letter: char) {
        self.drag(Key::Char(letter), &[FIELD / 2.0]);
    }

    fn colony(&self) -> Colony {
        *self.0.world.resource().unwrap()
    }

    fn camera(&self) -> Camera {
        *self.0.world.resource().unwrap()
    }

    fn point_on(&self, cell: IVec2) -> Vec2 {
        self.camera().corner_of(cell) + self.camera().zoom / 2.0
    }

    fn cells(&self) -> Cells {
        let words = self.0.world.resource().unwrap();
        let [now, _] = self.colony().boards(words).unwrap();
        wrapped(now.live_cells())
    }
}

fn pattern_at(pattern: Pattern, at: IVec2) -> impl Iterator<Item = IVec2> {
    pattern.cells().map(move |cell| cell + at)
}

#[test]
fn a_glider_moves_one_cell_diagonally_in_four_generations() {
    // The second one crosses the corner of the board.
    for start in [MIDDLE, IVec2::splat(-4)] {
        let mut player = Player::with(pattern_at(Pattern::Glider, start));
        for moved in 1..=8 {
            player.evolve(4);
            let expected = wrapped(pattern_at(Pattern::Glider, start + moved));
            assert_eq!(player.cells(), expected);
        }
    }
}

#[test]
fn the_r_pentomino_has_116_cells_at_generation_1103() {
    let mut player = Player::with(pattern_at(Pattern::RPentomino, MIDDLE));
    player.evolve(1102);
    assert_ne!(player.cells().len(), 116);
    player.evolve(1);
    assert_eq!(
        (player.colony().generation, player.cells().len()),
        (1103, 116)
    );
}

#[test]
fn the_gun_adds_a_glider_every_30_generations() {
    let mut player = Player::with(pattern_at(Pattern::GliderGun, MIDDLE));
    let gun = player.cells();
    for gliders in 1..=3 {
        player.evolve(30);
        assert!(player.cells().is_superset(&gun));
        assert_eq!(player.cells().len(), 36 + 5 * gliders);
    }
}

#[test]
fn a_random_patch_evolves_as_counting_neighbours_says() {
    let mut dice = rand_pcg::Pcg32::seed_from_u64(3);
    let patch = (0..2000).map(|_| ivec2(dice.random_range(-70..70), dice.random_range(-10..10)));
    let mut player = Player::with(patch);
    for _ in 0..5 {
        let before = player.cells();
        let mut neighbours = BTreeMap::new();
        for &[x, y] in &before {
            let around = [0, 1, 2, 3, 5, 6, 7, 8].map(|at| ivec2(x + at % 3 - 1, y + at / 3 - 1));
            for cell in wrapped(around) {
                *neighbours.entry(cell).or_insert(0) += 1;
            }
        }
        neighbours.retain(|cell, &mut count| count == 3 || count == 2 && before.contains(cell));
        player.evolve(1);
        assert!(!neighbours.is_empty());
        assert_eq!(player.cells(), neighbours.into_keys().collect());
    }
}

#[test]
fn a_paused_board_can_be_drawn_on_erased_and_stepped() {
    let mut player = Player::with([]);
    player.tap('p');
    let row = |ends: [i32; 2]| (ends[0]..=ends[1]).map(|x| MIDDLE + ivec2(x, 0));
    let [left, inner, right] = [-1, 2, 9].map(|x| player.point_on(MIDDLE + ivec2(x, 0)));

    player.drag(Key::Click, &[left, right]);
    assert_eq!(player.cells(), wrapped(row([-1, 9])));
    player.drag(Key::Click, &[right, inner]);
    assert_eq!(player.cells(), wrapped(row([-1, 1])));
    assert_eq!(player.colony().generation, 0);
    assert!(
        player
            .0
            .draw_list()
            .unwrap()
            .texts()
            .any(|text| text == "PAUSED")
    );

    player.tap('n');
    assert_eq!(
        player.cells(),
        wrapped((-1..=1).map(|y| MIDDLE + ivec2(0, y)))
    );
    player.tap('p');
    assert_eq!(player.colony().generation, 2);
}

#[test]
fn panning_and_zooming_follow_the_pointer_and_leave_the_simulation_alone() {
    let mut player = Player::with([]);
    player.tap('p');
    let checksum = player.0.world.checksum().unwrap();
    let (here, there) = (vec2(202.0, 102.0), vec2(702.0, 402.0));
    let (cell, zoom) = (player.camera().cell_at(here), player.camera().zoom);

    player.drag(Key::RightClick, &[here, there]);
    assert_eq!(player.camera().cell_at(there), cell);
    player.0.controls().unwrap().wheel = 3.0;
    player.frame();
    assert!(player.camera().zoom > 1.5 * zoom);
    assert_eq!(player.camera().cell_at(there), cell);
    assert_eq!(player.0.world.checksum().unwrap(), checksum);
}

#[test]
fn rewinding_undoes_generations_and_edits_and_keeps_the_camera() {
    let mut player = Player::with([]);
    player.tap('2');
    player.tap('p');
    player.tap('1');
    player.tap('p');
    let (tick, cells) = (player.0.world.time().tick, player.cells());
    player.evolve(40);
    player.tap('c');
    player.tap('+');
    let camera = player.camera();
    assert!(player.cells().is_empty() && !cells.is_empty());

    player.0.world.rewind_to(tick).unwrap();
    assert_eq!((player.cells(), player.camera()), (cells, camera));
}

#[test]
fn play_passes_the_sync_test_and_goes_on_alike_from_a_save() {
    let mut player = Player(life::new(5).unwrap());
    player.0.world.set_sync_test(true).unwrap();
    player.drag(Key::Click, &[Vec2::ZERO, FIELD]);
    player.0.world.set_sync_test(false).unwrap();

    let saves = [Encoding::Binary, Encoding::Text].map(|it| player.0.world.save(it).unwrap());
    let go_on = |player: &mut Player| {
        player.tap('r');
        player.0.world.checksum().unwrap()
    };
    let expected = go_on(&mut player);
    for save in saves {
        let mut other = Player(life::new(6).unwrap());
        other.0.world.load(&save).unwrap();
        assert_eq!(go_on(&mut other), expected);
    }
}
