//! The MCP server, through the real relay.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use gainsay::reviewer::tools::Server;
use serde_json::{Value, json};

use super::{assert_holds, settled, visiting};
use crate::support::Sandbox;

fn request(id: u32, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

fn exchange(sandbox: &Sandbox, server: &Server, lines: &[String]) -> Vec<Value> {
    let arguments = server.arguments();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let ran = sandbox.gainsay_with_input(&arguments, lines.join("\n") + "\n").expect(0);
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_client_lists_the_tools_and_calls_them_and_may_come_back() {
    let sandbox = settled(&[("a.txt", "kestrel\n")]);
    visiting(&sandbox, |visit| {
        std::thread::scope(|scope| {
            let server = Server::start(scope, visit).unwrap();
            let greeting = [
                request(1, "initialize", json!({"protocolVersion": "2025-03-26"})),
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
                "{ cut off".into(),
                request(2, "resources/list", json!({})),
            ];
            let replies = exchange(&sandbox, &server, &greeting);
            assert_eq!(replies[0]["result"]["protocolVersion"], "2025-03-26");
            assert_eq!([&replies[1]["error"]["code"], &replies[2]["error"]["code"]], [-32700, -32601]);
            assert!(replies.len() == 3 && !server.was_connected());

            let read = json!({"name": "read", "arguments": {"path": "a.txt"}});
            let replies = exchange(
                &sandbox,
                &server,
                &[request(3, "tools/list", json!({})), request(4, "tools/call", read)],
            );
            let tools = replies[0]["result"]["tools"].as_array().unwrap();
            assert_eq!(Vec::from_iter(tools.iter().map(|tool| &tool["name"])), ["read", "search", "list"]);
            assert!(tools.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
            assert_holds(replies[1]["result"]["content"][0]["text"].as_str().unwrap(), "1: kestrel");
            assert!(server.was_connected());
        });
        assert_eq!(visit.look_ups().len(), 1);
    });
}

#[test]
fn the_relay_and_the_socket_end_with_the_call() {
    let sandbox = settled(&[("a.txt", "kestrel\n")]);
    visiting(&sandbox, |visit| {
        let (mut relay, arguments) = std::thread::scope(|scope| {
            let server = Server::start(scope, visit).unwrap();
            let mut command = sandbox.command("gainsay");
            command.args(server.arguments()).stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut relay = command.spawn().unwrap();
            writeln!(relay.stdin.as_mut().unwrap(), "{}", request(1, "ping", json!({}))).unwrap();
            let mut reply = String::new();
            BufReader::new(relay.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
            assert_holds(&reply, r#""result":{}"#);
            (relay, server.arguments())
        });
        let _still_open = relay.stdin.take();
        assert!(relay.wait().unwrap().success());
        sandbox.gainsay(&[&arguments[0], &arguments[1]]).expect(2).says("cannot reach the review");
    });
}

/// `TMPDIR` is read once for each process, so the test above runs again in another.
#[test]
fn a_long_temporary_folder_is_no_obstacle() {
    let sandbox = Sandbox::empty();
    let long = sandbox.root.join("t".repeat(150));
    std::fs::create_dir(&long).unwrap();
    let mut command = sandbox.command(std::env::current_exe().unwrap());
    command
        .args(["--exact", "lookups::server::the_relay_and_the_socket_end_with_the_call"])
        .env("TMPDIR", long);
    crate::support::run(command, "").expect(0).says("1 passed");
}
