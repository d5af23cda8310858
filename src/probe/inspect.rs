//! The probe's calls that show a program's state and picture to a linked workbench.
//!
//! Make them outside the game's scopes, so that their time is not charged to the game.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::linked::Link;
use super::table::{EditableItems, Items};
use super::{Channel, Logger, Picture, Probe, Table};
use crate::spatial::Aabb;

impl Probe {
    #[inline]
    fn link_mut(&mut self) -> Option<&mut Link> {
        self.collector.as_mut()?.link.as_mut()
    }

    /// The link, if this frame's tables are read.
    #[inline]
    fn reading_link(&mut self) -> Option<&mut Link> {
        self.link_mut().filter(|link| link.wants_tables())
    }

    /// Shows a value in the inspectors. It is serialised only while it is on show.
    #[inline]
    pub fn show(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        self.show_all(name, [value]);
    }

    /// Shows a collection as a table, such as `&enemies` or `map.values()`. Only the rows that are
    /// on show are serialised.
    #[inline]
    pub fn show_all<I>(&mut self, name: &str, items: I)
    where
        I: IntoIterator<Item: Serialize, IntoIter: ExactSizeIterator + Clone>,
    {
        self.show_table(name, &mut Items(items.into_iter()));
    }

    /// Shows a value, and makes the changes that the user has made to it. A change goes through
    /// serde both ways, so a field that serde skips goes back to its default.
    #[inline]
    pub fn edit<T: Serialize + DeserializeOwned>(&mut self, name: &str, value: &mut T) {
        self.edit_all(name, std::slice::from_mut(value));
    }

    /// As [`edit`](Self::edit), for each of `items`.
    #[inline]
    pub fn edit_all<T: Serialize + DeserializeOwned>(&mut self, name: &str, items: &mut [T]) {
        self.show_table(name, &mut EditableItems(items));
    }

    /// Shows any [`Table`], and makes the user's changes to it if it is editable.
    #[inline]
    pub fn show_table(&mut self, name: &str, table: &mut impl Table) {
        if let Some(link) = self.reading_link() {
            link.show(name, table);
        }
    }

    /// Gives the bounds of the rows of the table `name`, so that a click in the picture selects one.
    /// Each comes with its row's key, as from `enemies.iter().map(Enemy::bounds).enumerate()`.
    #[inline]
    pub fn locate<B: Into<Aabb>>(
        &mut self,
        name: &str,
        places: impl IntoIterator<Item = (usize, B)>,
    ) {
        if let Some(link) = self.reading_link() {
            let places = places.into_iter();
            link.locate(name, places.map(|(key, bounds)| (key, bounds.into())));
        }
    }

    /// The channel of debug shapes of this name, if the user has switched it on and this frame is
    /// shown. Its first use declares it.
    #[inline]
    pub fn channel(&mut self, name: &str) -> Option<Channel<'_>> {
        self.link_mut()?.channel(name)
    }

    /// A logger for the Log panel, if the program is linked.
    pub fn logger(&self) -> Option<Logger> {
        Some(self.collector.as_ref()?.link.as_ref()?.logger())
    }

    /// Says whether the workbench wants this frame's picture, and how many pixels wide and high it
    /// would show it. A larger picture is shrunk, off the game's thread.
    #[inline]
    pub fn wants_picture(&mut self) -> Option<[u32; 2]> {
        Some(self.link_mut()?.ask_for_picture()?.into())
    }

    /// Hands over the picture that was [wanted](Self::wants_picture). It may come a few frames
    /// later, as from a GPU, and is still shown with the boxes of its own frame.
    pub fn picture(&mut self, picture: Picture) {
        if let Some(link) = self.link_mut() {
            link.take_picture(picture);
        }
    }

    /// Tells the user of a linked workbench what is wrong, as an engine's plugin may need to.
    pub fn warn(&mut self, text: impl std::fmt::Display) {
        if let Some(link) = self.link_mut() {
            link.tell(text.to_string());
        }
    }
}
