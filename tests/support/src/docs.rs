//! The manual's own HCL, so that a test runs what a reader would paste.

use std::fs;

use crate::tools;

/// Each HCL block of a page's text.
pub fn blocks(page: &str) -> impl Iterator<Item = &str> {
    page.split("```hcl\n").skip(1).map(|rest| rest.split("```").next().unwrap())
}

/// The first HCL block that has `phrase`, on a page below `docs`.
#[track_caller]
pub fn block(page: &str, phrase: &str) -> String {
    let text = fs::read_to_string(tools::root().join("docs").join(page)).unwrap();
    let found = blocks(&text).find(|block| block.contains(phrase));
    found.unwrap_or_else(|| panic!("{page} has no block with {phrase:?}")).to_owned()
}
