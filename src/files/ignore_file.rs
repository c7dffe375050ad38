//! Reading a `.gitignore` or a `.dockerignore`.

use std::path::Path;
use std::{fs, io};

use super::Error;
use crate::text_file;

/// The file's text, or `None` if there is no such file.
pub fn read(file: &Path) -> Result<Option<String>, Error> {
    let text = file.is_file().then(|| match fs::read(file)?.as_slice() {
        // PowerShell's `>` writes such files, and no pattern in one would ever match.
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(io::Error::other("it is UTF-16")),
        bytes => Ok(text_file::decode(bytes)),
    });
    text.transpose().map_err(|error| Error::IgnoreFile(file.to_owned(), error))
}
