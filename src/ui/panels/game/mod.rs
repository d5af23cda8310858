//! The game's picture, with overlays and the HUD painted over it.

mod controls;
mod hud;
mod overlays;

use std::time::Instant;

use egui::{Color32, Pos2, Rect, Sense, TextureId, Ui, pos2};
use glam::{UVec2, Vec2};

use super::{Home, Panel};
use crate::draw::Camera;
use crate::engine::GameKind;
use crate::render::{Compositor, DebugView};
use crate::session::live::Presented;
use crate::spatial::Aabb;
use crate::ui::Bench;
use crate::ui::widgets::{self, Readout};

#[derive(Default)]
pub(in crate::ui) struct GamePanel {
    compositor: Option<Compositor>,
    texture: Option<(TextureId, wgpu::TextureView)>,
    drawn_as: DebugView,
    last_presented: Option<Instant>,
    last_pass: u64,
    interval_s: Readout,
    controls: controls::Controls,
    hides_hud: bool,
}

/// Where the world is on screen.
#[derive(Clone, Copy)]
struct Placement {
    rect: Rect,
    camera: Camera,
}

impl Placement {
    fn px_per_point(&self) -> Vec2 {
        self.camera.size_px.as_vec2() / Vec2::new(self.rect.width(), self.rect.height())
    }

    fn px_from_screen(&self, point: Pos2) -> Vec2 {
        Vec2::new(point.x - self.rect.min.x, point.y - self.rect.min.y) * self.px_per_point()
    }

    fn world_from_screen(&self, point: Pos2) -> Vec2 {
        self.camera.world_from_px(self.px_from_screen(point))
    }

    fn screen_from_world(&self, point: Vec2) -> Pos2 {
        // What lies far outside is drawn just as well from nearer, and stays finite.
        let offset = (self.camera.px_from_world(point) / self.px_per_point())
            .max(Vec2::splat(-1e5))
            .min(Vec2::splat(1e5));
        self.rect.min + egui::vec2(offset.x, offset.y)
    }

    fn rect_of(&self, bounds: Aabb) -> Rect {
        Rect::from_min_max(
            self.screen_from_world(bounds.min),
            self.screen_from_world(bounds.max),
        )
    }
}

impl GamePanel {
    /// The picture and the game's own controls, and nothing else.
    pub fn plain() -> Self {
        Self {
            hides_hud: true,
            controls: controls::Controls::plain(),
            ..Self::default()
        }
    }

    fn bar(&mut self, ui: &mut Ui, bench: &mut Bench, kind: &GameKind) {
        ui.horizontal(|ui| {
            let mut shows_hud = !self.hides_hud;
            self.hides_hud ^= ui.toggle_value(&mut shows_hud, "HUD").changed();
            let viewport = &mut bench.watch.viewport;
            if ui
                .add_enabled(
                    viewport.center.is_some() || viewport.zoom != 1.0,
                    egui::Button::new("Reset view"),
                )
                .clicked()
            {
                (viewport.center, viewport.zoom) = (None, 1.0);
            }
            let hint = if self.controls.has_focus && kind.uses_pointer {
                "A right click selects"
            } else if self.controls.has_focus || kind.controls.is_empty() {
                "Drag pans, the wheel zooms, a click selects"
            } else {
                "Click the picture to play"
            };
            let hint = [kind.controls, hint]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(". ");
            ui.add(egui::Label::new(egui::RichText::new(hint).small().weak()).truncate());
        });
    }

    fn present(&mut self, bench: &mut Bench) {
        let Some(state) = &bench.gpu else { return };
        let is_new = std::mem::take(&mut bench.is_picture_new);
        if !is_new && std::mem::replace(&mut self.drawn_as, bench.debug_view) == bench.debug_view {
            return;
        }
        self.compositor = self
            .compositor
            .take()
            .or_else(|| bench.shared_gpu().map(Compositor::new));
        let Some(compositor) = &mut self.compositor else {
            return;
        };
        let (view, upload) = compositor.draw(&bench.picture, bench.debug_view);
        if self
            .texture
            .as_ref()
            .is_none_or(|(_, shown)| *shown != view)
        {
            let mut renderer = state.renderer.write();
            let id =
                renderer.register_native_texture(&state.device, &view, wgpu::FilterMode::Linear);
            self.texture
                .replace((id, view))
                .into_iter()
                .for_each(|(old, _)| renderer.free_texture(&old));
        }
        let previous = std::mem::replace(
            &mut self.last_presented,
            (!bench.status.paused).then(Instant::now),
        );
        let Some(live) = &bench.live else { return };
        if bench.status.paused {
            return;
        }
        let interval = previous.map(|previous| previous.elapsed());
        if let Some(interval) = interval {
            self.interval_s.add(interval.as_secs_f64());
        }
        live.presented(Presented {
            interval,
            upload,
            gpu: compositor.gpu_time(),
        });
    }
}

impl Panel for GamePanel {
    fn title(&self) -> &'static str {
        "Game"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(kind) = bench.kind() else {
            return widgets::needs_game(ui);
        };
        bench.is_game_shown = true;
        let pass = ui.ctx().cumulative_pass_nr();
        // Time spent behind another tab, or in a tick that may be abandoned, is no stall.
        self.last_presented
            .take_if(|_| self.last_pass + 1 < pass || bench.status.busy.is_some());
        self.last_pass = pass;
        if !self.controls.is_plain {
            self.bar(ui, bench, &kind);
        }
        // Whole pixels, one texel each, are what keeps it sharp at any DPI.
        let scale = ui.pixels_per_point();
        let rect =
            egui::emath::GuiRounding::round_to_pixels(ui.available_rect_before_wrap(), scale);
        if rect.size().min_elem() < 2.0 {
            return;
        }
        let largest = bench
            .gpu
            .as_ref()
            .map_or(8192, |state| state.device.limits().max_texture_dimension_2d);
        bench.watch.viewport.size_px = (Vec2::new(rect.width(), rect.height()) * scale)
            .round()
            .as_uvec2()
            .min(UVec2::splat(largest));
        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "game picture")
        });
        if let Some(camera) = bench.view.as_ref().map(|view| view.camera) {
            let start = Instant::now();
            self.present(bench);
            bench.upload = start.elapsed();
            let (placement, painter) = (Placement { rect, camera }, ui.painter_at(rect));
            if let Some((texture, _)) = self.texture {
                painter.image(
                    texture,
                    rect,
                    Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                    Color32::WHITE,
                );
            }
            self.controls.update(&response, placement, bench, &kind);
            overlays::paint(&painter, placement, bench);
            if !self.hides_hud {
                hud::paint(&painter, bench, self.interval_s.shown());
            }
        }
        hud::trouble(ui, rect, bench);
    }
}
