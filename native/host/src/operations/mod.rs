//! The steps of each call. They sequence requests; the rules are in `state` and the modules below it.

mod account;
mod evict;
mod eviction_notes;
mod fork;
mod goals;
mod halt;
mod identify;
mod inspect;
mod modes;
mod open;
mod own_approvals;
mod requests;
mod server;
mod turns;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::value::to_raw_value;
use tokio_util::sync::CancellationToken;

use crate::arguments::parse;
use crate::clock;
use crate::error::{Error, Result};
use crate::event::{Event, Key};
use crate::host::Shared;
use crate::outbox::Reply;
use crate::state::{Chore, State};
use crate::trace;

/// The gap between a goal's turns is a few milliseconds.
const LINGER: Duration = Duration::from_secs(1);

/// One call of the app's.
pub struct Call {
    pub host: Arc<Shared>,
    pub id: Key,
    /// The thread that it is about, or zero.
    pub thread: Key,
    pub cancelled: CancellationToken,
}

impl Call {
    fn reply(&self, value: impl Serialize) -> Result<Reply> {
        Ok(Reply::new(self.id, &to_raw_value(&value).map_err(|_| Error::panicked())?))
    }

    /// Only the first outcome counts, so a call can fail early and go on tidying up.
    fn finish(&self, outcome: Result<Reply>) {
        self.host.with(|state| {
            if state.calls.remove(&self.id).is_some() {
                match outcome {
                    Ok(reply) => state.outbox.push_reply(reply),
                    Err(error) => state.outbox.push(&Event::Failure { call: self.id, error: &error }),
                }
            }
        });
    }
}

pub async fn run(call: Call, name: String, arguments: String) {
    let stops_so_far = call.host.peek(|state| state.stops);
    let outcome = call
        .host
        .catching(server::STOPS_BEFORE_CALL.scope(stops_so_far, perform(&call, &name, &arguments)))
        .await
        .flatten();
    tracing::debug!(call = name, error = outcome.as_ref().err().map(|error| trace::word(error.code)), "call finished");
    call.finish(outcome);
}

#[expect(clippy::unit_arg, reason = "a call without a result replies null")]
async fn perform(call: &Call, name: &str, arguments: &str) -> Result<Reply> {
    let host = &call.host;
    // These work on a closed host too, and do not keep an unused server running.
    match name {
        "stop" => return call.reply(server::stop(host).await),
        "close" => return call.reply(server::close(host).await),
        "inspect" => return call.reply(inspect::inspect(host).await?),
        "closeCache" => return call.reply(host.peek(|state| state.caches.close(parse(arguments).unwrap_or(0)))),
        "release" | "interrupt" => {}
        _ if host.peek(|state| state.is_closed) => return Err(Error::closed()),
        "openCache" => return call.reply(host.peek(|state| state.caches.open(call.id))),
        "requestApproval" => return call.reply(own_approvals::request(call, parse(arguments)?).await?),
        _ => {}
    }
    let _in_use = keep_server(host);
    match name {
        "start" => call.reply(server::start(host).await?),
        "request" => requests::request(call, parse(arguments)?).await,
        "account" => call.reply(account::read(&server::connect(host).await?).await?),
        "signIn" => call.reply(account::sign_in(call).await?),
        "models" => call.reply(requests::models(host).await?),
        "allowedModes" => call.reply(account::allowed_modes(&server::connect(host).await?).await?),
        "openThread" => call.reply(open::open(call, parse(arguments)?).await?),
        "setMode" => call.reply(modes::set_mode(call, parse(arguments)?).await?),
        "startTurn" => call.reply(turns::start(call, parse(arguments)?).await?),
        "review" => call.reply(turns::review(call, parse(arguments)?).await?),
        "compact" => call.reply(turns::compact(call).await?),
        "steer" => call.reply(turns::steer(call, parse(arguments)?).await?),
        "interrupt" => call.reply(halt::stop_turn(host, call.thread, parse(arguments)?).await),
        "commands" => call.reply(requests::commands(call).await?),
        "stopCommand" => call.reply(requests::stop_command(call, parse(arguments)?).await?),
        "release" => call.reply(halt::release(host, call.thread).await),
        _ => Err(Error::invalid(format!("There is no call named '{name}'."))),
    }
}

pub async fn do_chore(host: Arc<Shared>, chore: Chore) {
    let _in_use = keep_server(&host);
    match chore {
        Chore::Identify(thread_id) => identify::identify(&host, &thread_id).await,
        Chore::StopTurn(key, turn_id) => halt::stop_turn(&host, key, turn_id).await,
        Chore::Contain(key) => halt::contain(&host, key).await,
        Chore::Linger => {
            tokio::time::sleep(LINGER).await;
            host.with(|state| state.lingering -= 1);
        }
    }
}

/// Holds off the idle stop.
fn keep_server(host: &Arc<Shared>) -> impl Drop + use<> {
    host.peek(|state| state.uses += 1);
    host.finally(|state: &mut State| {
        state.uses -= 1;
        state.last_used = state.clock.read(clock::now());
    })
}
