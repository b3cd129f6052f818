//! Direct queries on Amsterdam's streets get the published results.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::data::Streets;

#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn amsterdams_queries_get_the_published_cost() {
    let Streets { graph, queries } = Streets::amsterdam();
    assert_eq!((graph.len(), queries.len()), (68_213, 200));
    let nav = NavGraph::from(graph);
    for (index, (start, goal, expected)) in queries.into_iter().enumerate() {
        if index == 100 {
            nav.prepare();
        }
        let result = nav.find_path(start, goal, &default());
        let expected = expected.ok_or(PathError::Unreachable);
        let walked = result.map(|path| {
            assert_eq!(Ok(path.cost()), expected);
            let edges = path.waypoints().zip(path.waypoints().skip(1));
            edges
                .map(|(from, to)| nav.waypoints().unwrap().edge_cost(from, to).unwrap())
                .sum()
        });
        assert_eq!(walked, expected, "from {start} to {goal}");
    }
}
