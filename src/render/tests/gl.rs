//! The other tests of pictures once more, on GL, which is what a machine without Vulkan gets.

use std::process::Command;

#[test]
fn the_pictures_are_right_on_gl_too() {
    let ran = Command::new(std::env::current_exe().unwrap())
        .args(["render::tests::", "--skip", "on_gl_too"])
        .env("WGPU_BACKEND", "gl")
        .output()
        .unwrap();

    let printed = String::from_utf8_lossy(&ran.stdout);
    assert!(ran.status.success(), "{printed}");
    // A filter that matched no test would succeed too.
    assert!(printed.contains("under_every_renderer ... ok"), "{printed}");
}
