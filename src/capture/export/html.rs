//! Writes a report as one HTML file: no script, and nothing to fetch.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::*;

use crate::capture::{Capture, Report};
use crate::format::{ms, printable};
use crate::profile::{Histogram, Profile};

const STYLE: &str = "\
    body{font:15px system-ui,sans-serif;max-width:920px;margin:2em auto;padding:0 1em;color:#222;background:#fff}\
    table{border-collapse:collapse;margin:1.5em 0}\
    th,td{padding:2px 10px;text-align:right;font-variant-numeric:tabular-nums}\
    tr>:first-child{text-align:left;overflow-wrap:anywhere}\
    tr:nth-child(even){background:#f3f4f6}\
    img,svg{max-width:100%;height:auto}";
/// The most rows of a table, below its header.
const MAX_ROWS: usize = 500;
/// With more frames than this, each bar stands for several.
const MAX_BARS: usize = 800;
const BAR_COLOR: RGBColor = RGBColor(0x2F, 0x7E, 0xD0);
/// The y axis reaches this many times as high as the tallest bar.
const HEADROOM: f64 = 1.05;
/// The y axis needs a length even if every bar is flat.
const MIN_HEIGHT: f64 = 1e-6;

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let report = capture.report();
    let subject = report.game.as_deref().unwrap_or("Capture");
    let title = escape(&format!("{subject}: framelab report"));
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\
         <title>{title}</title><style>{STYLE}</style><h1>{title}</h1>"
    )?;
    for sentence in report.sentences() {
        writeln!(out, "<p>{}</p>", escape(&sentence))?;
    }

    if !capture.profile.is_unframed {
        if let Some(svg) = work_by_frame_chart(&capture.profile) {
            writeln!(out, "{svg}")?;
        }
        if let Some(svg) = work_histogram_chart(&capture.profile) {
            writeln!(out, "{svg}")?;
        }
    }
    for (frame, png) in &capture.pictures {
        let source = BASE64_STANDARD.encode(png);
        writeln!(
            out,
            "<figure><img alt=\"The game\" src=\"data:image/png;base64,{source}\">\
             <figcaption>Frame {frame}</figcaption></figure>"
        )?;
    }

    for table in report.tables() {
        write_table(&table, out)?;
    }
    write_table(&settings_table(&report), out)?;
    writeln!(out, "</html>")
}

fn escape(text: &str) -> String {
    html_escape::encode_safe(&printable(text)).into_owned()
}

fn settings_table(report: &Report) -> Vec<Vec<String>> {
    let mut table = vec![vec!["knob".into(), "value".into()]];
    for (name, value) in report.settings.iter() {
        table.push(vec![name.clone(), value.shareable().to_string()]);
    }
    table
}

/// Writes a table whose first row is its header, unless that is its only row.
fn write_table(table: &[Vec<String>], out: &mut dyn Write) -> io::Result<()> {
    let [header, rows @ ..] = table else {
        return Ok(());
    };
    if rows.is_empty() {
        return Ok(());
    }

    writeln!(out, "<table>")?;
    write_row("th", header, out)?;
    for row in rows.iter().take(MAX_ROWS) {
        write_row("td", row, out)?;
    }
    writeln!(out, "</table>")?;

    if rows.len() > MAX_ROWS {
        writeln!(out, "<p>And {} more.</p>", rows.len() - MAX_ROWS)?;
    }
    Ok(())
}

fn write_row(tag: &str, cells: &[String], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "<tr>")?;
    for cell in cells {
        write!(out, "<{tag}>{}</{tag}>", escape(cell))?;
    }
    writeln!(out, "</tr>")
}

/// One bar of a chart, in the units of its axes.
struct Bar {
    left: f64,
    right: f64,
    height: f64,
}

/// The work of each frame. A bar that stands for several frames shows the slowest.
fn work_by_frame_chart(profile: &Profile) -> Option<String> {
    let frames: Vec<_> = profile.frames.iter().collect();
    let frames_per_bar = frames.len().div_ceil(MAX_BARS).max(1);
    let mut bars = Vec::new();
    for group in frames.chunks(frames_per_bar) {
        bars.push(Bar {
            left: group[0].index as f64,
            right: group[group.len() - 1].index as f64 + 1.0,
            height: group
                .iter()
                .map(|frame| frame.work_ms())
                .fold(0.0, f64::max),
        });
    }
    bar_chart(&bars, "frame", "work, ms", &|frame| format!("{frame:.0}"))
}

/// How many frames took how long, on a log scale of time.
fn work_histogram_chart(profile: &Profile) -> Option<String> {
    let histogram = Histogram::of(&profile.frames.iter().map(|frame| frame.work_ns).collect());
    let mut bars = Vec::new();
    for ([low_ms, high_ms], count) in histogram.bins {
        bars.push(Bar {
            left: low_ms.ln(),
            right: high_ms.ln(),
            height: count as f64,
        });
    }
    bar_chart(
        &bars,
        "work, ms (log scale)",
        "frames",
        &|log| ms(log.exp()),
    )
}

/// Draws bars, given from left to right, as SVG. Returns `None` if there are none.
fn bar_chart(
    bars: &[Bar],
    x_title: &str,
    y_title: &str,
    x_label: &dyn Fn(&f64) -> String,
) -> Option<String> {
    let x_range = bars.first()?.left..bars.last()?.right;
    let tallest = bars.iter().map(|bar| bar.height).fold(MIN_HEIGHT, f64::max);
    let y_range = 0.0..tallest * HEADROOM;

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (900, 260)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(12)
        .margin_right(30)
        .x_label_area_size(42)
        .y_label_area_size(64)
        .build_cartesian_2d(x_range, y_range)
        .ok()?;
    chart
        .configure_mesh()
        .x_desc(x_title)
        .y_desc(y_title)
        .x_label_formatter(x_label)
        .y_labels(6)
        .label_style(("sans-serif", 15))
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .draw()
        .ok()?;

    let rectangles = bars.iter().map(|bar| {
        Rectangle::new(
            [(bar.left, 0.0), (bar.right, bar.height)],
            BAR_COLOR.filled(),
        )
    });
    chart.draw_series(rectangles).ok()?;
    area.present().ok()?;

    // Both borrow the text.
    drop(chart);
    drop(area);
    Some(svg)
}
