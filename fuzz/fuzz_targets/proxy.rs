//! A line with a proxy, then `NO_PROXY`. No entry, however broken, may hide the one after it.

#![no_main]

use terraform_provider_trigger::ProxyRules;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (proxy, no_proxy) = text.split_once('\n').unwrap_or(("proxy", text));
    let rules = ProxyRules::new(proxy, proxy, &format!("{no_proxy},last.test"));
    assert_eq!(rules.proxy_for(&"https://last.test/".parse().unwrap()), None);
    for url in ["http://192.0.2.1/", "http://[2001:db8::1]:81/"] {
        rules.proxy_for(&url.parse().unwrap());
    }
});
