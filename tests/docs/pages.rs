//! Checks on every Markdown page.

use std::fs;
use std::path::PathBuf;

use support::tools;

pub fn pages() -> Vec<(PathBuf, String)> {
    let directories = [
        "",
        "examples",
        "docs",
        "docs/guides",
        "docs/resources",
        "docs/data-sources",
        "docs/functions",
    ];
    let entries = directories
        .into_iter()
        .flat_map(|directory| fs::read_dir(tools::root().join(directory)).unwrap());
    let paths = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_guide_has_the_title_that_the_registry_requires() {
    for (path, page) in
        pages().iter().filter(|(path, _)| path.parent().unwrap().ends_with("guides"))
    {
        assert!(page.starts_with("---\npage_title: "), "{}", path.display());
    }
}

mod since_1_11 {
    use support::Project;

    use super::*;

    /// A block with one of these needs another provider, or is a test file. It is only parsed here:
    /// `tests/real_providers` and `tests/acceptance/testing.rs` run those recipes.
    const ELSEWHERE: [&str; 3] = ["resource \"aws_", "resource \"postgresql_", "override_resource"];

    /// Each block is validated on its own, together with those declarations of
    /// `tests/fixtures/docs-context` that it does not make itself.
    #[test]
    fn every_hcl_block_is_formatted_and_valid() {
        let project = Project::copy_of("tests/fixtures/docs-context");
        project.use_mirrors(&[tools::cloud_mirror()]).init();
        let context = project.read("main.tf");
        let mut count = 0;
        for (path, page) in pages() {
            assert!(
                !page.contains("```terraform") && !page.contains("```tf"),
                "{}: label HCL as hcl",
                path.display()
            );
            for block in
                page.split("```hcl\n").skip(1).map(|rest| rest.split("```").next().unwrap())
            {
                if ELSEWHERE.iter().any(|word| block.contains(word)) {
                    project.write("block.tf", block).run(&["fmt", "-check", "-diff"]);
                    continue;
                }
                println!("{}:\n{block}", path.display());
                let is_missing = |declaration: &&str| {
                    !block.contains("required_providers")
                        && !block.contains(declaration.trim_start().lines().next().unwrap())
                };
                let rest: String = context.split_inclusive("\n}\n").filter(is_missing).collect();

                project.configure(&rest).write("block.tf", block);
                if block.contains("module \"") {
                    project.run(&["get"]);
                }
                project.run(&["validate"]).never_says("Warning");
                project.run(&["fmt", "-check", "-diff"]);
                count += 1;
            }
        }
        assert!(count > 10, "found only {count} blocks");
    }
}
