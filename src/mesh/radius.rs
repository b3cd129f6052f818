//! The classes that radii are rounded up to.

/// The radii of one power of ten, in hundredths. They are round numbers, so that a body of such a size
/// fits any gap that is as wide as itself, and at most 12% apart.
const STEPS: [u16; 32] = [
    100, 110, 120, 125, 140, 150, 160, 175, 180, 200, 220, 240, 250, 275, 300, 320, 350, 375, 400,
    425, 450, 500, 550, 600, 640, 700, 750, 800, 850, 900, 950, 1000,
];

/// The last step is the first of the next power.
const PER_DECADE: usize = STEPS.len() - 1;
const LEAST_RADIUS: f64 = 1e-9;
const DECADES: usize = 22;

/// A radius is rounded up by at most this factor.
pub(super) const MAX_ROUNDING: f32 = 1.12;

/// Class 0 is that of a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RadiusClass(pub u16);

/// The radius of every class. The last is wider than any mesh.
static RADII: [f32; DECADES * PER_DECADE + 1] = {
    let mut radii = [0.0; DECADES * PER_DECADE + 1];
    let (mut class, mut decade) = (0, LEAST_RADIUS / 100.0);
    while class + 1 < radii.len() {
        radii[class + 1] = (decade * STEPS[class % PER_DECADE] as f64) as f32;
        class += 1;
        if class % PER_DECADE == 0 {
            decade *= 10.0;
        }
    }
    radii
};

impl RadiusClass {
    #[inline]
    pub fn of(radius: f32) -> Self {
        if radius == 0.0 {
            return Self(0);
        }
        let class = RADII.partition_point(|&each| each < radius);
        Self(class.min(RADII.len() - 1) as u16)
    }

    #[inline]
    pub fn radius(self) -> f32 {
        RADII[usize::from(self.0)]
    }
}
