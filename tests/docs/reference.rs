//! Renders the reference pages from the schemas and `examples/reference`. `make docs` saves them.
//!
//! tfplugindocs cannot do this: it finds no schema for a type without the provider's prefix.

use std::{env, fs};

use support::tools;
use terraform_provider_trigger::provider;
use terraform_provider_trigger::schema::{Attribute, Block, Literal, Schema, Signature, Usage};
use terraform_provider_trigger::value::Type;

#[test]
fn reference_pages_are_current() {
    let pages = (provider::resource_schemas()
        .map(|schema| schema_page("resources", "Resource", schema)))
    .chain(
        provider::data_source_schemas()
            .map(|schema| schema_page("data-sources", "Data Source", schema)),
    )
    .chain(provider::function_signatures().map(function_page));
    for (path, expected) in pages {
        let path = tools::root().join("docs").join(path);
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &expected).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|page| page == expected),
            "{} is stale: run `make docs`",
            path.display()
        );
    }
}

fn schema_page(directory: &str, kind: &str, schema: &Schema) -> (String, String) {
    let Block { description, attributes, blocks } = &schema.block;
    let (computed, arguments): (Vec<_>, Vec<_>) =
        attributes.iter().partition(|attribute| attribute.usage == Usage::Computed);
    let mut page = introduction(schema.name, kind, description) + &table("## Arguments", arguments);
    for nested in *blocks {
        let count = if nested.repeats { "It may repeat." } else { "There may be one." };
        let heading =
            format!("### `{}` block\n\n{} {count}", nested.name, nested.block.description);
        page += &table(&heading, nested.block.attributes);
    }
    if !computed.is_empty() {
        page += &table("## Attributes", computed);
    }
    // The registry's file name is the type without the provider's prefix.
    (format!("{directory}/{}.md", schema.name.trim_start_matches("trigger_")), page + FOOTER)
}

fn function_page(signature: &Signature) -> (String, String) {
    let Signature { name, description, parameters, variadic, returns, .. } = signature;
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
    let call = format!(
        "provider::trigger::{name}({}, {}...) {}",
        names.join(", "),
        variadic.name,
        type_name(&returns())
    );
    let mut page = introduction(name, "Function", description)
        + &format!("\n## Signature\n\n```text\n{call}\n```\n\n");
    for parameter in parameters.iter().chain([variadic]) {
        page += &format!(
            "- `{}` ({}): {}\n",
            parameter.name,
            type_name(&(parameter.ty)()),
            parameter.description
        );
    }
    (format!("functions/{name}.md"), page + FOOTER)
}

const FOOTER: &str =
    "\nThe provider's overview defines hashes, paths and durations, and names the guide to read.\n";

const SIDEBAR_NOTICE: &str = "**Write `module_gate`, with `provider = trigger`.** The registry's sidebar \
                              shows `trigger_module_gate`, which is not its name.\n\n";

fn introduction(name: &str, kind: &str, description: &str) -> String {
    let example =
        fs::read_to_string(tools::root().join(format!("examples/reference/{name}.tf"))).unwrap();
    let summary = description.split(". ").next().unwrap().trim_end_matches('.');
    let notice = if name == "module_gate" { SIDEBAR_NOTICE } else { "" };
    format!(
        "---\n# Generated from the schema by `make docs`. Edit the source, not this page.\n\
         page_title: \"{name} {kind} - trigger\"\nsubcategory: \"\"\ndescription: |-\n  {summary}.\n---\n\n\
         # {name} ({kind})\n\n{notice}{description}\n\n## Example\n\n```hcl\n{example}```\n"
    )
}

fn table<'a>(heading: &str, attributes: impl IntoIterator<Item = &'a Attribute>) -> String {
    let rows = attributes.into_iter().map(|attribute| {
        let facts = [
            Some(type_name(&(attribute.ty)())),
            usage(attribute.usage),
            attribute.sensitive.then(|| "sensitive".to_owned()),
            attribute.write_only.then(|| "write-only (needs 1.11)".to_owned()),
            attribute.known_at_plan.then(|| "must be known at plan".to_owned()),
        ];
        let facts: Vec<_> = facts.into_iter().flatten().collect();
        format!("| `{}` | {} | {} |\n", attribute.name, facts.join(", "), attribute.description)
    });
    format!("\n{heading}\n\n| Name | Type | Meaning |\n|-|-|-|\n{}", rows.collect::<String>())
}

fn usage(usage: Usage) -> Option<String> {
    match usage {
        Usage::Required => Some("required".to_owned()),
        Usage::Default(Literal::Bool(flag)) => Some(format!("default `{flag}`")),
        Usage::Default(Literal::Number(number)) => Some(format!("default `{number}`")),
        Usage::Default(Literal::Text(text)) => Some(format!("default `{text:?}`")),
        Usage::Default(Literal::EmptyList) => Some("default `[]`".to_owned()),
        Usage::Default(Literal::EmptyObject) => Some("default `{}`".to_owned()),
        Usage::Optional | Usage::Computed => None,
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Number => "number".to_owned(),
        Type::String => "string".to_owned(),
        Type::Dynamic => "any".to_owned(),
        Type::List(item) => format!("list({})", type_name(item)),
        Type::Map(item) => format!("map({})", type_name(item)),
        other => panic!("no argument has had the type {other:?} before: give it a name here"),
    }
}
