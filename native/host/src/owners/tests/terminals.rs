//! A turn can type into the terminal of an earlier turn's command.

use super::*;

#[test]
fn a_stop_ends_what_its_turn_started_in_an_earlier_turns_terminal() {
    for gives_item_ids in [true, false] {
        on_every_system(|mut world| {
            world.gives_item_ids = gives_item_ids;
            let shell = world.run(A, "shell");
            let earlier = world.table.fork(shell);
            world.wait(2);
            let dev_server = world.run(A, "serve");
            world.begin(A, "a2");
            let (job, worker) = (world.table.fork(shell), world.table.fork(dev_server));
            world.note(Fact::Typed { thread: A, thread_id: id_of(A), item_id: "shell".into() });
            world.begin(A, "a3");
            let (child, later) = (world.table.fork(job), world.table.fork(shell));
            assert_eq!(world.stop(A, "a3"), NONE);
            assert_eq!(world.stop(A, "a2"), [job, child]);
            assert_eq!(world.stop(A, "a1"), [shell, earlier, dev_server, worker, later]);
        });
    }
}

#[test]
fn an_older_job_in_the_background_keeps_its_new_workers() {
    let mut world = World::new(System::Linux);
    let shell = world.run(A, "shell");
    let dev_server = world.table.fork(shell);
    world.table.setpgid(dev_server);
    world.begin(A, "a2");
    let [_, job] = [dev_server, shell].map(|parent| world.table.fork(parent));
    world.note(Fact::Typed { thread: A, thread_id: id_of(A), item_id: "shell".into() });
    assert_eq!(world.stop(A, "a2"), [job]);
}

#[test]
fn a_new_foreground_job_shows_a_write_that_was_never_reported() {
    for system in [System::Linux, System::MacOs] {
        let mut world = World::new(system);
        let [busy, idle] = ["busy", "idle"].map(|item| world.run(A, item));
        let dev_server = world.table.fork(busy);
        world.table.bring_to_foreground(dev_server);
        world.begin(A, "a2");
        world.table.fork(dev_server);
        let job = world.table.fork(idle);
        world.table.bring_to_foreground(job);
        let daemon = world.daemon(job);
        assert_eq!(world.stop(A, "a2"), [job, daemon]);
    }
}
