#include "engine/tools/mcp/source.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/tools/mask.h"
#include "engine/tools/mcp/guests.h"
#include "engine/tools/mcp/listing.h"
#include "engine/tools/mcp/result.h"
#include "engine/tools/tool_name.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

enum { MAX_PAGES = 100, FIRST_RETRY_MS = 1000, LOGGED_BYTES = 300 };

struct mcp_source {
    struct tool_source source;
    struct tool_host *host;
    const struct mcp_server *config;
    struct mcp_session *trusted;
    struct mcp_guests guests;
    struct strs hidden;
    struct arena arena; /* holds the tools */

    bool stale;
    int64_t retry_at_ms;
    unsigned failures;

    /* The list that is being read. */
    unsigned pages; /* asked for so far */
    struct tools next;
    struct arena next_arena;
};

struct mcp_tool {
    struct tool tool;
    struct tool_spec spec;
    struct mcp_source *mcp;
    struct str own_name;
};

static void on_called(void *context, struct json_object *result, struct str cause)
{
    if (result)
        mcp_result_deliver(context, result);
    else
        tool_fail(context, "the MCP server failed: %.*s", STR_ARG(cause));
}

static void cancel_call(struct tool_run *run)
{
    mcp_request_cancel(run->state);
}

static void run_call(struct tool_run *run)
{
    const struct mcp_tool *tool = (const struct mcp_tool *)run->tool;
    struct mcp_source *mcp = tool->mcp;
    struct mcp_session *session =
        run->turn->trusted ? mcp->trusted : mcp_guests_session(&mcp->guests, run->turn);
    if (!session) {
        tool_fail(run, "the MCP server is busy with other conversations; try again later");
        return;
    }
    AUTO(buf_release) struct buf params = {0};
    json_open_object(&params, NULL);
    json_put_str(&params, "name", tool->own_name);
    json_put_raw(&params, "arguments", json_text(run->arguments));
    json_close_object(&params);
    run->hidden = &mcp->hidden;
    run->cancel = cancel_call;
    run->state = mcp_request_start(session, "tools/call", buf_str(&params), on_called, run);
}

/* A server may quote its settings, keys included, where it describes a tool. */
static struct str mask(const struct mcp_source *mcp, struct arena *arena, struct str text)
{
    return toolbox_mask(mcp->host->toolbox, arena, text);
}

static void add_tool(struct mcp_source *mcp, struct json_object *entry)
{
    struct arena *arena = &mcp->next_arena;
    struct tool_spec spec;
    if (!mcp_listing_read(mcp->config, entry, &mcp->next, arena, &spec))
        return;
    spec.description = mask(mcp, arena, spec.description);
    spec.parameters = mask(mcp, arena, spec.parameters);
    struct mcp_tool *tool = ARENA_NEW(arena, struct mcp_tool);
    bool reads = json_get_bool(json_get(entry, "annotations"), "readOnlyHint");
    *tool = (struct mcp_tool){
        .tool = {.spec = &tool->spec, .effect = reads ? TOOL_READS : TOOL_CHANGES, .run = run_call},
        .spec = spec,
        .mcp = mcp,
        .own_name = arena_copy(arena, json_get_str(entry, "name")),
    };
    *VEC_PUSH(arena, &mcp->next) = &tool->tool;
}

static void adopt_list(struct mcp_source *mcp)
{
    struct arena old = mcp->arena;
    mcp->arena = mcp->next_arena;
    mcp->next_arena = old;
    mcp->source.tools = mcp->next;
    mcp->failures = 0;
    log_info("MCP tools listed", LOG_STR("agent", mcp->host->launch->manifest.id),
             LOG_STR("server", mcp->config->name), LOG_INT("tools", mcp->next.count));
}

static void plan_retry(struct mcp_source *mcp, struct str cause)
{
    mcp->stale = true;
    mcp->retry_at_ms = clock_steady_ms() + backoff_ms(FIRST_RETRY_MS, mcp->failures++);
    cause = mask(mcp, &mcp->next_arena, mask_apply(&mcp->hidden, &mcp->next_arena, cause));
    log_warning("MCP tools not listed", LOG_STR("agent", mcp->host->launch->manifest.id),
                LOG_STR("server", mcp->config->name),
                LOG_STR("cause", utf8_first_bytes(cause, LOGGED_BYTES)));
}

static void ask_for_page(struct mcp_source *mcp, struct str cursor);

static void on_page(void *context, struct json_object *result, struct str cause)
{
    struct mcp_source *mcp = context;
    struct json_object *entries = json_get(result, "tools");
    for (size_t i = 0; i < json_count(entries) && mcp->next.count <= TOOLS_MAX_OFFERED; i++)
        add_tool(mcp, json_at(entries, i));
    struct str cursor = json_get_str(result, "nextCursor");
    if (cursor.len && mcp->pages < MAX_PAGES) {
        ask_for_page(mcp, cursor);
        return;
    }
    if (result && !cursor.len)
        adopt_list(mcp);
    else
        plan_retry(mcp, str_or(cause, STR("its list of tools does not end")));
    arena_release(&mcp->next_arena);
    mcp->next = (struct tools){0};
    mcp->pages = 0;
    toolbox_settle(mcp->host->toolbox, &mcp->source);
}

static void ask_for_page(struct mcp_source *mcp, struct str cursor)
{
    AUTO(buf_release) struct buf params = {0};
    json_open_object(&params, NULL);
    if (cursor.len)
        json_put_str(&params, "cursor", cursor);
    json_close_object(&params);
    mcp->pages++;
    mcp_request_start(mcp->trusted, "tools/list", buf_str(&params), on_page, mcp);
}

static void refresh(struct tool_source *source)
{
    struct mcp_source *mcp = CONTAINER_OF(source, struct mcp_source, source);
    if (!mcp->stale || mcp->pages || clock_steady_ms() < mcp->retry_at_ms)
        return;
    mcp->stale = false;
    ask_for_page(mcp, STR(""));
}

struct tool_source *mcp_source_new(struct tool_host *host, uint32_t index)
{
    struct mcp_source *mcp = ARENA_NEW(host->arena, struct mcp_source);
    mcp->source.refresh = refresh;
    mcp->host = mcp->guests.host = host;
    mcp->guests.index = index;
    mcp->config = &host->launch->manifest.mcp_servers.items[index];
    mcp->trusted =
        mcp_session_new(host, index, (struct process_owner){.trusted = true}, &mcp->stale);
    mcp->stale = true;
    mask_values(&mcp->hidden, host->arena, &mcp->config->env, host->secrets);
    mask_values(&mcp->hidden, host->arena, &mcp->config->headers, host->secrets);
    return &mcp->source;
}
