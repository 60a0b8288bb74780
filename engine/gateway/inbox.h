/* The durable record of routed messages. Writes join the database's open batch. */
#ifndef OCL_GATEWAY_INBOX_H
#define OCL_GATEWAY_INBOX_H

#include "engine/core/database.h"
#include "engine/ipc/protocol.h"

struct inbox_entry {
    int64_t row;
    struct str event; /* what makes a repeat a repeat; may be empty */
    struct str agent;
    struct str matched_by;
    struct turn_request request;
    struct str reply;
};

/* Each sets entry->row, and replaces a set-aside entry of the same event. */
void inbox_add_pending(struct database *database, struct inbox_entry *entry);
void inbox_add_set_aside(struct database *database, struct inbox_entry *entry, const char *reason);

void inbox_mark_answered(struct database *database, int64_t row, struct str reply);
void inbox_mark_set_aside(struct database *database, int64_t row, struct str reason);

/* Fills *entry, in the arena, if the event was answered; otherwise leaves its row 0. */
MUST_USE bool inbox_find_answered(struct database *database, struct str event, struct arena *arena,
                                  struct inbox_entry *entry, struct error *error);

/* Visits the pending entries, oldest first. Each is valid during its visit. */
MUST_USE bool inbox_visit_pending(struct database *database,
                                  void (*visit)(void *context, const struct inbox_entry *entry),
                                  void *context, struct error *error);

/* Forgets some of the finished entries that are older than this. Returns whether more remain. */
bool inbox_prune(struct database *database, int64_t before_ms);

#endif
