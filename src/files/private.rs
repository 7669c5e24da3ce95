//! Files that only their owner can read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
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
    let folder = folder_of(path);
    create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::Write::write_all(&mut file, content)?;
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
    let had_mark =
        std::fs::read(&real).is_ok_and(|old| encoding_rs::Encoding::for_bom(&old).is_some());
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
