//! The manual's commands that need no cluster, and its links.

use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::manual::{ON_A_CLUSTER, Shell, commands, pages};

#[test]
fn every_command_on_files_runs_as_written() {
    let shell = Shell::new();
    fs::write(
        shell.0.path().join("trace.txt"),
        "task_id\tname\tstatus\trealtime\tpeak_rss\n1\talign (1)\tCOMPLETED\t5s\t1 GB\n",
    )
    .unwrap();
    let on_files = pages().into_iter().filter(|page| !ON_A_CLUSTER.contains(&page.as_str()));
    for line in on_files.flat_map(|page| commands(&page)).unique() {
        assert_ne!(shell.run(&line).is_empty(), !line.contains('>'), "{line}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        line.trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for page in pages() {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone().into() } else { Path::new(&page).with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(
                target.exists() && (heading.is_empty() || fs::read_to_string(target).is_ok_and(has_heading)),
                "{page}: {link}"
            );
        }
    }
}

#[test]
fn completions_complete_a_command() {
    let script =
        "source <(simsize completions bash); COMP_WORDS=(simsize doc); COMP_CWORD=1; _simsize simsize doc simsize";
    assert_eq!(Shell::new().run(&format!("{script}; echo $COMPREPLY")), "doctor\n");
}
