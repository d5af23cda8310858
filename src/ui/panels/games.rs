use std::sync::Arc;

use egui::{TextureHandle, Ui, vec2};
use glam::UVec2;
use image::RgbaImage;

use super::{Home, Panel};
use crate::engine::Halt;
use crate::experiment::{Allowance, Job};
use crate::render::{Compositor, Gpu};
use crate::session::{Catalog, Fork, still};
use crate::ui::{Bench, widgets};

const CARD: egui::Vec2 = vec2(192.0, 144.0);
const POSED_AT_TICK: u64 = 330;

#[derive(Default)]
pub(super) struct Games {
    /// The games themselves pose for their pictures, one after another.
    posing: Option<Job<Vec<Option<Arc<RgbaImage>>>>>,
    textures: Vec<Option<TextureHandle>>,
}

fn pose(catalog: Catalog, gpu: Gpu) -> Job<Vec<Option<Arc<RgbaImage>>>> {
    Job::spawn(Allowance::seconds(60.0), move |allowance, progress| {
        let (mut compositor, mut pictures) = (Compositor::new(gpu), Vec::new());
        for game in catalog.games() {
            let fork = catalog
                .load(game.name)
                .map(Fork::from)
                .map_err(|error| Halt::Refused(error.to_string()));
            let picture = fork.and_then(|fork| {
                still(
                    fork,
                    POSED_AT_TICK,
                    UVec2::new(384, 288),
                    &mut compositor,
                    &allowance.cancel,
                )
            });
            pictures.push(picture.ok().map(|(image, _)| Arc::new(image)));
            progress(pictures.clone());
        }
        Ok(pictures)
    })
}

impl Panel for Games {
    fn title(&self) -> &'static str {
        "Games"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        self.posing = self
            .posing
            .take()
            .or_else(|| Some(pose(bench.catalog.clone(), bench.shared_gpu()?)));
        if let Some(posing) = &self.posing {
            if !posing.is_finished() {
                ui.ctx().request_repaint_after_secs(0.1);
            }
            let pictures = posing.latest().and_then(Result::ok).unwrap_or_default();
            self.textures.extend(
                pictures
                    .iter()
                    .skip(self.textures.len())
                    .map(|picture| picture.as_ref().map(|image| widgets::texture(ui, image))),
            );
        }
        let (catalog, columns) = (
            bench.catalog.clone(),
            ((ui.available_width() / (CARD.x + 12.0)) as usize).max(1),
        );
        for row in catalog
            .games()
            .iter()
            .enumerate()
            .collect::<Vec<_>>()
            .chunks(columns)
        {
            ui.columns(columns, |cells| {
                for (ui, &(index, game)) in cells.iter_mut().zip(row) {
                    let button = match self.textures.get(index).and_then(Option::as_ref) {
                        Some(texture) => egui::Button::image(
                            egui::Image::new((texture.id(), CARD)).corner_radius(4.0),
                        )
                        .frame(false),
                        None => egui::Button::new(game.name).min_size(CARD),
                    };
                    let response = ui
                        .add(button)
                        .on_hover_cursor(egui::CursorIcon::PointingHand);
                    response.widget_info(|| {
                        egui::WidgetInfo::labeled(
                            egui::WidgetType::Button,
                            true,
                            format!("play {}", game.name),
                        )
                    });
                    if response.clicked() {
                        bench.open(game.name);
                    }
                    ui.strong(game.name);
                    ui.vertical(|ui| widgets::note(ui, game.about));
                    ui.add_space(6.0);
                }
            });
        }
    }
}
