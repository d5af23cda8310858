//! A 5 by 7 arcade font made of quads, so that it needs no texture and is sharp at any zoom.

use glam::Vec2;

use super::{Color, DrawList, Quad};

const GLYPH_WIDTH_DOTS: f32 = 5.0;
const GLYPH_HEIGHT_DOTS: f32 = 7.0;
/// The space between two glyphs.
const SPACING_DOTS: f32 = 1.0;
const ADVANCE_DOTS: f32 = GLYPH_WIDTH_DOTS + SPACING_DOTS;
/// Each quad is this much larger than its dots, so that no seams show between rows.
const OVERLAP_DOTS: f32 = 0.2;

/// A character's dots, as seven rows of five bits with the leftmost dot highest. A character
/// that the font lacks is an empty box.
fn glyph(character: char) -> [u8; 7] {
    match character.to_ascii_uppercase() {
        ' ' => [0; 7],
        '0' => [14, 17, 19, 21, 25, 17, 14],
        '1' => [4, 12, 4, 4, 4, 4, 14],
        '2' => [14, 17, 1, 6, 8, 16, 31],
        '3' => [30, 1, 1, 14, 1, 1, 30],
        '4' => [18, 18, 18, 31, 2, 2, 2],
        '5' => [31, 16, 30, 1, 1, 17, 14],
        '6' => [14, 16, 16, 30, 17, 17, 14],
        '7' => [31, 1, 2, 4, 4, 4, 4],
        '8' => [14, 17, 17, 14, 17, 17, 14],
        '9' => [14, 17, 17, 15, 1, 1, 14],
        'A' => [14, 17, 17, 31, 17, 17, 17],
        'B' => [30, 17, 17, 30, 17, 17, 30],
        'C' => [15, 16, 16, 16, 16, 16, 15],
        'D' => [30, 17, 17, 17, 17, 17, 30],
        'E' => [31, 16, 16, 30, 16, 16, 31],
        'F' => [31, 16, 16, 30, 16, 16, 16],
        'G' => [15, 16, 16, 19, 17, 17, 15],
        'H' => [17, 17, 17, 31, 17, 17, 17],
        'I' => [14, 4, 4, 4, 4, 4, 14],
        'J' => [1, 1, 1, 1, 1, 17, 14],
        'K' => [17, 18, 20, 24, 20, 18, 17],
        'L' => [16, 16, 16, 16, 16, 16, 31],
        'M' => [17, 27, 21, 21, 17, 17, 17],
        'N' => [17, 25, 21, 19, 17, 17, 17],
        'O' => [14, 17, 17, 17, 17, 17, 14],
        'P' => [30, 17, 17, 30, 16, 16, 16],
        'Q' => [14, 17, 17, 17, 21, 18, 13],
        'R' => [30, 17, 17, 30, 20, 18, 17],
        'S' => [15, 16, 16, 14, 1, 1, 30],
        'T' => [31, 4, 4, 4, 4, 4, 4],
        'U' => [17, 17, 17, 17, 17, 17, 14],
        'V' => [17, 17, 17, 17, 10, 10, 4],
        'W' => [17, 17, 17, 21, 21, 27, 17],
        'X' => [17, 17, 10, 4, 10, 17, 17],
        'Y' => [17, 17, 10, 4, 4, 4, 4],
        'Z' => [31, 1, 2, 4, 8, 16, 31],
        '!' => [4, 4, 4, 4, 4, 0, 4],
        '/' => [1, 1, 2, 4, 8, 16, 16],
        '-' => [0, 0, 0, 14, 0, 0, 0],
        ':' => [0, 4, 0, 0, 0, 4, 0],
        '.' => [0, 0, 0, 0, 0, 0, 4],
        '+' => [0, 4, 4, 31, 4, 4, 0],
        _ => [31, 17, 17, 17, 17, 17, 31],
    }
}

impl DrawList {
    /// Writes one line in capitals `height` tall. `anchor` says which point of it lies `at`:
    /// (0, 0) is its top left corner and (1, 1) its bottom right.
    pub fn arcade_text(&mut self, text: &str, at: Vec2, anchor: Vec2, height: f32, color: Color) {
        let dot_size = height / GLYPH_HEIGHT_DOTS;
        let width_dots = text.chars().count() as f32 * ADVANCE_DOTS - SPACING_DOTS;
        let corner = at - anchor * Vec2::new(width_dots * dot_size, height);

        for (index, character) in text.chars().enumerate() {
            let right_edge_dots = index as f32 * ADVANCE_DOTS + GLYPH_WIDTH_DOTS;
            for (row, mut bits) in glyph(character).into_iter().enumerate() {
                // One quad for each stretch of dots, from the right.
                while bits != 0 {
                    let from_right = bits.trailing_zeros();
                    let length = (bits >> from_right).trailing_ones();
                    bits &= u8::MAX << (from_right + length);

                    let center_dots = Vec2::new(
                        right_edge_dots - from_right as f32 - length as f32 / 2.0,
                        row as f32 + 0.5,
                    );
                    let size_dots = Vec2::new(length as f32, 1.0) + OVERLAP_DOTS;
                    let center = corner + center_dots * dot_size;
                    self.add(Quad::rect(center, size_dots * dot_size / 2.0, color));
                }
            }
        }
    }
}
