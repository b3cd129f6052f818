//! The inspector's panel among a game's cameras and pointers. It is laid out, but nothing renders it.

use bevy::{
    camera::{RenderTarget, Viewport},
    ecs::entity_disabling::Disabled,
    input::{ButtonState, mouse::MouseButtonInput, touch::TouchPhase},
    log::LogPlugin,
    picking::{
        PickingSystems,
        backend::{HitData, PointerHits},
        pointer::PointerId,
    },
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings, sync_world::SyncWorldPlugin},
    window::{PrimaryWindow, WindowEvent},
    winit::WinitPlugin,
};
use bevy_egui::{EguiContext, EguiGlobalSettings, PrimaryEguiContext, egui};
use bevy_navgraph::prelude::*;

use crate::support::app::ascii_grid;

struct Screen(App);

impl Screen {
    /// Returns its first camera too.
    fn new() -> (Self, Entity) {
        let no_renderer = RenderPlugin {
            render_creation: WgpuSettings {
                backends: None,
                ..default()
            }
            .into(),
            ..default()
        };
        let bevy = DefaultPlugins
            .set(no_renderer)
            .disable::<WinitPlugin>()
            .disable::<LogPlugin>();
        let mut app = App::new();
        // Bevy leaves out `SyncWorldPlugin` with its renderer, and then cannot despawn a camera.
        app.add_plugins((
            bevy,
            SyncWorldPlugin,
            NavGraphPlugin::default(),
            NavInspectorPlugin,
        ))
        .insert_resource(NavGraph::from(ascii_grid("....")));
        app.finish();
        app.cleanup();
        let mut screen = Self(app);
        let camera = screen.add_camera(());
        screen.settle();
        (screen, camera)
    }

    fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    fn add_camera(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn((Camera2d, bundle)).id()
    }

    fn settle(&mut self) {
        (0..4).for_each(|_| self.0.update());
    }

    fn context(&mut self, camera: Entity) -> Option<egui::Context> {
        Some(
            self.world()
                .get_mut::<EguiContext>(camera)?
                .get_mut()
                .clone(),
        )
    }

    /// Where the panel is, if this camera shows it.
    fn panel(&mut self, camera: Entity) -> Option<egui::Rect> {
        self.context(camera)?.memory(|memory| {
            let mut layers = memory.areas().visible_layer_ids().into_iter();
            memory.area_rect(layers.find(|layer| layer.order == egui::Order::Middle)?.id)
        })
    }

    fn send(&mut self, event: impl FnOnce(Entity) -> WindowEvent) {
        let mut windows = self.world().query_filtered::<Entity, With<PrimaryWindow>>();
        let window = windows.single(self.world()).unwrap();
        self.world().write_message(event(window));
        self.settle();
    }

    fn click(&mut self, position: Vec2) {
        self.send(|window| {
            CursorMoved {
                window,
                position,
                delta: None,
            }
            .into()
        });
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let button = MouseButton::Left;
            self.send(|window| {
                MouseButtonInput {
                    button,
                    state,
                    window,
                }
                .into()
            });
        }
    }

    fn tap(&mut self, position: Vec2) {
        for phase in [TouchPhase::Started, TouchPhase::Ended] {
            self.send(|window| {
                TouchInput {
                    phase,
                    position,
                    window,
                    force: None,
                    id: 0,
                }
                .into()
            });
        }
    }
}

#[test]
fn the_panel_outlives_its_camera_with_its_place_and_style() {
    let losses: [fn(EntityWorldMut); 4] = [
        |camera| camera.despawn(),
        |mut camera| camera.get_mut::<Camera>().unwrap().is_active = false,
        |mut camera| _ = camera.insert(Disabled),
        |mut camera| _ = camera.insert(RenderTarget::None { size: UVec2::ONE }),
    ];
    for lose in losses {
        let (mut screen, menu) = Screen::new();
        screen.context(menu).unwrap().set_theme(egui::Theme::Light);
        let place = screen.panel(menu).expect("the panel is shown");
        lose(screen.world().entity_mut(menu));
        screen.settle();

        let level = screen.add_camera(());
        let minimap = screen.add_camera(Camera {
            viewport: Some(Viewport::default()),
            order: 1,
            ..default()
        });
        screen.settle();
        assert_eq!(screen.panel(level), Some(place));
        assert_eq!(screen.context(level).unwrap().theme(), egui::Theme::Light);
        assert_eq!(
            [menu, minimap].map(|camera| screen.panel(camera)),
            [None; 2]
        );
    }
}

#[test]
fn the_games_own_choice_of_camera_stands() {
    let (mut screen, menu) = Screen::new();
    screen.world().despawn(menu);
    let loading = screen.add_camera(());
    screen.settle();
    assert!(screen.panel(loading).is_some());

    let chosen = screen.add_camera(PrimaryEguiContext);
    screen.settle();
    assert!(screen.panel(chosen).is_some() && screen.panel(loading).is_none());

    screen
        .world()
        .resource_mut::<EguiGlobalSettings>()
        .auto_create_primary_context = false;
    screen.world().despawn(chosen);
    screen.settle();
    assert_eq!(screen.panel(loading), None);
}

#[test]
fn only_presses_beside_the_panel_reach_the_game() {
    #[derive(Component, Default)]
    struct Presses(u32);
    let (mut screen, camera) = Screen::new();
    let count = |press: On<Pointer<Press>>, mut all: Query<&mut Presses>| {
        all.get_mut(press.entity).unwrap().0 += 1
    };
    let ground = screen.world().spawn(Presses::default()).observe(count).id();
    let hit_ground = move |pointers: Query<&PointerId>, mut hits: MessageWriter<PointerHits>| {
        for &pointer in pointers {
            let hit = (ground, HitData::new(camera, 1.0, None, None));
            hits.write(PointerHits::new(pointer, vec![hit], 0.0));
        }
    };
    screen
        .0
        .add_systems(PreUpdate, hit_ground.in_set(PickingSystems::Backend));

    let edge = screen.panel(camera).unwrap().left_center();
    let [inside, outside] = [3.0, -30.0].map(|offset| vec2(edge.x + offset, edge.y));
    for press in [Screen::click, Screen::tap] {
        for (position, expected) in [(outside, 1), (inside, 0)] {
            press(&mut screen, position);
            let mut presses = screen.world().get_mut::<Presses>(ground).unwrap();
            assert_eq!(std::mem::take(&mut presses.0), expected, "at {position}");
        }
    }
}
