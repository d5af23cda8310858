//! Which SIMD instructions are used.

use std::sync::LazyLock;

use fearless_simd::Level;

/// `avx2` or `sse4.2` holds an x86 processor to that level, to measure what other players get.
#[cfg(target_arch = "x86_64")]
const LIMIT_VARIABLE: &str = "FRAMELAB_SIMD";

static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let best = match std::env::var(LIMIT_VARIABLE).as_deref() {
        Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
        Ok("sse4.2") => best.as_sse4_2().map_or(best, Level::Sse4_2),
        _ => best,
    };
    best
});

/// The best level that the processor has, and that the user allows.
#[inline]
pub(crate) fn simd_level() -> Level {
    *LEVEL
}
