//! The outlines of the ships. Each has a radius of about 1 and its nose along the x axis.

use glam::{Vec2, vec2};

pub const SHIP: &[Vec2] = &mirrored::<7, 12>([
    (1.15, 0.0),
    (0.35, 0.24),
    (-0.05, 0.34),
    (-0.35, 0.95),
    (-0.85, 1.0),
    (-0.5, 0.3),
    (-0.65, 0.0),
]);

pub const DRONE: &[Vec2] = &mirrored::<5, 8>([
    (0.85, 0.0),
    (0.3, 0.4),
    (0.25, 1.05),
    (-0.85, 0.6),
    (-0.4, 0.0),
]);

pub const DART: &[Vec2] = &mirrored::<4, 6>([(1.4, 0.0), (-0.2, 0.35), (-1.0, 0.8), (-0.55, 0.0)]);

pub const GUNNER: &[Vec2] = &mirrored::<7, 12>([
    (0.65, 0.0),
    (0.35, 0.3),
    (1.0, 0.7),
    (0.1, 1.1),
    (-0.55, 0.85),
    (-0.75, 0.35),
    (-0.55, 0.0),
]);

pub const BOMBER: &[Vec2] = &mirrored::<8, 14>([
    (0.9, 0.0),
    (0.7, 0.35),
    (0.4, 0.5),
    (0.5, 1.2),
    (-0.2, 1.3),
    (-0.45, 0.6),
    (-0.85, 0.4),
    (-0.7, 0.0),
]);

pub const POD: &[Vec2] = &mirrored::<7, 12>([
    (1.1, 0.0),
    (0.62, 0.36),
    (0.55, 0.95),
    (0.0, 0.72),
    (-0.55, 0.95),
    (-0.62, 0.36),
    (-1.1, 0.0),
]);

pub const TURRET: &[Vec2] = &mirrored::<7, 12>([
    (1.45, 0.0),
    (1.45, 0.22),
    (0.75, 0.25),
    (0.5, 0.8),
    (-0.4, 0.85),
    (-0.9, 0.4),
    (-0.9, 0.0),
]);

pub const BOSS: &[Vec2] = &mirrored::<11, 20>([
    (1.0, 0.0),
    (0.8, 0.25),
    (1.05, 0.6),
    (0.55, 0.8),
    (0.6, 1.35),
    (0.3, 2.25),
    (-0.35, 2.45),
    (-0.4, 1.3),
    (-0.85, 0.9),
    (-0.65, 0.35),
    (-0.95, 0.0),
]);

pub const DIAMOND: &[Vec2] = &mirrored::<3, 4>([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)]);

/// Completes a symmetric outline from the half that runs from its nose to its tail.
const fn mirrored<const HALF: usize, const ALL: usize>(half: [(f32, f32); HALF]) -> [Vec2; ALL] {
    assert!(
        ALL == 2 * HALF - 2,
        "the two halves share the nose and the tail"
    );
    let mut corners = [Vec2::ZERO; ALL];
    let mut index = 0;
    while index < HALF {
        let (x, y) = half[index];
        corners[index] = vec2(x, y);
        corners[(ALL - index) % ALL] = vec2(x, -y);
        index += 1;
    }
    corners
}
