#include "engine/gateway/control/answer.h"

#include "stdlib/base/json_writer.h"

/* The body is a list of them. */
struct str control_operand(const struct api_call *call, size_t index)
{
    struct error ignored;
    AUTO(json_release) struct json_object *list = json_parse(buf_str(&call->http->body), &ignored);
    return arena_copy(&call->http->arena, json_str(json_at(list, index)));
}

int64_t control_chosen_row(const struct api_call *call)
{
    uint64_t id = 0;
    if (str_is(control_operand(call, 0), "all"))
        return 0;
    return str_to_uint(control_operand(call, 0), INT64_MAX, &id) && id ? (int64_t)id : -1;
}

struct listing {
    struct http_request *http;
    const char **names;
    struct control_items *items;
    size_t count;
    size_t uncollected;
    bool failed;
    struct error error;
};

static void answer_with_lists(const struct listing *listing)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    for (size_t i = 0; i < listing->count; i++) {
        json_open_array(&json, listing->names[i]);
        json_put_raw(&json, NULL, buf_str(&listing->items[i].json));
        json_close_array(&json);
        buf_release(&listing->items[i].json);
    }
    json_close_object(&json);
    if (listing->failed)
        http_refuse(listing->http, 503, "unavailable", "%s", listing->error.message);
    else
        http_answer_json(listing->http, 200, buf_str(&json));
}

void control_collected(void *items, const struct error *error)
{
    struct listing *listing = ((struct control_items *)items)->listing;
    if (error && !listing->failed) {
        listing->failed = true;
        listing->error = *error;
    }
    if (!--listing->uncollected)
        answer_with_lists(listing);
}

/* A database has answered already, and is worth asking about most when it cannot commit. */
void control_collected_at_sync(struct control_items *items, const struct error *error)
{
    if (items->call->runtime->cluster && !error)
        runtime_sync(items->call->runtime, control_collected, items);
    else
        control_collected(items, error);
}

void control_answer_lists(const struct api_call *call, const struct control_list *lists,
                          size_t count)
{
    struct arena *arena = &call->http->arena;
    struct listing *listing = ARENA_NEW(arena, struct listing);
    *listing = (struct listing){call->http, ARENA_ARRAY(arena, const char *, count),
                                ARENA_ARRAY(arena, struct control_items, count), count,
                                .uncollected = count};
    for (size_t i = 0; i < count; i++) {
        listing->names[i] = lists[i].name;
        listing->items[i] = (struct control_items){call, .listing = listing};
        lists[i].collect(&listing->items[i]);
    }
}

struct control_change *control_change_new(const struct api_call *call, const char *message,
                                          const char *if_none)
{
    struct control_change *change = ARENA_NEW(&call->http->arena, struct control_change);
    *change = (struct control_change){call, 0, message, if_none};
    return change;
}

struct control_change *control_retry_new(const struct api_call *call)
{
    return control_change_new(call, NULL,
                              control_chosen_row(call) == 0
                                  ? NULL
                                  : "nothing of that id is set aside and can be tried again");
}

void control_changed(void *context, size_t count, const struct error *error)
{
    const struct control_change *change = context;
    struct http_request *http = change->call->http;
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "message",
                 change->message ? str_from(change->message)
                                 : arena_printf(&http->arena, "%zu will be tried again", count));
    json_close_object(&json);
    if (error)
        http_refuse(http, 503, "unavailable", "%s", error->message);
    else if (!count && change->if_none)
        http_refuse(http, 404, "not_found", "%s", change->if_none);
    else
        http_answer_json(http, 200, buf_str(&json));
}

static void on_stored(void *context, const struct error *error)
{
    struct control_change *change = context;
    control_changed(change, change->count, error);
}

void control_confirm(struct control_change *change)
{
    runtime_sync(change->call->runtime, on_stored, change);
}
