//! Logs of frame times, from MangoHud and from PresentMon.

use std::sync::Arc;

use csv::StringRecord;
use indexmap::IndexMap;

use super::{time_ns, whole_rows};
use crate::capture::Capture;
use crate::profile::stream::MAX_TIME_NS;
use crate::profile::{Frame, Name, Names, Sample, counters};
use crate::store::csv_text::{Column, CsvText};

const MS_NS: f64 = 1e6;
/// The columns of a MangoHud log that become counters, where it has them.
const MANGOHUD_COUNTERS: [&str; 6] = [
    "cpu_load",
    "gpu_load",
    "cpu_temp",
    "gpu_temp",
    "gpu_vram_used",
    "ram_used",
];
/// A rate times a frame's time is 1,000 in milliseconds. Above this, the time is in microseconds.
const LEAST_PRODUCT_IN_US: f64 = 30_000.0;
/// Windows' own compositor presents in every log.
const COMPOSITOR: &str = "dwm.exe";

/// Frames that follow one another.
#[derive(Default)]
struct FrameLog {
    frames: Vec<Frame>,
    end_ns: i64,
    /// How long the last frame's call to present took, which lies in the next frame's interval.
    presenting_ns: i64,
}

impl FrameLog {
    fn add(&mut self, interval_ns: i64, work_ns: i64, counters: &[(Name, f64)]) {
        let start_ns = self.end_ns;
        self.end_ns = (start_ns + interval_ns).min(MAX_TIME_NS - 1);
        let sample_of = |&(name, value): &(Name, f64)| Sample {
            name,
            time_ns: start_ns,
            value,
        };
        self.frames.push(Frame {
            index: self.frames.len() as u64,
            start_ns,
            work_ns,
            interval_ns: Some(interval_ns),
            counters: counters.iter().map(sample_of).collect(),
            ..Frame::default()
        });
    }

    fn into_capture(self, names: Names, notices: Vec<String>) -> Result<Capture, String> {
        if self.frames.is_empty() {
            return Err("it holds no frames".into());
        }
        let mut capture = Capture {
            notices,
            ..Capture::default()
        };
        capture.profile.names = Arc::new(names);
        capture.profile.frames = self.frames.into_iter().map(Arc::new).collect();
        Ok(capture)
    }
}

/// The value of each of `columns` that is a number in this row.
fn counters_of(
    csv: &CsvText<'_>,
    row: &StringRecord,
    columns: &[(Name, Column)],
) -> Vec<(Name, f64)> {
    let mut values = Vec::new();
    for &(name, column) in columns {
        if let Some(value) = csv.number_if_any(row, column) {
            values.push((name, value));
        }
    }
    values
}

pub(super) fn read_mangohud(csv: &CsvText<'_>) -> Result<Capture, String> {
    let rate = csv.column("fps")?;
    let frame_time = csv.column("frametime")?;
    let elapsed = csv.find("elapsed");
    let mut names = Names::default();
    let counter_columns: Vec<(Name, Column)> = MANGOHUD_COUNTERS
        .into_iter()
        .filter_map(|name| Some((names.intern(name), csv.find(name)?)))
        .collect();

    let mut notices =
        vec!["MangoHud logs only the time between frames, so that is their work too".into()];
    let mut log = FrameLog::default();
    let mut times_logged_ns = Vec::new();
    for row in whole_rows(csv, &mut notices) {
        let row = row?;
        // Older versions log microseconds.
        let product =
            csv.number_if_any(&row, rate).unwrap_or(0.0) * csv.number(&row, frame_time)?;
        let unit_ns = if product > LEAST_PRODUCT_IN_US {
            1e3
        } else {
            MS_NS
        };
        let interval_ns = time_ns(csv, &row, frame_time, unit_ns)?;
        log.add(
            interval_ns,
            interval_ns,
            &counters_of(csv, &row, &counter_columns),
        );
        times_logged_ns.extend(elapsed.and_then(|column| csv.number_if_any(&row, column)));
    }

    if let [first_ns, .., last_ns] = times_logged_ns[..]
        && last_ns - first_ns > 1.5 * log.end_ns as f64
    {
        notices.push(
            "it holds only some of the frames, so spikes may be missing; set log_interval=0 for all"
                .into(),
        );
    }
    log.into_capture(names, notices)
}

/// What presents frames: one swap chain of one run of one program.
#[derive(PartialEq, Eq, Hash)]
struct Presenter {
    program: String,
    process: String,
    swap_chain: String,
}

pub(super) fn read_presentmon(csv: &CsvText<'_>) -> Result<Capture, String> {
    let program = csv.column("Application")?;
    let process = csv.column("ProcessID")?;
    let swap_chain = csv.column("SwapChainAddress")?;
    // Each version of PresentMon has other names for these.
    let any_of = |names: &[&'static str]| names.iter().find_map(|name| csv.find(name));
    let interval = match any_of(&["FrameTime", "MsBetweenPresents"]) {
        Some(column) => column,
        None => csv.column("MsBetweenPresents")?,
    };
    let work = any_of(&["CPUBusy", "MsCPUBusy"]);
    let presenting = csv.find("MsInPresentAPI");
    let mut names = Names::default();
    let gpu = any_of(&["GPUBusy", "MsGPUBusy", "MsGPUActive"]);
    let counter_columns =
        Vec::from_iter(gpu.map(|column| (names.intern(counters::GPU_MS), column)));

    let mut notices = Vec::new();
    let mut logs = IndexMap::<Presenter, FrameLog>::new();
    for row in whole_rows(csv, &mut notices) {
        let row = row?;
        // A swap chain's first frame has none before it.
        if row.get(interval.position) == Some("NA") {
            continue;
        }
        let interval_ns = time_ns(csv, &row, interval, MS_NS)?;
        let ns_of =
            |column: Option<Column>| Some((csv.number_if_any(&row, column?)? * MS_NS) as i64);

        let text_of = |column: Column| row.get(column.position).unwrap_or_default().to_owned();
        let presenter = Presenter {
            program: text_of(program),
            process: text_of(process),
            swap_chain: text_of(swap_chain),
        };
        let counters = counters_of(csv, &row, &counter_columns);
        let log = logs.entry(presenter).or_default();
        let work_ns = ns_of(work).unwrap_or(interval_ns.saturating_sub(log.presenting_ns));
        log.presenting_ns = ns_of(presenting).unwrap_or(0);
        log.add(interval_ns, work_ns.clamp(0, MAX_TIME_NS - 1), &counters);
    }

    logs.sort_by_key(|presenter, log| {
        let is_compositor = presenter.program.eq_ignore_ascii_case(COMPOSITOR);
        (is_compositor, std::cmp::Reverse(log.frames.len()))
    });
    let (taken, log) = logs.shift_remove_index(0).ok_or("it holds no frames")?;
    notices.insert(0, describe_choice(&taken, &logs));
    log.into_capture(names, notices)
}

fn describe_choice(taken: &Presenter, others: &IndexMap<Presenter, FrameLog>) -> String {
    let mut sentence = format!(
        "the frames are those of {}, process {}",
        taken.program, taken.process
    );
    if others.is_empty() {
        return sentence;
    }
    let mut frames_by_program = IndexMap::<&str, usize>::new();
    for (presenter, log) in others {
        *frames_by_program.entry(&presenter.program).or_default() += log.frames.len();
    }
    let described: Vec<String> = frames_by_program
        .iter()
        .map(|(program, frames)| format!("{frames} of {program}"))
        .collect();
    sentence += &format!(
        ", on its busiest swap chain. Left out: {}. PresentMon's --process_name logs one program",
        described.join(", ")
    );
    sentence
}
