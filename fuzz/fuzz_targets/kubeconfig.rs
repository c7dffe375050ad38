//! A kubeconfig file. Whatever is wrong with it, the error gives a line's number and none of its text.

#![no_main]

use terraform_provider_trigger::kubernetes::Kubeconfig;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(problem) = Kubeconfig::parse(text) {
        let (words, line) = problem.split_once(" at line ").unwrap_or((&problem, "1"));
        assert!(
            ["is not valid YAML", "lacks a key, or has a value of the wrong type"].contains(&words)
        );
        assert!(line.parse::<usize>().is_ok());
    }
});
