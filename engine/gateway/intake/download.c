#include "engine/gateway/intake/download.h"

#include "engine/gateway/delivery/accounts.h"
#include "engine/text/base64.h"
#include "engine/text/image.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum { MOST_FILES = 8, NAME_MAX_BYTES = 100 };

struct download {
    struct download_order order;
    struct buf text;
    size_t next;
    struct api_request request;
    struct http_call *call;
    struct timer step;
};

static const struct attachment *current(const struct download *download)
{
    return &download->order.files->items[download->next];
}

static size_t size_cap(const struct download *download)
{
    const struct limits *limits = runtime_limits(download->order.accounts->runtime);
    return str_starts_with(current(download)->media_type, STR("image/"))
               ? limits->attachment_image_bytes
               : limits->attachment_text_bytes;
}

/* Says what became of the file, and moves on. */
static void note(struct download *download, const char *what, struct str content)
{
    struct buf *text = &download->text;
    buf_add(text, text->len ? STR("\n\n[Attached: ") : STR("[Attached: "));
    utf8_add_printable(
        text, utf8_first_bytes(str_or(current(download)->name, STR("a file")), NAME_MAX_BYTES));
    buf_printf(text, "%s]%s", what, content.len ? "\n" : "");
    buf_add(text, content);
    download->next++;
    timer_soon(&download->step);
}

/* The bytes decide, since a provider refuses a whole request for one mislabelled picture. */
static void take_content(struct download *download, struct str bytes)
{
    struct str image_type = image_media_type(bytes);
    if (image_type.len) {
        struct arena *arena = download->order.arena;
        *VEC_PUSH(arena, &download->order.turn->files) =
            part_picture(image_type, base64_text(arena, bytes));
        note(download, ", a picture", STR(""));
    } else if (utf8_valid(bytes) && !str_contains(bytes, STR("\0")) &&
               bytes.len <=
                   runtime_limits(download->order.accounts->runtime)->attachment_text_bytes) {
        note(download, ", whose text follows", unicode_trim(bytes));
    } else {
        note(download, ", of a kind that cannot be read", STR(""));
    }
}

static void fetch(struct download *download, struct json_object *location);

static void on_answer(void *context, UNUSED struct http_call *call,
                      const struct http_result *result)
{
    struct download *download = context;
    bool locating = download->request.prepares;
    struct error not_json;
    download->call = NULL;
    AUTO(json_release)
    struct json_object *location = locating ? json_parse(result->body, &not_json) : NULL;
    if (result->failure && result->body.len >= size_cap(download))
        note(download, ", too large to read", STR(""));
    else if (result->failure || result->status != 200 || (locating && !location))
        note(download, ", which could not be fetched", STR(""));
    else if (location)
        fetch(download, location);
    else
        take_content(download, result->body);
}

static void fetch(struct download *download, struct json_object *location)
{
    const struct download_order *order = &download->order;
    const struct account *account =
        accounts_find(order->accounts, order->origin->channel, order->origin->account);
    api_request_release(&download->request);
    download->request = (struct api_request){0};
    if (account && account->health != ACCOUNT_OFF)
        account->channel->request_file(account, current(download), location, &download->request);
    if (!account || !download->request.url.len) {
        note(download, ", which could not be fetched", STR(""));
        return;
    }
    download->call = account_start_call(
        account, &download->request,
        (struct http_spec){.silence_ms =
                               runtime_limits(order->accounts->runtime)->channel_timeout_ms,
                           .max_body = size_cap(download),
                           .on_done = on_answer,
                           .context = download});
}

static void step(void *context)
{
    struct download *download = context;
    struct download_order order = download->order;
    if (download->next == order.files->count) {
        order.turn->text = arena_copy(order.arena, buf_str(&download->text));
        download_cancel(download);
        order.done(order.context);
        return;
    }
    const struct attachment *file = current(download);
    if (!file->reference.len || str_starts_with(file->media_type, STR("audio/")) ||
        str_starts_with(file->media_type, STR("video/")))
        note(download, ", of a kind that cannot be read", STR(""));
    else if (file->size > size_cap(download))
        note(download, ", too large to read", STR(""));
    else if (download->next >= MOST_FILES)
        note(download, ", one too many to read", STR(""));
    else
        fetch(download, NULL);
}

struct download *download_start(const struct download_order *order)
{
    struct download *download = NEW(struct download);
    download->order = *order;
    buf_add(&download->text, order->turn->text);
    timer_init(&download->step, order->accounts->runtime->loop, step, download);
    timer_soon(&download->step);
    return download;
}

void download_cancel(struct download *download)
{
    if (!download)
        return;
    http_call_cancel(download->call);
    timer_release(&download->step);
    api_request_release(&download->request);
    buf_release(&download->text);
    free(download);
}
