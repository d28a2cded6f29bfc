use std::io::Write;
use std::path::Path;

use codex_guardian::{Orders, Report, trace_file};
use serde_json::json;

/// Tells the host, and the files. The host may be dead and the disk full; the job goes on.
pub fn tell(mut lifeline: impl Write, orders: &Orders, report: &Report) {
    let _ = lifeline.write_all(format!("{}\n", json!(report)).as_bytes());
    if !report.is_traced() {
        return;
    }
    let mut record = trace_file::new_record("info", report.event());
    record.extend([("span".into(), json!("guardian")), ("appPid".into(), json!(orders.owner))]);
    if let Some((host, server)) = orders.numbers {
        record.extend([("host".into(), json!(host)), ("server".into(), json!(server))]);
    }
    record.extend(report.details());
    let record = record.into();
    if let Some(file) = &orders.trace {
        let _ = trace_file::append(Path::new(file), &record);
    }
    if let Some(file) = &orders.recording {
        let _ = trace_file::append_to_recording(Path::new(file), &record);
    }
}
