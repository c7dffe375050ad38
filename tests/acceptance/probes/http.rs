//! What the `http` probe sends, and what it makes of the answer.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::trial::Trial;
use super::*;

#[test]
fn headers_follow_a_redirect_only_within_their_host() {
    let elsewhere = Server::start(|_| Reply::ok(""));
    let away = elsewhere.url("/end");
    let home = Server::start(move |request| {
        Reply::status(302).header("location", if request.path() == "/" { "/next" } else { &away })
    });

    Project::applied(&one_try(&http(&home.url("/"), "headers = { x-api-key = \"k\" }")));

    assert_eq!(
        home.requests().iter().map(|request| request.header("x-api-key")).collect::<Vec<_>>(),
        ["k", "k"]
    );
    assert_eq!(elsewhere.requests()[0].header("x-api-key"), "");
    Project::applied(&one_try(&http(&home.url("/"), "status = [302]\nmethod = \"HEAD\"")));
    assert_eq!((home.requests().len(), home.requests()[2].method.as_str()), (3, "HEAD"));
}

#[test]
fn a_body_is_sent_and_follows_a_redirect_only_within_its_host() {
    let elsewhere = Server::start(|_| Reply::ok(""));
    let away = elsewhere.url("/");
    let server = Server::start(move |request| match request.path() {
        "/moved" => Reply::status(307).header("location", "/echo"),
        "/done" => Reply::status(303).header("location", "/echo"),
        "/away" => Reply::status(308).header("location", &away),
        _ => Reply::ok(format!("{}:{}", request.method, request.body)),
    });
    let post = |path, echo| {
        let arguments = format!("method = \"POST\"\nbody = \"ping\"\nbody_matches = \"^{echo}$\"");
        http(&server.url(path), &arguments)
    };

    let tried = Trial::new(&[
        ("direct", post("/echo", "POST:ping")),
        ("moved", post("/moved", "POST:ping")),
        ("done", post("/done", "GET:")),
        ("away", post("/away", "")),
    ])
    .run();

    tried.open(&["direct", "moved", "done"]);
    tried.shut("away").says("A body is never sent to another host");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn each_wrong_answer_names_its_cause_and_its_cure_and_shows_a_body_only_if_asked() {
    let server = Server::start(|request| match request.path() {
        "/private" => Reply::status(302).header("location", "/login-secret"),
        "/loop" => Reply::status(302).header("location", "/loop"),
        "/down" => Reply::ok("database-secret is down").with_status(503),
        "/denied" => Reply::status(401),
        _ => Reply::ok("<h1>body-secret</h1>"),
    });
    let get = |path, arguments| http(&server.url(path), arguments);

    let tried = Trial::new(&[
        ("body", get("/", "body_contains = \"wanted-secret\"")),
        ("body_shown", get("/", "body_contains = \"wanted-secret\"\nshow_output = true")),
        ("pattern", get("/", "body_matches = \"^ok$\"")),
        ("json", get("/", "json = { status = \"UP\" }")),
        ("down", get("/down", "")),
        ("down_shown", get("/down", "show_output = true")),
        ("denied", get("/denied", "")),
        ("login", get("/private", "body_contains = \"ok\"")),
        ("not_followed", get("/private", "follow_redirects = false")),
        ("loop", get("/loop", "")),
    ])
    .run();

    tried
        .shut("body")
        .says("the body does not contain the expected text")
        .says("compare \"body_contains\" with what it sends")
        .says("set show_output = true")
        .never_says("-secret");
    tried.shut("body_shown").says("| the text \"wanted-secret\" Its body: | <h1>body-secret</h1>");
    tried.shut("pattern").says("does not match the expected pattern");
    tried.shut("json").says("the body is not JSON").says("check the path");
    tried.shut("down").says("status 503").says("set show_output = true").never_says("-secret");
    tried.shut("down_shown").says("| database-secret is down");
    tried.shut("denied").says("status 401").says("Check the credentials");
    tried.shut("login").says("after a redirect to").says("login page").never_says("-secret");
    tried.shut("not_followed").says("status 302").says("That is a redirect").never_says("-secret");
    tried.shut("loop").says("redirected more than 10 times").says("That is a loop");
    let log = tried.log();
    assert!(log.contains("status 503") && !log.contains("-secret"), "{log}");
}

#[test]
fn a_gzip_body_is_read_up_to_the_limit_and_a_stream_need_not_end() {
    let gzip = |text: String| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        Reply::ok(encoder.finish().unwrap()).header("content-encoding", "gzip")
    };
    let server = Server::start(move |request| match request.path() {
        "/small" => gzip(r#"{"status": "UP"}"#.to_owned()),
        "/large" => gzip(" ".repeat(2 << 20) + r#"{"status": "UP"}"#),
        _ => Reply::left_open("data: ready\n\n"),
    });
    let get = |path, arguments| http(&server.url(path), arguments);

    let tried = Trial::new(&[
        ("gzip", get("/small", "json = { status = \"UP\" }")),
        ("beyond", get("/large", "body_contains = \"UP\"")),
        ("too_large", get("/large", "json = { status = \"UP\" }")),
        ("contains", get("/events", "body_contains = \"ready\"")),
        ("matches", get("/events", "body_matches = \"(?m)^data: ready$\"")),
    ])
    .run();

    tried.open(&["gzip", "contains", "matches"]);
    tried.shut("beyond").says("does not contain");
    tried.shut("too_large").says("too large to read as JSON");
}

#[test]
fn a_stream_that_has_not_passed_shows_how_far_it_got() {
    let server = Server::start(|_| Reply::left_open("ok"));
    let probe = http(&server.url("/"), "body_matches = \"^ok$\"\nshow_output = true");
    let failure = Project::new(&gate(&format!("timeout = \"1s\"\n{probe}"))).apply_fails();
    failure.says("the body has not ended").says("Its body: | ok");
}
