use std::time::Duration;

use super::*;
use crate::verdict::Outlook;

#[tokio::test]
async fn names_and_queries_stay_text() {
    let desk = Desk::new();
    let settings = desk.settings(&desk.direct(json!({})));
    let mut client = Client::connect(&settings, &desk.cache).await.unwrap();
    client.get(&["api", "a?b#c d\\é"], &[("labelSelector", "a=b&watch=1#")]).await.unwrap();
    for name in ["", ".", "..", "a/exec", "%2e%2e", ".\n."] {
        assert!(client.get(&["api", name], &[]).await.unwrap_err().is_hopeless(), "{name}");
    }
    let targets = Vec::from_iter(desk.server.requests().into_iter().map(|request| request.target));
    assert_eq!(targets, ["/api/a%3Fb%23c%20d%5C%C3%A9?labelSelector=a%3Db%26watch%3D1%23"]);
}

#[tokio::test]
async fn only_a_status_that_names_the_object_says_that_it_is_missing() {
    for (body, answer) in [
        (json!({"kind": "Status", "details": {"name": "x"}}).to_string(), Answer::Missing),
        (json!({"kind": "Status", "details": {"name": "other"}}).to_string(), Answer::Unserved),
        (json!({"kind": "Status", "details": {}}).to_string(), Answer::Unserved),
        (json!({"details": {"name": "x"}}).to_string(), Answer::Unserved),
        ("404 page not found".to_owned(), Answer::Unserved),
    ] {
        let desk = Desk::answering(move |_| Reply::ok(body.clone()).with_status(404));
        assert_eq!(desk.get(&desk.direct(json!({}))).await, Ok(answer));
    }
}

#[tokio::test]
async fn passing_faults_are_waited_out() {
    let pause = |seconds| Outlook::Busy(Duration::from_secs(seconds));
    type Answer = fn(&Request) -> Reply;
    let cases: [(Answer, _); 5] = [
        (|_| Reply::status(429).header("retry-after", "7"), pause(7)),
        (|_| Reply::status(500), Outlook::NotYet),
        (|_| Reply::status(410), pause(0)),
        (|_| Reply::hang_up(), pause(0)),
        (|request| Reply::status(if request.path() == "/readyz" { 500 } else { 401 }), pause(1)),
    ];
    for (answer, outlook) in cases {
        let desk = Desk::answering(answer);
        assert_eq!(desk.get(&desk.direct(json!({}))).await.unwrap_err().outlook, outlook);
    }
}

#[tokio::test]
async fn a_refusal_names_where_the_credentials_came_from() {
    let mut desk = Desk::answering(|_| Reply::ok("a-secret").with_status(401));
    let path = desk.write("config", desk.kubeconfig(&json!({"token": "a-secret"})));
    desk.refusal(&desk.direct(json!({})), "a request without credentials (HTTP 401). Give").await;
    desk.refusal(&desk.direct(json!({"token": "a-secret"})), "from \"token\" (HTTP 401)").await;
    let in_file = json!({"config_path": path});
    desk.refusal(&in_file, "from \"token\" in the kubeconfig from \"config_path\"").await;
    desk.variables.push(("KUBE_TOKEN", "b-secret".into()));
    desk.refusal(&in_file, "from KUBE_TOKEN (HTTP 401)").await;
}

#[tokio::test]
async fn an_endless_answer_is_cut_off() {
    let desk = Desk::answering(|_| Reply::endless());
    assert_eq!(desk.get(&desk.direct(json!({}))).await, Ok(Answer::TooLarge));
}
