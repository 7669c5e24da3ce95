//! Files that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens `path`, making its folder first.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        create_folder(folder)?;
    }
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.open(path)
}

/// The most that a journal, a saved plan or a lab's state may hold.
const LARGEST_STORED: u64 = 512 << 20;

/// Opens a file that we once wrote. A device or a pipe is refused unopened, since reading one may never end.
pub fn open_stored(path: &Path) -> io::Result<File> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > LARGEST_STORED {
        let message = format!("it is larger than {} MiB", LARGEST_STORED >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    File::open(path)
}

/// Writes a whole file durably, or leaves what was there. Without `overwrite`, an existing file is an error.
pub fn write(path: &Path, content: &[u8], overwrite: bool) -> io::Result<()> {
    // The new file is moved into place, which root could do even to `/dev/null`.
    if path.metadata().is_ok_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = folder_of(path);
    create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    if overwrite {
        file.persist(path)?;
    } else {
        file.persist_noclobber(path)?;
    }
    sync_folder(folder)
}

/// Writes the edited text of a file as UTF-8, with a byte order mark if it had one. A symbolic link stays one.
pub fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    // Without its byte order mark, Windows PowerShell would take the file for Windows-1252.
    let mut start = Vec::new();
    if let Ok(old) = open_stored(&real) {
        old.take(3).read_to_end(&mut start)?;
    }
    let had_mark = encoding_rs::Encoding::for_bom(&start).is_some();
    let mark = if had_mark { "\u{feff}" } else { "" };
    write(&real, format!("{mark}{text}").as_bytes(), true)
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Makes a new file's name as durable as its content.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_link_stays_a_link_and_only_a_regular_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [real, link, socket] = ["real", "link", "socket"].map(|name| folder.path().join(name));
        std::fs::write(&real, "\u{feff}old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        rewrite(&link, "new").unwrap();
        assert_eq!(std::fs::read_to_string(&real).unwrap(), "\u{feff}new");

        let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
        let refusal = write(&socket, b"new", true).unwrap_err();
        assert_eq!(refusal.to_string(), "it is not a regular file");
    }
}
