//! The real window.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use softshade::Picture;

use crate::support::*;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn view(folder: &Folder) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_softshade"));
    command
        .args(["view", "s.toml", "--size", "320x240"])
        .current_dir(folder.path(""))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("XDG_RUNTIME_DIR");
    command
}

fn scene(shape: &str) -> String {
    format!("[[object]]\nshape = '{shape}'\nsegments = 9\n")
}

#[track_caller]
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn without_a_display_view_suggests_render() {
    let output = view(&Folder::new().with("s.toml", scene("cube"))).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["no display", "render"]);
}

#[test]
#[ignore = "needs Xvfb, xdotool and libXcursor"]
fn the_window_follows_keys_the_pointer_and_the_file() {
    let mut server = Running(
        Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let xdotool = |words: &str| {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &display).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    };
    let folder = Folder::new().with("s.toml", scene("torus"));
    let mut viewer = Running(view(&folder).env("DISPLAY", &display).stdout(Stdio::piped()).spawn().unwrap());
    let window = eventually("the window", || xdotool("search --onlyvisible --name softshade"));
    xdotool(&format!("windowfocus --sync {window} mousemove --window {window} 100 100")).unwrap();

    let mut taken = 0;
    let mut screenshot = || {
        xdotool("key s").unwrap();
        taken += 1;
        eventually("a screenshot", || Picture::open(folder.path(&format!("s.toml-{taken}.png"))).ok())
    };
    let rendered = |text: &str| {
        std::fs::write(folder.path("other.toml"), text).unwrap();
        folder.succeed("render other.toml --size 320x240 --shading flat");
        Picture::open(folder.path("other.toml.png")).unwrap()
    };
    xdotool("key 1").unwrap();
    let first = rendered(&scene("torus"));
    eventually("the torus", || (count_differences(&screenshot(), &first, 1) < 10).then_some(()));
    eventually("the drag", || {
        xdotool("mousedown 1 sleep 0.3 mousemove_relative 20 10 sleep 0.3 mouseup 1 sleep 0.3").unwrap();
        (count_differences(&screenshot(), &first, 1) > 1000).then_some(())
    });

    // The program is stopped, so that the press and the release are sure to fall within one frame.
    let signal =
        |name: &str| assert!(Command::new("kill").args([name, &viewer.0.id().to_string()]).status().unwrap().success());
    let before = screenshot();
    signal("-STOP");
    xdotool("mousedown 1 mousemove_relative 40 20 mouseup 1").unwrap();
    signal("-CONT");
    eventually("the quick drag", || (count_differences(&screenshot(), &before, 1) > 1000).then_some(()));

    xdotool("key c").unwrap();
    let mut printed = BufReader::new(viewer.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let camera = printed.by_ref().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    std::fs::write(folder.path("s.toml"), scene("cylinder")).unwrap();
    let edited = rendered(&(scene("cylinder") + &camera));
    eventually("the edit", || (screenshot() == edited).then_some(()));

    xdotool("key q");
    assert!(eventually("the window to close", || viewer.0.try_wait().unwrap()).success());
}
