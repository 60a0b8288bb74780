#include "engine/sessions/sweeper.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"

enum {
    FIRST_SWEEP_MS = 1000, /* after the turn that the worker was started for */
    EVERY_SECONDS = 600,
    REMOVALS_AT_ONCE = 16,
    LONGEST_LISTING = 32 * STORE_LIST_MAX,
};

struct sweeper {
    struct store *store;
    const struct manifest *manifest;
    void (*on_removed)(void *context, struct str session);
    void *context;
    struct timer timer;
    struct arena arena; /* of the listing */
    struct store_listing listing;
    uint32_t due; /* the first so many of those listed */
    uint32_t started;
    uint32_t ended;
    bool failed;
};

struct removal {
    struct sweeper *sweeper;
    struct str session;
};

static uint32_t sooner(uint32_t seconds, uint32_t or_never)
{
    return or_never && or_never < seconds ? or_never : seconds;
}

/* The one-off sessions are swept first, then the lasting ones. */
static void end_listing(struct sweeper *sweeper)
{
    const struct store_choice *rules = &sweeper->manifest->session_store;
    bool more = sweeper->due >= STORE_LIST_MAX && !sweeper->failed;
    bool rests = !more && !sweeper->listing.one_off;
    uint32_t pause = sooner(sooner(EVERY_SECONDS, rules->keep_seconds), rules->one_off_seconds);
    sweeper->listing.one_off ^= !more;
    /* The file store looks at every session for each listing, so a backlog takes longer ones. */
    sweeper->listing.limit =
        more ? (uint32_t)size_min((size_t)2 * sweeper->listing.limit, LONGEST_LISTING)
             : STORE_LIST_MAX;
    arena_release(&sweeper->arena);
    timer_start(&sweeper->timer, rests ? (int64_t)pause * 1000 : 0);
}

static void note_failure(struct sweeper *sweeper, const struct error *error)
{
    if (error && !sweeper->failed)
        log_warning("cannot remove old sessions", LOG_STR("agent", sweeper->manifest->id),
                    LOG_TEXT("cause", error->message));
    sweeper->failed |= error != NULL;
}

static void on_removal(void *context, const struct error *error)
{
    const struct removal *removal = context;
    struct sweeper *sweeper = removal->sweeper;
    note_failure(sweeper, error);
    sweeper->on_removed(sweeper->context, removal->session);
    if (++sweeper->ended == sweeper->started)
        timer_start(&sweeper->timer, 1); /* lets the loop read its sockets in between */
}

static void remove_some(struct sweeper *sweeper)
{
    for (int i = 0; i < REMOVALS_AT_ONCE && sweeper->started < sweeper->due; i++) {
        const struct session_entry *entry = &sweeper->listing.found.items[sweeper->started++];
        struct removal *removal = ARENA_NEW(&sweeper->arena, struct removal);
        *removal = (struct removal){sweeper, entry->session};
        store_remove(sweeper->store, entry, on_removal, removal);
    }
}

static uint32_t seconds_kept(const struct sweeper *sweeper)
{
    const struct store_choice *rules = &sweeper->manifest->session_store;
    return sweeper->listing.one_off ? rules->one_off_seconds : rules->keep_seconds;
}

static uint32_t most_kept(const struct sweeper *sweeper)
{
    return sweeper->listing.one_off ? 0 : sweeper->manifest->session_store.max_sessions;
}

static bool is_due(const struct sweeper *sweeper, uint32_t index)
{
    int64_t idle_ms = clock_wall_ms() - (int64_t)sweeper->listing.found.items[index].active_ms;
    return (seconds_kept(sweeper) && idle_ms > (int64_t)seconds_kept(sweeper) * 1000) ||
           (most_kept(sweeper) && sweeper->listing.total - index > most_kept(sweeper));
}

static void on_listed(void *context, const struct error *error)
{
    struct sweeper *sweeper = context;
    note_failure(sweeper, error);
    while (sweeper->due < sweeper->listing.found.count && is_due(sweeper, sweeper->due))
        sweeper->due++;
    if (sweeper->due)
        remove_some(sweeper);
    else
        end_listing(sweeper);
}

static void step(void *context)
{
    struct sweeper *sweeper = context;
    if (sweeper->ended < sweeper->due && !sweeper->failed) {
        remove_some(sweeper);
    } else if (sweeper->started) {
        log_info("old sessions removed", LOG_STR("agent", sweeper->manifest->id),
                 LOG_INT("sessions", sweeper->ended));
        end_listing(sweeper);
        sweeper->due = sweeper->started = sweeper->ended = 0;
    } else if (seconds_kept(sweeper) || most_kept(sweeper)) {
        sweeper->failed = false;
        store_list(sweeper->store, &sweeper->listing, on_listed, sweeper);
    } else {
        end_listing(sweeper);
    }
}

void sweeper_start(struct arena *arena, struct event_base *loop, struct store *store,
                   const struct manifest *manifest,
                   void (*on_removed)(void *context, struct str session), void *context)
{
    struct sweeper *sweeper = ARENA_NEW(arena, struct sweeper);
    *sweeper = (struct sweeper){store, manifest, on_removed, context,
                                .listing = {STORE_LIST_MAX, .one_off = true, .oldest_first = true,
                                            .arena = &sweeper->arena}};
    timer_init(&sweeper->timer, loop, step, sweeper);
    timer_start(&sweeper->timer, FIRST_SWEEP_MS);
}
