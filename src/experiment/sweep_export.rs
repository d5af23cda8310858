//! A sweep as CSV and as SVG.

use plotters::prelude::*;

use super::SweepResult;
use crate::format::{count, ms, spreadsheet_text};

impl SweepResult {
    /// A row a point; the cost is empty where it was skipped.
    pub fn to_csv(&self) -> String {
        let header = [
            self.over.clone(),
            self.by.clone().unwrap_or("by".into()),
            "frame_ms".into(),
        ];
        let text = |value: Option<String>| value.unwrap_or_default();
        let rows = self.points.iter().map(|point| {
            [
                point.over.to_string(),
                text(point.by.as_ref().map(ToString::to_string)),
                text(point.frame_ms.map(|ms| ms.to_string())),
            ]
        });
        let mut writer = csv::Writer::from_writer(Vec::new());
        let written = [header]
            .into_iter()
            .chain(rows)
            .try_for_each(|row| writer.write_record(row.map(|cell| spreadsheet_text(&cell))));
        written
            .ok()
            .and_then(|()| String::from_utf8(writer.into_inner().ok()?).ok())
            .expect("text written to memory")
    }

    /// The curves on log axes; `None` if there is nothing to plot.
    pub fn to_svg(&self) -> Option<String> {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let loads = || {
            points().map(|point| point[0]).chain(
                self.curves
                    .iter()
                    .flat_map(|curve| curve.skipped.iter().copied()),
            )
        };
        let (left, right) = (
            loads().reduce(f64::min)? / 1.3,
            loads().reduce(f64::max)? * 1.3,
        );
        let (bottom, top) = (
            points()
                .map(|point| point[1])
                .reduce(f64::min)?
                .min(self.budget_ms)
                / 2.0,
            points()
                .map(|point| point[1])
                .fold(self.budget_ms, f64::max)
                * 3.0,
        );
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (900, 560)).into_drawing_area();
        area.fill(&WHITE).ok()?;
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(50)
            .y_label_area_size(70)
            .build_cartesian_2d((left..right).log_scale(), (bottom..top).log_scale())
            .ok()?;
        let font = ("sans-serif", 16);
        chart
            .configure_mesh()
            .x_desc(&self.over)
            .y_desc("ms a frame (× marks a point skipped as too slow)")
            .x_label_formatter(&|load| count(*load))
            .y_label_formatter(&|cost| ms(*cost))
            .label_style(font)
            .light_line_style(TRANSPARENT)
            .draw()
            .ok()?;
        let key = |color: RGBAColor| {
            move |(x, y)| PathElement::new([(x, y), (x + 18, y)], color.stroke_width(3))
        };
        chart
            .draw_series(LineSeries::new(
                [(left, self.budget_ms), (right, self.budget_ms)],
                BLACK,
            ))
            .ok()?
            .label(format!("budget, {} ms", ms(self.budget_ms)))
            .legend(key(BLACK.into()));
        for (index, curve) in self.curves.iter().enumerate() {
            let color = HSLColor((0.58 + index as f64 * 0.382).fract(), 0.7, 0.42).to_rgba();
            let label = curve.exponent.map_or(curve.name.clone(), |exponent| {
                format!("{}, exponent {exponent:.2}", curve.name)
            });
            chart
                .draw_series(
                    LineSeries::new(
                        curve.points.iter().map(|&[load, cost]| (load, cost)),
                        color.filled().stroke_width(2),
                    )
                    .point_size(3),
                )
                .ok()?
                .label(label)
                .legend(key(color));
            chart
                .draw_series(curve.skipped.iter().map(|&load| {
                    Cross::new(
                        (load, top / 1.2_f64.powi(index as i32 + 1)),
                        5,
                        color.stroke_width(2),
                    )
                }))
                .ok()?;
        }
        chart
            .draw_series(
                self.crossovers
                    .iter()
                    .map(|crossover| Circle::new((crossover.over, crossover.frame_ms), 7, BLACK)),
            )
            .ok()?;
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(font)
            .background_style(WHITE.mix(0.9))
            .border_style(BLACK)
            .draw()
            .ok()?;
        area.present().ok()?;
        drop((chart, area));
        Some(svg)
    }
}
