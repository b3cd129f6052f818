//! Prints what the selected agent's search did, whenever its settings are new.

use bevy::prelude::*;
use bevy_navgraph::{debug::NavInspector, prelude::*};

pub fn plugin(app: &mut App) {
    app.add_observer(report);
}

fn report(
    found: On<PathFound>,
    paths: Query<(&PathRequest, &NavPath)>,
    inspector: Res<NavInspector>,
    settings: Res<NavSettings>,
    mut reported: Local<Option<SearchSettings>>,
) {
    if inspector.selected == Some(found.entity)
        && let Ok((request, path)) = paths.get(found.entity)
    {
        let search = request.search.unwrap_or(settings.search);
        if *reported != Some(search) {
            *reported = Some(search);
            println!(
                "{:?} at weight {:.2} expanded {} nodes for a path that costs {:.1}",
                search.algorithm,
                search.weight,
                path.nodes_expanded(),
                path.cost(),
            );
        }
    }
}
