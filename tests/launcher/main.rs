//! The launcher as a container runtime sees it, on a cgroup made of plain files. Real cgroups, OOM kills and MPI are
//! in the cluster tests.

#![cfg(test)]

mod measuring;
mod passing_through;
mod pod;
mod ranks;
