//! A report in one file: no script, and nothing to fetch.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::prelude::*;

use crate::capture::Capture;
use crate::format::{ms, printable};
use crate::profile::{Histogram, Profile};

const STYLE: &str = "body{font:15px system-ui,sans-serif;max-width:920px;margin:2em auto;padding:0 1em;color:#222;background:#fff}\
table{border-collapse:collapse;margin:1.5em 0}th,td{padding:2px 10px;text-align:right;font-variant-numeric:tabular-nums}\
tr>:first-child{text-align:left;overflow-wrap:anywhere}tr:nth-child(even){background:#f3f4f6}img,svg{max-width:100%;height:auto}";
const MAX_ROWS: usize = 500;
const MAX_BARS: usize = 800;

fn text(text: &str) -> String {
    html_escape::encode_safe(&printable(text)).into_owned()
}

/// Bars, each from one x to another and of a height.
fn plot(
    bars: &[([f64; 2], f64)],
    [x_title, y_title]: [&str; 2],
    x_label: &dyn Fn(&f64) -> String,
) -> Option<String> {
    let (mut svg, top) = (
        String::new(),
        bars.iter().map(|bar| bar.1).fold(1e-6, f64::max) * 1.05,
    );
    let area = SVGBackend::with_string(&mut svg, (900, 260)).into_drawing_area();
    let mut builder = ChartBuilder::on(&area);
    builder
        .margin(12)
        .margin_right(30)
        .x_label_area_size(42)
        .y_label_area_size(64);
    let mut chart = builder
        .build_cartesian_2d(bars.first()?.0[0]..bars.last()?.0[1], 0.0..top)
        .ok()?;
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x_title)
        .y_desc(y_title)
        .x_label_formatter(x_label)
        .y_labels(6)
        .label_style(("sans-serif", 15));
    mesh.disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .draw()
        .ok()?;
    let color = RGBColor(0x2F, 0x7E, 0xD0).filled();
    chart
        .draw_series(
            bars.iter().map(|&([left, right], height)| {
                Rectangle::new([(left, 0.0), (right, height)], color)
            }),
        )
        .ok()?;
    area.present().ok()?;
    drop((chart, area));
    Some(svg)
}

fn plots(profile: &Profile) -> impl Iterator<Item = String> {
    let frames: Vec<_> = profile
        .frames
        .iter()
        .filter(|_| !profile.is_unframed)
        .collect();
    let slowest = frames
        .chunks(frames.len().div_ceil(MAX_BARS).max(1))
        .map(|bin| {
            (
                [bin[0].index as f64, bin[bin.len() - 1].index as f64 + 1.0],
                bin.iter().map(|frame| frame.work_ms()).fold(0.0, f64::max),
            )
        });
    let bins = Histogram::of(frames.iter().map(|frame| frame.work_ns)).bins;
    let bins: Vec<_> = bins
        .into_iter()
        .map(|(edges, count)| (edges.map(f64::ln), count as f64))
        .collect();
    let by_frame = plot(
        &slowest.collect::<Vec<_>>(),
        ["frame", "work, ms"],
        &|frame| format!("{frame:.0}"),
    );
    by_frame
        .into_iter()
        .chain(plot(&bins, ["work, ms (log scale)", "frames"], &|log| {
            ms(log.exp())
        }))
}

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let report = capture.report();
    let title = text(&format!(
        "{}: framelab report",
        report.game.as_deref().unwrap_or("Capture")
    ));
    writeln!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{title}</title><style>{STYLE}</style><h1>{title}</h1>"
    )?;
    report
        .sentences()
        .iter()
        .try_for_each(|sentence| writeln!(out, "<p>{}</p>", text(sentence)))?;
    plots(&capture.profile).try_for_each(|svg| writeln!(out, "{svg}"))?;
    for (frame, png) in &capture.pictures {
        let source = BASE64_STANDARD.encode(png);
        writeln!(
            out,
            "<figure><img alt=\"The game\" src=\"data:image/png;base64,{source}\"><figcaption>Frame {frame}</figcaption></figure>"
        )?;
    }
    let settings = report
        .settings
        .iter()
        .map(|(name, value)| vec![name.clone(), value.shareable().to_string()]);
    for table in report
        .tables()
        .into_iter()
        .chain([[vec!["knob".into(), "value".into()]]
            .into_iter()
            .chain(settings)
            .collect()])
        .filter(|table| table.len() > 1)
    {
        writeln!(out, "<table>")?;
        for (number, row) in table.iter().enumerate().take(MAX_ROWS + 1) {
            let tag = if number == 0 { "th" } else { "td" };
            writeln!(
                out,
                "<tr>{}</tr>",
                row.iter()
                    .map(|cell| format!("<{tag}>{}</{tag}>", text(cell)))
                    .collect::<String>()
            )?;
        }
        writeln!(out, "</table>")?;
        if table.len() > MAX_ROWS + 1 {
            writeln!(out, "<p>And {} more.</p>", table.len() - MAX_ROWS - 1)?;
        }
    }
    writeln!(out, "</html>")
}
