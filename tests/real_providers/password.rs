//! The guide's recipe for a generated password, which must never lock the application out.

use support::moto::Moto;
use support::postgresql::Postgresql;

fn it_heals_after_a_failed_apply_and_after_a_dropped_role(cli: &str) {
    let (moto, server) = (Moto::start(), Postgresql::start());
    let recipe = support::docs::block("guides/rotation.md", "ephemeral \"random_password\"");
    let recipe =
        recipe.replace("  login ", "  depends_on = [trigger_module_gate.between]\n  login ");
    let (project, _aws) = crate::aws::project("password", cli, &moto);
    project.write("recipe.tf", recipe);
    let stored = || {
        let secret =
            moto.ask(r#"aws("secretsmanager").get_secret_value(SecretId="app")["SecretString"]"#);
        secret.as_str().unwrap().to_owned()
    };
    let log_in = |password: &str| server.psql("app", password, "postgres", "select 1");

    project.set("port", server.port()).at("2026-01-01T00:00:00Z").apply();
    let first = stored();
    project
        .at("2026-02-01T00:00:00Z")
        .set_file("outage", true)
        .apply_fails()
        .says("The gate is shut");
    let second = stored();
    assert_ne!(first, second);
    log_in(&first).succeeded();

    project.set_file("outage", false).apply();
    log_in(&stored()).succeeded();

    server.sql("drop role app");
    project.apply();
    log_in(&stored()).succeeded();
    assert!(!project.read("terraform.tfstate").contains(&second));
}

#[test]
fn under_terraform_it_heals() {
    it_heals_after_a_failed_apply_and_after_a_dropped_role("terraform");
}

#[test]
fn under_opentofu_it_heals() {
    it_heals_after_a_failed_apply_and_after_a_dropped_role("tofu");
}

#[test]
fn the_guides_two_keys_take_turns() {
    let project = support::Project::empty();
    let random = "terraform {\nrequired_providers {\nrandom = { source = \"registry.terraform.io/hashicorp/random\" }\n}\n}";
    project
        .use_mirrors(&[support::tools::tool("random-provider")])
        .write("random_override.tf", random);
    project.module(".", &support::docs::block("guides/rotation.md", "slots")).init().apply();
    for (emergency, renewed) in [(1, 1), (2, 0)] {
        let applied = project.set("emergency", emergency).apply();
        applied
            .says(&format!("random_password.key[{renewed}] must be replaced"))
            .says("1 destroyed");
    }
}
