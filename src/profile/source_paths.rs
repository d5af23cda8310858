//! Paths of source files in a form that can be shared.

use super::Origin;

/// A path without the user's home folder, which is written `~`, and with `/` between its parts.
pub(crate) fn without_home(path: &str) -> String {
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("file://").unwrap_or(&path);
    if path.contains("://") {
        return path.into();
    }
    if let Some(in_home) = path.strip_prefix("/root/") {
        return format!("~/{in_home}");
    }
    for homes in ["/home/", "/Users/"] {
        if let Some((before, after)) = path.split_once(homes)
            && (before.starts_with('/') || before.is_empty() || before.ends_with(':'))
        {
            let in_home = after.split_once('/').map_or("", |(_user, rest)| rest);
            return format!("~/{in_home}");
        }
    }
    path.into()
}

/// Shortens the path of a file of Rust's own or of a downloaded crate, and says which it is.
/// `None` for any other file.
pub(crate) fn library_path(path: &str) -> Option<(String, Origin)> {
    let path = path.replace('\\', "/");
    // What comes before each folder, and how many more folders after it, say nothing to a reader.
    let folders = [
        ("/rustc/", 1, Origin::Runtime),
        ("/rust/deps/", 0, Origin::Runtime),
        ("/rustlib/src/rust/", 0, Origin::Runtime),
        ("/registry/src/", 1, Origin::Dependency),
        ("/git/checkouts/", 0, Origin::Dependency),
    ];
    for (folder, skipped, origin) in folders {
        if let Some((_, inside)) = path.split_once(folder) {
            let short = inside.splitn(skipped + 1, '/').last()?;
            return Some((short.into(), origin));
        }
    }
    None
}

/// A path from another machine or tool, in a form that can be shared, and whose file it is.
pub(crate) fn shareable_path(path: &str) -> (String, Origin) {
    library_path(path).unwrap_or_else(|| (without_home(path), Origin::Own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_keeps_a_users_name_or_a_registrys() {
        for (path, shared) in [
            ("/home/kim/game/src/ai.rs", "~/game/src/ai.rs"),
            ("/var/home/kim/game/ai.rs", "~/game/ai.rs"),
            (r"C:\Users\kim\game\ai.rs", "~/game/ai.rs"),
            ("file:///Users/kim/game.js", "~/game.js"),
            (
                "https://example.com/home/page/a.js",
                "https://example.com/home/page/a.js",
            ),
            ("src/home/menu/mod.rs", "src/home/menu/mod.rs"),
            (
                "/rustc/0123abc/library/core/src/ptr.rs",
                "library/core/src/ptr.rs",
            ),
            (
                "/home/kim/.cargo/registry/src/host-1f/glam-0.3/src/lib.rs",
                "glam-0.3/src/lib.rs",
            ),
        ] {
            assert_eq!(shareable_path(path).0, shared);
        }
    }
}
