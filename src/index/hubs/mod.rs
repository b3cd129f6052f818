//! Hub labels, built by pruned landmark labelling (Akiba, Iwata and Yoshida, 2013).
//!
//! Each node lists a few *hubs* with its distance to each, chosen so that any two nodes share one
//! that lies on a cheapest path between them. A query is then a join of two short lists.

mod growing;
mod labelling;
mod labels;
mod ranking;

pub(crate) use labels::{Entrance, HubLabels};
pub(super) use labels::{HubDistances, OutOfRange};
