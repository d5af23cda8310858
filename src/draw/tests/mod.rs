//! The draw list as data. What it looks like is tested in `render`.

mod path_costs;
