//! Writes a file whole or not at all, so that a failed or killed run leaves what was there.
//!
//! The content goes to a temporary file in the same folder, which then takes the name.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 1 << 16;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Makes the file, or replaces it and keeps its permissions.
///
/// A symbolic link stays, and the file behind it is replaced. A pipe, a device and a name for an
/// open file, such as `/dev/stdout`, are written as they are.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let earlier = match fs::metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let is_special = earlier.as_ref().is_some_and(|earlier| !earlier.is_file());
    let Some(target) = follow_links(path).filter(|_| !is_special) else {
        return write_buffered(File::create(path)?, write);
    };
    if earlier.is_some() {
        // Renaming would pass over a file's own protection.
        File::options().write(true).open(&target)?;
    }
    let draft = match draft_beside(&target) {
        Ok(draft) => draft,
        Err(error) if earlier.is_some() && is_folder_protected(&error) => {
            let mut content = Vec::new();
            write(&mut content)?;
            return fs::write(&target, content);
        }
        Err(error) => return Err(error),
    };
    if let Some(earlier) = &earlier {
        inherit(draft.as_file(), earlier);
    }
    fill(&draft, write)?;
    match draft.persist(&target) {
        Ok(_) => Ok(()),
        // A file that is mounted into a container, or is another user's in a shared folder.
        Err(refused) if earlier.is_some() && is_name_held(&refused.error) => {
            io::copy(&mut refused.file.reopen()?, &mut File::create(&target)?).map(drop)
        }
        Err(refused) => Err(refused.error),
    }
}

/// Makes the file, or fails with [`ErrorKind::AlreadyExists`].
pub fn create(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let draft = draft_beside(path)?;
    fill(&draft, write)?;
    draft.persist_noclobber(path)?;
    Ok(())
}

/// Writes to a stream through a buffer, and flushes it.
pub fn write_buffered(
    out: impl Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let written = write(&mut out);
    // Libraries wrap the error of a closed pipe, and flushing gives it again as it is.
    out.flush().and(written)
}

/// The name at the end of any links, which need not exist. `None` if it stands for an open file.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&path);
        let real_folder = folder.canonicalize().unwrap_or_default();
        if real_folder.starts_with("/proc") || real_folder == Path::new("/dev/fd") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Some(path),
        }
    }
    None
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    // Opened by hand, it gets the permissions of any new file, and errors do not name it.
    tempfile::Builder::new()
        .prefix(".git-rework-")
        .suffix(".tmp")
        .make_in(folder_of(path), |draft| File::create_new(draft))
}

fn fill(
    draft: &NamedTempFile,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    write_buffered(draft.as_file(), write)?;
    // Some file systems report a full disk only here, and some cannot do this at all.
    match draft.as_file().sync_all() {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::Unsupported | ErrorKind::InvalidInput
            ) =>
        {
            Ok(())
        }
        synced => synced,
    }
}

/// Copies the owner and permissions, as far as this user and this file system allow.
fn inherit(draft: &File, earlier: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(draft, None, Some(earlier.gid()));
        let _ = fchown(draft, Some(earlier.uid()), None);
    }
    let _ = draft.set_permissions(earlier.permissions());
}

fn is_folder_protected(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
    )
}

fn is_name_held(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::PermissionDenied | ErrorKind::ResourceBusy
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_text(out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"new")
    }

    fn full_disk(out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[b'x'; 2 * BUFFER_BYTES])?;
        Err(ErrorKind::StorageFull.into())
    }

    #[test]
    fn a_failed_write_leaves_what_was_there_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("rows");
        assert!(replace(&file, full_disk).is_err());
        assert!(create(&file, full_disk).is_err());
        assert!(!file.exists());

        fs::write(&file, "old").unwrap();
        assert_eq!(
            replace(&file, full_disk).unwrap_err().kind(),
            ErrorKind::StorageFull
        );
        assert_eq!(
            create(&file, new_text).unwrap_err().kind(),
            ErrorKind::AlreadyExists
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [link, file, usual] = ["link", "file", "usual"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&usual, "").unwrap();
        symlink("file", &link).unwrap();
        replace(&link, |out| out.write_all(b"old")).unwrap();
        assert_eq!(mode(&file), mode(&usual));

        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        replace(&link, new_text).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(mode(&file), 0o600);
    }
}
