use std::sync::Arc;

use egui::{Align2, Key, Rect, Shape, Stroke, Ui, pos2};
use egui_plot::{PlotBounds, PlotPoint, PlotResponse};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Home, Panel};
use crate::format::{limiting_processor, ms, printable};
use crate::profile::{Cause, Frame, Name, Spike, counters};
use crate::ui::{Bench, plots, theme, widgets};

/// With more frames than this in view, each bar is the slowest of several.
const MAX_BARS: usize = 300;
const MAX_SERIES: usize = 12;
const MAX_MARKERS: usize = 40;

#[derive(Default)]
pub(super) struct Frames {
    colours_by_budget: bool,
    drag_start: Option<u64>,
    /// Each bar's parts, by its frame's index and start.
    parts: FxHashMap<(u64, i64), Vec<(Name, f64)>>,
}

impl Panel for Frames {
    fn title(&self) -> &'static str {
        "Frames"
    }

    fn home(&self) -> Home {
        Home::BottomLeft
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        if bench.timeline.shown.is_unframed {
            return super::capture::frame_scope_picker(ui, bench);
        }
        self.controls(ui, bench);
        let (timeline, budget_ms) = (&bench.timeline, bench.status.budget_ms);
        let (shown, window) = (&timeline.shown, timeline.window());
        let per_bar = (timeline.span as usize).div_ceil(MAX_BARS) as u64;
        let all: Vec<&Arc<Frame>> = shown.frames.iter().collect();
        let bars: Vec<&Frame> = all
            .chunk_by(|a, b| a.index / per_bar == b.index / per_bar)
            .filter_map(|bin| bin.iter().max_by_key(|frame| frame.work_ns))
            .map(|frame| &***frame)
            .collect();
        let tallest_ms = bars
            .iter()
            .map(|frame| frame.limit_ms(&shown.names))
            .fold(0.001, f64::max);
        let mut gpu_line = Vec::new();
        for frame in &bars {
            if let Some(gpu_ms) = frame.counter_named(&shown.names, counters::GPU_MS) {
                gpu_line.push(PlotPoint::new(frame.index as f64, gpu_ms));
            }
        }
        // Far under the budget, the bars get the room and the line waits at the top.
        let top_ms = if tallest_ms * 3.0 < budget_ms {
            tallest_ms * 1.25
        } else {
            tallest_ms.max(budget_ms) * 1.12
        };
        let bar = |frame: &Frame, base_ms: f64, height_ms: f64, color| {
            let left = (frame.index / per_bar * per_bar) as f64 - 0.5;
            (
                [
                    PlotPoint::new(left, base_ms),
                    PlotPoint::new(left + per_bar as f64, base_ms + height_ms),
                ],
                color,
            )
        };
        let (mut rects, mut totals) = (
            Vec::new(),
            IndexMap::<Name, (f64, egui::Color32), FxBuildHasher>::default(),
        );
        let mut known = std::mem::take(&mut self.parts);
        self.parts.reserve(bars.len());
        for frame in &bars {
            if self.colours_by_budget {
                let color = theme::against_budget(frame.limit_ms(&shown.names), budget_ms);
                rects.push(bar(frame, 0.0, frame.work_ms(), color));
                continue;
            }
            let mut base_ms = 0.0;
            let key = (frame.index, frame.start_ns);
            let parts = self
                .parts
                .entry(key)
                .or_insert(known.remove(&key).unwrap_or_else(|| shown.parts_ms(frame)));
            for &(name, part_ms) in &*parts {
                let (total_ms, color) = totals
                    .entry(name)
                    .or_insert_with(|| (0.0, theme::scope(name)));
                *total_ms += part_ms;
                rects.extend(
                    (part_ms > top_ms / 400.0).then(|| bar(frame, base_ms, part_ms, *color)),
                );
                base_ms += part_ms;
            }
        }
        totals.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
        totals.truncate(MAX_SERIES);
        totals.sort_keys();
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(6.0, 0.0);
            ui.spacing_mut().interact_size.y = 13.0;
            if !gpu_line.is_empty() {
                widgets::key(ui, ui.visuals().strong_text_color(), "GPU (line)");
            }
            for (&name, &(_, color)) in &totals {
                widgets::key(
                    ui,
                    color,
                    &printable(&shown.names[name])
                        .chars()
                        .take(24)
                        .collect::<String>(),
                );
            }
        });

        let plot = widgets::fixed_plot("frames")
            .show_x(false)
            .show_y(false)
            .show_grid(false)
            .y_grid_spacer(plots::few_marks)
            .y_axis_formatter(|mark, _| format!("{} ms", (mark.value * 1e4).round() / 1e4));
        let response = plot.show(ui, |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max(
                [window.start as f64 - 0.5, 0.0],
                [window.end as f64 - 0.5, top_ms],
            ));
        });
        // One mesh costs a fraction of what egui_plot's own bars would.
        let mut mesh = egui::Mesh::default();
        mesh.reserve_vertices(4 * rects.len());
        mesh.reserve_triangles(2 * rects.len());
        rects.iter().for_each(|([from, to], color)| {
            mesh.add_colored_rect(response.transform.rect_from_values(from, to), *color)
        });
        let painter = ui.painter_at(*response.transform.frame());
        painter.add(mesh);
        let gpu_line = gpu_line
            .iter()
            .map(|point| response.transform.position_from_point(point))
            .collect();
        painter.line(gpu_line, Stroke::new(1.0, ui.visuals().strong_text_color()));
        annotate(ui, bench, &response, top_ms);
        self.interact(bench, response, per_bar);
    }
}

fn annotate(ui: &Ui, bench: &Bench, plot: &PlotResponse<()>, top_ms: f64) {
    let (area, budget_ms) = (*plot.transform.frame(), bench.status.budget_ms);
    let (painter, font) = (
        ui.painter_at(area),
        egui::TextStyle::Small.resolve(ui.style()),
    );
    let point = |frame: u64, ms: f64| {
        plot.transform
            .position_from_point(&PlotPoint::new(frame as f64 - 0.5, ms))
    };
    let label = |at: egui::Pos2, anchor: Align2, text: String, color| {
        let galley = painter.layout_no_wrap(text, font.clone(), color);
        let rect = anchor.anchor_size(at, galley.size());
        let rect = rect.translate(egui::vec2((area.right() - rect.right()).min(0.0), 0.0));
        painter.rect_filled(
            rect.expand(1.5),
            2.0,
            ui.visuals().extreme_bg_color.gamma_multiply(0.9),
        );
        painter.galley(rect.min, galley, color);
    };
    let (budget_y, window) = (
        point(0, budget_ms.min(top_ms * 0.995)).y,
        bench.timeline.window(),
    );
    painter.extend(Shape::dashed_line(
        &[pos2(area.left(), budget_y), pos2(area.right(), budget_y)],
        Stroke::new(1.0, theme::BAD),
        8.0,
        5.0,
    ));
    for frame in bench
        .timeline
        .shown
        .frames
        .iter()
        .rev()
        .filter(|frame| !frame.markers.is_empty())
        .take(MAX_MARKERS)
    {
        painter.vline(
            point(frame.index, 0.0).x,
            area.y_range(),
            (1.0, theme::FAIR),
        );
    }
    let mut spikes: Vec<&Spike> = bench
        .alerts
        .spikes
        .spikes()
        .filter(|spike| window.contains(&spike.frame))
        .collect();
    spikes.sort_by(|a, b| b.excess_ms().total_cmp(&a.excess_ms()));
    for spike in spikes.into_iter().take(MAX_BARS).rev() {
        let tip = pos2(
            point(spike.frame, 0.0)
                .x
                .midpoint(point(spike.frame + 1, 0.0).x),
            area.top() + 8.0,
        );
        painter.add(Shape::convex_polygon(
            vec![
                tip,
                tip + egui::vec2(-3.5, -6.0),
                tip + egui::vec2(3.5, -6.0),
            ],
            if spike.cause == Cause::Machine {
                ui.visuals().weak_text_color()
            } else {
                theme::BAD
            },
            Stroke::NONE,
        ));
    }
    let text = format!(
        "budget {} ms{}",
        ms(budget_ms),
        if budget_ms > top_ms {
            ", far above"
        } else {
            ""
        }
    );
    label(
        egui::pos2(area.left() + 4.0, point(0, budget_ms.min(top_ms)).y + 2.0),
        Align2::LEFT_TOP,
        text,
        theme::BAD,
    );
    let marked = bench
        .timeline
        .shown
        .frames
        .iter()
        .rev()
        .filter_map(|frame| Some((frame.index, frame.markers.last()?, frame.markers.len() - 1)));
    for (row, (index, marker, others)) in marked.take(3).enumerate() {
        label(
            point(index, top_ms) + egui::vec2(3.0, 16.0 + 14.0 * row as f32),
            Align2::LEFT_TOP,
            printable(&marker.text)
                + &if others > 0 {
                    format!(", and {others} more")
                } else {
                    String::new()
                },
            theme::FAIR,
        );
    }
    if let Some(selection) = &bench.timeline.selection {
        let rect = Rect::from_two_pos(point(selection.start, 0.0), point(selection.end, top_ms))
            .expand2(egui::vec2(0.5, 0.0));
        painter.rect(
            rect,
            0.0,
            theme::ACCENT.gamma_multiply(0.2),
            Stroke::new(1.0, ui.visuals().strong_text_color()),
            egui::StrokeKind::Outside,
        );
    }
}

impl Frames {
    fn controls(&mut self, ui: &mut Ui, bench: &mut Bench) {
        ui.horizontal_wrapped(|ui| {
            let timeline = &mut bench.timeline;
            if ui
                .selectable_label(timeline.frozen_at.is_some(), "Freeze")
                .on_hover_text("Hold the graph still; the game goes on")
                .clicked()
            {
                match timeline.frozen_at {
                    Some(_) => timeline.follow_game(),
                    None => timeline.frozen_at = Some(timeline.all.end),
                }
            }
            ui.toggle_value(&mut self.colours_by_budget, "By budget")
                .on_hover_text("Blue under half the budget, green under it, yellow under double, red beyond");
            if ui.button("Slowest").on_hover_text("Go to the slowest frame in view").clicked()
                && let Some(index) =
                    timeline.shown.frames.iter().max_by_key(|frame| frame.work_ns).map(|frame| frame.index)
            {
                bench.go_to(index);
            }
            if let Some(cost) = bench.timeline.figures.cost {
                ui.monospace(format!("mean {:>5} max {:>5}", ms(cost.mean_ms), ms(cost.max_ms))).on_hover_text(format!(
                    "In milliseconds, over {}.\np50 {}, p95 {}, p99 {}\n1% low (mean of the slowest 1% of frames) {}",
                    bench.timeline.describe(), ms(cost.p50_ms), ms(cost.p95_ms), ms(cost.p99_ms), ms(cost.low_1pct_ms)
                ));
            }
        });
    }

    fn interact(
        &mut self,
        bench: &mut Bench,
        PlotResponse {
            response,
            transform,
            ..
        }: PlotResponse<()>,
        per_bar: u64,
    ) {
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "frame graph")
        });
        let (context, all) = (response.ctx.clone(), bench.timeline.all.clone());
        if all.is_empty() {
            return;
        }
        let index_at = |position| {
            (transform.value_from_position(position).x.round().max(0.0) as u64)
                .clamp(all.start, all.end - 1)
        };
        if response.is_pointer_button_down_on() {
            response.request_focus();
            bench.timeline.frozen_at.get_or_insert(all.end);
        }
        if let Some(index) = response
            .interact_pointer_pos()
            .or(response.hover_pos())
            .map(index_at)
        {
            let bin = bench
                .timeline
                .shown
                .slice(index / per_bar * per_bar..(index / per_bar + 1) * per_bar);
            let under = bin.frames.iter().max_by_key(|frame| frame.work_ns);
            if response.drag_started() {
                self.drag_start = context
                    .input(|input| input.pointer.press_origin())
                    .map(index_at);
            }
            if let Some(start) = self.drag_start.filter(|_| response.dragged()) {
                bench
                    .timeline
                    .select(start.min(index)..start.max(index) + 1);
            } else if let Some(frame) =
                under.filter(|_| response.clicked_by(egui::PointerButton::Primary))
            {
                bench.go_to(frame.index);
            } else if let Some(frame) = under {
                response.clone().on_hover_ui_at_pointer(|ui| {
                    ui.strong(format!("frame {}: {} ms", frame.index, ms(frame.work_ms())));
                    let mut parts = bin.parts_ms(frame);
                    parts.sort_by(|a, b| b.1.total_cmp(&a.1));
                    parts.iter().take(5).for_each(|(name, part_ms)| {
                        drop(ui.monospace(format!(
                            "{:>7} {}",
                            ms(*part_ms),
                            printable(&bin.names[*name])
                        )))
                    });
                    if let Some(gpu_ms) = frame.counter_named(&bin.names, counters::GPU_MS) {
                        let limit = limiting_processor(frame.work_ms(), gpu_ms);
                        ui.label(format!(
                            "{} ms on the GPU, so the {limit} limits it",
                            ms(gpu_ms)
                        ));
                    }
                    let lost_ms = frame.lost_to_machine_ms(&bin.names);
                    if lost_ms > frame.work_ms() / 10.0 {
                        ui.label(format!(
                            "for {} ms of it the machine ran something else",
                            ms(lost_ms)
                        ));
                    }
                    frame.interval_ns.iter().for_each(|ns| {
                        drop(ui.label(format!(
                            "{} ms since the last presented frame",
                            ms(*ns as f64 / 1e6)
                        )))
                    });
                    frame.markers.iter().take(8).for_each(|marker| {
                        drop(ui.colored_label(theme::FAIR, printable(&marker.text)))
                    });
                });
            }
        }
        if response.hovered() {
            let (scroll, timeline) = (
                context.input(|input| input.smooth_scroll_delta),
                &mut bench.timeline,
            );
            timeline.span = ((timeline.span as f32 * (-scroll.y * 0.005).exp()).round() as u64)
                .clamp(30, (all.end - all.start).max(240));
            if scroll.x != 0.0 {
                let shift = (-scroll.x * timeline.span as f32 / response.rect.width()) as i64;
                timeline.frozen_at = Some(
                    timeline
                        .window()
                        .end
                        .saturating_add_signed(shift)
                        .min(all.end),
                );
            }
        }
        if let Some(selection) = bench
            .timeline
            .selection
            .clone()
            .filter(|_| response.has_focus())
        {
            context.memory_mut(|memory| {
                memory.set_focus_lock_filter(
                    response.id,
                    egui::EventFilter {
                        horizontal_arrows: true,
                        ..Default::default()
                    },
                )
            });
            let step = context.input(|input| {
                input.num_presses(Key::ArrowRight) as i64 - input.num_presses(Key::ArrowLeft) as i64
            });
            if step != 0 {
                bench.go_to(selection.start.saturating_add_signed(step));
            }
        }
    }
}
