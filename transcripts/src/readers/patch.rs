//! The patches that `apply_patch` takes, from `*** Begin Patch` to `*** End Patch`.

use super::writing::Writing;

pub(super) const START: &str = "*** Begin Patch";

pub(super) fn writings(patch: &str) -> Vec<Writing> {
    let mut writings = Vec::new();
    let mut current: Option<Writing> = None;
    for line in patch.lines() {
        let Some(heading) = line.strip_prefix("*** ") else {
            if let Some(writing) = &mut current {
                writing.push_diff_line(line);
            }
            continue;
        };
        match heading
            .trim_end()
            .split_once(": ")
            .unwrap_or((heading.trim_end(), ""))
        {
            ("Add File", path) => writings.extend(current.replace(Writing::whole(path, ""))),
            ("Update File", path) => {
                writings.extend(current.replace(Writing::replacement(path, "", "")));
            }
            ("Move to", path) => {
                if let Some(writing) = &mut current {
                    path.clone_into(&mut writing.path);
                }
            }
            ("End of File", _) => {}
            _ => writings.extend(current.take()),
        }
    }
    writings.extend(current);
    writings
}
