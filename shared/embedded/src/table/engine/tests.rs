use std::fs::File;
use std::os::unix::fs::FileExt;

use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

use super::*;

fn put(engine: &Engine, number: usize) {
    // Every tenth is large enough to be compressed in the journal.
    let value = format!("{number:0200}").repeat(if number.is_multiple_of(10) { 50 } else { 1 });
    engine.commit([(format!("row {number}").into(), Some(value.into()))].into_iter()).unwrap();
}

fn rows_in(engine: &Engine) -> usize {
    engine.read(|rows| Ok(rows.prefix("row").count())).unwrap()
}

/// A closed store of 100 commits, and its journal.
fn written_store() -> (TempDir, File) {
    let folder = TempDir::new().unwrap();
    let engine = Engine::open(folder.path()).unwrap();
    (0..100).for_each(|number| put(&engine, number));
    drop(engine);
    // Opening it cuts the journal to what it holds.
    Engine::open(folder.path()).unwrap();
    let journal = File::options().read(true).write(true).open(folder.path().join("0.jnl")).unwrap();
    (folder, journal)
}

fn length(file: &File) -> u64 {
    file.metadata().unwrap().len()
}

#[test]
fn a_compaction_that_cannot_write_fails_and_the_store_opens_again_whole() {
    let folder = TempDir::new().unwrap();
    let engine = Engine::open(folder.path()).unwrap();
    put(&engine, 1);

    let files = folder.path().join("keyspaces/1/tables");
    let away = folder.path().join("away");
    std::fs::rename(&files, &away).unwrap();
    assert!(engine.compact().is_err() && engine.write_fault().is_some());
    std::fs::rename(&away, &files).unwrap();

    engine.reopen_if_failed().unwrap();
    put(&engine, 2);
    engine.compact().unwrap();
    assert_eq!((rows_in(&engine), engine.write_fault()), (2, None));
}

/// A store whose tables hold a small row, and one of 1 MB that does not compress.
fn store_of_a_megabyte() -> (TempDir, Engine) {
    let folder = TempDir::new().unwrap();
    let engine = Engine::open(folder.path()).unwrap();
    let noise: Vec<u8> = (0..MEGABYTE / 8).flat_map(|word| xxh3_64(&word.to_be_bytes()).to_be_bytes()).collect();
    engine.commit([("row".into(), Some(noise.into()))].into_iter()).unwrap();
    put(&engine, 1);
    engine.compact().unwrap();
    assert_eq!(megabytes_in_tables(&folder), 1);
    (folder, engine)
}

fn megabytes_in_tables(folder: &TempDir) -> u64 {
    let files = std::fs::read_dir(folder.path().join("keyspaces/1/tables")).unwrap();
    files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() / MEGABYTE
}

#[test]
fn a_read_that_is_open_during_a_compaction_stays_whole_and_holds_the_space_only_until_it_ends() {
    let (folder, engine) = store_of_a_megabyte();
    let read = engine.read(|rows| Ok(rows.range("row"..="row 1"))).unwrap();
    engine.commit([("row".into(), None)].into_iter()).unwrap();
    engine.compact().unwrap();

    let keys: Vec<_> = read.map(|entry| entry.key().unwrap().to_vec()).collect();
    assert_eq!(keys, [b"row 1"]);
    assert_eq!(megabytes_in_tables(&folder), 0);
}

#[test]
fn files_that_the_engine_has_replaced_by_itself_are_freed_without_a_write() {
    let (folder, engine) = store_of_a_megabyte();
    engine.read(|rows| rows.major_compact()).unwrap();
    assert_eq!(megabytes_in_tables(&folder), 2);
    engine.free_replaced_files().unwrap();
    assert_eq!((megabytes_in_tables(&folder), rows_in(&engine)), (1, 2));
}

#[test]
fn damage_before_a_whole_write_is_refused_and_left_as_it_is() {
    let (folder, journal) = written_store();
    let whole = std::fs::read(folder.path().join("0.jnl")).unwrap();
    for at in (0..whole.len() - 5000).step_by(997) {
        for damage in [&[0; 4096][..], &[whole[at + 14] ^ 1]] {
            let at = at + 14;
            journal.write_all_at(damage, at as u64).unwrap();
            match Engine::open(folder.path()) {
                Err(OpenError::JournalDamaged { at: found, .. }) => assert!(found <= at as u64),
                // A write's sequence number has no checksum.
                other => assert_eq!((damage.len(), rows_in(&other.unwrap())), (1, 100), "at {at}"),
            }
            assert_eq!(length(&journal), whole.len() as u64);
            journal.write_all_at(&whole, 0).unwrap();
        }
    }
}

#[test]
fn the_way_out_of_damage_keeps_what_came_before_it() {
    let (folder, journal) = written_store();
    journal.write_all_at(&[0; 512], length(&journal) / 2).unwrap();
    let Err(OpenError::JournalDamaged { at, .. }) = Engine::open(folder.path()) else { panic!("it opens") };
    journal.set_len(at).unwrap();
    std::fs::remove_file(folder.path().join("committed")).unwrap();
    assert!((45..=55).contains(&rows_in(&Engine::open(folder.path()).unwrap())));
}

#[test]
fn a_last_write_that_was_cut_short_is_dropped() {
    let (folder, journal) = written_store();
    let acknowledged = length(&journal);
    let tears: [&dyn Fn(u64); 2] =
        [&|end| journal.set_len(end - 5).unwrap(), &|_| journal.write_all_at(&[0; 60], acknowledged + 60).unwrap()];
    for tear in tears {
        put(&Engine::open(folder.path()).unwrap(), 101);
        std::fs::write(folder.path().join("committed"), 100_u64.to_be_bytes()).unwrap();
        tear(length(&journal));
        assert_eq!(rows_in(&Engine::open(folder.path()).unwrap()), 100);
    }
}

#[test]
fn a_journal_that_has_lost_its_end_or_is_missing_is_refused() {
    let (folder, journal) = written_store();
    journal.set_len(length(&journal) / 2).unwrap();
    assert!(matches!(Engine::open(folder.path()), Err(OpenError::WritesMissing(45..=55))));
    std::fs::remove_file(folder.path().join("0.jnl")).unwrap();
    assert!(matches!(Engine::open(folder.path()), Err(OpenError::WritesMissing(100))));
}

#[test]
fn a_store_without_its_journal_loses_nothing_once_that_is_flushed() {
    let (folder, journal) = written_store();
    let engine = Engine::open(folder.path()).unwrap();
    engine.empty_journal().unwrap();
    assert_eq!(length(&journal), 0);
    engine.commit([("row 7".into(), None)].into_iter()).unwrap();
    drop(engine);
    assert_eq!(rows_in(&Engine::open(folder.path()).unwrap()), 99);
}

#[test]
fn a_store_that_lacks_one_of_its_small_files_is_refused_and_opens_whole_once_it_is_back() {
    let (folder, _) = written_store();
    let away = folder.path().join("away");
    for _place in ["in the journal", "in tables"] {
        for name in ["version", "keyspaces/0/current", "keyspaces/1/current", "keyspaces/1"] {
            std::fs::rename(folder.path().join(name), &away).unwrap();
            assert!(matches!(Engine::open(folder.path()), Err(OpenError::FileMissing(file)) if file.starts_with(name)));
            std::fs::rename(&away, folder.path().join(name)).unwrap();
            assert_eq!(rows_in(&Engine::open(folder.path()).unwrap()), 100);
        }
        Engine::open(folder.path()).unwrap().empty_journal().unwrap();
    }
}

#[test]
fn a_folder_that_cannot_be_read_is_not_taken_for_a_missing_one() {
    for name in ["version", "keyspaces", "keyspaces/1", "keyspaces/1/tables"] {
        let (folder, _) = written_store();
        let path = folder.path().join(name);
        std::fs::rename(&path, folder.path().join("away")).unwrap();
        // A link to itself stops root too, where permissions would not.
        std::os::unix::fs::symlink(&path, &path).unwrap();
        assert!(matches!(Engine::open(folder.path()), Err(OpenError::Io(_))), "{name}");
    }
}
