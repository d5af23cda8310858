//! What is said of the thing that the pointer is on.

use std::sync::Arc;

use egui::Ui;

use super::index::{Block, Index};
use super::tracks::Pointed;
use super::view::duration_text;
use crate::format::{count, printable};
use crate::profile::{Frame, Name, Profile};

/// puffin delivers a call with the frame in which it ends, which may be this many frames later.
const FRAMES_SEARCHED: usize = 64;

pub(super) fn show(ui: &mut Ui, index: &Index, pointed: Pointed) {
    match pointed {
        Pointed::Frame(block) | Pointed::Gpu(block) | Pointed::Call { block, .. }
            if block.calls > 1 =>
        {
            ui.label(format!(
                "{} in {}. Zoom in to tell them apart.",
                block.calls,
                duration_text(block.duration_ns())
            ));
        }
        Pointed::Frame(block) => {
            if let Some(frame) = frame_at(&index.profile, block.start_ns) {
                ui.strong(format!(
                    "frame {}: {}",
                    frame.index,
                    duration_text(frame.work_ns)
                ));
            }
        }
        Pointed::Gpu(block) => {
            ui.strong(format!("{} on the GPU", duration_text(block.duration_ns())));
            ui.label("Its length is measured, and its start is not.");
        }
        Pointed::Call { thread, block } => show_call(ui, &index.profile, thread, block),
        Pointed::Counter { track, value } => {
            ui.label(format!(
                "{}: {}",
                printable(&index.counters[track].name),
                count(value)
            ));
        }
        Pointed::Marker(position) => _ = ui.label(printable(&index.markers[position].1)),
    }
}

fn show_call(ui: &mut Ui, profile: &Profile, thread: Name, call: Block) {
    let name = printable(&profile.names[call.name]);
    ui.strong(format!("{name}: {}", duration_text(call.duration_ns())));

    let first = frames_begun_by(profile, call.start_ns).saturating_sub(1);
    let frames = profile.frames.range(first..).take(FRAMES_SEARCHED);
    let data = frames.flat_map(|frame| &frame.span_data).find(|data| {
        data.thread == thread
            && data.start_ns == call.start_ns
            && data.duration_ns == call.duration_ns()
    });
    if let Some(data) = data {
        ui.label(printable(&data.text));
    }
    if let Some(source) = profile.names.source(call.name) {
        ui.monospace(printable(source));
    }
}

pub(super) fn frames_begun_by(profile: &Profile, time_ns: i64) -> usize {
    profile
        .frames
        .partition_point(|frame| frame.start_ns <= time_ns)
}

/// The last frame that had begun by a time, or else the first.
pub(super) fn frame_at(profile: &Profile, time_ns: i64) -> Option<&Arc<Frame>> {
    profile
        .frames
        .get(frames_begun_by(profile, time_ns).saturating_sub(1))
}
