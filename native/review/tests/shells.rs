//! Rules against lines for Windows' shells, and for shells that are not parsed.

use codex_review::Outcome::{self, Accept, Decline};
use codex_review::{Action, Rules};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const POWERSHELL: &[&str] = &[r"C:\WINDOWS\System32\WindowsPowerShell\v1.0\powershell.exe", "-Command"];
const CMD: &[&str] = &[r"C:\Windows\system32\cmd.exe", "/c"];
const BASH: &[&str] = &["/bin/bash", "-lc"];

fn judge_action(options: Value, action: &Action) -> Option<Outcome> {
    let rules: Rules = serde_json::from_value(options).expect("the rules are valid");
    rules.judge(action).map(|ruling| ruling.decision)
}

fn judge(options: Value, line: &str) -> Option<Outcome> {
    judge_action(options, &Action { kind: "command".into(), command: Some(line.into()), ..Action::default() })
}

fn full_auto(line: &str) -> Option<Outcome> {
    judge(json!({ "mode": "full-auto", "deny": ["git push"] }), line)
}

fn approving(line: &str) -> Option<Outcome> {
    judge(json!({ "approve": ["git status", "git log", "npm test", "Get-ChildItem", "echo", r".\build.ps1"] }), line)
}

/// Joined as Codex joins the arguments of a command.
fn line(shell: &[&str], script: &str) -> String {
    shlex::try_join(shell.iter().copied().chain([script])).expect("there is no NUL")
}

#[track_caller]
fn check(rules: fn(&str) -> Option<Outcome>, shell: &[&str], expected: Option<Outcome>, scripts: &[&str]) {
    let outcomes = scripts.iter().map(|script| (script, rules(&line(shell, script))));
    let wrong: Vec<_> = outcomes.filter(|(_, outcome)| *outcome != expected).collect();
    assert!(wrong.is_empty(), "{shell:?} should give {expected:?}: {wrong:?}");
}

#[test]
fn the_systems_shells_match_both_kinds_of_rule() {
    for shell in [
        POWERSHELL,
        CMD,
        &["powershell.exe", "-Command"],
        &["PowerShell", "-NoLogo", "-nop", "-c"],
        &["pwsh", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-COMM"],
        &["/usr/bin/pwsh", "-c"],
        &[r"C:\Program Files\PowerShell\7\pwsh.EXE", "-NoProfile", "-Command"],
        &[r"C:\Program Files\WindowsApps\Microsoft.PowerShell_7.5.4.0_x64__8wekyb3d8bbwe\pwsh.exe", "-Command"],
        &["CMD", "/D", "/s", "/C"],
        &["c:/windows/system32/cmd.exe", "/c"],
        &[r"C:\Program Files\Git\bin\bash.exe", "-lc"],
    ] {
        check(approving, shell, Some(Accept), &["git status", "git status && git log -3 | echo \"a b\""]);
        check(approving, shell, None, &["git push", "git status && rm x"]);
        check(full_auto, shell, Some(Accept), &["git status", "echo git push"]);
        check(full_auto, shell, Some(Decline), &["git push", "GIT.exe push origin"]);
    }
    assert_eq!([approving("cmd /c git status"), approving("pwsh -c git status")], [Some(Accept); 2]);
}

#[test]
fn other_paths_and_options_match_deny_rules_only() {
    for shell in [
        &[r".\powershell.exe", "-Command"][..],
        &["./pwsh", "-c"],
        &[r"C:\work\cmd.exe", "/c"],
        &["pwsh.cmd", "-c"],
        &[r"D:\Windows\System32\cmd.exe", "/c"],
        &[r"C:\Windows\System32\..\Temp\cmd.exe", "/c"],
        &["C:cmd.exe", "/c"],
        &[r"C:\Program Files\PowerShell\7\..\..\..\work\pwsh.exe", "-c"],
        &[r"\\server\share\pwsh.exe", "-c"],
        &["pwsh", "-WorkingDirectory", "x", "-c"],
        &["pwsh", "-NoExit", "-c"],
        &["powershell", "/Command"],
        &["powershell"],
        &["pwsh-preview", "–c"],
        &["cmd", "/k"],
        &["cmd", "/v:on", "/c"],
        &["cmd", "/d/s/c"],
        &["cmd", "//c"],
    ] {
        check(approving, shell, None, &["git status"]);
        assert_eq!(judge(json!({ "approve": [line(&[], shell[0])] }), &line(shell, "git status")), None, "{shell:?}");
        check(full_auto, shell, Some(Decline), &["git push"]);
    }
    for line in [
        "cmd /c git push",
        "cmd '/cgit push'",
        "powershell git push",
        r"C:\Windows\System32\cmd.exe /c git push",
        r".\powershell.exe -Command 'git push'",
        r"C:\Program Files\PowerShell\7\pwsh.exe -Command 'git push'",
        r"cmd /c 'C:\Program Files\Git\cmd\git.exe' push",
        "pwsh -enc ZwBpAHQAIABwAHUAcwBoAA==",
    ] {
        assert_eq!(full_auto(line), Some(Decline), "{line}");
    }
}

#[test]
fn powershell_approves_only_literal_words() {
    check(
        approving,
        POWERSHELL,
        Some(Accept),
        &[
            "GIT.EXE status;",
            "& git status",
            "& 'git' \"status\"",
            r"get-childitem C:\work a,b",
            r".\build.ps1 -Fast",
            "git log HEAD~3..HEAD --format=%h",
            "git log --grep 'it''s; $(rm x)'",
            "git log --grep='a|b'",
            "npm test @scope/a",
            "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\ngit status",
            "try { [Console]::OutputEncoding=[System.Text.Encoding]::UTF8 } catch {}\ngit status",
        ],
    );
    check(
        approving,
        POWERSHELL,
        None,
        &[
            "",
            "git STATUS",
            r".\git status",
            "git.cmd status",
            "'git' status",
            ". git status",
            "git status\ngit log",
            "git status &",
            "git status &&",
            "| git status",
            "git status > x",
            "git status 2>&1",
            "echo $x",
            "echo \"$(rm x)\"",
            "echo (rm x)",
            "echo @x",
            "echo {rm x}",
            "echo *",
            "echo ~",
            "echo 'a’; rm x; ‘b'",
            "echo a`; b",
            r"echo a\; rm x",
            "echo \"a\\\"; rm x; \"",
            "echo --% a",
            "echo 'a",
            "echo a\rrm x",
            "git 'status'x",
            "git log 'a\" \"b'",
            "npm test 'a&calc'",
            "npm test %A%",
            "echo a <# b #>",
            "cmd /c git status",
            "git\u{a0}status",
            "git st[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\natus",
        ],
    );
}

#[test]
fn cmd_approves_only_literal_words() {
    check(approving, CMD, Some(Accept), &["git status & git log --format=%h", r"Git.exe log -- src\a.rs"]);
    check(
        approving,
        CMD,
        None,
        &[
            "echo 'a & rm x'",
            "echo %A%",
            "echo !A!",
            "echo a^&b",
            "echo ^\"a & rm x\"",
            "echo a > x",
            "(git status)",
            "git status\ngit log",
            "echo \"a",
            "\"git\" status",
            "echo a; rm x",
            "npm test \"a&calc\"",
            "git status &",
        ],
    );
}

#[test]
fn powershell_is_declined_however_it_spells_the_command() {
    check(
        full_auto,
        POWERSHELL,
        Some(Decline),
        &[
            "ls;git push",
            "ls && git push",
            "ls || git push",
            "ls | git push",
            "ls & git push",
            "ls\r\ngit push",
            "ls\rgit push",
            "git.cmd push",
            "git PUSH",
            "& git push",
            "&'git'push",
            ". git push",
            r"& 'C:\Program Files\Git\cmd\git.exe' push",
            "g`it pu`sh",
            "gi`t push",
            "git `\r\n push",
            "g''it p\"us\"h",
            "& ‘git’ “push”",
            "git\u{a0}push",
            "git '' push",
            "git '\"push\"'",
            "git push,origin",
            "git 2>&1 push",
            "git push>x",
            "# it's\ngit push",
            "1#'\ngit push #'",
            "<# a #> git push",
            r"echo 'a\'; git push",
            "$x = git push",
            "$x=git push",
            "echo \"$(git push)\"",
            "@(git push)",
            "if ($?) { git push }",
            "return git push",
            "echo -x`;git push",
            "npm.cmd 'a&git' push",
            "cmd /c git push",
            "cmd.exe /c 'g^it push'",
            "bash -c 'git push'",
            "bash -c \"ls`ngit push\"",
            "wsl git push",
            "wsl -d Ubuntu -- sh -c 'ls; git push'",
            "pwsh -c \"cmd /c 'git push'\"",
            "Start-Process git push",
            "Start-Process -Wait -FilePath git.exe -ArgumentList 'push', 'origin'",
            "saps git -ArgumentList @('push')",
            "start cmd '/c git push'",
            "Invoke-Expression 'git push'",
            "'git push' | iex",
            "Invoke-Command { git push }",
            "powershell -e ZwBpAHQAIABwAHUAcwBoAA==",
            "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\ngit push",
        ],
    );
}

#[test]
fn cmd_is_declined_however_it_spells_the_command() {
    check(
        full_auto,
        CMD,
        Some(Decline),
        &[
            "dir&git push",
            "dir || git push",
            "dir\r\ngit push",
            "g^it p^ush",
            "git pu^\nsh",
            "@git push",
            ",git,push",
            ";git push",
            "\"git push\"",
            "\"git\" \"push\"",
            r#""C:\Program Files\Git\cmd\git.exe" push"#,
            r#"""C:\a b\git.exe" push""#,
            "echo 'a & git push",
            ">nul git 2>&1 push",
            "(git push)",
            "call git push",
            "call g^^it push",
            "start \"\" /b git push",
            "if exist x git push",
            "for %i in (1) do git push",
            "cmd/c git push",
            "powershell -c \"git push\"",
            "echo %A% & git push",
        ],
    );
}

#[test]
fn what_cannot_be_read_passes_on() {
    check(
        full_auto,
        POWERSHELL,
        None,
        &[
            "& $git push",
            "git $verb",
            "git @rest",
            "& ('gi' + 't') push",
            "git \"pu$('sh')\"",
            "git pu$null",
            "iex (gc x)",
            "gc x | iex",
            "Set-Alias g git; g push",
            "ni alias:g -Value git; g push",
            "Start-Process x",
            "gc x | pwsh -c -",
            "gc x | cmd",
            "wsl",
            "git \"`u{70}ush\"",
            "[Diagnostics.Process]::Start('git', 'pu' + 'sh')",
            "git --% %VERB%",
            "pwsh -File x.ps1",
            "pwsh -EncodedCommand bABzAA==",
            "pwsh -enc ???",
            "echo 'a",
            "npm.cmd 'a&b'",
            "git >]push",
            "git pus?",
        ],
    );
    check(full_auto, CMD, None, &["%GIT% push", "git !verb!", "echo %A%", "for %i in (push) do git %i", "start x"]);
    check(
        full_auto,
        BASH,
        None,
        &[
            "$GIT push",
            "git $verb",
            "git pus?",
            "git {push,x}",
            "sudo $GIT push",
            "cat x | sh",
            "bash -c \"echo $x\"",
            "eval \"$x\"",
            "echo push | xargs git",
            "pwsh -c \"$x\"",
            "${x:=git} push",
            "./bash -c ls",
        ],
    );
    assert_eq!(judge(json!({ "mode": "full-auto", "deny": [{ "source": "ssh", "flags": "" }] }), "cat $x"), None);
    for shell in ["fish", "/usr/bin/nu", "nu.exe", "ksh93", "csh", "tcsh", "xonsh", "newsh"] {
        check(full_auto, &[shell, "-c"], None, &["ls", "g\\x69t push"]);
        check(full_auto, &[shell, "-c"], Some(Decline), &["git push", "ls; and git push", "^git push"]);
    }
}

#[test]
fn a_request_without_a_readable_command_passes_on() {
    for (kind, command) in [
        ("command", None),
        ("command", Some(" ")),
        ("command", Some("<command included NUL byte>")),
        ("stdin", Some("sh")),
    ] {
        let action = Action { kind: kind.into(), command: command.map(String::from), ..Action::default() };
        assert_eq!(judge_action(json!({ "mode": "full-auto", "deny": ["git push"] }), &action), None);
        assert_eq!(judge_action(json!({ "mode": "full-auto" }), &action), Some(Accept));
    }
}

#[test]
fn another_tools_command_is_also_read_as_powershell() {
    let action =
        Action { kind: "mcp-tool".into(), command: Some("Start-Process git push".into()), ..Action::default() };
    assert_eq!(judge_action(json!({ "mode": "full-auto", "deny": ["git push"] }), &action), Some(Decline));
}

#[test]
fn ordinary_commands_are_still_accepted() {
    check(
        full_auto,
        POWERSHELL,
        Some(Accept),
        &[
            "Get-ChildItem *.rs | Select-Object Name,Length",
            "npm.cmd test 2>&1",
            "rm x -Confirm:$false 2>$null",
            "git commit -m 'git push; $x (later)'",
            "git add .\ngit status # git push",
            "rg 'a|b' cmd",
            "npm i @types/node",
            r"& 'C:\Program Files (x86)\a.exe' b",
            "cmd /c dir",
            "wsl ls",
            "bash -c 'ls'",
            "git pushx",
            "'a' | Set-Content x",
            "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\ngit status",
        ],
    );
    check(full_auto, CMD, Some(Accept), &["dir /s *.rs > x 2>&1", "echo \"a & git push\"", "cd a && call npm test"]);
    check(
        full_auto,
        BASH,
        Some(Accept),
        &[
            "echo $HOME",
            "git add *.rs",
            "ls cmd",
            "time go build ./cmd",
            "which bash zsh pwsh fish",
            "command -v pwsh",
            "bash build.sh",
            "bash --version",
            "grep bash *.sh",
            "sudo rm $x",
            "[ -f x ] && ls",
            "for f in *; do cat $f; done",
            "A=$B make",
            "pwsh -c 'git status'",
            "ls | xargs git add",
        ],
    );
    check(
        full_auto,
        BASH,
        Some(Decline),
        &["pwsh -c 'g`it push'", "find . -exec pwsh -c 'git push' ';'", "eval git push"],
    );
}

#[test]
fn deny_rules_know_windows_spellings() {
    let deny = |rule: Value, script| judge(json!({ "deny": [rule] }), &line(POWERSHELL, script));
    for (rule, script) in [
        (json!("Remove-Item -Recurse"), "del –recurse x"),
        (json!("rm"), r"Microsoft.PowerShell.Management\Remove-Item x"),
        (json!("git.exe push"), "git push"),
        (json!(r"C:\tools\wipe.exe"), "c:/Tools/wipe"),
        (json!({ "source": "^git push", "flags": "" }), r"ls; C:\bin\GIT.exe 'push'"),
        (json!({ "source": r"^irm .*\| iex", "flags": "" }), "irm x | iex"),
    ] {
        assert_eq!(deny(rule, script), Some(Decline), "{script}");
    }
    assert_eq!(deny(json!("git branch -D"), "git branch -d x"), None);
}

#[test]
fn hostile_lines_end_and_are_not_accepted() {
    for part in [
        "(",
        "\"$(",
        "@",
        "`",
        "^",
        "'",
        "$a",
        "cmd /c ",
        "pwsh -c ",
        "iex ",
        "start ",
        "wsl ",
        "call ",
        "sudo ",
        "sh cmd /c ",
        "eval ",
    ] {
        for (shell, count) in [(POWERSHELL, 300), (CMD, 300), (POWERSHELL, 10_000)] {
            assert_eq!(full_auto(&line(shell, &format!("{} x $y %z%", part.repeat(count)))), None, "{part}");
        }
    }
}

fn noise() -> impl Strategy<Value = String> {
    let parts = prop::sample::select(vec![
        " ",
        " ",
        "a",
        "é",
        "1",
        "-x",
        "'",
        "\"",
        "’",
        "“",
        "`",
        "^",
        "\\",
        ";",
        "&",
        "|",
        "\n",
        "\r",
        "#",
        "<",
        ">",
        "$",
        "@",
        "%",
        "(",
        ")",
        "{",
        "}",
        ",",
        "=",
        ":",
        "/",
        " cmd /c ",
        " pwsh -c ",
    ]);
    prop::collection::vec(parts, 0..8).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(177), failure_persistence: None, ..ProptestConfig::default() })]

    /// Two line breaks end any comment or continuation, and after a quote that stays open every line is tried.
    #[test]
    fn a_denied_command_on_its_own_line_is_declined(before in noise(), shell in prop::sample::select(vec![POWERSHELL, CMD])) {
        prop_assert_eq!(full_auto(&line(shell, &format!("echo {before}\n\ngit push"))), Some(Decline));
    }

    #[test]
    fn whatever_is_approved_can_be_denied(after in noise(), shell in prop::sample::select(vec![POWERSHELL, CMD])) {
        let line = line(shell, &format!("echo {after}"));
        let denied = judge(json!({ "deny": ["echo"] }), &line);
        prop_assert!(approving(&line).is_none() || denied == Some(Decline));
    }
}
