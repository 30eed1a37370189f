//! Finding cycles.

#[derive(Clone, Copy)]
enum Progress {
    New,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Visits cycles in a graph, given each vertex's edges. A cycle lists each of its vertices with the edge that leaves it.
pub(super) fn cycles<'e, E>(edges: &[&'e [E]], target: impl Fn(&E) -> usize, mut visit: impl FnMut(&[(usize, &'e E)])) {
    let mut visits = vec![Progress::New; edges.len()];
    // Each open vertex with the edges that it has left, and the edges that lead from one to the next.
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        if matches!(visits[start], Progress::New) {
            visits[start] = Progress::Open(0);
            open.push((start, edges[start].iter()));
        }
        while let Some((vertex, left)) = open.last_mut() {
            let Some(edge) = left.next() else {
                visits[*vertex] = Progress::Done;
                open.pop();
                path.pop();
                continue;
            };
            path.push((*vertex, edge));
            let next = target(edge);
            match visits.get(next) {
                Some(Progress::New) => {
                    visits[next] = Progress::Open(open.len());
                    open.push((next, edges[next].iter()));
                    continue;
                }
                Some(&Progress::Open(depth)) => visit(&path[depth..]),
                Some(Progress::Done) | None => {}
            }
            path.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_rings_and_loops_but_not_diamonds() {
        let edges: [&[usize]; 7] = [&[1, 2], &[3], &[3], &[], &[5], &[4, 0], &[6]];
        let mut found = Vec::new();
        cycles(&edges, |&to| to, |cycle| found.push(cycle.to_vec()));
        assert_eq!(found, [vec![(4, &5), (5, &4)], vec![(6, &6)]]);
    }
}
