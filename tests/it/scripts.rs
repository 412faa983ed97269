//! Lua exporters: what they get, what they cannot reach, and where they are stopped.

use crate::support::*;

const PACK: &str = "pack in --format json --script s.lua";

fn with_script(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.png("in/block.png", &on_canvas(12, 9, 2, 1, &pattern(5, 3, 1))).write("s.lua", script);
    sandbox
}

/// The body starts on line 2.
fn exporting(body: &str) -> Sandbox {
    with_script(&format!("function export(images, atlas)\n{body}\nend"))
}

#[track_caller]
fn output_of(body: &str) -> String {
    let sandbox = exporting(body);
    sandbox.ok(PACK);
    sandbox.text("out/atlas.txt")
}

const DUMP: &str = "
local function dump(value)
  if type(value) ~= 'table' then return write(tostring(value)) end
  write('{') for key, item in pairs(value) do write(key, '=') dump(item) write(' ') end write('}')
end
dump(images[1]) write('\\n') dump(atlas)";

#[test]
fn optional_fields_have_their_defaults_and_whole_numbers_are_integers() {
    let expected = "{boxes={} content={bottom=0 left=0 right=0 top=0 } cropH=3 cropW=5 cropX=2 cropY=1 data={} h=3 hasPivot=false isTrimmed=true name=block.png \
        nineSlice={bottom=0 left=0 right=0 top=0 } pivotX=0 pivotY=0 rotation=0 srcH=9 srcW=12 trueH=9 trueW=12 w=5 x=0 y=0 }\n\
        {animationSettings={} animations={} format=RGBA8888 h=3 maps={} name=atlas.png premultiplied=false scale=1 w=5 }";
    assert_eq!(output_of(DUMP), expected);
}

#[test]
fn rules_and_animations_reach_a_script() {
    let sandbox = exporting(DUMP);
    sandbox.png("in/a_2.png", &pattern(4, 5, 2)).png("in/a_10.png", &pattern(4, 5, 3)).write(
        "atlasmith.toml",
        "[atlas.atlas]\ninput = ['in']\nscript = ['s.lua']\n[[atlas.atlas.rule]]\nmatch = 'a_*'\npivot = 'center'\n\
         nine-slice = [1, 2, 1, 1]\ndata = { team = 'blue' }\nfps = 7.5\nloop = false",
    );
    sandbox.ok("build");
    let text = sandbox.text("out/atlas.txt");
    for part in [
        "data={team=blue } h=5 hasPivot=true",
        "nineSlice={bottom=1 left=1 right=1 top=2 } pivotX=2 pivotY=2.5 ",
        "animationSettings={a={durations={1=133.333333 2=133.333333 } fps=7.5 loop=false } } animations={a={1=a_2.png 2=a_10.png } }",
    ] {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
}

#[test]
fn each_page_has_a_fresh_state_and_the_extension_names_its_file() {
    let sandbox = with_script("extension = 'a.b'\nfunction export(_, atlas) n = (n or 0) + 1 write(atlas.name, n) end");
    sandbox.png("in/other.png", &pattern(5, 5, 2)).ok(&format!("{PACK} --max-size 5"));
    assert_eq!([sandbox.text("out/atlas.a.b"), sandbox.text("out/atlas-2.a.b")], ["atlas.png1", "atlas-2.png1"]);
}

#[test]
fn nothing_outside_is_in_reach() {
    let globals = "_G _VERSION assert error export getmetatable ipairs math next pairs pcall print rawequal rawget \
        rawlen rawset select setmetatable string table tonumber tostring type utf8 write xpcall nil";
    assert_eq!(output_of("for name in pairs(_G) do write(name, ' ') end write(tostring(('').dump))"), globals);
}

#[test]
fn keys_come_in_order_even_while_they_are_cleared() {
    let body = "
        local function map() return { b = 1, [true] = 1, a = 1, [10] = 1, [false] = 1, [2.5] = 1, [-1] = 1, B = 1 } end
        for key in pairs(map()) do write(tostring(key), ' ') end
        local t = map()
        for key in next, t do t[key], t.a = nil, nil write(tostring(key), next(t) == nil and '.' or ' ') end";
    assert_eq!(output_of(body), "-1 2.5 10 B a b false true -1 2.5 10 B b false true.");
}

#[test]
fn tables_print_without_an_address() {
    let body = "
        local t, named = {}, setmetatable({}, { __tostring = function() return 'mine' end })
        write(tostring(t), (' %s %s %s %%p '):format(write, t, named), tostring(setmetatable({}, { __name = 'N' })))";
    assert_eq!(output_of(body), "table: 1 function: 2 table: 1 mine %p table: 3");
}

#[test]
fn sorting_is_stable_and_random_numbers_repeat() {
    let body = "
        local list = {}
        for at = 1, 1001 do list[at] = at end
        table.sort(list, function(a, b) return a % 3 < b % 3 end)
        write(table.concat(list, ' '), '\\n', math.random(1 << 60))
        math.randomseed()
        write('\\n', math.random(1 << 60))";
    let mut sorted = Vec::from_iter(1..=1001);
    sorted.sort_by_key(|number| number % 3);
    let output = output_of(body);
    let lines = Vec::from_iter(output.lines());
    assert_eq!(lines[0], Vec::from_iter(sorted.iter().map(u32::to_string)).join(" "));
    assert_eq!(lines[1], lines[2]);
    assert_eq!(output, output_of(body));
}

#[test]
fn ordinary_errors_can_be_caught() {
    let body = "write(select(2, pcall(error, 'a', 0)), select(2, xpcall(error, string.upper, 'b', 0)))";
    assert_eq!(output_of(body), "aB");
}

#[test]
fn an_error_names_the_script_and_the_line() {
    for (body, cause) in [
        ("local x = = 1", "unexpected symbol"),
        ("write(images[1].nope.x)", "attempt to index a nil value (field 'nope')"),
        ("write(images[1].nope)", "'write' (string expected, got nil)"),
        ("write(('%d'):format(1.5))", "bad argument #2 to 'format'"),
        ("table.sort({ 1, 'a' })", "attempt to compare"),
        ("error({})", "type table"),
        ("error('plain', 0)", "s.lua:2: plain"),
        ("io.open('s.lua')", "attempt to index a nil value (global 'io')"),
        ("write(('%-20p'):format('a'))", "%p"),
        ("pairs({ [{}] = 1, [{}] = 2 })", "order"),
        ("setmetatable({}, { __gc = print })", "__gc"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local function f() ('a'):gsub('a', f) end f()", "C stack overflow"),
    ] {
        exporting(body).exits(1, PACK).reports(&["script-failed"]).says(&["s.lua:2: ", cause]);
    }
}

#[test]
fn a_script_that_cannot_export_fails_before_any_sprite_is_read() {
    for (script, code, detail) in [
        ("", "script-failed", "`export`"),
        ("\x1bLua", "script-failed", "binary chunk"),
        ("extension = 1 function export() end", "script-failed", "`extension`"),
        ("extension = '../x' function export() end", "invalid-value", "32 letters"),
        ("extension = 'JSON' function export() end", "output-clash", "built-in"),
    ] {
        with_script(script)
            .write("in/broken.png", "no image")
            .exits(1, PACK)
            .reports(&[code])
            .says(&["s.lua: ", detail]);
    }
    with_script("").exits(1, "pack in --script missing.lua").reports(&["unreadable-file"]).says(&["missing.lua: "]);
}

#[test]
fn limits_hold_however_a_script_catches_errors() {
    // Most of the steps go at once, which keeps the test short.
    let spin = "local _ = (''):rep(1e8) local function spin() while true do end end";
    let close = "local function f() local _ <close> = setmetatable({}, { __close = f }) spin() end";
    for (body, limit) in [
        ("while true do end".to_owned(), "steps"),
        (format!("{spin} while true do pcall(spin) end"), "steps"),
        (format!("{spin} while true do xpcall(spin, spin) end"), "steps"),
        (format!("{spin} {close} f()"), "steps"),
        ("pcall(string.rep, '', math.maxinteger)".into(), "steps"),
        ("table.move({}, 1, 1 << 60, 1)".into(), "steps"),
        ("table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 1)".into(), "steps"),
        ("table.remove(setmetatable({}, { __len = function() return 1 << 60 end }), 1)".into(), "steps"),
        ("table.concat(setmetatable({}, { __index = rawlen }), '', 1, 1 << 60)".into(), "steps"),
        ("local s = 'a' while true do s = s .. s end".into(), "MiB of memory"),
        ("while true do pcall(string.rep, ('a'):rep(1 << 10), 1 << 20) end".into(), "MiB of memory"),
        ("local s = ('a'):rep(1 << 20) while true do pcall(write, s) end".into(), "MiB of output"),
    ] {
        exporting(&body).exits(1, PACK).reports(&["script-failed"]).says(&["s.lua:2: ", limit]);
    }
}

#[test]
fn a_changed_script_runs_again_and_a_failed_one_leaves_the_output_alone() {
    let sandbox = exporting("write('one')");
    sandbox.ok(PACK);
    sandbox.ok(&format!("{PACK} --check"));
    sandbox.write("s.lua", "function export() write('two') end").ok(PACK);
    assert_eq!(sandbox.text("out/atlas.txt"), "two");
    let before = sandbox.files("out");
    sandbox.png("in/new.png", &pattern(2, 2, 2)).write("s.lua", "function export() write('3') error() end");
    sandbox.exits(1, PACK);
    assert_eq!(sandbox.files("out"), before);
}

#[test]
fn a_script_from_windows_behaves_the_same() {
    let script = "\u{feff}function export()\r\nwrite([[é\r\n]])\r\nend\r\n";
    for bytes in [Vec::from(script), script.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let sandbox = with_script("");
        sandbox.write("s.lua", bytes).ok(PACK);
        assert_eq!(sandbox.text("out/atlas.txt"), "é\n");
    }
}

#[test]
fn the_csv_example_gives_a_row_for_each_sprite() {
    let sandbox = with_script(include_str!("../../examples/csv.lua"));
    sandbox.ok(&format!("{PACK} --pivot center"));
    let header = "name,page,x,y,w,h,srcW,srcH,cropX,cropY,pivotX,pivotY,rotation";
    assert_eq!(
        sandbox.text("out/atlas.csv"),
        format!("{header}\n\"block.png\",\"atlas.png\",0,0,5,3,12,9,2,1,6,4.5,0\n")
    );
}
