//! The report in a real browser.

use std::process::Command;

use rustix::process::geteuid;
use serde_json::{Value, json};

use crate::support::{Folder, melts};

const MARKUP: &str = "</title></svg><script>document.title=1</script><img src=x>&amp;";

/// What `fixtures/inspect.html` finds in the `page.html` beside it.
fn inspect(folder: &Folder) -> Value {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files", "--dump-dom"]);
    // Chromium refuses to start as root with its sandbox on.
    chromium.args(geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", folder.path("profile").display())).arg(folder.path("inspect.html"));
    let output = chromium.output().expect("chromium should be on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let findings = dom.split_once("<xmp>").and_then(|(_, rest)| rest.split_once("</xmp>"));
    serde_json::from_str(findings.unwrap_or_else(|| panic!("{output:?}")).0).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn the_report_fits_any_screen_and_shows_markup_as_text() {
    let history = melts(200).replace("melt", MARKUP).replace("side", MARKUP) + &"long".repeat(60) + ",1,1,1Gi,1Gi,1\n";
    let folder = Folder::with(&[("runs.csv", &history), ("inspect.html", include_str!("fixtures/inspect.html"))]);
    folder.run("replay runs.csv --report page.html");
    let screens = inspect(&folder);
    assert_eq!(screens.as_array().unwrap().len(), 3);
    for screen in screens.as_array().unwrap() {
        let expected = json!({
            "title": "simsize: runs.csv",
            "activeElements": 0,
            "scrollsSideways": false,
            "drawnCharts": 4,
            "misplacedLabels": [],
            "shortestBar": "simsize",
            "firstKind": MARKUP,
            "firstParameter": MARKUP,
        });
        assert_eq!(*screen, expected);
    }
}
