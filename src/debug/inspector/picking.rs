//! Keeping presses on the panel from Bevy's picking.

use bevy::{
    camera::RenderTarget,
    picking::{
        backend::{HitData, PointerHits},
        pointer::{PointerId, PointerLocation},
    },
    prelude::*,
    window::PrimaryWindow,
};
use bevy_egui::{EguiContext, EguiContextSettings, EguiPickingOrder, PrimaryEguiContext, egui};

/// `bevy_egui` stops only a pointer that was over a window on the frame before, which a finger never is.
pub(super) fn catch_pointers(
    pointers: Query<(&PointerId, &PointerLocation)>,
    context: Single<
        (
            Entity,
            &mut EguiContext,
            &EguiContextSettings,
            &Camera,
            &RenderTarget,
        ),
        With<PrimaryEguiContext>,
    >,
    primary_window: Query<Entity, With<PrimaryWindow>>,
    order: Res<EguiPickingOrder>,
    mut hits: MessageWriter<PointerHits>,
) {
    let (entity, mut context, settings, camera, target) = context.into_inner();
    let context = context.get_mut();
    for (&pointer, location) in pointers.iter().filter(|_| settings.capture_pointer_input) {
        let layer = (location.location())
            .filter(|location| location.is_in_viewport(camera, target, &primary_window))
            .map(|location| location.position / context.zoom_factor())
            .and_then(|point| context.layer_id_at(egui::pos2(point.x, point.y)));
        if layer.is_some_and(|layer| layer.order != egui::Order::Background) {
            let hit = (entity, HitData::new(entity, 0.0, None, None));
            hits.write(PointerHits::new(
                pointer,
                vec![hit],
                camera.order as f32 + **order,
            ));
        }
    }
}
