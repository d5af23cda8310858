//! A sweep as CSV and as SVG.

use std::ops::Range;

use plotters::prelude::*;

use super::{Curve, SweepResult};
use crate::format::{count, ms, spreadsheet_text};

const SVG_SIZE_PX: (u32, u32) = (900, 560);
const FONT: (&str, u32) = ("sans-serif", 16);
/// The axes reach beyond the data by these factors.
const SIDE_MARGIN: f64 = 1.3;
const BOTTOM_MARGIN: f64 = 2.0;
const TOP_MARGIN: f64 = 3.0;
/// Each curve's marks for skipped points are lower than the last curve's by this factor.
const SKIPPED_ROW_SPACING: f64 = 1.2;
/// The first curve is blue, and each next one is the golden angle further round the hues.
const FIRST_HUE: f64 = 0.58;
const HUE_STEP: f64 = 0.382;

type Chart<'a, 'svg> =
    ChartContext<'a, SVGBackend<'svg>, Cartesian2d<LogCoord<f64>, LogCoord<f64>>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// What the two axes span.
struct Bounds {
    loads: Range<f64>,
    costs_ms: Range<f64>,
}

impl SweepResult {
    /// The sweep as CSV, with a row for each point. The cost is empty where a point was skipped.
    pub fn to_csv(&self) -> String {
        let header = [
            self.over.clone(),
            self.by.clone().unwrap_or("by".into()),
            "frame_ms".into(),
        ];
        let mut rows = vec![header];
        for point in &self.points {
            let by = point.by.as_ref().map(ToString::to_string);
            let frame_ms = point.frame_ms.map(|ms| ms.to_string());
            rows.push([
                point.over.to_string(),
                by.unwrap_or_default(),
                frame_ms.unwrap_or_default(),
            ]);
        }

        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in rows {
            let cells = row.map(|cell| spreadsheet_text(&cell));
            writer
                .write_record(cells)
                .expect("writing to memory cannot fail");
        }
        let bytes = writer.into_inner().expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("only text was written")
    }

    /// The curves on log axes, as SVG; `None` if there is nothing to plot.
    pub fn to_svg(&self) -> Option<String> {
        let bounds = self.bounds()?;
        let mut svg = String::new();
        self.draw(&bounds, &mut svg).ok()?;
        Some(svg)
    }

    /// Axes that hold every point and the budget; `None` if no point was measured.
    fn bounds(&self) -> Option<Bounds> {
        let points = self.curves.iter().flat_map(|curve| &curve.points);
        let skipped = self.curves.iter().flat_map(|curve| &curve.skipped);
        let loads = points
            .clone()
            .map(|&[load, _]| load)
            .chain(skipped.copied());
        let costs_ms = points.map(|&[_, cost_ms]| cost_ms);

        let least_load = loads.clone().reduce(f64::min)?;
        let most_load = loads.reduce(f64::max)?;
        let least_ms = costs_ms.clone().reduce(f64::min)?.min(self.budget_ms);
        let most_ms = costs_ms.fold(self.budget_ms, f64::max);
        Some(Bounds {
            loads: least_load / SIDE_MARGIN..most_load * SIDE_MARGIN,
            costs_ms: least_ms / BOTTOM_MARGIN..most_ms * TOP_MARGIN,
        })
    }

    fn draw(&self, bounds: &Bounds, svg: &mut String) -> Drawn {
        let area = SVGBackend::with_string(svg, SVG_SIZE_PX).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(50)
            .y_label_area_size(70)
            .build_cartesian_2d(
                bounds.loads.clone().log_scale(),
                bounds.costs_ms.clone().log_scale(),
            )?;
        chart
            .configure_mesh()
            .x_desc(&self.over)
            .y_desc("ms a frame (× marks a point skipped as too slow)")
            .x_label_formatter(&|load| count(*load))
            .y_label_formatter(&|cost| ms(*cost))
            .label_style(FONT)
            .light_line_style(TRANSPARENT)
            .draw()?;

        let budget_line = [
            (bounds.loads.start, self.budget_ms),
            (bounds.loads.end, self.budget_ms),
        ];
        chart
            .draw_series(LineSeries::new(budget_line, BLACK))?
            .label(format!("budget, {} ms", ms(self.budget_ms)))
            .legend(legend_line(BLACK.into()));

        for (index, curve) in self.curves.iter().enumerate() {
            draw_curve(&mut chart, curve, index, bounds)?;
        }
        let crossovers = self.crossovers.iter();
        chart.draw_series(
            crossovers.map(|crossover| Circle::new((crossover.over, crossover.frame_ms), 7, BLACK)),
        )?;

        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(FONT)
            .background_style(WHITE.mix(0.9))
            .border_style(BLACK)
            .draw()?;
        area.present()
    }
}

/// Draws the curve at `index`, with a cross near the top for each load that was skipped.
fn draw_curve<'a, 'svg: 'a>(
    chart: &mut Chart<'a, 'svg>,
    curve: &Curve,
    index: usize,
    bounds: &Bounds,
) -> Drawn {
    let hue = (FIRST_HUE + index as f64 * HUE_STEP).fract();
    let color = HSLColor(hue, 0.7, 0.42).to_rgba();
    let label = match curve.exponent {
        Some(exponent) => format!("{}, exponent {exponent:.2}", curve.name),
        None => curve.name.clone(),
    };
    let points = curve.points.iter().map(|&[load, cost_ms]| (load, cost_ms));
    let line = LineSeries::new(points, color.filled().stroke_width(2)).point_size(3);
    chart
        .draw_series(line)?
        .label(label)
        .legend(legend_line(color));

    let row_ms = bounds.costs_ms.end / SKIPPED_ROW_SPACING.powi(index as i32 + 1);
    let crosses = curve
        .skipped
        .iter()
        .map(|&load| Cross::new((load, row_ms), 5, color.stroke_width(2)));
    chart.draw_series(crosses)?;
    Ok(())
}

/// Makes the short line that stands for a series in the legend, given its position.
fn legend_line(color: RGBAColor) -> impl Fn((i32, i32)) -> PathElement<(i32, i32)> {
    move |(x, y)| PathElement::new([(x, y), (x + 18, y)], color.stroke_width(3))
}
