/* Reads a secret's file again, or runs its program again, and puts the new value in the vault. A
 * thread does each reading, since a program may take seconds. */
#ifndef OCL_GATEWAY_RUNTIME_RENEWAL_H
#define OCL_GATEWAY_RUNTIME_RENEWAL_H

#include "engine/gateway/runtime/runtime.h"

#include <sys/queue.h>

struct renewals;

/* Set up by filling in wake. */
struct renewal_wait {
    void (*wake)(struct renewal_wait *wait);
    LIST_ENTRY(renewal_wait) link;
};

struct renewals *renewals_open(struct runtime *runtime);
/* What is being read belongs to the old deployment, and will be dropped. */
void renewals_reload(struct renewals *renewals);
/* Waits for the readings that are under way, which nobody may still await. Accepts NULL. */
void renewals_close(struct renewals *renewals);

/* Starts a reading or joins the one under way, and calls wake from the loop when it has ended. One
 * that fails leaves the old value. False if there is nothing to wait for, as when the secret was
 * read only seconds ago. */
MUST_USE bool renewal_await(struct renewals *renewals, struct str secret,
                            struct renewal_wait *wait);
/* Only before it is woken. */
void renewal_wait_cancel(struct renewal_wait *wait);

#endif
