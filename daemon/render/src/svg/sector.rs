//! Where a frame lies in a radial picture.

use std::f64::consts::{PI, TAU};

/// Angles go clockwise from the top, and lengths are in pixels.
pub(super) struct Sector {
    pub centre: [f64; 2],
    pub angles: [f64; 2],
    pub radii: [f64; 2],
}

impl Sector {
    /// Its outline, as the data of a path. Each arc is drawn in halves, since one arc cannot be a whole circle.
    pub fn path(&self) -> String {
        let ([start, end], [inner, outer]) = (self.angles, self.radii);
        let at = |radius, angle| {
            let [x, y] = self.point(radius, angle);
            format!("{x:.2} {y:.2}")
        };
        let arc = |radius, sweep: u8, to| {
            [start.midpoint(end), to]
                .map(|angle| format!("A{radius:.2} {radius:.2} 0 0 {sweep} {}", at(radius, angle)))
                .concat()
        };
        let join = if end - start < TAU - 1e-9 { 'L' } else { 'M' };
        format!(
            "M{}{}{join}{}{}Z",
            at(outer, start),
            arc(outer, 1, end),
            at(inner, end),
            arc(inner, 0, start)
        )
    }

    /// The transform of a centred label and the room for it: along the ring or across it, and never upside down.
    /// `None` if text of this `height` fits neither way.
    pub fn label(&self, height: f64) -> Option<(String, f64)> {
        let ([start, end], [inner, outer]) = (self.angles, self.radii);
        let is_whole = end - start >= TAU - 1e-9;
        let (angle, radius) = match is_whole {
            true => (0.0, if inner == 0.0 { 0.0 } else { inner.midpoint(outer) }),
            false => (start.midpoint(end), inner.midpoint(outer)),
        };
        // A straight label along the ring ends where it would leave the ring.
        let chord = 2.0 * (outer * outer - (radius + height / 4.0).powi(2)).max(0.0).sqrt();
        let (along, across) =
            (if is_whole { chord } else { chord.min((end - start) * radius) }, outer - inner);
        let turn =
            (angle + if along >= across { 0.0 } else { PI / 2.0 } + PI / 2.0).rem_euclid(PI) - PI / 2.0;
        let [x, y] = self.point(radius, angle);
        let transform = format!("translate({x:.2} {y:.2}) rotate({:.1})", turn.to_degrees());
        (along.min(across) >= height).then_some((transform, along.max(across)))
    }

    fn point(&self, radius: f64, angle: f64) -> [f64; 2] {
        [self.centre[0] + radius * angle.sin(), self.centre[1] - radius * angle.cos()]
    }
}
