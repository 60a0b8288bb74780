/* memory_store: adds, corrects or deletes a note. */
#include "engine/tools/memory/inquiry.h"
#include "stdlib/base/unicode.h"

static void finish(struct inquiry *inquiry)
{
    struct tool_run *run = inquiry->run;
    if (inquiry->hits.count)
        tool_succeed(run, arena_printf(&run->arena, "Stored as %s", inquiry->hits.items->path.ptr));
    else
        tool_succeed(run, arena_printf(&run->arena, "Deleted %.*s", STR_ARG(inquiry->order.path)));
}

/* The gateway decides; this only tells the model what it could have named. */
static bool check_namespace(struct tool_run *run, struct str name)
{
    struct strs writable = {0};
    VEC_EACH (grant, &run->host->launch->manifest.memory.shared) {
        if (str_eq(grant->name, name))
            return true;
        if (grant->write)
            strs_push(&run->arena, &writable, grant->name);
    }
    tool_fail(run, "there is no namespace \"%.*s\"; leave it out for a private note%s%s",
              STR_ARG(name), writable.count ? ", or use: " : "",
              strs_join(&run->arena, &writable, STR(", ")).ptr);
    return false;
}

static void store(struct tool_run *run)
{
    bool deletes = json_get_bool(run->arguments, "delete");
    struct inquiry *inquiry = inquiry_new(run, deletes ? MEMORY_DELETE : MEMORY_STORE, finish);
    struct memory_order *order = &inquiry->order;
    order->text = json_get_str(run->arguments, "text");
    order->path = json_get_str(run->arguments, "path");
    order->scope = unicode_trim(json_get_str(run->arguments, "namespace"));
    if (order->path.len && order->scope.len && inquiry_memory_of(order->path) == INQUIRY_OWN)
        tool_fail(run, "a private note cannot be moved to a namespace; store a new one there");
    else if (order->path.len)
        inquiry_send(inquiry, inquiry_memory_of(order->path));
    else if (deletes)
        tool_fail(run, "give the path of the note to delete");
    else if (!order->scope.len)
        inquiry_send(inquiry, INQUIRY_OWN);
    else if (check_namespace(run, order->scope))
        inquiry_send(inquiry, INQUIRY_SHARED);
}

const struct tool memory_store_tool = {
    .spec = &memory_store_spec,
    .records = TOOL_RECORDS_NOTE,
    .run = store,
};
