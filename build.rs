//! Generates the gRPC server code. `protox` stands in for `protoc`, so Rust is all a build needs.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["provider.proto", "controller.proto"], ["proto"])?;
    tonic_prost_build::configure()
        .build_client(false)
        // For the simulated cloud, which answers only some calls.
        .generate_default_stubs(true)
        .bytes(".")
        .btree_map(".")
        .compile_fds(descriptors)?;
    Ok(())
}
