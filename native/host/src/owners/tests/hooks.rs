//! A hook has no ids, and is known by when it started.

use super::*;

impl World {
    fn start_hook(&mut self, thread: Key) -> u32 {
        self.note(Fact::HookStarted { thread_id: id_of(thread), id: "hook".into() });
        let hook = self.table.start_command(&[]);
        self.watch();
        hook
    }

    fn complete_hook(&mut self, thread: Key, hook: u32, has_finished: bool) {
        self.table.exit(hook);
        self.note(Fact::HookCompleted { thread_id: id_of(thread), id: "hook".into(), has_finished });
    }
}

#[test]
fn a_hook_that_is_cut_off_ends_with_its_turn_whether_or_not_a_look_saw_it() {
    for looks in [false, true] {
        on_every_system(|mut world| {
            let other = world.start_hook(B);
            world.wait(2);
            let hook = world.start_hook(A);
            let job = world.table.fork(hook);
            world.table.setpgid(job);
            world.watch();
            if looks {
                assert_eq!((world.owner(job).role, world.owner(job).thread), (Role::Other, Some(A)));
                assert_eq!(world.owner(other).thread, Some(B));
            }
            world.wait(30);
            world.table.exit(hook);
            world.note(Fact::HooksCutOff { thread_id: id_of(A) });
            // Unless it was seen, the other hook may have left the job as well.
            let killed = world.stop(A, "a1");
            assert!(killed == [job] || (killed == NONE && !looks));
            world.end(B, Ended::Everything);
            assert!(!world.table.is_alive(job) && !world.table.is_alive(other));
        });
    }
}

#[test]
fn only_a_hook_that_has_finished_may_leave_a_daemon() {
    for (has_finished, looks) in [(true, true), (true, false), (false, true), (false, false)] {
        on_every_system(|mut world| {
            let shell = world.run(B, "b");
            world.wait(2);
            let hook = world.start_hook(A);
            let daemon = world.daemon(hook);
            world.wait(3);
            if looks {
                world.sweep();
            }
            world.complete_hook(A, hook, has_finished);
            assert_eq!(world.end(B, Ended::Everything), [shell]);
            assert_eq!(world.owner(daemon).role, Role::Other);
            world.wait(60);
            world.end(A, Ended::Everything);
            assert_eq!(world.table.is_alive(daemon), has_finished);
        });
    }
}

#[test]
fn a_hook_takes_neither_a_terminal_nor_an_mcp_server_nor_the_hook_of_the_interrupt() {
    on_every_system(|mut world| {
        let hook = world.start_hook(A);
        world.note(Fact::OtherProcess { id: "terminal".into(), is_over: false });
        let terminal = world.table.start_command(&[]);
        world.note(Fact::Opening { thread: 3 });
        world.table.start_mcp_server();
        world.note(Fact::HooksCutOff { thread_id: id_of(A) });
        let last = world.table.start_command(&[]);
        for parent in [terminal, last] {
            world.daemon(parent);
        }
        assert_eq!(world.stop(A, "a1"), [hook]);
    });
}

#[test]
fn on_macos_an_older_codexs_hook_in_a_system_shell_is_no_mcp_server() {
    let mut world = World::new(System::MacOs);
    world.note(Fact::HookStarted { thread_id: id_of(A), id: "hook".into() });
    let hook = world.table.fork(SERVER);
    world.table.setpgid(hook);
    world.table.exec(hook, "/bin/zsh");
    assert_eq!(world.stop(A, "a1"), [hook]);
}
