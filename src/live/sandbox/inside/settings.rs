//! The files that lead every host name to the stand-in, and make clients trust it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::live::sandbox::environment::CERTIFICATES;
use crate::live::sandbox::view::View;

const OTHER_BUNDLES: [&str; 2] = ["/etc/ssl/cert.pem", "/etc/pki/tls/certs/ca-bundle.crt"];

/// Call it only once the root has changed.
pub fn write(view: &View, certificate: &str) -> io::Result<()> {
    rustix::system::sethostname(b"sandbox")?;
    let account = format!("user:x:1000:1000::{}:/bin/sh\n", view.home.display());
    let mut files = vec![
        ("/etc/resolv.conf", "nameserver 127.0.0.1\n"),
        (
            "/etc/nsswitch.conf",
            "passwd: files\ngroup: files\nhosts: files dns\n",
        ),
        ("/etc/hosts", "127.0.0.1 localhost sandbox\n"),
        ("/etc/passwd", &account),
        ("/etc/group", "user:x:1000:\n"),
        (CERTIFICATES, certificate),
    ];
    files.extend(OTHER_BUNDLES.map(|path| (path, certificate)));
    for (path, text) in files {
        let path = Path::new(path);
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, text)?;
    }
    for bundle in view
        .environments
        .iter()
        .flat_map(|prefix| own_bundles(prefix))
    {
        // It may belong to another user. Most clients read the variables anyway.
        _ = fs::write(bundle, certificate);
    }
    Ok(())
}

fn own_bundles(prefix: &Path) -> Vec<PathBuf> {
    let versions = fs::read_dir(prefix.join("lib"))
        .into_iter()
        .flatten()
        .flatten();
    let bundles = versions.map(|version| version.path().join("site-packages/certifi/cacert.pem"));
    bundles.filter(|bundle| bundle.exists()).collect()
}
