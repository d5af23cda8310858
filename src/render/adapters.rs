//! The order in which a machine's graphics adapters are tried.

use wgpu::{Adapter, AdapterInfo, Backend, DeviceType, PowerPreference};

/// Puts the adapter to try first at the front. `WGPU_POWER_PREF=low` prefers an integrated one.
pub(crate) fn best_first(mut adapters: Vec<Adapter>) -> Vec<Adapter> {
    let saves_power = PowerPreference::from_env() == Some(PowerPreference::LowPower);
    adapters.sort_by_cached_key(|adapter| rank(&adapter.get_info(), saves_power));
    adapters
}

/// Lower is better: the kind of device counts first, and then GL comes after the other back ends.
fn rank(adapter: &AdapterInfo, saves_power: bool) -> (u8, bool) {
    let kind = match adapter.device_type {
        DeviceType::IntegratedGpu if saves_power => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::IntegratedGpu => 2,
        DeviceType::Other => 3,
        DeviceType::VirtualGpu => 4,
        DeviceType::Cpu => 5,
    };
    (kind, adapter.backend == Backend::Gl)
}
