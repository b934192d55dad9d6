//! Finds a process's cgroup folders from its `cgroup` and `mountinfo` files in procfs.

use std::path::{Path, PathBuf};

pub(super) struct Mounts {
    pub memberships: String,
    pub mountinfo: String,
}

impl Mounts {
    /// The folder for a controller of cgroup v1.
    pub fn v1(&self, controller: &str) -> Option<PathBuf> {
        let lists_it = |list: &str| list.split(',').any(|name| name == controller);
        self.folder(lists_it, |kind, options| kind == "cgroup" && lists_it(options))
    }

    /// The one folder of cgroup v2.
    pub fn v2(&self) -> Option<PathBuf> {
        self.folder(str::is_empty, |kind, _| kind == "cgroup2")
    }

    fn folder(&self, is_hierarchy: impl Fn(&str) -> bool, is_mount: impl Fn(&str, &str) -> bool) -> Option<PathBuf> {
        let own = self.memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            is_hierarchy(controllers).then_some(Path::new(path))
        })?;
        // A later mount hides an earlier one. Each shows its hierarchy from some root down.
        self.mountinfo.lines().rev().find_map(|line| {
            let (place, source) = line.split_once(" - ")?;
            let (mut place, mut source) = (place.split(' ').skip(3), source.split(' '));
            let (root, mount_point, kind, options) = (place.next()?, place.next()?, source.next()?, source.nth(1)?);
            let below_root = own.strip_prefix(root).ok()?;
            is_mount(kind, options).then(|| Path::new(mount_point).join(below_root))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mounts(memberships: &str, mountinfo: &str) -> Mounts {
        Mounts { memberships: memberships.to_owned(), mountinfo: mountinfo.to_owned() }
    }

    #[test]
    fn a_v1_container_has_its_own_cgroup_mounted_as_the_root() {
        let mounts = mounts(
            "4:memory:/pods/a:b\n2:cpu,cpuacct:/pods/a:b\n1:cpuset:/pods/a:b\n",
            "9 8 0:1 /pods/a:b /sys/fs/cgroup/cpu,cpuacct ro master:3 - cgroup cgroup rw,cpu,cpuacct\n\
             9 8 0:2 /pods/a:b /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n",
        );
        assert_eq!(mounts.v1("cpu"), Some("/sys/fs/cgroup/cpu,cpuacct".into()));
        assert_eq!(mounts.v1("memory"), None);
        assert_eq!(mounts.v2(), None);
    }

    #[test]
    fn a_privileged_v2_container_is_found_below_the_nodes_root() {
        let mounts = mounts("0::/pods/a\n", "9 8 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
        assert_eq!(mounts.v2(), Some("/sys/fs/cgroup/pods/a".into()));
    }

    #[test]
    fn another_cgroups_mount_is_not_taken() {
        assert_eq!(mounts("0::/pods/a\n", "9 8 0:1 /pods/b /other rw - cgroup2 cgroup2 rw\n").v2(), None);
    }
}
