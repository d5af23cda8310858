//! A card for each game, with a picture that the game itself poses for.

use std::sync::Arc;

use egui::{TextureHandle, Ui, vec2};
use glam::UVec2;
use image::RgbaImage;

use super::Panel;
use crate::engine::GameKind;
use crate::experiment::{Allowance, Job};
use crate::instrument::Cancel;
use crate::render::{Compositor, Gpu};
use crate::session::{Catalog, picture_at};
use crate::ui::command::FileCommand;
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{name_button, note, texture};

const CARD_SIZE: egui::Vec2 = vec2(192.0, 144.0);
const CARD_GAP: f32 = 12.0;
const PICTURE_SIZE_PX: UVec2 = UVec2::new(384, 288);
const POSED_AT_TICK: u64 = 330;

/// For each game so far, its picture unless that could not be made.
type Portraits = Vec<Option<Arc<RgbaImage>>>;

#[derive(Default)]
pub(super) struct GamesPanel {
    posing: Option<Job<Portraits>>,
    /// In the order of the catalog's games.
    textures: Vec<Option<TextureHandle>>,
}

impl Panel for GamesPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        self.update_textures(ui, viewer);
        let games = viewer.catalog.games();
        let columns = ((ui.available_width() / (CARD_SIZE.x + CARD_GAP)) as usize).max(1);
        for (row, games) in games.chunks(columns).enumerate() {
            ui.columns(columns, |cells| {
                for (column, game) in games.iter().enumerate() {
                    let picture = self
                        .textures
                        .get(row * columns + column)
                        .and_then(Option::as_ref);
                    card(&mut cells[column], viewer, game, picture);
                }
            });
        }
    }
}

impl GamesPanel {
    fn update_textures(&mut self, ui: &Ui, viewer: ViewerContext<'_>) {
        if self.posing.is_none() {
            self.posing = viewer
                .gpu()
                .map(|gpu| pose_all(viewer.catalog.clone(), gpu));
        }
        let Some(posing) = &self.posing else { return };
        if !posing.is_finished() {
            ui.ctx().request_repaint_after_secs(0.1);
        }
        let Some(Ok(portraits)) = posing.latest() else {
            return;
        };
        for portrait in portraits.iter().skip(self.textures.len()) {
            self.textures
                .push(portrait.as_ref().map(|image| texture(ui, image)));
        }
    }
}

/// Takes the games' pictures one after another, on another thread.
fn pose_all(catalog: Catalog, gpu: Gpu) -> Job<Portraits> {
    Job::spawn(Allowance::seconds(60.0), move |allowance, progress| {
        let mut compositor = Compositor::new(gpu);
        let mut portraits = Portraits::new();
        for game in catalog.games() {
            portraits.push(pose(
                &catalog,
                game.name,
                &mut compositor,
                &allowance.cancel,
            ));
            progress(portraits.clone());
        }
        Ok(portraits)
    })
}

fn pose(
    catalog: &Catalog,
    game: &str,
    compositor: &mut Compositor,
    cancel: &Cancel,
) -> Option<Arc<RgbaImage>> {
    let scenario = catalog.load(game).ok()?;
    let (image, _) = picture_at(
        scenario.into(),
        POSED_AT_TICK,
        PICTURE_SIZE_PX,
        compositor,
        cancel,
    )
    .ok()?;
    Some(Arc::new(image))
}

fn card(ui: &mut Ui, viewer: ViewerContext<'_>, game: &GameKind, picture: Option<&TextureHandle>) {
    let button = match picture {
        Some(picture) => {
            egui::Button::image(egui::Image::new((picture.id(), CARD_SIZE)).corner_radius(4.0))
                .frame(false)
        }
        None => egui::Button::new(game.name).min_size(CARD_SIZE),
    };
    let response = ui
        .add(button)
        .on_hover_cursor(egui::CursorIcon::PointingHand);
    name_button(&response, || format!("play {}", game.name));
    if response.clicked() {
        viewer.send(FileCommand::Open(game.name.into()));
    }
    ui.strong(game.name);
    ui.vertical(|ui| note(ui, game.about));
    ui.add_space(crate::ui::theme::GAP);
}
