//! A view's lines as few, long paths.
//!
//! Runs of probes become segments, which are joined where they share an end in space. Along an axis, many edges lie on each
//! other, and a circle folds onto itself. So paths are then laid down in turn, the boldest and longest first, and each
//! loses what runs along one before it.

use foldhash::HashMap;
use glam::{Vec2, Vec3};

use super::Lines;
use super::spans::Span;
use crate::sort;

/// In pixels. A shorter path is a sliver that peeps out at a corner, and a shorter overlap is a crossing.
const SHORTEST: f32 = 3.0;
const SHORTEST_OVERLAP: f32 = 10.0;

/// The boldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::render) enum Stroke {
    Visible,
    Tangent,
    Hidden,
}

pub(in crate::render) struct Path {
    pub stroke: Stroke,
    pub instance: u32,
    /// In pixels. A loop ends with its first.
    pub points: Vec<Vec2>,
}

/// Its ends are the bits of their pixels and inverse depths.
type Segment = (Stroke, u32, [[u32; 3]; 2]);

impl Lines {
    /// All tiles must have been probed.
    pub fn paths(&self) -> Vec<Path> {
        let lines = self.bins.iter().flat_map(|bins| bins.spans.chunk_by(|_, next| !next.is_first));
        let mut segments =
            Vec::from_iter(lines.flat_map(segments_of).filter(|it| self.shows_hidden || it.0 != Stroke::Hidden));
        segments.sort_unstable();
        segments.dedup();
        let mut chains = Vec::from_iter(joined(&segments).into_iter().map(|path| (length(&path.points), path)));
        sort::by(&mut chains, |a, b| a.1.stroke.cmp(&b.1.stroke).then(b.0.total_cmp(&a.0)));
        let mut paper = Paper::new(self.grid.size());
        let parts =
            |(_, path): (f32, Path)| paper.lay(&path.points).into_iter().map(move |points| Path { points, ..path });
        chains.into_iter().flat_map(parts).collect()
    }
}

fn segments_of(line: &[Span]) -> Vec<Segment> {
    let (of, mut segments) = (line[0].line, Vec::new());
    let [from, to] = [line[0].ends[0], line[line.len() - 1].ends[1]];
    let shows = Vec::from_iter(line.iter().flat_map(|span| {
        let visible = span.visible();
        (0..span.probes).map(move |probe| visible >> probe & 1 == 1)
    }));
    let point = |probe: usize| (from.lerp(to, probe as f32 / shows.len() as f32) + 0.0).to_array().map(f32::to_bits);
    let mut start = 0;
    for run in shows.chunk_by(PartialEq::eq).filter(|_| from.truncate().distance(to.truncate()) > 0.01) {
        let (a, b) = (point(start), point(start + run.len()));
        let stroke = if !run[0] {
            Stroke::Hidden
        } else if of.is_tangent {
            Stroke::Tangent
        } else {
            Stroke::Visible
        };
        segments.extend((run[0] || !of.is_tangent).then_some((stroke, of.instance, [a.min(b), a.max(b)])));
        start += run.len();
    }
    segments
}

/// At a junction, a path goes on as straight as it can.
fn joined(segments: &[Segment]) -> Vec<Path> {
    /// Of the segments at a point, no more are weighed, as the apex of a cone has any number.
    const MOST_CHOICES: usize = 8;
    let pixel = |end: [u32; 3]| Vec3::from(end.map(f32::from_bits)).truncate();
    let (mut at_end, mut is_used) = (HashMap::<_, Vec<usize>>::default(), vec![false; segments.len()]);
    for (nth, &(stroke, instance, ends)) in segments.iter().enumerate() {
        ends.into_iter().for_each(|end| at_end.entry((stroke, instance, end)).or_default().push(nth));
    }
    let mut paths = Vec::new();
    for (nth, &(stroke, instance, ends)) in segments.iter().enumerate() {
        if std::mem::replace(&mut is_used[nth], true) {
            continue;
        }
        let mut chain = ends.to_vec();
        for _ in 0..2 {
            while let [.., before, last] = chain[..]
                && let Some(meeting) = at_end.get_mut(&(stroke, instance, last))
            {
                let other_end = |next: usize| segments[next].2[usize::from(segments[next].2[0] == last)];
                let onward = |&next: &usize| {
                    (pixel(other_end(next)) - pixel(last)).normalize_or_zero().dot(pixel(last) - pixel(before))
                };
                while meeting.pop_if(|next| is_used[*next]).is_some() {}
                let free = meeting.iter().rev().take(MOST_CHOICES).copied().filter(|&next| !is_used[next]);
                let Some(next) = free.max_by(|a, b| onward(a).total_cmp(&onward(b))) else { break };
                is_used[next] = true;
                chain.push(other_end(next));
            }
            chain.reverse();
        }
        paths.push(Path { stroke, instance, points: chain.into_iter().map(pixel).collect() });
    }
    paths
}

fn length(points: &[Vec2]) -> f32 {
    points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// The pixels that paths have been laid through.
struct Paper {
    is_marked: Vec<bool>,
    size: [usize; 2],
}

impl Paper {
    fn new(size: [u32; 2]) -> Self {
        let size = size.map(|side| side as usize + 2);
        Self { is_marked: vec![false; size[0] * size[1]], size }
    }

    fn place(&self, point: Vec2) -> usize {
        let [column, row] = [0, 1].map(|axis| (point[axis] as usize).min(self.size[axis] - 3) + 1);
        row * self.size[0] + column
    }

    /// Gives the parts of a path that are new.
    fn lay(&mut self, points: &[Vec2]) -> Vec<Vec<Vec2>> {
        let steps = points.windows(2).flat_map(|ends| {
            let count = ends[0].distance(ends[1]) as u32 + 1;
            (1..=count).map(move |step| (ends[0].lerp(ends[1], step as f32 / count as f32), step == count))
        });
        // Each is a point, whether it is a corner, how far along it lies, and whether it is on a path already.
        let (mut samples, mut marked, mut way) = (Vec::<(Vec2, bool, f32, bool)>::new(), 0, 0.0);
        for (point, is_corner) in [(points[0], true)].into_iter().chain(steps) {
            way += samples.last().map_or(0.0, |last| last.0.distance(point));
            while let Some(&(behind, ..)) = samples.get(marked).filter(|sample| sample.2 < way - 2.0 * SHORTEST) {
                let place = self.place(behind);
                (self.is_marked[place], marked) = (true, marked + 1);
            }
            let is_near = |row: usize| {
                self.is_marked[self.place(point) + row * self.size[0] - self.size[0] - 1..][..3].contains(&true)
            };
            samples.push((point, is_corner, way, (0..3).any(is_near)));
        }
        for &(point, ..) in &samples[marked..] {
            let place = self.place(point);
            self.is_marked[place] = true;
        }

        let (mut parts, mut start) = (vec![Vec::new()], 0);
        for run in samples.chunk_by(|a, b| a.3 == b.3) {
            let is_overlap =
                run[0].3 && (run.len() == samples.len() || run[run.len() - 1].2 - run[0].2 >= SHORTEST_OVERLAP);
            // A part reaches to the middle of the line that it runs into.
            let kept = &samples[start..(start + if is_overlap { 2 } else { run.len() }).min(start + run.len())];
            parts.last_mut().expect("it begins with one").extend(kept.iter().map(|sample| (sample.0, sample.1)));
            if is_overlap {
                parts.push(run[run.len().saturating_sub(2)..].iter().map(|sample| (sample.0, sample.1)).collect());
            }
            start += run.len();
        }
        parts.iter().map(|part| corners(part)).filter(|points| length(points) >= SHORTEST).collect()
    }
}

/// The ends of some samples, and those of their corners that lie off the straight way.
fn corners(samples: &[(Vec2, bool)]) -> Vec<Vec2> {
    let is_kept = |&(nth, sample): &(usize, &(Vec2, bool))| sample.1 || nth == 0 || nth + 1 == samples.len();
    let mut points = Vec::<Vec2>::new();
    for (_, &(point, _)) in samples.iter().enumerate().filter(is_kept) {
        if let [.., before, last] = points[..]
            && (last - before).perp_dot(point - before).abs() <= 0.01 * point.distance(before)
            && (last - before).dot(point - last) >= 0.0
        {
            points.pop();
        }
        points.push(point);
    }
    points
}
