use std::cell::Cell;
use std::path::Path;

use super::*;

#[test]
fn work_is_redone_only_when_what_it_read_changes() {
    let (mut repository, overlay) = Repository::of_fixture("//- a/one.yaml\nn: 1\n//- two.yaml\nn: 2\n");
    let (root, memo, times) = (repository.root().to_owned(), Memo::default(), Cell::new(0));
    let mut count_after = |edit: &dyn Fn()| {
        edit();
        repository.start_run();
        let work = |reader: &Reader<'_>| {
            times.set(times.get() + 1);
            let names = reader.list(&root.join("a")).unwrap();
            names.iter().map(|(name, _)| reader.documents(&root.join("a").join(name)).unwrap().len()).sum::<usize>()
        };
        (*memo.get(&repository.reader(), &(), work), times.get())
    };
    assert_eq!(count_after(&|| {}), (1, 1));
    assert_eq!(count_after(&|| overlay.insert(root.join("two.yaml"), "n: 3")), (1, 1));
    assert_eq!(count_after(&|| overlay.insert(root.join("a/one.yaml"), "a: 1\n---\nb: 2")), (2, 2));
    assert_eq!(count_after(&|| overlay.insert(root.join("a/new.yaml"), "a: 1")), (3, 3));
    assert_eq!(count_after(&|| overlay.remove(root.join("a/new.yaml"))), (2, 4));
}

#[test]
fn a_file_is_named_from_the_working_directory() {
    assert_eq!(paths::way_to(Path::new("/a/b/c.yaml"), Path::new("/a/d/e")), Path::new("../../b/c.yaml"));
    let (repository, _) = Repository::of_fixture("//- a/one.yaml\nn: 1\n");
    let documents = repository.reader().documents(&repository.root().join("a/one.yaml")).unwrap();
    assert_eq!(documents[0].as_ref().unwrap().tree.root().file().path(), Some(Path::new("a/one.yaml")));
}

#[test]
#[cfg(unix)]
fn nothing_outside_the_repository_is_read() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().join("repository");
    std::fs::create_dir(&root).unwrap();
    std::fs::write(scratch.path().join("private.yaml"), "a: 1").unwrap();
    std::os::unix::fs::symlink("..", root.join("up")).unwrap();

    let repository = Repository::new(std::sync::Arc::new(Disk), &root, true);
    let reader = repository.reader();
    assert_eq!(reader.locate(&root, "../private.yaml"), Err(ReadError::Outside));
    assert_eq!(reader.bytes(&reader.locate(&root, "up/private.yaml").unwrap()), Err(ReadError::Outside));
}

#[test]
fn work_that_is_done_twice_at_once_has_one_result() {
    let ((repository, _), memo, first) = (Repository::of_fixture(""), Memo::default(), std::cell::OnceCell::new());
    let second = memo.get(&repository.reader(), &(), |reader| {
        first.get_or_init(|| memo.get(reader, &(), |_| "first"));
        "second"
    });
    assert_eq!((*second, **first.get().unwrap()), ("first", "first"));
}
