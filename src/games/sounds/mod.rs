//! The sounds that the games share. scripts/make-assets synthesises them.

use crate::prelude::Asset;

pub(super) static DIVE: Asset = Asset::embedded("dive.wav", include_bytes!("dive.wav"));
pub(super) static EXPLOSION: Asset =
    Asset::embedded("explosion.wav", include_bytes!("explosion.wav"));
pub(super) static FLAP: Asset = Asset::embedded("flap.wav", include_bytes!("flap.wav"));
pub(super) static HIT: Asset = Asset::embedded("hit.wav", include_bytes!("hit.wav"));
pub(super) static POINT: Asset = Asset::embedded("point.wav", include_bytes!("point.wav"));
pub(super) static SHOT: Asset = Asset::embedded("shot.wav", include_bytes!("shot.wav"));
