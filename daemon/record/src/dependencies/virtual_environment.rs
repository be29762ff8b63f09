//! A Python environment is too large to copy, and cannot be moved. The checkout gets an empty one that imports
//! from the user's, so that whatever a build installs there leaves the user's alone.

use std::path::Path;
use std::{fs, io};

use super::link;

const LARGEST_SCRIPT: u64 = 64 * 1024;

pub(super) fn is_one(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

pub(super) fn provide(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.join("bin"))?;
    fs::copy(from.join("pyvenv.cfg"), to.join("pyvenv.cfg"))?;
    for entry in fs::read_dir(from.join("bin"))? {
        let entry = entry?;
        let (found, path, place) = (entry.metadata()?, entry.path(), to.join("bin").join(entry.file_name()));
        let script =
            (found.is_file() && found.len() < LARGEST_SCRIPT).then(|| fs::read_to_string(&path).ok());
        match script.flatten() {
            Some(text) => {
                fs::write(&place, text.replace(&*from.to_string_lossy(), &to.to_string_lossy()))?;
                fs::set_permissions(place, found.permissions())?;
            }
            None => link(&fs::read_link(&path).unwrap_or(path), &place, false)?,
        }
    }
    for version in fs::read_dir(from.join("lib"))? {
        let packages = Path::new("lib").join(version?.file_name()).join("site-packages");
        let users = serde_json::to_string(&from.join(&packages))?;
        fs::create_dir_all(to.join(&packages))?;
        fs::write(
            to.join(packages).join("flameline.pth"),
            format!("import site; site.addsitedir({users})\n"),
        )?;
    }
    Ok(())
}
