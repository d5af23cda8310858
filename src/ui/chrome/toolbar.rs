//! The menus along the top of the window.

use egui::Ui;
use parking_lot::Mutex;
use strum::VariantArray;

use super::transport::show_play_options;
use crate::format::printable;
use crate::target::Capability;
use crate::ui::action::Group;
use crate::ui::command::{Command, FileCommand, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::dock::Dock;
use crate::ui::panel_id::PanelId;
use crate::ui::saving::{Session, Sessions};
use crate::ui::theme;
use crate::ui::widgets::{action_buttons, name_button};
use crate::ui::workspace::Workspace;

pub(in crate::ui) fn show_toolbar(
    context: &egui::Context,
    viewer: ViewerContext<'_>,
    dock: &Dock,
    sessions: &Mutex<Sessions>,
) {
    egui::TopBottomPanel::top("toolbar").show(context, |ui| {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                let set_aside = sessions.lock().set_aside();
                file_menu(ui, viewer, set_aside);
            });
            ui.menu_button("View", |ui| view_menu(ui, viewer, dock));
            ui.menu_button("Presets", |ui| presets_menu(ui, viewer));
            ui.menu_button("Sound", |ui| sound_menu(ui, viewer));
            ui.menu_button("Help", |ui| action_buttons(ui, viewer, Group::Help));
            ui.separator();
            workspace_buttons(ui, viewer, dock.workspace);
            if viewer.target.can(Capability::Engine) {
                ui.separator();
                show_play_options(ui, viewer);
            }
            if viewer.is_recording {
                ui.colored_label(theme::BAD, "⏺ recording");
            }
            if viewer.builds.stage.is_under_way() {
                ui.colored_label(theme::FAIR, "building…");
            }
        });
    });
}

fn workspace_buttons(ui: &mut Ui, viewer: ViewerContext<'_>, present: Workspace) {
    ui.spacing_mut().button_padding.x = theme::GAP;
    for &workspace in Workspace::VARIANTS {
        if !workspace.suits(&viewer.target) {
            continue;
        }
        let button = ui.selectable_label(workspace == present, workspace.to_string());
        name_button(&button, || format!("{workspace} workspace"));
        if button.on_hover_text(workspace.purpose()).clicked() {
            viewer.send(Command::UseWorkspace(workspace));
        }
    }
}

fn file_menu(ui: &mut Ui, viewer: ViewerContext<'_>, set_aside: Vec<Session>) {
    action_buttons(ui, viewer, Group::Open);
    let recent_files = &viewer.preferences.recent_files;
    ui.add_enabled_ui(!recent_files.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for file in recent_files {
                if ui.button(printable(file)).clicked() {
                    viewer.send(FileCommand::Open(file.clone()));
                }
            }
        });
    });

    ui.separator();
    action_buttons(ui, viewer, Group::Save);
    if !set_aside.is_empty() {
        ui.menu_button("Save an earlier session", |ui| {
            for session in set_aside {
                if ui.button(session.describe()).clicked() {
                    viewer.send(FileCommand::SaveSetAside(session));
                }
            }
        });
    }

    ui.separator();
    action_buttons(ui, viewer, Group::Export);
    ui.separator();
    action_buttons(ui, viewer, Group::Building);
    action_buttons(ui, viewer, Group::Quit);
}

fn view_menu(ui: &mut Ui, viewer: ViewerContext<'_>, dock: &Dock) {
    for &panel in PanelId::VARIANTS {
        let mut is_open = dock.is_open(panel);
        if ui.checkbox(&mut is_open, panel.to_string()).changed() {
            viewer.send(if is_open {
                Command::ShowPanel(panel)
            } else {
                Command::ClosePanel(panel)
            });
        }
    }
    ui.separator();
    action_buttons(ui, viewer, Group::View);
    ui.separator();
    egui::global_theme_preference_buttons(ui);
}

fn presets_menu(ui: &mut Ui, viewer: ViewerContext<'_>) {
    for name in viewer.catalog.preset_names() {
        let button = ui.button(name).on_hover_ui(|ui| {
            if let Ok(preset) = viewer.catalog.load(name) {
                ui.label(preset.description);
            }
        });
        if button.clicked() {
            viewer.send(FileCommand::Open(name.into()));
        }
    }
}

fn sound_menu(ui: &mut Ui, viewer: ViewerContext<'_>) {
    action_buttons(ui, viewer, Group::Sound);
    let mut volume = viewer.preferences.volume;
    if ui
        .add(egui::Slider::new(&mut volume, 0.0..=1.0).text("volume"))
        .changed()
    {
        viewer.send(Preference::Volume(volume));
    }
}
