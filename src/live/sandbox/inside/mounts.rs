//! Builds the file system of a sandbox, in which every write goes to memory.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use nix::sched::{CloneFlags, unshare};
use rustix::fs::{Mode, OFlags, StatVfsMountFlags};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_change,
    mount_remount, unmount,
};

use super::limits;
use crate::live::sandbox::view::View;

/// Any folder would do. It is covered only for this process, and only until the root changes.
const MEMORY: &str = "/tmp";
const ROOT: &str = "/tmp/root";
const DEVICES: [&str; 5] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
];
const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
const FILES_PER_MIB: u64 = 256;

/// Something of the machine to show. It is held open, since its path may get covered.
struct MountPart {
    place: PathBuf,
    source: OwnedFd,
    is_folder: bool,
}

/// Afterwards, nothing else of the machine's files can be reached.
pub fn enter(view: &View) -> io::Result<()> {
    unshare(CloneFlags::CLONE_NEWNS)?;
    mount_change(
        "/",
        MountPropagationFlags::PRIVATE | MountPropagationFlags::REC,
    )?;
    let mut links = Vec::from_iter(view.links.clone());
    links.extend(DEVICE_LINKS.map(|(link, target)| (link.into(), target.into())));
    let parts = parts_of(view, &mut links)?;

    let size = limits::mebibytes();
    mount_new(
        "tmpfs",
        Path::new(MEMORY),
        &format!(
            "size={size}m,nr_inodes={}",
            size.saturating_mul(FILES_PER_MIB)
        ),
    )?;
    fs::create_dir(ROOT)?;
    mount_bind(ROOT, ROOT)?;
    for (number, part) in parts.iter().enumerate() {
        part.show(number).map_err(|error| {
            io::Error::other(format!(
                "{} cannot be mounted: {error}",
                part.place.display()
            ))
        })?;
    }
    for folder in [
        Path::new("/tmp"),
        Path::new("/var/tmp"),
        Path::new("/dev/shm"),
        Path::new("/proc"),
        &view.home,
    ] {
        fs::create_dir_all(inside(folder))?;
    }
    mount_processes()?;

    rustix::process::chdir(ROOT)?;
    rustix::process::pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    rustix::process::chdir("/")?;
    // From here on, a link cannot lead out.
    for (link, target) in links {
        if link.symlink_metadata().is_err() {
            fs::create_dir_all(link.parent().unwrap_or(&link))?;
            symlink(target, link)?;
        }
    }
    view.hidden.iter().try_for_each(|path| hide(path))
}

fn inside(path: &Path) -> PathBuf {
    Path::new(ROOT).join(path.strip_prefix("/").unwrap_or(path))
}

/// Outer ones come first.
fn parts_of(view: &View, links: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<Vec<MountPart>> {
    let table = fs::read_to_string("/proc/self/mountinfo")?;
    let points = table.lines().filter_map(|line| line.split(' ').nth(4));
    let mut collector = PartCollector {
        mount_points: points
            .map(|point| point.replace("\\040", " ").into())
            .collect(),
        parts: Vec::new(),
        links,
    };
    for (place, source) in &view.shown {
        let mut outer = place.ancestors().skip(1);
        let is_shown_already = place == source && outer.any(|above| view.shown.contains_key(above));
        if !is_shown_already {
            collector.add(place, source)?;
        }
    }
    for device in DEVICES {
        collector.hold(Path::new(device), Path::new(device), false)?;
    }
    Ok(collector.parts)
}

struct PartCollector<'l> {
    mount_points: Vec<PathBuf>,
    parts: Vec<MountPart>,
    links: &'l mut Vec<(PathBuf, PathBuf)>,
}

impl PartCollector<'_> {
    /// An overlay cannot lie over a folder with a mount in it, so such a one is shown piece by piece.
    fn add(&mut self, place: &Path, source: &Path) -> io::Result<()> {
        let kind = source.symlink_metadata()?.file_type();
        let has_mount = self
            .mount_points
            .iter()
            .any(|point| point != source && point.starts_with(source));
        if kind.is_symlink() {
            self.links.push((place.to_owned(), source.read_link()?));
        } else if kind.is_dir() && has_mount {
            for entry in fs::read_dir(source)? {
                let entry = entry?;
                self.add(&place.join(entry.file_name()), &entry.path())?;
            }
        } else if kind.is_dir() || kind.is_file() {
            self.hold(place, source, kind.is_dir())?;
        }
        Ok(())
    }

    fn hold(&mut self, place: &Path, source: &Path, is_folder: bool) -> io::Result<()> {
        let source = rustix::fs::open(source, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        self.parts.push(MountPart {
            place: place.to_owned(),
            source,
            is_folder,
        });
        Ok(())
    }
}

impl MountPart {
    /// A read-only mount would still let a socket in the folder be connected to. An overlay does not.
    fn show(&self, number: usize) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", self.source.as_raw_fd());
        let target = inside(&self.place);
        if !self.is_folder {
            fs::create_dir_all(target.parent().unwrap_or(&target))?;
            File::create(&target)?;
            return bind_read_only(Path::new(&source), &target);
        }
        let (upper, work) = (
            format!("{MEMORY}/upper{number}"),
            format!("{MEMORY}/work{number}"),
        );
        for folder in [Path::new(&upper), Path::new(&work), &target] {
            fs::create_dir_all(folder)?;
        }
        mount_new(
            "overlay",
            &target,
            &format!("lowerdir={source},upperdir={upper},workdir={work},userxattr"),
        )
    }
}

fn mount_new(kind: &str, target: &Path, options: &str) -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV;
    Ok(mount(
        kind,
        target,
        kind,
        flags,
        CString::new(options)?.as_c_str(),
    )?)
}

fn bind_read_only(source: &Path, target: &Path) -> io::Result<()> {
    mount_bind(source, target)?;
    // The kernel refuses to drop a restriction that the mount had outside.
    let restrictions =
        StatVfsMountFlags::NOSUID | StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC;
    let kept = rustix::fs::statvfs(target)?.f_flag & restrictions;
    let flags =
        MountFlags::from_bits_retain(kept.bits() as u32) | MountFlags::BIND | MountFlags::RDONLY;
    Ok(mount_remount(target, flags, "")?)
}

/// For root, the rest of `/proc` holds settings of the whole machine.
fn mount_processes() -> io::Result<()> {
    let folder = inside(Path::new("/proc"));
    mount(
        "proc",
        &folder,
        "proc",
        MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC,
        None,
    )?;
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        if !entry.file_type()?.is_symlink() && entry.file_name() != "1" {
            bind_read_only(&entry.path(), &entry.path())?;
        }
    }
    Ok(())
}

fn hide(path: &Path) -> io::Result<()> {
    // It is a mount of its own where its folder is shown piece by piece.
    _ = unmount(path, UnmountFlags::DETACH);
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => mount_new("tmpfs", path, "size=1m"),
        Ok(_) => fs::remove_file(path).or_else(|_| bind_read_only(Path::new("/dev/null"), path)),
        Err(_) => Ok(()),
    }
}
