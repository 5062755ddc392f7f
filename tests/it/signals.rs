//! Signals that come while a file is being written.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::batch::{many, models};
use crate::support::*;

/// Starts the command after a line of `sh`.
fn start(folder: &Folder, before: &str, arguments: &str) -> Child {
    let line = format!("ulimit -c 0; {before} exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_softshade")]).current_dir(folder.path(""));
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

fn send(signal: i32, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

/// A test runner that is started in the background has these ignored, and hands that on.
fn is_ignored_here(signal: i32) -> bool {
    Command::new("sh").args(["-c", &format!("ulimit -c 0; kill -{signal} $$")]).status().unwrap().success()
}

fn has_draft(folder: &Folder) -> bool {
    let mut names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.any(|name| name.to_string_lossy().starts_with(".softshade-"))
}

#[test]
fn no_signal_leaves_a_draft_in_any_command() {
    let render = "render m.obj --size 1500x1500 --samples 1 -o a.png";
    // HUP, INT, QUIT, ABRT, ALRM and TERM; and on Linux USR1, XCPU, IO, PWR and a real-time signal.
    let own: &[i32] = if cfg!(target_os = "linux") { &[10, 24, 29, 30, 40] } else { &[] };
    let mut cases: Vec<_> = [1, 2, 3, 6, 14, 15].iter().chain(own).map(|&signal| (signal, render)).collect();
    cases.extend([
        (1, "render m.obj --size 1500x1500 -o /dev/null --output-normals n.exr"),
        (15, "bench m.obj --size 1500x1500 --frames 1 -o a.png"),
        (15, "check m.obj --size 1500x1500 --golden . --update"),
        (15, "diff big.png big.png -o a.png"),
        (15, "smooth big.obj -o s.obj"),
    ]);
    let folder = models(&["m.obj"]).with("big.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf -1 -2 -3\n".repeat(30_000));
    softshade::Picture::new([1500, 1500]).unwrap().save(folder.path("big.png")).unwrap();
    for (signal, arguments) in cases.into_iter().filter(|&(signal, _)| !is_ignored_here(signal)) {
        let mut child = start(&folder, "", arguments);
        while child.try_wait().unwrap().is_none() {
            if has_draft(&folder) {
                send(signal, &child);
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        // With its one file written, it may be done before the signal is let in.
        let status = child.wait().unwrap();
        assert!(status.signal() == Some(signal) || status.success(), "{signal}, {arguments}: {status}");
        assert!(!has_draft(&folder), "{signal}, {arguments}");
    }
}

#[test]
fn a_signal_ends_a_batch_and_leaves_only_whole_pictures() {
    for signal in [1, 2, 15, 9].into_iter().filter(|&signal| !is_ignored_here(signal)) {
        // The last input is a pipe that stays open, so the batch cannot end by itself.
        let folder = many(60);
        let mut child = start(&folder, "", "render in - -o out/ --json --size 300x200");
        let (_open, mut lines) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()).lines());
        assert!(lines.nth(2).is_some());
        send(signal, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        // Nothing can tidy up after signal 9.
        let files = folder.tree("out").into_iter().filter(|(name, _)| signal != 9 || !name.contains("/.softshade-"));
        let whole: Vec<bool> =
            files.map(|(name, bytes)| name.ends_with(".png") && image::load_from_memory(&bytes).is_ok()).collect();
        assert!(whole.len() >= 3 && !whole.contains(&false));
    }
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let folder = many(20);
    let mut child = start(&folder, "trap '' HUP INT TERM;", "render in - -o out/ --json --size 300x200");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for signal in [1, 2, 15] {
        assert!(lines.next().is_some());
        send(signal, &child);
    }
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), &folder.bytes("in/0/0.obj")).unwrap();
    assert!(child.wait().unwrap().success() && folder.names("out").len() == 21);
}

#[test]
fn a_pipe_that_nobody_reads_does_not_keep_a_signal_waiting() {
    let folder = models(&["m.obj"]);
    let mut child = start(&folder, "ln -s /dev/stdout d.npy;", "render m.obj --output-depth d.npy");
    let mut pipe = BufReader::new(child.stdout.take().unwrap());
    assert!(pipe.fill_buf().unwrap().starts_with(b"\x93NUMPY"));
    send(15, &child);
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}
