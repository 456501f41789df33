//! ollama, played by a small server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::{assert_status, changed, entry, review_with};
use crate::support::{PASS, made_up_token};

/// Answers `/api/show` with `details` and `/api/chat` with `reply`. Returns its address and the chats that it gets.
fn serve(details: Value, status: u16, reply: Value) -> (String, Receiver<Value>) {
    serve_with(details, move |_| (status, reply.clone()))
}

/// As [`serve`], with a status and a reply that depend on the chat.
fn serve_with(
    details: Value,
    reply_to: impl Fn(&Value) -> (u16, Value) + Send + 'static,
) -> (String, Receiver<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (sender, chats) = mpsc::channel();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let head: Vec<_> =
                (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let body: Value = serde_json::from_reader((&mut stream).take(length.parse().unwrap())).unwrap();
            let is_chat = head[0].contains("/api/chat");
            let (status, reply) = if is_chat { reply_to(&body) } else { (200, details.clone()) };
            let text = reply.to_string();
            if is_chat {
                let _ = sender.send(body);
            }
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

/// A model that reads `path` whenever it is offered tools, until it has had `reads` answers.
fn reading(path: &'static str, reads: usize) -> impl Fn(&Value) -> (u16, Value) {
    move |chat| {
        let had =
            chat["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool").count();
        let mut reply = answer("stop");
        if chat["tools"].is_array() && had < reads {
            let call = json!({"function": {"name": "read", "arguments": {"path": path}}});
            reply["message"] = json!({"role": "assistant", "content": "", "tool_calls": [call]});
        }
        (200, reply)
    }
}

/// The chats of one review, in a repository that has these two unchanged files.
fn chats_of(details: Value, reply_to: impl Fn(&Value) -> (u16, Value) + Send + 'static) -> Vec<Value> {
    let sandbox = changed();
    sandbox.write("short.txt", format!("bluebird {}\n", made_up_token()));
    sandbox.write("long.txt", "one of very many lines in a long file\n".repeat(700));
    sandbox.git("add short.txt long.txt && git commit -qm files && git push -q");
    let (host, chats) = serve_with(details, reply_to);
    let ran = review_with(&sandbox, "ollama:m", &[("OLLAMA_HOST", &host)], &[]).expect(0);
    let chats: Vec<_> = chats.try_iter().collect();
    assert_eq!(entry(&ran)["could_look"], chats[0]["tools"].is_array());
    chats
}

#[test]
fn a_model_that_can_call_tools_looks_things_up() {
    let chats = chats_of(json!({"capabilities": ["tools"]}), reading("short.txt", 1));
    assert_eq!(chats.len(), 2);
    assert!(chats[0]["format"].is_null(), "a schema would leave it no way to call a tool");
    assert!(chats[1]["messages"][2]["content"].as_str().unwrap().contains("bluebird [masked]"));
}

#[test]
fn a_model_that_cannot_still_answers() {
    let chats = chats_of(json!({"capabilities": ["completion"]}), reading("short.txt", 1));
    assert!(chats.len() == 1 && chats[0]["tools"].is_null() && chats[0]["format"].is_object());
}

#[test]
fn look_ups_end_when_the_turns_or_the_window_run_out() {
    let details = json!({"capabilities": ["tools"], "model_info": {"llama.context_length": 16_384}});
    for (path, calls) in [("short.txt", 13), ("long.txt", 2)] {
        let chats = chats_of(details.clone(), reading(path, usize::MAX));
        let last = chats.last().unwrap();
        assert!(last["tools"].is_null() && last["format"].is_object());
        assert!(last["messages"].to_string().len() < 16_384 * 5 / 2);
        assert_eq!(chats.len(), calls, "{path}");
    }
}

#[test]
fn a_model_that_thinks_past_its_limit_is_asked_again_without_thinking() {
    let chats = chats_of(json!({}), |chat| match chat["think"] {
        Value::Null => (200, json!({"message": {"content": "", "thinking": "Hmm"}, "done_reason": "length"})),
        _ => (200, answer("stop")),
    });
    assert!(chats[0]["options"]["num_predict"].as_u64() > Some(25_000));
    assert_eq!(chats[1]["think"], false);
}

#[test]
fn its_failures_are_named() {
    let sandbox = changed();
    for (code, reply, status, remedy) in [
        (200, answer("length"), "unparseable", "used up its output"),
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
