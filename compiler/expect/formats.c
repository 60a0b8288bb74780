#include "compiler/expect/expect.h"
#include "compiler/output/output.h"
#include "stdlib/base/json_writer.h"

static struct str path_of(const struct expectations *expectations)
{
    return expectations->file.sources.files.items[0]->path;
}

/* After a bare "#", a name could mark its own failure as skipped. */
static void add_tap_name(struct buf *out, struct str name)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, name);
    for (size_t i = 0; i < printable.len; i++) {
        if (printable.data[i] == '#' || printable.data[i] == '\\')
            buf_add_char(out, '\\');
        buf_add_char(out, printable.data[i]);
    }
}

static void add_yaml_line(struct buf *out, const char *start, struct str text)
{
    AUTO(buf_release) struct buf printable = {0};
    utf8_add_printable(&printable, text);
    buf_printf(out, "%s\"", start);
    json_add_escaped(out, buf_str(&printable));
    buf_add(out, STR("\"\n"));
}

void expect_write_tap(struct buf *out, const struct expectations *expectations)
{
    buf_printf(out, "TAP version 13\n1..%u\n", expectations->all.count);
    uint32_t number = 0;
    VEC_EACH (each, &expectations->all) {
        buf_printf(out, "%sok %u - ", each->failures.count ? "not " : "", ++number);
        add_tap_name(out, each->name);
        buf_add_char(out, '\n');
        if (!each->failures.count)
            continue;
        add_yaml_line(out, "  ---\n  file: ", path_of(expectations));
        buf_printf(out, "  line: %u\n  failures:\n", each->line);
        VEC_EACH (failure, &each->failures)
            add_yaml_line(out, "    - ", *failure);
        buf_add(out, STR("  ...\n"));
    }
    buf_printf(out, "# %u passed, %u failed\n", number - expectations->failed,
               expectations->failed);
}

void expect_write_junit(struct buf *out, const struct expectations *expectations)
{
    struct str path = path_of(expectations);
    MARKUP(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"%\"",
           path);
    buf_printf(out, " tests=\"%u\" failures=\"%u\" errors=\"0\">\n", expectations->all.count,
               expectations->failed);
    VEC_EACH (each, &expectations->all) {
        MARKUP(out, "    <testcase name=\"%\" classname=\"%\" file=\"%\"", each->name, path, path);
        buf_printf(out, " line=\"%u\"%s>\n", each->line, each->failures.count ? "" : "/");
        if (!each->failures.count)
            continue;
        MARKUP(out, "      <failure message=\"%\">", each->failures.items[0]);
        VEC_EACH (failure, &each->failures)
            MARKUP(out, "%\n", *failure);
        buf_add(out, STR("</failure>\n    </testcase>\n"));
    }
    buf_add(out, STR("  </testsuite>\n</testsuites>\n"));
}
