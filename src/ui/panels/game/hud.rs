use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, FontId, Painter, Rect, RichText, Ui, vec2};

use crate::format::{bytes, ms, printable};
use crate::session::live::Command;
use crate::ui::{Bench, theme};

pub(super) fn paint(painter: &Painter, bench: &Bench, interval_s: f64) {
    let Some(view) = &bench.view else { return };
    let (objects, fps) = (view.pools.iter().map(|pool| pool.stats.live).sum::<usize>(), interval_s.recip());
    let plain = |label, text| (label, text, theme::ON_GAME);
    let mut lines = vec![if bench.status.paused || interval_s == 0.0 {
        plain("fps", "paused".into())
    } else {
        ("fps", format!("{fps:.0}"), theme::frame_rate(fps))
    }];
    lines.extend(bench.timeline.figures.cost.map(|cost| plain("frame", format!("{} ms", ms(cost.mean_ms)))));
    lines.extend([plain("objects", objects.to_string()), plain("visible", format!("{}/{objects}", view.visible))]);
    lines.extend(bench.counter("memory_bytes").map(|memory| plain("memory", bytes(memory as usize))));
    lines.extend(view.hud.iter().map(|(label, text)| plain(label, text.clone())));
    if bench.picture.dropped() > 0 {
        lines.push(("not drawn", format!("{} (too many)", bench.picture.dropped()), theme::BAD));
    }
    if let Some(assets) = bench.live.as_ref().map(|live| &live.scenario.kind.assets) {
        lines.extend(
            Some(assets.errors().len())
                .filter(|failed| *failed > 0)
                .map(|failed| ("assets", format!("{failed} failed"), theme::BAD)),
        );
        let mut bar = painter.clip_rect().with_max_y(painter.clip_rect().top() + 4.0);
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
    let rect = Align2::LEFT_BOTTOM.anchor_size(painter.clip_rect().left_bottom() + vec2(10.0, -10.0), galley.size());
    painter.rect_filled(rect.expand(5.0), 4.0, theme::SCRIM);
    painter.galley(rect.min, galley, theme::ON_GAME);
}

/// Says that the game has stopped or is very slow, and offers the way back.
pub(super) fn trouble(ui: &mut Ui, rect: Rect, bench: &mut Bench) {
    let slow = bench
        .status
        .busy
        .filter(|_| bench.is_stuck())
        .map(|busy| format!("This frame has been running for {:.0} s.", busy.as_secs_f64()));
    let Some(text) = slow.or(bench.status.trouble.as_ref().map(|trouble| format!("Stopped: {}", printable(trouble))))
    else {
        return;
    };
    ui.scope_builder(egui::UiBuilder::new().max_rect(rect.shrink2(rect.size() * vec2(0.12, 0.3))), |ui| {
        egui::Frame::popup(ui.style()).inner_margin(12.0).show(ui, |ui| {
            ui.add(egui::Label::new(RichText::new(text).strong()).wrap());
            ui.horizontal_wrapped(|ui| {
                let last =
                    bench.last_changed.clone().and_then(|name| Some((bench.changes.get(&name)?.from.clone(), name)));
                if let Some((from, name)) = last
                    && ui.button(format!("Take back: {name} = {from}")).clicked()
                {
                    bench.set(&name, from);
                    bench.send(Command::Pause(false));
                }
                if ui.button(if bench.status.busy.is_some() { "Stop this frame" } else { "Play on" }).clicked() {
                    bench.send(Command::Pause(bench.status.busy.is_some()));
                }
            });
        });
    });
}
