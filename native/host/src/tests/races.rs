//! Known races, each in the one order that shows it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::app::{App, REQUEST_TIMEOUT, text};
use crate::base::Key;

const READ_ONLY: usize = 0;
const ASK: usize = 1;
const AUTO: usize = 2;
const FULL: usize = 3;
const SECOND: Duration = Duration::from_secs(1);
const DONE: Result<Value, String> = Ok(Value::Null);

/// Runs a case on each Codex, beside another thread's turn, which has to come through it unharmed.
async fn beside_a_turn(case: impl AsyncFn(&mut App)) {
    for is_old in [false, true] {
        let mut app = App::new(is_old);
        let (other, _) = app.start(ASK).await;
        let turn = app.start_turn(other).await;
        case(&mut app).await;
        app.run_for(3 * REQUEST_TIMEOUT).await;
        assert_eq!((&app.turns[&turn], app.launches()), (&None, 1));
    }
}

async fn after_a_turn(app: &mut App, mode: usize) -> (Key, String) {
    let (thread, id) = app.start(mode).await;
    let turn = app.start_turn(thread).await;
    app.codex(|codex| codex.end_turn(&id, "completed"));
    app.result(&turn).await;
    (thread, id)
}

/// One of the goal's turns has completed. The next is running, and its announcement is half a second away.
async fn between_goal_turns(app: &mut App, mode: usize) -> (Key, String, String) {
    let (thread, id) = app.start(mode).await;
    app.submit_request(thread, "thread/goal/set", json!({ "objective": "x" }));
    app.until(|app| app.active_turns.contains_key(&thread)).await;
    let (turn, mut lags) = (app.active_turns[&thread].clone(), [0, 500].into_iter());
    app.system.with(|machine| machine.lag = Box::new(move || Duration::from_millis(lags.next().unwrap_or(2))));
    app.codex(|codex| codex.end_turn(&id, "completed"));
    app.result(&turn).await;
    assert!(app.codex(|codex| codex.turn(&id).is_some()) && !app.active_turns.contains_key(&thread));
    (thread, id, turn)
}

fn failed(code: &str) -> Result<Value, String> {
    Err(code.into())
}

fn count_requests(app: &App, is_meant: impl Fn(&str, &str) -> bool) -> usize {
    app.system.with(|machine| machine.requests.iter().filter(|(method, id)| is_meant(method, id)).count())
}

#[tokio::test(start_paused = true)]
async fn the_unannounced_turn_of_a_cleared_or_paused_goal_ends_with_the_rights() {
    for (method, params) in [("thread/goal/clear", json!({})), ("thread/goal/set", json!({ "status": "paused" }))] {
        for name in ["setMode", "release", "interrupt"] {
            beside_a_turn(async |app| {
                let (thread, id, turn) = between_goal_turns(app, FULL).await;
                let cleared = app.submit_request(thread, method, params.clone());
                app.outcome(cleared).await.unwrap();
                let daemon = app.codex(|codex| codex.run_command(&id, true)).unwrap();
                let arguments = json!({ "setMode": { "mode": "read-only" }, "interrupt": turn })[name].clone();
                assert_eq!(app.call(name, thread, arguments).await, DONE);
                assert!(app.codex(|codex| codex.turn(&id).is_none() && !codex.table.is_alive(daemon)), "{name}");
            })
            .await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_goal_goes_on_without_the_reviewer_after_a_change_to_ask() {
    beside_a_turn(async |app| {
        let (thread, id, _) = between_goal_turns(app, AUTO).await;
        let changed = app.submit_mode(thread, ASK);
        assert_eq!(app.outcome(changed).await, DONE);
        let turn = app.codex(|codex| codex.turn(&id).cloned()).unwrap();
        app.run_for(5 * SECOND).await;
        assert_eq!((turn.rank, app.active_turns.get(&thread)), (ASK, Some(&turn.id)));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_change_to_ask_keeps_commands_unless_codex_has_unloaded_a_sub_agent_by_itself() {
    for was_unloaded in [false, true] {
        beside_a_turn(async |app| {
            let (thread, id) = app.start(AUTO).await;
            let turn = app.start_turn(thread).await;
            let (command, agent) =
                app.codex(|codex| codex.run_command(&id, false).zip(codex.spawn_agent(&id, true))).unwrap();
            app.codex(|codex| [&agent, &id].map(|id| codex.end_turn(id, "completed")));
            app.result(&turn).await;
            app.codex(|codex| was_unloaded.then(|| codex.unload(&agent)));
            let changed = app.submit_mode(thread, ASK);
            assert_eq!(app.outcome(changed).await, DONE);
            assert_eq!(
                app.codex(|codex| (codex.table.is_alive(command), codex.loaded.contains_key(&agent))),
                (!was_unloaded, false)
            );
        })
        .await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_review_between_a_goals_turns_finds_the_thread_busy() {
    beside_a_turn(async |app| {
        let (thread, ..) = between_goal_turns(app, ASK).await;
        assert_eq!(app.call("review", thread, json!({ "target": {} })).await, failed("TURN_ACTIVE"));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_review_is_not_mistaken_for_the_goal_turn_that_it_displaces() {
    beside_a_turn(async |app| {
        let (thread, id) = after_a_turn(app, ASK).await;
        app.codex(|codex| codex.handle("thread/goal/set", &json!({ "threadId": id, "objective": "x" }))).unwrap();
        let mut lags = [5000].into_iter();
        app.system.with(|machine| machine.lag = Box::new(move || Duration::from_millis(lags.next().unwrap_or(2))));
        app.run_for(SECOND).await;
        let review = text(&app.call("review", thread, json!({ "target": {} })).await.unwrap());
        app.run_for(10 * SECOND).await;
        assert_eq!(app.active_turns[&thread], review);
        assert_eq!(app.call("interrupt", thread, json!(review)).await, DONE);
        assert_eq!(app.result(&review).await, "interrupted");
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn read_only_before_the_first_turn_awaits_no_echo() {
    beside_a_turn(async |app| {
        let ((thread, _), began) = (app.start(ASK).await, Instant::now());
        app.submit_mode(thread, READ_ONLY);
        app.call("compact", thread, json!(null)).await.unwrap();
        assert!(began.elapsed() < SECOND / 10);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn an_accept_in_the_tick_of_a_stop_a_narrowing_or_a_release_is_not_sent() {
    for name in ["interrupt", "setMode", "release", "inspect"] {
        beside_a_turn(async |app| {
            let (thread, id) = app.start(ASK).await;
            let turn = app.start_turn(thread).await;
            let request =
                app.codex(|codex| codex.spawn_agent(&id, true).and_then(|agent| codex.ask_approval(&agent))).unwrap();
            app.codex(|codex| codex.end_turn(&id, "completed"));
            app.until(|app| app.prompts.contains_key(&request) && app.turns[&turn].is_some()).await;
            app.submit(name, thread, json!({ "setMode": { "mode": "read-only" }, "interrupt": turn })[name].clone());
            app.answer(request, "accept");
            app.run_for(SECOND).await;
            let decision = app.codex(|codex| codex.decisions[&request].clone()).unwrap();
            assert_eq!(decision == "accept", name == "inspect", "{name}");
        })
        .await;
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_granted_while_a_stop_waits_for_the_goal_to_pause() {
    beside_a_turn(async |app| {
        let (thread, id, _) = between_goal_turns(app, ASK).await;
        let open = app.codex(|codex| codex.ask_approval(&id)).unwrap();
        app.until(|app| app.prompts.contains_key(&open)).await;
        app.submit("interrupt", thread, json!(app.active_turns[&thread]));
        app.answer(open, "accept");
        app.run_for(SECOND).await;
        assert_eq!(app.codex(|codex| codex.decisions[&open].clone()).unwrap(), "decline");
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn an_echo_that_is_missing_or_incomplete_fails_the_turn() {
    for echo in [Value::Null, json!({ "cwd": null }), json!({ "sandboxPolicy": { "type": "workspaceWrite" } })] {
        for (name, arguments) in [("startTurn", json!({ "input": "go" })), ("compact", json!(null))] {
            beside_a_turn(async |app| {
                let (thread, id) = app.start(ASK).await;
                app.codex(|codex| codex.next_echo = Some(echo.clone()));
                let code = match app.call(name, thread, arguments.clone()).await {
                    Ok(turn) => app.result(&text(&turn)).await,
                    Err(code) => code,
                };
                app.run_for(SECOND).await;
                assert_eq!(
                    (&*code, app.codex(|codex| codex.loaded.contains_key(&id))),
                    ("PERMISSION_MISMATCH", false),
                    "{name} {echo}"
                );
            })
            .await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_sub_agents_wider_echo_unloads_the_family() {
    beside_a_turn(async |app| {
        let (thread, id) = app.start(ASK).await;
        let turn = app.start_turn(thread).await;
        app.run_for(SECOND).await;
        let agent = app.codex(|codex| codex.spawn_agent(&id, true)).unwrap();
        app.codex(|codex| {
            codex.next_echo = Some(json!({ "approvalsReviewer": "auto_review" }));
            codex.echo(&agent);
        });
        assert_eq!(app.result(&turn).await, "PERMISSION_MISMATCH");
        assert_eq!(app.codex(|codex| codex.loaded.len()), 1);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_stop_that_cannot_be_confirmed_unloads_its_own_thread() {
    let unclear =
        [("thread/backgroundTerminals/list", "process table not found"), ("thread/goal/get", "database is locked")];
    for (method, words) in unclear.into_iter().chain([("turn/interrupt", "")]) {
        beside_a_turn(async |app| {
            let (thread, id, _) = between_goal_turns(app, FULL).await;
            app.until(|app| app.active_turns.contains_key(&thread)).await;
            let turn = app.active_turns[&thread].clone();
            app.codex(|codex| codex.refusals.insert(method, vec![words; 1000]));
            assert_eq!(app.call("interrupt", thread, json!(turn)).await, DONE);
            assert_eq!(
                (&*app.result(&turn).await, app.codex(|codex| codex.loaded.contains_key(&id))),
                ("interrupted", false)
            );
        })
        .await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_goal_that_cannot_be_read_keeps_its_thread_from_being_resumed() {
    beside_a_turn(async |app| {
        let (thread, id) = after_a_turn(app, FULL).await;
        assert_eq!(app.call("release", thread, json!(null)).await, DONE);
        app.codex(|codex| codex.refusals.insert("thread/goal/get", vec!["goal store not found"]));
        let resumed = app.submit_open(Some(&id), READ_ONLY);
        assert_eq!(app.outcome(resumed).await, failed("SERVER_ERROR"));
        assert_eq!(count_requests(app, |method, _| method == "thread/resume"), 0);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_login_that_changes_right_behind_its_reply_is_read_again() {
    let mut app = App::new(false);
    app.system.with(|machine| {
        machine.after_reply = Some(("account/read", json!({ "method": "account/updated", "params": {} })))
    });
    after_a_turn(&mut app, ASK).await;
    assert_eq!(count_requests(&app, |method, _| method == "account/read"), 2);
}

#[tokio::test(start_paused = true)]
async fn releasing_hundreds_of_threads_overloads_nothing_and_an_overload_is_retried() {
    beside_a_turn(async |app| {
        let mut threads = Vec::new();
        for _ in 0..200 {
            threads.push(app.start(ASK).await.0);
        }
        app.codex(|codex| codex.refusals.insert("thread/unsubscribe", vec!["overloaded"; 100]));
        let calls: Vec<Key> = threads.iter().map(|&thread| app.submit("release", thread, json!(null))).collect();
        for call in calls {
            assert_eq!(app.outcome(call).await, DONE);
        }
        assert_eq!(app.system.with(|machine| (machine.overloads, machine.codex.loaded.len())), (0, 1));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn time_that_the_app_spends_suspended_does_not_count() {
    beside_a_turn(async |app| {
        app.system.with(|machine| machine.frozen_until = Instant::now() + 10 * REQUEST_TIMEOUT + 2 * SECOND);
        let call = app.submit("account", 0, json!(null));
        app.run_for(SECOND).await;
        tokio::time::advance(10 * REQUEST_TIMEOUT).await;
        assert!(app.outcome(call).await.is_ok());
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_resume_waits_for_a_thread_that_is_closing_and_one_that_times_out_harms_nobody() {
    beside_a_turn(async |app| {
        let (thread, id) = after_a_turn(app, ASK).await;
        app.submit("release", thread, json!(null));
        app.system.with(|machine| machine.ignored.push("thread/resume"));
        let unanswered = app.submit_open(Some(&id), ASK);
        assert_eq!(app.outcome(unanswered).await, failed("TIMEOUT"));

        app.system.with(|machine| machine.ignored.clear());
        app.codex(|codex| codex.refusals.insert("thread/resume", vec!["thread is closing; retry"; 30]));
        let resumed = app.submit_open(Some(&id), ASK);
        assert_eq!(app.outcome(resumed).await, DONE);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_thread_that_opens_after_its_call_has_timed_out_is_unloaded() {
    beside_a_turn(async |app| {
        let (thread, id) = after_a_turn(app, ASK).await;
        assert_eq!(app.call("release", thread, json!(null)).await, DONE);
        // The fourth request, after the configuration, the queue and the goal have been read.
        let mut lags = [Duration::ZERO, Duration::ZERO, Duration::ZERO, REQUEST_TIMEOUT + SECOND].into_iter();
        app.run_for(SECOND).await;
        app.system.with(|machine| machine.lag = Box::new(move || lags.next().unwrap_or_default()));
        let late = app.submit_open(Some(&id), ASK);
        assert_eq!(app.outcome(late).await, failed("TIMEOUT"));
        app.run_for(5 * SECOND).await;
        assert_eq!(count_requests(app, |method, _| method == "thread/resume"), 1);
        assert!(!app.codex(|codex| codex.loaded.contains_key(&id)));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_write_that_fails_is_a_fault_at_once() {
    let mut app = App::new(false);
    app.start(ASK).await;
    app.system.with(|machine| machine.closes_input = true);
    app.run_for(SECOND).await;
    let began = Instant::now();
    assert_eq!(app.call("account", 0, json!(null)).await, failed("SERVER_EXITED"));
    assert!(began.elapsed() < SECOND);
}

#[tokio::test(start_paused = true)]
async fn closed_sub_agents_are_forgotten_and_unnamed_ones_are_found() {
    beside_a_turn(async |app| {
        let (thread, id) = app.start(FULL).await;
        let turn = app.start_turn(thread).await;
        for _ in 0..20 {
            let agent = app.codex(|codex| codex.spawn_agent(&id, true)).unwrap();
            app.run_for(SECOND).await;
            app.codex(|codex| (codex.end_turn(&agent, "completed"), codex.unload(&agent)));
        }
        app.run_for(SECOND).await;
        app.system.with(|machine| machine.requests.clear());
        assert_eq!(app.call("interrupt", thread, json!(turn)).await, DONE);
        assert_eq!(count_requests(app, |_, id| id.starts_with("agent")), 0);

        app.start_turn(thread).await;
        app.run_for(SECOND).await;
        app.codex(|codex| (codex.spawn_agent(&id, false), codex.outputs.clear()));
        assert_eq!(app.call("release", thread, json!(null)).await, DONE);
        assert_eq!(app.codex(|codex| codex.loaded.len()), 1);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_process_that_cannot_be_killed_is_reported_and_costs_no_other_thread() {
    beside_a_turn(async |app| {
        let (thread, id) = app.start(FULL).await;
        let turn = app.start_turn(thread).await;
        app.codex(|codex| codex.run_command(&id, true).inspect(|&daemon| codex.table.survive_signals(daemon)));
        assert_eq!(app.call("interrupt", thread, json!(turn)).await, failed("PROCESS_SURVIVED"));
        assert_eq!(app.result(&turn).await, "interrupted");
        let (unrelated, _) = after_a_turn(app, FULL).await;
        assert_eq!(app.call("release", unrelated, json!(null)).await, DONE);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn on_windows_a_process_that_cannot_be_killed_ends_with_the_job() {
    let mut app = App::new(false);
    app.codex(|codex| codex.family = "windows");
    let (thread, id) = app.start(FULL).await;
    let turn = app.start_turn(thread).await;
    app.codex(|codex| codex.run_command(&id, true).inspect(|&daemon| codex.table.survive_signals(daemon)));
    assert_eq!(app.call("interrupt", thread, json!(turn)).await, DONE);
    assert_eq!(app.result(&turn).await, "interrupted");
    app.start_turn(thread).await;
    assert_eq!(app.launches(), 2);
}

#[tokio::test(start_paused = true)]
async fn only_a_server_that_will_not_give_up_a_thread_is_replaced() {
    let mut app = App::new(false);
    let (thread, _) = after_a_turn(&mut app, FULL).await;
    app.codex(|codex| {
        codex.refusals.extend(["thread/unsubscribe", "thread/archive"].map(|method| (method, vec!["no"])))
    });
    let narrowed = app.submit_mode(thread, READ_ONLY);
    assert_eq!(app.outcome(narrowed).await, DONE);
    assert!(app.codex(|codex| codex.loaded.is_empty()));
    app.start_turn(thread).await;
    assert_eq!(app.launches(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_frozen_server_does_not_keep_a_stopped_command_running() {
    for name in ["interrupt", "release"] {
        beside_a_turn(async |app| {
            let (thread, id, _) = between_goal_turns(app, FULL).await;
            let command = app.codex(|codex| codex.run_command(&id, false)).unwrap();
            app.run_for(SECOND).await;
            app.system.with(|machine| machine.frozen_until = Instant::now() + REQUEST_TIMEOUT / 2);
            let call = app.submit(name, thread, json!({ "interrupt": app.active_turns[&thread] })[name].clone());
            app.run_for(SECOND).await;
            assert!(!app.codex(|codex| codex.table.is_alive(command)) && !app.outcomes.contains_key(&call));
            assert_eq!(app.outcome(call).await, DONE);
        })
        .await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_answers_its_probe_gets_more_time_to_unload() {
    beside_a_turn(async |app| {
        let (thread, id) = after_a_turn(app, FULL).await;
        app.system.with(|machine| machine.ignored.extend(["thread/unsubscribe", "thread/archive"]));
        let narrowed = app.submit_mode(thread, READ_ONLY);
        app.run_for(3 * REQUEST_TIMEOUT).await;
        app.system.with(|machine| machine.ignored.clear());
        assert_eq!(app.outcome(narrowed).await, DONE);
        assert!(!app.codex(|codex| codex.loaded.contains_key(&id)));
    })
    .await;
}
