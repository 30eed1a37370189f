//! Finding cycles.

/// The longest cycle that is returned whole. Of a longer one, the last edges are.
const LONGEST: usize = 100;

#[derive(Clone, Copy)]
enum Visit {
    New,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Cycles in a graph, given each vertex's edges. A cycle lists each of its vertices with the edge that leaves it.
pub(super) fn cycles<'e, E>(edges: &[&'e [E]], target: impl Fn(&E) -> usize) -> Vec<Vec<(usize, &'e E)>> {
    let mut visits = vec![Visit::New; edges.len()];
    let mut cycles = Vec::new();
    // Each vertex of the path, with the number of its edges that have been followed.
    let mut path: Vec<(usize, usize)> = Vec::new();
    for start in 0..edges.len() {
        if matches!(visits[start], Visit::New) {
            visits[start] = Visit::Open(0);
            path.push((start, 0));
        }
        while let Some((vertex, followed)) = path.last_mut() {
            let Some(next) = edges[*vertex].get(*followed).map(&target) else {
                visits[*vertex] = Visit::Done;
                path.pop();
                continue;
            };
            *followed += 1;
            match visits.get(next) {
                Some(Visit::New) => {
                    visits[next] = Visit::Open(path.len());
                    path.push((next, 0));
                }
                Some(&Visit::Open(depth)) => {
                    let ring = &path[depth.max(path.len().saturating_sub(LONGEST))..];
                    cycles
                        .push(ring.iter().map(|&(vertex, followed)| (vertex, &edges[vertex][followed - 1])).collect());
                }
                Some(Visit::Done) | None => {}
            }
        }
    }
    cycles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_rings_and_loops_but_not_diamonds() {
        let edges: [&[usize]; 7] = [&[1, 2], &[3], &[3], &[], &[5], &[4, 0], &[6]];
        assert_eq!(cycles(&edges, |&to| to), [vec![(4, &5), (5, &4)], vec![(6, &6)]]);
    }
}
