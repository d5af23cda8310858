//! Carrying out the commands that search the game's past and move about in it.

use super::App;
use crate::debug::{
    Cause, Direction, Field, Found, Past, Place, Query, Search, find, find_from, history_of,
};
use crate::engine::Halt;
use crate::experiment::{Allowance, Job};
use crate::instrument::Cancel;
use crate::target::Request;
use crate::ui::command::{DebugCommand, Sought};
use crate::ui::panel_id::PanelId;
use crate::ui::state::{FollowedField, PlottedHistory};
use crate::ui::workspace::Workspace;

/// More lines than these fields have cannot be told apart.
const MOST_FOLLOWED: usize = 8;

impl App {
    pub(super) fn run_debug_command(&mut self, command: DebugCommand) {
        match command {
            DebugCommand::Search { sought, direction } => self.start_search(sought, direction),
            DebugCommand::CancelSearch => self.state.debugger.search = None,
            DebugCommand::DismissFault => self.state.debugger.fault = None,
            DebugCommand::GoToFound(found) => {
                self.go_to_place(found.place);
                self.show_found(*found);
            }
            DebugCommand::GoToPlace(place) => self.go_to_place(place),
            DebugCommand::Follow {
                field,
                keeps_others,
            } => self.follow_field(field, keeps_others),
            DebugCommand::RefreshHistories => {
                for followed in std::mem::take(&mut self.state.debugger.followed) {
                    self.follow_field(followed.field, true);
                }
            }
            DebugCommand::ClearHistories => self.state.debugger.followed.clear(),
        }
    }

    /// Pauses the game, and starts `work` on its past.
    fn ask_past<T: Send + Sync + 'static>(
        &self,
        work: impl FnOnce(&Past, &Cancel) -> Result<T, Halt> + Send + 'static,
    ) -> Option<Job<T>> {
        let game = self.connection.local_game()?;
        self.connection.send(Request::Pause);
        let coming_past = game.past();
        let unlimited = Allowance::seconds(f64::INFINITY);
        Some(Job::spawn(
            unlimited,
            move |allowance, _| match coming_past.recv() {
                Ok(past) => work(&past, &allowance.cancel),
                Err(_) => Err(Halt::Refused("the game is no longer running".into())),
            },
        ))
    }

    fn start_search(&mut self, sought: Sought, direction: Option<Direction>) {
        let Some(game) = self.connection.local_game() else {
            return;
        };
        let query = match sought {
            Sought::Condition(text) => Query::parse(&text, &game.scenario().kind),
            Sought::Fault => Ok(Query::FAULT),
        };
        let query = match query {
            Ok(query) => query,
            Err(error) => {
                self.state.debugger.answer = Some(Err(error.to_string()));
                return;
            }
        };

        let from = self.place_on_show();
        self.state.debugger.answer = None;
        self.state.debugger.search = self.ask_past(move |past, cancel| {
            let search = match direction {
                Some(direction) => find_from(past, &query, from, direction, cancel),
                None => find(past, &query, cancel),
            };
            search.map_err(|error| Halt::Refused(error.to_string()))
        });
    }

    /// Goes to what a search has found, once it has ended.
    pub(super) fn land_search(&mut self) {
        let debugger = &mut self.state.debugger;
        if !debugger.search.as_ref().is_some_and(Job::is_finished) {
            return;
        }
        match debugger.search.take().and_then(|job| job.latest()) {
            Some(Ok(search)) => {
                if let Some(found) = &search.found {
                    self.go_to_place(found.place);
                    self.show_found(found.clone());
                }
                self.state.debugger.answer = Some(Ok(Search::clone(&search)));
            }
            Some(Err(halt)) => debugger.answer = Some(Err(halt.to_string())),
            None => {}
        }
        self.context.request_repaint();
    }

    /// Says what has been found, and selects its entity.
    pub(super) fn show_found(&mut self, found: Found) {
        self.dock.turn_to(Workspace::Debug, PanelId::Debug);
        if found.field.entity.is_some() {
            self.state.selection.entity = found.field.entity;
            self.dock.reveal(PanelId::Pools);
        } else {
            self.dock.reveal(PanelId::State);
        }
        self.dock.reveal(PanelId::Game);
        self.dock.reveal(PanelId::Debug);
        self.state.debugger.answer = Some(Ok(Search {
            found: Some(found),
            ticks_checked: 0,
            warnings: Vec::new(),
        }));
    }

    fn follow_field(&mut self, field: Field, keeps_others: bool) {
        let wanted = field.clone();
        let work = move |past: &Past, cancel: &Cancel| {
            let history = history_of(past, &wanted, cancel)?;
            if wanted.is_whole_entity() {
                Ok(PlottedHistory::of_path(history))
            } else {
                Ok(history.into())
            }
        };
        let Some(job) = self.ask_past(work) else {
            return;
        };
        let followed = &mut self.state.debugger.followed;
        followed.retain(|other| keeps_others && other.field != field);
        if followed.len() == MOST_FOLLOWED {
            followed.remove(0);
        }
        followed.push(FollowedField { field, job });
        self.dock.reveal(PanelId::History);
    }

    fn go_to_place(&mut self, place: Place) {
        self.select_frame_of(place.tick);
        self.connection.send(Request::SeekPlace(place));
    }

    fn place_on_show(&self) -> Place {
        self.state.target.status.progress.place_on_show()
    }

    pub(super) fn go_to_next_system(&mut self) {
        let system_count = self.state.target.description.systems.len();
        let Place { mut tick, cause } = self.place_on_show();
        let index = match cause {
            Cause::Change => 0,
            Cause::System(index) if index + 1 < system_count => index + 1,
            Cause::System(_) | Cause::Start => {
                tick += 1;
                0
            }
        };
        // A tick that has never run has no input yet.
        if tick > self.state.target.status.progress.reach.end {
            let last_tick = self.state.target.status.progress.reach.end;
            self.connection.send(Request::Seek { tick: last_tick });
            self.connection.send(Request::Step { ticks: 1 });
        }
        let cause = Cause::System(index);
        self.go_to_place(Place { tick, cause });
    }

    pub(super) fn go_to_previous_system(&mut self) {
        let last = self
            .state
            .target
            .description
            .systems
            .len()
            .saturating_sub(1);
        let Place { mut tick, cause } = self.place_on_show();
        let index = match cause {
            Cause::Start => last,
            Cause::System(index) if index > 0 => index - 1,
            Cause::System(_) | Cause::Change => {
                tick = tick.saturating_sub(1);
                last
            }
        };
        let cause = Cause::System(index);
        self.go_to_place(Place { tick, cause });
    }
}
