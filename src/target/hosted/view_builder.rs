//! Makes the view that goes with each picture of a hosted game.

use std::sync::Arc;
use std::time::Instant;

use crate::assets::Assets;
use crate::engine::Input;
use crate::governor::Governor;
use crate::session::{Runner, Simulation};
use crate::spatial::Aabb;
use crate::target::inspection::{inspect_entities, inspect_index};
use crate::target::view::{AssetView, AssetsView, CostlyPath, HudLine, Inspection, View};
use crate::target::watch::Watch;

/// An inspection is repeated only after this many times its own cost, so that it never slows the
/// game much.
const PAUSE_PER_INSPECTION: u32 = 5;

pub(super) struct ViewBuilder {
    pub(super) watch: Watch,
    /// What the last tick received, with its presses.
    pub(super) last_input: Option<Input>,
    /// The index of the first frame that the optimiser saw, which it counts its own from.
    first_frame: u64,
    inspection: Arc<Inspection>,
    inspection_due: Instant,
}

impl ViewBuilder {
    pub(super) fn new(first_frame: u64) -> Self {
        Self {
            watch: Watch::default(),
            last_input: None,
            first_frame,
            inspection: Arc::default(),
            inspection_due: Instant::now(),
        }
    }

    /// Makes the next view inspect the game anew, whatever that costs.
    pub(super) fn inspect_next_time(&mut self) {
        self.inspection_due = Instant::now();
    }

    /// Makes a view of the picture that `runner` has just drawn, and takes that picture from it.
    pub(super) fn build(
        &mut self,
        runner: &mut Runner,
        governor: &Governor,
        lag: f32,
        visible: usize,
    ) -> View {
        let framing = runner.simulation.world.framing(lag);
        let camera = runner.viewport.camera(&framing, 1.0);
        self.inspect_if_due(&mut runner.simulation, camera.view());

        let mut view = View::of_picture(std::mem::take(&mut runner.picture), camera, framing);
        view.drawn_region = runner.drawn_region();
        view.visible = visible;
        view.culled = runner.culled();
        view.pools = runner.simulation.pools();
        view.layers = runner.layers().map(|layer| layer.name.to_owned()).collect();
        view.input = self.last_input;
        view.assets = self.view_assets(&runner.simulation.kind.assets);
        view.inspection = Arc::clone(&self.inspection);
        for (label, text) in runner.simulation.world.hud() {
            view.hud.push(HudLine {
                label: label.into(),
                text,
            });
        }
        for path in runner.costliest_paths() {
            view.costliest_paths.push(CostlyPath {
                name: path.name.into(),
                triangles: path.triangles,
                bounds: path.bounds,
            });
        }
        if self.watch.needs.optimiser && !governor.knobs().is_empty() {
            view.optimiser = Some(governor.view(self.first_frame));
        }
        view
    }

    fn inspect_if_due(&mut self, simulation: &mut Simulation, in_view: Aabb) {
        let start = Instant::now();
        if start < self.inspection_due {
            return;
        }
        let mut inspection = inspect_entities(simulation, &self.watch, in_view);
        inspection.index = inspect_index(simulation.world.space(), &self.watch, in_view);
        self.inspection = Arc::new(inspection);
        self.inspection_due = start + start.elapsed() * PAUSE_PER_INSPECTION;
    }

    fn view_assets(&self, assets: &Assets) -> AssetsView {
        let mut view = AssetsView {
            declared: assets.iter().len(),
            progress: assets.progress(),
            failed: assets.errors().len(),
            list: Vec::new(),
        };
        if self.watch.needs.assets {
            for (name, loaded) in assets.iter() {
                view.list.push(AssetView {
                    name: name.into(),
                    loaded,
                });
            }
        }
        view
    }
}
