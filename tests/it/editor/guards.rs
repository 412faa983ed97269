//! Who is let in, and how the editor starts and ends.

use std::fs;

use serde_json::json;

use super::{Server, TABLE, id, list, project, set_option, text};
use crate::support::{Sandbox, pattern};

#[test]
fn a_request_needs_the_secret_and_no_foreign_host_or_origin() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let (port, near_miss) = (server.port, format!("{}x", &server.secret[..31]));
    let edit = set_option(id(None), "padding", json!(9));
    let body = json!({ "kind": "edit", "base": server.built()["base"], "edit": edit }).to_string();
    let post = format!("Content-Type: application/json\nContent-Length: {}", body.len());
    for (start, headers) in [
        ("", "Host: HOST".to_owned()),
        ("/", "Host: HOST".to_owned()),
        (&format!("/{near_miss}"), "Host: HOST".to_owned()),
        (&format!("/{}", &server.secret[..31]), "Host: HOST".to_owned()),
        ("/SECRET0", "Host: HOST".to_owned()),
        ("/SECRET", "Accept: */*".to_owned()),
        ("/SECRET", format!("Host: studio.example:{port}")),
        ("/SECRET", "Host: HOST.studio.example".to_owned()),
        ("/SECRET", "Host: 127.0.0.1:1".to_owned()),
        ("/SECRET", "Host: HOST\nHost: studio.example".to_owned()),
        ("/SECRET", "Host: HOST\nOrigin: https://studio.example".to_owned()),
        ("/SECRET", "Host: HOST\nOrigin: http://127.0.0.1:1".to_owned()),
        ("/SECRET", "Host: HOST\nOrigin: null".to_owned()),
    ] {
        for path in ["", "state", "editor/page/main.js"] {
            assert_eq!(
                server.ask(&format!("GET {start}/{path} HTTP/1.1\n{headers}"), b"").status,
                403,
                "{start} {headers}"
            );
        }
        let answer = server.ask(&format!("POST {start}/action HTTP/1.1\n{headers}\n{post}"), body.as_bytes());
        assert_eq!(answer.status, 403, "{start} {headers}");
    }
    let as_form = post.replace("application/json", "text/plain");
    assert_eq!(
        server.ask(&format!("POST /SECRET/action HTTP/1.1\nHost: HOST\n{as_form}"), body.as_bytes()).status,
        405
    );
    assert_eq!(sandbox.text("atlasmith.toml"), TABLE);

    let own = format!("Host: localhost:{port}\nOrigin: http://localhost:{port}");
    assert_eq!(server.ask(&format!("POST /SECRET/action HTTP/1.1\n{own}\n{post}"), body.as_bytes()).status, 200);
    assert!(server.get("").head.contains("frame-ancestors 'none'"));
    assert_ne!(server.secret, Server::of(&sandbox).secret);
}

#[cfg(target_os = "linux")]
#[test]
fn it_listens_on_the_loopback_address_alone() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let tables =
        ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default()).concat();
    let rows = tables.lines().map(|row| Vec::from_iter(row.split_whitespace()));
    let listening =
        rows.filter(|row| row[3] == "0A").filter_map(|row| row[1].strip_suffix(&format!(":{:04X}", server.port)));
    assert_eq!(Vec::from_iter(listening), ["0100007F"]);
}

#[test]
fn a_body_past_the_limit_is_refused_unread() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    let head = "POST /SECRET/action HTTP/1.1\nHost: HOST\nContent-Type: application/json";
    let answer = server.ask(&format!("{head}\nContent-Length: 4194305"), b"");
    assert!(answer.status == 413 && String::from_utf8(answer.body).unwrap().contains("4 MiB"));
    let chunks = format!("400001\r\n{}", " ".repeat(0x40_0001));
    assert_eq!(server.ask(&format!("{head}\nTransfer-Encoding: chunked"), chunks.as_bytes()).status, 413);
    assert_eq!(server.ask(&format!("{head}\nContent-Length: 3"), b"{x}").status, 400);
    for edit in [json!({}), json!({ "kind": "setSprites" }), set_option(id(None), "input", json!("/"))] {
        assert!(server.try_edit(edit).is_err());
    }
    assert_eq!(sandbox.text("atlasmith.toml"), TABLE);
}

#[test]
fn it_gives_the_art_and_the_pages_and_no_other_file() {
    let sandbox = project(TABLE);
    sandbox.png("private.png", &pattern(2, 2, 1)).write("notes.txt", "private");
    let server = Server::of(&sandbox);
    let atlas = server.json(&format!("atlas/{}/0", text(&server.atlas("atlas")["build"]["key"])));
    assert_eq!(
        server.get(&format!("page/{}/0/exact", atlas["pixels"].as_str().unwrap())).body,
        sandbox.files("out")["atlas.png"]
    );
    let sheet = server.get(&format!("sheet/{}", text(&server.art("atlas")["sheets"][0]["id"]))).body;
    assert!(image::load_from_memory(&sheet).unwrap().into_rgba8() == sandbox.image("art/a.png"));
    for path in [
        "notes.txt",
        "../notes.txt",
        "sheet/private.png",
        "sheet/..%2Fprivate.png",
        "editor/page/../mod.rs",
        "page/0/0/exact",
    ] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
}

#[test]
fn choosing_folders_tells_nothing_of_files_that_are_not_art() {
    let sandbox = project(TABLE);
    sandbox.write("notes/diary.txt", "secret words").write("notes/diary.json", "secret words");
    let server = Server::of(&sandbox);
    let listed = server.json("folders/.");
    let notes = list(&listed["folders"]).iter().find(|folder| folder["name"] == "notes").unwrap();
    assert_eq!(notes["images"], 0);
    assert!(!server.json("folders/notes").to_string().contains("diary"));
    assert_eq!(server.get("folders/notes%2Fdiary.txt").status, 404);
    for edit in [
        json!({ "kind": "setFolders", "table": "atlas", "folders": ["notes/diary.json"] }),
        json!({ "kind": "addAtlas", "name": "notes", "folders": ["notes/diary.json"], "perFolder": false }),
        set_option(id(None), "script", json!("notes/diary.txt")),
    ] {
        assert!(!server.try_edit(edit).unwrap_err().contains("secret"));
    }
    server.try_edit(json!({ "kind": "setFolders", "table": "atlas", "folders": ["notes"] })).unwrap();
    assert!(!server.built().to_string().contains("secret"));
}

#[test]
fn a_folder_without_a_config_is_left_alone_until_an_engine_is_chosen() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &pattern(4, 4, 1));
    let mut server = Server::start(sandbox.command("edit art --no-open"));
    assert!(list(&server.json("catalog")["engines"]).contains(&json!(["godot", "Godot 4"])));
    assert_eq!(sandbox.files("").len(), 1);
    server.act(&json!({ "kind": "start", "engine": "godot" })).unwrap();
    assert_eq!(server.built()["problems"], json!([]));
    assert!(sandbox.path("art/out/sprites.godot/a.tres").exists());
    assert!(server.act(&json!({ "kind": "start", "engine": "pixi" })).unwrap_err().contains("exists"));
    server.act(&json!({ "kind": "quit" })).unwrap();
    assert!(server.child.wait().unwrap().success());
    sandbox.ok("build art --check");
}

#[test]
fn what_cannot_be_opened_is_named() {
    let sandbox = project(TABLE);
    let server = Server::of(&sandbox);
    sandbox
        .exits(1, &format!("edit --no-open --port {}", server.port))
        .reports(&["out-of-resources"])
        .says(&["--port"]);
    sandbox.exits(1, "edit nowhere --no-open").reports(&["unreadable-file"]).says(&["nowhere"]);
    sandbox.exits(1, "edit art/a.png --no-open").reports(&["wrong-usage"]).says(&["a.png"]);
    sandbox.exits(2, "").says(&["Usage:", "edit"]);
    sandbox.exits(2, "nowhere").says(&["subcommand", "nowhere"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_dropped_folder_and_a_double_click_open_the_browser() {
    use std::os::unix::fs::PermissionsExt;
    use std::process::{Command, Stdio};
    let sandbox = project(TABLE);
    sandbox.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened");
    fs::set_permissions(sandbox.path("bin/xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(Command::new("mkfifo").arg(sandbox.path("opened")).status().unwrap().success());
    let path = format!("{}:/usr/bin:/bin", sandbox.path("bin").display());
    for arguments in [&["."][..], &[]] {
        // As a desktop starts it: with a display, and without a terminal or pipes.
        let mut command = Command::new("setsid");
        command.arg(env!("CARGO_BIN_EXE_atlasmith")).args(arguments).current_dir(sandbox.path(""));
        command.env_clear().env("PATH", &path).env("DISPLAY", ":0");
        let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // The browser's command line, which everybody can read, names only a file that nobody else can.
        let redirect = sandbox.text("opened").trim().to_owned();
        assert_eq!(fs::metadata(&redirect).unwrap().permissions().mode() & 0o077, 0);
        let page = fs::read_to_string(&redirect).unwrap();
        let (port, rest) = page.split_once("http://127.0.0.1:").unwrap().1.split_once('/').unwrap();
        let secret = &rest[..32];
        assert!(!redirect.contains(secret));
        let server = Server { child, port: port.parse().unwrap(), secret: secret.to_owned() };
        assert_eq!(server.built()["atlases"][0]["sprites"], 7);
        assert!(!fs::exists(&redirect).unwrap());
    }
}
