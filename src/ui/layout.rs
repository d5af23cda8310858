//! Where the panels are docked.

use egui::Ui;
use egui_dock::{DockArea, DockState, Node, NodeIndex, Surface, SurfaceIndex, TabViewer, Tree};

use super::Bench;
use super::panels::{self, Home, Panel};

/// With a game, and with a trace alone.
const STORAGE_KEYS: [&str; 2] = ["layout", "trace layout"];

pub(super) struct Dock {
    /// Tabs go by their panels' titles.
    pub state: DockState<String>,
    /// The layout that is not in use.
    other: DockState<String>,
    has_game: bool,
    panels: Vec<Box<dyn Panel>>,
}

struct Viewer<'a> {
    panels: &'a mut [Box<dyn Panel>],
    bench: &'a mut Bench,
}

impl Dock {
    /// The saved layout, or the default where there is none that can be used.
    pub fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        let panels = panels::all();
        let is_known = |(_, title): (_, &String)| panels.iter().any(|panel| panel.title() == title);
        let [state, other] = STORAGE_KEYS.map(|key| {
            eframe::get_value::<DockState<String>>(storage?, key)
                .filter(|saved| is_sound(saved) && saved.iter_all_tabs().all(is_known))
        });
        Self {
            state: state.unwrap_or_else(|| default_layout(&panels)),
            other: other.unwrap_or_else(trace_layout),
            has_game: true,
            panels,
        }
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(
            storage,
            STORAGE_KEYS[usize::from(!self.has_game)],
            &self.state,
        );
        eframe::set_value(
            storage,
            STORAGE_KEYS[usize::from(self.has_game)],
            &self.other,
        );
    }

    /// A trace has a layout of its own, without the panels that need a game.
    pub fn suit(&mut self, has_game: bool) {
        if std::mem::replace(&mut self.has_game, has_game) != has_game {
            std::mem::swap(&mut self.state, &mut self.other);
        }
    }

    pub fn menu(&mut self, ui: &mut Ui) {
        for title in self
            .panels
            .iter()
            .map(|panel| panel.title())
            .collect::<Vec<_>>()
        {
            let place = self.state.find_tab(&title.to_owned());
            if ui.checkbox(&mut place.is_some(), title).changed() {
                match place {
                    Some(place) => drop(self.state.remove_tab(place)),
                    None => self.reveal(title),
                }
            }
        }
    }

    pub fn reset(&mut self) {
        self.state = if self.has_game {
            default_layout(&self.panels)
        } else {
            trace_layout()
        };
    }

    /// Brings a panel to the front. A closed one reopens beside its usual neighbours.
    pub fn reveal(&mut self, title: &str) {
        if let Some(place) = self.state.find_tab(&title.to_owned()) {
            return self.state.set_active_tab(place);
        }
        let home = self
            .panels
            .iter()
            .find(|panel| panel.title() == title)
            .map(|panel| panel.home());
        let mut neighbours = self
            .panels
            .iter()
            .filter(|panel| Some(panel.home()) == home);
        match neighbours.find_map(|panel| self.state.find_tab(&panel.title().to_owned())) {
            Some((surface, node, _)) => self.state[surface][node].append_tab(title.into()),
            None if self.state.main_surface().num_tabs() == 0 => {
                self.state.push_to_first_leaf(title.into())
            }
            None => {
                let window = self.state.add_window(vec![title.into()]);
                self.state
                    .get_window_state_mut(window)
                    .map(|window| window.set_size(egui::vec2(520.0, 400.0)));
            }
        }
    }

    pub fn show(&mut self, context: &egui::Context, bench: &mut Bench) {
        // egui_dock divides by the room that it has.
        if context.available_rect().size().min_elem() < 100.0 {
            return;
        }
        let mut style = egui_dock::Style::from_egui(&context.style());
        style.separator.extra = 60.0;
        // Two floating windows' scroll bars would share an id. The wheel still scrolls the tabs.
        style.tab_bar.show_scroll_bar_on_overflow = false;
        DockArea::new(&mut self.state)
            .style(style)
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .show_close_buttons(false)
            .show(
                context,
                &mut Viewer {
                    panels: &mut self.panels,
                    bench,
                },
            );
    }
}

/// egui_dock takes the shape of its trees on trust.
fn is_sound(state: &DockState<String>) -> bool {
    let is_sound_tree = |tree: &Tree<String>| {
        let is_there = |index: NodeIndex| index.0 < tree.len() && !tree[index].is_empty();
        tree.iter()
            .zip((0..).map(NodeIndex))
            .all(|(node, index)| match node {
                Node::Empty => true,
                _ if index
                    .parent()
                    .is_some_and(|parent| !tree[parent].is_parent()) =>
                {
                    false
                }
                Node::Leaf(leaf) => leaf.active.0 < leaf.tabs.len(),
                Node::Vertical(split) | Node::Horizontal(split) => {
                    (0.0..=1.0).contains(&split.fraction)
                        && is_there(index.left())
                        && is_there(index.right())
                }
            })
    };
    matches!(state.get_surface(SurfaceIndex::main()), Some(Surface::Main(tree)) if tree.num_tabs() > 0)
        && state
            .iter_surfaces()
            .filter_map(Surface::node_tree)
            .all(is_sound_tree)
}

fn default_layout(panels: &[Box<dyn Panel>]) -> DockState<String> {
    let tabs = |home: Home| {
        panels
            .iter()
            .filter(|panel| panel.home() == home && panel.starts_open())
            .map(|panel| panel.title().to_owned())
            .collect()
    };
    let mut state = DockState::new(tabs(Home::Middle));
    let tree = state.main_surface_mut();
    let [rest, _] = tree.split_left(NodeIndex::root(), 0.235, tabs(Home::Left));
    let [top, bottom] = tree.split_below(rest, 0.645, tabs(Home::BottomLeft));
    tree.split_right(top, 0.65, tabs(Home::Right));
    tree.split_right(bottom, 0.4, tabs(Home::BottomRight));
    state
}

fn trace_layout() -> DockState<String> {
    let tabs = |titles: &[&str]| titles.iter().map(|&title| title.to_owned()).collect();
    let mut state = DockState::new(tabs(&["Frames", "Histogram", "Counters"]));
    let tree = state.main_surface_mut();
    let [top, bottom] = tree.split_below(NodeIndex::root(), 0.42, tabs(&["Flame graph", "Diff"]));
    tree.split_left(top, 0.3, tabs(&["Capture", "Monitor", "Games"]));
    let [_, systems] = tree.split_left(bottom, 0.48, tabs(&["Systems"]));
    tree.split_below(systems, 0.6, tabs(&["Spikes"]));
    state
}

impl TabViewer for Viewer<'_> {
    type Tab = String;

    fn title(&mut self, title: &mut String) -> egui::WidgetText {
        title.as_str().into()
    }

    fn on_tab_button(&mut self, title: &mut String, response: &egui::Response) {
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("{title} tab"))
        });
    }

    fn ui(&mut self, ui: &mut Ui, title: &mut String) {
        // Plots and tables cannot lay themselves out in no room at all.
        if let Some(panel) = self
            .panels
            .iter_mut()
            .find(|panel| panel.title() == title)
            .filter(|_| ui.available_size().min_elem() >= 24.0)
        {
            panel.ui(ui, self.bench);
        }
    }

    fn scroll_bars(&self, title: &String) -> [bool; 2] {
        [
            false,
            self.panels
                .iter()
                .any(|panel| panel.title() == title && panel.scrolls()),
        ]
    }
}
