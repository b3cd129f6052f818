//! What designers mean by the names of their layers, classes and values.

/// What a name says about the things that bear it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Drawn to say where walls are, so it decides over layers that only show them.
    Collision,
    /// Said to block.
    Solid,
    /// A wall, or only the picture of one.
    Wall,
    /// Not to be walked on, even on a layer of ground.
    Hazard,
    /// All that can be walked on, so that its edge is a wall.
    Floor,
    /// One kind of ground.
    Ground,
    /// Said not to block.
    Passable,
    /// Drawn over the characters.
    Overhead,
    /// Overhead in a top-down game, but the solid part of a platformer.
    Foreground,
    /// Decoration, or a game's own markers.
    Art,
}

const COLLISION: &str = "collision collider collide collidable colliding colision collission";
const SOLID: &str = "solid blocked blocker blocking impassable impassible";
const WALL: &str = "wall obstacle";
const HAZARD: &str = "water lava acid river lake sea ocean pit hole chasm abyss void gap cliff mountain \
    rock boulder tree bush fence spike fire hazard block barrier border pillar crate door gate building house";
const WALKABLE: &str = "walk walkable passable navigable navmesh";
const FLOOR: &str = "floor flooring";
const GROUND: &str = "ground land grass road path street pavement sidewalk trail bridge sand mud snow \
    carpet rug stair ladder walkway open empty air";
const SENSOR: &str = "trigger sensor";
const ABOVE: &str = "above over";
const OVERHEAD: &str = "overhead overhang roof rooftop ceiling canopy canopies treetop";
const FOREGROUND: &str = "foreground fg";
const ART: &str = "art shadow shade shading deco decor decoration decorative decal detail ornament overlay \
    background backdrop bg lighting lamp torch torches painting poster banner";
const MARKER: &str = "spawn spawner item pickup loot shop coin";
const NEGATION: &str = "no non not un without";
/// These mean nothing, but help to part a name such as `collisionmap`.
const FILLER: &str = "layer map tile grid mask object player box top";

const VOCABULARY: [&str; 15] = [
    COLLISION, SOLID, WALL, HAZARD, WALKABLE, FLOOR, GROUND, SENSOR, ABOVE, OVERHEAD, FOREGROUND,
    ART, MARKER, NEGATION, FILLER,
];

/// No two words of the vocabulary together are longer.
const MAX_COMPOUND: usize = 24;

impl Role {
    /// Whatever the name's case, plurals and separators.
    pub fn of(name: &str) -> Option<Self> {
        if name.is_empty() {
            return None;
        }
        let words = words_of(name);
        let has = |list: &str| words.iter().any(|word| is_listed(word, list));
        let is_ground = has(WALKABLE) || has(FLOOR) || has(GROUND);
        let is_list = has("and") || name.contains(['&', '+']);
        if has(NEGATION) {
            return match has(COLLISION) || has(SOLID) || has(WALL) {
                true => Some(Self::Passable),
                false => has(WALKABLE).then_some(Self::Solid),
            };
        }
        // The first that applies: "Roof collisions" block, and "Wall shadows" do not.
        let roles = [
            (has(SENSOR), Some(Self::Passable)),
            (has(COLLISION), Some(Self::Collision)),
            (has(SOLID), Some(Self::Solid)),
            (has(WALL) && is_list, (!is_ground).then_some(Self::Wall)),
            (
                has(OVERHEAD) || has(ABOVE) && !is_ground,
                Some(Self::Overhead),
            ),
            (has(ART), Some(Self::Art)),
            (has(WALL), Some(Self::Wall)),
            (has(FOREGROUND), Some(Self::Foreground)),
            (has(WALKABLE) || has(FLOOR), Some(Self::Floor)),
            (is_ground, Some(Self::Ground)),
            (has(HAZARD), Some(Self::Hazard)),
            (has(MARKER), Some(Self::Art)),
        ];
        roles.into_iter().find(|&(applies, _)| applies)?.1
    }

    pub fn is_wall(self) -> bool {
        matches!(self, Self::Collision | Self::Solid | Self::Wall)
    }
}

/// In lower case. A run of letters counts both whole and in parts, so that `wALLS`, `WallTops` and
/// `walltops` each mention a wall.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = format!("{name} ");
    let letters: Vec<_> = name.chars().collect();
    for (index, &letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && letters[index - 1].is_lowercase();
        let leads_lower = letters.get(index + 1).is_some_and(|it| it.is_lowercase());
        if letter.is_uppercase() && (follows_lower || leads_lower) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let is_known = |word: &str| VOCABULARY.iter().any(|list| is_listed(word, list));
    let mut words = Vec::new();
    for word in (spaced.to_lowercase()).split(|letter: char| !letter.is_alphabetic()) {
        let mut halves = (2..word.len()).filter_map(|at| word.split_at_checked(at));
        let is_compound = word.len() <= MAX_COMPOUND && !is_known(word);
        match is_compound.then(|| halves.find(|(head, tail)| is_known(head) && is_known(tail))) {
            Some(Some((head, tail))) => words.extend([head.into(), tail.into()]),
            _ => words.push(word.into()),
        }
    }
    words
}

fn is_listed(word: &str, list: &str) -> bool {
    let singular = word.strip_suffix('s');
    (list.split(' ')).any(|listed| word == listed || singular == Some(listed))
}

/// How many cells a layer that is named for walls shares with those named for collision.
#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    pub wall: usize,
    pub collision: usize,
    pub shared: usize,
}

impl Overlap {
    /// Whether the wall layer is only a picture. A crate whose collider strays on to a long wall must
    /// not take that wall away.
    pub fn shows_art(self) -> bool {
        self.shared > 0 && (self.shared * 10 >= self.wall || self.shared * 2 > self.collision)
    }
}
