//! Where the panels are docked.

use egui::Ui;
use egui_dock::{DockArea, DockState, Node, NodeIndex, Surface, SurfaceIndex, TabViewer, Tree};

use super::context::ViewerContext;
use super::panel_id::PanelId;
use super::panels::{Home, Panels, declare};
use strum::VariantArray;

const GAME_LAYOUT_KEY: &str = "layout";
const TRACE_LAYOUT_KEY: &str = "trace layout";
/// egui_dock divides by the room that it has, so with less than this it is not shown.
const SMALLEST_DOCK: f32 = 100.0;
/// Plots and tables cannot lay themselves out in less room than this.
const SMALLEST_PANEL: f32 = 24.0;
const FLOATING_SIZE: egui::Vec2 = egui::vec2(520.0, 400.0);

type Layout = DockState<PanelId>;

pub(super) struct Dock {
    game_layout: Layout,
    /// A trace has a layout of its own, without the panels that need a game.
    trace_layout: Layout,
    has_game: bool,
    pub(super) panels: Panels,
}

impl Dock {
    /// The saved layouts, or the default where there is none that can be used.
    pub(super) fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        let saved = |key| eframe::get_value::<Layout>(storage?, key).filter(is_sound);
        Self {
            game_layout: saved(GAME_LAYOUT_KEY).unwrap_or_else(default_game_layout),
            trace_layout: saved(TRACE_LAYOUT_KEY).unwrap_or_else(default_trace_layout),
            has_game: true,
            panels: Panels::default(),
        }
    }

    pub(super) fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, GAME_LAYOUT_KEY, &self.game_layout);
        eframe::set_value(storage, TRACE_LAYOUT_KEY, &self.trace_layout);
    }

    pub(super) fn use_layout_for(&mut self, has_game: bool) {
        self.has_game = has_game;
    }

    pub(super) fn layout(&self) -> &Layout {
        if self.has_game {
            &self.game_layout
        } else {
            &self.trace_layout
        }
    }

    pub(super) fn layout_mut(&mut self) -> &mut Layout {
        if self.has_game {
            &mut self.game_layout
        } else {
            &mut self.trace_layout
        }
    }

    pub(super) fn is_open(&self, panel: PanelId) -> bool {
        self.layout().find_tab(&panel).is_some()
    }

    pub(super) fn reset(&mut self) {
        let default = if self.has_game {
            default_game_layout()
        } else {
            default_trace_layout()
        };
        *self.layout_mut() = default;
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

        let layout = if self.has_game {
            &mut self.game_layout
        } else {
            &mut self.trace_layout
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

fn default_game_layout() -> Layout {
    let tabs = |home| {
        panels_at(home)
            .filter(|&panel| declare(panel).starts_open)
            .collect()
    };
    let mut layout = DockState::new(tabs(Home::Middle));
    let tree = layout.main_surface_mut();
    let [rest, _] = tree.split_left(NodeIndex::root(), 0.235, tabs(Home::Left));
    let [top, bottom] = tree.split_below(rest, 0.645, tabs(Home::BottomLeft));
    tree.split_right(top, 0.65, tabs(Home::Right));
    tree.split_right(bottom, 0.4, tabs(Home::BottomRight));
    layout
}

fn default_trace_layout() -> Layout {
    use PanelId::{
        Capture, Counters, Diff, FlameGraph, Frames, Functions, Games, Histogram, Monitor, Source,
        Timeline,
    };
    let mut layout = DockState::new(vec![Frames, Histogram, Counters]);
    let tree = layout.main_surface_mut();
    let [top, bottom] = tree.split_below(
        NodeIndex::root(),
        0.42,
        vec![FlameGraph, Timeline, Functions, Diff],
    );
    tree.split_left(top, 0.3, vec![Capture, Monitor, Games]);
    let [_, systems] = tree.split_left(bottom, 0.48, vec![PanelId::Systems, Source]);
    tree.split_below(systems, 0.6, vec![PanelId::Spikes]);
    layout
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
