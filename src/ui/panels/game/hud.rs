//! The figures in the corner of the game's picture.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, FontId, Painter, vec2};

use crate::format::{bytes, limiting_processor, ms};
use crate::knobs::Value;
use crate::profile::counters;
use crate::target::{Capability, View};
use crate::ui::context::ViewerContext;
use crate::ui::theme;

/// The window is blamed once pictures come this many times later than they are paced.
const LATE_FACTOR: f64 = 1.3;

/// The lines of the HUD, as they are added.
#[derive(Default)]
struct Lines(LayoutJob);

impl Lines {
    fn add(&mut self, label: &str, text: &str) {
        self.add_colored(label, text, theme::ON_GAME);
    }

    fn add_colored(&mut self, label: &str, text: &str, color: Color32) {
        let line_break = if self.0.is_empty() { "" } else { "\n" };
        let format = TextFormat::simple(FontId::monospace(theme::SMALL_TEXT), color);
        self.0
            .append(&format!("{line_break}{label:<8}{text:>10}"), 0.0, format);
    }
}

/// `interval_s` is the time between presented pictures, or 0 before that is known.
pub(super) fn paint(painter: &Painter, viewer: ViewerContext<'_>, view: &View, interval_s: f64) {
    let mut lines = Lines::default();
    if viewer.target.can(Capability::Engine) {
        add_frame_rate(&mut lines, viewer, interval_s);
        add_costs(&mut lines, viewer, interval_s * 1e3);
        add_sizes(&mut lines, viewer, view);
    } else if viewer.target.can(Capability::LiveFrames) {
        add_program_costs(&mut lines, viewer);
    }
    for line in &view.hud {
        lines.add(&line.label, &line.text);
    }
    if view.picture.dropped() > 0 {
        lines.add_colored(
            "not drawn",
            &format!("{} (too many)", view.picture.dropped()),
            theme::BAD,
        );
    }
    if view.assets.failed > 0 {
        lines.add_colored(
            "assets",
            &format!("{} failed", view.assets.failed),
            theme::BAD,
        );
    }

    let area = painter.clip_rect();
    if view.assets.progress < 1.0 {
        let bar =
            egui::Rect::from_min_size(area.min, vec2(area.width() * view.assets.progress, 4.0));
        painter.rect_filled(bar, 0.0, theme::ACCENT);
    }
    let galley = painter.layout_job(lines.0);
    let rect =
        Align2::LEFT_BOTTOM.anchor_size(area.left_bottom() + vec2(10.0, -10.0), galley.size());
    painter.rect_filled(rect.expand(5.0), 4.0, theme::SCRIM);
    painter.galley(rect.min, galley, theme::ON_GAME);
}

fn add_frame_rate(lines: &mut Lines, viewer: ViewerContext<'_>, interval_s: f64) {
    if viewer.target.status.progress.is_paused || interval_s == 0.0 {
        lines.add("fps", "paused");
    } else {
        let fps = interval_s.recip();
        lines.add_colored("fps", &format!("{fps:.0}"), theme::frame_rate(fps));
    }
}

/// What a frame costs the processor and the GPU, and which of them limits the frame rate.
fn add_costs(lines: &mut Lines, viewer: ViewerContext<'_>, interval_ms: f64) {
    let figures = &viewer.timeline.figures;
    let progress = &viewer.target.status.progress;
    let mut add_cost = |label, cost_ms: f64| {
        let color = if cost_ms > progress.budget_ms {
            theme::BAD
        } else {
            theme::ON_GAME
        };
        lines.add_colored(label, &format!("{} ms", ms(cost_ms)), color);
    };
    let Some(cpu_ms) = figures.cost.map(|cost| cost.mean_ms) else {
        return;
    };
    add_cost("CPU", cpu_ms);
    let Some(gpu_ms) = figures.mean_value(counters::GPU_MS) else {
        return;
    };
    add_cost("GPU", gpu_ms);

    // Drawing the workbench itself can be what holds the rate down, as on a software driver.
    let target_fps = viewer
        .target
        .setting("target_fps")
        .and_then(Value::as_number);
    let paced_ms = target_fps.map_or(progress.budget_ms, |fps| 1e3 / fps);
    let is_window_slow = !progress.is_paused
        && cpu_ms.max(gpu_ms) < paced_ms
        && interval_ms > paced_ms * LATE_FACTOR;
    lines.add(
        "limit",
        if is_window_slow {
            "window"
        } else {
            limiting_processor(cpu_ms, gpu_ms)
        },
    );
}

/// What another program's frames cost, and apart from that what its picture does.
fn add_program_costs(lines: &mut Lines, viewer: ViewerContext<'_>) {
    let figures = &viewer.timeline.figures;
    if let Some(cost) = figures.cost {
        lines.add("CPU", &format!("{} ms", ms(cost.mean_ms)));
    }
    if let Some(picture_ms) = figures.mean_value(counters::PICTURE_MS)
        && picture_ms > 0.0
    {
        lines.add("picture", &format!("{} ms", ms(picture_ms)));
    }
}

fn add_sizes(lines: &mut Lines, viewer: ViewerContext<'_>, view: &View) {
    let objects: usize = view.pools.iter().map(|pool| pool.stats.live).sum();
    lines.add("objects", &objects.to_string());
    // Nothing is known of the entities that the game draws without asking.
    let asked = view.visible + view.culled;
    if asked > 0 {
        lines.add("visible", &format!("{}/{asked}", view.visible));
    }
    if let Some(memory_bytes) = viewer.timeline.figures.last_value("memory_bytes") {
        lines.add("memory", &bytes(memory_bytes as usize));
    }
}
