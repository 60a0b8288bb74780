/* What a service's events leave out, such as a channel's name: kept by id, and fetched on a miss.
 */
#ifndef OCL_CHANNELS_EVENTS_DIRECTORY_H
#define OCL_CHANNELS_EVENTS_DIRECTORY_H

#include "engine/channels/events/feed.h"

/* All empty if the service refuses to tell. */
struct listing {
    struct str name;
    struct str parent; /* of a thread */
    bool is_group_chat;
};

struct lookup {
    enum { LOOKUP_FOUND, LOOKUP_REFUSED, LOOKUP_LATER } verdict;
    struct listing listing; /* may borrow from the answer */
    struct str reason;
    int64_t wait_ms; /* as the service asked */
};

struct directory_source {
    int64_t fresh_ms; /* 0 if events tell of every change */
    /* Leaves the request empty if the id cannot be one of the service's. */
    void (*request)(const struct account *account, struct str id, struct api_request *request);
    struct lookup (*judge)(const struct account *account, struct http_call *call, long status,
                           struct json_object *body);
};

struct directory;

/* It wakes the feed when an answer comes. */
struct directory *directory_new(struct account *account, struct feed *feed,
                                const struct directory_source *source);
/* The account must have stopped receiving. */
void directory_free(struct directory *directory);

/* False until it is known; ask again to keep the search going. The copy is in the arena. */
bool directory_find(struct directory *directory, struct str id, struct arena *arena,
                    struct listing *listing);

void directory_put(struct directory *directory, struct str id, struct listing listing);

#endif
