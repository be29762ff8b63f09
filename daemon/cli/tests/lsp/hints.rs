//! What any LSP client gets, with nothing but a root and settings.

use serde_json::{Value, json};

use crate::client::{Client, text};
use crate::project::{BOTH_SIDES, Project, SOURCE, profile};

#[test]
fn the_first_answer_already_has_the_hints() {
    let project = Project::new(BOTH_SIDES);
    let hints = Client::plain(&project).hints(&project.uri("app.py"));
    assert_eq!(
        hints[..2],
        [(0, "▲ 67% slower · +200 ms · +20.0 pp".into()), (3, "▼ 29% faster · -200 ms · -20.0 pp".into())]
    );
}

#[test]
fn one_profile_gives_plain_shares() {
    let project = Project::new("current = 'before.folded'\nunit = 'ms'");
    assert_eq!(Client::plain(&project).hints(&project.uri("app.py"))[0], (0, "30.0% · 300 ms".into()));
}

#[test]
fn hints_are_those_of_the_range_and_sit_at_the_end_of_their_line() {
    let project = Project::new(BOTH_SIDES);
    let range = json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 4, "character": 0 } });
    let params = json!({ "textDocument": { "uri": project.uri("app.py") }, "range": range });
    let hints = Client::plain(&project).request("textDocument/inlayHint", params);
    let positions: Vec<_> = hints.as_array().unwrap().iter().map(|hint| &hint["position"]).collect();
    assert_eq!(positions, [&json!({ "line": 3, "character": "def render(rows):".len() })]);
}

#[test]
fn a_lens_and_a_hover_are_on_the_definition() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    let document = json!({ "uri": project.uri("app.py") });
    let lenses = client.request("textDocument/codeLens", json!({ "textDocument": document }));
    assert_eq!(lenses[0]["range"]["start"], json!({ "line": 0, "character": 4 }));
    assert_eq!(lenses[0]["command"]["title"], "▲ 67% slower · +200 ms · +20.0 pp");

    let at = |line| json!({ "textDocument": document, "position": { "line": line, "character": 6 } });
    let hover = text(&client.request("textDocument/hover", at(0))["contents"]["value"]).replace('\\', "");
    for part in ["takes 67% longer", "300 ms", "500 ms", "30.0%", "50.0%"] {
        assert!(hover.contains(part), "no {part} in {hover}");
    }
    assert!(!hover.contains("command:"), "{hover}");
    assert_eq!(client.request("textDocument/hover", at(1)), Value::Null);
}

#[test]
fn a_rewrite_refreshes_hints_and_lenses() {
    let project = Project::new(BOTH_SIDES);
    let mut client = Client::plain(&project);
    client.hear("workspace/codeLens/refresh", |_| true);
    project.write("after.folded", profile(700));
    client.await_parse_hint("▲ +40.0 pp");
    client.hear("workspace/codeLens/refresh", |_| true);
}

#[test]
fn hints_follow_a_burst_of_typing() {
    let project = Project::new(BOTH_SIDES);
    let (mut client, uri) = (Client::plain(&project), project.uri("app.py"));
    let document = json!({ "uri": uri, "languageId": "python", "version": 0, "text": SOURCE });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    client.await_parse_hint("▲");
    // Each edit is at the line that the one before it made, so another order gives another text.
    for line in 0..500 {
        let at = json!({ "line": line, "character": 0 });
        let changes = json!([{ "range": { "start": at, "end": at }, "text": "# é😀\n" }]);
        let document = json!({ "uri": uri, "version": line + 1 });
        client
            .notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }
    assert_eq!(client.hints(&uri)[0], (500, "▲ 67% slower · +200 ms · +20.0 pp".into()));
    assert_eq!(client.request("flameline/annotations", json!({ "uri": uri }))["version"], 500);

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    assert_eq!(client.hints(&uri)[0].0, 0);
}

#[test]
fn a_real_regression_is_on_its_definition_in_another_checkout() {
    let project = Project::recorded("node", "after-samelines");
    let options = json!({
        "baseline": "profiles/before.noinline.cpuprofile",
        "current": "profiles/after-samelines.noinline.cpuprofile",
    });
    let mut client = Client::with(&project, json!({ "initializationOptions": options }));
    client.hear("workspace/inlayHint/refresh", |_| true);
    let line =
        project.read("src/pricing.js").lines().position(|line| line.starts_with("function bestDiscount"));
    let hints = client.hints(&project.uri("src/pricing.js"));
    assert!(
        hints.iter().any(|(at, label)| Some(*at as usize) == line && label.starts_with('▲')),
        "{hints:?}"
    );
}

#[test]
fn a_plain_client_is_told_when_functions_moved_under_exact() {
    let project = Project::recorded("node", "after");
    project.write(
        "flameline.toml",
        "baseline = 'profiles/before.cpuprofile'\ncurrent = 'profiles/after.cpuprofile'\nmatch = 'exact'",
    );
    assert_eq!(Client::plain(&project).hear_message("follow")["type"], 2);
}

#[test]
fn an_editor_that_draws_decorations_gets_links_and_no_inlay_hints() {
    let project = Project::new(BOTH_SIDES);
    let (mut client, uri) = (Client::editor(&project), project.uri("app.py"));
    let generation = client.loaded(&project.uri(""))["generation"].take();
    assert_eq!(client.hints(&uri), []);
    let first = client.request("flameline/annotations", json!({ "uri": uri }))["annotations"][0].take();
    assert_eq!(
        (&first["line"], &first["kind"], &first["tone"]),
        (&json!(0), &json!("function"), &json!("more"))
    );

    let hover = text(&first["hover"]);
    let (_, query) = hover.rsplit_once("[Show in flame graph](command:flameline.showInGraph?").unwrap();
    let query = query.lines().next().unwrap();
    let (arguments, _) = url::form_urlencoded::parse(query.trim_end_matches(')').as_bytes()).next().unwrap();
    let at_cursor = client.request("flameline/functionAt", json!({ "uri": uri, "line": 1, "character": 8 }));
    assert_eq!(serde_json::from_str::<Value>(&arguments).unwrap(), json!([at_cursor]));
    assert_eq!(at_cursor["generation"], generation);
    assert_eq!(
        client.request("flameline/locate", at_cursor)["place"],
        json!({ "uri": uri, "line": 0, "character": 4 })
    );
}
