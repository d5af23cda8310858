use std::io::{self, Write};

use crate::format::spreadsheet_text;
use crate::profile::Profile;

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    // Without the byte order mark, Excel would garble names that are not ASCII.
    out.write_all("\u{FEFF}".as_bytes())?;
    let (mut writer, origin_ns) = (csv::Writer::from_writer(out), profile.origin_ns());
    let names: Vec<String> = profile.names.iter().map(spreadsheet_text).collect();
    let ms = |ns: i64| ns as f64 / 1e6;
    writer.write_record([
        "kind",
        "frame",
        "thread",
        "name",
        "depth",
        "start_ms",
        "duration_ms",
        "self_ms",
        "value",
    ])?;
    for frame in &profile.frames {
        let index = (!profile.is_unframed).then_some(frame.index);
        if index.is_some() {
            writer.serialize((
                "frame",
                index,
                (),
                (),
                (),
                ms(frame.start_ns - origin_ns),
                ms(frame.work_ns),
                (),
                frame.interval_ns.map(ms),
            ))?;
        }
        for (span, self_ns) in frame.spans.iter().zip(frame.self_times_ns()) {
            let [thread, name] = [span.thread, span.name].map(|name| &names[name.0 as usize]);
            writer.serialize((
                "scope",
                index,
                thread,
                name,
                span.depth,
                ms(span.start_ns - origin_ns),
                ms(span.duration_ns),
                ms(self_ns),
                (),
            ))?;
        }
        for sample in &frame.counters {
            writer.serialize((
                "counter",
                index,
                (),
                &names[sample.name.0 as usize],
                (),
                ms(sample.time_ns - origin_ns),
                (),
                (),
                sample.value,
            ))?;
        }
        for marker in &frame.markers {
            writer.serialize((
                "marker",
                index,
                (),
                spreadsheet_text(&marker.text),
                (),
                ms(marker.time_ns - origin_ns),
                (),
                (),
                (),
            ))?;
        }
    }
    writer.flush()
}
