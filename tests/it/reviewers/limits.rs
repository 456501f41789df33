//! The limit on calls at once, by file locks and at a real Valkey server.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use super::{Running, assert_status, changed, eventually, review};
use crate::support::{PASS, Sandbox, real_tool};

const PASSWORD: &str = "marmalade";

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn shared_limit(calls: usize, port: u16) -> String {
    format!("call_limit = {calls}\nlimit_url = 'redis://:{PASSWORD}@127.0.0.1:{port}'")
}

fn valkey() -> (Running, u16) {
    let sandbox = Sandbox::empty();
    let port = free_port();
    let mut command = sandbox.command(real_tool("valkey-server"));
    command.args([
        "--bind",
        "127.0.0.1",
        "--save",
        "",
        "--requirepass",
        PASSWORD,
        "--port",
        &port.to_string(),
    ]);
    let server = Running(command.stdout(Stdio::null()).spawn().unwrap());
    eventually("the server's start", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    (server, port)
}

fn limited(settings: &str) -> Sandbox {
    let sandbox = changed();
    sandbox.configure(settings);
    sandbox
}

/// Reviews each repository at once, and returns the most calls that ran together.
fn peak(sandboxes: &[Sandbox]) -> i32 {
    let log = sandboxes[0].root.join("log");
    let body = format!("echo 1 >> '{0}'; sleep 0.4; echo -1 >> '{0}'; echo '{PASS}'", log.display());
    let output: String = std::thread::scope(|scope| {
        let start = |sandbox: &Sandbox| {
            sandbox.review_by(&[&sandbox.reviewer("a", &body), &sandbox.reviewer("b", &body)], &[])
        };
        let reviews: Vec<_> = sandboxes.iter().map(|sandbox| scope.spawn(move || start(sandbox))).collect();
        reviews
            .into_iter()
            .map(|review| review.join().unwrap().expect(0).never_says(PASSWORD).output())
            .collect()
    });
    assert!(output.contains("waiting for a lease"), "{output}");
    let mut running = 0;
    let log = sandboxes[0].read(log);
    let counts = log.lines().map(|step| {
        running += step.parse::<i32>().unwrap();
        running
    });
    counts.max().unwrap()
}

/// Starts a review whose reviewers stall, and returns once one of them runs.
fn hold(sandbox: &Sandbox) -> Running {
    let [a, b] = ["a", "b"].map(|name| sandbox.reviewer(name, "touch ~/holding; sleep 600"));
    let mut command = sandbox.command("gainsay");
    command.args(["review", "--reviewer", &a, "--reviewer", &b]).stdout(Stdio::null()).stderr(Stdio::null());
    let holder = Running(command.spawn().unwrap());
    eventually("a call", || sandbox.home.join("holding").exists());
    holder
}

#[test]
fn one_users_repositories_share_a_limit() {
    let user = changed();
    let repositories = [(); 3].map(|()| {
        let mut sandbox = limited("call_limit = 1");
        sandbox.home.clone_from(&user.home);
        sandbox
    });
    assert_eq!(peak(&repositories), 1);
}

#[test]
fn a_killed_holders_lock_is_free() {
    let sandbox = limited("call_limit = 1");
    drop(hold(&sandbox));
    sandbox.review(&[]).expect(0);
}

#[test]
fn no_call_is_made_when_the_server_cannot_be_reached() {
    let sandbox = limited(&shared_limit(3, free_port()));
    let ran = review(&sandbox, &sandbox.answering("a", PASS));
    assert_status(ran, "no-lease").says("limit_url").never_says(PASSWORD);
    assert_eq!(sandbox.take_prompts(), []);
}

#[test]
#[ignore = "needs .ci/tools"]
fn twelve_machines_never_exceed_a_shared_limit() {
    let (_server, port) = valkey();
    assert_eq!(peak(&[(); 12].map(|()| limited(&shared_limit(3, port)))), 3);
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_shared_lease_lasts_while_its_holder_lives_and_no_longer() {
    let (_server, port) = valkey();
    let [first, second] = [(); 2].map(|()| limited(&shared_limit(1, port)));
    let holder = hold(&first);
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| second.review(&[]));
        // Longer than a lease lives without renewal.
        std::thread::sleep(std::time::Duration::from_secs(12));
        let early = second.take_prompts();
        drop(holder);
        waiting.join().unwrap().expect(0).says("waiting for a lease");
        assert_eq!(early, []);
    });
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_call_ends_when_its_lease_cannot_be_renewed() {
    let (server, port) = valkey();
    let sandbox = limited(&shared_limit(2, port));
    let stops_the_server = format!("kill -9 {}; sleep 600", server.0.id());
    assert_status(review(&sandbox, &sandbox.reviewer("a", &stops_the_server)), "no-lease");
}

#[test]
fn a_server_that_does_not_speak_tls_or_a_bad_url_is_a_status() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for url in [format!("rediss://:{PASSWORD}@{address}"), format!("{PASSWORD}://{address}")] {
        let sandbox = limited(&format!("limit_url = '{url}'"));
        assert_status(review(&sandbox, &sandbox.answering("a", PASS)), "no-lease").never_says(PASSWORD);
    }
}
