//! What holds on every system.

use super::*;

#[test]
fn a_stop_kills_its_turns_groups_and_daemons_and_nothing_else() {
    on_every_system(|mut world| {
        let (mcp, other) = (world.table.start_mcp_server(), world.run(B, "b"));
        world.table.fork(mcp);
        world.daemon(other);
        let shell = world.run(A, "a");
        let timeout = world.table.fork(shell);
        world.table.setpgid(timeout);
        let job = world.table.fork(timeout);
        world.table.clear_environment(job);
        let daemon = world.daemon(shell);
        world.complete(A, "a", shell);
        assert_eq!(world.sweep(), NONE);
        assert_eq!(world.stop(A, "a1"), [timeout, job, daemon]);
    });
}

#[test]
fn a_look_names_each_process_and_groups_a_command() {
    on_every_system(|mut world| {
        let shell = world.run(A, "a");
        let daemon = world.daemon(shell);
        let expected = Owned {
            pid: daemon,
            role: Role::Detached,
            thread: Some(A),
            thread_id: Some(id_of(A)),
            item_id: Some("a".into()),
            command: Some(("run a".into(), "/project".into())),
            could_be: vec![A],
            group: shell,
        };
        assert_eq!(world.owner(daemon), expected);
        assert_eq!(world.owner(shell), Owned { pid: shell, role: Role::Command, ..expected });
        assert_eq!((world.owner(GUARDIAN).role, world.owner(SERVER).role), (Role::Guardian, Role::Server));
        world.complete(A, "a", shell);
        assert_eq!(world.owner(daemon).group, daemon);
    });
}

#[test]
fn one_command_is_ended_by_its_item_or_by_a_process_announced_or_not() {
    on_every_system(|mut world| {
        let [first, second] = ["1", "2"].map(|item| world.run(A, item));
        let [third, fourth, spared] = ["3", "4", "5"].map(|item| world.spawn(A, item));
        let daemons = [first, second, third, fourth, spared].map(|shell| world.daemon(shell));
        let item = |item: &str| Ended::Command { thread_id: id_of(A), item_id: item.into() };
        assert_eq!(world.end(A, item("1")), [first, daemons[0]]);
        assert_eq!(world.end(A, item("3")), [third, daemons[2]]);
        assert_eq!(world.owner(daemons[3]).group, fourth);
        assert_eq!(world.end(B, Ended::Process(second)), NONE);
        assert_eq!(world.end(A, Ended::Process(SERVER)), NONE);
        assert_eq!(world.end(A, Ended::Process(daemons[1])), [second, daemons[1]]);
        assert_eq!(world.end(A, Ended::Process(fourth)), [fourth, daemons[3]]);
    });
}

#[test]
fn ancestry_beats_a_copied_id_and_a_nested_codex() {
    on_every_system(|mut world| {
        let shell = world.run(A, "a");
        let [copier, nested] = [id_of(B), "nested".into()].map(|id| {
            let child = world.table.fork(shell);
            world.table.setsid(child);
            world.table.set_environment(child, &[("CODEX_SESSION_ID", &id), ("CODEX_THREAD_ID", &id)]);
            child
        });
        world.sweep();
        let daemon = world.daemon(nested);
        world.complete(A, "a", shell);
        assert_eq!(world.end(B, Ended::Everything), NONE);
        assert_eq!(world.stop(A, "a1"), [copier, nested, daemon]);
    });
}

#[test]
fn ids_that_the_server_inherited_count_for_nothing() {
    for system in SYSTEMS {
        let mut world = World::bare(system);
        let inherited =
            [("CODEX_SESSION_ID", "thread-1"), ("CODEX_THREAD_ID", "thread-1"), ("CODEX_TOOL_CALL_ID", "x")];
        world.table.set_environment(SERVER, &inherited);
        world.open(A);
        world.begin(A, "a1");
        world.table.start_command(&[]);
        let shell = world.run(A, "a");
        assert_eq!(world.end(A, Ended::Everything), [shell]);
    }
}

#[test]
fn a_terminal_and_what_it_leaves_are_never_killed() {
    on_every_system(|mut world| {
        world.announce(A, "waiting for approval");
        let terminal = world.table.start_command(&[]);
        let child = world.table.fork(terminal);
        world.table.set_environment(child, &[("CODEX_THREAD_ID", &id_of(A))]);
        let daemon = world.daemon(terminal);
        assert_eq!(world.end(A, Ended::Everything), NONE);
        assert_eq!([terminal, child, daemon].map(|pid| world.owner(pid).role), [Role::Other; 3]);
    });
}

#[test]
fn a_sub_agent_and_a_review_work_for_the_bound_threads_turn() {
    on_every_system(|mut world| {
        world.note(Fact::Named { thread: A, thread_id: "agent".into() });
        world.note(Fact::TurnBegan { thread: A, thread_id: "agent".into(), turn: "a1".into() });
        world.begin(A, "a2");
        let [agent, review] = ["agent", "untold"]
            .map(|id| world.table.start_command(&[("CODEX_SESSION_ID", &id_of(A)), ("CODEX_THREAD_ID", id)]));
        world.note(Fact::AgentClosed { thread: A, thread_id: "agent".into() });
        assert_eq!(world.stop(A, "a2"), [review]);
        world.wait(60);
        assert_eq!(world.owner(agent).thread_id.unwrap(), "agent");
        let daemon = world.daemon(agent);
        assert_eq!(world.stop(A, "a1"), [agent, daemon]);
    });
}

#[test]
fn without_item_ids_an_earlier_turns_server_and_workers_survive_a_stop() {
    on_every_system(|mut world| {
        world.gives_item_ids = false;
        let dev_server = world.run(A, "serve");
        world.begin(A, "a2");
        let (worker, detached_worker) = (world.table.fork(dev_server), world.daemon(dev_server));
        world.wait(2);
        let shell = world.run(A, "build");
        let daemon = world.daemon(shell);
        let unannounced = world.spawn(A, "interrupted");
        assert_eq!([worker, daemon].map(|pid| world.owner(pid).item_id.is_some()), [true, true]);
        assert_eq!(world.stop(A, "a2"), [shell, daemon, unannounced]);
        assert_eq!(world.stop(A, "a1"), [dev_server, worker, detached_worker]);
    });
}

#[test]
fn without_item_ids_commands_in_a_row_are_told_apart_and_parallel_ones_are_not() {
    on_every_system(|mut world| {
        world.gives_item_ids = false;
        let in_a_row = ["1", "2"].map(|item| world.run(A, item));
        let parallel = ["3", "4"].map(|item| world.spawn(A, item));
        ["3", "4"].into_iter().for_each(|item| world.announce(A, item));
        assert_eq!(in_a_row.map(|pid| world.owner(pid).item_id.unwrap()), ["1", "2"]);
        assert_eq!(parallel.map(|pid| world.owner(pid).item_id), [None, None]);
        world.wait(3);
        world.sweep();
        world.complete(A, "3", parallel[0]);
        assert_eq!(world.owner(parallel[1]).item_id.unwrap(), "4");
    });
}

#[test]
fn a_reopened_thread_keeps_what_it_starts_and_loses_what_shows_up_late() {
    for (key, gives_item_ids) in [(A, true), (A, false), (3, true), (3, false)] {
        on_every_system(|mut world| {
            world.gives_item_ids = gives_item_ids;
            let old = world.run(A, "same");
            world.note(Fact::Ended { thread: A, what: Ended::Everything });
            let late = world.daemon(old);
            world.note(Fact::Opening { thread: key });
            world.note(Fact::Named { thread: key, thread_id: id_of(A) });
            world.note(Fact::TurnBegan { thread: key, thread_id: id_of(A), turn: "a2".into() });
            let new = world.spawn(A, "other");
            assert_eq!(world.sweep(), [old, late]);
            let again = world.spawn(A, "same");
            assert_eq!(world.sweep(), NONE);
            assert_eq!(world.end(key, Ended::Everything), [new, again]);
        });
    }
}

#[test]
fn a_command_that_starts_after_its_turn_was_stopped_is_killed() {
    on_every_system(|mut world| {
        assert_eq!(world.stop(A, "a1"), NONE);
        let late = [world.run(A, "announced"), world.spawn(A, "unannounced")];
        assert_eq!(world.sweep(), late);
        assert_eq!(world.stop(A, "a2"), NONE);
        world.begin(A, "a2");
        let shell = world.run(A, "a");
        assert_eq!(world.sweep(), [shell]);
    });
}

#[test]
fn a_reused_process_id_inherits_nothing() {
    on_every_system(|mut world| {
        let (shell, other) = (world.run(A, "a"), world.run(B, "b"));
        world.owner(shell);
        world.complete(A, "a", shell);
        world.table.fork_as(other, shell);
        world.table.setsid(shell);
        let orphan = world.table.fork(shell);
        world.watch();
        assert_eq!(world.end(A, Ended::Process(shell)), NONE);
        world.table.exit(shell);
        world.table.fork_as(INIT, shell);
        assert_eq!(world.end(A, Ended::Everything), NONE);
        assert_eq!(world.stop(B, "b1"), [other, orphan]);
    });
}

#[test]
fn an_mcp_server_has_a_thread_only_if_one_alone_was_starting_any() {
    on_every_system(|mut world| {
        let startup = |thread, is_over| Fact::McpStartup { thread, is_over };
        world.open(3);
        let alone = world.table.start_mcp_server();
        world.note(startup(3, false));
        world.open(4);
        world.note(startup(4, false));
        let shared = world.table.start_mcp_server();
        let code_mode = world.table.start_mcp_server();
        world.table.exec(code_mode, "codex-code-mode-host");
        [3, 4].into_iter().for_each(|thread| world.note(startup(thread, true)));
        world.wait(60);
        let [alone, shared, code_mode] = [alone, shared, code_mode].map(|pid| world.owner(pid));
        assert_eq!((alone.role, alone.thread), (Role::McpServer, Some(3)));
        assert_eq!((shared.role, shared.thread, shared.could_be), (Role::McpServer, None, vec![3, 4]));
        assert_eq!(code_mode.role, Role::Other);

        world.table.fork(alone.pid);
        let shell = world.run(A, "a");
        world.daemon(alone.pid);
        assert_eq!(world.end(3, Ended::Process(alone.pid)), NONE);
        assert_eq!(world.end(3, Ended::Everything), NONE);
        assert_eq!(world.stop(A, "a1"), [shell]);
    });
}

#[test]
fn the_server_is_found_behind_wrappers_whatever_it_is_named() {
    for (system, name) in SYSTEMS.into_iter().flat_map(|system| [(system, "codex"), (system, "renamed")]) {
        let mut world = World::bare(system);
        world.table.exec(SERVER, "codex");
        world.owner(SERVER);
        if name != "codex" {
            world.table.exec(SERVER, "sh");
        }
        let node = world.table.fork(SERVER);
        world.table.exec(node, "node");
        world.server = world.table.fork(node);
        world.table.exec(world.server, name);
        world.open(A);
        world.begin(A, "a1");
        let shell = world.run(A, "a");
        assert_eq!(world.owner(shell).role, Role::Command);
        assert_eq!(world.stop(A, "a1"), [shell]);
    }
}

#[test]
fn a_wrapper_named_codex_hides_no_command() {
    for (system, looks_first) in SYSTEMS.into_iter().flat_map(|system| [(system, false), (system, true)]) {
        let mut world = World::bare(system);
        let [logger, timeout] = [(); 2].map(|()| world.table.fork(SERVER));
        world.table.setpgid(timeout);
        world.server = world.table.fork(timeout);
        for (pid, name) in [(logger, "tee"), (timeout, "timeout"), (world.server, "renamed")] {
            world.table.exec(pid, name);
        }
        if looks_first {
            world.wait(3);
            world.sweep();
        }
        world.open(A);
        world.begin(A, "a1");
        let shell = world.run(A, "a");
        let daemon = world.daemon_without_ids(shell);
        assert_eq!(world.stop(A, "a1"), [shell, daemon]);
        assert_eq!(
            [timeout, world.server, logger].map(|pid| world.owner(pid).role),
            [Role::Server, Role::Server, Role::Other]
        );
    }
}

#[test]
fn a_daemon_with_the_environment_of_something_else_is_no_commands() {
    on_every_system(|mut world| {
        let shell = world.run(A, "a");
        world.note(Fact::Opening { thread: 3 });
        let mcp = world.table.start_mcp_server();
        let helper = world.daemon(mcp);
        world.table.set_environment(helper, &[("PORT", "1"), ("PATH", "/npx:/bin")]);
        let profile = world.table.start_command(&[("PAGER", "cat"), ("GIT_PAGER", "cat")]);
        let notify = world.table.fork(SERVER);
        for parent in [profile, notify] {
            world.daemon(parent);
            world.table.exit(parent);
        }
        assert_eq!(world.end(A, Ended::Everything), [shell]);
    });
}

#[test]
fn taking_variables_away_does_not_free_a_commands_daemon() {
    let server = [("PATH", "/bin"), ("HOME", "/home"), ("LANG", "C"), ("EDITOR", "vi")];
    let with = |more: &[(&'static str, &'static str)]| [&server[..], more].concat();
    let settings = with(&[("NO_COLOR", "1"), ("PAGER", "cat"), ("TERM", "dumb")]);
    for variables in [with(&[("CODEX_CI", "1")]), settings, server[..2].to_vec()] {
        on_every_system(|mut world| {
            world.table.start_mcp_server();
            world.table.start_command(&[]);
            let shell = world.run(A, "a");
            let daemon = world.daemon_without_ids(shell);
            world.table.set_environment(daemon, &variables);
            assert_eq!(world.stop(A, "a1"), [shell, daemon]);
        });
    }
}

#[test]
fn a_survivor_and_a_failed_look_are_never_a_confirmation() {
    on_every_system(|mut world| {
        let shell = world.run(A, "a");
        world.table.survive_signals(shell);
        world.note(Fact::Ended { thread: A, what: Ended::Everything });
        for _ in 0..3 {
            assert_eq!(world.owners.sweep().unwrap()[0].pid, shell);
            world.wait(60);
        }
        world.table.fail_lists(true);
        assert!(world.owners.sweep().is_err());
        world.table.fail_lists(false);
        world.table.exit(GUARDIAN);
        assert!(world.owners.sweep().is_err());
    });
}

#[test]
fn what_is_over_is_forgotten() {
    let mut world = World::bare(System::Linux);
    for thread in 0..300 {
        world.open(thread);
        world.begin(thread, "turn");
        let shell = world.run(thread, "item");
        assert_eq!(world.end(thread, Ended::Everything), [shell]);
    }
    world.wait(60);
    world.sweep();
    assert_eq!((world.owners.ledger.size(), world.owners.families.all.len()), (0, 0));

    world.open(A);
    let dev_server = world.spawn(A, "serve");
    world.sweep();
    (0..4200).for_each(|turn| world.begin(A, &turn.to_string()));
    assert_eq!(world.owners.ledger.size(), 4096);
    assert_eq!(world.end(A, Ended::Everything), [dev_server]);
}
