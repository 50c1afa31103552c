//! Both presets against the installed `git blame`.

use git_rework_lib::Preset;
use proptest::prelude::*;
use serde_json::json;
use testkit::Repo;

use crate::Rows;
use crate::graphs::{Model, Step, step};

/// Few enough lines that they repeat, so that alignment and look-alikes matter.
const VOCABULARY: [&str; 7] = [
    "}",
    "",
    "    return Err(Error::NotFound);",
    "let total = price * quantity;",
    "if ready {",
    "log(\"a long and quite distinctive line of text here\");",
    "x += 1",
];

/// The commit that blame gives for each line.
fn blame(repo: &mut Repo, arguments: &[&str]) -> Vec<String> {
    let printed = repo.git(&[&["blame", "-l", "-s", "--root"], arguments].concat());
    printed
        .lines()
        .map(|line| line.trim_start_matches('^')[..39].to_owned())
        .collect()
}

proptest! {
    #![proptest_config(crate::seeded(20))]

    #[test]
    fn the_published_preset_agrees_with_reverse_blame(
        splices in prop::collection::vec((0..2usize, 0..99usize, 0..4usize, prop::collection::vec((0..7usize, 0..2usize), 0..7)), 3..9),
    ) {
        let mut repo = Repo::default();
        let mut files = [vec!["first".to_owned()], vec!["second".to_owned()]];
        let mut commits = Vec::new();
        for (day, (file, start, length, words)) in (0..).zip(splices) {
            let start = 1 + start % files[file].len();
            let new = words.iter().map(|&(word, indent)| "\t".repeat(indent) + VOCABULARY[word]);
            let end = files[file].len().min(start + length);
            let removed: Vec<_> = files[file].splice(start..end, new).collect();
            files[1 - file].extend(removed.into_iter().filter(|_| day % 3 == 0));
            commits.push(repo.commit(day, "Edit").file("0.rs", &files[0]).file("1.rs", &files[1]).done());
        }
        let end = repo.idle(20);
        repo.idle(60);
        let rows = Rows::at(&repo.path(), |options| options.preset = Preset::Published);
        for commit in &commits {
            let (mut added, mut lost) = (0, [0, 0]);
            for path in ["0.rs", "1.rs"] {
                let patch = repo.git(&["show", "--format=", "-U0", commit, "--", path]);
                let sides = patch.lines().filter_map(|line| line.strip_prefix("@@ ")?.split(' ').nth(1)).filter(|side| !side.ends_with(",0"));
                let spans: Vec<_> = sides.map(|side| side[1..].split_once(',').unwrap_or((&side[1..], "1"))).map(|(start, count)| format!("-L{start},+{count}")).collect();
                for (index, flags) in [&[][..], &["-w", "-M", "-C"]].into_iter().enumerate().filter(|_| !spans.is_empty()) {
                    let range = format!("{commit}..{end}");
                    let spans: Vec<_> = spans.iter().map(String::as_str).collect();
                    let holders = blame(&mut repo, &[&["--reverse"], flags, &spans, &[&range, "--", path]].concat());
                    added += index * holders.len();
                    lost[index] += holders.iter().filter(|holder| !end.starts_with(*holder)).count();
                }
            }
            rows.has(commit, if added == 0 { json!({"status": "no-lines"}) } else { json!({"added": added, "lost_exact": lost[0], "lost": lost[1]}) });
        }
    }

    #[test]
    fn kept_lines_are_those_that_blame_gives_the_commit(steps in prop::collection::vec(step(), 1..20)) {
        let mut repo = Repo::default();
        let mut model = Model::start(&mut repo);
        for step in steps {
            if let Step::Commit { edits, .. } = step {
                model.play(&mut repo, &Step::Commit { branch: 0, edits });
            }
        }
        repo.idle(60);
        let paths = repo.git(&["ls-tree", "-r", "--name-only", "main", "src"]);
        let owners: Vec<_> = paths.lines().flat_map(|path| blame(&mut repo, &["-w", "-M", "-C", "main", "--", path])).collect();
        for row in Rows::of(&mut repo).0.iter().filter(|row| row["status"] == "measured") {
            let blamed = owners.iter().filter(|owner| row["commit"].as_str().unwrap().starts_with(*owner)).count() as u64;
            prop_assert_eq!(row["added"].as_u64().unwrap() - row["lost"].as_u64().unwrap(), blamed);
        }
    }
}
