/* The stored messages that have no reply yet. Each waits for its commit and its attachments, runs
 * as a job, and ends with its reply recorded: for a channel's message, in the outbox. */
#ifndef OCL_GATEWAY_INTAKE_BACKLOG_H
#define OCL_GATEWAY_INTAKE_BACKLOG_H

#include "engine/gateway/intake/inbox.h"

struct accounts;
struct backlog;
struct claim;
struct dispatcher;
struct outbox;

struct inbox;

struct backlog *backlog_open(struct runtime *runtime, struct dispatcher *dispatcher,
                             struct accounts *accounts, struct outbox *outbox);
/* For the inbox, as it is opened: results are recorded there. */
void backlog_serve(struct backlog *backlog, struct inbox *inbox);
/* The dispatcher must be gone. Accepts NULL. */
void backlog_close(struct backlog *backlog);

/* Copies an entry that was just written to the inbox, and runs it once that is on disk. The
 * listener may be NULL. */
void backlog_add(struct backlog *backlog, const struct inbox_entry *entry,
                 const struct intake_listener *listener);

/* Whether the event is among them; if so, a listener that is not NULL gets its result too. */
bool backlog_join(struct backlog *backlog, struct str event,
                  const struct intake_listener *listener);

/* Copies an entry that is safely stored already, and runs it. Takes over the claim, which is NULL
 * on a single node. */
void backlog_adopt(struct backlog *backlog, const struct inbox_entry *entry, struct claim *claim);

/* Whether a reply is about to be recorded. */
bool backlog_busy(const struct backlog *backlog);

#endif
