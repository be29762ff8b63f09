use std::fs;
use std::io::Write;
use std::path::Path;

use super::*;

const PATIENCE: Duration = Duration::from_secs(60);

fn file(path: &Path) -> [Target; 1] {
    [Target { path: path.to_owned(), files: vec![path.to_owned()] }]
}

/// Fails unless `change` causes an event, so the timer cannot stand in for a watch that is missing.
async fn assert_heard(watch: &Watch, path: &Path, change: impl FnOnce()) {
    let before = watch.scan(&file(path));
    while tokio::time::timeout(SETTLE, watch.wake.notified()).await.is_ok() {}
    assert_eq!(before.refusal, None);
    change();
    tokio::time::timeout(PATIENCE, watch.wake.notified()).await.expect("an event");
}

#[tokio::test]
async fn a_file_is_followed_through_its_folder_coming_and_going() {
    let root = tempfile::tempdir().unwrap();
    let (folder, path) = (root.path().join("a/b"), root.path().join("a/b/profile"));
    let watch = Watch::new(Arc::new(Watcher::new()));
    for _ in 0..2 {
        assert_heard(&watch, &path, || fs::create_dir_all(&folder).unwrap()).await;
        assert_heard(&watch, &path, || fs::write(&path, "made").unwrap()).await;
        assert_heard(&watch, &path, || fs::write(&path, "written in place").unwrap()).await;
        assert_heard(&watch, &path, || fs::remove_dir_all(root.path().join("a")).unwrap()).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_and_what_it_leads_to_are_both_watched() {
    let root = tempfile::tempdir().unwrap();
    let at = |name: &str| root.path().join(name);
    let point_at = |folder: &str| {
        fs::create_dir(at(folder)).unwrap();
        std::os::unix::fs::symlink(folder, at("next")).unwrap();
        fs::rename(at("next"), at("latest")).unwrap();
    };
    let (watch, path) = (Watch::new(Arc::new(Watcher::new())), at("latest/profile"));
    for folder in ["one", "two"] {
        assert_heard(&watch, &path, || point_at(folder)).await;
        assert_heard(&watch, &path, || fs::write(at(folder).join("profile"), folder).unwrap()).await;
    }
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_a_missing_file() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("loop");
    std::os::unix::fs::symlink("loop", &path).unwrap();
    assert_eq!(Watch::new(Arc::new(Watcher::new())).scan(&file(&path)).files, []);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_is_unsettled_until_its_writer_closes_it() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("profile");
    let watch = Watch::new(Arc::new(Watcher::new()));
    watch.scan(&file(&path));
    let mut writer = fs::File::create(&path).unwrap();
    writer.write_all(b"half").unwrap();
    // Only the open file may keep it unsettled, and not the age of its stamp.
    std::thread::sleep(Stamp::of(&path.metadata().unwrap()).unsettled_for());
    assert!(!watch.scan(&file(&path)).settled);
    drop(writer);
    assert!(watch.scan(&file(&path)).settled);
}

/// The system, once its watches have run out.
struct Exhausted;

impl notify::Watcher for Exhausted {
    fn new<F: notify::EventHandler>(_: F, _: notify::Config) -> notify::Result<Self> {
        Ok(Self)
    }

    fn watch(&mut self, _: &Path, _: notify::RecursiveMode) -> notify::Result<()> {
        Err(notify::Error::new(notify::ErrorKind::MaxFilesWatch))
    }

    fn unwatch(&mut self, _: &Path) -> notify::Result<()> {
        Ok(())
    }

    fn kind() -> notify::WatcherKind {
        notify::WatcherKind::NullWatcher
    }
}

#[tokio::test]
async fn past_the_watch_limit_files_are_polled() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("profile");
    let watch = Watch::new(Arc::new(Watcher::of_kind::<Exhausted>()));
    let before = watch.scan(&file(&path));
    assert_eq!(before.refusal.as_deref(), Some("the system's limit on watches is reached"));
    fs::write(&path, "made").unwrap();
    tokio::time::timeout(PATIENCE, watch.due(&before)).await.unwrap();
    assert_eq!(watch.scan(&file(&path)).files.len(), 1);
}
