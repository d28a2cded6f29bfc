//! The Node-API binding. Only strings and numbers cross it: V8 parses JSON faster than values can be converted.

pub mod review;
pub mod tools;
pub mod turn_log;

use codex_host::Host;
use napi::bindgen_prelude::Function;
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Env, JsString};
use napi_derive::napi;

use crate::turn_log::NativeTurnLog;

/// When its JavaScript environment ends, this is dropped, which closes the host.
#[napi]
pub struct NativeHost(Host);

#[napi]
impl NativeHost {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String, installation: String, wake: Function<(), ()>) -> napi::Result<Self> {
        // Weak, because the JavaScript side decides when Node stays alive.
        let wake = wake.build_threadsafe_function().weak::<true>().build()?;
        let wake = move || {
            wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
        };
        Host::new(&options, &installation, wake).map(Self).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn submit(&self, call: i64, name: String, thread: i64, arguments: String) {
        self.0.submit(call.cast_unsigned(), name, thread.cast_unsigned(), arguments);
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self, call: i64) {
        self.0.cancel(call.cast_unsigned());
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, id: String, answer: String) -> bool {
        self.0.answer(id, answer)
    }

    #[napi(catch_unwind)]
    pub fn set_tracing(&self, is_wanted: bool) {
        self.0.set_tracing(is_wanted);
    }

    #[napi(catch_unwind)]
    pub fn take_batch(&self) -> String {
        self.0.take_batch()
    }

    #[napi(catch_unwind)]
    pub fn catch_up(&self) -> String {
        self.0.catch_up()
    }

    #[napi(catch_unwind)]
    pub fn set_interest(&self, thread: i64, interest: String) -> napi::Result<()> {
        let interest =
            serde_json::from_value(interest.into()).map_err(|error| napi::Error::from_reason(error.to_string()))?;
        self.0.set_interest(thread.cast_unsigned(), interest);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn claim_turn_log(&self) -> NativeTurnLog {
        self.0.claim_turn_log().into()
    }

    #[napi(catch_unwind)]
    pub fn claim_result<'env>(&self, env: &'env Env) -> napi::Result<JsString<'env>> {
        env.create_string_latin1(self.0.claim_result())
    }
}

/// The message is the error as JSON, so that its code crosses too.
fn thrown(error: codex_host::Error) -> napi::Error {
    napi::Error::from_reason(serde_json::to_string(&error).unwrap_or_default())
}
