-- The scripts that Redis runs. Files are joined into one script, in which they share two tables.
std = "lua51"
max_line_length = 100
read_globals = { "redis", "KEYS", "ARGV", "cjson" }
globals = { "ops", "lib" }

-- The file that declares the shared tables need not be one that reads them.
ignore = { "2[14]1/ops", "2[14]1/lib" }
