//! Full disks, pipes, locked folders and killed runs.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use testkit::{Repo, isolated};

use crate::histories::fixed_once;
use crate::{PROGRAM, Run, items, rework, says};

/// The conventional id of a user who owns nothing.
const NOBODY: u32 = 65_534;

#[test]
fn a_failed_write_keeps_the_earlier_file() {
    let (mut repo, ..) = fixed_once();
    let folder = repo.home().join("out");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("page.html"), "earlier").unwrap();
    // No file may grow past one block, as on a disk that is nearly full.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" --no-cache -o ../out/page.html"#;
    isolated("sh", repo.home())
        .args(["-c", script, PROGRAM])
        .current_dir(repo.path())
        .fails(1, "cannot write ../out/page.html");
    assert_eq!(
        fs::read_to_string(folder.join("page.html")).unwrap(),
        "earlier"
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_pipe_and_an_open_file_are_written_as_they_are() {
    let (mut repo, ..) = fixed_once();
    let expected = rework(&mut repo, "commits").text();
    assert_eq!(rework(&mut repo, "commits -o /dev/stdout").text(), expected);

    let log = repo.home().join("log");
    let stdout = File::create(&log).unwrap();
    let inode = stdout.metadata().unwrap().ino();
    rework(&mut repo, "commits -o /dev/stdout")
        .stdout(stdout)
        .text();
    assert_eq!(fs::read_to_string(&log).unwrap(), expected);
    assert_eq!(fs::metadata(&log).unwrap().ino(), inode);

    let pipe = repo.home().join("pipe");
    isolated("mkfifo", repo.home()).arg(&pipe).text();
    let mut writer = rework(&mut repo, "commits -o ../pipe").spawn().unwrap();
    assert_eq!(fs::read_to_string(&pipe).unwrap(), expected);
    assert!(writer.wait().unwrap().success());
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
}

#[test]
fn a_damaged_checkout_in_a_folder_is_a_doubt() {
    let (mut repo, ..) = fixed_once();
    repo.clone_as("all/sound", &[]);
    let headless = repo.clone_as("all/headless.git", &["--bare"]);
    fs::remove_file(headless.join("HEAD")).unwrap();
    fs::create_dir(repo.home().join("all/moved")).unwrap();
    symlink("gone", repo.home().join("all/moved/.git")).unwrap();

    let (_, warnings) = rework(&mut repo, "../all --strict").exits(1);
    says(&warnings, "headless.git: left out");
    says(&warnings, "moved: left out");
    says(&warnings, "--strict found 2 doubts");
}

#[test]
fn a_checkout_that_may_not_be_read_is_a_doubt() {
    let (mut repo, ..) = fixed_once();
    repo.clone_as("all/open", &[]);
    // One cannot be entered, and the other cannot be listed.
    let locked = [("all/locked", 0o000), ("all/team", 0o100)];
    repo.clone_as("all/locked", &[]);
    repo.clone_as("all/team/pay", &[]);
    let home = repo.home().to_owned();
    let mut command = isolated(PROGRAM, &home);
    // Permissions do not bind root.
    if fs::metadata(&home).unwrap().uid() == 0 {
        let program = home.join("git-rework");
        isolated("cp", &home).arg(PROGRAM).arg(&program).text();
        isolated("chown", &home)
            .args(["-R", &NOBODY.to_string(), "."])
            .text();
        command = isolated(program, &home);
        command.uid(NOBODY).gid(NOBODY);
    }
    for (folder, mode) in locked {
        fs::set_permissions(home.join(folder), Permissions::from_mode(mode)).unwrap();
    }
    let (report, warnings) = command.args(["all", "--format=json", "--strict"]).exits(1);
    for (folder, _) in locked {
        fs::set_permissions(home.join(folder), Permissions::from_mode(0o700)).unwrap();
        says(
            &warnings,
            &format!("cannot read {folder}: Permission denied"),
        );
    }
    says(&warnings, "--strict found 2 doubts");
    says(&report, r#""name": "open""#);
}

/// Makes the server stop in its first reply, tell the pipe `stalled`, and wait for `resume`.
fn stall_first_fetch(repo: &Repo) {
    let hook = r#"cd "$HOME"
        if mkdir once 2>/dev/null; then echo >stalled; read -r _ <resume; fi
        cd "$OLDPWD" && exec "$@""#;
    fs::write(repo.home().join("stall.sh"), hook).unwrap();
    isolated("mkfifo", repo.home())
        .args(["stalled", "resume"])
        .text();
    isolated("git", repo.home())
        .args([
            "config",
            "--global",
            "uploadpack.packObjectsHook",
            r#"sh "$HOME/stall.sh""#,
        ])
        .text();
}

#[test]
fn the_git_of_a_killed_run_cannot_spoil_later_runs() {
    let (mut repo, ..) = fixed_once();
    let command = format!("commits --format jsonl {}", repo.url());
    stall_first_fetch(&repo);
    let mut killed = rework(&mut repo, &command)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    fs::read(repo.home().join("stalled")).unwrap();
    killed.kill().unwrap();
    killed.wait().unwrap();
    let clones = |repo: &mut Repo| rework(repo, "cache --format json").json()["clones"].take();
    let abandoned = clones(&mut repo);

    let rows = rework(&mut repo, &command).rows();
    assert_eq!(rows[2]["lost"], 3);
    // The first git is still alive, and its folder is gone.
    let kept = clones(&mut repo);
    assert_eq!(items(&kept).len(), 1);
    assert_ne!(kept[0]["name"], abandoned[0]["name"]);

    let mut resume = File::create(repo.home().join("resume")).unwrap();
    writeln!(resume).unwrap();
    assert_eq!(rework(&mut repo, &command).rows(), rows);
}
