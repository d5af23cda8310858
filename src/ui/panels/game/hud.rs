use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, FontId, Painter, Rect, RichText, Ui, vec2};

use crate::engine::Value;
use crate::format::{bytes, limiting_processor, ms, printable};
use crate::profile::counters;
use crate::session::live::Command;
use crate::ui::{Bench, theme};

pub(super) fn paint(painter: &Painter, bench: &Bench, interval_s: f64) {
    let Some(view) = &bench.view else { return };
    let (objects, fps) = (
        view.pools.iter().map(|pool| pool.stats.live).sum::<usize>(),
        interval_s.recip(),
    );
    let plain = |label, text| (label, text, theme::ON_GAME);
    let mut lines = vec![if bench.status.paused || interval_s == 0.0 {
        plain("fps", "paused".into())
    } else {
        ("fps", format!("{fps:.0}"), theme::frame_rate(fps))
    }];
    lines.extend(cost_lines(bench, interval_s * 1e3));
    lines.extend([
        plain("objects", objects.to_string()),
        plain("visible", format!("{}/{objects}", view.visible)),
    ]);
    lines.extend(
        bench
            .counter("memory_bytes")
            .map(|memory| plain("memory", bytes(memory as usize))),
    );
    lines.extend(
        view.hud
            .iter()
            .map(|(label, text)| plain(label, text.clone())),
    );
    if bench.picture.dropped() > 0 {
        lines.push((
            "not drawn",
            format!("{} (too many)", bench.picture.dropped()),
            theme::BAD,
        ));
    }
    if let Some(assets) = bench.live.as_ref().map(|live| &live.scenario.kind.assets) {
        lines.extend(
            Some(assets.errors().len())
                .filter(|failed| *failed > 0)
                .map(|failed| ("assets", format!("{failed} failed"), theme::BAD)),
        );
        let mut bar = painter
            .clip_rect()
            .with_max_y(painter.clip_rect().top() + 4.0);
        bar.set_width(bar.width() * (assets.progress() % 1.0));
        painter.rect_filled(bar, 0.0, theme::ACCENT);
    }
    let mut job = LayoutJob::default();
    for (label, text, color) in lines {
        let line_break = if job.is_empty() { "" } else { "\n" };
        job.append(
            &format!("{line_break}{label:<8}{text:>10}"),
            0.0,
            TextFormat::simple(FontId::monospace(11.0), color),
        );
    }
    let galley = painter.layout_job(job);
    let rect = Align2::LEFT_BOTTOM.anchor_size(
        painter.clip_rect().left_bottom() + vec2(10.0, -10.0),
        galley.size(),
    );
    painter.rect_filled(rect.expand(5.0), 4.0, theme::SCRIM);
    painter.galley(rect.min, galley, theme::ON_GAME);
}

/// What a frame costs the processor and the GPU, and which of them limits the frame rate.
fn cost_lines(bench: &Bench, interval_ms: f64) -> Vec<(&'static str, String, Color32)> {
    let figures = &bench.timeline.figures;
    let Some(cpu_ms) = figures.cost.map(|cost| cost.mean_ms) else {
        return Vec::new();
    };
    let budget_ms = bench.status.budget_ms;
    let line = |label, cost_ms: f64| {
        (
            label,
            format!("{} ms", ms(cost_ms)),
            if cost_ms > budget_ms {
                theme::BAD
            } else {
                theme::ON_GAME
            },
        )
    };
    let Some(gpu_ms) = figures
        .counters
        .get(counters::GPU_MS)
        .map(|stats| stats.mean)
    else {
        return vec![line("CPU", cpu_ms)];
    };
    let paced_ms = bench
        .status
        .settings
        .get("target_fps")
        .and_then(Value::as_number)
        .map_or(budget_ms, |fps| 1e3 / fps);
    let game_ms = cpu_ms.max(gpu_ms);
    // Drawing the workbench itself can be what holds the rate down, as on a software driver.
    let is_window_slow = !bench.status.paused && game_ms < paced_ms && interval_ms > paced_ms * 1.3;
    let limit = if is_window_slow {
        "window"
    } else {
        limiting_processor(cpu_ms, gpu_ms)
    };
    vec![
        line("CPU", cpu_ms),
        line("GPU", gpu_ms),
        ("limit", limit.into(), theme::ON_GAME),
    ]
}

/// Says that the game has stopped or is very slow, and offers the way back.
pub(super) fn trouble(ui: &mut Ui, rect: Rect, bench: &mut Bench) {
    let slow =
        bench
            .status
            .busy
            .filter(|_| bench.is_stuck())
            .map(|busy| match bench.status.seeking {
                Some(tick) => {
                    format!(
                        "Going to tick {tick}, and now at {}. A change made now applies there.",
                        bench.status.tick
                    )
                }
                None => format!(
                    "This frame has been running for {:.0} s.",
                    busy.as_secs_f64()
                ),
            });
    let Some(text) = slow.or(bench
        .status
        .trouble
        .as_ref()
        .map(|trouble| format!("Stopped: {}", printable(trouble))))
    else {
        return;
    };
    ui.scope_builder(
        egui::UiBuilder::new().max_rect(rect.shrink2(rect.size() * vec2(0.12, 0.3))),
        |ui| {
            egui::Frame::popup(ui.style())
                .inner_margin(12.0)
                .show(ui, |ui| {
                    ui.add(egui::Label::new(RichText::new(text).strong()).wrap());
                    ui.horizontal_wrapped(|ui| {
                        let last = bench
                            .last_changed
                            .clone()
                            .and_then(|name| Some((bench.changes.get(&name)?.from.clone(), name)));
                        if let Some((from, name)) = last
                            && ui.button(format!("Take back: {name} = {from}")).clicked()
                        {
                            bench.set(&name, from);
                            bench.send(Command::Pause(false));
                        }
                        let (label, command) = match (bench.status.seeking, bench.status.busy) {
                            (Some(_), _) => ("Stop here", Command::Abort),
                            (None, Some(_)) => ("Stop this frame", Command::Abort),
                            (None, None) => ("Play on", Command::Pause(false)),
                        };
                        if ui.button(label).clicked() {
                            bench.send(command);
                        }
                    });
                });
        },
    );
}
