/* The durable record of routed messages. Writes join the database's open batch. */
#ifndef OCL_GATEWAY_INBOX_H
#define OCL_GATEWAY_INBOX_H

#include "engine/channels/attachment.h"
#include "engine/channels/destination.h"
#include "engine/core/database.h"
#include "engine/ipc/protocol.h"

struct inbox_entry {
    uint64_t row;
    struct str event; /* what makes a repeat a repeat; may be empty */
    struct str agent;
    struct str matched_by;
    struct turn_request request;
    struct destination origin; /* where its reply goes, unless a caller waits for it */
    struct attachments attachments;
    struct str reply;
};

/* For copying one; what is stored is JSON. */
extern const struct record inbox_entry_record;

/* Each sets entry->row, and replaces a set-aside entry of the same event. */
void inbox_add_pending(struct database *database, struct inbox_entry *entry);
void inbox_add_set_aside(struct database *database, struct inbox_entry *entry, const char *reason);

void inbox_mark_pending(struct database *database, uint64_t row);
void inbox_mark_answered(struct database *database, uint64_t row, struct str reply);
void inbox_mark_set_aside(struct database *database, uint64_t row, struct str reason);

/* Fills *entry, in the arena and without its message, if the event is known; otherwise leaves its
 * row 0. Its request is a replay if it is still pending. */
MUST_USE bool inbox_find(struct database *database, struct str event, bool with_set_aside,
                         struct arena *arena, struct inbox_entry *entry, struct error *error);

/* Each visits entries oldest first; one is valid during its visit. A row of 0 stands for all. */
typedef void inbox_visitor(void *context, const struct inbox_entry *entry);
MUST_USE bool inbox_visit_pending(struct database *database, inbox_visitor *visit, void *context,
                                  struct error *error);
MUST_USE bool inbox_visit_set_aside(struct database *database, int64_t row, inbox_visitor *visit,
                                    void *context, struct error *error);

/* Writes the entries that wait or were set aside as items of a JSON array. */
void inbox_put_list(struct database *database, struct buf *json);

#endif
