//! Hub labels (pruned labelling: Akiba, Iwata and Yoshida, 2013).
//!
//! Each node lists a few *hubs* with its distance to each, chosen so that any two nodes share one
//! that lies on a cheapest route between them. A query is then a join of two short lists.

mod labelling;
mod labels;
mod network;
mod ranking;

pub(crate) use labels::{Entrance, HubDistances, HubLabels, Meeting};
pub(crate) use network::{Adjacency, Network};
