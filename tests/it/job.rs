//! Jobs and batches from Rust.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use softshade::*;

use crate::animation::sliding;
use crate::support::*;

const TORUS: &str = "image.size = [24, 16]\nobject = [{ shape = 'torus' }]";

fn torus() -> Scene {
    Folder::new().with("s.toml", TORUS).load("s.toml").scene
}

fn colors(job: &Job<'_>, renderer: &mut Renderer) -> Result<Vec<u8>> {
    let mut bytes = vec![0; job.views().iter().map(|view| 4 * view.pixel_count()).sum()];
    job.render(renderer, &mut [(Output::Color, &mut bytes)]).map(|()| bytes)
}

fn drawn_alone(scene: &Scene, view: &View) -> Picture {
    let mut scene = scene.clone();
    (scene.camera, scene.size) = (view.camera.clone(), view.size);
    render(&scene)
}

#[test]
fn memory_holds_each_view_as_it_is_drawn_alone_with_or_without_progress() {
    let (scene, done) = (torus(), AtomicUsize::new(0));
    let job = Job::new(&scene, &Views::Sphere(70)).unwrap();
    let expected = Vec::from_iter(job.views().iter().flat_map(|view| drawn_alone(&scene, view).pixels().concat()));
    assert!(colors(&job, &mut Renderer::new()).unwrap() == expected);
    let count = |views| _ = done.fetch_add(views, Relaxed);
    let job = job.with_progress(&count);
    assert!(colors(&job, &mut Renderer::new()).unwrap() == expected);
    assert_eq!(done.load(Relaxed), 70);
    let short = job.render(&mut Renderer::new(), &mut [(Output::Depth, &mut [0; 8])]);
    assert_mentions(&short.unwrap_err().to_string(), &["107520 bytes for depth, not 8"]);
}

#[test]
fn a_clip_goes_round_over_the_views() {
    let mut loaded = Folder::new().with("m.glb", sliding().glb()).load("m.glb");
    loaded.scene.size = [24, 16];
    let playback = Playback::of_frames(&loaded, 3).unwrap();
    for (views, count) in [(Views::Own, 3), (Views::Turntable(5), 5)] {
        let job = Job::playing(&playback, &views).unwrap();
        let frame = |nth| drawn_alone(&playback.scene(nth % 3).unwrap(), &job.views()[nth]).pixels().concat();
        assert!(colors(&job, &mut Renderer::new()).unwrap() == Vec::from_iter((0..count).flat_map(frame)));
    }
    let interrupt = Interrupt::default();
    interrupt.raise();
    assert!(matches!(Playback::timed(&loaded, Timing::Rate(25.0), &interrupt), Err(Error::Interrupted)));
}

#[test]
fn an_interrupt_ends_a_job_and_a_data_set_then_has_no_listing() {
    let (scene, folder) = (torus(), Folder::new().with("transforms.json", "{}"));
    for into_files in [false, true] {
        let interrupt = Interrupt::default();
        let (raise, mut renderer) = (|_| interrupt.raise(), Renderer::new().with_interrupt(interrupt.clone()));
        let job = Job::new(&scene, &Views::Turntable(5000)).unwrap().with_progress(&raise);
        let ended = match into_files {
            true => job.save_data_set(&mut renderer, &folder.path(""), &[], None),
            false => colors(&job, &mut renderer).map(drop),
        };
        assert!(matches!(ended, Err(Error::Interrupted)));
    }
    assert!(folder.path("images/0000.png").exists() && !folder.path("images/4999.png").exists());
    assert!(!folder.path("transforms.json").exists());
}

#[test]
fn a_data_sets_folder_may_have_braces_and_its_archive_any_output() {
    let (scene, folder) = (torus(), Folder::new());
    let (job, place) = (Job::new(&scene, &Views::Sphere(2)).unwrap(), folder.path("{view} {set}"));
    let archived = [Output::Depth, Output::Color, Output::Depth];
    job.save_data_set(&mut Renderer::new(), &place, &archived, Some(1000.0)).unwrap();
    assert!(Picture::open(place.join("images/001.png")).unwrap() == drawn_alone(&scene, &job.views()[1]));
    let archive = zip::ZipArchive::new(std::fs::File::open(place.join("data/001.npz")).unwrap()).unwrap();
    assert!(archive.len() == 2 && ["color.npy", "depth.npy"].iter().all(|it| archive.index_for_name(it).is_some()));
    assert_eq!(image::open(place.join("depth/001.png")).unwrap().color(), image::ColorType::L16);
    let listing = std::fs::read_to_string(place.join("transforms.json")).unwrap();
    assert_mentions(&listing, &[r#""file_path": "images/001.png", "depth_file_path": "depth/001.png""#]);
}

#[test]
fn files_that_cannot_be_are_refused_in_words_without_options() {
    let (scene, folder) = (torus(), Folder::new());
    let files = |name| OutputFiles::new(folder.path(name));
    let named = |name: &str| Views::Listed(vec![View { name: name.into(), ..scene.view() }; 2]);
    for (views, files, mention) in [
        (named(""), files("a.png"), "put {view}"),
        (named(""), files("{view}.bmp"), "png, jpg"),
        (named(""), files("{name}.gif"), "lone scene"),
        (named(""), files("no/a.gif"), "no folder"),
        (named(""), files("a.gif").with_cameras(folder.path("c.json"), CameraFormat::Nerf), "each view"),
        (named("a"), files("{view}.png"), "another camera's name"),
        (named("../a"), files("{view}.png"), "a path"),
        (Views::Listed(Vec::new()), files("a.gif"), "at least one"),
    ] {
        let message = Job::new(&scene, &views).unwrap().save(&mut Renderer::new(), &files).unwrap_err().to_string();
        assert!(message.contains(mention) && !message.contains(" -"), "{message}");
    }
    assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
}

/// The views that were planned and those that were done, and an interrupt to raise after an input.
#[derive(Default)]
struct Tally(Mutex<[usize; 2]>, Interrupt);

impl Observer for Tally {
    fn planned(&self, views: usize) {
        self.0.lock().unwrap()[0] += views;
    }

    fn advanced(&self, views: usize) {
        self.0.lock().unwrap()[1] += views;
    }

    fn finished(&self, _: &Report<'_>, _: &[std::path::PathBuf]) {
        self.1.raise();
    }
}

#[test]
fn a_batch_reports_on_each_input_counts_every_view_and_resumes() {
    let folder = Folder::new().with("m.glb", sliding().glb()).with("still.toml", TORUS);
    let inputs = ["m.glb", "still.toml", "lost.obj"].map(|name| Input::new(folder.path(name)));
    let mut batch = Batch::new(OutputFiles::new(folder.path("out/{name}/{view}.png")));
    batch.loader = Loader::new().with_settings(Settings::new().parse("size", "8").unwrap().clone());
    (batch.timing, batch.skip_existing) = (Some(Timing::Rate(2.0)), true);
    for outcome in [Outcome::Rendered, Outcome::Skipped] {
        let tally = Tally::default();
        let reports = batch.run(&Renderer::new(), &inputs, &tally).unwrap();
        let outcomes = Vec::from_iter(reports.into_iter().map(|report| report.outcome.ok()));
        assert_eq!((outcomes, *tally.0.lock().unwrap()), (vec![Some(outcome), None, None], [6, 6]));
    }
    assert_eq!(folder.path("out/m.glb").read_dir().unwrap().count(), 4);
}

#[test]
fn an_interrupt_ends_a_batch() {
    let (folder, tally) = (Folder::new().with("s.toml", TORUS), Tally::default());
    let inputs =
        Vec::from_iter((0..2000).map(|nth| Input { path: folder.path("s.toml"), name: nth.to_string().into() }));
    let batch = Batch::new(OutputFiles::new(folder.path("{name}.png")));
    let ended = batch.run(&Renderer::new().with_interrupt(tally.1.clone()), &inputs, &tally);
    assert!(matches!(ended, Err(JobError::Output(Error::Interrupted))) && !folder.path("1999.png").exists());
}
