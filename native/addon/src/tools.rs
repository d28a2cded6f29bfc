//! For the `codex-host` command and `codex-host/testing`.

use codex_host::tools::{self, GuardedApp};
use napi::bindgen_prelude::Function;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi_derive::napi;

use crate::thrown;

#[napi]
pub struct NativeApp(GuardedApp);

#[napi]
impl NativeApp {
    /// Node stays alive until the last status has been told.
    #[napi(constructor, catch_unwind)]
    pub fn new(request: String, installation: String, tell: Function<String, ()>) -> napi::Result<Self> {
        let tell = tell.build_threadsafe_function().build()?;
        let tell = move |status| {
            tell.call(status, ThreadsafeFunctionCallMode::NonBlocking);
        };
        GuardedApp::start(&request, &installation, tell).map(Self).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn processes(&self) -> String {
        self.0.processes().to_string()
    }

    #[napi(catch_unwind)]
    pub fn signal(&self, pid: u32, kill: bool) -> bool {
        self.0.signal(pid, kill)
    }

    #[napi(catch_unwind)]
    pub fn end_all(&mut self) {
        self.0.end_all();
    }
}

#[napi(catch_unwind)]
pub fn list_trees() -> napi::Result<String> {
    tools::list_trees().map(|trees| trees.to_string()).map_err(thrown)
}

#[napi(catch_unwind)]
pub fn find_program(name: String) -> napi::Result<String> {
    tools::find_program(&name).map(|path| path.to_string_lossy().into_owned()).map_err(thrown)
}

#[napi(catch_unwind)]
pub fn check_replay(settings: String) -> napi::Result<()> {
    tools::check_replay(&settings).map_err(thrown)
}

#[napi(catch_unwind)]
pub fn hide_secrets(report: String, known: String) -> napi::Result<String> {
    tools::hide_secrets(&report, &known).map_err(thrown)
}
