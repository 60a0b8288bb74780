/* Prints the guide for moving from OpenClaw, with its tables made afresh from the prelude.
 * usage: tabulate doc/migrating.md */
#include "stdlib/base/file.h"
#include "stdlib/prelude/channels.h"
#include "stdlib/prelude/defaults.h"
#include "stdlib/prelude/providers.h"
#include "stdlib/prelude/schema/known.h"
#include "stdlib/prelude/unsupported.h"

#include <stdio.h>

#define MARKER "<!-- The rest is written by `make -C build migrating-tables`. -->\n"

/* Follows a space, which starts a cell, or else a comma and a space. */
static void add_name(struct buf *out, struct str name)
{
    buf_printf(out, "%s`%.*s`", str_ends_with(buf_str(out), STR(" ")) ? "" : ", ", STR_ARG(name));
}

static void add_names(struct buf *out, struct str names)
{
    for (struct str name; names.len;) {
        str_cut(names, '|', &name, &names);
        add_name(out, name);
    }
}

static void add_tools(struct buf *out, uint64_t tools)
{
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (tools & TOOL_BIT(id))
            add_name(out, builtin_tools[id].name);
    }
}

/* A bar would end the cell, so a choice is written as in a shell. */
static void add_step(struct buf *out, struct str step)
{
    if (str_is(step, "@room") || str_is(step, "@agent")) {
        buf_add(out, str_is(step, "@room") ? STR("ROOM") : STR("AGENT"));
        return;
    }
    AUTO(buf_release) struct buf runnable = {0};
    if (str_is(step, RUNNABLE_CHANNELS)) {
        for (const struct channel_profile *channel = channel_profiles; channel->name; channel++) {
            if (channel->api_root)
                buf_printf(&runnable, "%s%s", runnable.len ? "|" : "", channel->name);
        }
        step = buf_str(&runnable);
    }
    bool all_but = str_consume(&step, STR("!"));
    bool is_choice = all_but || str_contains(step, STR("|"));
    buf_add(out, str_from(all_but ? "{all but " : is_choice ? "{" : ""));
    for (size_t i = 0; i < step.len; i++)
        buf_add(out, step.ptr[i] == '|' ? STR(", ") : (struct str){&step.ptr[i], 1});
    buf_add(out, str_from(is_choice ? "}" : ""));
}

static void add_path(struct buf *out, const char *start, struct str path)
{
    AUTO(buf_release) struct buf name = {0};
    buf_add(&name, str_from(start));
    for (struct str step; path.len;) {
        str_cut(path, '.', &step, &path);
        if (str_is(step, "@accounts"))
            continue;
        if (name.len)
            buf_add_char(&name, '.');
        add_step(&name, step);
    }
    add_name(out, buf_str(&name));
}

static const char *start_of(unsigned places)
{
    return places & AT_ROOT       ? ""
           : places & AT_DEFAULTS ? "agents.defaults"
           : places & AT_AGENT    ? "AGENT"
           : places & AT_CHANNEL  ? "channels.*"
           : places & AT_PROVIDER ? "models.providers.*"
                                  : "mcp.servers.*";
}

/* Starts a row with the setting, and the values that matter if not all do. */
static void begin_row(struct buf *out, const struct setting_effect *effect)
{
    buf_add(out, STR("| "));
    for (struct str rest = str_from(effect->path), path; rest.len;) {
        str_cut(rest, ' ', &path, &rest);
        add_path(out, start_of(effect->places), path);
    }
    if (effect->places & AT_AGENT && effect->places != AT_AGENT)
        buf_add(out, STR(" †"));
    struct str values = str_from(effect->values);
    bool all_but = str_consume(&values, STR("!"));
    if (values.len) {
        buf_add(out, all_but ? STR(" other than ") : STR(" set to "));
        add_names(out, values);
    }
}

/* The settings that the engine does or does not lack, and that do or do not withhold a tool. */
static void add_effects(struct buf *out, bool lacked, bool withholding)
{
    for (const struct setting_effect *effect = setting_effects; effect->path; effect++) {
        if ((effect->lack != NULL) != lacked || (effect->withheld != 0) != withholding)
            continue;
        begin_row(out, effect);
        if (lacked)
            buf_printf(out, " | %s", effect->lack);
        buf_add(out, withholding ? STR(" | ") : STR(""));
        add_tools(out, effect->withheld);
        buf_add(out, STR(" |\n"));
    }
}

static void add_supported(struct buf *out)
{
    buf_add(out, STR("\n### Supported\n\n| Kind | Names |\n|---|---|\n| Channels | "));
    for (const struct channel_profile *channel = channel_profiles; channel->name; channel++) {
        if (channel->api_root)
            add_name(out, str_from(channel->name));
    }
    buf_add(out, STR(" |\n| Built-in providers | "));
    for (const struct provider *provider = builtin_providers; provider->name; provider++)
        add_name(out, str_from(provider->name));
    buf_add(out, STR(" |\n| `models.providers.*.api` | "));
    for (const struct provider_api *api = provider_apis; api->name; api++)
        add_name(out, str_from(api->name));
    buf_add(out, STR(" |\n| A model's `params` | "));
    for (size_t i = 0; i < MODEL_PARAM_COUNT; i++)
        add_name(out, str_from(model_params[i].name));
    add_names(out, STR("maxTokens|thinking|reasoningEffort|extra_body"));
    buf_add(out, STR(" |\n| Also, for Ollama | "));
    add_names(out, STR("think|num_ctx|num_predict|" OLLAMA_PARAMS "|" OLLAMA_OPTIONS));
    buf_add(out, STR(" |\n| Search providers | "));
    for (const struct search_provider *search = search_providers; search->name; search++)
        add_name(out, str_from(search->name));
    buf_add(out, STR(" |\n| Tools | "));
    add_tools(out, ALL_TOOLS & ~tools_with(ONLY_OPENCLAW));
    buf_add(out, STR(" |\n\n| Switch | Turns off |\n|---|---|\n"));
    add_effects(out, false, true);
}

static void add_unsupported(struct buf *out)
{
    buf_add(out, STR("\n### Refused\n\n| Setting | The engine has no | So it withholds |\n"
                     "|---|---|---|\n"));
    add_effects(out, true, true);
    buf_add(out, STR("\n### Ignored\n\n| Setting | The engine has no |\n|---|---|\n"));
    add_effects(out, true, false);
    buf_add(out, STR("\nA policy may name these tools of OpenClaw's, but no agent gets them: "));
    add_tools(out, tools_with(ONLY_OPENCLAW));
    add_names(out, STR(KNOWN_TOOLS));
    buf_add(out, STR(".\n"));
}

int main(int argc, char **argv)
{
    struct error error;
    AUTO(buf_release) struct buf guide = {0};
    if (argc != 2 || !file_read(argv[1], MIB, &guide, &error)) {
        fprintf(stderr, "tabulate: %s\n", argc == 2 ? error.message : "name the guide");
        return 2;
    }
    const char *marker = str_find(buf_str(&guide), STR(MARKER));
    if (marker)
        buf_truncate(&guide, (size_t)(marker - guide.data));
    buf_add(&guide, STR(MARKER));
    add_supported(&guide);
    add_unsupported(&guide);
    return fputs(guide.data, stdout) < 0 || fflush(stdout) != 0;
}
