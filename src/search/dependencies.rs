//! Topological sorting: the order in which to get things that need other things.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use thiserror::Error;

/// Things that cannot be ordered, because they need one another.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("these depend on one another in a circle: {members:?}")]
#[non_exhaustive]
pub struct DependencyCycle<T> {
    /// Each needs the next, and the last needs the first.
    pub members: Vec<T>,
}

enum Visit {
    /// At this depth in the chain of things that are waiting for their needs.
    Waiting(usize),
    Ordered,
}

/// Everything that `goal` depends on, each once and after all that it needs, and then `goal` itself.
///
/// `needs` gives a thing's direct prerequisites, and must lead to finitely many.
///
/// ```
/// use bevy_navgraph::search::dependency_order;
///
/// let order = dependency_order("sword", |&item| match item {
///     "sword" => vec!["iron", "forge"],
///     "iron" => vec!["ore", "forge"],
///     _ => vec![],
/// });
/// assert_eq!(order, Ok(vec!["ore", "forge", "iron", "sword"]));
/// ```
#[doc(alias("topological_sort", "toposort"))]
pub fn dependency_order<T, I>(
    goal: T,
    mut needs: impl FnMut(&T) -> I,
) -> Result<Vec<T>, DependencyCycle<T>>
where
    T: Clone + Eq + Hash,
    I: IntoIterator<Item = T>,
{
    let mut order = Vec::new();
    let mut visits = FxHashMap::from_iter([(goal.clone(), Visit::Waiting(0))]);
    // A stack of our own, since a long chain would overflow the call stack.
    let mut chain = vec![(needs(&goal).into_iter(), goal)];
    while let Some((mut unmet, item)) = chain.pop() {
        let Some(need) = unmet.next() else {
            visits.insert(item.clone(), Visit::Ordered);
            order.push(item);
            continue;
        };
        chain.push((unmet, item));
        match visits.get(&need) {
            Some(Visit::Ordered) => {}
            Some(&Visit::Waiting(depth)) => {
                let members = chain.drain(depth..).map(|(_, member)| member).collect();
                return Err(DependencyCycle { members });
            }
            None => {
                visits.insert(need.clone(), Visit::Waiting(chain.len()));
                chain.push((needs(&need).into_iter(), need));
            }
        }
    }
    Ok(order)
}
