//! Every call that the app can make, with its arguments and result. `js/core.ts` is generated from this table.

use super::{
    Call, account, bridge, commands, inspect, lifecycle, modes, open, own_approvals, requests, sandbox, sign_in, stop,
    turns, unload,
};
use crate::base::arguments::parse;
use crate::base::{Error, ExitReport, Key, Result, ServerInfo, trace};
use crate::codex::requests::{Account, Model};
use crate::events::{Reply, ToReply};
use crate::permissions::Mode;
use crate::state::Hold;

/// What a call needs of the host.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    /// It works on a closed host too, and does not keep an unused server running.
    Nothing,
    /// It only ends things, so it works on a closed host too.
    ServerIfAny,
    OpenHost,
    Server,
}

macro_rules! calls {
    ($($name:literal: $arguments:ty => $result:ty, $needs:ident, $function:path;)*) => {
        async fn perform(call: &Call, name: &str, arguments: String) -> Result<Reply> {
            match name {
                $($name => {
                    let _in_use = admit(call, Needs::$needs)?;
                    let arguments: $arguments = parse(&{ arguments })?;
                    // Otherwise each call would be as large as the largest, and be copied at that size.
                    let result: $result = Box::pin($function(call, arguments)).await?;
                    result.to_reply(call.id)
                })*
                _ => Err(Error::invalid(format!("There is no call named '{name}'."))),
            }
        }

        #[cfg(test)]
        pub fn declare_calls(declarations: &mut crate::tests::typescript::Declarations) {
            $(declarations.call::<$arguments, $result>($name);)*
        }
    };
}

calls! {
    "start": () => ServerInfo, Server, lifecycle::start;
    "stop": () => Option<ExitReport>, Nothing, lifecycle::stop;
    "close": () => Option<ExitReport>, Nothing, lifecycle::close;
    "inspect": () => inspect::Inspection, Nothing, inspect::inspect;
    "request": requests::RequestArguments => Reply, Server, requests::request;
    "account": () => Account, Server, account::account;
    "signIn": sign_in::SignInArguments => Account, Server, sign_in::sign_in;
    "models": () => Vec<Model>, Server, requests::models;
    "allowedModes": () => Vec<Mode>, Server, account::allowed_modes;
    "setUpSandbox": sandbox::SetUpSandboxArguments => (), Server, sandbox::set_up;

    "openThread": open::OpenArguments => (), Server, open::open;
    "setMode": modes::SetModeArguments => (), Server, modes::set_mode;
    "setCwd": modes::SetCwdArguments => (), Server, modes::set_cwd;
    "release": () => (), ServerIfAny, unload::release;
    "commands": () => Vec<commands::RunningCommand>, Server, commands::commands;
    "stopCommand": commands::StopCommandArguments => (), Server, commands::stop_command;

    // These three give the turn's id.
    "startTurn": turns::StartArguments => String, Server, turns::start;
    "review": turns::ReviewArguments => String, Server, turns::review;
    "compact": () => String, Server, turns::compact;
    "steer": turns::SteerArguments => (), Server, turns::steer;
    "interrupt": String => (), ServerIfAny, stop::interrupt;

    "requestApproval": own_approvals::OwnApprovalArguments => own_approvals::OwnApprovalResult, OpenHost, own_approvals::request;
    "openCache": () => (), OpenHost, own_approvals::open_cache;
    "closeCache": Key => (), Nothing, own_approvals::close_cache;

    "openBridge": bridge::BridgeArguments => (), OpenHost, bridge::open;
    "closeBridge": Key => (), Nothing, bridge::close;
    "attachWindow": bridge::WindowAddress => (), Nothing, bridge::attach;
    "detachWindow": bridge::WindowAddress => (), Nothing, bridge::detach;
    "fromPage": bridge::FromPage => (), Nothing, bridge::receive;
    "showPrompt": bridge::DeferredPrompt => (), Nothing, bridge::show_prompt;
}

/// A call runs up to its first wait before any later call or answer, so what it takes away there is gone at once.
pub async fn run(call: Call, name: String, arguments: String) {
    let stop_calls = call.host.read(|state| state.stop_calls());
    let performed = lifecycle::STOP_CALLS_BEFORE.scope(stop_calls, perform(&call, &name, arguments));
    let outcome = call.host.catching(performed).await.flatten();
    tracing::debug!(call = name, error = outcome.as_ref().err().map(|error| trace::word(error.code)), "call finished");
    call.finish(outcome);
}

fn admit(call: &Call, needs: Needs) -> Result<Option<impl Drop + use<>>> {
    if matches!(needs, Needs::OpenHost | Needs::Server) && call.host.read(|state| state.is_closed()) {
        return Err(Error::closed());
    }
    Ok(matches!(needs, Needs::ServerIfAny | Needs::Server).then(|| call.host.hold(Hold::IdleStop)))
}
