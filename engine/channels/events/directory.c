#include "engine/channels/events/directory.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "stdlib/base/map.h"

#include <stdlib.h>

enum { MOST_ENTRIES = 50000, MOST_LOOKUPS = 4, REFUSAL_FRESH_MS = 60000 };

struct entry {
    struct directory *directory;
    struct str id;
    struct listing listing;
    int64_t known_until_ms;
    int64_t next_try_ms;
    unsigned failures;
    bool asking;
};

struct directory {
    struct account *account;
    struct feed *feed;
    const struct directory_source *source;
    struct map entries; /* by id */
    unsigned lookups;
    int64_t paused_until_ms;
};

static void set_listing(struct entry *entry, struct listing listing, int64_t fresh_ms)
{
    str_free(&entry->listing.name);
    str_free(&entry->listing.parent);
    entry->listing =
        (struct listing){str_clone(listing.name), str_clone(listing.parent), listing.is_group_chat};
    entry->known_until_ms = fresh_ms ? clock_steady_ms() + fresh_ms : INT64_MAX;
    entry->failures = 0;
}

static void forget_all(struct directory *directory)
{
    size_t cursor = 0;
    for (struct entry *entry; (entry = map_next(&directory->entries, &cursor));) {
        str_free(&entry->id);
        str_free(&entry->listing.name);
        str_free(&entry->listing.parent);
        free(entry);
    }
    map_release(&directory->entries);
}

static struct entry *entry_for(struct directory *directory, struct str id)
{
    struct entry *entry = map_get(&directory->entries, id);
    if (entry)
        return entry;
    if (directory->entries.count >= MOST_ENTRIES && !directory->lookups)
        forget_all(directory);
    entry = NEW(struct entry);
    entry->directory = directory;
    entry->id = str_clone(id);
    map_put(&directory->entries, entry->id, entry);
    return entry;
}

static void warn(const struct entry *entry, const char *message, struct str reason)
{
    const struct account *account = entry->directory->account;
    AUTO(arena_release) struct arena arena = {0};
    log_warning(message, LOG_TEXT("channel", account->channel->name),
                LOG_STR("account", account->settings.id), LOG_STR("id", entry->id),
                LOG_STR("reason", account_redact(account, &arena, reason)));
}

static void postpone(struct entry *entry, const struct lookup *lookup)
{
    struct directory *directory = entry->directory;
    uint32_t first_ms = directory->account->host->limits->channel_backoff_ms;
    if (!entry->failures)
        warn(entry, "lookup delayed", lookup->reason);
    entry->next_try_ms = clock_steady_ms() + backoff_ms(first_ms, entry->failures++);
    if (lookup->wait_ms)
        directory->paused_until_ms = clock_steady_ms() + lookup->wait_ms;
    feed_setback(directory->feed);
}

static void on_answer(void *context, struct http_call *call, const struct http_result *result,
                      struct json_object *body)
{
    struct entry *entry = context;
    struct directory *directory = entry->directory;
    entry->asking = false;
    directory->lookups--;
    if (!directory->account->receiving)
        return;
    feed_wake(directory->feed);
    if (entry->known_until_ms > clock_steady_ms())
        return; /* an event told of it meanwhile */
    struct lookup lookup =
        result->failure
            ? (struct lookup){.verdict = LOOKUP_LATER, .reason = str_from(result->failure)}
            : directory->source->judge(directory->account, call, result->status, body);
    if (lookup.verdict == LOOKUP_FOUND) {
        set_listing(entry, lookup.listing, directory->source->fresh_ms);
    } else if (lookup.verdict == LOOKUP_REFUSED) {
        warn(entry, "lookup refused", lookup.reason);
        set_listing(entry, (struct listing){0}, REFUSAL_FRESH_MS);
    } else {
        postpone(entry, &lookup);
    }
}

static void ask(struct entry *entry)
{
    struct directory *directory = entry->directory;
    struct account *account = directory->account;
    AUTO(api_request_release) struct api_request request = {0};
    directory->source->request(account, entry->id, &request);
    if (!request.url.len) {
        set_listing(entry, (struct listing){0}, 0);
        return;
    }
    entry->asking = true;
    directory->lookups++;
    account_call(account, &request, account->host->limits->channel_timeout_ms, on_answer, entry);
}

bool directory_find(struct directory *directory, struct str id, struct arena *arena,
                    struct listing *listing)
{
    struct entry *entry = entry_for(directory, id);
    int64_t now = clock_steady_ms();
    bool may_ask = !entry->asking && directory->lookups < MOST_LOOKUPS &&
                   now >= entry->next_try_ms && now > directory->paused_until_ms;
    if (entry->known_until_ms <= now && may_ask)
        ask(entry);
    *listing =
        (struct listing){arena_copy(arena, entry->listing.name),
                         arena_copy(arena, entry->listing.parent), entry->listing.is_group_chat};
    return entry->known_until_ms > now;
}

void directory_put(struct directory *directory, struct str id, struct listing listing)
{
    set_listing(entry_for(directory, id), listing, directory->source->fresh_ms);
}

struct directory *directory_new(struct account *account, struct feed *feed,
                                const struct directory_source *source)
{
    struct directory *directory = NEW(struct directory);
    *directory = (struct directory){.account = account, .feed = feed, .source = source};
    return directory;
}

void directory_free(struct directory *directory)
{
    forget_all(directory);
    free(directory);
}
