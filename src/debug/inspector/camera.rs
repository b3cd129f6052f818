//! Keeping the panel on a camera that is seen. `bevy_egui` picks the game's first one, and never another.

use bevy::{camera::RenderTarget, ecs::entity_disabling::Disabled, prelude::*};
use bevy_egui::{EguiContext, EguiGlobalSettings, PrimaryEguiContext, egui};

/// Marks a context that was put on its camera here, and not by the game.
#[derive(Component)]
pub(super) struct StandIn;

fn is_on_screen(camera: &Camera, target: &RenderTarget) -> bool {
    camera.is_active && matches!(target, RenderTarget::Window(_))
}

/// A game that switches off `auto_create_primary_context` chooses the camera itself.
pub(super) fn keep_on_screen(
    settings: Res<EguiGlobalSettings>,
    mut holders: Query<
        (Entity, &mut EguiContext, Has<StandIn>),
        (With<PrimaryEguiContext>, Allow<Disabled>),
    >,
    cameras: Query<(Entity, &Camera, &RenderTarget, Has<EguiContext>)>,
    mut last: Local<Option<egui::Context>>,
    mut commands: Commands,
) {
    let mut take_from = |holder| {
        let mut holder = commands.entity(holder);
        holder
            .try_remove::<StandIn>()
            .remove_with_requires::<PrimaryEguiContext>();
    };
    // `bevy_egui` panics at a second primary context, and the game may bring its own at any time.
    if holders.iter().count() > 1 {
        let stand_ins = holders.iter().filter(|&(.., is_stand_in)| is_stand_in);
        return stand_ins.for_each(|(holder, ..)| take_from(holder));
    }
    let holder = holders.single_mut().ok().map(|(holder, mut context, _)| {
        *last = Some(context.get_mut().clone());
        holder
    });
    let is_seen = |holder| {
        cameras
            .get(holder)
            .is_ok_and(|(_, camera, target, _)| is_on_screen(camera, target))
    };
    if !settings.auto_create_primary_context || holder.is_some_and(is_seen) {
        return;
    }
    // The widest view, so not a minimap's. Of those the last to be drawn, so that nothing covers the panel.
    let best = (cameras.iter())
        .filter(|&(_, camera, target, has_context)| is_on_screen(camera, target) && !has_context)
        .max_by_key(|(_, camera, ..)| (camera.viewport.is_none(), camera.order));
    if let Some((camera, ..)) = best {
        holder.into_iter().for_each(take_from);
        let context = last.as_ref().map(successor).unwrap_or_default();
        commands
            .entity(camera)
            .try_insert((context, PrimaryEguiContext, StandIn));
    }
}

/// A context with the same style, fonts and windows. The old one cannot serve: its textures belong to its camera.
fn successor(old: &egui::Context) -> EguiContext {
    let mut new = EguiContext::default();
    if old.cumulative_pass_nr() > 0 {
        let context = new.get_mut();
        context.memory_mut(|memory| *memory = old.memory(Clone::clone));
        context.set_fonts(old.fonts(|fonts| fonts.definitions().clone()));
    }
    new
}
