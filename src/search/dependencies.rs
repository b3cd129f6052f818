//! The order in which to get things that need other things.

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

enum Progress {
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
pub fn dependency_order<T, I>(
    goal: T,
    mut needs: impl FnMut(&T) -> I,
) -> Result<Vec<T>, DependencyCycle<T>>
where
    T: Clone + Eq + Hash,
    I: IntoIterator<Item = T>,
{
    let mut open_list_kind = Vec::new();
    let mut progress = FxHashMap::from_iter([(goal.clone(), Progress::Waiting(0))]);
    // A stack of our own, since a long chain would overflow the call stack.
    let mut chain = vec![(needs(&goal).into_iter(), goal)];
    while let Some((mut unmet, thing)) = chain.pop() {
        let Some(need) = unmet.next() else {
            progress.insert(thing.clone(), Progress::Ordered);
            open_list_kind.push(thing);
            continue;
        };
        chain.push((unmet, thing));
        match progress.get(&need) {
            Some(Progress::Ordered) => {}
            Some(&Progress::Waiting(depth)) => {
                let members = chain.drain(depth..).map(|(_, member)| member).collect();
                return Err(DependencyCycle { members });
            }
            None => {
                progress.insert(need.clone(), Progress::Waiting(chain.len()));
                chain.push((needs(&need).into_iter(), need));
            }
        }
    }
    Ok(open_list_kind)
}
