std = "lua54"
files["**/examples"] = { globals = { "export", "extension" }, read_globals = { "write" } }
files["**/tests/engines/love"] = { std = "luajit+love" }
-- Its job is to replace parts of the standard library.
files["**/prelude.lua"] = { globals = { "_G", "math", "string", "table" } }
