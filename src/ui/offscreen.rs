//! The workbench without a display, for pictures of it and for measuring what it costs.

use std::time::Duration;

use eframe::egui_wgpu::{RenderState, RendererOptions, ScreenDescriptor, WgpuError};
use egui::{ClippedPrimitive, Pos2, RawInput, Rect};
use image::RgbaImage;
use strum::VariantArray;

use super::app::{App, Platform, WINDOW_SIZE};
use super::command::Command;
use super::panel_id::PanelId;
use crate::capture::Capture;
use crate::knobs::Value;
use crate::render::{GpuError, read_pixels};
use crate::session::{Catalog, LoadError, Scenario};
use crate::target::{Capability, Condition, Request, Source, StartMode};
use crate::window::{configuration_without_failed, shared_gpu};

/// A panel asks in one frame, the target answers, and the panel shows that in the next. This many
/// such rounds leave nothing to come.
pub(super) const SETTLING_ROUNDS: usize = 4;
const POLL_PERIOD: Duration = Duration::from_millis(1);

/// The whole workbench, at 1280 by 800 points, with no display. Its game is paused.
///
/// ```
/// use framelab::Offscreen;
/// use framelab::session::Catalog;
///
/// let catalog = Catalog::built_in();
/// let scenario = catalog.load("swarm")?;
/// let mut workbench = Offscreen::new(catalog, scenario);
/// workbench.step(5);
/// workbench.run_frame();
/// assert_eq!(workbench.capture().report().frames, Some(5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Offscreen {
    app: App,
    context: egui::Context,
    /// What the last frame painted.
    primitives: Vec<ClippedPrimitive>,
}

impl Offscreen {
    /// A workbench that lays out and tessellates its panels, and renders nothing.
    pub fn new(catalog: Catalog, scenario: Scenario) -> Self {
        Self::open(catalog, Source::Game(scenario), None)
    }

    /// A workbench like that of [`new`](Self::new), on any file that the window can open.
    pub fn of_file(catalog: Catalog, path: &str) -> Result<Self, LoadError> {
        let source = Source::read(&catalog, path)?;
        Ok(Self::open(catalog, source, None))
    }

    fn open(catalog: Catalog, source: Source, render_state: Option<RenderState>) -> Self {
        if let Some(scenario) = source.scenario() {
            scenario.kind.assets.load(|| ());
        }
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| style.animation_time = 0.0);
        let platform = Platform {
            context: context.clone(),
            storage: None,
            render_state,
        };
        let app = App::new(platform, catalog, source, StartMode::Paused);
        Self {
            app,
            context,
            primitives: Vec::new(),
        }
    }

    /// A picture of the whole workbench at `tick`. For stored boxes, that counts their frames.
    pub(crate) fn photograph(
        catalog: Catalog,
        source: Source,
        tick: u64,
    ) -> Result<RgbaImage, GpuError> {
        let is_new_game = matches!(source, Source::Game(_));
        let render_state = create_render_state()?;
        let mut workbench = Self::open(catalog, source, Some(render_state.clone()));
        workbench.settle();

        let connection = &workbench.app.connection;
        if is_new_game {
            connection.send(Request::Step { ticks: tick });
        } else if connection.description().can(Capability::StoredScenes) {
            let last_shown = connection
                .capture()
                .boxes
                .keys()
                .take(tick as usize)
                .next_back()
                .copied();
            connection.send(Request::ShowFrame {
                index: last_shown.unwrap_or_default(),
            });
        } else {
            connection.send(Request::Seek { tick });
        }
        workbench.settle();
        workbench.render(&render_state)
    }

    /// Runs this many ticks, a frame each, and waits for them. The panels are not drawn meanwhile.
    pub fn step(&mut self, ticks: u64) {
        self.app.connection.send(Request::Step { ticks });
        self.wait();
    }

    /// Waits until the game has done all that was asked of it, and a recording has been indexed.
    pub fn wait(&self) {
        loop {
            let status = self.app.connection.status();
            if status.is_settled && !matches!(status.condition, Condition::Verifying { .. }) {
                return;
            }
            std::thread::sleep(POLL_PERIOD);
        }
    }

    /// Lets the game play at its own pace, until the next [`step`](Self::step).
    pub fn play(&mut self) {
        self.app.connection.send(Request::Play);
    }

    /// Sets a knob before the next tick. A value that the knob does not take is passed over.
    pub fn set(&mut self, knob: &str, value: Value) {
        self.app.connection.send(Request::SetKnob {
            name: knob.into(),
            value,
        });
    }

    /// A copy of the capture so far.
    pub fn capture(&self) -> Capture {
        self.app.connection.capture().clone()
    }

    /// The title of every panel that there is.
    pub fn panel_titles() -> Vec<String> {
        PanelId::VARIANTS.iter().map(PanelId::to_string).collect()
    }

    /// Brings a panel to the front.
    ///
    /// # Panics
    /// If `title` is not among the [`panel_titles`](Self::panel_titles).
    pub fn show_panel(&mut self, title: &str) {
        let panel = title.parse().expect("there is no panel of that title");
        self.app.run(Command::ShowPanel(panel));
    }

    /// Selects the frame of this index, as a click in the frame graph does.
    pub fn go_to_frame(&mut self, index: u64) {
        self.app.run(Command::GoToFrame(index));
    }

    /// Selects the frames of these indices, as a drag in the frame graph does.
    pub fn select_frames(&mut self, indices: std::ops::Range<u64>) {
        self.app.run(Command::SelectFrames(indices));
    }

    /// The indices of the frames whose figures the panels show. Those of many frames take a while.
    pub fn frames_on_show(&self) -> std::ops::Range<u64> {
        self.app.state.timeline.figures.frames.range()
    }

    /// Runs one frame of the window: layout and tessellation.
    pub fn run_frame(&mut self) {
        let screen = Rect::from_min_size(Pos2::ZERO, WINDOW_SIZE.into());
        let input = RawInput {
            screen_rect: Some(screen),
            ..RawInput::default()
        };
        let output = self.context.run(input, |_| self.app.run_frame());
        self.primitives = self.context.tessellate(output.shapes, 1.0);

        if let Some(state) = &self.app.state.render_state {
            let mut renderer = state.renderer.write();
            for (id, change) in &output.textures_delta.set {
                renderer.update_texture(&state.device, &state.queue, *id, change);
            }
        }
    }

    /// Runs frames until the target has done all that was asked, and the panels show it.
    fn settle(&mut self) {
        for _ in 0..SETTLING_ROUNDS {
            self.run_frame();
            while self.app.is_working() || !self.app.connection.status().is_settled {
                std::thread::sleep(POLL_PERIOD);
                if self.app.is_working() {
                    self.run_frame();
                }
            }
        }
        self.run_frame();
    }

    /// Renders what the last frame painted, and waits for its pixels.
    fn render(&self, state: &RenderState) -> Result<RgbaImage, GpuError> {
        let [width, height] = WINDOW_SIZE.map(|points| points as u32);
        let screen = ScreenDescriptor {
            size_in_pixels: [width, height],
            pixels_per_point: 1.0,
        };
        let texture = state.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: state.target_format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });

        let mut renderer = state.renderer.write();
        let mut encoder = state.device.create_command_encoder(&Default::default());
        let uploads = renderer.update_buffers(
            &state.device,
            &state.queue,
            &mut encoder,
            &self.primitives,
            &screen,
        );
        let attachment = wgpu::RenderPassColorAttachment {
            view: &texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            },
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        renderer.render(&mut pass.forget_lifetime(), &self.primitives, &screen);
        state
            .queue
            .submit(uploads.into_iter().chain([encoder.finish()]));
        read_pixels(&shared_gpu(state), &texture)
    }
}

fn create_render_state() -> Result<RenderState, GpuError> {
    let instance = wgpu::Instance::new(&wgpu::InstanceDescriptor::from_env_or_default());
    let mut failed_adapters = 0;
    loop {
        let configuration = configuration_without_failed(failed_adapters);
        let state = RenderState::create(
            &configuration,
            &instance,
            None,
            RendererOptions::PREDICTABLE,
        );
        match pollster::block_on(state) {
            Err(WgpuError::RequestDeviceError(_)) => failed_adapters += 1,
            outcome => return outcome.map_err(GpuError::caused_by),
        }
    }
}
