//! What depends on how much a system shows.

use super::*;

/// On macOS the guardian traces what these cannot.
const UNWATCHED: [System; 2] = [System::Linux, System::Windows];

#[test]
fn an_untraced_orphan_ends_with_the_last_command_that_could_have_left_it() {
    for system in UNWATCHED {
        let mut world = World::new(system);
        let (shell, other) = (world.run(A, "a"), world.run(B, "b"));
        let daemon = world.daemon_without_ids(shell);
        let owner = world.owner(daemon);
        assert_eq!((owner.role, owner.thread, owner.could_be), (Role::Detached, None, vec![A, B]));
        assert_eq!(world.stop(A, "a1"), [shell]);
        assert_eq!(world.stop(B, "b1"), [other, daemon]);
    }
}

#[test]
fn a_command_is_no_candidate_before_it_started_or_once_nothing_was_left_of_it() {
    for system in UNWATCHED {
        let mut world = World::new(system);
        let before = world.run(B, "before");
        world.complete(B, "before", before);
        world.sweep();
        let shell = world.run(A, "a");
        let daemon = world.daemon_without_ids(shell);
        world.complete(A, "a", shell);
        world.wait(2);
        world.run(B, "after");
        assert_eq!(world.owner(daemon).item_id.unwrap(), "a");
        assert_eq!(world.stop(A, "a1"), [daemon]);
    }
}

#[test]
fn an_orphan_that_no_command_could_have_left_is_never_killed() {
    for system in UNWATCHED {
        let mut world = World::new(system);
        let terminal = world.table.start_command(&[]);
        let daemon = world.daemon_without_ids(terminal);
        world.wait(2);
        let shell = world.run(A, "a");
        assert_eq!(world.end(A, Ended::Everything), [shell]);
        assert_eq!(world.owner(daemon).role, Role::Other);
    }
}

#[test]
fn a_new_untraced_orphan_is_spared_until_its_command_could_have_been_announced() {
    for system in UNWATCHED {
        let mut world = World::new(system);
        world.run(A, "a");
        let other = world.spawn(B, "b");
        let daemon = world.daemon_without_ids(other);
        world.table.exit(other);
        world.note(Fact::Ended { thread: A, what: Ended::Everything });
        assert!(world.owners.sweep().unwrap().iter().any(|owned| owned.pid == daemon));
        world.announce(B, "b");
        assert_eq!(world.sweep(), NONE);
        assert!(world.table.is_alive(daemon));
    }
}

#[test]
fn an_orphan_is_traced_by_the_session_or_parent_id_of_a_process_that_has_died() {
    for system in UNWATCHED {
        let mut world = World::new(system);
        let (shell, _) = (world.run(A, "a"), world.run(B, "b"));
        world.sweep();
        let orphan = world.table.fork(shell);
        world.table.clear_environment(orphan);
        world.complete(A, "a", shell);
        assert_eq!(world.stop(A, "a1"), [orphan]);
    }
}

#[test]
fn on_windows_a_younger_process_with_the_parents_id_is_not_the_parent() {
    let mut world = World::new(System::Windows);
    let (shell, other) = (world.run(A, "a"), world.run(B, "b"));
    let orphan = world.table.fork(other);
    world.table.exit(other);
    world.table.fork_as(shell, other);
    assert_eq!(world.stop(A, "a1"), [shell, other]);
    assert_eq!(world.owner(orphan).thread, Some(B));
}

#[test]
fn a_command_in_the_linux_sandbox_leaves_no_orphans() {
    let mut world = World::new(System::Linux);
    let (shell, sandbox) = (world.run(A, "a"), world.run(B, "b"));
    world.table.exec(sandbox, "codex-linux-sandbox");
    let daemon = world.daemon_without_ids(shell);
    assert_eq!(world.stop(A, "a1"), [shell, daemon]);
}

#[test]
fn what_a_sweep_skipped_below_an_mcp_server_is_not_taken_for_a_commands() {
    let mut world = World::new(System::Linux);
    let (mcp, shell) = (world.table.start_mcp_server(), world.run(A, "a"));
    world.wait(3);
    world.sweep();
    let browser = world.table.fork(mcp);
    world.table.setsid(browser);
    world.table.clear_environment(browser);
    world.sweep();
    world.table.exit(mcp);
    assert_eq!(world.stop(A, "a1"), [shell]);
    assert_eq!(world.owner(browser).role, Role::McpServer);
}

#[test]
fn a_child_of_the_server_is_read_again_while_it_may_be_about_to_exec() {
    let mut world = World::new(System::Linux);
    let child = world.table.fork(SERVER);
    assert_eq!(world.owner(child).role, Role::Other);
    world.table.setsid(child);
    world.table.clear_environment(child);
    assert_eq!(world.owner(child).role, Role::Other);
    world.table.set_environment(child, &[("CODEX_THREAD_ID", &id_of(A))]);
    assert_eq!(world.stop(A, "a1"), [child]);
}

#[test]
fn a_first_process_without_ids_is_matched_with_its_announcement() {
    for system in SYSTEMS {
        let mut world = World::new(system);
        let [shell, other] = [(A, "a"), (B, "b")].map(|(thread, item)| world.run(thread, item));
        [shell, other].into_iter().for_each(|pid| world.table.clear_environment(pid));
        let child = world.table.fork(shell);
        assert_eq!(world.owner(other).item_id.unwrap(), "b");
        assert_eq!(world.stop(A, "a1"), [shell, child]);
    }
}

#[test]
fn on_macos_the_guardian_traces_a_daemon_whose_environment_is_hidden() {
    let mut world = World::new(System::MacOs);
    let [(_, daemon), (_, other_daemon)] = [(A, "a"), (B, "b")].map(|(thread, item)| {
        let shell = world.run(thread, item);
        world.table.exec(shell, "/bin/zsh");
        let daemon = world.daemon(shell);
        world.table.exec(daemon, "/bin/sleep");
        world.complete(thread, item, shell);
        (shell, daemon)
    });
    let stranger = world.table.fork(INIT);
    world.table.set_environment(stranger, &[("CODEX_THREAD_ID", &id_of(A))]);
    assert_eq!(world.stop(A, "a1"), [daemon]);
    assert_eq!(world.owner(other_daemon).item_id.unwrap(), "b");
}

#[test]
fn on_macos_a_report_that_comes_after_the_confirmation_still_kills() {
    let mut world = World::new(System::MacOs);
    let shell = world.run(A, "a");
    world.table.exec(shell, "/bin/zsh");
    let daemon = world.daemon(shell);
    world.complete(A, "a", shell);
    world.note(Fact::Ended { thread: A, what: Ended::Everything });
    assert_eq!(world.owners.sweep().unwrap(), []);
    assert_eq!(world.sweep(), [daemon]);
}

#[test]
fn on_macos_a_hidden_terminal_is_not_taken_for_a_command_that_waits_for_approval() {
    let mut world = World::new(System::MacOs);
    world.announce(A, "waiting");
    world.note(Fact::OtherProcess { id: "terminal".into(), is_over: false });
    let terminal = world.table.start_command(&[]);
    world.table.exec(terminal, "/bin/zsh");
    assert_eq!(world.stop(A, "a1"), NONE);

    world.wait(2);
    world.note(Fact::OtherProcess { id: "hook".into(), is_over: false });
    world.note(Fact::OtherProcess { id: "hook".into(), is_over: true });
    let shell = world.run(B, "b");
    world.table.exec(shell, "/bin/zsh");
    assert_eq!(world.stop(B, "b1"), [shell]);
}

#[test]
fn commands_keep_their_owners_when_the_clock_is_set_back() {
    for seconds in [1, 30, 3600] {
        on_every_system(|mut world| {
            let (before, other) = (world.run(A, "before"), world.run(B, "other"));
            world.sweep();
            world.wait(10);
            world.table.set_clock_back(Duration::from_secs(seconds));
            world.begin(A, "a2");
            let shell = world.run(A, "after");
            world.table.exec(shell, "/bin/zsh");
            let (child, daemon) = (world.table.fork(shell), world.daemon(shell));
            assert_eq!(world.stop(A, "a2"), [shell, child, daemon]);
            assert_eq!(world.end(A, Ended::Everything), [before]);
            assert_eq!(world.end(B, Ended::Everything), [other]);
        });
    }
}

#[test]
fn on_macos_a_child_keeps_its_owner_while_its_parent_is_exiting() {
    let mut world = World::new(System::MacOs);
    let shell = world.run(A, "a");
    let child = world.table.fork(shell);
    world.table.begin_exit(shell);
    world.sweep();
    world.complete(A, "a", shell);
    assert_eq!(world.stop(A, "a1"), [child]);
}

#[test]
fn on_macos_a_hidden_shell_that_starts_beside_a_terminal_is_known_by_its_childs_ids() {
    let mut world = World::new(System::MacOs);
    world.note(Fact::OtherProcess { id: "terminal".into(), is_over: false });
    let (terminal, shell) = (world.table.start_command(&[]), world.run(A, "a"));
    [terminal, shell].into_iter().for_each(|pid| world.table.exec(pid, "/bin/zsh"));
    let (child, of_other_codex) = (world.table.fork(shell), world.table.fork(terminal));
    world.table.set_environment(of_other_codex, &[("CODEX_THREAD_ID", &id_of(A)), ("CODEX_TOOL_CALL_ID", "theirs")]);
    [child, of_other_codex].into_iter().for_each(|pid| world.table.exec(pid, "node"));
    assert_eq!(world.stop(A, "a1"), [shell, child]);
}

#[test]
fn on_windows_what_the_elevated_sandbox_runs_is_a_commands_and_its_helpers_are_not() {
    let mut world = World::new(System::Windows);
    let [runner, helper] = ["codex-command-runner.exe", "codex-windows-sandbox-setup.exe"].map(|name| {
        let pid = world.table.start_command(&[]);
        world.table.exec(pid, name);
        pid
    });
    let detached_helper = world.daemon_without_ids(helper);
    world.server = runner;
    let shell = world.run(A, "a");
    let daemon = world.table.fork(shell);
    world.sweep();
    [shell, runner].into_iter().for_each(|pid| world.table.exit(pid));
    assert_eq!(world.stop(A, "a1"), [daemon]);
    assert_eq!(world.owner(detached_helper).role, Role::Other);
}

#[test]
fn a_commands_daemon_is_not_spared_for_having_the_name_of_a_helper() {
    on_every_system(|mut world| {
        let shell = world.run(A, "a");
        let daemon = world.daemon(shell);
        world.table.exec(daemon, "codex-code-mode-host");
        assert_eq!(world.stop(A, "a1"), [shell, daemon]);
    });
}
