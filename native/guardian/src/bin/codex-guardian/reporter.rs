use std::io::Write;
use std::path::Path;

use codex_guardian::{Orders, Report, trace_file};
use serde_json::json;

/// Tells the host, and the trace file. The host may be dead and the disk full; the job goes on.
pub fn tell(mut lifeline: impl Write, orders: &Orders, report: &Report) {
    let _ = lifeline.write_all(format!("{}\n", json!(report)).as_bytes());
    if let Some(file) = orders.trace.as_ref().filter(|_| report.is_traced()) {
        let mut record = trace_file::new_record("info", report.event());
        record.extend([("span".into(), json!("guardian")), ("appPid".into(), json!(orders.owner))]);
        record.extend(report.details());
        let _ = trace_file::append(Path::new(file), &record.into());
    }
}
