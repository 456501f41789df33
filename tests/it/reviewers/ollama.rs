//! ollama, played by a small server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::{assert_status, changed, entry, review_with};
use crate::support::PASS;

/// Answers `/api/show` with `details` and `/api/chat` with `reply`. Returns its address and the chats that it gets.
fn serve(details: Value, status: u16, reply: Value) -> (String, Receiver<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, chats)) = (listener.local_addr().unwrap().to_string(), mpsc::channel());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let body: Value = serde_json::from_reader((&mut stream).take(length.parse().unwrap())).unwrap();
            let is_chat = head[0].contains("/api/chat");
            let (status, text) =
                if is_chat { (status, reply.to_string()) } else { (200, details.to_string()) };
            let _ = is_chat.then(|| sender.send(body));
            write!(stream.get_mut(), "HTTP/1.0 {status} X\r\ncontent-length: {}\r\n\r\n{text}", text.len())
                .unwrap();
        }
    });
    (address, chats)
}

fn answer(done_reason: &str) -> Value {
    json!({"model": "m", "message": {"content": PASS}, "done_reason": done_reason, "prompt_eval_count": 5, "eval_count": 2})
}

#[test]
fn it_is_told_never_to_cut_the_prompt() {
    let (host, chats) = serve(json!({}), 200, answer("stop"));
    let (proxy, proxied) = serve(json!({}), 500, json!({}));
    let variables = [("OLLAMA_HOST", &*host), ("ALL_PROXY", &format!("http://{proxy}"))];
    assert_eq!(entry(&review_with(&changed(), "ollama:m", &variables, &[]).expect(0))["tokens"], 7);
    let chat = chats.try_recv().unwrap();
    assert_eq!([&chat["truncate"], &chat["shift"]], [false, false]);
    assert!(chat["messages"][0]["content"].as_str().unwrap().contains("given != stored"));
    assert!(proxied.try_recv().is_err());
}

#[test]
fn its_failures_are_named() {
    let sandbox = changed();
    for (code, reply, status, remedy) in [
        (200, answer("length"), "unparseable", "whole answer"),
        (404, json!({"error": "model 'm' not found"}), "missing", "`ollama pull m`"),
        (
            400,
            json!({"error": "the input length exceeds the context length"}),
            "too-large",
            "max_prompt_bytes",
        ),
    ] {
        let (host, _chats) = serve(json!({}), code, reply);
        assert_status(review_with(&sandbox, "ollama:m", &[("OLLAMA_HOST", &host)], &[]), status).says(remedy);
    }
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    assert_status(review_with(&sandbox, "ollama:m", &[("OLLAMA_HOST", &closed)], &[]), "offline")
        .says("ollama serve");
}

#[test]
fn local_only_sends_nothing_to_a_model_that_runs_elsewhere() {
    for (spec, details, is_local) in [
        ("ollama:m", json!({"remote_host": "https://models.invalid"}), false),
        ("ollama:m:120b-Cloud", json!({}), false),
        ("ollama:m", json!({}), true),
    ] {
        let sandbox = changed();
        sandbox.configure("egress = 'local-only'\n[reviewer.other]\nlocal = true");
        let (host, chats) = serve(details, 200, answer("stop"));
        let ran = review_with(&sandbox, spec, &[("OLLAMA_HOST", &host)], &[]);
        assert_eq!((ran.code == 0, chats.try_recv().is_ok()), (is_local, is_local), "{}", ran.output());
    }
}
