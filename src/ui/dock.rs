//! Where the panels are docked.

use std::collections::HashMap;

use egui::Ui;
use egui_dock::{DockArea, Node, NodeIndex, Surface, SurfaceIndex, TabViewer, Tree};
use strum::VariantArray;

use super::context::ViewerContext;
use super::panel_id::PanelId;
use super::panels::{Home, Panels, declare};
use super::state::TargetState;
use super::workspace::{Layout, Workspace};

const WORKSPACE_KEY: &str = "workspace";
/// egui_dock divides by the room that it has, so with less than this it is not shown.
const SMALLEST_DOCK: f32 = 100.0;
/// Plots and tables cannot lay themselves out in less room than this.
const SMALLEST_PANEL: f32 = 24.0;
const FLOATING_SIZE: egui::Vec2 = egui::vec2(520.0, 400.0);

pub(super) struct Dock {
    pub(super) workspace: Workspace,
    /// Every workspace has one.
    layouts: HashMap<Workspace, Layout>,
    pub(super) panels: Panels,
}

impl Dock {
    /// The saved layouts, or the default where there is none that can be used.
    pub(super) fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        let mut layouts = HashMap::new();
        for &workspace in Workspace::VARIANTS {
            let saved = storage.and_then(|storage| eframe::get_value(storage, &key_of(workspace)));
            let layout = saved
                .filter(is_sound)
                .unwrap_or_else(|| workspace.default_layout());
            layouts.insert(workspace, layout);
        }
        let workspace = storage.and_then(|storage| eframe::get_value(storage, WORKSPACE_KEY));
        Self {
            workspace: workspace.unwrap_or_default(),
            layouts,
            panels: Panels::default(),
        }
    }

    pub(super) fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, WORKSPACE_KEY, &self.workspace);
        for (&workspace, layout) in &self.layouts {
            eframe::set_value(storage, &key_of(workspace), layout);
        }
    }

    /// Changes to a workspace that suits a new target, unless the present one does. A linked program
    /// always starts in its own.
    pub(super) fn suit(&mut self, target: &TargetState) {
        let preferred = [Workspace::Linked, self.workspace];
        let mut candidates = preferred.iter().chain(Workspace::VARIANTS);
        if let Some(&workspace) = candidates.find(|workspace| workspace.suits(target)) {
            self.workspace = workspace;
        }
    }

    /// Changes to `workspace` for a job that needs `panel`, unless that is open here already.
    pub(super) fn turn_to(&mut self, workspace: Workspace, panel: PanelId) {
        if !self.is_open(panel) {
            self.workspace = workspace;
        }
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.layouts[&self.workspace]
    }

    pub(super) fn layout_mut(&mut self) -> &mut Layout {
        self.layouts
            .get_mut(&self.workspace)
            .expect("every workspace has a layout")
    }

    pub(super) fn is_open(&self, panel: PanelId) -> bool {
        self.layout().find_tab(&panel).is_some()
    }

    pub(super) fn reset(&mut self) {
        self.layouts
            .insert(self.workspace, self.workspace.default_layout());
    }

    pub(super) fn close(&mut self, panel: PanelId) {
        let layout = self.layout_mut();
        if let Some(place) = layout.find_tab(&panel) {
            layout.remove_tab(place);
        }
    }

    /// Brings a panel to the front. A closed one reopens beside its usual neighbours.
    pub(super) fn reveal(&mut self, panel: PanelId) {
        let layout = self.layout_mut();
        if let Some(place) = layout.find_tab(&panel) {
            layout.set_active_tab(place);
            return;
        }
        let mut neighbours = panels_at(declare(panel).home);
        if let Some((surface, node, _)) =
            neighbours.find_map(|neighbour| layout.find_tab(&neighbour))
        {
            layout[surface][node].append_tab(panel);
        } else if layout.main_surface().num_tabs() == 0 {
            layout.push_to_first_leaf(panel);
        } else {
            let window = layout.add_window(vec![panel]);
            if let Some(window) = layout.get_window_state_mut(window) {
                window.set_size(FLOATING_SIZE);
            }
        }
    }

    pub(super) fn show(&mut self, context: &egui::Context, viewer: ViewerContext<'_>) {
        if context.available_rect().size().min_elem() < SMALLEST_DOCK {
            return;
        }
        let mut style = egui_dock::Style::from_egui(&context.style());
        style.separator.extra = 60.0;
        // Two floating windows' scroll bars would share an id. The wheel still scrolls the tabs.
        style.tab_bar.show_scroll_bar_on_overflow = false;

        let Some(layout) = self.layouts.get_mut(&self.workspace) else {
            return;
        };
        DockArea::new(layout)
            .style(style)
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .show_close_buttons(false)
            .show(
                context,
                &mut Tabs {
                    panels: &mut self.panels,
                    viewer,
                },
            );
    }
}

fn key_of(workspace: Workspace) -> String {
    format!("{workspace} layout")
}

fn panels_at(home: Home) -> impl Iterator<Item = PanelId> {
    PanelId::VARIANTS
        .iter()
        .copied()
        .filter(move |&panel| declare(panel).home == home)
}

/// Whether a saved layout can be used. egui_dock takes the shape of its trees on trust.
fn is_sound(layout: &Layout) -> bool {
    let Some(Surface::Main(main)) = layout.get_surface(SurfaceIndex::main()) else {
        return false;
    };
    let mut trees = layout.iter_surfaces().filter_map(Surface::node_tree);
    main.num_tabs() > 0 && trees.all(is_sound_tree)
}

fn is_sound_tree(tree: &Tree<PanelId>) -> bool {
    (0..tree.len()).all(|index| is_sound_node(tree, NodeIndex(index)))
}

fn is_sound_node(tree: &Tree<PanelId>, index: NodeIndex) -> bool {
    let exists = |index: NodeIndex| index.0 < tree.len() && !tree[index].is_empty();
    let is_orphan = index
        .parent()
        .is_some_and(|parent| !tree[parent].is_parent());
    match &tree[index] {
        Node::Empty => true,
        _ if is_orphan => false,
        Node::Leaf(leaf) => leaf.active.0 < leaf.tabs.len(),
        Node::Vertical(split) | Node::Horizontal(split) => {
            (0.0..=1.0).contains(&split.fraction) && exists(index.left()) && exists(index.right())
        }
    }
}

/// Shows the panels for egui_dock.
struct Tabs<'a> {
    panels: &'a mut Panels,
    viewer: ViewerContext<'a>,
}

impl TabViewer for Tabs<'_> {
    type Tab = PanelId;

    fn title(&mut self, panel: &mut PanelId) -> egui::WidgetText {
        panel.to_string().into()
    }

    fn on_tab_button(&mut self, panel: &mut PanelId, response: &egui::Response) {
        super::widgets::name_button(response, || format!("{panel} tab"));
    }

    fn ui(&mut self, ui: &mut Ui, panel: &mut PanelId) {
        if ui.available_size().min_elem() >= SMALLEST_PANEL {
            self.panels.show(*panel, ui, self.viewer);
        }
    }

    fn scroll_bars(&self, panel: &PanelId) -> [bool; 2] {
        [false, declare(*panel).scrolls]
    }
}
