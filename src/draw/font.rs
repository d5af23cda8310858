//! A 5 by 7 arcade font made of quads, so that it needs no texture and is sharp at any zoom.

use glam::Vec2;

use super::{Color, DrawList, Quad};

const ADVANCE_DOTS: f32 = 6.0;

/// Seven rows of five bits, the leftmost dot highest.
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
        let dot = height / 7.0;
        let corner = at
            - anchor
                * Vec2::new(
                    (text.chars().count() as f32 * ADVANCE_DOTS - 1.0) * dot,
                    height,
                );
        for (index, character) in text.chars().enumerate() {
            for (row, mut bits) in glyph(character).into_iter().enumerate() {
                // One quad for each stretch of dots, from the right.
                while bits != 0 {
                    let gap = bits.trailing_zeros();
                    let length = (bits >> gap).trailing_ones();
                    bits &= u8::MAX << (gap + length);
                    let middle = Vec2::new(
                        index as f32 * ADVANCE_DOTS + 5.0 - gap as f32 - length as f32 / 2.0,
                        row as f32 + 0.5,
                    );
                    self.add(Quad::rect(
                        corner + middle * dot,
                        (Vec2::new(length as f32, 1.0) + 0.2) * dot / 2.0,
                        color,
                    ));
                }
            }
        }
    }
}
