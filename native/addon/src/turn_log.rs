use codex_host::TurnLog;
use napi::Env;
use napi::bindgen_prelude::ObjectFinalize;
use napi_derive::napi;

/// It lasts as long as the app holds the turn.
#[napi(custom_finalize)]
pub struct NativeTurnLog {
    log: TurnLog,
    reported_bytes: i64,
}

impl From<TurnLog> for NativeTurnLog {
    fn from(log: TurnLog) -> Self {
        Self { log, reported_bytes: 0 }
    }
}

#[napi]
impl NativeTurnLog {
    #[napi(catch_unwind)]
    pub fn read(&self, after: i64, until: i64) -> Option<String> {
        self.log.read(after.cast_unsigned(), until.cast_unsigned())
    }

    #[napi(catch_unwind)]
    pub fn snapshot_patch(&self, until: i64) -> String {
        self.log.snapshot_patch(until.cast_unsigned())
    }

    /// V8 sees only a small object, and would be in no hurry to collect it.
    #[napi(catch_unwind)]
    pub fn finish(&mut self, env: Env) -> napi::Result<()> {
        let bytes = self.log.finish() as i64;
        env.adjust_external_memory(bytes - std::mem::replace(&mut self.reported_bytes, bytes)).map(drop)
    }
}

impl ObjectFinalize for NativeTurnLog {
    fn finalize(self, env: Env) -> napi::Result<()> {
        // It fails only while the environment is ending, when the count no longer matters.
        let _ = env.adjust_external_memory(-self.reported_bytes);
        Ok(())
    }
}
